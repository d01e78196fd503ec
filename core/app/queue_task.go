package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/internal/panics"
)

// task is the work on one entry of the queue, in this process.
type task struct {
	queue *Queue
	entry *history.QueueEntry
	login *login
	// plan is empty for an entry that was in the history already.
	plan core.PlanID
	// serving ends when the task is to be suspended.
	serving context.Context
	suspend context.CancelFunc

	// first, or else refusal, may be read once begun is closed.
	begun   chan struct{}
	first   core.RunID
	refusal error

	// The queue's lock guards these. isWaiting says that the run has not begun its changes.
	isWaiting bool
	states    map[core.StepID]string
}

// begin does the work on an entry in the background. The caller holds tending.
func (q *Queue) begin(
	entry *history.QueueEntry, l *login, plan core.PlanID, work func(context.Context, *task) error,
) *task {
	t := &task{
		queue:  q,
		entry:  entry,
		login:  l,
		plan:   plan,
		begun:  make(chan struct{}),
		states: map[core.StepID]string{},
	}
	t.serving, t.suspend = context.WithCancel(q.serving)
	q.tell(func() { q.tasks[entry.ID] = t })
	q.working.Go(func() {
		defer t.suspend()
		ctx := context.WithoutCancel(q.serving)
		t.end(ctx, panics.Catch(func() error { return work(ctx, t) }))
	})
	return t
}

func (q *Queue) tasksOf(l *login) (tasks []*task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range q.tasks {
		if t.login == l {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// suspendWaiting has the runs of a login that only wait begin to wait anew, with the login that is best then.
func (q *Queue) suspendWaiting(l *login) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range q.tasks {
		if t.login == l && t.isWaiting {
			t.suspend()
		}
	}
}

// complete gives the options for the task's first run.
func (t *task) complete(options engine.Options) engine.Options {
	q := t.queue
	options.Queue = t.entry.ID
	options.Serving = t.serving
	options.Begun = func(id core.RunID) {
		q.Log.Info("run begun", "user", t.login.User.Name, "run", id)
		q.tell(func() { q.changed = time.Now() })
		t.first = id
		close(t.begun)
	}
	return options
}

func (t *task) observer() Observer {
	q := t.queue
	listen := func(event history.Event) {
		q.tell(func() {
			t.states[event.Step.ID] = event.State
			if event.State == "" {
				delete(t.states, event.Step.ID)
			}
		})
	}
	waits := func(wait history.Wait) {
		q.tell(func() {
			t.isWaiting = wait.Status == history.RunWaiting
			q.changed = time.Now()
		})
	}
	followUp := func(*history.Run, *plan.Plan) Listener {
		q.tell(func() { clear(t.states) })
		return listen
	}
	return Observer{Listen: listen, Waits: waits, FollowUp: followUp}
}

// canGoOnAfter reports whether a queued run that has stopped with an error is to be taken up again.
func canGoOnAfter(err error) bool {
	return slices.ContainsFunc(
		[]error{engine.ErrSuspended, engine.ErrUnrecorded, history.ErrLeaseLost, core.ErrUnavailable, context.Canceled},
		func(cause error) bool { return errors.Is(err, cause) })
}

// end leaves the entry in the queue if its run can go on later.
func (t *task) end(ctx context.Context, err error) {
	const pauseAfterFailure = 3 * time.Second
	q := t.queue
	isRefused := t.first == "" && len(t.entry.Runs) == 0
	if isRefused || !canGoOnAfter(err) {
		q.endEntry(ctx, t.entry.ID, err)
	} else {
		q.Log.Info("run suspended", "user", t.login.User.Name, "why", err.Error())
	}
	q.tell(func() {
		delete(q.tasks, t.entry.ID)
		delete(q.notBefore, t.entry.ID)
		if canGoOnAfter(err) && !errors.Is(err, engine.ErrSuspended) {
			q.notBefore[t.entry.ID] = time.Now().Add(pauseAfterFailure)
		}
		q.changed = time.Now()
	})
	if t.first == "" {
		t.refusal = err
		close(t.begun)
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// endEntry fails the entry's run for a cause, if that is still live. Otherwise the cause, which may be nil, is why no
// other run has followed. An entry that cannot be ended is taken up again.
func (q *Queue) endEntry(ctx context.Context, id string, cause error) {
	store := q.app.store
	entry, err := store.Entry(ctx, id)
	if err != nil {
		q.Log.Error("the queue cannot be read", "error", err.Error())
		return
	}
	last, err := q.lastRunOf(ctx, entry)
	isLive := last != nil && last.Status.IsLive()
	end := history.QueueEnd{Status: history.RunFailed}
	switch {
	case cause == nil || last == nil:
	case errors.Is(cause, core.ErrUnauthenticated) && isLive:
		end.Why = tokenRefused
	case isLive:
		end.Why = core.Quote(cause.Error())
	default:
		end.Problem = cause.Error()
	}
	if err := cmp.Or(err, store.EndEntry(ctx, id, end)); err != nil {
		q.Log.Error("the end of a run cannot be recorded", "error", err.Error())
		return
	}
	if err := q.app.eraseSecrets(ctx); err != nil {
		q.Log.Error("the secrets of finished plans cannot be erased", "error", err.Error())
	}
	if last, _ = q.lastRunOf(ctx, entry); last == nil {
		return
	}
	q.Log.Info("run ended", "user", last.LastAttempt().By.User, "run", last.ID, "status", last.Status)
	if isLive {
		q.Log.Error("the server cannot go on with a run", "run", last.ID, "why", end.Why.String())
		q.app.notify(Notice{Run: last})
	}
}

// lastRunOf gives nil for an entry that has begun none.
func (q *Queue) lastRunOf(ctx context.Context, entry *history.QueueEntry) (*history.Run, error) {
	if len(entry.Runs) == 0 {
		return nil, nil
	}
	runs, err := q.app.store.Runs(ctx, history.RunFilter{ID: entry.Runs[len(entry.Runs)-1]})
	return cmp.Or(runs...), err
}

var tokenRefused = core.DefineText("app.token-refused",
	"OpenNebula no longer takes the login token that the server had made for it, so the server could not go on")
