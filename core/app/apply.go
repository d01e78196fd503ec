package app

import (
	"cmp"
	"context"
	"fmt"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// DefaultParallelism is how many objects are changed side by side.
const DefaultParallelism = engine.DefaultParallelism

// Confirmation is what a person has said to have a proposal run.
type Confirmation struct {
	// A proposal that deletes needs AllowDelete, or the Answer to its Challenge.
	AllowDelete bool
	Answer      *string
	// Secrets answers the proposal's Questions.
	Secrets Answers
	// A proposal that makes passwords needs KeepPasswords, which gets them before the run's first write, or else the
	// Passwords that the person has been given.
	KeepPasswords func(Passwords) error
	Passwords     Passwords
	// SkipStale leaves out the objects that have changed, where otherwise the whole plan is refused.
	SkipStale   bool
	Parallelism int
	// Window is for a plan that has none, or narrows the one that it has.
	Window plan.Window
	// Name and Message are for the history. A resumed run keeps its own.
	Name, Message string
}

// Observer follows a run. Each part may be nil.
type Observer struct {
	// Begun is told once the run is in the history, before its first write.
	Begun  func(core.RunID)
	Listen Listener
	// Waits is told when the run waits for its window or for a person, and when it goes on.
	Waits func(history.Wait)
	// FollowUp is told of each plan that is about to follow a run by itself, and gives the listener for that.
	FollowUp func(after *history.Run, next *plan.Plan) Listener
	// Ended is told last, by Start. Its run is nil if nothing was written.
	Ended func(*history.Run, error)
}

// MayApply gives the reason why the session cannot run a proposal whatever is confirmed, or nil.
func (s Session) MayApply(ctx context.Context, p *Proposal) error {
	_, err := s.MayApplyIn(ctx, p, plan.Window{})
	return err
}

// MayApplyIn is MayApply for a window that is asked for. It gives the window that the run would have.
func (s Session) MayApplyIn(ctx context.Context, p *Proposal, asked plan.Window) (plan.Window, error) {
	if s.ReadOnly {
		return asked, ErrReadOnly
	}
	if s.lacksProber(p.Plan) {
		return asked, ErrNoProbing
	}
	a, err := s.admissionOf(ctx, p)
	if err != nil {
		return asked, err
	}
	window, err := a.window(asked)
	return window, cmp.Or(a.checkApproval(), err)
}

// checkAgain refuses an attempt whose basis or approval has gone since it was confirmed.
func (s Session) checkAgain(ctx context.Context, p *Proposal, own *history.Run) error {
	a, err := s.admissionOf(ctx, p)
	if err != nil {
		return err
	}
	return cmp.Or(s.checkBasis(ctx, p.basis, own), a.checkApproval())
}

// Apply carries out a proposal and gives the finished run. When ctx ends it starts nothing new, but still brings back
// what it has stopped. If the run is nil, nothing was written.
func (s Session) Apply(ctx context.Context, p *Proposal, c Confirmation, observer Observer) (*history.Run, error) {
	window, err := s.MayApplyIn(ctx, p, c.Window)
	if err := cmp.Or(err, p.CheckDeletions(c), CheckName(c.Name)); err != nil {
		return nil, err
	}
	site, err := s.siteOf(ctx, p.Whole())
	if err != nil {
		return nil, err
	}
	// A resume may be all that can bring a VM back, so it is held to the login only step by step.
	if blockers := engine.TokenBlockers(site.Caller, p.Plan); len(blockers) > 0 && p.Resumes() == nil {
		return nil, fmt.Errorf("%s: %s %s", blockers[0].Object, blockers[0].Message, blockers[0].Remedy.AsClause())
	}
	planned := p.Storable()
	outputs, err := s.outputsOf(ctx, planned)
	passwords, nowhere := c.passwordsFor(p)
	if err := cmp.Or(err, nowhere); err != nil {
		return nil, err
	}
	questions := p.Questions()
	job, err := p.WithSecrets(func(secret engine.MissingSecret) string {
		if secret.IsGenerated {
			return passwords[secret.Object.Name]
		}
		return c.Secrets.to(questionFor(secret), &questions)
	})
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was written", err)
	}
	if observer.Listen == nil {
		observer.Listen = func(history.Event) {}
	}
	run, err := s.runWithFollowUps(ctx, job.Recording(planned), engine.Options{
		Window:      window,
		Parallelism: c.Parallelism,
		SkipStale:   c.SkipStale || p.skipsStale,
		From:        s.From,
		Name:        c.Name,
		Message:     c.Message,
		Check:       func(own *history.Run) error { return s.checkAgain(ctx, p, own) },
		Prepare:     func(steps *plan.Plan) error { return cmp.Or(c.keep(passwords, steps), s.replaceFormer(ctx, p)) },
		Outputs: func(ctx context.Context) plan.OutputValues {
			values, err := s.resolve(ctx, outputs)
			if err != nil {
				// The run is recorded without them. Applying the spec again shows them.
				return nil
			}
			return values
		},
		Begun: observer.Begun,
	}, observer)
	if run != nil {
		// Without them, the first observation of each new object counts as the state that the run has left.
		_ = s.recordFirstStates(ctx, run, &site)
	}
	if run != nil && run.Status == history.RunCancelled {
		// What can follow depends on the reviews. Without them the advice is only less exact.
		if a, unread := s.admissionOf(context.WithoutCancel(ctx), p); unread == nil && a.saved != nil {
			run.Reviews = a.saved.Reviews
		}
	}
	return run, err
}
