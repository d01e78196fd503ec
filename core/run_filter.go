package core

import "time"

// RunFilter selects runs. The zero filter selects all.
type RunFilter struct {
	// IDPrefix is a run's id or the start of one.
	IDPrefix    string
	Name, Cloud string
	Plan        PlanID
	Undoes      RunID
	// After selects the runs that began after that one.
	After RunID
	// Unfinished selects the runs that have not succeeded.
	Unfinished bool
	// Kind and Object select the runs that planned to change the object of that name or id; either may be left out.
	Kind   Kind
	Object string
	// Recorded selects by the status on record, in which an interrupted run is still running.
	Recorded RunStatus
	// User selects the runs that someone saved the plan of, began or resumed; Owner, if set, the first two.
	User  string
	Owner *ID
	// Since and Before bound the time at which a run began, unless they are zero.
	Since, Before time.Time
	// Limit keeps only so many of the newest, unless it is 0, after passing over Offset.
	Limit, Offset int
}

// RunsOn selects the runs that planned to change an object.
func RunsOn(object Ref) RunFilter { return RunFilter{Kind: object.Kind, Object: object.Handle()} }
