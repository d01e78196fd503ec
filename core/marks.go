package core

import "fmt"

// MarkField is the tag that is sent with a creation. It proves that an object is a run's own when the reply is lost.
// It is never shown or exported.
var MarkField = Field{Section: SectionTags, Key: "ONEPLAN_STEP"}

// MarkOf gives the mark of an object that a plan creates. That of a VM also names its owner. No other mark may do
// that, because the server copies a template's tags to its VMs.
func MarkOf(plan PlanID, object Ref) string {
	mark := MarkOfStep(plan, object.CreatedBy)
	if object.Kind.RunsGuests() {
		return mark + "/" + object.Owner
	}
	return mark
}

// MarkOfStep gives the mark of a part that a step adds. The server uses the ids of parts again.
func MarkOfStep(plan PlanID, step StepID) string { return fmt.Sprintf("%s/%d", plan, step) }

// OpenCreations are the objects that runs may have created, and have not finished with. Each is there under its mark,
// under the Ref.Key that its plan has for it and, once its id is known, under the Ref.Key with that.
type OpenCreations map[string]bool

// MarkFor is how OpenCreations say which object of its plan a mark stands for. Two owners can each get one of a name.
func MarkFor(mark string, object Ref) string { return mark + " for " + object.Key() }
