package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
)

// admission is all that decides, beside the run's status and the cloud, whether an attempt may begin and when.
// It is read anew before each move that lets a run write.
type admission struct {
	now    time.Time
	caller core.Caller
	// needs are the approvals that a verdict has just asked for, beside those that are saved with the plan.
	needs []history.Need

	// planned is the window in the plan, and digest that plan's.
	planned plan.Window
	digest  func() (string, error)
	// saved is nil for a plan that is not in the history.
	saved *history.SavedPlan
	// losesVote says that the caller gives its secrets, so that their own approval does not count for a policy.
	losesVote bool

	// resumed is nil for a first attempt. bringsBack says that a VM which it has stopped is still off.
	resumed    *history.Run
	bringsBack bool
}

func (s Session) admissionOf(ctx context.Context, p *Proposal) (admission, error) {
	a, err := s.admissionOfPlan(ctx, p.job.Whole())
	a.resumed = p.Resumes
	a.bringsBack = p.BringsBack
	if a.losesVote = a.saved != nil && a.saved.NeedsMoreThanAnAdmin() && p.takesSecrets(a.saved); a.losesVote {
		a.saved.Contributors = append(a.saved.Contributors, a.caller.ID)
	}
	return a, err
}

func (s Session) admissionOfPlan(ctx context.Context, whole *plan.Plan) (admission, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return admission{}, err
	}
	a := admission{
		now:     time.Now(),
		caller:  site.Caller,
		planned: whole.Window,
		digest:  func() (string, error) { return planfile.Digest(whole) },
	}
	if s.Queue != nil {
		// The run has a token of its own.
		a.caller.Expires = time.Time{}
	}
	if a.saved, err = s.savedAs(ctx, whole.ID); err != nil {
		return a, err
	}
	return a, a.checkIsSaved()
}

// checkIsSaved keeps a file from using up a plan in review, or from getting its sealed secrets, by having its id.
func (a admission) checkIsSaved() error {
	switch {
	case a.saved == nil:
		return nil
	case a.saved.IsOperators && !a.caller.IsAdmin() && !isAuthorOf(a.caller, a.saved):
		return errIDTaken
	case !a.saved.IsOperators && (a.caller.IsAdmin() || !a.saved.Has(history.Submitted)):
		return nil
	}
	digest, err := a.digest()
	if err == nil && digest != a.saved.Digest {
		return errIDTaken
	}
	return err
}

const errIDTaken = ReviewError("a plan with its id is here already, from another user or with other steps; plan again")

// savedAs gives the saved plan of an id, or nil. The caller may not be one who sees it.
func (a *App) savedAs(ctx context.Context, id core.PlanID) (*history.SavedPlan, error) {
	found, err := a.store.SavedPlans(ctx, history.SavedPlanFilter{ID: id, Limit: 1})
	return cmp.Or(found...), err
}

// errNeedsApproval is the cause of each refusal that further approvals would lift.
var errNeedsApproval = errors.New("the plan needs approval")

// unapproved refuses a plan that lacks approvals.
func unapproved(lacking []history.Need, isSubmitted bool) error {
	text := "the plan needs " + history.NeedsText(lacking)
	if slices.Equal(lacking, []history.Need{history.AdminApproval}) {
		text = "the plan needs the approval of an admin other than its author"
	}
	if !isSubmitted {
		text += "; submit it for review"
	}
	return lackOfApproval{ReviewError(text)}
}

type lackOfApproval struct{ ReviewError }

func (e lackOfApproval) Unwrap() []error { return []error{e.ReviewError, errNeedsApproval} }

// checkApproval gives the reason why reviews hold the plan back, or nil. An approval is for the very steps that were
// saved. A rejection, or a review that is waited for, also holds back a file that has the plan's id and another digest.
func (a admission) checkApproval() error {
	if a.saved == nil && len(a.needs) > 0 {
		return unapproved(a.needs, false)
	}
	if a.saved == nil {
		return nil
	}
	saved := *a.saved
	saved.Needs = history.MergeNeeds(saved.Needs, a.needs)
	switch {
	case saved.IsClosed():
		return ReviewError(fmt.Sprintf("the plan has been %s", closedAs(&saved)))
	case a.isBoundByReview() && isCancelledByReviewer(&saved):
		return ReviewError(fmt.Sprintf("%s cancelled the run before its first write, which took the approval back; "+
			"submit a new plan", saved.Outcome.CancelledBy.User))
	case len(a.needs) == 0 && !saved.Has(history.Submitted):
		return nil
	case !saved.IsApproved():
		return unapproved(saved.Lacking(), saved.Has(history.Submitted))
	case len(a.needs) == 0:
		return nil
	}
	digest, err := a.digest()
	if err == nil && digest != saved.Digest {
		return unapproved(saved.Needs, true)
	}
	return err
}

