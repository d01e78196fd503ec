package ui

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// verdict is what the planner says of settings for a VM, ahead of the preview.
type verdict struct {
	text string
	tone preview.Tone
	// refuses is set for values that could never be applied.
	refuses bool
}

// tryOut plans the settings for the first of some VMs. Of several, the others may well differ.
func (m *model) tryOut(targets []*row, settings []spec.Setting) verdict {
	if targets[0].ref.Kind != core.KindVM || len(settings) == 0 {
		return verdict{}
	}
	var draft spec.Draft
	for _, setting := range slices.Concat(slices.DeleteFunc(slices.Clone(m.draft.Of(targets[0].ref)), func(s spec.Setting) bool { return s.Field.Section != "" }), settings) {
		draft.Put(setting)
	}
	intents, _ := draft.Intents(m.Getenv)
	plan, about := engine.Sketch(m.site, vmsOf(targets[:1]), intents), ""
	if len(targets) > 1 {
		about = "For " + targets[0].ref.Name + ": "
	}
	for _, finding := range plan.Findings {
		switch _, asksConsent := spec.Consents[finding.Code]; {
		case asksConsent:
			return verdict{preview.Safe(about + finding.Message + " The preview will ask for your consent."), preview.Careful, false}
		case finding.Severity == core.Blocker:
			return verdict{preview.Safe(about + finding.Message + " " + finding.Remedy), preview.Bad, len(targets) == 1 && !finding.Code.IsAboutState()}
		}
	}
	if len(plan.Changes) == 0 {
		return verdict{preview.Safe(about) + "No change.", preview.Faint, false}
	}
	entry := preview.EntryOf(plan.Changes[0])
	return verdict{preview.Safe(about) + "Steps: " + strings.Join(entry.Steps, ", ") + ". The guest " + cmp.Or(entry.Cost, "is not interrupted") + ".", preview.Good, false}
}

func (v verdict) lines(m *model, width int) []string {
	if v.text == "" {
		return nil
	}
	return append([]string{""}, wrap("   "+m.paint(v.tone, v.text), width)...)
}
