package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var (
	bareForm = regexp.MustCompile(`^(true|false|(0|[1-9]\d{0,9})(\.\d{1,6})?)$`)
	bareKey  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	notWord  = regexp.MustCompile(`\W`)
)

// writer turns a request into HCL.
type writer struct {
	layout
	// def is the table of the block that is being written.
	def *kind.Def
	// variables gives the name that stands for each secret, and uses how often a key has been the name.
	variables map[string]string
	uses      map[string]int
	// comments stand at the start of the block, and asked gives the variable for some of its fields.
	comments []string
	asked    map[core.Address]string
}

// HCL gives a request as a spec file, in which each secret is read from a variable.
func HCL(request plan.Request) []byte {
	w := &writer{variables: map[string]string{}, uses: map[string]int{}}
	for _, block := range request.Blocks {
		w.block(block)
		w.line()
	}
	for _, rollout := range request.Rollouts {
		w.rollout(rollout.Value)
		w.line()
	}
	return bytes.TrimSuffix(w.text.Bytes(), []byte("\n"))
}

// ExportedHCL gives one object of an export, after the variables that it needs. nameFor makes a variable's name unique.
func ExportedHCL(exported kind.Exported, nameFor func(string) string) []byte {
	w := &writer{variables: map[string]string{}, uses: map[string]int{}, comments: exported.Comments}
	if exported.IsOmitted {
		w.comment(exported.Comments)
		return w.text.Bytes()
	}
	w.asked = map[core.Address]string{}
	for _, variable := range exported.Variables {
		words := fmt.Sprint(exported.Block.Kind, "_", exported.Block.Name, "_", variable.Field.Key)
		name := nameFor(strings.ToLower(notWord.ReplaceAllString(words, "_")))
		w.asked[variable.Field.Address()] = name
		w.open("variable", quoted(name))
		w.assign("description", quoted(variable.Description))
		w.assign("type", "string")
		if variable.IsSecret {
			w.assign("sensitive", "true")
		}
		w.close()
		w.line()
	}
	w.block(exported.Block)
	return w.text.Bytes()
}

// comment writes each sentence on one line, so that no text of the cloud's can end the comment.
func (w *writer) comment(sentences []string) {
	for _, sentence := range sentences {
		w.line("# ", strings.Join(strings.FieldsFunc(sentence, func(r rune) bool { return !unicode.IsGraphic(r) }),
			" "))
	}
}

func quoted(text string) string {
	needsEscape := func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '{' }
	if !strings.ContainsFunc(text, needsEscape) {
		// The library takes a microsecond to find that out, and an export has a million texts.
		return `"` + text + `"`
	}
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

func (w *writer) block(block plan.Block) {
	w.def = kinds.Of(block.Kind)
	block = kind.WithNewName(block)
	switch {
	case block.IsFleet():
		w.open(w.def.Fleet, quoted(block.Name))
		w.fleet(block)
	case !isNamed(w.def):
		w.open(string(block.Kind))
	default:
		w.open(string(block.Kind), quoted(block.Name))
	}
	w.comment(w.comments)
	if block.Chosen != nil && block.Kind.NamesRepeat() {
		block.Set(kind.ID.Address(), value.Plain(block.Chosen.String()))
	}
	// Sorted, the settings of one map or one part stand together. Parts keep their order, as NICs must.
	var groups [][]*plan.Setting
	settings := make([]*plan.Setting, len(block.Settings))
	for i := range settings {
		settings[i] = &block.Settings[i]
	}
	for _, group := range core.Grouped(settings, func(s *plan.Setting) (groupKey, bool) { return w.groupOf(s), true }) {
		groups = append(groups, group)
	}
	slices.SortStableFunc(groups, func(a, b []*plan.Setting) int {
		return cmp.Compare(w.groupOf(a[0]).place, w.groupOf(b[0]).place)
	})
	var own []plan.Setting
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b *plan.Setting) int {
			return cmp.Compare(orderOf(a.Field), orderOf(b.Field))
		})
		own = own[:0]
		for _, setting := range group {
			own = append(own, *setting)
		}
		w.group(own)
	}
	w.close()
}

// orderOf orders the settings of one group, the id first.
func orderOf(field core.Field) string {
	if field.Is(core.KeyID) {
		return ""
	}
	if len(field.Of) == len(field.Part().Of) {
		return string(field.Key)
	}
	return string(field.Key) + " " + field.String()
}

// groupKey is the same for the settings that are written as one attribute or one block, and is empty for all scalars.
type groupKey struct {
	// place orders the groups.
	place string
	part  core.Address
}

