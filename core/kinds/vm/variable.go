package vm

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var (
	// A backslash shields the character after it, and stays.
	unescaped   = regexp.MustCompile(`(?s)\\.`)
	variableUse = regexp.MustCompile(
		`^\$(\w+)(?:\[[ \t]*(\w+)(?:[ \t]*,[ \t]*(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|([[:alnum:]]+)))?[ \t]*\])?`)
	// After a variable the server's parser stumbles over these, or swallows them.
	unsafeAfter = regexp.MustCompile(`^(?:[ \t]*[,=\]]|[\w\[\n\\])`)
)

// variable is $NAME, $NAME[KEY] or $NAME[KEY, SELECTOR=selected].
type variable struct{ name, key, selector, selected string }

var anyVariable = regexp.MustCompile(`\$(\w+)(?:\[\s*(\w+))?`)

// variablesIn names the variables of a value as the server knows them, and nothing else of the value.
func variablesIn(text string) string {
	var names []string
	for _, use := range anyVariable.FindAllStringSubmatch(unescaped.ReplaceAllString(text, " "), -1) {
		name := "$" + use[1]
		if use[2] != "" {
			name += "[" + use[2] + "]"
		}
		names = append(names, strings.ToUpper(name))
	}
	return core.List(slices.Compact(names), "and")
}

// expandVariables works out a context value as the server would, against the VM as the plan leaves it.
// One that is inherited from a template may name what is not there.
func expandVariables(d draft, field core.Field, formula value.Value, inherited bool) (value.Value, *core.FindingText) {
	rest := value.AsStored(formula.Reveal())
	if !strings.Contains(rest, "$") || field.Key == "FILES_DS" {
		return formula, nil
	}
	var text strings.Builder
	// The masker finds the secrets within the result anew.
	result := value.Plain(rest)
	if formula.IsWhollySecret() {
		result = formula
	}
	for rest != "" {
		if literal := core.LiteralStart(rest); literal != "" {
			text.WriteString(literal)
			rest = rest[len(literal):]
			continue
		}
		use := variableUse.FindStringSubmatch(rest)
		if use == nil {
			return result, kind.Mangled(field, msgStrayDollar.With())
		}
		shown := core.Quote(use[0])
		if formula.IsSecret() {
			shown = msgWordAfterDollar.With()
		}
		rest = rest[len(use[0]):]
		if unsafeAfter.MatchString(rest) {
			return result, kind.Mangled(field, msgBadCharacterAfterVariable.With(shown))
		}
		switch value := valueOfVariable(d, variable{
			strings.ToUpper(use[1]), strings.ToUpper(use[2]), strings.ToUpper(use[3]), use[4] + use[5],
		}); {
		case value.IsSealed():
			return result, msgVariableUnknowable.With(field, shown)
		case value.Reveal() == "" && inherited:
		case value.Reveal() == "" && use[2] != "" && !formula.IsSecret():
			return result, msgVariableHasNoKey.With(field, shown, strings.ToUpper(use[2]))
		case value.Reveal() == "":
			return result, kind.Mangled(field, msgVariableIsEmpty.With(shown))
		default:
			text.WriteString(value.Reveal())
			if value.IsSecret() {
				result = result.Concealed()
			}
		}
	}
	if text.String() == value.AsStored(formula.Reveal()) {
		return formula, nil
	}
	return result.WithText(text.String()), nil
}

// valueOfVariable gives a sealed value for what cannot be foreseen, and a secret for what looks like one.
func valueOfVariable(d draft, v variable) value.Value {
	var val value.Value
	switch {
	case v.name == "TEMPLATE" || v.key == "TEMPLATE":
		return value.Sealed()
	case d.isNew && (v.name == "VMID" || v.name == "NIC" && (v.key == "MAC" || strings.HasPrefix(v.key, "IP"))):
		return value.Sealed()
	case v.key == "":
		val = singleVariable(d, v.name)
	case v.name == "USER":
		val = ownersTag(d.target, core.Field{Section: core.SectionTags, Key: core.Key(v.key)})
	case v.name == "NETWORK" && slices.Contains([]string{"NETWORK", "NETWORK_ID", "NIC_ID"}, v.selector):
		val = lookUpThrough(d.target, d.vm.VectorWith("NIC", v.selector, v.selected), model.KindNetwork, v.key)
	case v.name == "IMAGE" && slices.Contains([]string{"IMAGE", "IMAGE_ID"}, v.selector):
		val = lookUpThrough(d.target, d.vm.VectorWith("DISK", v.selector, v.selected), model.KindImage, v.key)
	default:
		val = variableInSection(d, v)
	}
	return d.Masker.Mask(core.Field{Section: core.SectionTags, Key: core.Key(cmp.Or(v.key, v.name))}, val)
}

