package kind

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Extra says that a part can have any further key. In a setting, such a key is as the server has it, in upper case.
type Extra struct {
	// Attributes gives the attribute for each of the server's keys that is not just its name in upper case.
	Attributes map[string]string
	// Generated reports whether the server writes a key, so that no spec has it. It may be nil.
	Generated func(key string) bool
}

// ExtraName is what a spec calls the map of such keys.
const ExtraName = "extra"

// PartKeys stands in complete for the attributes and the extra keys of the parts that the blocks mean.
const PartKeys core.Section = "part_keys"

// ExtraText is the type of such a key.
var ExtraText = OrNull(Scalar{Doc: "a text", Quoted: true, Parse: func(l Literal) (value.Value, *SpecError) {
	if cause := core.Unstorable(l.Text); !cause.IsZero() {
		return value.Value{}, SpecErrorf("holds %s, which the server cannot store", cause).Fix("Leave that out.")
	}
	return value.Optional(value.AsStored(l.Text)), nil
}})

// Refusal says why extra cannot have one of the server's keys, or gives "". fields are the part's attributes.
func (e *Extra) Refusal(fields []Field, key string) string {
	switch attribute := cmp.Or(e.Attributes[key], strings.ToLower(key)); {
	case fieldAmong(fields, core.Key(attribute)) != nil:
		return "Use " + attribute + "."
	case key == string(core.MarkField.Key), e.Generated != nil && e.Generated(key):
		return "Leave it out: the server sets it."
	}
	return ""
}

// IsExtra reports whether a key is one of the part's extra keys.
func (p Part) IsExtra(key core.Key) bool {
	return p.Extra != nil && key.IsStorable() && p.Extra.Refusal(p.Fields, string(key)) == ""
}

// Extras gives the wishes for the part's extra keys.
func (p PartWishes) Extras() (wishes []Wish) {
	for _, wish := range p.all {
		if wish.Field.Key.IsStorable() {
			wishes = append(wishes, wish.wish())
		}
	}
	return wishes
}

// Completed gives the wishes for a part with a null for each of its exported keys that they leave out, if the blocks
// say that they give all keys of their parts. Secrets stay.
func (s *Subject) Completed(part PartWishes, exported func() []plan.Setting) PartWishes {
	if !s.IsComplete(PartKeys) {
		return part
	}
	part.all = slices.Clip(part.all)
	for _, setting := range exported() {
		key := setting.Field.Key
		scalar, _ := s.Def.Scalar(setting.Field)
		if _, isGiven := part.Find(key); !isGiven && scalar.TakesNull() && !setting.Value.IsSecret() {
			part.all = append(part.all, heldWish{&plan.Setting{Field: part.Part.With(key)}, part.Origin})
		}
	}
	return part
}

// RecordKey gives the key under which a record holds an attribute or an extra key.
func RecordKey(key core.Key) core.Key { return core.Key(strings.ToLower(string(key))) }

// blockSecretsInRecords blocks each edit of a list that has a secret before or after it, and takes that list out.
// Plans store the keys of parts in clear.
func (s *Subject) blockSecretsInRecords() {
	masker := s.Masker
	if masker == nil {
		masker = s.Cloud.Masker(s.Ref, s.Object)
	}
	for _, step := range s.Steps {
		for i, edit := range step.Sets {
			key := cmp.Or(masker.SecretKeyIn(edit.Before), masker.SecretKeyIn(edit.After))
			if key == "" {
				continue
			}
			s.Block(s.Want.Value(edit.Field).Origin, SecretInPart("a "+edit.Field.String(), key))
			step.Sets[i] = plan.Edit{Field: edit.Field, Before: value.Sealed(), After: value.Sealed()}
		}
	}
}

// SecretInPart gives the problem of such a key in an edit.
func SecretInPart(part string, key core.Key) *core.FindingText {
	return msgSecretInPart.With(part, key.ServerName())
}

// PartSetting gives the setting for a key of a part as the server has it. Its value is secret if the key is.
func (l Listed) PartSetting(field core.Field, text string) plan.Setting {
	if field.Key.IsStorable() && l.Masker().HoldsSecret(field.Key, text) {
		return plan.Setting{Field: field, Value: value.Secret(text)}
	}
	return plan.Setting{Field: field, Value: value.Plain(text)}
}

var msgSecretInPart = core.DefineFinding(core.CodeNotSupported, "kind.secret-in-part",
	"%s would change and has the secret %s, and a plan stores no secret.",
	"Change it with the server's own tools, or keep the secret in the context or in a tag.")
