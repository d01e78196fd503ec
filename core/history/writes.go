package history

import (
	"time"

	"oneplan/core"
	"oneplan/core/plan"
)

// Write is a run's write to one place.
type Write struct {
	Run  core.RunID
	Sent time.Time
}

// Writes holds the latest write to each place. It tells of a change that the values alone do not
// show: a secret that was replaced, or a state that was left and reached again.
type Writes map[core.Place]Write

// Add notes all that a run may have written.
func (w Writes) Add(run *Run) {
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			for _, edit := range step.Sets {
				place := core.PlaceOf(run.Existing(change.Object), edit.Field)
				sent := run.Results[step.ID].Sent
				if sent.After(w[place].Sent) {
					w[place] = Write{run.ID, sent}
				}
			}
		}
	}
}

// Since gives the other run that has written a field after this run last did, if there is one.
func (w Writes) Since(run *Run, change plan.Change, field core.Field) core.RunID {
	later := w[core.PlaceOf(run.Existing(change.Object), field)]
	for _, step := range change.Steps {
		for _, edit := range step.Sets {
			if later.Run != "" && edit.Field.Address() == field.Address() &&
				run.Results[step.ID].Sent.After(later.Sent) {
				return ""
			}
		}
	}
	return later.Run
}
