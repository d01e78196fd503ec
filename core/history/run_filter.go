package history

import (
	"time"

	"oneplan/core"
)

// RunFilter selects runs. The zero filter selects all.
type RunFilter struct {
	ID core.RunID `json:"id,omitzero"`
	// IDPrefix is a run's id or the start of one.
	IDPrefix string      `json:"id_prefix,omitzero"`
	Name     string      `json:"name,omitzero"`
	Cloud    string      `json:"cloud,omitzero"`
	Plan     core.PlanID `json:"plan,omitzero"`
	Undoes   core.RunID  `json:"undoes,omitzero"`
	// AfterOnSame selects the runs that began after that one, and planned to change one of its objects.
	AfterOnSame core.RunID `json:"after_on_same,omitzero"`
	// Unfinished selects the runs that have not succeeded.
	Unfinished bool `json:"unfinished,omitzero"`
	// Kind and Object select the runs that planned to change the object of that name or id; either may be left out.
	Kind   core.Kind `json:"kind,omitzero"`
	Object string    `json:"object,omitzero"`
	// Recorded selects by the status on record, in which an interrupted run is still running.
	Recorded RunStatus `json:"recorded,omitzero"`
	// Undismissed leaves out the runs whose last attempt has been dismissed.
	Undismissed bool `json:"undismissed,omitzero"`
	// User selects the runs that someone saved the plan of, began or resumed; Owner, if set, the first two.
	User  string   `json:"user,omitzero"`
	Owner *core.ID `json:"owner"`
	// Since and Before bound the time at which a run began, unless they are zero.
	Since  time.Time `json:"since,omitzero"`
	Before time.Time `json:"before,omitzero"`
	// ActiveSince, unless it is zero, selects the runs that had not ended by then.
	ActiveSince time.Time `json:"active_since,omitzero"`
	// Excerpts lets a large run come with only some of its changes: those of the Object or, without one, the first.
	Excerpts bool `json:"excerpts,omitzero"`
	// Limit keeps only so many of the newest, unless it is 0, after passing over Offset.
	Limit  int `json:"limit,omitzero"`
	Offset int `json:"offset,omitzero"`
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
