package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/chi/v5/middleware"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
)

const (
	// recheckEvery is how often oned is asked whether a caller is still who they were.
	recheckEvery = 15 * time.Second
	// accountsAreKeptFor is how long credentials stay in memory after their last use.
	accountsAreKeptFor = 10 * time.Minute
)

// account is what the server remembers of credentials that OpenNebula has taken.
type account struct {
	credentials value.Value
	forget      *time.Timer
	// addresses are those from which it has passed the door. The server's lock guards them.
	addresses map[string]bool

	mu    sync.Mutex
	zones map[core.ID]*signedIn
}

// signedIn is an account in one zone.
type signedIn struct {
	cloud   app.Cloud
	site    core.Site
	checked time.Time
}

// in asks OpenNebula who the caller is, unless that was begun after a time. While the cloud is unavailable, a call
// that does not write gets the last answer.
func (a *account) in(
	ctx context.Context, connect app.Connector, zone core.ID, since time.Time, writes bool,
) (*signedIn, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	last := a.zones[zone]
	if last != nil && !last.checked.Before(since) {
		return last, nil
	}
	now := &signedIn{checked: time.Now()}
	var err error
	if now.cloud, err = connect(ctx, zone); err == nil {
		now.site, err = now.cloud.Site(ctx)
	}
	if errors.Is(err, core.ErrUnavailable) && last != nil && !writes {
		now = &signedIn{last.cloud, last.site, time.Now()}
	} else if err != nil {
		return nil, err
	}
	a.zones[zone] = now
	return now, nil
}

var errNoCredentials = fmt.Errorf("%w: sign in with HTTP basic authentication, as your OpenNebula user",
	core.ErrUnauthenticated)

// signIn gives the call of a request, unless its caller may not come in.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request, op *route, zone core.ID) (*call, error) {
	name, password, isGiven := r.BasicAuth()
	if !isGiven || name == "" || password == "" {
		return nil, errNoCredentials
	}
	if err := s.Door.checkOpen(w, r, name); err != nil {
		return nil, err
	}
	issued, unopened := s.openToken(password)
	credentials := Credentials(name, cmp.Or(issued.Text, password))
	since := time.Now()
	if !op.writes && op != readSite.route {
		since = since.Add(-recheckEvery)
	}
	own, isKnown := s.accountFor(credentials, AddressOf(r.Context()))
	var user *signedIn
	check := func() (err error) {
		if unopened != nil {
			return unopened
		}
		// A client that hangs up must not get an uncounted try.
		user, err = own.in(context.WithoutCancel(r.Context()), s.As(credentials), zone, since, op.writes)
		return err
	}
	var err error
	if isKnown {
		err = check()
	} else {
		err = s.Door.Try(w, r, name, check)
	}
	s.remember(own, AddressOf(r.Context()), err)
	switch {
	case err != nil:
		return nil, err
	case op == logIn.route:
	case !user.site.Caller.SecondFactor.IsAbsent() && (issued.Text == "" || issued.User != user.site.Caller.ID):
		return nil, ErrNeedsCode
	}
	session := app.Session{
		App:         s.App,
		Cloud:       user.cloud,
		ReadOnly:    s.ReadOnly,
		HidesOthers: true,
		Address:     middleware.GetClientIP(r.Context()),
	}
	return &call{Session: session, server: s, w: w, r: r, credentials: credentials, site: user.site}, nil
}

// accountFor also reports whether the credentials have passed the door from an address. A guess from anywhere else
// must wait its turn there, even if it is right.
func (s *Server) accountFor(credentials value.Value, address string) (_ *account, isKnown bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own := s.accounts[credentials]; own != nil {
		return own, own.addresses[address]
	}
	return &account{credentials: credentials, addresses: map[string]bool{}, zones: map[core.ID]*signedIn{}}, false
}

// remember takes note of how a sign-in has ended.
func (s *Server) remember(own *account, address string, outcome error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case errors.Is(outcome, core.ErrUnauthenticated):
		delete(s.accounts, own.credentials)
	case outcome != nil:
	case s.accounts[own.credentials] == nil:
		own.addresses[address] = true
		s.accounts[own.credentials] = own
		own.forget = time.AfterFunc(accountsAreKeptFor, func() { s.remember(own, "", core.ErrUnauthenticated) })
	default:
		own = s.accounts[own.credentials]
		own.addresses[address] = true
		own.forget.Reset(accountsAreKeptFor)
	}
}
