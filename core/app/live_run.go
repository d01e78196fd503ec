package app

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/internal/panics"
)

// LiveRun is a run that goes on in the background, from its checks to its end.
type LiveRun struct {
	Started time.Time
	cancel  context.CancelCauseFunc
	// run and err may be read once ended is closed.
	ended chan struct{}
	run   *history.Run
	err   error

	mu sync.Mutex
	// plan is that of the run, and then of each followUp.
	plan      *plan.Plan
	wait      history.Wait
	results   map[core.StepID]history.StepResult
	states    map[core.StepID]string
	cancelled bool
	// outage is why the server that has the run cannot be reached.
	outage error
}

// StartLive is a service's Apply in the background, where only Cancel ends it.
func StartLive(service Service, p *Proposal, c Confirmation, observer Observer) *LiveRun {
	ctx, cancel := context.WithCancelCause(context.Background())
	live := &LiveRun{
		Started: time.Now(),
		plan:    p.Plan,
		cancel:  cancel,
		ended:   make(chan struct{}),
		results: map[core.StepID]history.StepResult{},
		states:  map[core.StepID]string{},
	}
	go func() {
		defer cancel(nil)
		live.err = panics.Catch(func() (err error) {
			live.run, err = service.Apply(ctx, p, c, live.following(observer))
			return err
		})
		close(live.ended)
		if observer.Ended != nil {
			observer.Ended(live.run, live.err)
		}
	}()
	return live
}

// following gives an observer that keeps the live run up to date too.
func (l *LiveRun) following(observer Observer) Observer {
	begun := func(id core.RunID) {
		if observer.Begun != nil {
			observer.Begun(id)
		}
		l.mu.Lock()
		l.wait.Run = id
		l.mu.Unlock()
	}
	listen := func(event history.Event) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.states[event.Step.ID] = event.State
		if event.Result != nil {
			l.results[event.Step.ID] = *event.Result
		}
	}
	waits := func(wait history.Wait) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.wait = wait
	}
	followUp := func(_ *history.Run, next *plan.Plan) Listener {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.plan = next
		l.wait = history.Wait{}
		clear(l.results)
		clear(l.states)
		return listen
	}
	connection := func(outage error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.outage = outage
	}
	return Observer{
		KeepPasswords: observer.KeepPasswords,
		Connection:    connection,
		Begun:         begun,
		Listen:        listen,
		Waits:         waits,
		FollowUp:      followUp,
	}
}

// Cancel starts nothing new, and brings stopped VMs back. The history names the user; the first cancel counts.
// Without a user it says that the program is ending.
func (l *LiveRun) Cancel(by core.Named) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cancelled = true
	l.cancel(history.Cancellation{By: history.Actor{User: by.Name, UserID: by.ID}})
}

// Leave stops following a run that a server has. It goes on, unless it has been cancelled.
func (l *LiveRun) Leave() { l.cancel(history.Cancellation{}) }

// LiveProgress is how a live run stands.
type LiveProgress struct {
	// Run has only the steps of this attempt, and their results.
	Run *history.Run
	// States holds the state in which each step is waiting.
	States map[core.StepID]string
	// Why is what it waits for.
	Why       core.Message
	Cancelled bool
	// Outage is set while the server that has the run cannot be reached.
	Outage error
}

// Progress gives how the run stands now.
func (l *LiveRun) Progress() LiveProgress {
	l.mu.Lock()
	defer l.mu.Unlock()
	run := &history.Run{
		Plan:    l.plan,
		ID:      l.wait.Run,
		Status:  cmp.Or(l.wait.Status, history.RunRunning),
		Results: maps.Clone(l.results),
	}
	return LiveProgress{run, maps.Clone(l.states), l.wait.Why, l.cancelled, l.outage}
}

// HasEnded reports whether Wait would return at once.
func (l *LiveRun) HasEnded() bool {
	select {
	case <-l.ended:
		return true
	default:
		return false
	}
}

// Wait gives what Apply gave, once it has.
func (l *LiveRun) Wait() (*history.Run, error) {
	<-l.ended
	return l.run, l.err
}