func singleVariable(d draft, name string) value.Value {
	vm := d.vm
	builtIn := value.Attrs{
		"NAME":  d.name(),
		"UID":   d.holders.Owner.ID.String(),
		"UNAME": d.holders.Owner.Name,
		"GID":   d.holders.Group.ID.String(),
		"GNAME": d.holders.Group.Name,
	}
	if strings.HasSuffix(name, "ID") && builtIn[name] == core.NoID.String() {
		return value.Sealed()
	}
	text := cmp.Or(builtIn[name],
		kind.EditedTo(d.size, core.Field{Key: core.Key(strings.ToLower(name))}).Or(vm.Template.Value(name)).Reveal())
	if text != "" {
		return value.Plain(text)
	}
	return finalValue(d.target, d.want.Tags, d.tags, core.Field{Section: core.SectionTags, Key: core.Key(name)})
}

func ownersTag(t *target, field core.Field) value.Value {
	if planned := t.Planned(t.holders.Owner).Value(field); planned.Given {
		return planned.Value
	}
	if t.holders.Owner.ID == core.NoID {
		return value.Value{}
	}
	return t.Cloud.WrittenSecrets.Mask(t.holders.Owner, field,
		t.LookUp(core.Lookup{Kind: model.KindUser, ID: t.holders.Owner.ID, Key: string(field.Key)}))
}

func variableInSection(d draft, v variable) value.Value {
	section := core.Section(strings.ToLower(v.name))
	vector := d.vm.Vector(v.name)
	if v.selector != "" {
		vector = d.vm.VectorWith(v.name, v.selector, v.selected)
	}
	switch {
	case vector == nil && v.selector != "":
		return value.Value{}
	case section == core.SectionContext:
		// The server would expand against the context from before, so a wished key must be literal.
		field := core.Field{Section: section, Key: core.Key(v.key)}
		if wish := d.want.Context[field.Key]; wish.Given && strings.Contains(wish.Value.Reveal(), "$") {
			return value.Sealed()
		} else if wish.Given {
			return wish.Value.WithText(value.AsStored(wish.Value.Reveal()))
		}
		return finalValue(d.target, nil, nil, field)
	case slices.Contains(model.HardwareSections, section):
		return finalValue(d.target, d.want.Hardware[section], d.hardware, core.Field{
			Section: section,
			Key:     core.Key(strings.ToLower(v.key)),
		})
	case section == model.SectionDisk && v.key == "SIZE":
		id := core.ID(core.ParseNumber(vector["DISK_ID"]))
		return d.devices.diskSizes[id].Or(value.MB(core.ParseNumber(vector["SIZE"]))).Value()
	}
	return vector.Value(v.key)
}

// finalValue gives what a field holds after the edits, as secret as the spec or the server has it.
func finalValue(t *target, wishes core.AttrWishes, edits []plan.Edit, field core.Field) value.Value {
	value := kind.EditedTo(edits, field).Or(t.Stored(field))
	if wishes[field.Key].Value.IsSecret() || t.Site.Encrypts(model.KindVM, field) {
		return value.Concealed()
	}
	return value
}

// lookUpThrough reads from the network or image that a NIC or disk stands for.
func lookUpThrough(t *target, device value.Attrs, of core.Kind, key string) value.Value {
	id, err := strconv.Atoi(device[strings.ToUpper(string(of))+"_ID"])
	if err != nil {
		return value.Value{}
	}
	if core.ID(id) < core.NoID {
		// The plan creates it, so the server alone will know.
		return value.Sealed()
	}
	return t.LookUp(core.Lookup{Kind: of, ID: core.ID(id), Range: device["AR_ID"], Key: key})
}

var (
	msgStrayDollar = core.DefineMessage("vm.stray-dollar",
		"holds a $ that starts no variable of the server's, as in ${x}, $(x) or a last $")
	msgWordAfterDollar           = core.DefineMessage("vm.word-after-dollar", "a word after $")
	msgBadCharacterAfterVariable = core.DefineMessage("vm.bad-character-after-variable",
		"holds %s followed by a character that the server would refuse or drop there")
	msgVariableUnknowable = core.DefineFinding(core.CodeInvalidValue, "vm.variable-unknowable",
		"%s holds %s, whose value cannot be known when planning.",
		"Write the value itself.")
	msgVariableHasNoKey = core.DefineFinding(core.CodeInvalidValue, "vm.variable-has-no-key",
		"%s holds %s, and the key %s is not set there.", "Set it first, or write the value itself.")
	msgVariableIsEmpty = core.DefineMessage("vm.variable-is-empty",
		"holds %s, which the server would replace with nothing")
)
