package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"oneplan/core"
	"oneplan/core/planner"
)

// UndoneError refuses to undo or resume a run that has been undone.
type UndoneError struct{ Run, By core.RunID }

func (e *UndoneError) Error() string {
	return fmt.Sprintf("run %s has already been undone, by run %s", e.Run, e.By)
}

// ErrNothingToResume is for a run that has succeeded.
var ErrNothingToResume = errors.New("the run has succeeded, so there is nothing to resume")

// undo offers the way back to the values from before a run. If an earlier undo of it has failed or
// died, it offers the rest of that one, which alone knows what it has stopped.
func (s Session) undo(
	ctx context.Context, id core.RunID, amendments Amendments, scope planner.Scope, listen Listener,
) (*Proposal, error) {
	run, later, err := s.takeOver(ctx, id)
	if err != nil {
		return nil, err
	}
	switch undo := run.Undo(); {
	case undo == nil, undo.Status == core.RunPartial:
	case undo.Status == core.RunSucceeded:
		return nil, &UndoneError{run.ID, undo.Run}
	default:
		return s.resume(ctx, undo.Run, listen)
	}
	plan := func(snapshot *core.Snapshot) (planner.Draft, core.Needs) {
		return planner.Undo(run, scope, later.Writes, amendments.undoConsent(), snapshot)
	}
	proposal, err := planJob{Session: s, plan: plan, skipBlocked: amendments.SkipBlocked, listen: listen}.settle(ctx)
	if err != nil {
		return nil, err
	}
	proposal.basis = basisOf(run)
	warnings, err := s.earlierTries(ctx, run)
	proposal.Plan.Findings = append(proposal.Plan.Findings, warnings...)
	return proposal, cmp.Or(err, s.fitInto(ctx, proposal.Plan, amendments.Window))
}

// earlierTries warns of the unfinished runs of the same name that came just before a run: it may have only finished
// their job.
func (a *App) earlierTries(ctx context.Context, run *core.Run) (warnings []core.Finding, err error) {
	if run.Name == "" {
		return nil, nil
	}
	const lookBack = 20
	named, err := a.store.Runs(ctx, core.RunFilter{Name: run.Name, Cloud: run.Plan.Cloud, Limit: lookBack})
	for _, earlier := range named {
		switch {
		case earlier.Number >= run.Number:
		case earlier.Succeeded():
			return warnings, nil
		case earlier.Undo() == nil:
			problem := msgEarlierTry.With(run.Name, earlier.Status, earlier.ID)
			warnings = append(warnings, problem.About(core.Ref{}, core.Warning))
		}
	}
	return warnings, err
}

// resume offers the steps that are missing of a run.
func (s Session) resume(ctx context.Context, id core.RunID, listen Listener) (*Proposal, error) {
	run, later, err := s.takeOver(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case run.Undo() != nil:
		return nil, &UndoneError{run.ID, run.Undo().Run}
	case run.Succeeded():
		return nil, ErrNothingToResume
	}
	job, err := s.Engine.Rest(ctx, s.Cloud, run, later, listen)
	if err != nil {
		return nil, err
	}
	proposal := &Proposal{Job: job, basis: basisOf(run)}
	// The preview shows the window that holds for the rest. If there can be none, the apply says why.
	if window, err := s.windowFor(ctx, proposal, core.Window{}); err == nil && window != job.Plan.Window {
		job.Plan = job.Plan.Copy()
		job.Plan.Window = window
	}
	return proposal, nil
}

var msgEarlierTry = core.DefineProblem(core.CodeUnfinishedRun, "app.earlier-try",
	"the run before it of the name %s (%s) is not undone by this.",
	"Use onetui undo %s too.")
