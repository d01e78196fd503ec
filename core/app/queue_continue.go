package app

import (
	"cmp"
	"context"
	"errors"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// goOn sees an entry through from where the history has it.
func (q *Queue) goOn(ctx context.Context, t *task) error {
	var o order
	if q.Key.Open(t.entry.Sealed, &o) != nil {
		return errKeyLost
	}
	if len(t.entry.Runs) == 0 {
		// Its process has died before the run was in the history, so nobody was told of one.
		return nil
	}
	s, err := q.runnerOf(ctx, t.login, o)
	if err != nil {
		return err
	}
	first, err := RunOf(ctx, s, t.entry.Runs[0])
	if err != nil {
		return err
	}
	options, err := s.optionsFor(ctx, first.Plan, o)
	if err != nil {
		return err
	}
	options = t.complete(options)
	last, err := q.lastRunOf(ctx, t.entry)
	if err != nil || last.LastAttempt().Queue != t.entry.ID {
		// Somebody may have resumed it after its end.
		return err
	}
	o.Secrets.PutInto(first.Plan)
	q.tell(func() { t.isWaiting = last.Status == history.RunWaiting })

	if last.Status.IsLive() {
		own := options
		if last.ID != first.ID {
			own = optionsOfFollowUp(options, last.LastAttempt().Window)
		}
		job, err := s.continuation(ctx, t, last, own)
		if err != nil {
			return err
		}
		if last.ID == first.ID {
			o.Secrets.PutInto(job.Plan)
		} else {
			engine.TakeCheckSecrets(job.Plan, first.Plan)
		}
		if last, err = s.runOne(ctx, job, own, t.observer()); err != nil {
			return err
		}
	}
	withSecrets := first.Plan
	if last.ID == first.ID {
		first = last
	} else {
		first.FollowUps = []*history.Run{last}
	}
	return s.runFollowUps(ctx, first, withSecrets, options, t.observer())
}

// continuation checks again all that was checked before a live run's first write, and gives the job that is left.
func (s Session) continuation(
	ctx context.Context, t *task, run *history.Run, options engine.Options,
) (*engine.Job, error) {
	crashes := 0
	for step := range run.Results {
		crashes = max(crashes, t.entry.Crashes[crashKey(run, step)])
	}
	var stop core.Message
	switch {
	case crashes > mostCrashes:
		return nil, errors.New(crashedTooOften.String())
	case run.Status == history.RunWaiting:
		// The start of its window has the checks.
	case crashes == mostCrashes:
		stop = crashedTooOften
	case plan.Window{Until: cmp.Or(options.Window.Until, options.Expires)}.HasEnded() && !run.Plan.IsAutomatic:
		stop = backAfterWindow
	default:
		if err := mayGoOn(run, options); errors.Is(err, core.ErrUnavailable) {
			return nil, err
		} else if err != nil {
			stop = msgMayNotGoOn.With(err)
		}
	}
	others, err := s.runsAfter(ctx, run)
	if err != nil {
		return nil, err
	}
	return s.Engine.Continuation(t.serving, s.Cloud, run, laterOf(others), stop)
}

func mayGoOn(run *history.Run, options engine.Options) error {
	if options.AwaitsApproval != nil && options.AwaitsApproval() {
		return errNeedsApproval
	}
	if options.Check != nil {
		if err := options.Check(run); err != nil {
			return err
		}
	}
	return options.Permit(restOf(run))
}

var (
	crashedTooOften = core.DefineText("app.crashed-too-often",
		"the server has died three times at one of its steps, so it does not try again")
	backAfterWindow = core.DefineText("app.back-after-window",
		"its window had ended when the server came back, so only the VMs that it had stopped were started")
	msgMayNotGoOn = core.DefineMessage("app.may-not-go-on",
		"when the server came back, %s; only the VMs that it had stopped were started")
)
