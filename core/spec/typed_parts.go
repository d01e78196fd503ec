package spec

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// labelParts gives the typed settings of each part that has no id the form of a block's: they have the label that
// their keys give. A name in brackets, as in nic[lan].ip, is the value of one of those keys.
func labelParts(def *kind.Def, settings []plan.Setting) (labelled []plan.Setting, fault *kind.SpecError) {
	byPart := func(setting plan.Setting) (core.Address, bool) { return setting.Field.Part().Address(), true }
	for _, own := range core.Grouped(settings, byPart) {
		typed := own[0].Field.Part()
		t, _ := def.Field(own[0].Field).Type.(kind.Part)
		if t.By != kind.ByKeys || len(typed.Of) > 0 && typed.Of[0].ID != core.NoID {
			labelled = append(labelled, own...)
			continue
		}
		// A form has given the label already, and has its keys among the settings.
		if len(typed.Of) > 0 && typed.Of[0].Name != t.LabelFor(own) {
			key, unfit := keyNamedBy(t, typed)
			if unfit != nil {
				return nil, unfit
			}
			own = append(own, key)
		}
		part := core.Ref{Kind: t.Of, ID: core.NoID, Name: t.LabelFor(own)}
		if part.Name == "" {
			return nil, kind.SpecErrorf("it is not said which %s is meant.", t.Of.Noun()).
				Fix("Give its %s, or its id as in %s[0].", core.List(t.Keys, "or"), typed.Section)
		}
		for _, setting := range own {
			setting.Field.Of = slices.Concat([]core.Ref{part}, setting.Field.Of[len(typed.Of):])
			labelled = append(labelled, setting)
		}
	}
	return labelled, nil
}

// keyNamedBy takes a part's name in brackets for its first key, unless it has the form of a later one,
// as an address has.
func keyNamedBy(t kind.Part, part core.Field) (plan.Setting, *kind.SpecError) {
	name := value.Plain(part.Of[0].Name)
	for _, key := range t.Keys[1:] {
		scalar, _ := t.Scalar(key)
		_, wordFault := scalar.Parse(kind.Literal{Text: "word"})
		takesWords := wordFault == nil
		setting, fault := typedScalar(scalar, plan.Setting{Field: part.With(key), Value: name})
		if fault == nil && !takesWords {
			return setting, nil
		}
	}
	scalar, _ := t.Scalar(t.Keys[0])
	setting, fault := typedScalar(scalar, plan.Setting{Field: part.With(t.Keys[0]), Value: name})
	if fault != nil {
		return setting, fault.Of(string(t.Keys[0]))
	}
	return setting, nil
}

// WithPartLabels gives the settings that are typed for a new part the label of that part. In a draft, they then
// stand beside those of other new parts, and do not replace them. The settings are for one object, and without faults.
func WithPartLabels(settings []Setting) []Setting {
	labelled := slices.Clone(settings)
	for i, setting := range labelled {
		def := kinds.Of(setting.Object.Kind)
		t, _ := def.Field(setting.Field).Type.(kind.Part)
		if t.By != kind.ByKeys || len(setting.Field.Of) > 0 {
			continue
		}
		part := newTypedBlock(def.Kind)
		for _, other := range settings {
			if other.Field.Section == setting.Field.Section && len(other.Field.Of) == 0 {
				_ = part.take(other.Field, other.Value) // which has been checked
			}
		}
		if label := t.LabelFor(part.settings); label != "" {
			labelled[i].Field.Of = kind.Labelled(setting.Field.Section, t.Of, label).Of
		}
	}
	return labelled
}
