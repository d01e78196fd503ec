package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
)

// WindowError refuses a run at that time.
type WindowError string

func (e WindowError) Error() string { return string(e) }

// fitInto gives a new plan its window, and says how long it will take if that is of interest.
func (s Session) fitInto(ctx context.Context, plan *core.Plan, window core.Window) error {
	plan.Window = window
	return s.Estimate(ctx, plan)
}

// Estimate gives a plan the findings about how long it takes, in place of any that it has.
func (s Session) Estimate(ctx context.Context, plan *core.Plan) error {
	window := plan.Window
	plan.Findings = slices.DeleteFunc(plan.Findings, func(f core.Finding) bool {
		return f.Code == core.CodeDuration || f.Code == core.CodeWillNotFit
	})
	if len(plan.Changes) == 0 || window.IsZero() && len(plan.Schedules()) == 0 {
		return nil
	}
	timings, err := s.store.Timings(ctx, plan.Cloud)
	estimate := plan.Estimate(timings, DefaultParallelism)
	length := core.Duration(max(estimate.Length.Round(time.Second), time.Second))
	add := func(problem *core.Problem, severity core.Severity) {
		plan.Findings = append(plan.Findings, problem.About(core.Ref{}, severity))
	}
	if len(estimate.Unknown) == 0 {
		add(msgTakesAbout.With(length), core.Note)
	} else if !window.IsZero() {
		add(msgTakesAtLeast.With(length, core.Some(kind.Strings(estimate.Unknown))), core.Note)
	}
	room := window.Until.Sub(window.Within(core.Window{At: time.Now()}).At)
	if !window.Until.IsZero() && estimate.Length > room {
		add(msgWillNotFit.With(core.Duration(room.Round(time.Second))), core.Warning)
	}
	return err
}

// windowFor gives the window of a run: that of its plan, narrowed by the one that is asked for now. A resume may go
// beyond the plan's window, unless that would get around a review.
func (s Session) windowFor(ctx context.Context, p *Proposal, asked core.Window) (core.Window, error) {
	planned := p.Whole().Window
	window := planned.Within(asked)
	if p.Resumes() != nil && !planned.IsZero() {
		isBound, err := s.isBoundByReview(ctx, p.Whole())
		switch {
		case err != nil:
			return asked, err
		case !isBound:
			planned = core.Window{}
			window = asked
		case !planned.HasEnded():
		case p.BringsBack():
			// That is all that a run does after its window.
			return planned, nil
		default:
			return window, ReviewError("the approval was for a window that has ended, so only an admin other than " +
				"the plan's author can resume it")
		}
	}
	switch {
	case planned.HasEnded():
		return window, WindowError(
			fmt.Sprintf("the plan's window ended at %s, so it needs a new plan", core.Moment(planned.Until)))
	case !window.Until.IsZero() && !window.Until.After(window.At), !asked.At.IsZero() && !window.At.Equal(asked.At),
		!asked.Until.IsZero() && !window.Until.Equal(asked.Until):
		return window, WindowError(fmt.Sprintf("the plan may run only %s; another window needs a new plan", planned))
	case window.At.After(time.Now()) && p.BringsBack():
		return window, WindowError("a VM that the run has stopped is still off, so the resume cannot wait")
	}
	return window, nil
}

// MayApplyIn is MayApply for a window that is asked for.
func (s Session) MayApplyIn(ctx context.Context, p *Proposal, asked core.Window) (window core.Window, err error) {
	if err := s.mayApplyAtAll(ctx, p); err != nil {
		return window, err
	}
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return window, err
	}
	window, err = s.windowFor(ctx, p, asked)
	if expires := site.Caller.Expires; err == nil && !expires.IsZero() && expires.Before(window.At) {
		err = WindowError(fmt.Sprintf(
			"your login token ends at %s, before the window starts; sign in with one that lasts", core.Moment(expires)))
	}
	return window, err
}

// isBoundByReview reports whether a plan has been approved, and the caller could not have approved it.
func (s Session) isBoundByReview(ctx context.Context, plan *core.Plan) (bool, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return false, err
	}
	found, err := s.store.SavedPlans(ctx, core.SavedPlanFilter{ID: plan.ID, Limit: 1})
	if err != nil || len(found) == 0 {
		return false, err
	}
	return found[0].Has(core.Approved) && (!site.Caller.IsAdmin() || isAuthorOf(site.Caller, found[0])), nil
}

var (
	msgTakesAbout = core.DefineProblem(core.CodeDuration, "app.takes-about",
		"it takes about %s, by the timings in this history.", "")
	msgTakesAtLeast = core.DefineProblem(core.CodeDuration, "app.takes-at-least",
		"it takes at least %s; this history has no timing yet for %s.", "")
	msgWillNotFit = core.DefineProblem(core.CodeWillNotFit, "app.will-not-fit",
		"it will not fit its window of %s. What is not begun by then can be resumed.",
		"Give it a longer window, or larger batches.")
)
