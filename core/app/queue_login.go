package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const (
	// longestInQueue is how long a run lasts whose window has no end, from that window's start.
	longestInQueue = 7 * 24 * time.Hour
	// timeToFinish is how long a token lasts after its run has begun its last change.
	timeToFinish = time.Hour
)

// token is what a login seals.
type token struct {
	User core.Named
	// Groups are those that the token is for. One user can have tokens for different ones.
	Groups []core.ID
	Text   string
	// Expires is what was asked for, until the server has told the true time.
	Expires time.Time
}

func (t token) credentials() value.Value { return value.Secret(t.User.Name + ":" + t.Text) }

// login is one that this process holds.
type login struct {
	token
	id string
	// isFormer says that it was taken from another process, which may still be using the token.
	isFormer bool
	// isCut says that OpenNebula has ended it sooner than was asked for, as it does for LDAP users.
	isCut bool
	// unusable is why it can carry no run, or nil. checked is when OpenNebula was last asked about that.
	unusable error
	checked  time.Time
}

func (l *login) isFor(user core.ID, groups []core.ID) bool {
	return l.User.ID == user && slices.Equal(l.Groups, groups) && l.unusable == nil && !l.isFormer
}

func (l *login) entriesAmong(all []*history.QueueEntry) []*history.QueueEntry {
	return slices.DeleteFunc(slices.Clone(all), func(entry *history.QueueEntry) bool { return entry.Login != l.id })
}

// lifetime is how long a run may begin changes. least is less than end if the run can do with a shorter token.
type lifetime struct{ least, end time.Time }

func lifetimeFor(o order, now time.Time) lifetime {
	const longestUsualRun = 12 * time.Hour
	start := o.Window.Within(plan.Window{At: now}).At
	switch {
	case o.Window.HasEnded():
		return lifetime{now, now}
	case !o.Window.Until.IsZero():
		return lifetime{o.Window.Until, o.Window.Until}
	case o.WhenApproved:
		return lifetime{start.Add(longestInQueue), start.Add(longestInQueue)}
	}
	return lifetime{start.Add(longestUsualRun), start.Add(longestInQueue)}
}

// loginFor gives the login of a cloud's caller, and makes one if that does not last. The caller holds tending.
func (q *Queue) loginFor(ctx context.Context, asker Cloud, need lifetime) (*login, error) {
	site, err := asker.Site(ctx)
	if err != nil {
		return nil, err
	}
	old := q.latestLogin(site.Caller.ID, scopeOf(site.Caller))
	lasts := func(l *login, until time.Time) bool { return !l.Expires.Before(until.Add(timeToFinish)) }
	if old != nil && (lasts(old, need.end) || old.isCut && lasts(old, need.least)) {
		if err := q.check(ctx, old); old.unusable == nil {
			return old, err
		}
	}
	// A day more lets the next runs share it.
	made, err := q.makeLogin(ctx, asker, site.Caller, need.end.Add(timeToFinish+24*time.Hour))
	if err != nil {
		return nil, err
	}
	if !lasts(made, need.least) {
		made.unusable = InputError(fmt.Sprintf("the run needs a login token until %s, and OpenNebula ends yours at "+
			"%s, "+
			"as it does for LDAP users; nothing was written. Give it a window that ends an hour before that, or "+
			"ask for "+
			"it later", plan.Moment(need.least.Add(timeToFinish)), plan.Moment(made.Expires)))
		return nil, errors.Join(made.unusable, q.revoke(ctx, made))
	}
	if old != nil {
		q.suspendWaiting(old)
	}
	return made, nil
}

// scopeOf gives the one group to which the caller's own token is limited, or nil.
func scopeOf(caller core.Caller) []core.ID {
	if caller.PrimaryGroup.Name == "" {
		return caller.Groups
	}
	return nil
}

// latestLogin gives the usable one that lasts longest, or nil.
func (q *Queue) latestLogin(user core.ID, groups []core.ID) (latest *login) {
	for _, l := range q.logins {
		if l.isFor(user, groups) && (latest == nil || l.Expires.After(latest.Expires)) {
			latest = l
		}
	}
	return latest
}

// makeLogin stores the token before OpenNebula has it, so that no crash leaves one that nobody can revoke.
func (q *Queue) makeLogin(ctx context.Context, asker Cloud, user core.Caller, until time.Time) (*login, error) {
	l := &login{
		id:    rand.Text(),
		token: token{User: user.Named, Groups: scopeOf(user), Text: rand.Text() + rand.Text(), Expires: until},
	}
	sealed, err := q.Key.Seal(l.token)
	if err != nil {
		return nil, err
	}
	if err := q.app.store.AddLogin(ctx, history.Login{ID: l.id, Cloud: q.Cloud, Sealed: sealed}); err != nil {
		return nil, err
	}
	q.logins[l.id] = l
	if err = asker.AddToken(ctx, value.Secret(l.Text), until); err == nil || errors.Is(err, core.ErrReplyLost) {
		err = q.awaitToken(ctx, l)
	}
	if err != nil {
		l.unusable = fmt.Errorf("the server cannot make a login token for the run, so nothing was written: %w", err)
		return nil, l.unusable
	}
	l.isCut = l.Expires.Before(until.Add(-time.Hour))
	return l, nil
}

// awaitToken waits for a new token to reach the server that is asked: a follower gets it a moment later.
func (q *Queue) awaitToken(ctx context.Context, l *login) error {
	const patience = 5 * time.Second
	const pause = 100 * time.Millisecond
	for began := time.Now(); ; sleep(ctx, pause) {
		l.unusable = nil
		if err := q.check(ctx, l); l.unusable == nil {
			return err
		}
		if time.Since(began) > patience {
			return errors.New("OpenNebula does not take the new token")
		}
	}
}

// check asks OpenNebula whether a token still holds, and until when.
func (q *Queue) check(ctx context.Context, l *login) error {
	l.checked = time.Now()
	session, err := q.sessionOf(ctx, l, core.NoID)
	if err != nil {
		return err
	}
	site, err := session.Site(ctx)
	if err == nil && site.Caller.ID != l.User.ID {
		err = core.ErrUnauthenticated
	}
	if errors.Is(err, core.ErrUnauthenticated) {
		l.unusable = err
		q.suspendWaiting(l)
	}
	l.Expires = cmp.Or(site.Caller.Expires, l.Expires)
	return err
}

// revoke ends a token by its value, and forgets its login.
func (q *Queue) revoke(ctx context.Context, l *login) error {
	if l.Text != "" {
		session, err := q.sessionOf(ctx, l, core.NoID)
		if err == nil {
			err = session.Cloud.RevokeToken(ctx, value.Secret(l.Text))
		}
		if err != nil && !errors.Is(err, core.ErrUnauthenticated) {
			return err
		}
	}
	delete(q.logins, l.id)
	return q.app.store.ReleaseLogin(ctx, l.id, true)
}
