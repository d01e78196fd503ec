package history

import (
	"cmp"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
)

// StepStatus is how a step stands.
type StepStatus string

// The statuses.
const (
	// StepStarted is journalled before the write is sent.
	StepStarted   StepStatus = "started"
	StepSucceeded StepStatus = "succeeded"
	// StepSent was accepted and no error followed. The server keeps nothing that would prove more.
	StepSent   StepStatus = "sent"
	StepFailed StepStatus = "failed"
	// StepUnknown is a write whose reply was lost and whose effect could not be seen.
	StepUnknown StepStatus = "unknown"
	// StepSuperseded did not get there, and left the job to the step after it.
	StepSuperseded StepStatus = "superseded"
	// StepUnneeded is a step that runs only on a condition, which did not come about.
	StepUnneeded StepStatus = "unneeded"
	// StepSkipped was held back by a failure or a cancel.
	StepSkipped StepStatus = "skipped"
	// StepLeftOut belongs to an object that had changed, in a run that was allowed to go on without it.
	StepLeftOut StepStatus = "left-out"
)

// IsGood reports whether the steps after this one may go on.
func (s StepStatus) IsGood() bool {
	return s == StepSucceeded || s == StepSent || s == StepSuperseded || s == StepUnneeded
}

// IsBad reports whether the step itself went wrong, or may have.
func (s StepStatus) IsBad() bool { return s == StepFailed || s == StepUnknown }

// StepResult is what became of a step.
type StepResult struct {
	Step     core.StepID `json:"step,omitzero"`
	Status   StepStatus  `json:"status,omitzero"`
	Started  time.Time   `json:"started,omitzero"`
	Finished time.Time   `json:"finished,omitzero"`
	// Void says that the write is known to have changed nothing: it was refused, or the VM fell back.
	Void bool `json:"void,omitzero"`
	// Sent is when the step was last sent, in this result or an earlier one, not counting void writes; zero if never.
	Sent       time.Time `json:"sent,omitzero"`
	sentBefore time.Time
	Creation
	// Proof tells a part that the step has added from a later one with the same id and name. It may be empty.
	Proof string `json:"proof,omitzero"`
	// Message is why the step failed, or what is worth knowing of its success.
	Message core.Message `json:"message,omitzero"`
	// Warning is problem that does not make the step fail.
	Warning core.Message `json:"warning,omitzero"`
}

// HasEnded is false for a step that has not been reached, or is under way.
func (r StepResult) HasEnded() bool { return r.Status != "" && r.Status != StepStarted }

