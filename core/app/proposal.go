package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/planner"
	"oneplan/core/policy"
	"oneplan/core/spec"
)

// Proposal is what would run now, for a person to read and confirm.
type Proposal struct {
	// ID is set by a server, which keeps the proposal under it for a while.
	ID string `json:"id"`
	// Plan holds the steps, and is what a user confirms.
	Plan *plan.Plan `json:"plan"`
	// Request is what the plan was made from, if a server has told that; see Storable.
	Request *plan.Request `json:"request,omitzero"`
	// Resumes is the run that it continues, or nil.
	Resumes *history.Run `json:"resumes,omitzero"`
	// NeedsRun says that there is something to send or to record.
	NeedsRun bool `json:"needs_run"`
	// IsPart says that it is only the rest of a plan, and so cannot be stored as one.
	IsPart bool `json:"is_part"`
	// BringsBack says that a VM is waiting for it to be started again.
	BringsBack bool `json:"brings_back"`
	// MissingSecrets must be supplied before it can run.
	MissingSecrets []engine.MissingSecret `json:"missing_secrets,omitzero"`

	// The rest is known only to the process that has made it.
	job *engine.Job
	// request gives what a new plan was made from.
	request func() *plan.Request
	// named holds the objects that the request speaks of.
	named map[core.Ref]core.PowerState
	// basis is set for an undo or a resume.
	basis basis
	// skipsStale lets it go without what has changed since it was planned.
	skipsStale bool
	// isUpload says that the plan has come from a caller who is not trusted.
	isUpload bool
	// replaces is the plan that it has been made in place of, if any.
	replaces core.PlanID
	// hasSealedSecrets says that it is an operator's plan, for which nobody is asked.
	hasSealedSecrets bool
	// cloud is what planning has read, until the policies have been asked.
	cloud *core.Snapshot
	// verdict is nil if they have not been. policies are the caller's own.
	verdict  *verdict
	policies []policy.File
	// onlyBringsBack says that they have left nothing of a resume but the starts of the VMs that its run has stopped.
	onlyBringsBack bool
}

// describe fills in what front ends read of the job. It is called once the job no longer changes.
func (p *Proposal) describe() *Proposal {
	p.Plan = p.job.Plan
	p.Resumes = p.job.Resumes()
	p.NeedsRun = p.job.NeedsRun()
	p.IsPart = p.job.IsPart()
	p.BringsBack = p.job.BringsBack()
	p.MissingSecrets = p.job.MissingSecrets()
	if p.hasSealedSecrets {
		p.MissingSecrets = slices.DeleteFunc(p.MissingSecrets, isAskedFor)
	}
	return p
}

// takesSecrets reports whether whoever applies the proposal of a saved plan chooses some of its values.
func (p *Proposal) takesSecrets(saved *history.SavedPlan) bool {
	return !saved.IsOperators && slices.ContainsFunc(p.job.MissingSecrets(), isAskedFor)
}

func proposalFor(job *engine.Job) *Proposal { return (&Proposal{job: job}).describe() }

// Propose gives what a source would do. It writes nothing. Objects that are between states are waited for, unless the
// plan is blocked whatever becomes of them, or there is no listener to tell of that.
//
// Among its errors are SpecErrors, MissingSecrets, StaleError, UndoneError and ErrNothingToResume.
func (s Session) Propose(ctx context.Context, source Source, listen Listener) (*Proposal, error) {
	proposal, err := s.proposeWithPolicies(ctx, source, listen)
	if err != nil {
		return nil, err
	}
	if source.Former != nil && !proposal.IsPart {
		proposal.replaces = source.Former.ID
		proposal.Plan.Findings = append(proposal.Plan.Findings, otherObjects(source.Former, proposal.Plan)...)
	}
	if !source.CanAmend() || proposal.IsPart {
		saved, err := s.savedAs(ctx, proposal.Plan.ID)
		if err != nil {
			return nil, err
		}
		proposal.hasSealedSecrets = saved != nil && saved.IsOperators
	}
	return proposal.describe(), nil
}

// proposeWithPolicies plans again without the objects that they deny, if blocked ones are to be left out.
func (s Session) proposeWithPolicies(ctx context.Context, source Source, listen Listener) (*Proposal, error) {
	s.ahead = s.readPoliciesAhead(ctx)
	proposal, err := s.propose(ctx, source, listen)
	if err != nil {
		return nil, err
	}
	if err := s.applyPolicies(ctx, proposal); err != nil {
		return nil, err
	}
	if source.Request != nil && len(proposal.verdict.Findings) > 0 {
		placeAtBlocks(proposal.job.Plan.Findings, source.Request.Blocks)
	}
	denied := core.LeftOut{}
	maps.Copy(denied, s.denied)
	if source.Amendments.SkipBlocked && source.CanAmend() && denied.Add(proposal.verdict.Findings) &&
		len(denied) > len(s.denied) {
		s.denied = denied
		return s.proposeWithPolicies(ctx, source, listen)
	}
	return proposal, nil
}

