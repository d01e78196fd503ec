package kind

import (
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// textWish is one text that a request gives for a key.
type textWish struct {
	section core.Section
	key     core.Key
	text    string
}

// Masked gives a request as it may be stored beside the plan: each value is as secret as it is for any object that
// it was compared with, whether or not the plan changes that object.
func (p *Planning) Masked(request plan.Request) *plan.Request {
	secrets := map[textWish]value.Value{}
	for _, s := range p.subjects {
		s.findSecretWishes(secrets)
	}
	masked := request.Clone()
	p.addFingerprints(masked)
	for b, block := range masked.Blocks {
		for i, setting := range block.Settings {
			value, isSecret := secrets[textWish{setting.Field.Section, setting.Field.Key, setting.Value.Reveal()}]
			if isSecret && !setting.Value.IsWhollySecret() {
				block.Settings[i].Value = value
			}
		}
		masked.Blocks[b].Match = p.maskedSelector(block.Kind, block.Match)
		masked.Blocks[b].Except = p.maskedSelector(block.Kind, block.Except)
	}
	masked.MaskSecrets(p.Site)
	return &masked
}

func (s *Subject) findSecretWishes(secrets map[textWish]value.Value) {
	var settings []plan.Setting
	for _, block := range s.blocks {
		for _, setting := range block.Settings {
			if setting.Field.HoldsText() && setting.Value.Reveal() != "" {
				s.Masker.Learn(setting.Field, setting.Value)
				settings = append(settings, setting)
			}
		}
	}
	for _, setting := range settings {
		value := s.Masker.Mask(setting.Field, setting.Value)
		if stored := s.Masker.Stored(setting.Field); stored.IsWhollySecret() && stored.Admits(value) {
			value = value.Concealed()
		}
		if !value.IsSecret() {
			continue
		}
		wish := textWish{setting.Field.Section, setting.Field.Key, value.Reveal()}
		if other, has := secrets[wish]; has && other.Outline() != value.Outline() {
			value = value.Concealed()
		}
		secrets[wish] = value
	}
}

// maskedSelector leaves no value in a term that tests a tag for a secret. Such a term is marked as Withheld.
func (p *Planning) maskedSelector(kind core.Kind, selector *core.Selector) *core.Selector {
	if selector == nil {
		return nil
	}
	masker := core.NewMasker(p.Site, nil, core.Ref{Kind: kind}, nil)
	terms := slices.Clone(selector.Terms)
	for i, term := range terms {
		field := core.Field{Section: core.SectionTags, Key: term.Key}
		isSecret := func(text string) bool { return masker.Mask(field, value.Plain(text)).IsSecret() }
		if term.Name == core.PropertyTag && slices.ContainsFunc(term.Values, isSecret) {
			terms[i] = core.Term{Property: term.Property, Values: []string{}, Withheld: true}
		}
	}
	return &core.Selector{Origin: selector.Origin, Terms: terms}
}
