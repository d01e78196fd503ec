package history

import (
	"oneplan/core"
	"oneplan/core/plan"
)

// AddOpenCreations adds those of the run.
func (r *Run) AddOpenCreations(o core.OpenCreations) {
	for _, change := range r.Plan.Changes {
		if r.HasOpenCreation(change) {
			o[change.Object.Key()] = true
			o[r.Existing(change.Object).Key()] = true
			mark := core.MarkOf(r.Plan.ID, change.Object)
			o[mark] = true
			o[core.MarkFor(mark, change.Object)] = true
			o[core.MarkFor(mark, change.Object.ByName())] = true
		}
	}
}

// HasOpenCreation reports whether the run may have created the change's object, and has not finished with it.
func (r *Run) HasOpenCreation(change plan.Change) bool {
	return change.Creates() && r.WasSent(change.Steps[0]) && !r.Outcome(change).Status.IsGood()
}

// Creation is what a run knows of an object that it has asked the server to create.
type Creation struct {
	// Made is the object's id, once that is known.
	Made *core.ID `json:"made"`
	// IsAssumed says that the object, or the snapshot, was found by its name alone. The run uses it,
	// and never deletes it.
	IsAssumed bool `json:"is_assumed,omitzero"`
}
