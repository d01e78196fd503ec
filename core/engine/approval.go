package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/planfile"
)

// Reviews says what bearing the reviews of saved plans have on Apply.
type Reviews uint8

// The policies.
const (
	// ReviewsHeeded refuses a plan that has been rejected, or has been submitted and not yet approved.
	ReviewsHeeded Reviews = iota
	// ReviewsRequired refuses every plan that no admin but its author has approved.
	ReviewsRequired
)

// MaxComment is the most characters that a review's comment may have.
const MaxComment = 2000

// ReviewError is a refusal by the rules of review.
type ReviewError string

func (e ReviewError) Error() string { return string(e) }

// MayDecide gives the reason why the caller cannot make that decision now, or nil. An author may reject, to withdraw.
func MayDecide(caller core.Caller, saved *core.SavedPlan, decision core.Decision) error {
	isAuthor := caller.ID == saved.Author.ID || slices.ContainsFunc(saved.Reviews, func(r core.Review) bool { return r.Decision == core.Submitted && r.By.ID == caller.ID })
	switch {
	case !saved.Runnable:
		return ReviewError("a plan that cannot run is not reviewed")
	case saved.Has(core.Rejected):
		return ReviewError("the plan has been rejected; make a new one")
	case saved.Has(core.Approved) && saved.Run != "":
		return ReviewError("the plan has been applied, and its approval stands for a resume")
	case saved.Has(decision):
		return ReviewError(fmt.Sprintf("the plan has already been %s", decision))
	// A run that needs resuming cannot wait for its author.
	case decision == core.Submitted && !isAuthor && (saved.Run == "" || !caller.IsAdmin()):
		return ReviewError("only its author submits a plan")
	case decision == core.Submitted:
		return nil
	case !saved.Has(core.Submitted):
		return ReviewError("the plan has not been submitted for review")
	case decision == core.Approved && isAuthor:
		return ReviewError("nobody approves their own plan")
	case !caller.IsAdmin() && !isAuthor:
		return ReviewError("only an admin reviews a plan")
	case decision != core.Approved && decision != core.Rejected:
		return ReviewError("a plan is submitted, approved or rejected")
	}
	return nil
}

// Decide records the caller's decision on the plan that they have seen with that digest.
func (e *Engine) Decide(ctx context.Context, cloud Cloud, id core.PlanID, digest string, decision core.Decision, comment string) error {
	site, err := cloud.Site(ctx)
	if err != nil {
		return err
	}
	saved, err := e.SavedPlan(ctx, cloud, id)
	if err != nil {
		return err
	}
	if err := MayDecide(site.Caller, saved, decision); err != nil {
		return err
	}
	switch comment = strings.TrimSpace(comment); {
	case digest != saved.Digest:
		return ReviewError("that is not this plan's digest")
	case decision == core.Rejected && comment == "":
		return ReviewError("a rejection needs a comment that says why")
	case utf8.RuneCountInString(comment) > MaxComment:
		return ReviewError(fmt.Sprintf("a comment may have %d characters", MaxComment))
	}
	return e.store.AddReview(ctx, id, core.Review{Decision: decision, Digest: digest, By: site.Caller.Named, Comment: comment, At: time.Now().UTC()})
}

// MayApply gives the reason why reviews hold a plan back, or nil. A plan that was never saved has the zero SavedPlan.
func (e *Engine) MayApply(saved *core.SavedPlan) error {
	switch {
	case saved.Has(core.Rejected):
		return ReviewError("the plan has been rejected")
	case !saved.Has(core.Approved) && (e.Reviews == ReviewsRequired || saved.Has(core.Submitted)):
		return ReviewError("the plan needs the approval of an admin other than its author")
	}
	return nil
}

// CheckApproval is MayApply for the very steps of a proposal. A resume goes by its run's plan.
func (e *Engine) CheckApproval(ctx context.Context, proposal *Proposal) error {
	savedPlans, err := e.store.SavedPlans(ctx, core.SavedPlanFilter{ID: proposal.whole.ID, Limit: 1})
	if err != nil {
		return err
	}
	if len(savedPlans) == 0 {
		return e.MayApply(&core.SavedPlan{})
	}
	digest, err := planfile.Digest(proposal.whole)
	if err != nil {
		return err
	}
	if savedPlans[0].Digest != digest {
		return e.MayApply(&core.SavedPlan{})
	}
	return e.MayApply(savedPlans[0])
}
