package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/secret"
)

var (
	cpuUnit  = regexp.MustCompile(` CPU$`)
	bareForm = regexp.MustCompile(`^(true|false|(0|[1-9]\d{0,9})(\.\d{1,6})?)$`)
	bareKey  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	notWord  = regexp.MustCompile(`\W`)
)

// namingKeys hold names, which stay texts even if they look like numbers.
var namingKeys = []core.Key{
	core.KeyCluster, core.KeyHost, core.KeyIMDriver, core.KeyVMDriver, core.KeyOwner, core.KeyGroup, core.KeyTemplate, core.KeyPrimaryGroup, core.KeyAuthDriver,
}

// writer turns settings into HCL.
type writer struct {
	strings.Builder
	// inMemory says that the text is never stored, and so may hold secrets.
	inMemory bool
	// variables gives the name that stands for each secret in a file, uses how often a key has been the name.
	variables map[string]string
	uses      map[string]int
}

func (d *Draft) write(inMemory bool) []byte {
	w := &writer{inMemory: inMemory, variables: map[string]string{}, uses: map[string]int{}}
	var text []byte
	for _, key := range d.order {
		if settings := d.settings[key]; len(settings) > 0 {
			w.Reset()
			// Block by block: the formatter holds every token of its input.
			if w.block(settings); inMemory {
				text = append(text, w.String()...)
			} else {
				text = append(text, hclwrite.Format([]byte(w.String()))...)
			}
		}
	}
	return bytes.TrimSuffix(text, []byte("\n"))
}

func quoted(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *writer) block(settings []Setting) {
	object := settings[0].Object
	if object.Kind.IsDefaultQuotas() || object == RolloutRef {
		w.line("%s {", object.Kind)
	} else {
		w.line("%s %s {", object.Kind, quoted(object.Name))
	}
	if object.Kind == core.KindVM && object.ID != core.NoID {
		w.line("id = %d", object.ID)
	}
	if object.ZoneName != "" {
		w.line("zones = [%s]", quoted(object.ZoneName))
	}
	// Sorted, the settings of one map or one block stand together.
	rest := slices.SortedFunc(slices.Values(settings), func(a, b Setting) int {
		return cmp.Or(cmp.Compare(groupOf(a.Field), groupOf(b.Field)), cmp.Compare(a.Field.String(), b.Field.String()))
	})
	for len(rest) > 0 {
		size := slices.IndexFunc(rest, func(s Setting) bool { return groupOf(s.Field) != groupOf(rest[0].Field) })
		if size < 0 {
			size = len(rest)
		}
		w.group(rest[:size])
		rest = rest[size:]
	}
	w.line("}\n")
}

func isSet(section core.Section) bool {
	return core.MemberKinds[section] != ""
}

func groupOf(field core.Field) string {
	if field.Key = ""; isSet(field.Section) {
		field.Of = nil
	}
	return field.String()
}

// writtenRef gives an id, except for what a plan can create, which may have none yet.
func writtenRef(ref core.Ref) string {
	if slices.Contains(core.PlannedKinds, ref.Kind) && !strings.HasPrefix(ref.Name, "#") {
		return quoted(ref.Name)
	}
	return ref.ID.String()
}

func (w *writer) group(settings []Setting) {
	switch field := settings[0].Field; {
	case field.Section == "":
		w.attributes(settings)
		return
	case isSet(field.Section):
		lists := map[bool][]string{}
		for _, setting := range settings {
			lists[setting.Value.IsAbsent()] = append(lists[setting.Value.IsAbsent()], writtenRef(setting.Field.Of[0]))
		}
		w.set(field.Section, lists[false], lists[true])
		return
	case field.Section == core.SectionLabels, field.Section == core.SectionSSHKeys:
		lists := map[core.Key][]string{}
		for _, setting := range settings {
			for item := range strings.SplitSeq(setting.Value.Reveal(), map[core.Section]string{core.SectionLabels: ",", core.SectionSSHKeys: "\n"}[field.Section]) {
				lists[setting.Field.Key] = append(lists[setting.Field.Key], quoted(strings.TrimSpace(item)))
			}
		}
		w.set(field.Section, lists[KeyAdd], lists[KeyRemove])
		return
	case field.HoldsText():
		w.line("%s = {", field.Section)
	case field.Section == SectionWaitFor:
		w.line("%s {", field.Section)
	case field.Section != core.FamilyVM:
		w.line("%s {\nid = %d", field.Section, field.Of[0].ID)
	case len(field.Of) == 0:
		w.line("vm {")
	default:
		var clusters []string
		for _, ref := range field.Of {
			clusters = append(clusters, writtenRef(ref))
		}
		w.line("vm {\nclusters = [%s]", strings.Join(clusters, ", "))
	}
	w.attributes(settings)
	w.line("}")
}

func (w *writer) set(section core.Section, add, remove []string) {
	var parts []string
	for i, items := range [][]string{add, remove} {
		if len(items) > 0 {
			parts = append(parts, fmt.Sprintf("%s = [%s]", []core.Key{KeyAdd, KeyRemove}[i], strings.Join(items, ", ")))
		}
	}
	w.line("%s = { %s }", section, strings.Join(parts, ", "))
}

func (w *writer) attributes(settings []Setting) {
	for _, setting := range settings {
		name := string(setting.Field.Key)
		switch {
		case setting.Field.Is(core.KeyName):
			continue
		case setting.Field.Is(core.KeyState):
			name = "desired_state"
		case !bareKey.MatchString(name):
			name = quoted(name)
		}
		w.line("%s = %s", name, w.value(setting))
	}
}

func (w *writer) value(setting Setting) string {
	value, text := setting.Value, setting.Value.Reveal()
	if !value.IsAbsent() && setting.Field.HoldsText() && (secret.Keys{}).Holds(string(setting.Field.Key), text) && !w.inMemory {
		value = value.Concealed()
	}
	switch source := value.Source(); {
	case value.IsAbsent():
		return "null"
	case source.Base64:
		return "base64encode(env(" + quoted(source.Env) + "))"
	case source.Env != "":
		return "env(" + quoted(source.Env) + ")"
	case !setting.Field.HoldsText() && bareForm.MatchString(text) && !slices.ContainsFunc(namingKeys, setting.Field.Is):
		return text
	case setting.Field.Is(core.KeyTemplate) && strings.Contains(text, "#"):
		// Its name is not its alone.
		return text[strings.LastIndex(text, "#")+1:]
	case !value.IsSecret(), w.inMemory && value.IsPartlySecret() && !value.IsSealed():
		// The planner finds the secrets within a text again.
		return quoted(text)
	case w.inMemory && !value.IsSealed():
		return "sensitive(" + quoted(text) + ")"
	}
	return "env(" + quoted(w.variable(setting)) + ")"
}

// variable names a secret after its key. Objects that get the same secret share the name.
func (w *writer) variable(setting Setting) string {
	name := notWord.ReplaceAllString(setting.Field.Key.ServerName(), "_")
	identity := name + "=" + setting.Value.Reveal()
	if w.variables[identity] == "" || setting.Value.IsSealed() {
		if w.uses[name]++; w.uses[name] > 1 {
			name += "_" + strconv.Itoa(w.uses[name])
		}
		w.variables[identity] = name
	}
	return w.variables[identity]
}
