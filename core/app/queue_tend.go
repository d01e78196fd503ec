package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/internal/panics"
)

// mostCrashes is the crash at one step that ends a run.
const mostCrashes = 3

func (q *Queue) keepTending() {
	const pause = 500 * time.Millisecond
	var said string
	for !q.IsClosed() {
		err := panics.Catch(func() error { return q.tend(context.WithoutCancel(q.serving)) })
		if err != nil && err.Error() != said {
			q.Log.Warn("the queue cannot be served at present", "error", err.Error())
		}
		said = fmt.Sprint(err)
		select {
		case <-q.serving.Done():
		case <-q.wake:
		case <-time.After(pause):
		}
	}
}

// tend takes over what no server has, goes on with the entries that wait for that, and revokes the tokens that no run
// needs.
func (q *Queue) tend(ctx context.Context) error {
	q.tending.Lock()
	defer q.tending.Unlock()
	if q.IsClosed() {
		return nil
	}
	if err := cmp.Or(q.dropLostLogins(ctx), q.takeLogins(ctx)); err != nil || len(q.logins) == 0 {
		return err
	}
	entries, err := q.app.store.OpenEntries(ctx, q.Cloud)
	if err != nil {
		return err
	}
	var failures []error
	// The old holder must be unable to send anything before the cloud is read.
	hasFormer := map[core.ID]bool{}
	for _, l := range slices.Collect(maps.Values(q.logins)) {
		if !l.isFormer {
			continue
		}
		if err := q.replace(ctx, l, l.entriesAmong(entries)); err != nil {
			hasFormer[l.User.ID] = true
			failures = append(failures, err)
		}
	}
	for _, entry := range entries {
		if l := q.logins[entry.Login]; l != nil && !hasFormer[l.User.ID] && !entry.IsHeld && q.isIdle(entry) {
			failures = append(failures, q.takeUp(ctx, entry, l))
		}
	}
	const checkEvery = time.Minute
	for _, l := range q.logins {
		switch {
		case l.isFormer:
		case len(l.entriesAmong(entries))+len(q.tasksOf(l)) == 0:
			failures = append(failures, q.revoke(ctx, l))
		case time.Since(l.checked) > checkEvery && l.unusable == nil:
			// A run that waits for days is to end now if its token has been revoked, and not in the night.
			failures = append(failures, q.check(ctx, l))
		}
	}
	return errors.Join(failures...)
}

func (q *Queue) isIdle(entry *history.QueueEntry) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tasks[entry.ID] == nil && time.Now().After(q.notBefore[entry.ID])
}

var errStillStopping = errors.New("a lease has run out, and its runs are still stopping")

// dropLostLogins stops the runs of each login whose lease has run out. It forgets the login once they have stopped.
func (q *Queue) dropLostLogins(ctx context.Context) (err error) {
	for _, l := range q.logins {
		lost := q.app.store.CheckLogin(ctx, l.id)
		if !errors.Is(lost, history.ErrLeaseLost) {
			err = cmp.Or(err, lost)
			continue
		}
		tasks := q.tasksOf(l)
		for _, t := range tasks {
			t.suspend()
		}
		if len(tasks) > 0 {
			return errStillStopping
		}
		delete(q.logins, l.id)
		_ = q.app.store.ReleaseLogin(ctx, l.id, false) // it fails, and still stops the renewals
	}
	return err
}

var errKeyLost = errors.New("the server's key does not open what was sealed for it, so the server could not go on")

func (q *Queue) takeLogins(ctx context.Context) error {
	taken, err := q.app.store.TakeLogins(ctx, q.Cloud)
	for _, stored := range taken {
		l := &login{id: stored.ID, isFormer: true}
		if q.Key.Open(stored.Sealed, &l.token) != nil {
			l.unusable = errKeyLost
		}
		q.logins[l.id] = l
	}
	return err
}

// replace moves the entries of another process's login to one of this process, and revokes the old token.
func (q *Queue) replace(ctx context.Context, former *login, entries []*history.QueueEntry) error {
	if len(entries) > 0 && former.unusable == nil {
		if err := q.check(ctx, former); err != nil && former.unusable == nil {
			return err
		}
	}
	for _, entry := range entries {
		if former.unusable != nil {
			q.endEntry(ctx, entry.ID, former.unusable)
			continue
		}
		if err := q.takeOver(ctx, entry, former); err != nil {
			return err
		}
	}
	return q.revoke(ctx, former)
}

// takeOver records that an entry has lost its process, and at which steps.
func (q *Queue) takeOver(ctx context.Context, entry *history.QueueEntry, former *login) error {
	session, err := q.sessionOf(ctx, former, core.NoID)
	if err != nil {
		return err
	}
	var o order
	if q.Key.Open(entry.Sealed, &o) != nil {
		o.Expires = time.Now()
	}
	successor, err := q.loginFor(ctx, session.Cloud, lifetime{time.Now(), o.Expires})
	run, unread := q.lastRunOf(ctx, entry)
	if err := cmp.Or(err, unread); err != nil {
		return err
	}
	moved := *entry
	moved.Login = successor.id
	moved.Crashes = map[string]int{}
	maps.Copy(moved.Crashes, entry.Crashes)
	for step, result := range cmp.Or(run, &history.Run{}).Results {
		if result.Status == history.StepStarted {
			moved.Crashes[crashKey(run, step)]++
		}
	}
	if err := q.app.store.UpdateEntry(ctx, &moved); err != nil {
		return err
	}
	*entry = moved
	if run == nil || !run.Status.IsLive() || run.Status == history.RunWaiting {
		return nil
	}
	by := history.ActorOf(core.Caller{Named: former.User}, q.app.From)
	return q.app.store.AddSignal(ctx, run.ID, history.Signal{Kind: history.SignalTakeOver, Actor: by})
}

func crashKey(run *history.Run, step core.StepID) string { return fmt.Sprint(run.ID, "/", step) }

// takeUp begins a task for an entry that is in the history already.
func (q *Queue) takeUp(ctx context.Context, entry *history.QueueEntry, l *login) error {
	// A task may have ended it since it was read.
	now, err := q.app.store.Entry(ctx, entry.ID)
	if err != nil || now.HasEnded {
		return err
	}
	*entry = *now
	if latest := q.latestLogin(l.User.ID, l.Groups); l.unusable == nil && latest != l {
		entry.Login = latest.id
		if err := q.app.store.UpdateEntry(ctx, entry); err != nil {
			return err
		}
		l = latest
	}
	q.begin(entry, l, "", q.goOn)
	return nil
}