// Run is the carrying out of a plan. Resuming continues the same run.
type Run struct {
	ID   core.RunID `json:"id,omitzero"`
	Plan *plan.Plan `json:"plan,omitzero"`
	// Digest is the plan's.
	Digest string `json:"digest,omitzero"`
	// Federation is that of the site. It is not stored with the run, only with its claims.
	Federation string `json:"federation,omitzero"`
	Name       string `json:"name,omitzero"`
	Message    string `json:"message,omitzero"`
	// Attempts holds the run's beginning, and then each resume. Status and Finished are those of the last.
	Attempts []Attempt `json:"attempts,omitzero"`
	Status   RunStatus `json:"status,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// Results holds each step's latest. It lacks the steps that the run has not reached.
	Results map[core.StepID]StepResult `json:"results,omitzero"`
	// Undos are the runs that were made to take this one back, oldest first.
	Undos []UndoRun `json:"undos,omitzero"`
	// Reviews are those of its plan, oldest first.
	Reviews []Review `json:"reviews,omitzero"`
	// HasWritten says that a write may have reached the server. It is set for a run that is read from the history.
	HasWritten bool `json:"has_written,omitzero"`
	// Number is higher for a run that began later.
	Number int64 `json:"number,omitzero"`

	// ToTakeBack are the rollouts of its last attempt that have failed and ask for a rollback, by their fleets' names.
	ToTakeBack []string `json:"to_take_back,omitzero"`
	// FollowUps are the runs that have followed it without a new question. Only whoever has followed it knows them.
	FollowUps []*Run `json:"follow_ups,omitzero"`
}

// Last gives the last of the run's FollowUps, or else the run. It is nil for nil.
func (r *Run) Last() *Run {
	if r == nil || len(r.FollowUps) == 0 {
		return r
	}
	return r.FollowUps[len(r.FollowUps)-1]
}

// Record makes a result the step's latest.
func (r *Run) Record(result StepResult) {
	earlier := r.Results[result.Step]
	result.Creation = cmp.Or(result.Creation, earlier.Creation)
	result.Proof = cmp.Or(result.Proof, earlier.Proof)
	result.Sent = earlier.Sent
	switch {
	case result.Status == StepStarted:
		result.Sent = result.Started
		result.sentBefore = earlier.Sent
		r.reopenMovesAfter(result.Step)
	case result.Void && earlier.Status == StepStarted:
		result.Sent = earlier.sentBefore
	}
	r.Results[result.Step] = result
	if len(r.Attempts) > 0 {
		r.LastAttempt().record(result)
	}
}

// reopenMovesAfter voids what a resumed run once did further along a route that it is now taking anew.
func (r *Run) reopenMovesAfter(id core.StepID) {
	at, _ := slices.BinarySearchFunc(r.Plan.Changes, id, func(c plan.Change, id core.StepID) int {
		return cmp.Compare(c.Last(), id)
	})
	if at == len(r.Plan.Changes) {
		return
	}
	for _, step := range r.Plan.Changes[at].Steps {
		if (step.IsMove() || step.Op == plan.OpWaitForGuest) && step.ID > id && r.Results[step.ID].Status != "" {
			r.Results[step.ID] = StepResult{Step: step.ID, Sent: r.Results[step.ID].Sent}
		}
	}
}

// Resolve gives an object of the run's making its id, if that is known.
func (r *Run) Resolve(ref core.Ref) core.Ref {
	if made := r.Results[ref.CreatedBy].Made; made != nil {
		ref.ID = *made
	}
	return ref
}

// Existing is Resolve for a reference that is to be like any other to the object.
func (r *Run) Existing(ref core.Ref) core.Ref {
	ref = r.Resolve(ref)
	if ref.ID != core.NoID {
		ref.CreatedBy = 0
		ref.Owner = ""
	}
	return ref
}

// ChangeOf gives the run's change of an object that exists, also if that had another name then.
func (r *Run) ChangeOf(object core.Ref) (plan.Change, bool) {
	for _, change := range r.Plan.Changes {
		own := r.Existing(change.Object)
		if own.ID == object.ID && own.ID != core.NoID {
			own.Name = object.Name
		}
		if own.Key() == object.Key() {
			return change, true
		}
	}
	return plan.Change{}, false
}

// WasSent reports whether the step may have reached the server.
func (r *Run) WasSent(step plan.Step) bool { return !r.Results[step.ID].Sent.IsZero() }

// MayHaveLeft gives the states in which the run can have left a VM, or none if it never moved it.
func (r *Run) MayHaveLeft(change plan.Change) (states []core.PowerState) {
	var latest time.Time
	for _, step := range change.Steps {
		from, to, moves := step.Transition()
		result := r.Results[step.ID]
		if !moves || !r.WasSent(step) || result.Sent.Before(latest) {
			continue
		}
		latest = result.Sent
		states = []core.PowerState{to}
		if result.Status != StepSucceeded {
			states = append(states, from)
		}
		if result.Status != StepSucceeded && to.Traits().Through != "" {
			states = append(states, to.Traits().Through)
		}
	}
	return states
}

// MayHaveStranded reports whether the run has shut a guest down for a restart, and has not seen it come back.
func (r *Run) MayHaveStranded(change plan.Change) bool {
	shutDown := false
	for _, step := range change.Steps {
		if shutDown && step.StartsGuest() {
			return !r.Results[step.ID].Status.IsGood()
		}
		shutDown = shutDown || step.ShutsDownGuest() && r.WasSent(step)
	}
	return false
}

// HasFailedGuest reports whether the run could not start the guest, or has waited in vain for it to be healthy.
func (r *Run) HasFailedGuest(change plan.Change) (atStart, atWait bool) {
	for _, step := range change.Steps {
		if r.Results[step.ID].Status == StepFailed {
			atStart = atStart || step.StartsGuest()
			atWait = atWait || step.Op == plan.OpWaitForGuest
		}
	}
	return atStart, atWait
}

// CanResume is false if the run has nothing left to do, or has been undone.
func (r *Run) CanResume() bool { return r.Status.Allows(MoveStart) && r.Undo() == nil }

// HasFailedAt reports whether a step of the change itself went wrong, or left its VM off.
func (r *Run) HasFailedAt(change plan.Change) bool {
	isBad := func(step plan.Step) bool { return r.Results[step.ID].Status.IsBad() }
	return slices.ContainsFunc(change.Steps, isBad) || r.MayHaveStranded(change)
}

// CanUndo is false if the run has been undone, or has only created and deleted: an undo does neither.
func (r *Run) CanUndo() bool {
	if undo := r.Undo(); r.Status.IsLive() || undo != nil && (undo.Status == RunSucceeded || undo.Status.IsLive()) {
		return false
	}
	return slices.ContainsFunc(r.Plan.Changes, func(change plan.Change) bool {
		isGone := change.Deletes() && r.Outcome(change).Status == StepSucceeded
		return change.Object.CreatedBy == 0 && !isGone && slices.ContainsFunc(change.Steps, r.WasSent)
	})
}

// CanDestroy is false if the run has created nothing, or has only found objects by their names.
func (r *Run) CanDestroy() bool {
	hasCreated := func(change plan.Change) bool {
		return change.Creates() && r.WasSent(change.Steps[0]) && !r.Results[change.Steps[0].ID].IsAssumed
	}
	return !r.Status.IsLive() && slices.ContainsFunc(r.Plan.Changes, hasCreated)
}

// Succeeded reports whether every change was made.
func (r *Run) Succeeded() bool { return r.Status == RunSucceeded }

// Outcome sums up a change: its first step that went wrong or is not done, else its first that was
// left out, else success.
// A step that was never reached has no status.
func (r *Run) Outcome(change plan.Change) StepResult {
	outcome := StepResult{Step: change.Last(), Status: StepSucceeded}
	for _, step := range change.Steps {
		switch result := r.Results[step.ID]; {
		case result.Status == StepLeftOut && outcome.Status == StepSucceeded:
			outcome = result
		case result.Status != StepLeftOut && !result.Status.IsGood():
			result.Step = step.ID
			return result
		}
	}
	return outcome
}