func (w *writer) groupOf(setting *plan.Setting) groupKey {
	field := setting.Field
	if field.Section == "" && setting.Value.Shape() != value.ShapeRecords && !setting.Value.IsAbsent() ||
		field.HoldsText() {
		return groupKey{place: string(field.Section)}
	}
	switch line := w.def.Field(field); line.Type.(type) {
	case kind.Scalar:
		return groupKey{}
	case kind.Part:
		if part := field.Part(); len(part.Of) > 0 {
			return groupKey{string(field.Section), part.Address()}
		}
		return groupKey{place: field.With("").String()}
	default:
		return groupKey{place: line.Name}
	}
}

func (w *writer) group(settings []plan.Setting) {
	field := settings[0].Field
	switch t := w.def.Field(field).Type.(type) {
	case kind.Scalar:
		w.attributes(settings)
	case kind.Texts:
		if t.HasPaths {
			w.sections(t, settings)
			return
		}
		w.open(string(field.Section), "=")
		w.attributes(settings)
		w.close()
	case kind.Part:
		w.part(t, settings)
	case kind.Records:
		w.records(field.Key, t, settings[0].Value.AsWritten())
	case kind.References:
		var refs []core.Ref
		for _, setting := range settings {
			refs = append(refs, setting.Field.Of...)
		}
		w.assign(string(field.Section), writtenRefs(refs))
	case kind.Members, kind.Items:
		w.set(string(field.Section), settings)
	}
}

func (w *writer) part(t kind.Part, settings []plan.Setting) {
	field := settings[0].Field
	label := slices.IndexFunc(settings, func(s plan.Setting) bool { return t.IsLabelled && s.Field.Key == t.Keys[0] })
	switch {
	case t.IsMap && settings[0].Value.IsAbsent():
		w.assign(string(field.Section), "null")
		return
	case t.IsMap:
		w.open(string(field.Section), "=")
	case label >= 0:
		w.open(string(field.Section), quoted(settings[label].Value.Reveal()))
		settings = slices.Delete(settings, label, label+1)
	default:
		w.open(string(field.Section))
	}
	w.identity(t, field.Of)
	isExtra := func(s plan.Setting) bool { return t.IsExtra(s.Field.Key) }
	extra := slices.DeleteFunc(slices.Clone(settings), func(s plan.Setting) bool { return !isExtra(s) })
	settings = slices.DeleteFunc(settings, isExtra)
	for key, own := range core.Grouped(settings, func(s plan.Setting) (core.Key, bool) { return s.Field.Key, true }) {
		if _, isSet := w.def.Inner(own[0].Field).Type.(kind.Members); isSet {
			w.set(string(key), own)
		} else {
			w.attributes(own)
		}
	}
	if len(extra) > 0 {
		w.open(kind.ExtraName, "=")
		w.attributes(extra)
		w.close()
	}
	w.close()
}

func (w *writer) identity(t kind.Part, of []core.Ref) {
	switch {
	case len(of) == 0, t.By == kind.ByKeys && of[0].ID == core.NoID:
	case t.By == kind.ByList:
		w.assign(t.List, writtenRefs(of))
	case of[0].ID == core.NoID:
		w.assign("name", quoted(of[0].Name))
	default:
		w.assign("id", of[0].ID.String())
	}
}

// writtenRef gives a name for what a plan can create, which may have another id next time; and else an id.
func writtenRef(ref core.Ref) string {
	isCreatable := kinds.Of(ref.Kind) != nil && ref.Name != "" && !strings.Contains(ref.Name, "#")
	if isCreatable || ref.ID == core.NoID {
		return quoted(ref.Name)
	}
	return ref.ID.String()
}

func writtenRefs(refs []core.Ref) string {
	var items []string
	for _, ref := range refs {
		items = append(items, writtenRef(ref))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (w *writer) records(name core.Key, t kind.Records, records []value.Record) {
	if len(records) == 0 {
		w.line(string(name), " {}")
	}
	for _, record := range records {
		w.open(string(name))
		for _, key := range t.Keys(record) {
			if scalar, isKnown := t.Scalar(key); isKnown {
				w.assign(string(key), writtenScalar(scalar, record.Spelling(key)))
			}
		}
		if extra := t.ExtraOf(record.WithoutSpellings()); len(extra) > 0 {
			w.open(kind.ExtraName, "=")
			for key, text := range core.Sorted(extra) {
				w.assign(key.ServerName(), quoted(text))
			}
			w.close()
		}
		w.close()
	}
}

// Comments gives sentences as the lines with which a spec file can start.
func Comments(sentences []string) []byte {
	var lines []byte
	for _, sentence := range sentences {
		lines = fmt.Appendf(lines, "# %s\n", strings.Join(strings.Fields(sentence), " "))
	}
	if lines != nil {
		lines = append(lines, '\n')
	}
	return lines
}
