package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// permission has the window that a run would have, also if something refuses the run.
type permission struct {
	Window  plan.Window `json:"window"`
	Refusal *failure    `json:"refusal,omitzero"`
}

var mayApply = define(route{name: "may-apply", doc: "Tells whether a proposal could be started, and in which window."},
	onProposal(func(ctx context.Context, c *call, p *app.Proposal, in windowInput) (reply permission, _ error) {
		var refusal error
		if reply.Window, refusal = c.MayApply(ctx, p, in.Window); refusal != nil {
			reply.Refusal, _ = failureOf(refusal)
		}
		return reply, nil
	}))

// MayApply implements app.Service.
func (c *Client) MayApply(ctx context.Context, p *app.Proposal, asked plan.Window) (plan.Window, error) {
	reply, err := mayApply.call(ctx, c, windowInput{idOf(p), asked})
	if reply.Refusal != nil {
		err = reply.Refusal.asError()
	}
	return reply.Window, cmp.Or(c.mayWrite(), err)
}

type startInput struct {
	OfProposal
	app.Confirmation
}

var start = define(route{
	name:   "start",
	doc:    "Puts a proposal into the queue. It answers once the run is in the history.",
	limit:  planLimit,
	writes: true,
}, onProposal(func(ctx context.Context, c *call, p *app.Proposal, in startInput) (OfRun, error) {
	run, err := c.Start(ctx, p, in.Confirmation)
	return OfRun{run}, err
}))

// Start implements app.Service. If the connection is lost, it finds out whether the run has begun.
func (c *Client) Start(ctx context.Context, p *app.Proposal, confirmed app.Confirmation) (core.RunID, error) {
	const patience = 2 * time.Minute
	const pause = 500 * time.Millisecond
	if err := c.mayWrite(); err != nil {
		return "", err
	}
	in := startInput{idOf(p), confirmed}
	started, err := start.call(ctx, c, in)
	for began := time.Now(); errors.Is(err, app.ErrUnreachable); time.Sleep(pause) {
		if time.Since(began) > patience {
			return "", fmt.Errorf("%w; the run may have begun, and onetui history tells when the server is back", err)
		}
		// A plan runs once, so this starts no second run.
		if started, err = start.call(ctx, c, in); err == nil || errors.Is(err, app.ErrUnreachable) {
			continue
		}
		own, unread := c.runBegunFor(ctx, p)
		if own != "" {
			return own, nil
		}
		err = cmp.Or(unread, err)
	}
	return started.Run, err
}

// runBegunFor gives the run that the caller has begun for a proposal, or "".
func (c *Client) runBegunFor(ctx context.Context, p *app.Proposal) (core.RunID, error) {
	runs, err := c.Runs(ctx, history.RunFilter{Plan: p.Plan.ID, Excerpts: true})
	for _, run := range runs {
		isNew := p.Resumes == nil || len(run.Attempts) > len(p.Resumes.Attempts)
		if isNew && run.LastAttempt().By.UserID == c.site.Caller.ID {
			return run.ID, nil
		}
	}
	return "", err
}

// Apply implements app.Service. The run is the server's, and a lost connection does it no harm.
func (c *Client) Apply(
	ctx context.Context, p *app.Proposal, confirmed app.Confirmation, observer app.Observer,
) (*history.Run, error) {
	if err := c.mayWrite(); err != nil {
		return nil, err
	}
	return app.ApplyInQueue(ctx, c, p, confirmed, observer)
}

type progressInput struct {
	OfRun
	After app.Mark `json:"after,omitzero"`
}

var progress = define(route{name: "progress", doc: "Waits up to 20 seconds for news of a run after a mark."},
	func(ctx context.Context, c *call, in progressInput) (app.Progress, error) {
		return c.Progress(ctx, in.Run, in.After)
	})

// Progress implements app.Service.
func (c *Client) Progress(ctx context.Context, run core.RunID, after app.Mark) (app.Progress, error) {
	// A server that is frozen keeps the connection open.
	const patience = 40 * time.Second
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	return progress.call(ctx, c, progressInput{OfRun{run}, after})
}

type signalInput struct {
	OfRun
	Signal history.SignalKind `json:"signal"`
	OwnPolicies
}

var signal = define(route{name: "signal", doc: "Tells a run to pause, continue or cancel, or dismisses it.",
	writes: true},
	func(ctx context.Context, c *call, in signalInput) (nothing, error) {
		return nothing{}, c.Signal(ctx, in.Run, in.Signal)
	})

// Signal implements app.Service.
func (c *Client) Signal(ctx context.Context, run core.RunID, kind history.SignalKind) error {
	return signal.write(ctx, c, signalInput{OfRun{run}, kind, c.own})
}

// write is call for an operation that has no result, and that a read-only client refuses.
func (op operation[In, Out]) write(ctx context.Context, c *Client, in In) error {
	if err := c.mayWrite(); err != nil {
		return err
	}
	_, err := op.call(ctx, c, in)
	return err
}
