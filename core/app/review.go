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
	case saved.IsApproved() && saved.HasBegunToWrite():
		return ReviewError("the plan has been applied, and its approval stands for a resume")
	case decision == history.Approved && hasApproved(caller, saved):
		return ReviewError("you have already approved the plan, and each person counts once")
	case saved.Has(decision) && (decision != history.Approved || saved.IsApproved()):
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
	case saved.IsContributor(caller.ID) && decision == history.Approved:
		return ReviewError("you have made the plan that this one replaces, or given its secrets, so others approve it")
	case isAuthor:
		return ReviewError("an author does not reject their own plan, but can withdraw it")
	case decision == history.Rejected && (caller.IsAdmin() || len(approverGroupsOf(caller, saved.AllNeeds())) > 0):
	case !saved.NeedsMoreThanAnAdmin() && !caller.IsAdmin():
		return ReviewError("only an admin reviews a plan")
	case len(approverGroupsOf(caller, saved.Lacking())) == 0:
		return ReviewError("the plan needs " + history.NeedsText(saved.Lacking()) + ", and you are in no such group")
	}
	return nil
}

func hasApproved(caller core.Caller, saved *history.SavedPlan) bool {
	return !saved.IsApproved() && slices.ContainsFunc(saved.Reviews, func(r history.Review) bool {
		return r.Decision == history.Approved && r.By.ID == caller.ID
	})
}

// approverGroupsOf gives those of the caller's groups whose approval is needed.
func approverGroupsOf(caller core.Caller, needs []history.Need) (groups []string) {
	for _, need := range needs {
		if slices.Contains(caller.GroupNames, need.Approvers) || need.Approvers == history.Admins && caller.IsAdmin() {
			groups = append(groups, need.Approvers)
		}
	}
	return core.Distinct(groups)
}

// isAuthorOf also holds for whoever has submitted the plan.
func isAuthorOf(caller core.Caller, saved *history.SavedPlan) bool {
	isOwnSubmission := func(r history.Review) bool { return r.Decision == history.Submitted && r.By.ID == caller.ID }
	return caller.ID == saved.Author.ID || slices.ContainsFunc(saved.Reviews, isOwnSubmission)
}

// isOnlyApprover reports whether a caller sees a plan only because a policy asks for their group's approval.
func isOnlyApprover(caller core.Caller, saved *history.SavedPlan) bool {
	return !caller.IsAdmin() && !isAuthorOf(caller, saved)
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
	if decision == history.Approved {
		if review.Groups, err = s.groupsOf(ctx, site.Caller.ID); err != nil {
			return err
		}
		// What the session knows of the caller can be old.
		site.Caller.GroupNames = review.Groups
		if err := MayDecide(site.Caller, saved, decision); err != nil {
			return err
		}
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
	if !saved.IsClosed() {
		return nil
	}
	if err := s.eraseSecrets(ctx); err != nil || saved.Outcome.Status != history.RunWaiting {
		return err
	}
	return s.store.AddSignal(ctx, saved.Run, history.Signal{Kind: history.SignalCancel,
		Actor: history.ActorOf(caller, s.from())})
}

// LeavesSecretsOpen reports whether whoever applies a plan chooses the values that its reviewers see as (secret).
// The plan must have its steps.
func LeavesSecretsOpen(saved *history.SavedPlan) bool {
	return !saved.IsOperators && slices.ContainsFunc(saved.Plan.Changes, plan.Change.HasSecrets)
}
