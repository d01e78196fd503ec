package core

import "fmt"

// MarkField is the tag by which a new object is found again when the reply to its creation is lost, and its
// name does not tell.
var MarkField = Field{Section: SectionTags, Key: "ONEPLAN_STEP"}

// MarkOf gives the mark of an object that a plan creates.
func MarkOf(plan PlanID, object Ref) string {
	return fmt.Sprintf("%s/%d/%s", plan, object.CreatedBy, object.Owner)
}

// MarkOfStep gives the mark of a part that a step adds. The server uses the ids of parts again.
func MarkOfStep(plan PlanID, step StepID) string { return fmt.Sprintf("%s/%d", plan, step) }

// OpenCreations are the objects that a run may have created, and has not finished with, by mark and by Ref.Key.
type OpenCreations map[string]bool

// Add takes in those of a run.
func (o OpenCreations) Add(run *Run) {
	for _, change := range run.Plan.Changes {
		if run.HasOpenCreation(change) {
			o[change.Object.Key()] = true
			o[MarkOf(run.Plan.ID, change.Object)] = true
		}
	}
}

// HasOpenCreation reports whether the run may have created the change's object, and has not finished with it.
func (r *Run) HasOpenCreation(change Change) bool {
	return change.Creates() && r.WasSent(change.Steps[0]) && !r.Outcome(change).Status.IsGood()
}
