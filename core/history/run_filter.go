package history

import (
	"time"

	"oneplan/core"
)

// RunFilter selects runs. The zero filter selects all.
type RunFilter struct {
	ID core.RunID
	// IDPrefix is a run's id or the start of one.
	IDPrefix    string
	Name, Cloud string
	Plan        core.PlanID
	Undoes      core.RunID
	// AfterOnSame selects the runs that began after that one, and planned to change one of its objects.
	AfterOnSame core.RunID
	// Unfinished selects the runs that have not succeeded.
	Unfinished bool
	// Kind and Object select the runs that planned to change the object of that name or id; either may be left out.
	Kind   core.Kind
	Object string
	// Recorded selects by the status on record, in which an interrupted run is still running.
	Recorded RunStatus
	// Undismissed leaves out the runs whose last attempt has been dismissed.
	Undismissed bool
	// User selects the runs that someone saved the plan of, began or resumed; Owner, if set, the first two.
	User  string
	Owner *core.ID
	// Since and Before bound the time at which a run began, unless they are zero.
	Since, Before time.Time
	// ActiveSince, unless it is zero, selects the runs that had not ended by then.
	ActiveSince time.Time
	// Excerpts lets a large run come with only some of its changes: those of the Object or, without one, the first.
	Excerpts bool
	// Limit keeps only so many of the newest, unless it is 0, after passing over Offset.
	Limit, Offset int
}

// Covers reports whether an object is one that the filter's Kind and Object ask about.
func (f RunFilter) Covers(object core.Ref) bool {
	isOfKind := f.Kind == "" || f.Kind == object.Kind || f.Kind == object.Kind.Main()
	return isOfKind && (f.Object == "" || f.Object == object.Name || f.Object == object.ID.String())
}

// OpenObject is an object that a run is changing, or may have left half changed.
type OpenObject struct {
	Run core.RunID
	// Object has a kind, a name and an id. The id is NoID for one that the run was to create.
	Object core.Ref
}

// RunsOn selects the runs that planned to change an object.
// The id finds those from before it was renamed too.
func RunsOn(object core.Ref) RunFilter {
	if object.ID == core.NoID {
		return RunFilter{Kind: object.Kind, Object: object.Handle()}
	}
	return RunFilter{Kind: object.Kind, Object: object.ID.String()}
}
