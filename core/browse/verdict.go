package browse

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// Verdict is what can be said of some settings ahead of the preview.
type Verdict struct {
	Text string
	Tone preview.Tone
	// Refuses is set for values that could never be applied.
	Refuses bool
}

// Judge checks settings for the first of the rows and, if that is a VM or a quota, plans them. Of several, the others may well differ.
func Judge(draft *spec.Draft, rows []*Row, settings ...spec.Setting) Verdict {
	for _, setting := range settings {
		if faults := spec.Check(setting); len(faults) > 0 {
			return Verdict{preview.Safe(faults[0].Message + " " + faults[0].Remedy), preview.Bad, true}
		}
	}
	view, snapshot := ViewOf(rows[0].Ref.Kind), rows[0].Cloud
	if view != VMs && view != Quotas || snapshot == nil || len(settings) == 0 {
		return Verdict{}
	}
	if view == VMs {
		snapshot = engine.SnapshotOf(snapshot.Site, vmsOf(rows[:1])...)
	}
	var trial spec.Draft
	for _, setting := range slices.Concat(slices.DeleteFunc(slices.Clone(draft.Of(rows[0].Ref)), shapesNoRoute), settings) {
		trial.Put(setting)
	}
	intents, _ := trial.Intents(func(string) string { return "" })
	plan, about := engine.Sketch(snapshot, intents), ""
	if len(rows) > 1 {
		about = "For " + rows[0].Ref.Name + ": "
	}
	for _, finding := range plan.Findings {
		if _, asksConsent := spec.Consents[finding.Code]; finding.Severity == core.Blocker && !asksConsent {
			return Verdict{preview.Safe(about + finding.Message + " " + finding.Remedy), preview.Bad, finding.Code == core.CodeInvalidKey || len(rows) == 1 && !finding.Code.IsAboutState()}
		}
	}
	if at := slices.IndexFunc(plan.Findings, func(f core.Finding) bool { return f.Severity == core.Blocker }); at >= 0 {
		return Verdict{preview.Safe(about + plan.Findings[at].Message + " The preview will ask for your consent."), preview.Careful, false}
	}
	if view == Quotas {
		if len(plan.Findings) > 0 {
			return Verdict{preview.Safe(about + plan.Findings[0].Message), preview.Careful, false}
		}
		return Verdict{}
	}
	if slices.ContainsFunc(settings, func(s spec.Setting) bool { return s.Field.Is(core.KeyHost) }) {
		// Only a real plan has read the hosts.
		return Verdict{}
	}
	if len(plan.Changes) == 0 {
		return Verdict{preview.Safe(about) + "No change.", preview.Faint, false}
	}
	entry := preview.EntryOf(plan.Changes[0])
	return Verdict{preview.Safe(about) + "Steps: " + strings.Join(entry.Steps, ", ") + ". The guest " + cmp.Or(entry.Cost, "is not interrupted") + ".", preview.Good, false}
}

// shapesNoRoute tells values from the state, the way to shut down and the consents.
func shapesNoRoute(s spec.Setting) bool {
	return s.Field.Section != "" || slices.Contains([]core.Key{core.KeyCPU, core.KeyVCPU, core.KeyMemory, core.KeyHost}, s.Field.Key)
}
