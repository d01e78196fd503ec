package history

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
)

// Actor is who did something to a run, from where and when.
type Actor struct {
	// User is the caller in the cloud; From is the front end's account and machine.
	User   string    `json:"user"`
	UserID core.ID   `json:"user_id"`
	From   string    `json:"from"`
	At     time.Time `json:"at"`
}

// ActorOf gives the caller as one who acts now, from that account and machine.
func ActorOf(c core.Caller, from string) Actor {
	return Actor{User: c.Name, UserID: c.ID, From: from, At: time.Now().UTC()}
}

// Attempt is one go at a run: its beginning, or a resume. Nothing that comes later changes it.
type Attempt struct {
	By Actor `json:"by,omitzero"`
	// Status is how the attempt ended. It is empty where release 0.1 kept only that of a later attempt.
	Status   RunStatus `json:"status,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// CancelledBy is nil unless it was cancelled. Its User is empty if the program that ran it was stopped.
	CancelledBy *Actor `json:"cancelled_by,omitzero"`
	// Results holds what became of the steps that this attempt reached.
	Results map[core.StepID]StepResult `json:"results,omitzero"`
	// Outputs are the request's, as they were when it ended.
	Outputs plan.OutputValues `json:"outputs,omitzero"`
	// Window is when it may run. Why says what it waits for, or why it has ended where its steps do not tell.
	Window plan.Window  `json:"window,omitzero"`
	Why    core.Message `json:"why,omitzero"`
	// Queue is the id of the entry by which a server's queue has the attempt, or "". Such an attempt outlasts its
	// process.
	Queue string `json:"queue,omitzero"`
	// Signals are in the order in which they were given.
	Signals []Signal `json:"signals,omitzero"`
}

func (a *Attempt) record(result StepResult) {
	if a.Results == nil {
		a.Results = map[core.StepID]StepResult{}
	}
	a.Results[result.Step] = result
}

// BegunBy gives who began the run.
func (r *Run) BegunBy() Actor { return r.Attempts[0].By }

// LastAttempt gives the attempt that is going, or that ended last.
func (r *Run) LastAttempt() *Attempt { return &r.Attempts[len(r.Attempts)-1] }

// UndoRun is a run that was made to take another back.
type UndoRun struct {
	Run      core.RunID `json:"run,omitzero"`
	By       Actor      `json:"by,omitzero"`
	Status   RunStatus  `json:"status,omitzero"`
	Attempts int        `json:"attempts,omitzero"`
	// TakenBack says that it has been undone itself.
	TakenBack bool `json:"taken_back,omitzero"`
	// IsVoid says that the run counts as not undone by it; see Run.IsUntouchedBy.
	IsVoid bool `json:"is_void,omitzero"`
}

// RunOutcome is how a run stands, and who has had a hand in that.
type RunOutcome struct {
	Status RunStatus `json:"status,omitzero"`
	// By began the last attempt.
	By          Actor  `json:"by,omitzero"`
	CancelledBy *Actor `json:"cancelled_by,omitzero"`
	// Undo is the latest undo that has not been taken back, or nil.
	Undo *UndoRun `json:"undo,omitzero"`
	// HasWritten says that a write may have reached the server.
	HasWritten bool `json:"has_written,omitzero"`
}

// Result gives how the run stands.
func (r *Run) Result() RunOutcome {
	last := r.LastAttempt()
	return RunOutcome{
		Status:      r.Status,
		By:          last.By,
		CancelledBy: last.CancelledBy,
		Undo:        r.Undo(),
		HasWritten:  r.HasWritten,
	}
}

// Undo gives the latest undo that has not been taken back, or nil.
func (r *Run) Undo() *UndoRun {
	for i, undo := range slices.Backward(r.Undos) {
		if !undo.TakenBack && !undo.IsVoid {
			return &r.Undos[i]
		}
	}
	return nil
}

// IsUntouchedBy reports whether an undo has ended without a write, and so leaves the run as it was. One that has found
// nothing to do still closes a run that went well, so that a later undo does not take back what others have done.
func (r *Run) IsUntouchedBy(undo *Run) bool {
	return !undo.HasWritten && !undo.Status.IsLive() && (!undo.Status.WentWell() || !r.Status.WentWell())
}

// AttemptCount counts how often the run and its undos have been set going.
func (r *Run) AttemptCount() int {
	count := len(r.Attempts)
	for _, undo := range r.Undos {
		count += undo.Attempts
	}
	return count
}

// IsDismissed reports whether somebody has said that its last attempt needs no more attention.
func (r *Run) IsDismissed() bool {
	return slices.ContainsFunc(r.LastAttempt().Signals, func(s Signal) bool { return s.Kind == SignalDismiss })
}

// Approval gives the review that has approved the run's plan, or nil.
func (r *Run) Approval() *Review {
	if at := slices.IndexFunc(r.Reviews, func(review Review) bool { return review.Decision == Approved }); at >= 0 {
		return &r.Reviews[at]
	}
	return nil
}

// IsNewlyMissed reports whether the run was missed, and so lately that people are still to be told.
func (r *Run) IsNewlyMissed() bool {
	const week = 7 * 24 * time.Hour
	return r.Status == RunMissed && time.Since(r.LastAttempt().Window.At) < week && !r.IsDismissed()
}

// IsOpen reports whether a later plan must know that the run has not finished with a change.
func (r *Run) IsOpen(change plan.Change) bool {
	atStart, atWait := r.HasFailedGuest(change)
	return r.Status.IsLive() || r.Status == RunMissed || r.HasOpenCreation(change) || r.MayHaveStranded(change) ||
		atStart || atWait
}
