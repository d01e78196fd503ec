package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Report gives all that is known of a run, for the objects that pass the test.
func Report(run *history.Run, about func(core.Ref) bool, paint Painter) string {
	outputs := OutputsText(run.LastAttempt().Outputs, paint)
	return Heading(run, paint) + "\n" + causesText(run, about, paint) + outputs + objectsOf(run, about, paint)
}

// causesText gives the causes for the objects that pass the test, with a blank line after them.
func causesText(run *history.Run, about func(core.Ref) bool, paint Painter) string {
	part := *run
	part.Plan = run.Plan.Copy()
	part.Plan.Changes = slices.DeleteFunc(part.Plan.Changes, func(c plan.Change) bool {
		return !about(run.Resolve(c.Object))
	})
	lines := Causes(&part, paint)
	if lines == nil {
		return ""
	}
	return strings.Join(lines, "\n") + "\n\n"
}

// StepMessage gives a result's message, unless that is a reason which Causes tells.
func StepMessage(run *history.Run, result history.StepResult) core.Message {
	if IsHeldBack(result) && run.Results[result.Step].Message == result.Message {
		return core.Message{}
	}
	return result.Message
}

// Heading says which run this is, and how it stands.
func Heading(run *history.Run, paint Painter) string {
	return headline(run, paint) + "\n" + FactsText(RunFacts(run), paint)
}

func objectsOf(run *history.Run, about func(core.Ref) bool, paint Painter) string {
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

func stepsOf(run *history.Run, change plan.Change, paint Painter) string {
	var text strings.Builder
	for _, attempt := range AttemptsAt(run, change) {
		if attempt.Heading != "" {
			text.WriteString(indent + paint(core.Faint, attempt.Heading+":") + "\n")
		}
		for _, step := range attempt.Steps {
			result := attempt.Results[step.ID]
			result.Message = StepMessage(run, result)
			at := "--:--:--"
			if began := cmp.Or(result.Started, result.Sent); !began.IsZero() {
				at = began.Local().Format(time.TimeOnly)
			}
			text.WriteString(indent + paint(core.Faint, at) + "  " + StepLine(change.Object, step, result, paint) +
				"\n")
		}
	}
	return text.String()
}

// Attempt is what one attempt of a run did to one object.
type Attempt struct {
	// Heading is empty for a run that has not been resumed.
	Heading string
	Steps   []plan.Step
	Results map[core.StepID]history.StepResult
}

// AttemptsAt gives every attempt at a change as it happened.
// The first has all the steps, and a resume those that it reached.
func AttemptsAt(run *history.Run, change plan.Change) (all []Attempt) {
	if len(run.Attempts) <= 1 {
		return []Attempt{{Steps: change.Steps, Results: run.Results}}
	}
	for i, attempt := range run.Attempts {
		steps := slices.DeleteFunc(slices.Clone(change.Steps), func(step plan.Step) bool {
			return i > 0 && attempt.Results[step.ID].Status == ""
		})
		if len(steps) > 0 {
			all = append(all, Attempt{
				Safe(fmt.Sprintf("attempt %d, by %s", i+1, attempt.By.User)),
				steps,
				attempt.Results,
			})
		}
	}
	return all
}

// PlanInBrief says in a few words what a plan is about.
func PlanInBrief(plan *plan.Plan) string { return Safe(Brief(plan).String()) }

// Brief is PlanInBrief as the history keeps it.
func Brief(plan *plan.Plan) core.Message {
	brief := msgNoChange.With()
	if blocked := slices.IndexFunc(plan.Findings, isBlockerOfObject); blocked >= 0 {
		brief = msgOneObject.With(plan.Findings[blocked].Object)
	}
	if count := len(plan.Changes) + plan.Omitted; count == 1 {
		brief = msgOneObject.With(plan.Changes[0].Object)
	} else if count > 1 {
		brief = msgSeveralObjects.With(plan.Changes[0].Object, count-1)
	}
	if plan.Undoes != "" {
		return msgUndoOf.With(brief, plan.Undoes)
	}
	return brief
}

func isBlockerOfObject(f core.Finding) bool { return f.Severity == core.Blocker && f.Object.Kind != "" }

// PlanAtWork is PlanInBrief with what the plan does to its first object, for lists of runs.
func PlanAtWork(plan *plan.Plan) string {
	if len(plan.Changes) == 0 {
		return PlanInBrief(plan)
	}
	first := plan.Changes[0]
	switch {
	case first.Creates():
		return "+ " + PlanInBrief(plan)
	case first.Deletes():
		return "- " + PlanInBrief(plan)
	}
	return "~ " + PlanInBrief(plan)
}

var (
	msgNoChange       = core.DefineMessage("preview.no-change", "no change")
	msgOneObject      = core.DefineMessage("preview.one-object", "%.200s")
	msgSeveralObjects = core.DefineMessage("preview.several-objects", "%.200s and %s more")
	msgUndoOf         = core.DefineMessage("preview.undo-of", "%s (undo of %s)")
)
