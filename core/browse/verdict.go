package browse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/planner"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// Verdict is what can be said of some settings ahead of the preview.
type Verdict struct {
	Text string
	Tone core.Tone
	// Refuses is set for values that could never be applied.
	Refuses bool
}

// SpecErrorText gives a fault with its remedy.
func SpecErrorText(fault *kind.SpecError) string {
	return preview.Safe(strings.TrimSpace(fault.Cause + " " + preview.ForForm(fault.Remedy)))
}

func findingText(finding core.Finding) string {
	return SpecErrorText(&kind.SpecError{Cause: finding.Message.String(), Remedy: finding.Remedy.String()})
}

// judgeForm looks only at how a value is written.
func judgeForm(setting spec.Setting) Verdict {
	if fault := spec.Check(setting); fault != nil {
		return Verdict{SpecErrorText(fault), core.Bad, true}
	}
	return Verdict{}
}

// Judge checks settings for the first of the rows, and plans them. Of several, the others may well differ.
func Judge(draft *spec.Draft, rows []*Row, settings ...spec.Setting) Verdict {
	for _, setting := range settings {
		if verdict := judgeForm(setting); verdict.Refuses {
			return verdict
		}
	}
	if len(settings) == 0 {
		return Verdict{}
	}
	// The state and the consents are left out, so that the verdict tells of what the values themselves take.
	var trial spec.Draft
	for _, staged := range draft.Of(rows[0].Ref) {
		if staged.IsChange() && !staged.Field.Is(core.KeyState) {
			trial.Put(staged)
		}
	}
	namesAnother := false
	for _, setting := range settings {
		trial.Put(setting)
		scalar, _ := rows[0].Def.Scalar(setting.Field)
		namesAnother = namesAnother || scalar.Refers != ""
	}
	if _, faults := trial.Request(); len(faults) > 0 {
		return Verdict{findingText(faults[0]), core.Bad, true}
	}
	plan := sketch(rows[:1], &trial)
	verdict := verdictOnFindings(plan.Findings, len(rows) == 1)
	// Only a real plan has read the other objects that a route depends on.
	if rows[0].Ref.Kind.RunsGuests() && !plan.Blocked() {
		verdict = Verdict{}
		if !namesAnother && (len(plan.Changes) > 0 || !slices.ContainsFunc(settings, isOfPart)) {
			verdict = verdictOnRoute(plan)
		}
	}
	if len(rows) > 1 && verdict.Text != "" {
		verdict.Text = "For " + rows[0].Ref.Name + ": " + verdict.Text
	}
	verdict.Text = preview.Safe(verdict.Text)
	return verdict
}

func isOfPart(setting spec.Setting) bool {
	_, isPart := kinds.Of(setting.Object.Kind).Field(setting.Field).Type.(kind.Part)
	return isPart
}

func verdictOnFindings(findings []core.Finding, isOnlyRow bool) Verdict {
	var verdict Verdict
	for _, f := range slices.Backward(findings) {
		_, asksConsent := core.Consents[f.Code]
		switch {
		case f.Severity == core.Blocker && !asksConsent:
			refuses := f.Code == core.CodeInvalidKey || isOnlyRow && !f.Code.IsAboutState()
			verdict = Verdict{findingText(f), core.Bad, refuses}
		case verdict.Tone == core.Bad:
		case f.Severity == core.Blocker:
			verdict = Verdict{Text: f.Message.String() + " The preview will ask for your consent.", Tone: core.Careful}
		case !slices.ContainsFunc(findings, func(other core.Finding) bool { return other.Severity == core.Blocker }):
			verdict = Verdict{Text: f.Message.String(), Tone: core.Careful}
		}
	}
	return verdict
}

func verdictOnRoute(plan *plan.Plan) Verdict {
	if len(plan.Changes) == 0 {
		return Verdict{Text: "No change.", Tone: core.Faint}
	}
	entry := preview.EntryOf(plan.Changes[0])
	text := fmt.Sprintf("Steps: %s. The guest %s.", strings.Join(entry.Steps, ", "),
		cmp.Or(entry.Cost, "is not interrupted"))
	return Verdict{Text: text, Tone: core.Good}
}

// sketch plans for rows as they were last listed, at once and without the cloud. It lacks whatever
// else a plan would read, so only the preview has the last word.
func sketch(rows []*Row, draft *spec.Draft) *plan.Plan {
	snapshot := rows[0].Cloud
	if rows[0].Def.Numerous {
		snapshot = core.NewSnapshot(snapshot.Site)
		for _, r := range rows {
			snapshot.Filling(r.Ref.Kind).Put(r.Object)
		}
	}
	// Each setting has been checked by itself.
	request, _ := draft.Request()
	planned, needs := planner.Plan(request, snapshot)
	planned.Plan.Findings = slices.DeleteFunc(planned.Plan.Findings, func(f core.Finding) bool {
		// A variable that has not been looked up is not known to be empty.
		return f.Code == core.CodeInvalidValue && len(needs.Lookups) > 0
	})
	return planned.Plan
}
