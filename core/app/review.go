package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// MaxComment is the most characters that a review's comment may have.
const MaxComment = 2000

// ReviewError is a refusal by the rules of review.
type ReviewError string

func (e ReviewError) Error() string { return string(e) }

// MayDecide gives the reason why the caller cannot make that decision now, or nil.
func MayDecide(caller core.Caller, saved *history.SavedPlan, decision history.Decision) error {
	isAuthor := isAuthorOf(caller, saved)
	switch {
	case !saved.Runnable:
		return ReviewError("a plan that cannot run is not reviewed")
	case saved.IsClosed():
		return ReviewError(fmt.Sprintf("the plan has been %s; make a new one", closedAs(saved)))
	case saved.HasExpired() && (decision == history.Submitted || decision == history.Approved):
		return ReviewError(fmt.Sprintf("the plan's window ended at %s; make a new plan", plan.Moment(saved.WindowEnd)))
	case saved.Has(history.Approved) && saved.HasBegunToWrite():
		return ReviewError("the plan has been applied, and its approval stands for a resume")
	case saved.Has(decision):
		return ReviewError(fmt.Sprintf("the plan has already been %s", decision))
	// A run that needs resuming cannot wait for its author.
	case decision == history.Submitted && !isAuthor && (saved.Run == "" || !caller.IsAdmin()):
		return ReviewError("only its author submits a plan")
	case decision == history.Submitted:
		return nil
	case !saved.Has(history.Submitted):
		return ReviewError("the plan has not been submitted for review")
	case decision == history.Withdrawn && !isAuthor:
		return ReviewError("only its author withdraws a plan")
	case decision == history.Withdrawn:
		return nil
	case decision != history.Approved && decision != history.Rejected:
		return ReviewError("a plan is submitted, withdrawn, approved or rejected")
	case isAuthor && decision == history.Approved:
		return ReviewError("nobody approves their own plan")
	case isAuthor:
		return ReviewError("an author does not reject their own plan, but can withdraw it")
	case !caller.IsAdmin():
		return ReviewError("only an admin reviews a plan")
	}
	return nil
}

// isAuthorOf also holds for whoever has submitted the plan.
func isAuthorOf(caller core.Caller, saved *history.SavedPlan) bool {
	isOwnSubmission := func(r history.Review) bool { return r.Decision == history.Submitted && r.By.ID == caller.ID }
	return caller.ID == saved.Author.ID || slices.ContainsFunc(saved.Reviews, isOwnSubmission)
}

func closedAs(saved *history.SavedPlan) history.Decision {
	switch {
	case saved.Has(history.Rejected):
		return history.Rejected
	case saved.Has(history.Replaced):
		return history.Replaced
	}
	return history.Withdrawn
}

// Decide records the caller's decision on the plan that they have seen with that digest.
func (s Session) Decide(
	ctx context.Context, id core.PlanID, digest string, decision history.Decision, comment string,
) error {
	if s.ReadOnly {
		return ErrReadOnly
	}
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return err
	}
	saved, err := SavedPlan(ctx, s, id)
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
	case decision == history.Rejected && comment == "":
		return ReviewError("a rejection needs a comment that says why")
	case utf8.RuneCountInString(comment) > MaxComment:
		return ReviewError(fmt.Sprintf("a comment may have %d characters", MaxComment))
	}
	review := history.Review{
		Decision: decision,
		Digest:   digest,
		By:       site.Caller.Named,
		Comment:  comment,
		At:       time.Now().UTC(),
	}
	err = s.addReview(ctx, site.Caller, saved, review)
	if err == nil && decision == history.Submitted {
		s.notify(Notice{Submitted: saved})
	}
	return err
}

// addReview also cancels the run that waits for its window, if the review closes its plan.
func (s Session) addReview(
	ctx context.Context, caller core.Caller, saved *history.SavedPlan, review history.Review,
) error {
	if err := s.store.AddReview(ctx, saved.ID, review); err != nil {
		return err
	}
	saved.Reviews = append(saved.Reviews, review)
	if !saved.IsClosed() || saved.Outcome.Status != history.RunWaiting {
		return nil
	}
	return s.store.AddSignal(ctx, saved.Run, history.Signal{Kind: history.SignalCancel,
		Actor: history.ActorOf(caller, s.from())})
}
