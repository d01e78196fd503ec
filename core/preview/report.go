package preview

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"oneplan/core"
)

// Report gives all that is known of a run, for the objects that pass the test.
func Report(run *core.Run, about func(core.Ref) bool, paint Painter) string {
	return Heading(run, paint) + "\n" + objectsOf(run, about, paint)
}

// Heading says which run this is, and how it stands.
func Heading(run *core.Run, paint Painter) string {
	return headline(run, paint) + "\n" + FactsText(RunFacts(run), paint)
}

func objectsOf(run *core.Run, about func(core.Ref) bool, paint Painter) string {
	var blocks []string
	// A preview's first entries are the plan's changes, in order.
	for i, entry := range Of(run.Plan).Entries {
		if !about(run.Resolve(entry.Object)) {
			continue
		}
		entry.Steps = nil
		block := entry.Text(paint)
		if i < len(run.Plan.Changes) {
			block += stepsOf(run, run.Plan.Changes[i], paint)
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n")
}

func stepsOf(run *core.Run, change core.Change, paint Painter) string {
	var text strings.Builder
	for _, step := range change.Steps {
		result, at := run.Results[step.ID], "--:--:--"
		if began := cmp.Or(result.Started, result.Sent); !began.IsZero() {
			at = began.Local().Format(time.TimeOnly)
		}
		text.WriteString(indent + paint(Faint, at) + "  " + StepLine(step, result, paint) + "\n")
	}
	return text.String()
}

// PlanInBrief says in a few words what a plan is about.
func PlanInBrief(plan *core.Plan) string {
	brief := "no change"
	if changes := plan.Changes; len(changes) == 1 {
		brief = changes[0].Object.String()
	} else if len(changes) > 1 {
		brief = fmt.Sprintf("%s and %d more", changes[0].Object, len(changes)-1)
	}
	if plan.Undoes != "" {
		brief += fmt.Sprintf(" (undo of %s)", plan.Undoes)
	}
	return Safe(brief)
}

// Past tells, run by run, what was done to one object.
func Past(runs []*core.Run, object core.Ref) (facts []Fact) {
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			if run.Existing(change.Object).Key() != object.Key() {
				continue
			}
			lines := []string{Safe(fmt.Sprintf("%s, by %s, run %s", cmp.Or(run.Outcome(change).Status, notReached), run.Actors[0].User, run.ID))}
			for _, row := range EntryOf(change).Rows {
				lines = append(lines, row.Field+"  "+cmp.Or(strings.TrimPrefix(row.Before+" -> "+row.After, " -> "), "changed"))
			}
			facts = append(facts, Fact{run.Actors[0].At.Local().Format("2006-01-02 15:04"), strings.Join(lines, "\n")})
		}
	}
	return facts
}
