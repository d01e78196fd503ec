package spec

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/value"
)

// attributeForm matches memory, context.ROLE, nic.network and nic[0].security_groups.add.
var attributeForm = regexp.MustCompile(`^(\w+)(?:\[([^\]]+)\])?(?:\.([\w.]+))?$`)

// IsAssignment reports whether a word of a command line is ATTRIBUTE=VALUE, and not a name.
func IsAssignment(word string) bool {
	attribute, _, hasValue := strings.Cut(word, "=")
	return hasValue && attributeForm.MatchString(attribute)
}

// ParseAttribute gives the field of a Setting for an attribute as a command line has it.
func ParseAttribute(def *kind.Def, text string) (core.Field, *kind.SpecError) {
	var line *kind.Field
	match := attributeForm.FindStringSubmatch(text)
	for i, field := range def.Fields {
		if match != nil && isTypable(field) && (field.SpecName() == match[1] || field.Name == match[1]) {
			line = &def.Fields[i]
		}
	}
	if line == nil {
		return core.Field{}, unknownAttribute(def, text)
	}
	which := match[2]
	field := core.Field{Section: core.Section(line.Name), Key: core.Key(match[3])}
	isKnown := which == ""
	switch t := line.Type.(type) {
	case kind.Scalar, kind.Records:
		isKnown = isKnown && field.Key == ""
		field = line.Address()
	case kind.Texts:
		field.Key = t.Fold(match[3])
		isKnown = isKnown && field.Key != "" && t.Misspells(match[3]) == "" &&
			(t.IsKeyValueList() || t.Accepts(field.Key))
	case kind.Part:
		if t.IsMap && field.Key == "" {
			field.Key = core.Key(t.Fields[0].Name)
		}
		extra, isExtra := strings.CutPrefix(match[3], kind.ExtraName+".")
		if isExtra {
			field.Key = core.Key(strings.ToUpper(extra))
		}
		field.Of = partsIn(t, which)
		if t.HasNoID && len(field.Of) > 0 && field.Of[0].ID != core.NoID {
			return field, kind.SpecErrorf("%s cannot be given by an id.", line.Name).
				Fix("Give its %s, in the brackets or as %s.%s.", t.FoundBy(), line.Name, t.Keys[0])
		}
		takesOne := t.By != kind.Once && (which != "" || t.By != kind.ByIDOrName)
		isKnown = (takesOne || t.By == kind.Once && which == "") &&
			(slices.Contains(keysOfPart(t), field.Key) || t.Other != nil && field.Key != "" ||
				isExtra && t.IsExtra(field.Key))
	default:
		isKnown = isKnown && slices.Contains(SetKeys(t), field.Key)
	}
	if !isKnown {
		return field, unknownAttribute(def, text)
	}
	return field, nil
}

// isTypable is false for what only plans have, and for what says which object is meant: the names do that.
func isTypable(field kind.Field) bool {
	switch field.Type.(type) {
	case kind.References, kind.Keyed, kind.Entries:
		return false
	}
	return !field.Internal && field.Name != kind.ID.Name && field.Name != kind.RenamedFrom.Name
}

func partsIn(t kind.Part, which string) (parts []core.Ref) {
	separator := ","
	if t.By != kind.ByList {
		separator = "]"
	}
	for _, text := range typedList(value.Plain(which), separator) {
		part := kind.NameOrIDIn(withIDMarked(text)).Ref(t.Of)
		parts = append(parts, part)
	}
	return parts
}

var wholeNumber = regexp.MustCompile(`^\s*\d+\s*$`)

// withIDMarked writes a number as a form would give an id.
func withIDMarked(text string) string {
	if wholeNumber.MatchString(text) {
		return "#" + strings.TrimSpace(text)
	}
	return text
}

