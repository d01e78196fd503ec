package plan

import (
	"slices"

	"oneplan/core"
	"oneplan/core/secret"
	"oneplan/core/value"
)

// Masked gives the edit with both values masked. A secret that replaces a value makes the old one a secret too.
func (e Edit) Masked(m *core.Masker) Edit {
	m.Learn(e.Field, e.Before)
	m.Learn(e.Field, e.After)
	e.Before = m.Mask(e.Field, e.Before)
	e.After = m.Mask(e.Field, e.After)
	if e.After.IsWhollySecret() {
		e.Before = e.Before.Concealed()
	}
	if e.After.IsSecret() {
		e.Formula = e.Formula.Concealed()
	}
	if e.Before.IsPartlySecret() && e.After.IsPartlySecret() && !e.Before.IsSealed() &&
		!e.After.IsSealed() {
		e.KeepsSecrets = slices.Equal(e.Before.Secrets(), e.After.Secrets())
	}
	return e
}

// MaskFound gives what was found in an edit's field as it may be told: as secret as the edit's own values.
func (e Edit) MaskFound(found value.Value) value.Value {
	if e.Before.IsWhollySecret() || e.After.IsSecret() && !found.IsSecret() {
		return found.Concealed()
	}
	return found
}

// MaskSecrets masks what a stored plan holds in clear, and is a secret by today's rules and these keys.
// The values keep their texts, and the plan its digest, so it can still be applied and undone.
func (p *Plan) MaskSecrets(keys secret.Keys) {
	site := &core.Site{SecretKeys: keys}
	for _, change := range p.Changes {
		masker := core.NewMasker(site, nil, change.Object, nil)
		for _, checks := range change.AllChecks() {
			checks.EachText(func(field core.Field, value *value.Value) { *value = masker.Mask(field, *value) })
		}
		for _, step := range change.Steps {
			for _, edit := range step.Sets {
				masker.Learn(edit.Field, edit.Before)
				masker.Learn(edit.Field, edit.After)
			}
		}
		for _, step := range change.Steps {
			for i, edit := range step.Sets {
				if !edit.Field.HoldsText() {
					continue
				}
				step.Sets[i] = edit.Masked(masker)
				if step.Sets[i].secrecy() != edit.secrecy() {
					p.Format1 = nil
				}
			}
		}
	}
	if p.Request != nil {
		p.Request.MaskSecrets(site)
	}
	if len(p.Findings) == 0 {
		return
	}
	scrub := core.MessageScrubber(core.Scrubber(p.Secrets()), keys)
	for i, finding := range p.Findings {
		if !finding.Code.QuotesValues() {
			continue
		}
		p.Findings[i].Message = finding.Message.Scrubbed(scrub)
		if p.Findings[i].Message != finding.Message {
			p.Format1 = nil
		}
	}
}

// MaskSecrets masks the values that are secret whatever object they are for.
func (r *Request) MaskSecrets(site *core.Site) {
	for _, block := range r.Blocks {
		masker := core.NewMasker(site, nil, core.Ref{Kind: block.Kind}, nil)
		for _, setting := range block.Settings {
			masker.Learn(setting.Field, setting.Value)
		}
		for i, setting := range block.Settings {
			block.Settings[i].Value = masker.Mask(setting.Field, setting.Value)
		}
	}
}

// secrecy tells which of the edit's values are secret, and how.
func (e Edit) secrecy() [6]bool {
	return [...]bool{
		e.Before.IsSecret(), e.Before.IsWhollySecret(), e.After.IsSecret(), e.After.IsWhollySecret(),
		e.Formula.IsSecret(), e.KeepsSecrets,
	}
}

// WithoutSecrets gives a copy of the plan whose values are as the history keeps them.
func (p *Plan) WithoutSecrets() *Plan {
	copied := *p
	copied.Changes = slices.Clone(p.Changes)
	for c, change := range copied.Changes {
		copied.Changes[c].Steps = make([]Step, len(change.Steps))
		for s, step := range change.Steps {
			copied.Changes[c].Steps[s] = step.withoutSecrets()
		}
	}
	return &copied
}

func (s Step) withoutSecrets() Step {
	s.Sets = slices.Clone(s.Sets)
	for i, edit := range s.Sets {
		s.Sets[i].Before = edit.Before.WithoutSecrets()
		s.Sets[i].After = edit.After.WithoutSecrets()
		s.Sets[i].Formula = edit.Formula.WithoutSecrets()
	}
	s.Expects = slices.Clone(s.Expects)
	for i, condition := range s.Expects {
		s.Expects[i].Value = condition.Value.WithoutSecrets()
	}
	if s.Guest != nil {
		s.Guest = new(*s.Guest)
		s.Guest.EachText(func(_ core.Field, text *value.Value) { *text = text.WithoutSecrets() })
	}
	return s
}