func (s Session) propose(ctx context.Context, source Source, listen Listener) (*Proposal, error) {
	switch {
	case source.Older != nil && s.isOperator():
		own, err := s.ownPlanLike(ctx, source.Older)
		if err != nil {
			return nil, err
		}
		return s.review(ctx, own, source.SkipStale)
	case source.Older != nil:
		return s.review(ctx, source.Older, source.SkipStale)
	case source.Undo != "":
		return s.undo(ctx, source.Undo, source.Amendments, planner.Scope{}, listen)
	case source.Destroy != nil:
		return s.destroy(ctx, source, listen)
	case source.Revert != nil:
		return s.revert(ctx, source, listen)
	case source.Resume != "":
		return s.resume(ctx, source.Resume, listen)
	case source.Request == nil:
		return nil, InputError("nothing is asked for")
	case len(source.Faults) > 0:
		return nil, s.withFaultsInNames(ctx, source.Amendments.amend(*source.Request), source.Faults)
	}
	stored := *source.Request
	source, err := source.Loading(func(answer func(Question) string) (plan.Request, []core.Finding, error) {
		return unsealed(stored, answer)
	})
	if err != nil {
		return nil, err
	}
	request := source.Amendments.amend(*source.Request)
	if len(source.Faults) > 0 {
		return nil, s.withFaultsInNames(ctx, request, source.Faults)
	}
	if source.Former != nil {
		site, err := s.Cloud.Site(ctx)
		if err != nil {
			return nil, err
		}
		request = keepingObjectsOf(source.Former, request, site.Actor())
	}
	return s.plan(ctx, request, source.Amendments.Window, listen)
}

// review offers an older plan. It refuses one that is for another cloud, has had its run or, unless skipStale lets
// the rest go ahead, is stale.
func (s Session) review(ctx context.Context, plan *plan.Plan, skipStale bool) (*Proposal, error) {
	s, err := s.forPlan(ctx, plan.ID)
	if err != nil {
		return nil, err
	}
	site, err := s.siteOf(ctx, plan)
	if err != nil {
		return nil, err
	}
	if err := s.checkUnused(ctx, plan.ID); err != nil {
		return nil, err
	}
	open, err := s.openRuns(ctx, plan.Cloud)
	if err != nil {
		return nil, err
	}
	others, err := open.findings(ctx, plan, core.Needs{})
	if err != nil {
		return nil, err
	}
	// What the plan says of other runs is out of date.
	job := engine.NewJob(plan)
	job.Plan = plan.Copy()
	isAboutRuns := func(f core.Finding) bool { return f.Code == core.CodeUnfinishedRun || f.Code == core.CodeHeld }
	job.Plan.Findings = slices.Concat(slices.DeleteFunc(job.Plan.Findings, isAboutRuns), others,
		engine.TokenBlockers(site.Caller, plan), s.probeBlockers(plan, nil))
	if !job.Plan.Blocked() {
		if job, err = s.Engine.Narrow(ctx, s.Cloud, job, skipStale); err != nil {
			return nil, err
		}
	}
	proposal := proposalFor(job)
	proposal.skipsStale = skipStale
	return proposal, nil
}

// siteOf gives the session's site, if a plan is for that.
func (s Session) siteOf(ctx context.Context, plan *plan.Plan) (core.Site, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return site, err
	}
	return site, engine.CheckSite(plan, site)
}

func (a *App) checkUnused(ctx context.Context, plan core.PlanID) error {
	used, err := a.store.RunOfPlan(ctx, plan)
	if used != "" {
		return &history.PlanUsedError{Run: used}
	}
	return err
}

// Storable gives the whole plan with its request, as a file or the history keeps it.
func (p *Proposal) Storable() *plan.Plan {
	if p.job == nil {
		plan := *p.Plan
		plan.Request = p.Request
		return &plan
	}
	plan := *p.job.Whole()
	if p.request != nil {
		plan.Request = p.request()
	}
	return &plan
}

// PlanFile gives the proposal as a file that can be applied later.
func (p *Proposal) PlanFile() ([]byte, error) {
	switch {
	case p.Plan.Blocked():
		return nil, errors.New("a blocked plan cannot be a plan file")
	case p.IsPart:
		return nil, errors.New("a part of a plan cannot be a plan file")
	}
	return planfile.Encode(p.Storable())
}

// Spec gives what was asked for as a spec file.
func (p *Proposal) Spec() ([]byte, error) {
	if p.Resumes != nil {
		return nil, errors.New("the rest of a run cannot be a spec")
	}
	plan := p.Storable()
	switch {
	case plan.Request == nil:
		return nil, ErrNoRequest
	case slices.ContainsFunc(plan.Request.Blocks, isWithheld):
		return nil, errWithheld
	}
	if err := spec.CheckStatable(*plan.Request); err != nil {
		return nil, fmt.Errorf("%w; save a plan file", err)
	}
	return spec.HCL(*plan.Request), nil
}

// Questions lists the secrets that must be supplied before the proposal can run.
func (p *Proposal) Questions() (questions Questions) {
	for _, secret := range p.MissingSecrets {
		if !secret.IsGenerated {
			questions.add(questionFor(secret))
		}
	}
	return questions
}
