package app

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// QueueStore is the part of the history that holds a server's queue. Package store describes the methods.
type QueueStore interface {
	OpenQueue(ctx context.Context) (isHeld bool, err error)

	AddLogin(ctx context.Context, login history.Login) error
	TakeLogins(ctx context.Context, cloud string) ([]history.Login, error)
	CheckLogin(ctx context.Context, id string) error
	ReleaseLogin(ctx context.Context, id string, isRevoked bool) error

	Enqueue(ctx context.Context, entry *history.QueueEntry) error
	UpdateEntry(ctx context.Context, entry *history.QueueEntry) error
	EndEntry(ctx context.Context, id string, end history.QueueEnd) error
	EndUnservedEntry(ctx context.Context, id string, end history.QueueEnd) error
	ReleaseEntry(ctx context.Context, id string) error
	Entry(ctx context.Context, id string) (*history.QueueEntry, error)
	OpenEntries(ctx context.Context, cloud string) ([]*history.QueueEntry, error)
}

// Key seals a value, so that only the same key opens it.
type Key interface {
	Seal(value any) (string, error)
	Open(sealed string, into any) error
}

// QueueOptions are what a queue works with.
type QueueOptions struct {
	// Cloud is the one whose runs it serves, and As gives that cloud's zones for "user:token".
	Cloud string
	As    func(credentials value.Value) Connector
	Key   Key
	Log   *slog.Logger
}

// Queue carries out a server's runs. They are in the history with all that they need, so they outlast the process.
type Queue struct {
	QueueOptions
	app *App
	// serving ends when the queue is closed.
	serving context.Context
	stop    context.CancelFunc
	working sync.WaitGroup
	// wake asks for the next round of tend at once.
	wake chan struct{}

	// tending is held while logins and entries are added, moved and removed. It guards logins.
	tending sync.Mutex
	logins  map[string]*login

	mu    sync.Mutex
	tasks map[string]*task
	// notBefore holds the entries that have just failed to go on.
	notBefore map[string]time.Time
	// news is closed and replaced whenever a run has an event.
	news    chan struct{}
	changed time.Time
}

// Why no run is started.
var (
	ErrStopping = errors.New("this program is stopping, and starts no more runs")
	ErrNoQueue  = errors.New("only a server can have a run that nobody attends; give --server, or set ONEPLAN_SERVER")
)

// OpenQueue gives the app its Queue, which goes on with the runs that are in the history.
func (a *App) OpenQueue(ctx context.Context, options QueueOptions) error {
	isHeld, err := a.store.OpenQueue(ctx)
	if err != nil {
		return err
	}
	if isHeld {
		options.Log.Warn("the history has been restored or copied, so its queue is held; onetui problems lists the " +
			"runs")
	}
	q := &Queue{
		QueueOptions: options,
		app:          a,
		wake:         make(chan struct{}, 1),
		logins:       map[string]*login{},
		tasks:        map[string]*task{},
		notBefore:    map[string]time.Time{},
		news:         make(chan struct{}),
	}
	q.serving, q.stop = context.WithCancel(context.WithoutCancel(ctx))
	a.Queue = q
	q.working.Go(q.keepTending)
	return nil
}

// Close suspends the runs, and returns when the changes that had begun have ended. The next server goes on with them.
func (q *Queue) Close() {
	if q == nil {
		return
	}
	q.stop()
	// Whoever is adding a run has done so, or finds the queue closed.
	q.tending.Lock()
	q.tending.Unlock() //nolint:staticcheck,gocritic // it only waits
	q.working.Wait()
	q.tending.Lock()
	defer q.tending.Unlock()
	ctx := context.WithoutCancel(q.serving)
	entries, err := q.app.store.OpenEntries(ctx, q.Cloud)
	for _, l := range q.logins {
		if err != nil || len(l.entriesAmong(entries)) > 0 || q.revoke(ctx, l) != nil {
			// A login that cannot be released is free once this process has ended.
			_ = q.app.store.ReleaseLogin(ctx, l.id, false)
		}
	}
	clear(q.logins)
}

// IsClosed reports whether Close has been called. It is false for nil.
func (q *Queue) IsClosed() bool { return q != nil && q.serving.Err() != nil }

// LastChange gives the time at which a run last began, waited or ended here. It is zero for nil.
func (q *Queue) LastChange() time.Time {
	if q == nil {
		return time.Time{}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.changed
}

// nextNews gives a channel that is closed at the next event of any run. For nil it never is.
func (q *Queue) nextNews() <-chan struct{} {
	if q == nil {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.news
}

// tell makes a change to what the queue knows of its runs, and wakes those who follow them.
func (q *Queue) tell(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	close(q.news)
	q.news = make(chan struct{})
}

func (q *Queue) statesOf(entry string) map[core.StepID]string {
	if q == nil {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if t := q.tasks[entry]; t != nil {
		return maps.Clone(t.states)
	}
	return nil
}

// Start puts a proposal into the queue, and returns once its run is in the history. If it fails, nothing was written.
// For a plan that the same user is starting already, as after a second click, it gives that run.
func (s Session) Start(ctx context.Context, p *Proposal, c Confirmation) (core.RunID, error) {
	job, confirmed, err := s.admit(ctx, p, c)
	if err != nil {
		return "", err
	}
	if s.Queue == nil {
		return "", ErrNoQueue
	}
	t, err := s.Queue.add(ctx, s, p, job, confirmed)
	if err != nil {
		return "", err
	}
	select {
	case <-t.begun:
		return t.first, t.refusal
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (q *Queue) add(ctx context.Context, asker Session, p *Proposal, job *engine.Job, o order) (*task, error) {
	q.tending.Lock()
	defer q.tending.Unlock()
	if q.IsClosed() {
		return nil, ErrStopping
	}
	need := lifetimeFor(o, time.Now())
	l, err := q.loginFor(context.WithoutCancel(ctx), asker.Cloud, need)
	if err != nil {
		return nil, err
	}
	for _, t := range q.tasksOf(l) {
		if t.plan == p.Plan.ID {
			return t, nil
		}
	}
	o.Secrets = job.Secrets()
	o.Expires = earlier(need.end, l.Expires.Add(-timeToFinish))
	entry := &history.QueueEntry{ID: rand.Text(), Cloud: q.Cloud, Login: l.id}
	if entry.Sealed, err = q.Key.Seal(o); err != nil {
		return nil, err
	}
	if err := q.app.store.Enqueue(ctx, entry); err != nil {
		return nil, err
	}
	return q.begin(entry, l, p.Plan.ID, func(ctx context.Context, t *task) error {
		runner, err := q.runnerOf(ctx, l, o)
		if err != nil {
			return err
		}
		options, err := runner.optionsFor(ctx, job.Whole(), o)
		if err != nil {
			return err
		}
		options.Prepare = func(*plan.Plan) error { return asker.replaceFormer(ctx, p) }
		_, err = runner.runWithFollowUps(ctx, job, t.complete(options), t.observer())
		return err
	}), nil
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// sessionOf has a client of its own, which asks anew who the user is.
func (q *Queue) sessionOf(ctx context.Context, l *login, zone core.ID) (Session, error) {
	cloud, err := q.As(l.credentials())(ctx, zone)
	return Session{App: q.app, Cloud: cloud}, err
}
