package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planner"
)

// A followUp is a run that follows another without a new question, because the first one's preview has shown it: the
// way back of a rollout that has failed or of a host's maintenance, and the maintenance of the next host.

// runWithFollowUps gives the first run, with those that have followed it.
func (s Session) runWithFollowUps(
	ctx context.Context, job *engine.Job, options engine.Options, observer Observer,
) (*history.Run, error) {
	first, err := s.runOne(ctx, job, options, observer)
	if first == nil || err != nil {
		return first, err
	}
	return first, s.runFollowUps(ctx, first, job.Plan, options, observer)
}

// runFollowUps adds to a run that has ended those that follow it, or the last of its FollowUps.
// withSecrets is its plan with the secrets of the health checks.
func (s Session) runFollowUps(
	ctx context.Context, first *history.Run, withSecrets *plan.Plan, given engine.Options, observer Observer,
) (err error) {
	for err == nil && ctx.Err() == nil {
		last := first.Last()
		options := optionsOfFollowUp(given, plan.Window{Until: last.LastAttempt().Window.Until})
		var next *plan.Plan
		if next, err = s.followUpOf(ctx, last, &options); next == nil {
			break
		}
		engine.TakeCheckSecrets(next, withSecrets)
		if observer.FollowUp != nil {
			observer.Listen = observer.FollowUp(last, next)
		}
		if last, err = s.runOne(ctx, engine.NewJob(next), options, observer); last == nil {
			break
		}
		first.FollowUps = append(first.FollowUps, last)
		if next.Undoes == first.ID {
			first.Undos = append(first.Undos, history.UndoRun{
				Run:      last.ID,
				By:       last.BegunBy(),
				Status:   last.Status,
				Attempts: 1,
			})
		}
	}
	if err != nil && (given.Queue == "" || !canGoOnAfter(err)) {
		s.notify(Notice{Run: first, Problem: err})
	}
	return err
}

// optionsOfFollowUp keeps those options of the first run that are not about its own plan.
func optionsOfFollowUp(first engine.Options, window plan.Window) engine.Options {
	return engine.Options{
		Parallelism: first.Parallelism,
		From:        first.From,
		Window:      window,
		Queue:       first.Queue,
		Expires:     first.Expires,
		Serving:     first.Serving,
		Permit:      first.Permit,
	}
}

func (s Session) runOne(
	ctx context.Context, job *engine.Job, options engine.Options, observer Observer,
) (*history.Run, error) {
	options.Listen = observer.Listen
	if options.Listen == nil {
		options.Listen = func(history.Event) {}
	}
	if options.Begun == nil && observer.Waits != nil {
		// That is how the id of a followUp becomes known.
		options.Begun = func(id core.RunID) { observer.Waits(history.Wait{Run: id, Status: history.RunRunning}) }
	}
	options.Waits = func(wait history.Wait) {
		if observer.Waits != nil {
			observer.Waits(wait)
		}
		if wait.Status != history.RunRunning {
			s.notify(Notice{Plan: job.Whole(), Wait: &wait})
		}
	}
	run, err := s.Engine.Run(ctx, s.Cloud, job, options)
	if run == nil || options.Queue != "" && canGoOnAfter(err) {
		return run, err
	}
	s.notify(Notice{Run: run, Problem: err})
	if site, unread := s.Cloud.Site(ctx); unread == nil {
		// Without them, the first observation of each new object counts as the state that the run has left.
		_ = s.recordFirstStates(ctx, run, &site)
	}
	return run, err
}

// followUpOf gives the plan that follows a run, or nil. It may open the window of the options.
func (s Session) followUpOf(ctx context.Context, run *history.Run, options *engine.Options) (*plan.Plan, error) {
	switch {
	case run.Status == history.RunFailed && len(run.ToTakeBack) > 0:
		scope := planner.Scope{Rollouts: run.ToTakeBack}
		options.Expires = time.Time{}
		// Nothing new is begun after the window's end, but a guest that the run has made sick is not left so.
		if options.Window.HasEnded() {
			scope.OnlyFailed = true
			options.Window = plan.Window{}
		}
		return s.wayBack(ctx, run, scope)
	case !run.Succeeded():
		return nil, nil
	case run.Plan.Maintains != "":
		return s.wayBack(ctx, run, planner.Scope{})
	case len(run.Plan.Then) > 0:
		next := run.Plan.Then[0].Copy()
		next.Then = slices.Clone(run.Plan.Then[1:])
		return next, nil
	}
	return nil, nil
}

func (s Session) wayBack(ctx context.Context, run *history.Run, scope planner.Scope) (*plan.Plan, error) {
	// A VM that has failed must not keep the others from going back.
	amendments := Amendments{SkipBlocked: scope.Rollouts != nil}
	proposal, err := s.undo(ctx, run.ID, amendments, scope, func(history.Event) {})
	if err != nil {
		return nil, fmt.Errorf("run %s cannot be taken back: %w", run.ID, err)
	}
	if down, isDown := staysDown(run, proposal.Plan); isDown && scope.Rollouts != nil && !scope.OnlyFailed {
		scope.OnlyFailed = true
		scope.StaysDown = down
		return s.wayBack(ctx, run, scope)
	}
	proposal.Plan.IsAutomatic = true
	for _, finding := range proposal.Plan.Findings {
		if finding.Severity == core.Blocker {
			return nil, fmt.Errorf("run %s cannot be taken back: %s: %s Then use onetui undo %[1]s", run.ID,
				finding.Object,
				core.Sentences(finding.Message, finding.Remedy))
		}
	}
	return proposal.Storable(), nil
}

// staysDown gives a VM that has failed in a run and that its way back leaves out, if that would stop other VMs.
func staysDown(run *history.Run, back *plan.Plan) (core.Ref, bool) {
	if !slices.ContainsFunc(back.Changes, plan.Change.InterruptsGuest) {
		return core.Ref{}, false
	}
	for _, finding := range back.Findings {
		if finding.Code != core.CodeLeftOut {
			continue
		}
		change, isOfRun := run.ChangeOf(finding.Object)
		isTakenBack := func(c plan.Change) bool { return c.Object.Key() == finding.Object.Key() }
		if isOfRun && run.HasFailedAt(change) && !slices.ContainsFunc(back.Changes, isTakenBack) {
			return finding.Object, true
		}
	}
	return core.Ref{}, false
}
