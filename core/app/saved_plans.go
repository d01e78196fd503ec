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
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/preview"
)

// SavePlan keeps a plan in the history, with the caller as its author. For a resume, that is the run's
// whole plan. Saving a plan again gives the one that was saved. Without a title, it is named after its objects.
func (s Session) SavePlan(ctx context.Context, p *Proposal, title core.Message) (*history.SavedPlan, error) {
	return s.saveProposal(ctx, p, &history.SavedPlan{Title: title})
}

// saveProposal completes and keeps a saved plan that has only its title and its link.
func (s Session) saveProposal(ctx context.Context, p *Proposal, saved *history.SavedPlan) (*history.SavedPlan, error) {
	saved.Plan = p.Storable()
	saved.Runnable = p.NeedsRun
	saved.Attempts = p.basis.Attempts
	saved.Uploaded = p.isUpload
	v, err := s.verdictOf(ctx, p)
	if err != nil {
		return nil, err
	}
	saved.Needs = v.needs
	saved.Runnable = saved.Runnable && v.Denial() == nil
	if p.Resumes != nil {
		request, err := s.store.Request(ctx, saved.Plan.ID)
		if err != nil {
			return nil, err
		}
		saved.Plan.Request = request
	}
	if s.isOperator() && p.request != nil {
		if err := s.sealSecrets(saved, p.job); err != nil {
			return nil, err
		}
	}
	if p.replaces != "" {
		former, err := s.savedAs(ctx, p.replaces)
		if err != nil {
			return nil, err
		}
		if former != nil {
			saved.Contributors = former.Makers()
		}
	}
	saved, err = s.save(ctx, saved, p.Resumes != nil)
	if err != nil {
		return nil, err
	}
	return saved, s.replaceFormer(ctx, p)
}

// SaveUpload is SavePlan for a plan from outside.
func (s Session) SaveUpload(ctx context.Context, p *plan.Plan, title core.Message) (*history.SavedPlan, error) {
	if err := s.checkUpload(ctx, p); err != nil {
		return nil, err
	}
	v, err := s.judge(ctx, p, s.OwnPolicies, nil)
	if err != nil {
		return nil, err
	}
	return s.save(ctx, &history.SavedPlan{
		Needs:    v.needs,
		Plan:     p,
		Title:    title,
		Runnable: len(p.Changes) > 0,
		Uploaded: true,
	}, false)
}

func (s Session) save(ctx context.Context, saved *history.SavedPlan, isResumed bool) (*history.SavedPlan, error) {
	plan := saved.Plan
	site, err := s.siteOf(ctx, plan)
	if err != nil {
		return nil, err
	}
	if saved.Uploaded && !site.Caller.IsAdmin() {
		dropOutputs(plan)
	}
	saved.ID = plan.ID
	saved.Cloud = site.Cloud
	saved.Title = cmp.Or(saved.Title, preview.Brief(plan))
	saved.Runnable = saved.Runnable && !plan.Blocked()
	saved.Author = site.Caller.Named
	saved.Saved = time.Now().UTC()
	saved.WindowEnd = plan.Window.Until
	saved.Digest, err = planfile.Digest(plan)
	if err != nil {
		return nil, err
	}
	// Whoever saves a plan sees its run, so nobody may save one for a run that they do not see.
	whyNot := s.checkUnused(ctx, plan.ID)
	if s.isOperator() && !saved.IsOperators {
		whyNot = errNotMadeHere
	} else if whyNot == nil || isResumed {
		if err := s.store.SavePlan(ctx, saved); err != nil {
			return nil, err
		}
	}
	switch kept, err := SavedPlan(ctx, s, plan.ID); {
	case err != nil && !errors.Is(err, core.ErrAbsent):
		return nil, err
	case err == nil && kept.Digest == saved.Digest && isOnlyApprover(site.Caller, kept):
		return kept, nil
	case err == nil && kept.Digest == saved.Digest:
		kept.Needs = history.MergeNeeds(kept.Needs, saved.Needs)
		kept.Contributors = core.Distinct(slices.Concat(kept.Contributors, saved.Contributors))
		return kept, cmp.Or(s.store.AddNeeds(ctx, kept.ID, saved.Needs),
			s.store.AddContributors(ctx, kept.ID, saved.Contributors))
	}
	return nil, cmp.Or[error](whyNot, errIDTaken)
}

