package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"oneplan/core"
)

// MaxComment is the most characters that a review's comment may have.
const MaxComment = 2000

// ReviewError is a refusal by the rules of review.
type ReviewError string

func (e ReviewError) Error() string { return string(e) }

// MayDecide gives the reason why the caller cannot make that decision now, or nil.
func MayDecide(caller core.Caller, saved *core.SavedPlan, decision core.Decision) error {
	isAuthor := isAuthorOf(caller, saved)
	switch {
	case !saved.Runnable:
		return ReviewError("a plan that cannot run is not reviewed")
	case saved.IsClosed():
		return ReviewError(fmt.Sprintf("the plan has been %s; make a new one", closedAs(saved)))
	case saved.HasExpired() && (decision == core.Submitted || decision == core.Approved):
		return ReviewError(fmt.Sprintf("the plan's window ended at %s; make a new plan", core.Moment(saved.WindowEnd)))
	case saved.Has(core.Approved) && saved.HasBegunToWrite():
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
	case decision == core.Withdrawn && !isAuthor:
		return ReviewError("only its author withdraws a plan")
	case decision == core.Withdrawn:
		return nil
	case decision != core.Approved && decision != core.Rejected:
		return ReviewError("a plan is submitted, withdrawn, approved or rejected")
	case isAuthor && decision == core.Approved:
		return ReviewError("nobody approves their own plan")
	case isAuthor:
		return ReviewError("an author does not reject their own plan, but can withdraw it")
	case !caller.IsAdmin():
		return ReviewError("only an admin reviews a plan")
	}
	return nil
}

// isAuthorOf also holds for whoever has submitted the plan.
func isAuthorOf(caller core.Caller, saved *core.SavedPlan) bool {
	isOwnSubmission := func(r core.Review) bool { return r.Decision == core.Submitted && r.By.ID == caller.ID }
	return caller.ID == saved.Author.ID || slices.ContainsFunc(saved.Reviews, isOwnSubmission)
}

func closedAs(saved *core.SavedPlan) core.Decision {
	switch {
	case saved.Has(core.Rejected):
		return core.Rejected
	case saved.Has(core.Replaced):
		return core.Replaced
	}
	return core.Withdrawn
}

// Decide records the caller's decision on the plan that they have seen with that digest.
func (s Session) Decide(
	ctx context.Context, id core.PlanID, digest string, decision core.Decision, comment string,
) error {
	if s.ReadOnly {
		return ErrReadOnly
	}
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return err
	}
	saved, err := s.SavedPlan(ctx, id)
	if err != nil {
		return err
	}
	if err := MayDecide(site.Caller, saved, decision); err != nil {
		return err
	}
	comment = strings.TrimSpace(comment)
	switch {
	case digest != saved.Digest:
		return ReviewError("that is not this plan's digest")
	case decision == core.Rejected && comment == "":
		return ReviewError("a rejection needs a comment that says why")
	case utf8.RuneCountInString(comment) > MaxComment:
		return ReviewError(fmt.Sprintf("a comment may have %d characters", MaxComment))
	}
	review := core.Review{
		Decision: decision,
		Digest:   digest,
		By:       site.Caller.Named,
		Comment:  comment,
		At:       time.Now().UTC(),
	}
	err = s.addReview(ctx, site.Caller, saved, review)
	if err == nil && decision == core.Submitted {
		s.notify(Notice{Submitted: saved})
	}
	return err
}

// addReview also cancels the run that waits for its window, if the review closes its plan.
func (s Session) addReview(ctx context.Context, caller core.Caller, saved *core.SavedPlan, review core.Review) error {
	if err := s.store.AddReview(ctx, saved.ID, review); err != nil {
		return err
	}
	saved.Reviews = append(saved.Reviews, review)
	if !saved.IsClosed() || saved.Outcome.Status != core.RunWaiting {
		return nil
	}
	return s.store.AddSignal(ctx, saved.Run, core.Signal{Kind: core.SignalCancel, Actor: core.ActorOf(caller, s.From)})
}
