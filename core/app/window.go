package app

import (
	"context"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// fitInto gives a new plan its window, and says how long it will take if that is of interest.
func (s Session) fitInto(ctx context.Context, p *plan.Plan, window plan.Window) error {
	p.Window = window
	if window.HasEnded() && len(p.Changes) > 0 {
		problem := msgWindowEnded.With(plan.Moment(window.Until))
		p.Findings = append(p.Findings, problem.About(core.Ref{}, core.Blocker))
		return nil
	}
	return s.estimate(ctx, p)
}

// Estimate gives the findings that a proposal's plan has in another window.
func (s Session) Estimate(ctx context.Context, p *Proposal, window plan.Window) ([]core.Finding, error) {
	moved := p.Plan.Copy()
	moved.Window = window
	err := s.estimate(ctx, moved)
	return moved.Findings, err
}

// estimate gives a plan the findings about how long it takes, in place of any that it has.
func (s Session) estimate(ctx context.Context, p *plan.Plan) error {
	window := p.Window
	p.Findings = slices.DeleteFunc(p.Findings, func(f core.Finding) bool {
		return f.Code == core.CodeDuration || f.Code == core.CodeWillNotFit
	})
	if len(p.Changes) == 0 || window.IsZero() && len(p.Schedules()) == 0 {
		return nil
	}
	timings, err := s.store.Timings(ctx, p.Cloud)
	estimate := p.Estimate(timings, DefaultParallelism)
	length := value.Duration(max(estimate.Length.Round(time.Second), time.Second))
	add := func(problem *core.FindingText, severity core.Severity) {
		p.Findings = append(p.Findings, problem.About(core.Ref{}, severity))
	}
	if len(estimate.Unknown) == 0 {
		add(msgTakesAbout.With(length), core.Note)
	} else if !window.IsZero() {
		add(msgTakesAtLeast.With(length, core.Some(kind.Strings(estimate.Unknown))), core.Note)
	}
	room := window.Until.Sub(window.Within(plan.Window{At: time.Now()}).At)
	if !window.Until.IsZero() && estimate.Length > room {
		add(msgWillNotFit.With(value.Duration(room.Round(time.Second))), core.Warning)
	}
	return err
}

var (
	msgWindowEnded = core.DefineFinding(core.CodeWindowEnded, "app.window-ended",
		"its window ended at %s.", "Give it a new window, or empty both times to let it run at any time.")
	msgTakesAbout = core.DefineFinding(core.CodeDuration, "app.takes-about",
		"it takes about %s, by the timings in this history.", "")
	msgTakesAtLeast = core.DefineFinding(core.CodeDuration, "app.takes-at-least",
		"it takes at least %s; this history has no timing yet for %s.", "")
	msgWillNotFit = core.DefineFinding(core.CodeWillNotFit, "app.will-not-fit",
		"it will not fit its window of %s. What is not begun by then can be resumed.",
		"Give it a longer window, or larger batches.")
)
