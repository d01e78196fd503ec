package web

import (
	"context"
	"maps"
	"net/http"
	"sync"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/internal/panics"
)

// liveRun is a run of this process, from its checks to its end. No request or session can end it but by cancel.
type liveRun struct {
	cancel context.CancelFunc
	// id may be read once begun is closed, and err once ended is.
	begun, ended chan struct{}
	id           core.RunID
	err          error

	mu        sync.Mutex
	states    map[core.StepID]string
	cancelled bool
}

// awaitBeginning gives the run's id, or the reason why nothing was written.
func (l *liveRun) awaitBeginning(ctx context.Context) (core.RunID, error) {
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

func (l *liveRun) hear(event core.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.states[event.Step.ID] = event.State
}

func (l *liveRun) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cancelled = true
	l.cancel()
}

// progress gives the server's state for each step that is waiting.
func (l *liveRun) progress() (states map[core.StepID]string, cancelled bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.states), l.cancelled
}

// runner holds the live runs, by their plans.
type runner struct {
	mu     sync.Mutex
	live   map[core.PlanID]*liveRun
	closed bool
	all    sync.WaitGroup
}

// start calls apply in the background, unless the plan's run is already going. It gives that run either way.
func (r *runner) start(plan core.PlanID, apply func(context.Context, engine.Options) error) (*liveRun, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, refusal{http.StatusServiceUnavailable, "the dashboard is stopping, and starts no more runs"}
	}
	if r.live[plan] != nil {
		return r.live[plan], nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	l := &liveRun{cancel: cancel, begun: make(chan struct{}), ended: make(chan struct{}), states: map[core.StepID]string{}}
	if r.live == nil {
		r.live = map[core.PlanID]*liveRun{}
	}
	r.live[plan] = l
	r.all.Go(func() {
		defer cancel()
		l.err = panics.Catch(func() error {
			return apply(ctx, engine.Options{Listen: l.hear, Begun: func(id core.RunID) {
				l.id = id
				close(l.begun)
			}})
		})
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.live, plan)
		close(l.ended)
	})
	return l, nil
}

// of gives the live run of a plan, or nil.
func (r *runner) of(plan core.PlanID) *liveRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.live[plan]
}

func (r *runner) isClosed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.closed
}

func (r *runner) close() {
	r.mu.Lock()
	r.closed = true
	for _, l := range r.live {
		l.stop()
	}
	r.mu.Unlock()
	r.all.Wait()
}
