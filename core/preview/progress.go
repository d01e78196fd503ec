package preview

import (
	"cmp"
	"slices"

	"oneplan/core"
)

// Progress counts a run's steps, and those of them that are done. One that has failed or was skipped is not.
func Progress(run *core.Run) (done, steps int) {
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
func ByUrgency(run *core.Run) []core.Change {
	const screenful = 15
	changes := slices.Clone(run.Plan.Changes)
	if len(changes) <= screenful {
		return changes
	}
	ranks := map[core.StepStatus]int{
		core.StepFailed:    -2,
		core.StepUnknown:   -2,
		core.StepStarted:   -1,
		core.StepSucceeded: 1,
	}
	urgency := map[core.StepID]int{}
	for _, change := range changes {
		urgency[change.Last()] = ranks[run.Outcome(change).Status]
	}
	slices.SortStableFunc(changes, func(a, b core.Change) int {
		return cmp.Compare(urgency[a.Last()], urgency[b.Last()])
	})
	return changes
}

// StepTone gives the tone of a step's status.
func StepTone(status core.StepStatus) core.Tone { return stepTones[cmp.Or(status, notReached)] }
