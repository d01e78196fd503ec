package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/policy"
)

// DefaultParallelism is how many objects are changed side by side.
const DefaultParallelism = engine.DefaultParallelism

// Confirmation is what a person has said to have a proposal run.
type Confirmation struct {
	// A proposal that deletes needs AllowDelete, or the Answer to its Challenge.
	AllowDelete bool    `json:"allow_delete,omitzero"`
	Answer      *string `json:"answer,omitzero"`
	// Secrets answers the proposal's Questions.
	Secrets Answers `json:"secrets,omitzero"`
	// A proposal that makes passwords needs these, which the person has been given, or an Observer that keeps new ones.
	Passwords Passwords `json:"passwords,omitzero"`
	// SkipStale leaves out the objects that have changed, where otherwise the whole plan is refused.
	SkipStale   bool `json:"skip_stale,omitzero"`
	Parallelism int  `json:"parallelism,omitzero"`
	// Window is for a plan that has none, or narrows the one that it has.
	Window plan.Window `json:"window,omitzero"`
	// Name and Message are for the history. A resumed run keeps its own.
	Name    string `json:"name,omitzero"`
	Message string `json:"message,omitzero"`
	// WhenApproved has the run of a submitted plan wait for its approval. It needs a server.
	WhenApproved bool `json:"when_approved,omitzero"`
}

// Observer follows a run. Each part may be nil.
type Observer struct {
	// KeepPasswords gets the passwords that the run makes, before its first write. An error refuses the run.
	KeepPasswords func(Passwords) error
	// Connection is told with an error when the server cannot be reached, and with nil when it answers again.
	Connection func(error)
	// Begun is told once the run is in the history, before its first write.
	Begun  func(core.RunID)
	Listen Listener
	// Waits is told when the run waits for its window or for a person, and when it goes on.
	Waits func(history.Wait)
	// FollowUp is told of each plan that is about to follow a run by itself, and gives the listener for that.
	FollowUp func(after *history.Run, next *plan.Plan) Listener
	// Ended is told last, by StartLive. Its run is nil if nothing was written.
	Ended func(*history.Run, error)
}

// MayApply gives the window that a run would have if one is asked for, which may be the zero one. Its error is the
// reason why the session cannot run the proposal, whatever is confirmed.
func (s Session) MayApply(ctx context.Context, p *Proposal, asked plan.Window) (plan.Window, error) {
	return s.mayApply(ctx, p, Confirmation{Window: asked})
}

func (s Session) mayApply(ctx context.Context, p *Proposal, c Confirmation) (plan.Window, error) {
	if s.ReadOnly {
		return c.Window, ErrReadOnly
	}
	if s.lacksProber(p.Plan) {
		return c.Window, ErrNoProbing
	}
	a, err := s.admissionOf(ctx, p)
	if err != nil {
		return c.Window, err
	}
	if s.isOperator() {
		if err := s.checkIsOwnPlan(ctx, p, a); err != nil {
			return c.Window, err
		}
	}
	v, err := s.verdictOf(ctx, p)
	if err := cmp.Or(err, v.Denial()); err != nil {
		return c.Window, err
	}
	a.needs = v.needs
	if p.onlyBringsBack {
		// It does no more than the run had been allowed to.
		return c.Window, nil
	}
	window, err := a.window(c.Window)
	if err == nil {
		window, err = a.withinPeriods(window, v.During, c.WhenApproved)
	}
	lack := a.checkApproval()
	switch {
	case c.WhenApproved && (a.saved == nil || !a.saved.Has(history.Submitted) || p.IsPart):
		return window, ReviewError("only a whole plan that has been submitted can wait for its approval")
	case c.WhenApproved && errors.Is(lack, errNeedsApproval) && !a.saved.IsApproved():
		return window, err
	}
	return window, cmp.Or(lack, err)
}

// order is what a run has been confirmed with. A server's queue stores it, sealed.
type order struct {
	Zone          core.ID
	Window        plan.Window
	Parallelism   int
	SkipStale     bool
	WhenApproved  bool
	From          string
	Name, Message string
	Basis         basis
	// Policies are the caller's own. OnlyBringsBack is set for a resume that they are not asked about.
	Policies       []policy.File
	OnlyBringsBack bool
	// AsExecutor has it run with the executor's rights.
	AsExecutor bool
	// Expires and Secrets are set only for the queue.
	Expires time.Time
	Secrets engine.Secrets
}

