package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/internal/panics"
)

// ErrStopping refuses a run once the app is being closed.
var ErrStopping = errors.New("this program is stopping, and starts no more runs")

// LiveRun is a run that goes on in the background, from its checks to its end.
type LiveRun struct {
	Started time.Time
	cancel  context.CancelCauseFunc
	// id may be read once begun is closed; run and err once ended is.
	begun, ended chan struct{}
	id           core.RunID
	run          *history.Run
	err          error

	mu sync.Mutex
	// plan is that of the run, and then of each followUp.
	plan      *plan.Plan
	wait      history.Wait
	results   map[core.StepID]history.StepResult
	states    map[core.StepID]string
	cancelled bool
}

// liveRuns go by their plans.
type liveRuns struct {
	mu       sync.Mutex
	byPlan   map[core.PlanID]*LiveRun
	isClosed bool
	all      sync.WaitGroup
}

// Start is Apply in the background, where only a cancel or Close ends it. If the plan's run is going already, as after
// a second click, it gives that one.
func (s Session) Start(p *Proposal, c Confirmation, observer Observer) (*LiveRun, error) {
	if err := p.CheckDeletions(c); err != nil {
		return nil, err
	}
	runs := &s.live
	runs.mu.Lock()
	defer runs.mu.Unlock()
	if runs.isClosed {
		return nil, ErrStopping
	}
	if going := runs.byPlan[p.Plan.ID]; going != nil {
		return going, nil
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	live := &LiveRun{
		Started: time.Now(),
		plan:    p.Plan,
		cancel:  cancel,
		begun:   make(chan struct{}),
		ended:   make(chan struct{}),
		results: map[core.StepID]history.StepResult{},
		states:  map[core.StepID]string{},
	}
	if runs.byPlan == nil {
		runs.byPlan = map[core.PlanID]*LiveRun{}
	}
	runs.byPlan[p.Plan.ID] = live
	runs.all.Go(func() {
		defer cancel(nil)
		live.err = panics.Catch(func() (err error) {
			live.run, err = s.Apply(ctx, p, c, live.following(observer))
			return err
		})
		runs.mu.Lock()
		delete(runs.byPlan, p.Plan.ID)
		runs.mu.Unlock()
		close(live.ended)
		if observer.Ended != nil {
			observer.Ended(live.run, live.err)
		}
	})
	return live, nil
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
		l.id = id
		close(l.begun)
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
	return Observer{Begun: begun, Listen: listen, Waits: waits, FollowUp: followUp}
}

// Live gives the run of a plan that this process has going, or nil.
func (a *App) Live(plan core.PlanID) *LiveRun {
	a.live.mu.Lock()
	defer a.live.mu.Unlock()
	return a.live.byPlan[plan]
}

// IsClosed reports whether Close has been called.
func (a *App) IsClosed() bool {
	a.live.mu.Lock()
	defer a.live.mu.Unlock()
	return a.live.isClosed
}

// Close starts no more runs, cancels those that are going, and returns when they have brought their VMs back.
func (a *App) Close() {
	a.live.mu.Lock()
	a.live.isClosed = true
	for _, live := range a.live.byPlan {
		live.Cancel(core.Named{})
	}
	a.live.mu.Unlock()
	a.live.all.Wait()
}

// Cancel starts nothing new, and brings stopped VMs back. The history names the user; the first cancel counts.
func (l *LiveRun) Cancel(by core.Named) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cancelled = true
	l.cancel(history.Cancellation{By: history.Actor{User: by.Name, UserID: by.ID}})
}

// Progress is how a live run stands.
type Progress struct {
	// Run has only the steps of this attempt, and their results.
	Run *history.Run
	// States holds the state in which each step is waiting.
	States map[core.StepID]string
	// Why is what it waits for.
	Why       core.Message
	Cancelled bool
}

// Progress gives how the run stands now.
func (l *LiveRun) Progress() Progress {
	l.mu.Lock()
	defer l.mu.Unlock()
	run := &history.Run{
		Plan:    l.plan,
		ID:      l.wait.Run,
		Status:  cmp.Or(l.wait.Status, history.RunRunning),
		Results: maps.Clone(l.results),
	}
	return Progress{run, maps.Clone(l.states), l.wait.Why, l.cancelled}
}

// AwaitBeginning gives the run's id, or the reason why nothing was written.
func (l *LiveRun) AwaitBeginning(ctx context.Context) (core.RunID, error) {
	select {
	case <-l.begun:
		return l.id, nil
	case <-ctx.Done():
		return "", ctx.Err()
	case <-l.ended:
		if l.id != "" {
			return l.id, nil
		}
		return "", l.err
	}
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
