package engine

import (
	"context"
	"slices"

	"oneplan/core"
)

// Proposal is what would run now: a plan, or the part of one that is left.
type Proposal struct {
	// Plan holds the steps that would run, and is what a user confirms.
	Plan *core.Plan

	whole   *core.Plan
	resumed *core.Run
	// basis is set for an undo or a resume.
	basis *aftermath
	// settled are the results of the steps that will not run: they are done, or left out.
	settled []core.Event
	// midway holds, by Ref.Key, the VMs that an earlier part of the run has disrupted.
	midway map[string]bool
}

// Propose offers a plan that has just been made.
func Propose(plan *core.Plan) *Proposal { return &Proposal{Plan: plan, whole: plan} }

// Review offers an older plan, such as one from a file. It refuses one that is for another cloud,
// has had its run or, unless skipStale lets the rest go ahead, is stale.
func (e *Engine) Review(ctx context.Context, cloud Cloud, plan *core.Plan, skipStale bool) (*Proposal, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkSite(plan, site); err != nil {
		return nil, err
	}
	used, err := e.store.Runs(ctx, core.RunFilter{Plan: plan.ID})
	if err != nil {
		return nil, err
	}
	if len(used) > 0 {
		return nil, &core.PlanUsedError{Run: used[0].ID}
	}
	// What the file says of other runs is out of date.
	current := *plan
	current.Findings = slices.DeleteFunc(slices.Clone(plan.Findings), func(f core.Finding) bool {
		return f.Code == core.CodeUnfinishedRun || f.Code == core.CodeHeld
	})
	others, err := e.otherRuns(ctx, plan, core.Needs{})
	if err != nil {
		return nil, err
	}
	current.Findings = slices.Concat(current.Findings, others, tokenBlockers(site.Caller, plan))
	proposal := &Proposal{Plan: &current, whole: plan}
	if current.Blocked() {
		return proposal, nil
	}
	return e.narrow(ctx, cloud, proposal, skipStale)
}

// NeedsRun reports whether there is anything to send or to record. An undo is recorded even if it
// sends nothing, so that it is not done again later.
func (p *Proposal) NeedsRun() bool {
	return len(p.whole.Changes) > 0 || p.whole.Undoes != ""
}

// IsPart reports whether the proposal is only the rest of a plan, and so cannot be stored as one.
func (p *Proposal) IsPart() bool { return p.resumed != nil || len(p.settled) > 0 }

// Resumes gives the run that the proposal continues, or nil.
func (p *Proposal) Resumes() *core.Run { return p.resumed }

// BringsBack reports whether a VM is waiting for this proposal to start it again.
func (p *Proposal) BringsBack() bool {
	return p.resumed != nil && slices.ContainsFunc(p.whole.Changes, p.resumed.MayHaveStranded)
}

// narrow refuses a proposal that has drifted or, with skipStale, gives what is left of it.
func (e *Engine) narrow(ctx context.Context, cloud Cloud, p *Proposal, skipStale bool) (*Proposal, error) {
	found, err := e.drifts(ctx, cloud, p.Plan)
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0 && !skipStale:
		return nil, &StaleError{found}
	}
	return p.without(found, core.StepLeftOut), nil
}

// without leaves objects out, but for the steps that bring back a VM which the run has disrupted.
func (p *Proposal) without(drifts []Drift, status core.StepStatus) *Proposal {
	narrowed, plan := *p, *p.Plan
	narrowed.Plan, narrowed.settled = &plan, slices.Clip(p.settled)
	plan.Changes, plan.Findings = []core.Change{}, slices.Clip(plan.Findings)
	reasons := map[core.Ref]string{}
	for _, drift := range drifts {
		reasons[drift.Object] = drift.Detail
	}
	for _, change := range p.Plan.Changes {
		if reason := reasons[change.Object]; reason != "" {
			kept := narrowed.leaveOut(change, core.StepResult{Status: status, Message: reason})
			if len(kept) < len(change.Steps) {
				plan.Findings = append(plan.Findings, core.Finding{Code: core.CodeLeftOut, Severity: core.Warning, Object: change.Object, Message: reason + "."})
			}
			change.Steps = kept
		}
		if len(change.Steps) > 0 {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return &narrowed
}

func (p *Proposal) leaveOut(change core.Change, result core.StepResult) (kept []core.Step) {
	shutdownLeftOut := false
	for _, step := range change.Steps {
		from, to, _ := step.Transition()
		// Without the shutdown, the start after it has nothing to take back.
		needed := p.midway[change.Object.Key()] && step.When == core.Always && (!shutdownLeftOut || to != core.Running)
		followsKept := len(kept) > 0 && (step.When == core.OnTimeout || step.When == core.AfterStep && kept[len(kept)-1].ID == step.ID-1)
		if step.After = nil; needed || followsKept {
			kept = append(kept, step)
			continue
		}
		shutdownLeftOut = shutdownLeftOut || from == core.Running
		if p.hasOutcome(step) {
			continue
		}
		p.settle(change.Object, step, result)
		result = core.StepResult{Status: core.StepLeftOut}
	}
	return kept
}

// hasOutcome reports whether the resumed run has seen a step succeed or fail. Leaving it out now does not change that.
func (p *Proposal) hasOutcome(step core.Step) bool {
	if p.resumed == nil {
		return false
	}
	status := p.resumed.Results[step.ID].Status
	return status == core.StepSucceeded || status == core.StepSuperseded || status == core.StepFailed
}

func (p *Proposal) settle(object core.Ref, step core.Step, result core.StepResult) {
	if result.Step = step.ID; step.Op == core.OpCreate && result.Status == core.StepSucceeded {
		result.Made = &object.ID
	}
	p.settled = append(p.settled, core.Event{Object: object, Step: step, Result: &result})
}