// admit makes the checks that need no lock. It gives the job with its secrets.
func (s Session) admit(ctx context.Context, p *Proposal, c Confirmation) (*engine.Job, order, error) {
	window, err := s.mayApply(ctx, p, c)
	if err := cmp.Or(err, p.CheckDeletions(c), c.check(p)); err != nil {
		return nil, order{}, err
	}
	if s, err = s.forPlan(ctx, p.job.Whole().ID); err != nil {
		return nil, order{}, err
	}
	site, err := s.siteOf(ctx, p.job.Whole())
	if err != nil {
		return nil, order{}, err
	}
	// A resume may be all that can bring a VM back, so it is held to the login only step by step.
	if blockers := engine.TokenBlockers(site.Caller, p.Plan); len(blockers) > 0 && p.Resumes == nil {
		first := blockers[0]
		return nil, order{}, fmt.Errorf("%s: %s %s", first.Object, first.Message, first.Remedy.AsClause())
	}
	job, err := s.jobWithSecrets(ctx, p, c)
	if err != nil {
		return nil, order{}, err
	}
	return job.Recording(p.Storable()), order{
		Zone:           site.Zone,
		Window:         window,
		Parallelism:    c.Parallelism,
		SkipStale:      c.SkipStale || p.skipsStale,
		WhenApproved:   c.WhenApproved,
		From:           s.from(),
		Name:           c.Name,
		Message:        c.Message,
		Basis:          p.basis,
		Policies:       p.policies,
		OnlyBringsBack: p.onlyBringsBack,
		AsExecutor:     site.Executor != nil,
	}, nil
}

func (s Session) jobWithSecrets(ctx context.Context, p *Proposal, c Confirmation) (*engine.Job, error) {
	job := p.job
	a, err := s.admissionOf(ctx, p)
	if err == nil && a.saved != nil && a.saved.IsOperators {
		job, err = s.withSealedSecrets(job, a.saved)
	}
	if err != nil {
		return nil, err
	}
	questions := p.Questions()
	job, err = job.WithSecrets(func(secret engine.MissingSecret) string {
		if secret.IsGenerated {
			return c.Passwords[secret.Object.Name]
		}
		return c.Secrets.to(questionFor(secret), &questions)
	})
	if err != nil {
		return nil, InputError(err.Error() + "; nothing was written")
	}
	if a.losesVote {
		err = s.store.AddContributors(ctx, a.saved.ID, []core.ID{a.caller.ID})
	}
	return job, err
}

func (c Confirmation) check(p *Proposal) error {
	isLacking := func(user core.Ref) bool { return c.Passwords[user.Name] == "" }
	switch {
	case slices.ContainsFunc(p.Plan.GeneratedFor(), isLacking):
		return ErrNowhereForPasswords
	case c.Parallelism < 0:
		return InputError("the parallelism must be at least 1")
	case utf8.RuneCountInString(c.Message) > MaxComment:
		return InputError(fmt.Sprintf("a message may have %d characters", MaxComment))
	}
	return CheckName(c.Name)
}

// optionsFor gives those for the run of a whole plan.
func (s Session) optionsFor(ctx context.Context, whole *plan.Plan, o order) (engine.Options, error) {
	outputs, err := s.outputsOf(ctx, whole)
	checkApproval := func() error {
		a, err := s.admissionOfPlan(ctx, whole)
		if err != nil {
			return err
		}
		return a.checkApproval()
	}
	// isApproved is set once the run has stopped waiting for its approval. From then on, it needs one.
	isApproved := !o.WhenApproved
	options := engine.Options{
		Window:      o.Window,
		Parallelism: o.Parallelism,
		SkipStale:   o.SkipStale,
		From:        o.From,
		Name:        o.Name,
		Message:     o.Message,
		Expires:     o.Expires,
		Check: func(own *history.Run) error {
			if err := s.checkBasis(ctx, o.Basis, own); err != nil || !isApproved || o.OnlyBringsBack {
				return err
			}
			return checkApproval()
		},
		Permit: func(rest *plan.Plan) error {
			if rest.IsAutomatic && rest.ID != whole.ID {
				return nil
			}
			// A later plan of a maintenance has the approvals of the first.
			return s.permit(ctx, whole, rest, o, isApproved)
		},
		Outputs: func(ctx context.Context) plan.OutputValues {
			values, err := s.resolve(ctx, outputs)
			if err != nil {
				// The run is recorded without them. Applying the spec again shows them.
				return nil
			}
			return values
		},
	}
	if o.WhenApproved {
		options.AwaitsApproval = func() bool {
			// A plan that is closed cancels its run.
			isApproved = isApproved || checkApproval() == nil
			return !isApproved
		}
	}
	return options, err
}

// Apply carries out a proposal in this process, and gives the finished run. When ctx ends it starts nothing new, but
// still brings back what it has stopped. If the run is nil, nothing was written.
func (s Session) Apply(ctx context.Context, p *Proposal, c Confirmation, observer Observer) (*history.Run, error) {
	if c.WhenApproved {
		return nil, ErrNoQueue
	}
	if observer.KeepPasswords != nil {
		c.Passwords = p.NewPasswords()
	}
	job, confirmed, err := s.admit(ctx, p, c)
	if err != nil {
		return nil, err
	}
	options, err := s.optionsFor(ctx, job.Whole(), confirmed)
	if err != nil {
		return nil, err
	}
	options.Begun = observer.Begun
	options.Prepare = func(steps *plan.Plan) error {
		return cmp.Or(observer.keep(c.Passwords, steps), s.replaceFormer(ctx, p))
	}
	run, err := s.runWithFollowUps(ctx, job, options, observer)
	if run != nil && run.Status == history.RunCancelled {
		// What can follow depends on the reviews. Without them the advice is only less exact.
		if a, unread := s.admissionOf(context.WithoutCancel(ctx), p); unread == nil && a.saved != nil {
			run.Reviews = a.saved.Reviews
		}
	}
	return run, err
}
