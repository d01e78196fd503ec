package engine

import (
	"context"
	"fmt"
	"slices"

	"oneplan/core"
)

// aftermath is what the history says has happened since a run, as the basis of its undo or resume.
type aftermath struct {
	run *core.Run
	// undo is its latest undo that has not been taken back, if there is one.
	undo *core.Run
	// writes are those of later runs that still stand.
	writes core.Writes
	// deleted gives the later run that has deleted an object, by Ref.ByName.
	deleted map[core.Ref]core.RunID
	// turns counts how often the run and its undos have been set going.
	turns int
}

// takeOver reads a run's aftermath. It refuses a run of another cloud, and one that is still going.
func (e *Engine) takeOver(ctx context.Context, cloud Cloud, run *core.Run) (*aftermath, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkSite(run.Plan, site); err != nil {
		return nil, fmt.Errorf("run %s: %w", run.ID, err)
	}
	if actor := run.Actors[len(run.Actors)-1]; run.Status == core.RunRunning {
		return nil, fmt.Errorf("run %s is still going, for %s (%s)", run.ID, actor.User, actor.From)
	}
	later, err := e.store.Runs(ctx, core.RunFilter{Cloud: run.Plan.Cloud, After: run.ID})
	past := &aftermath{run: run, writes: core.Writes{}, deleted: map[core.Ref]core.RunID{}, turns: turnsOf(run, later)}
	// A run and its undo cancel out. The newest come first, so an undo is met before its run.
	cancelled := map[core.RunID]bool{}
	for _, other := range later {
		for _, change := range other.Plan.Changes {
			if change.Deletes() && slices.ContainsFunc(change.Steps, other.WasSent) {
				past.deleted[change.Object.ByName()] = other.ID
			}
		}
		target := other.Plan.Undoes
		switch isDone := other.Succeeded() || other.Status == core.RunPartial; {
		case cancelled[other.ID]:
			continue
		case target == run.ID && past.undo == nil:
			past.undo = other
		case isDone && slices.ContainsFunc(later, func(r *core.Run) bool { return r.ID == target }):
			cancelled[target] = true
			continue
		}
		past.writes.Add(other)
	}
	return past, err
}

func turnsOf(run *core.Run, others []*core.Run) int {
	turns := len(run.Actors)
	for _, other := range others {
		if other.Plan.Undoes == run.ID {
			turns += len(other.Actors)
		}
	}
	return turns
}

// checkBasis refuses an undo or a resume if another has gone ahead while this one was being confirmed.
func (e *Engine) checkBasis(ctx context.Context, basis *aftermath) error {
	if basis == nil {
		return nil
	}
	now, err := e.store.Runs(ctx, core.RunFilter{Plan: basis.run.Plan.ID})
	if err != nil {
		return err
	}
	undos, err := e.store.Runs(ctx, core.RunFilter{Undoes: basis.run.ID})
	if err == nil && (len(now) != 1 || turnsOf(now[0], undos) != basis.turns) {
		return fmt.Errorf("run %s has been resumed or undone meanwhile, so nothing was written", basis.run.ID)
	}
	return err
}

// undoOf gives the latest run that has taken one back and has not been taken back itself, if there is one.
func (e *Engine) undoOf(ctx context.Context, id core.RunID) (*core.Run, error) {
	undos, err := e.store.Runs(ctx, core.RunFilter{Undoes: id})
	for _, undo := range undos {
		if redo, err := e.undoOf(ctx, undo.ID); redo == nil {
			return undo, err
		}
	}
	return nil, err
}
