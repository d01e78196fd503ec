package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

const (
	// sessionsPerUser bounds what one account can make the server hold; the oldest gives way.
	sessionsPerUser = 25
	// recheckEvery is how often oned is asked whether a session's user is still who they were.
	recheckEvery = 15 * time.Second
)

// session is one sign-in. It lives in memory only.
type session struct {
	token       string
	user        core.Named
	credentials value.Value
	// home is the zone of the dashboard's own endpoint.
	home core.ID
	idle *time.Timer

	mu    sync.Mutex
	state state
}

// state is the part of a session that changes.
type state struct {
	cloud   app.Cloud
	site    core.Site
	checked time.Time

	draft spec.Draft
	// selected holds the keys of each list's selected rows.
	selected map[*browse.View]map[string]bool
	// refused is why the plan that the user has confirmed last did not run, until its page has said so.
	refused refusedPlan
	notice  browse.Remark
	jobs    []*job
	origins []*origin
	resumes []*app.Proposal
	// passwords are the files for the plans that make some, until their run has begun.
	passwords map[core.PlanID]*passwordsFile
}

func (s *session) with(use func(*state)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use(&s.state)
}

// staged gives a copy of the draft.
func (s *session) staged() (draft *spec.Draft) {
	s.with(func(state *state) { draft = state.draft.Clone() })
	return draft
}

// sessions are in the order in which they began.
type sessions struct {
	mu      sync.Mutex
	all     []*session
	byToken map[string]*session
}

func (s *Server) connect(
	ctx context.Context, credentials value.Value, zone core.ID,
) (cloud app.Cloud, site core.Site, err error) {
	cloud, err = s.As(credentials)(ctx, zone)
	if err == nil {
		site, err = cloud.Site(ctx)
	}

	if err == nil {
		zone = site.Zone
	}
	s.outages.note(zone, err)
	return cloud, site, err
}

func (s *Server) beginSession(credentials value.Value, cloud app.Cloud, site core.Site) *session {
	begun := &session{token: rand.Text(), user: site.Caller.Named, credentials: credentials, home: site.Zone}
	begun.state = state{cloud: cloud, site: site, checked: time.Now(), selected: map[*browse.View]map[string]bool{}}

	s.sessions.mu.Lock()
	begun.idle = time.AfterFunc(s.IdleTimeout, func() { s.endSession(begun, "idle") })
	if s.sessions.byToken == nil {
		s.sessions.byToken = map[string]*session{}
	}
	s.sessions.all = append(s.sessions.all, begun)
	s.sessions.byToken[begun.token] = begun
	own := slices.DeleteFunc(slices.Clone(s.sessions.all), func(other *session) bool {
		return other.user.ID != begun.user.ID
	})
	s.sessions.mu.Unlock()

	if len(own) > sessionsPerUser {
		s.endSession(own[0], "too many sessions")
	}
	return begun
}

// endSession forgets a session. A run that it has begun goes on.
func (s *Server) endSession(ended *session, why string) {
	s.sessions.mu.Lock()
	_, wasOpen := s.sessions.byToken[ended.token]
	delete(s.sessions.byToken, ended.token)
	s.sessions.all = slices.DeleteFunc(s.sessions.all, func(other *session) bool { return other == ended })
	ended.idle.Stop()
	s.sessions.mu.Unlock()

	if len(s.sessionsLike(ended)) == 0 {
		s.rows.forget(ended.credentials)
	}
	ended.with(func(state *state) {
		for _, j := range state.jobs {
			j.cancel()
		}
	})
	if wasOpen {
		s.Log.Info("session ended", "user", ended.user.Name, "why", why)
	}
}

// sessionsLike gives the open sessions that have the credentials of one. They share what is read, and their checks.
func (s *Server) sessionsLike(one *session) []*session {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	differs := func(other *session) bool { return other.credentials != one.credentials }
	return slices.DeleteFunc(slices.Clone(s.sessions.all), differs)
}

func (s *Server) cookie(r *http.Request, token string) *http.Cookie {
	// A browser sends a cookie to every port of a host, as to two tunnels to two clouds.
	name := "oneweb" + (&url.URL{Host: r.Host}).Port()
	// Lax lets a link to a plan be followed from a chat; no GET changes anything.
	cookie := &http.Cookie{
		Name:     name,
		Value:    token,
		Path:     "/",
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   s.overHTTPS(),
	}
	if cookie.Secure {
		cookie.Name = "__Host-" + name
	}
	return cookie
}

// findSession gives the request's session, or nil. Only a person's click keeps it alive.
func (s *Server) findSession(r *http.Request) *session {
	cookie, err := r.Cookie(s.cookie(r, "").Name)
	if err != nil {
		return nil
	}
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	found := s.sessions.byToken[cookie.Value]
	if found != nil && !isPoll(r) {
		found.idle.Reset(s.IdleTimeout)
	}
	return found
}

// recheck asks oned anew who the session's user is, and ends the session if the credentials no longer hold.
func (s *Server) recheck(ctx context.Context, checked *session) error {
	var zone core.ID
	checked.with(func(state *state) { zone = state.site.Zone })
	cloud, site, err := s.connect(ctx, checked.credentials, zone)
	if err == nil && site.Caller.ID != checked.user.ID {
		err = core.ErrUnauthenticated
	}
	for _, like := range s.sessionsLike(checked) {
		if errors.Is(err, core.ErrUnauthenticated) {
			s.endSession(like, "credentials refused")
		}
		like.with(func(state *state) {
			if err == nil && state.site.Zone == zone {
				state.cloud = cloud
				state.site = site
				state.checked = time.Now()
			}
		})
	}
	return err
}

// resumeSession reports whether the visit is signed in. A check that is due holds the page up only briefly.
func (v *visit) resumeSession() bool {
	const patience = 300 * time.Millisecond
	found := v.server.findSession(v.r)
	due := false
	if found == nil {
		return false
	}
	found.with(func(state *state) {
		due = time.Since(state.checked) > recheckEvery
		if due {
			state.checked = time.Now()
		}
	})
	if due {
		outcome := make(chan error, 1)
		go func() {
			outcome <- panics.Catch(func() error { return v.server.recheck(v.server.ctx, found) })
		}()
		select {
		case err := <-outcome:
			if errors.Is(err, core.ErrUnauthenticated) {
				return false
			}
		case <-time.After(patience):
		}
	}
	v.adopt(found)
	return true
}

func (v *visit) adopt(s *session) {
	v.session = s
	logUser(v.r, s.user.Name)
	s.with(func(state *state) {
		v.app = app.Session{App: v.server.App, Cloud: state.cloud, ReadOnly: v.server.ReadOnly, HidesOthers: true}
		v.site = state.site
	})
}

// requireOned spares a page the long wait for a server that is known not to answer.
func (v *visit) requireOned() error {
	const patience = 2 * time.Second
	if v.outage() == nil {
		return nil
	}
	brief, stop := context.WithTimeout(v.ctx, patience)
	defer stop()
	if err := v.server.recheck(brief, v.session); brief.Err() == nil {
		return err
	}
	return refusal{http.StatusServiceUnavailable, "oned does not answer"}
}

// changing guards what runs a plan or decides on one. Those go by the user's rights as they are now.
func changing(h handler) handler {
	return func(v *visit) error {
		if err := v.server.recheck(v.ctx, v.session); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
		v.adopt(v.session)
		return h(v)
	}
}