// isBoundByReview reports whether the plan has been approved, and the caller could not have approved it.
func (a admission) isBoundByReview() bool {
	return a.saved != nil && a.saved.Has(history.Approved) &&
		(!a.caller.IsAdmin() || isAuthorOf(a.caller, a.saved) || a.saved.NeedsMoreThanAnAdmin())
}

func isCancelledByReviewer(saved *history.SavedPlan) bool {
	by := saved.Outcome.CancelledBy
	if by == nil || by.User == "" || saved.Outcome.HasWritten {
		return false
	}
	return !isAuthorOf(core.Caller{Named: core.Named{ID: by.UserID}}, saved)
}

// WindowError refuses a run at that time.
type WindowError string

func (e WindowError) Error() string { return string(e) }

// window gives that of the attempt: the plan's, narrowed by the one that is asked for now. A resume keeps the window
// of the attempt before it. It may go beyond the plan's window, unless that would get around a review.
func (a admission) window(asked plan.Window) (plan.Window, error) {
	limit := a.planned
	wanted := asked
	if a.resumed != nil {
		wanted = a.keepingFormer(asked)
		switch {
		case !a.isBoundByReview():
			limit = plan.Window{}
		case !a.hasEnded(limit):
		case a.bringsBack:
			// That is all that a run does after its window.
			return limit, nil
		default:
			return limit, ReviewError("the approval was for a window that has ended, so only an admin other than " +
				"the plan's author can resume it")
		}
	}
	window := limit.Within(wanted)
	isEmpty := !window.Until.IsZero() && !window.Until.After(window.At)
	switch {
	case a.hasEnded(limit):
		return window, WindowError(
			fmt.Sprintf("the plan's window ended at %s, so it needs a new plan", plan.Moment(limit.Until)))
	case isEmpty && limit.IsZero():
		return window, WindowError(fmt.Sprintf("the run waits until %s; give its window a new start too, "+
			"such as 0s for now", plan.Moment(window.At)))
	case isEmpty,
		!asked.At.IsZero() && !window.At.Equal(asked.At),
		!asked.Until.IsZero() && !window.Until.Equal(asked.Until):
		return window, WindowError(fmt.Sprintf("the plan may run only %s; another window needs a new plan", limit))
	case window.At.After(a.now) && a.bringsBack:
		return window, WindowError("a VM that the run has stopped is still off, so the resume cannot wait")
	case !a.caller.Expires.IsZero() && a.caller.Expires.Before(window.At):
		return window, WindowError(fmt.Sprintf("your login token ends at %s, before the window starts; "+
			"sign in with one that lasts", plan.Moment(a.caller.Expires)))
	}
	return window, nil
}

// keepingFormer fills in what is not asked for from the window of the last attempt. A new start makes a new window.
func (a admission) keepingFormer(asked plan.Window) plan.Window {
	former := a.resumed.LastAttempt().Window
	if a.hasEnded(former) || !asked.At.IsZero() {
		return asked
	}
	if former.At.After(a.now) {
		asked.At = former.At
	}
	asked.Until = cmp.Or(asked.Until, former.Until)
	return asked
}

func (a admission) hasEnded(window plan.Window) bool {
	return !window.Until.IsZero() && !a.now.Before(window.Until)
}

// basis is how far a run had come when its undo or its resume was planned. The zero basis is that of any other plan.
type basis struct {
	Run      core.RunID
	Attempts int
}

func basisOf(run *history.Run) basis { return basis{run.ID, run.AttemptCount()} }

// holds reports whether nobody else has resumed or undone the run since. own is the run that relies on the basis, or
// nil if that has not been set going. Its attempt is in the history already if it has waited for its window.
func (b basis) holds(now, own *history.Run) bool {
	others := *now
	if own != nil {
		isOwn := func(undo history.UndoRun) bool { return undo.Run == own.ID }
		others.Undos = slices.DeleteFunc(slices.Clone(now.Undos), isOwn)
		if own.ID == now.ID && len(now.Attempts) == len(own.Attempts) {
			others.Attempts = now.Attempts[:len(now.Attempts)-1]
		}
	}
	return basisOf(&others) == b
}

// checkBasis refuses an undo or a resume if another has gone ahead since it was planned.
func (a *App) checkBasis(ctx context.Context, then basis, own *history.Run) error {
	if then.Run == "" {
		return nil
	}
	now, err := a.store.Runs(ctx, history.RunFilter{ID: then.Run})
	if err == nil && (len(now) != 1 || !then.holds(now[0], own)) {
		return fmt.Errorf("run %s has been resumed or undone meanwhile, so nothing was written", then.Run)
	}
	return err
}
