package core

import (
	"slices"
	"strings"

	"oneplan/core/secret"
)

// Scrubber masks known secrets in text that others wrote, such as the server's errors.
func Scrubber(secrets []string) *strings.Replacer {
	// Longest first, so that no secret is left half masked by a shorter one inside it.
	sorted := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, text := range slices.Compact(sorted) {
		if text != "" {
			pairs = append(pairs, text, Masked)
		}
	}
	return strings.NewReplacer(pairs...)
}

// Place is a field of an object, in a form that can key a map.
type Place struct{ Object, Field string }

// Former gives the place that remembers an overwritten secret. Objects that were made from this one may still have it.
func (p Place) Former() Place { return Place{"copies of " + p.Object, p.Field} }

// PlaceOf gives the place of that field.
func PlaceOf(object Ref, field Field) Place { return Place{object.Key(), field.String()} }

// SecretPlaceOf is PlaceOf for a secret. That of a new object whose name can repeat is the same for all of its name.
func SecretPlaceOf(object Ref, field Field) Place {
	if object.Owner != "" {
		object = object.ByName()
	}
	return PlaceOf(object, field)
}

// SecretFields are the places where earlier runs have written secrets. Nothing in the cloud marks those.
type SecretFields map[Place]bool

// Mask gives a value that was found in the cloud, as a secret if one was written there.
func (s SecretFields) Mask(object Ref, field Field, found Value) Value {
	if len(s) > 0 && (s[PlaceOf(object, field)] || s[PlaceOf(object.ByName(), field)]) {
		return found.Concealed()
	}
	return found
}

// Copy is an object that the server has made from another, with all the texts of that.
type Copy interface {
	// Original gives the kind and the id of the other. The id is NoID if there is none.
	Original() (Kind, ID)
}

// MaskOwn is Mask for what an object holds in a field. A copy has the secrets of its original too.
func (s SecretFields) MaskOwn(ref Ref, object Object, field Field) Value {
	value := s.Mask(ref, field, object.Value(field))
	copied, isCopy := object.(Copy)
	if len(s) == 0 || !isCopy {
		return value
	}
	kind, id := copied.Original()
	original := PlaceOf(Ref{Zone: ref.Zone, Kind: kind, ID: id}, field)
	if id != NoID && (s[original] || s[original.Former()]) {
		return value.Concealed()
	}
	return value
}

// MarkClones adds each place that has the same text as a secret in the same field of another of the objects.
// The server does not record which object was cloned from which.
func (s SecretFields) MarkClones(site *Site, kind Kind, objects []Identified) {
	type content struct{ field, text string }
	if len(s) == 0 {
		return
	}
	holders := map[content][]Place{}
	for _, item := range objects {
		object, hasValues := item.(Object)
		if !hasValues {
			return
		}
		for _, field := range TextFields(object) {
			if text := object.Value(field).Reveal(); text != "" {
				place := PlaceOf(site.RefTo(kind, item.Identity()), field)
				holders[content{place.Field, text}] = append(holders[content{place.Field, text}], place)
			}
		}
	}
	for _, places := range holders {
		if slices.ContainsFunc(places, func(place Place) bool { return s[place] }) {
			for _, place := range places {
				s[place] = true
			}
		}
	}
}

// MaskSecrets masks what a stored plan holds in clear, and is a secret by today's rules and these keys.
// The values keep their texts, and the plan its digest, so it can still be applied and undone.
func (p *Plan) MaskSecrets(keys secret.Keys) {
	site := &Site{SecretKeys: keys}
	for _, change := range p.Changes {
		masker := NewMasker(site, nil, change.Object, nil)
		for _, checks := range change.AllChecks() {
			checks.EachText(func(field Field, value *Value) { *value = masker.Mask(field, *value) })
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
				step.Sets[i] = masker.MaskEdit(edit)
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
	scrub := messageScrubber(Scrubber(p.Secrets()), keys)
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
func (r *Request) MaskSecrets(site *Site) {
	for _, block := range r.Blocks {
		masker := NewMasker(site, nil, Ref{Kind: block.Kind}, nil)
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

// MaskSecrets is Plan.MaskSecrets for a stored run, whose messages can quote values too.
func (r *Run) MaskSecrets(keys secret.Keys) {
	r.Plan.MaskSecrets(keys)
	known := Scrubber(r.Plan.Secrets())
	scrub := messageScrubber(known, keys)
	r.Message = known.Replace(r.Message)
	scrubbed := func(result StepResult) StepResult {
		if result.Status != StepSucceeded || !result.Warning.IsZero() {
			result.Message = result.Message.Scrubbed(scrub)
			result.Warning = result.Warning.Scrubbed(scrub)
		}
		return result
	}
	for id, result := range r.Results {
		r.Results[id] = scrubbed(result)
	}
	for _, attempt := range r.Attempts {
		for id, result := range attempt.Results {
			attempt.Results[id] = scrubbed(result)
		}
	}
}

// messageScrubber masks the known secrets in a message, and the values that it quotes of fields with secret keys.
func messageScrubber(known *strings.Replacer, keys secret.Keys) func(message string) string {
	return func(message string) string { return keys.MaskQuoted(known.Replace(message), Masked) }
}
