package preview

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Progress counts a run's steps, and those of them that are done. One that has failed or was skipped is not.
func Progress(run *history.Run) (done, steps int) {
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			steps++
			if run.Results[step.ID].Status.IsGood() {
				done++
			}
		}
	}
	return done, steps
}

// ByUrgency gives a run's changes. If they are more than fit a screen, what went wrong and what is under way come
// first.
func ByUrgency(run *history.Run) []plan.Change {
	const screenful = 15
	changes := slices.Clone(run.Plan.Changes)
	if len(changes) <= screenful {
		return changes
	}
	ranks := map[history.StepStatus]int{
		history.StepFailed:    -2,
		history.StepUnknown:   -2,
		history.StepStarted:   -1,
		history.StepSucceeded: 1,
	}
	urgency := map[core.StepID]int{}
	for _, change := range changes {
		urgency[change.Last()] = ranks[run.Outcome(change).Status]
	}
	slices.SortStableFunc(changes, func(a, b plan.Change) int {
		return cmp.Compare(urgency[a.Last()], urgency[b.Last()])
	})
	return changes
}

// StepTone gives the tone of a step's status.
func StepTone(status history.StepStatus) core.Tone { return stepTones[cmp.Or(status, notReached)] }
