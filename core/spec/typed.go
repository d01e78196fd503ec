package spec

import (
	"cmp"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// typedBlock turns what was typed for one object, in a form or on a command line, into the settings of a block.
type typedBlock struct {
	def      *kind.Def
	settings []plan.Setting
	sets     map[core.Section]*itemSet
	// isNew says that a form for new objects has asked for it.
	isNew bool
}

func newTypedBlock(of core.Kind) *typedBlock {
	return &typedBlock{def: kinds.Of(of), sets: map[core.Section]*itemSet{}}
}

// SetPart gives the field under which a part of a set is typed, as in "groups.add" or "nic[0].security_groups.add".
func SetPart(set core.Field, part core.Key) core.Field {
	return set.With(core.Key(strings.TrimPrefix(string(set.Key+"."+part), ".")))
}

// cutSetPart is the reverse of SetPart.
func cutSetPart(field core.Field) (set core.Field, part core.Key) {
	key := string(field.Key)
	dot := strings.LastIndex(key, ".")
	return field.With(core.Key(key[:max(dot, 0)])), core.Key(key[dot+1:])
}

// SetKeyOf gives the last part of a typed field's key, as the "add" of "nic[0].security_groups.add".
func SetKeyOf(field core.Field) core.Key {
	_, part := cutSetPart(field)
	return part
}

// LineOf gives the line of the table for a typed field: the one within its part, if it is in one.
func LineOf(def *kind.Def, field core.Field) *kind.Field {
	set, _ := cutSetPart(field)
	for _, inner := range []*kind.Field{def.Inner(set), def.Inner(field)} {
		if inner.Type != nil {
			return inner
		}
	}
	return def.Field(field)
}

func (b *typedBlock) take(field core.Field, val value.Value) *kind.SpecError {
	setting := plan.Setting{Field: field, Value: val}
	set, part := cutSetPart(field)
	var fault *kind.SpecError
	switch t := cmp.Or(b.def.Inner(set).Type, b.def.Field(field).Type).(type) {
	case kind.Items:
		return b.takeItems(t, field, val)
	case kind.Members:
		b.settings = append(b.settings, memberSettings(set, t, part, typedMembers(val))...)
		return nil
	case kind.Texts:
		setting.Value, fault = typedText(val)
	case kind.Records:
		setting.Value, fault = typedRecords(t, val)
	default:
		scalar, _ := b.def.Scalar(field)
		setting, fault = typedScalar(scalar, setting)
	}
	if fault != nil && field.Section != "" && !field.HoldsText() {
		return fault.Of(string(field.Key))
	}
	if fault != nil {
		return fault.Of(b.def.SpecName(field))
	}
	b.settings = append(b.settings, setting)
	// Nobody types a password for an account that exists but to change it.
	if field.Is(core.KeyPassword) && !b.isNew {
		return b.take(core.Field{Key: core.KeyChangePassword}, value.Bool(true))
	}
	return nil
}

// takeStaged is take for a setting that may have a fingerprint.
func (b *typedBlock) takeStaged(staged Setting) *kind.SpecError {
	first := len(b.settings)
	fault := b.take(staged.Field, staged.Value)
	for i := first; i < len(b.settings); i++ {
		b.settings[i].Fingerprint = staged.Fingerprint
	}
	return fault
}

func typedScalar(t kind.Scalar, typed plan.Setting) (_ plan.Setting, fault *kind.SpecError) {
	named := kind.NameOrIDIn(typed.Value.Reveal())
	switch {
	case t.Secret && typed.Value.Reveal() == "":
		fault = kind.SpecErrorf("cannot be empty").Fix("Give one.")
	case t.Secret:
		typed.Value, fault = typedText(typed.Value.Concealed())
	case t.TakesSecret && typed.Value.IsWhollySecret():
		typed.Value, fault = parseSecret(t, typed.Value)
	case typed.Value.IsSecret() && !t.TakesSecret:
		fault = kind.SpecErrorf("cannot hold a secret").Fix("Give the value itself.")
	case t.OrID && named.Name == "" && typed.Value.Reveal() != "":
		typed.Value = value.Plain(named.ID.String())
		typed.IsID = true
	default:
		typed.Value, fault = t.Parse(kind.Typed(typed.Value))
	}
	return typed, fault
}

func typedMembers(value value.Value) (members []core.NameOrID) {
	for _, text := range typedList(value, ",") {
		members = append(members, kind.NameOrIDIn(text))
	}
	return members
}

func typedList(val value.Value, separator string) (items []string) {
	for item := range strings.SplitSeq(value.Composed(val.Reveal()), separator) {
		if strings.TrimSpace(item) != "" {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

// typedText leaves it to the planner to find the secrets within a text again.
func typedText(val value.Value) (value.Value, *kind.SpecError) {
	if !val.IsWhollySecret() && !val.IsAbsent() {
		return value.Plain(value.Composed(val.Reveal())), nil
	}
	if cause := core.NotExact(val.Reveal()); !cause.IsZero() {
		return val, kind.SpecErrorf("is a secret that %s",
			cause).Fix("Take that out, or use a key that ends in _BASE64.")
	}
	return val, nil
}

// typedRecords reads one record from each line.
func typedRecords(t kind.Records, val value.Value) (value.Value, *kind.SpecError) {
	var records []value.Record
	for _, line := range typedList(val, "\n") {
		record, fault := t.ParseLine(line)
		if fault != nil {
			return value.Value{}, fault
		}
		records = append(records, record)
	}
	return value.WrittenRecords(records), nil
}

func (b *typedBlock) takeItems(t kind.Items, field core.Field, value value.Value) *kind.SpecError {
	if b.sets[field.Section] == nil {
		b.sets[field.Section] = newItemSet(field.Section, t)
	}
	set := b.sets[field.Section]
	if field.Key != KeyReplace {
		_, fault := set.take(field.Key, typedList(value, t.Separator), 0)
		return fault
	}
	for _, line := range typedList(value, t.Separator) {
		old, with, _ := strings.Cut(line, " ")
		if fault := set.replace(old, with, 0); fault != nil {
			return fault
		}
	}
	return nil
}

func (b *typedBlock) all() ([]plan.Setting, *kind.SpecError) {
	for _, set := range core.Sorted(b.sets) {
		b.settings = append(b.settings, set.settings()...)
	}
	return labelParts(b.def, b.settings)
}

// Check gives what is wrong with a setting, or nil.
func Check(setting Setting) *kind.SpecError {
	return newTypedBlock(setting.Object.Kind).take(setting.Field, setting.Value)
}
