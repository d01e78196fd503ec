package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/planner"
)

// UndoneError refuses to undo or resume a run that has been undone.
type UndoneError struct {
	Run core.RunID `json:"run,omitzero"`
	By  core.RunID `json:"by,omitzero"`
	// Others are the runs of the same name that have not been undone, newest first.
	Others []core.RunID `json:"others,omitzero"`
}

func (e *UndoneError) Error() string {
	text := fmt.Sprintf("run %s has already been undone, by run %s", e.Run, e.By)
	if len(e.Others) > 0 {
		text += "; to undo an older run of that name, give its id: " + core.Some(kind.Strings(e.Others))
	}
	return text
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
	case undo == nil, undo.Status == history.RunPartial:
	case undo.Status == history.RunSucceeded:
		others, err := Namesakes(ctx, s, run, isStanding)
		if err != nil {
			return nil, err
		}
		return nil, &UndoneError{Run: run.ID, By: undo.Run, Others: others}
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
	stays := func(finding core.Finding) bool { return finding.Code == core.CodeIrreversible }
	switch {
	case len(proposal.Plan.Changes) > 0:
	case run.Status.WentWell() && slices.ContainsFunc(proposal.Plan.Findings, stays):
		// All that the run did stays, so the record must not call it undone.
		proposal.Plan.Undoes = ""
	case !run.Status.WentWell():
		// Such an undo would close nothing, so it is no run.
		proposal.Plan.Undoes = ""
		problem := msgNothingToTakeBack.With(run.ID, run.ID)
		if run.Undo() != nil {
			problem = msgRestStays.With(run.Undo().Run, run.ID)
		}
		proposal.Plan.Findings = append(proposal.Plan.Findings, problem.About(core.Ref{}, core.Warning))
	}
	if amendments.Window.IsZero() {
		if amendments.Window, err = s.windowOfMissedUndo(ctx, run); err != nil {
			return nil, err
		}
	}
	warnings, err := s.othersNotUndone(ctx, run)
	proposal.Plan.Findings = append(proposal.Plan.Findings, warnings...)
	return proposal, cmp.Or(err, s.fitInto(ctx, proposal.Plan, amendments.Window))
}

// revert offers an undo of what has been observed.
func (s Session) revert(ctx context.Context, source Source, listen Listener) (*Proposal, error) {
	snapshot, err := s.newSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	ask := func(cloud *core.Snapshot) (plan.Request, core.Needs) {
		return planner.Revert(source.Revert, source.Amendments.undoConsent(), cloud)
	}
	request, _, err := engine.Observe(ctx, s.Cloud, snapshot, ask)
	if err != nil {
		return nil, err
	}
	return s.plan(ctx, source.Amendments.amend(request), source.Amendments.Window, listen)
}

// windowOfMissedUndo gives the window for which the run's last undo waited when its process died, if that is ahead.
func (s Session) windowOfMissedUndo(ctx context.Context, run *history.Run) (plan.Window, error) {
	if len(run.Undos) == 0 {
		return plan.Window{}, nil
	}
	found, err := s.store.Runs(ctx, history.RunFilter{ID: run.Undos[len(run.Undos)-1].Run})
	for _, undo := range found {
		if window := undo.LastAttempt().Window; undo.IsNewlyMissed() && window.At.After(time.Now()) {
			return window, err
		}
	}
	return plan.Window{}, err
}

// othersNotUndone says that an undo covers one run, if others of its name still stand.
func (s Session) othersNotUndone(ctx context.Context, run *history.Run) ([]core.Finding, error) {
	others, err := Namesakes(ctx, s, run, isStanding)
	if len(others) == 0 {
		return nil, err
	}
	problem := msgOthersNotUndone.With(run.ID, run.Name, core.Some(kind.Strings(others)), others[0])
	return []core.Finding{problem.About(core.Ref{}, core.Warning)}, err
}

// isStanding reports whether a run has changes that can still be undone, and is no undo itself.
func isStanding(run *history.Run) bool { return run.CanUndo() && run.Plan.Undoes == "" }

// resume offers the steps that are missing of a run.
func (s Session) resume(ctx context.Context, id core.RunID, listen Listener) (*Proposal, error) {
	run, later, err := s.takeOver(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case run.Undo() != nil && run.Undo().Status != history.RunSucceeded:
		return nil, fmt.Errorf("%w, but only in part; to go on with that, use onetui undo %s",
			&UndoneError{Run: run.ID, By: run.Undo().Run}, run.ID)
	case run.Undo() != nil:
		return nil, &UndoneError{Run: run.ID, By: run.Undo().Run}
	case run.Succeeded():
		return nil, ErrNothingToResume
	}
	if err := s.checkNotDestroyed(ctx, run); err != nil {
		return nil, err
	}
	if s, err = s.forPlan(ctx, run.Plan.ID); err != nil {
		return nil, err
	}
	job, err := s.Engine.Rest(ctx, s.Cloud, run, later, listen)
	if err != nil {
		return nil, err
	}
	proposal := proposalFor(job)
	proposal.basis = basisOf(run)
	// The preview shows the window that holds for the rest. If there can be none, the apply says why.
	a, err := s.admissionOf(ctx, proposal)
	if err != nil {
		return nil, err
	}
	if window, err := a.window(plan.Window{}); err == nil && window != job.Plan.Window {
		job.Plan = job.Plan.Copy()
		job.Plan.Window = window
	}
	return proposal.describe(), nil
}

var msgOthersNotUndone = core.DefineFinding(core.CodeOtherRuns, "app.others-not-undone",
	"this undoes only run %s. Other runs called %s are not undone by it: %s.",
	"To undo those too, take each by its id, the newest first: onetui undo %s.")

var (
	msgNothingToTakeBack = core.DefineFinding(core.CodeUnfinishedRun, "app.nothing-to-take-back",
		"run %s has changed nothing that an undo can take back.", "If nothing more is needed, use onetui dismiss %s.")
	msgRestStays = core.DefineFinding(core.CodeLeftOut, "app.rest-stays",
		"what run %s has left out cannot be taken back by an undo.",
		"Mend that with a plan of its own, and then use onetui dismiss %s.")
)
