package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"oneplan/core"
	"oneplan/core/planfile"
	"oneplan/core/preview"
)

// SavePlan keeps a plan in the history, with the caller as its author. For a resume, that is the run's
// whole plan. Saving a plan again gives the one that was saved.
func (e *Engine) SavePlan(ctx context.Context, cloud Cloud, proposal *Proposal, title string) (*core.SavedPlan, error) {
	return e.save(ctx, cloud, proposal, title, false)
}

// SaveUpload is SavePlan for a plan from outside. The caller must see its objects, and each VM must have the owner that it is shown with.
func (e *Engine) SaveUpload(ctx context.Context, cloud Cloud, plan *core.Plan, title string) (*core.SavedPlan, error) {
	site, err := cloud.Site(ctx)
	if err := cmp.Or(err, checkSite(plan, site)); err != nil {
		return nil, err
	}
	objects, err := readAll(ctx, cloud, plan)
	if err != nil {
		return nil, err
	}
	for i, change := range plan.Changes {
		if vm, isVM := objects[i].(*core.VM); isVM && !change.Creates() && change.Detail != vm.Detail() || objects[i] != nil && !isVM && change.Detail != "" {
			return nil, fmt.Errorf("the file is wrong about %s, which it shows with %.100q; plan again", change.Object, change.Detail)
		}
	}
	return e.save(ctx, cloud, Propose(plan), title, true)
}

func (e *Engine) save(ctx context.Context, cloud Cloud, proposal *Proposal, title string, uploaded bool) (*core.SavedPlan, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	plan := proposal.whole
	if err := checkSite(plan, site); err != nil {
		return nil, err
	}
	digest, err := planfile.Digest(plan)
	if err != nil {
		return nil, err
	}
	// Whoever saves a plan sees its run, so nobody may save one for a run that they do not see.
	runs, err := e.store.Runs(ctx, core.RunFilter{Plan: plan.ID})
	if err != nil {
		return nil, err
	}
	saved := &core.SavedPlan{
		Plan: plan, ID: plan.ID, Cloud: site.Cloud, Digest: digest, Title: title, Summary: preview.Of(plan).Summary(preview.Unpainted),
		Runnable: !plan.Blocked() && proposal.NeedsRun(), Uploaded: uploaded, Author: site.Caller.Named, Saved: time.Now().UTC(),
	}
	if proposal.basis != nil {
		saved.Turns = proposal.basis.turns
	}
	if len(runs) == 0 || proposal.resumed != nil {
		if err := e.store.SavePlan(ctx, saved); err != nil {
			return nil, err
		}
	}
	switch kept, err := e.SavedPlan(ctx, cloud, plan.ID); {
	case err != nil && !errors.Is(err, core.ErrAbsent):
		return nil, err
	case err == nil && kept.Digest == digest:
		return kept, nil
	case len(runs) > 0:
		return nil, &core.PlanUsedError{Run: runs[0].ID}
	}
	return nil, errors.New("a plan with its id is here already, from another user or with other steps; plan again")
}

// ownerOf gives the user to whose plans and runs the caller is limited, or nil for an admin.
func ownerOf(site core.Site) *core.ID {
	if site.Caller.IsAdmin() {
		return nil
	}
	return &site.Caller.ID
}

// SavedPlans gives the selected saved plans of the cloud, newest first: for an admin all, for others their own.
func (e *Engine) SavedPlans(ctx context.Context, cloud Cloud, filter core.SavedPlanFilter) ([]*core.SavedPlan, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	filter.Cloud, filter.Author = site.Cloud, ownerOf(site)
	return e.store.SavedPlans(ctx, filter)
}

// SavedPlan gives one saved plan with its steps. One that the caller may not see is core.ErrAbsent too.
func (e *Engine) SavedPlan(ctx context.Context, cloud Cloud, id core.PlanID) (*core.SavedPlan, error) {
	savedPlans, err := e.SavedPlans(ctx, cloud, core.SavedPlanFilter{ID: id, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(savedPlans) == 0 || id == "" {
		return nil, core.ErrAbsent
	}
	return savedPlans[0], nil
}

// VisibleRuns is History for the caller's cloud: for an admin all runs, for others those that they began or whose plan they saved.
func (e *Engine) VisibleRuns(ctx context.Context, cloud Cloud, filter core.RunFilter) ([]*core.Run, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	filter.Cloud, filter.Owner = site.Cloud, ownerOf(site)
	return e.store.Runs(ctx, filter)
}

// Interrupted gives the visible runs whose process has died, and that nobody has resumed or undone.
func (e *Engine) Interrupted(ctx context.Context, cloud Cloud) (open []*core.Run, err error) {
	runs, err := e.VisibleRuns(ctx, cloud, core.RunFilter{Recorded: core.RunRunning})
	for _, run := range runs {
		undo, err := e.undoOf(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		if run.Status == core.RunInterrupted && undo == nil {
			open = append(open, run)
		}
	}
	return open, err
}

// Offer is Review for a saved plan. It also refuses an undo whose run has been resumed or undone since.
func (e *Engine) Offer(ctx context.Context, cloud Cloud, saved *core.SavedPlan) (*Proposal, error) {
	if saved.Run != "" {
		return nil, &core.PlanUsedError{Run: saved.Run}
	}
	var basis *aftermath
	if undone := saved.Plan.Undoes; undone != "" {
		runs, err := e.store.Runs(ctx, core.RunFilter{IDPrefix: string(undone)})
		if err != nil || len(runs) != 1 {
			return nil, errors.Join(err, fmt.Errorf("run %s cannot be read", undone))
		}
		basis = &aftermath{run: runs[0], turns: saved.Turns}
	}
	if err := e.checkBasis(ctx, basis); err != nil {
		return nil, err
	}
	proposal, err := e.Review(ctx, cloud, saved.Plan, false)
	if err == nil {
		proposal.basis = basis
	}
	return proposal, err
}