// SavedPlans gives the selected saved plans of the cloud, newest first: for an admin all, for others their own and
// those that are submitted for one of their groups to approve.
func (s Session) SavedPlans(ctx context.Context, filter history.SavedPlanFilter) ([]*history.SavedPlan, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	filter.Cloud = site.Cloud
	filter.Approvers = nil
	if !site.Caller.IsAdmin() {
		filter.Author = &site.Caller.ID
		filter.Approvers = site.Caller.GroupNames
	}
	plans, err := s.store.SavedPlans(ctx, filter)
	if err != nil || !filter.MarksStale {
		return plans, err
	}
	return plans, s.markStale(ctx, plans)
}

// SavedPlan gives one saved plan, without its steps. One that the caller may not see is core.ErrAbsent too.
func SavedPlan(ctx context.Context, service Service, id core.PlanID) (*history.SavedPlan, error) {
	return oneSavedPlan(ctx, service, history.SavedPlanFilter{ID: id})
}

// SavedPlanWithSteps is SavedPlan with the plan and its request.
func SavedPlanWithSteps(ctx context.Context, service Service, id core.PlanID) (*history.SavedPlan, error) {
	return oneSavedPlan(ctx, service, history.SavedPlanFilter{ID: id, WithSteps: true})
}

// FindPlan is SavedPlanWithSteps for the start of an id.
func FindPlan(ctx context.Context, service Service, start string) (*history.SavedPlan, error) {
	const shortest = 6
	found, err := service.SavedPlans(ctx, history.SavedPlanFilter{IDPrefix: start, Limit: 2})
	switch {
	case err != nil:
		return nil, err
	case len(start) < shortest || len(found) > 1:
		return nil, fmt.Errorf("%.70q is too little of a plan's id; onetui plans lists them", start)
	case len(found) == 0:
		return nil, fmt.Errorf("there is no plan %.70q that you may see; onetui plans lists them", start)
	}
	return SavedPlanWithSteps(ctx, service, found[0].ID)
}

func oneSavedPlan(ctx context.Context, service Service, filter history.SavedPlanFilter) (*history.SavedPlan, error) {
	if filter.ID == "" {
		return nil, core.ErrAbsent
	}
	found, err := service.SavedPlans(ctx, filter)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, core.ErrAbsent)
	}
	return found[0], nil
}

// ProposalOf gives a saved plan as it is. Whether it can still run shows when it is applied, or by Recheck.
func ProposalOf(saved *history.SavedPlan) *Proposal {
	proposal := (&Proposal{job: engine.NewJob(saved.Plan), hasSealedSecrets: saved.IsOperators}).describe()
	if saved.Plan.Undoes != "" {
		proposal.basis = basis{saved.Plan.Undoes, saved.Attempts}
	}
	return proposal
}

// Recheck compares a saved plan with the cloud and the history, as Propose does an older one. It also refuses an undo
// whose run has been resumed or undone since. An approver who may not see its objects gets the plan as it is.
func (s Session) Recheck(ctx context.Context, saved *history.SavedPlan) (*Proposal, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	if isOnlyApprover(site.Caller, saved) {
		return ProposalOf(saved), nil
	}
	then := ProposalOf(saved).basis
	if err := s.checkBasis(ctx, then, nil); err != nil {
		return nil, err
	}
	proposal, err := s.review(ctx, saved.Plan, false)
	if err != nil {
		return nil, err
	}
	proposal.basis = then
	proposal.hasSealedSecrets = saved.IsOperators
	if err := s.applyPolicies(ctx, proposal); err != nil {
		return nil, err
	}
	if len(proposal.verdict.Needs) > 0 {
		// A policy may have come since the plan was saved.
		saved.Needs = history.MergeNeeds(saved.Needs, proposal.verdict.needs)
		err = s.store.AddNeeds(ctx, saved.ID, proposal.verdict.needs)
	}
	return proposal.describe(), err
}
