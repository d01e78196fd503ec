package app

import (
	"context"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
)

// takeOver reads a run that is to be undone or resumed, and what has happened since.
func (s Session) takeOver(ctx context.Context, id core.RunID) (*history.Run, engine.Later, error) {
	run, err := s.endedRun(ctx, id)
	if err != nil {
		return nil, engine.Later{}, err
	}
	others, err := s.runsAfter(ctx, run)
	return run, laterOf(others), err
}

// endedRun refuses a run of another cloud, and one that is still going.
func (s Session) endedRun(ctx context.Context, id core.RunID) (*history.Run, error) {
	run, err := RunOf(ctx, s, id)
	if err != nil {
		return nil, err
	}
	if _, err := s.siteOf(ctx, run.Plan); err != nil {
		return nil, fmt.Errorf("run %s: %w", run.ID, err)
	}
	if by := run.LastAttempt().By; run.Status.IsLive() {
		return nil, fmt.Errorf("run %s is still going, for %s (%s)", run.ID, by.User, by.From)
	}
	return run, nil
}

// runsAfter gives, newest first, the later runs that have an object in common with a run.
func (a *App) runsAfter(ctx context.Context, run *history.Run) ([]*history.Run, error) {
	return a.store.Runs(ctx, history.RunFilter{Cloud: run.Plan.Cloud, AfterOnSame: run.ID})
}

// laterOf takes the runs newest first.
func laterOf(runs []*history.Run) engine.Later {
	later := engine.Later{Writes: history.Writes{}, Deleted: map[core.Ref]core.RunID{}}
	// A run and its undo cancel out. An undo is met before its run.
	stands := map[core.RunID]bool{}
	for _, run := range runs {
		stands[run.ID] = true
	}
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			if change.Deletes() && slices.ContainsFunc(change.Steps, run.WasSent) {
				later.Deleted[change.Object.ByName()] = run.ID
			}
		}
		_, undoesLaterRun := stands[run.Plan.Undoes]
		switch {
		case !stands[run.ID]:
		case undoesLaterRun && run.Status.WentWell():
			stands[run.Plan.Undoes] = false
		default:
			later.Writes.Add(run)
		}
	}
	return later
}
