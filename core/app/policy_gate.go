package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/policy"
)

// The policies are asked when a plan is proposed, and again under the run's lock before it writes.

// applyPolicies gives a proposal what the policies say of it now, in place of what they said before.
// A resume that they hold back still starts the VMs that its run has stopped.
func (s Session) applyPolicies(ctx context.Context, p *Proposal) error {
	v, err := s.judge(ctx, p.job.Plan, s.OwnPolicies, p.cloud)
	if err != nil {
		return err
	}
	p.cloud = nil
	p.policies = s.OwnPolicies
	p.verdict = &v
	findings := v.Findings
	if p.job.BringsBack() {
		a, err := s.admissionOf(ctx, p)
		if err != nil {
			return err
		}
		if refusal := a.refusalByPolicies(v); refusal != nil {
			why := msgOnlyBringsBack.With(refusal)
			p.job = p.job.OnlyBringingBack(why.Message.AsClause())
			p.verdict = &verdict{}
			p.onlyBringsBack = true
			findings = []core.Finding{why.About(core.Ref{}, core.Warning)}
		}
	}
	if len(findings) == 0 && !slices.ContainsFunc(p.job.Plan.Findings, policy.IsOwn) {
		return nil
	}
	if p.request == nil {
		// It is a plan that was stored, and must stay as it is.
		p.job.Plan = p.job.Plan.Copy()
	}
	p.job.Plan.Findings = append(slices.DeleteFunc(p.job.Plan.Findings, policy.IsOwn), findings...)
	return nil
}

var msgOnlyBringsBack = core.DefineFinding(core.CodePolicyNeeds, "app.only-brings-back",
	"this only starts the VMs that the run has stopped, because %s.", "Resume it again for the rest.")

// verdictOf gives what was said when the proposal was made, or else asks now.
func (s Session) verdictOf(ctx context.Context, p *Proposal) (verdict, error) {
	if p.verdict != nil {
		return *p.verdict, nil
	}
	return s.judge(ctx, p.job.Plan, s.OwnPolicies, nil)
}

// refusalByPolicies gives the reason why the plan cannot begin when its window does, or nil.
func (a admission) refusalByPolicies(v verdict) error {
	if _, err := a.withinPeriods(plan.Window{}, v.During, false); err != nil || len(v.Needs) == 0 {
		return cmp.Or(v.Denial(), err)
	}
	a.needs = v.needs
	return cmp.Or(v.Denial(), a.checkApproval())
}

// withinPeriods narrows a window to the time that the policies allow. If mayWait is set, that may be a later one.
func (a admission) withinPeriods(window plan.Window, during []policy.Restriction, mayWait bool) (plan.Window, error) {
	if len(during) == 0 {
		return window, nil
	}
	start := window.Within(plan.Window{At: a.now}).At
	allowed, isFound := policy.NextWindow(during, start)
	var rules []string
	for _, restriction := range during {
		rules = append(rules, fmt.Sprintf("the policy %s allows a run only %s", restriction.Policy, restriction.Period))
	}
	narrowed := window.Within(allowed)
	switch text := strings.Join(rules, ", and "); {
	case !isFound:
		return window, WindowError(text + ", and no time suits all of them")
	case allowed.At.Equal(start):
		narrowed.At = window.At
	case !mayWait || !narrowed.Until.After(narrowed.At):
		return window, WindowError(fmt.Sprintf("%s; the next such time is %s", text, allowed.At.Format(time.RFC3339)))
	}
	return narrowed, nil
}

// permit asks the policies about the steps of a run that are about to begin. isApproved is false for a run that has
// yet to wait for its approvals.
func (s Session) permit(ctx context.Context, whole, rest *plan.Plan, o order, isApproved bool) error {
	if o.OnlyBringsBack {
		return nil
	}
	v, err := s.judge(ctx, rest, o.Policies, nil)
	if err := cmp.Or(err, v.Denial()); err != nil {
		return err
	}
	a, err := s.admissionOfPlan(ctx, whole)
	if err != nil {
		return err
	}
	// The author of an operator's plan may have left the group, and so be no operator in this session.
	wasOperator := s.Executor != nil && a.saved != nil && a.saved.IsOperators && !a.caller.IsAdmin()
	if s.isOperator() || wasOperator {
		if err := s.checkStillOperator(ctx, a.caller); err != nil {
			return err
		}
	}
	a.needs = v.needs
	if a.saved == nil && whole.Maintains != "" {
		// A later plan of a maintenance is not saved. It was reviewed with the first, if the server asks for that.
		a.needs = v.Needs
	}
	if a.saved != nil && len(v.Needs) > 0 {
		if err := s.store.AddNeeds(ctx, a.saved.ID, v.needs); err != nil {
			return err
		}
	}
	if _, err := a.withinPeriods(plan.Window{At: o.Window.At}, v.During, false); err != nil || !isApproved {
		return err
	}
	if err := s.dropFormerApprovers(ctx, a.saved); err != nil {
		return err
	}
	return a.checkApproval()
}

// dropFormerApprovers takes from each approval the groups that its user has left since, where the caller can tell.
func (s Session) dropFormerApprovers(ctx context.Context, saved *history.SavedPlan) error {
	for i, review := range cmp.Or(saved, &history.SavedPlan{}).Reviews {
		if review.Decision != history.Approved || len(saved.Needs) == 0 {
			continue
		}
		groups, err := s.groupsOf(ctx, review.By.ID)
		if errors.Is(err, core.ErrForbidden) {
			continue
		}
		if err != nil && !errors.Is(err, core.ErrAbsent) {
			return err
		}
		hasLeft := func(group string) bool { return !slices.Contains(groups, group) }
		saved.Reviews[i].Groups = slices.DeleteFunc(review.Groups, hasLeft)
	}
	return nil
}

// restOf gives the changes that a run has not finished.
func restOf(run *history.Run) *plan.Plan {
	rest := run.Plan.Copy()
	rest.Changes = slices.DeleteFunc(rest.Changes, func(change plan.Change) bool {
		return run.Outcome(change).Status.IsGood()
	})
	return rest
}

// mayContinue asks the policies about the rest of a run that is paused.
func (s Session) mayContinue(ctx context.Context, run *history.Run) error {
	rest := restOf(run)
	saved, err := s.savedAs(ctx, run.Plan.ID)
	if err != nil || len(rest.Changes) == 0 {
		// A host that is drained gets its VMs back. The next host's plan is asked about when it starts.
		return err
	}
	// A later plan of a maintenance is not saved. It has begun with the approvals of the first.
	hasOwnApprovals := saved != nil || run.Plan.Maintains == ""
	if err := s.permit(ctx, run.Plan, rest, order{Policies: s.OwnPolicies}, hasOwnApprovals); err != nil {
		return fmt.Errorf("run %s cannot go on: %w", run.ID, err)
	}
	return nil
}

// placeAtBlocks gives what the policies say of an object the place of the first block that has its name.
func placeAtBlocks(findings []core.Finding, blocks []plan.Block) {
	places := map[core.Ref]core.Origin{}
	for _, block := range slices.Backward(blocks) {
		places[core.Ref{Kind: block.Kind, Name: block.Name}] = block.Origin
	}
	for i, finding := range findings {
		place := places[core.Ref{Kind: finding.Object.Kind.Main(), Name: finding.Object.Name}]
		if policy.IsOwn(finding) && finding.Origin.Line == 0 && place.Line > 0 {
			findings[i].Origin = place
		}
	}
}
