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

// Reviews says what bearing the reviews of filed plans have on Apply.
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
func MayDecide(caller core.Caller, filing *core.Filing, decision core.Decision) error {
	isAuthor := caller.ID == filing.Author.ID || slices.ContainsFunc(filing.Reviews, func(r core.Review) bool { return r.Decision == core.Submitted && r.By.ID == caller.ID })
	switch {
	case !filing.Runnable:
		return ReviewError("a plan that cannot run is not reviewed")
	case filing.Has(core.Rejected):
		return ReviewError("the plan has been rejected; make a new one")
	case filing.Has(core.Approved) && filing.Run != "":
		return ReviewError("the plan has been applied, and its approval stands for a resume")
	case filing.Has(decision):
		return ReviewError(fmt.Sprintf("the plan has already been %s", decision))
	// A run that needs resuming cannot wait for its author.
	case decision == core.Submitted && !isAuthor && (filing.Run == "" || !caller.IsAdmin()):
		return ReviewError("only its author submits a plan")
	case decision == core.Submitted:
		return nil
	case !filing.Has(core.Submitted):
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
	filing, err := e.Filing(ctx, cloud, id)
	if err != nil {
		return err
	}
	if err := MayDecide(site.Caller, filing, decision); err != nil {
		return err
	}
	switch comment = strings.TrimSpace(comment); {
	case digest != filing.Digest:
		return ReviewError("that is not this plan's digest")
	case decision == core.Rejected && comment == "":
		return ReviewError("a rejection needs a comment that says why")
	case utf8.RuneCountInString(comment) > MaxComment:
		return ReviewError(fmt.Sprintf("a comment may have %d characters", MaxComment))
	}
	return e.store.AddReview(ctx, id, core.Review{Decision: decision, Digest: digest, By: site.Caller.Named, Comment: comment, At: time.Now().UTC()})
}

// MayApply gives the reason why reviews hold a plan back, or nil. A plan that was never filed has the zero filing.
func (e *Engine) MayApply(filing *core.Filing) error {
	switch {
	case filing.Has(core.Rejected):
		return ReviewError("the plan has been rejected")
	case !filing.Has(core.Approved) && (e.Reviews == ReviewsRequired || filing.Has(core.Submitted)):
		return ReviewError("the plan needs the approval of an admin other than its author")
	}
	return nil
}

// CheckApproval is MayApply for the very steps of a proposal. A resume goes by its run's plan.
func (e *Engine) CheckApproval(ctx context.Context, proposal *Proposal) error {
	filings, err := e.store.Filings(ctx, core.FilingFilter{ID: proposal.whole.ID, Limit: 1})
	if err != nil {
		return err
	}
	if len(filings) == 0 {
		return e.MayApply(&core.Filing{})
	}
	digest, err := planfile.Digest(proposal.whole)
	if err != nil {
		return err
	}
	if filings[0].Digest != digest {
		return e.MayApply(&core.Filing{})
	}
	return e.MayApply(filings[0])
}
