package app

import (
	"cmp"
	"context"
	"fmt"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// SignalError refuses a signal that does not suit a run's status.
type SignalError string

func (e SignalError) Error() string { return string(e) }

// Signal pauses, continues or cancels a live run, in whichever process that is, or dismisses one that has ended.
func (s Session) Signal(ctx context.Context, id core.RunID, signal history.SignalKind) error {
	if s.ReadOnly {
		return ErrReadOnly
	}
	run, err := RunOf(ctx, s, id)
	if err != nil {
		return err
	}
	site, err := s.siteOf(ctx, run.Plan)
	entry, unread := s.entryOf(ctx, run)
	switch {
	case err != nil || unread != nil:
		return cmp.Or(err, unread)
	case !run.Status.Takes(signal) && (!entry.IsHeld || signal != history.SignalContinue):
		return SignalError(fmt.Sprintf("run %s is %s, so there is nothing to %s", id, run.Status, signal))
	case !site.Caller.IsAdmin() && site.Caller.ID != run.LastAttempt().By.UserID && !s.HidesOthers:
		return SignalError(fmt.Sprintf("run %s is %s's, and only an admin can %s another's", id,
			run.LastAttempt().By.User, signal))
	}
	if entry.IsHeld && signal == history.SignalContinue {
		// A run that was paused stays so.
		return s.store.ReleaseEntry(ctx, entry.ID)
	}
	if signal == history.SignalContinue {
		if err := s.mayContinue(ctx, run); err != nil {
			return err
		}
	}
	by := history.ActorOf(site.Caller, s.from())
	err = s.store.AddSignal(ctx, id, history.Signal{Kind: signal, Actor: by})
	if err != nil || signal != history.SignalCancel || !entry.IsHeld && (entry.ID == "" || s.Queue != nil) {
		return err
	}
	end := history.QueueEnd{Status: history.RunCancelled, Why: msgCancelledUnserved.With(by.User), CancelledBy: &by}
	if entry.IsHeld {
		end.Why = core.Clauses(end.Why, copyKeepsToken)
	}
	return s.store.EndUnservedEntry(ctx, entry.ID, end)
}

var msgCancelledUnserved = core.DefineMessage("app.cancelled-unserved",
	"%s has cancelled it while no server had it, so nothing more was sent")

var copyKeepsToken = core.DefineText("app.copy-keeps-token",
	"if this history is a copy, the run's login token stays until it ends, because the original may need it")

// Notice is news for people who are not watching. It is about a plan that awaits review, a run that waits, a run
// that has ended, or changes from outside.
type Notice struct {
	// Drift names the places that newly differ from the specs, and Outside the objects that others have changed.
	// Each comes with a Plan that tells the cloud.
	Drift, Outside []string
	Submitted      *history.SavedPlan
	// Wait comes with the Plan of its run.
	Wait *history.Wait
	Plan *plan.Plan
	// Problem, if there is any, is why the runs that were to follow the Run have not.
	Run     *history.Run
	Problem error
	// Lost, if set, is to be called if the notice cannot be delivered.
	Lost func()
}

func (a *App) notify(notice Notice) {
	if a.Notify != nil {
		a.Notify(notice)
	}
}

// NotifyOfMissed gives notice of each waiting run whose process has died, unless another process has done that.
func (a *App) NotifyOfMissed(ctx context.Context) error {
	runs, err := a.store.Runs(ctx, history.RunFilter{Recorded: history.RunRunning})
	for _, run := range runs {
		if run.Status != history.RunMissed {
			continue
		}
		isFirst, err := a.store.RecordMissed(ctx, run.ID)
		if err != nil {
			return err
		}
		if isFirst {
			a.notify(Notice{Run: run})
		}
	}
	return err
}
