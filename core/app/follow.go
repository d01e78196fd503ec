package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// ErrUnreachable is a call to a server that got no answer. It may or may not have been carried out.
var ErrUnreachable = errors.New("the server cannot be reached")

// LeftError says that the caller has stopped following a run, which goes on.
type LeftError struct{ Run core.RunID }

func (e *LeftError) Error() string {
	return fmt.Sprintf("run %s goes on by itself; onetui watch %[1]s follows it", e.Run)
}

// Detach starts a proposal in a service's queue, and leaves it there. Of the observer it uses only KeepPasswords.
func Detach(ctx context.Context, service Service, p *Proposal, c Confirmation, observer Observer) (core.RunID, error) {
	if observer.KeepPasswords != nil {
		c.Passwords = p.NewPasswords()
	}
	if err := cmp.Or(p.CheckDeletions(c), ctx.Err()); err != nil {
		return "", err
	}
	if err := observer.keep(c.Passwords, p.Plan); err != nil {
		return "", err
	}
	// Only the answer tells whether there is a run.
	return service.Start(context.WithoutCancel(ctx), p, c)
}

// ApplyInQueue is Apply for a service that has a queue. When ctx ends the run is cancelled, and followed to its end.
// If that is because the program is ending, the run goes on, and the error is a LeftError.
func ApplyInQueue(
	ctx context.Context, service Service, p *Proposal, c Confirmation, observer Observer,
) (*history.Run, error) {
	id, err := Detach(ctx, service, p, c, observer)
	if err != nil {
		return nil, err
	}
	following, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	f := &follower{service: service, observer: observer}
	f.current.Store(&id)
	defer context.AfterFunc(ctx, func() {
		if history.IsEndOfProgram(ctx) {
			leave()
			return
		}
		f.cancel(following)
	})()
	return f.follow(following, id)
}

// Follow tells the observer of a run's last attempt, from its beginning, and of the runs that follow it by themselves.
// It gives what Apply would. It waits for a server that cannot be reached. When ctx ends, its error is a LeftError.
func Follow(ctx context.Context, service Service, id core.RunID, observer Observer) (*history.Run, error) {
	return (&follower{service: service, observer: observer}).follow(ctx, id)
}

type follower struct {
	service  Service
	observer Observer
	// current is the run that is being followed.
	current atomic.Pointer[core.RunID]
}

const reconnectEvery = 500 * time.Millisecond

// cancel tells each run that is followed to stop, until ctx ends.
func (f *follower) cancel(ctx context.Context) {
	var told core.RunID
	for ctx.Err() == nil {
		if id := *f.current.Load(); id != told && f.service.Signal(ctx, id, history.SignalCancel) == nil {
			told = id
		}
		sleep(ctx, reconnectEvery)
	}
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// persist repeats a call for as long as the server, or the cloud that it signs the caller in with, is away. Another
// failure, such as that of the server's database, gets some time to pass.
func (f *follower) persist(ctx context.Context, call func() error) error {
	const patience = 2 * time.Minute
	lasting := []error{core.ErrUnauthenticated, core.ErrAbsent, core.ErrForbidden}
	began := time.Now()
	for wasAway := false; ; sleep(ctx, reconnectEvery) {
		err := call()
		if ctx.Err() != nil {
			return &LeftError{*f.current.Load()}
		}
		if errors.Is(err, ErrUnreachable) || errors.Is(err, core.ErrUnavailable) {
			began = time.Now()
		}
		isLasting := slices.ContainsFunc(lasting, func(cause error) bool { return errors.Is(err, cause) })
		if err != nil && (isLasting || time.Since(began) > patience) {
			return fmt.Errorf("run %s cannot be followed, and may be going on: %w", *f.current.Load(), err)
		}
		if isAway := err != nil; isAway != wasAway && f.observer.Connection != nil {
			f.observer.Connection(err)
		}
		if err == nil {
			return nil
		}
		wasAway = true
	}
}

func (f *follower) read(ctx context.Context, id core.RunID) (run *history.Run, _ error) {
	err := f.persist(ctx, func() (err error) {
		run, err = RunOf(ctx, f.service, id)
		return err
	})
	return run, err
}

func (f *follower) follow(ctx context.Context, id core.RunID) (*history.Run, error) {
	var ended []*history.Run
	var progress Progress
	for next := id; next != ""; next = progress.Next {
		f.current.Store(new(next))
		run, err := f.read(ctx, next)
		if err != nil {
			return nil, err
		}
		f.announce(run, ended)
		if progress, err = f.followOne(ctx, run); err != nil {
			return nil, err
		}
		if run, err = f.read(ctx, next); err != nil {
			return nil, err
		}
		ended = append(ended, run)
	}
	first := ended[0]
	if len(ended) > 1 {
		// It now has its rollback.
		var err error
		if first, err = f.read(ctx, id); err != nil {
			return nil, err
		}
		first.FollowUps = ended[1:]
	}
	if progress.Problem != "" {
		return first, errors.New(progress.Problem)
	}
	return first, nil
}

// announce tells that a run has begun, as Session.Apply does.
func (f *follower) announce(run *history.Run, earlier []*history.Run) {
	o := &f.observer
	if len(earlier) > 0 && o.FollowUp != nil {
		o.Listen = o.FollowUp(earlier[len(earlier)-1], run.Plan)
	}
	if len(earlier) == 0 && o.Begun != nil {
		o.Begun(run.ID)
	} else if o.Waits != nil && run.Status != history.RunWaiting {
		o.Waits(history.Wait{Run: run.ID, Status: history.RunRunning})
	}
}

// followOne gives the last progress of a run.
func (f *follower) followOne(ctx context.Context, run *history.Run) (last Progress, _ error) {
	// Events come in bursts, and each answer can take in many.
	const shortestPause = 10 * time.Millisecond
	events := map[core.StepID]history.Event{}
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			events[step.ID] = history.Event{Object: change.Object, Step: step}
		}
	}
	last.Wait = history.Wait{Run: run.ID, Status: history.RunRunning}
	for ; !last.IsOver && last.Next == ""; sleep(ctx, shortestPause) {
		var progress Progress
		err := f.persist(ctx, func() (err error) {
			progress, err = f.service.Progress(ctx, run.ID, last.Mark)
			return err
		})
		if err != nil {
			return last, err
		}
		f.tell(events, last, progress)
		last = progress
	}
	return last, nil
}

// tell hands over what is new between two answers.
func (f *follower) tell(events map[core.StepID]history.Event, last, progress Progress) {
	waits := func() {
		if progress.Wait != last.Wait && progress.Wait.Status.IsLive() && f.observer.Waits != nil {
			f.observer.Waits(progress.Wait)
		}
	}
	// A run goes on before its next step, and pauses after its last.
	if progress.Wait.Status == history.RunRunning {
		waits()
	} else {
		defer waits()
	}
	if f.observer.Listen == nil {
		return
	}
	hasEnded := map[core.StepID]bool{}
	for _, result := range progress.Results {
		event := events[result.Step]
		event.Result = &result
		hasEnded[result.Step] = result.HasEnded()
		f.observer.Listen(event)
	}
	for step, state := range core.Sorted(progress.States) {
		if event := events[step]; state != last.States[step] && !hasEnded[step] {
			event.State = state
			f.observer.Listen(event)
		}
	}
}
