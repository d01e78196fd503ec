package engine

import (
	"context"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/planner"
)

// Consent is the disruption that an undo may cause beyond the kind that its run caused, and whether it may skip what is blocked.
type Consent = planner.Consent

// UndoneError refuses to undo or resume a run that has been undone.
type UndoneError struct{ Run, By core.RunID }

func (e *UndoneError) Error() string {
	return fmt.Sprintf("run %s has already been undone, by run %s", e.Run, e.By)
}

// Undo offers the way back to the values from before a run. If an earlier undo of it has failed or
// died, it offers the rest of that one, which alone knows what it has stopped.
func (e *Engine) Undo(ctx context.Context, cloud Cloud, run *core.Run, consent Consent, listen Listener) (*Proposal, error) {
	past, err := e.takeOver(ctx, cloud, run)
	switch {
	case err != nil:
		return nil, err
	case past.undo != nil && past.undo.Succeeded():
		return nil, &UndoneError{run.ID, past.undo.ID}
	case past.undo != nil && past.undo.Status != core.RunPartial:
		return e.Resume(ctx, cloud, past.undo, listen)
	}
	plan, err := e.settle(ctx, cloud, listen, consent.Skipping, func(snapshot *core.Snapshot) (*core.Plan, core.Needs) {
		return planner.Undo(run, past.writes, consent, snapshot)
	})
	if err != nil {
		return nil, err
	}
	warnings, err := e.earlierTries(ctx, run)
	plan.Findings = append(plan.Findings, warnings...)
	return &Proposal{Plan: plan, whole: plan, basis: past}, err
}

// earlierTries warns of the unfinished runs of the same name that came just before a run: it may have only finished their job.
func (e *Engine) earlierTries(ctx context.Context, run *core.Run) (warnings []core.Finding, err error) {
	if run.Name == "" {
		return nil, nil
	}
	const lookBack = 20
	named, err := e.store.Runs(ctx, core.RunFilter{Name: run.Name, Cloud: run.Plan.Cloud, Limit: lookBack})
	at := slices.IndexFunc(named, func(r *core.Run) bool { return r.ID == run.ID })
	for i := at + 1; err == nil && at >= 0 && i < len(named) && !named[i].Succeeded(); i++ {
		var undo *core.Run
		if undo, err = e.undoOf(ctx, named[i].ID); undo == nil {
			warnings = append(warnings, core.Finding{
				Code: core.CodeUnfinishedRun, Severity: core.Warning, Remedy: fmt.Sprintf("Use onetui undo %s too.", named[i].ID),
				Message: fmt.Sprintf("the run before it of the name %s (%s) is not undone by this.", run.Name, named[i].Status),
			})
		}
	}
	return warnings, err
}