func keysOfPart(t kind.Part) (keys []core.Key) {
	for _, inner := range t.Fields {
		set := core.Field{Key: core.Key(inner.Name)}
		if SetKeys(inner.Type) == nil && !inner.Internal {
			keys = append(keys, set.Key)
		}
		for _, part := range SetKeys(inner.Type) {
			keys = append(keys, SetPart(set, part).Key)
		}
	}
	return keys
}

// Attributes lists what ParseAttribute takes. One that ends in a dot takes any key after that.
func Attributes(def *kind.Def) (names []string) {
	for _, line := range def.Fields {
		if !isTypable(line) || line.Command && line.Name != kind.NewName.Name {
			continue
		}
		keys := SetKeys(line.Type)
		switch t := line.Type.(type) {
		case kind.Scalar, kind.Records:
			names = append(names, line.SpecName())
		case kind.Texts:
			keys = t.Keys
			if keys == nil {
				keys = []core.Key{""}
			}
		case kind.Part:
			keys = keysOfPart(t)
		}
		for _, key := range keys {
			names = append(names, line.SpecName()+"."+string(key))
		}
	}
	return names
}

func unknownAttribute(def *kind.Def, text string) *kind.SpecError {
	name := text[:strings.IndexAny(text+".", ".[")]
	all := Attributes(def)
	within := slices.DeleteFunc(slices.Clone(all), func(other string) bool {
		return !strings.HasPrefix(other, name+".")
	})
	remedy := cmp.Or(def.Hints[name], kind.Suggest(text, all, "onetui set "+string(def.Kind)+" --help lists them."))
	switch {
	case name == string(core.SectionOther):
		remedy = "Give the section and the key, as in " + name + ".NAME.KEY=VALUE. " +
			"NAME.1.KEY is in the second of that name."
	case len(within) == 1 && strings.HasSuffix(within[0], "."):
		remedy = "Give a key, as in " + within[0] + "KEY=VALUE."
	case slices.Contains(within, text):
		remedy = fmt.Sprintf("Say which %s, as in %s.", name, strings.Replace(text, ".", "[NAME].", 1))
	case len(within) > 0:
		remedy = kind.Suggest(text, within, "There are "+core.List(within, "and")+".")
	}
	return kind.SpecErrorf("there is no attribute %[2]q for %[1]ss.", def.Kind.Noun(), text).Fix("%s", remedy)
}

// ParseValue gives the value of a Setting for what a command line has after the = sign. There, null removes a value,
// a number that stands for another object is its id, and plain text for a key that ends in _BASE64 is encoded.
func ParseValue(def *kind.Def, field core.Field, text string) value.Value {
	set, _ := cutSetPart(field)
	scalar, _ := def.Scalar(field)
	_, isSet := cmp.Or(def.Inner(set).Type, def.Field(field).Type).(kind.Members)
	switch {
	case isSet:
		members := strings.Split(text, ",")
		for i, member := range members {
			members[i] = withIDMarked(member)
		}
		return value.Plain(strings.Join(members, ","))
	case text == "null":
		return value.Value{}
	case scalar.OrID:
		return value.Plain(withIDMarked(text))
	case field.IsEncoded() && !core.IsEncodedText(text) && !wholeVariable.MatchString(text):
		return value.Plain(base64.StdEncoding.EncodeToString([]byte(text)))
	}
	return value.Plain(text)
}

// wholeVariable matches a value that the server fills in, such as $SCRIPT.
var wholeVariable = regexp.MustCompile(`^\$\w+(\[[^\]]*\])?$`)

// Joined gives the value of an attribute that a command line has twice. It is false unless that is a list.
func Joined(def *kind.Def, field core.Field, first, second value.Value) (value.Value, bool) {
	set, _ := cutSetPart(field)
	separator := ","
	switch t := cmp.Or(def.Inner(set).Type, def.Field(field).Type).(type) {
	case kind.Members:
	case kind.Items:
		separator = t.Separator
	case kind.Records:
		separator = "\n"
	default:
		return second, false
	}
	return value.Plain(first.Reveal() + separator + second.Reveal()), true
}
