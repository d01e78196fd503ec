// Package one is the client for OpenNebula's XML-RPC API, releases 6.10 to 7.4. It turns replies
// into the model of package core and steps into calls; nothing outside it sees XML. Replies can
// hold live tokens and keys, so it copies out only what the model needs and never shows one.
package one

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/kolo/xmlrpc"
	"golang.org/x/sync/semaphore"

	"oneplan/core"
	"oneplan/core/value"
)

// maxReply is oned's own limit on a message.
const maxReply = 1 << 30

// Client calls one zone as one user. It is safe for concurrent use.
type Client struct {
	settings Settings
	shown    string
	http     *http.Client
	slots    *semaphore.Weighted
	// creating is held by each call that makes a VM, and by itself by each call that sends rules or settings to VMs.
	creating *sync.RWMutex

	// peers are the clients for other zones, by name. Each of those has this one as its home.
	peers map[string]*Client
	home  *Client

	siteMu sync.Mutex
	site   *core.Site

	hostNames hostNames
	// session is shared with the peers. It changes when the user changes their own password.
	session *atomic.Pointer[value.Value]
}

func newSession(session value.Value) *atomic.Pointer[value.Value] {
	held := &atomic.Pointer[value.Value]{}
	held.Store(&session)
	return held
}

// New checks the settings. It does not call the server.
func New(settings Settings) (*Client, error) {
	shown, err := shownEndpoint(settings.Endpoint)
	if err != nil {
		return nil, err
	}
	settings.Timeout = cmp.Or(settings.Timeout, defaultTimeout)
	settings.MaxCalls = cmp.Or(settings.MaxCalls, defaultCalls)
	c := &Client{
		peers:    map[string]*Client{},
		settings: settings,
		session:  newSession(settings.Session),
		shown:    shown,
		creating: &sync.RWMutex{},
		slots:    semaphore.NewWeighted(int64(settings.MaxCalls)),
		http: &http.Client{
			// An idle connection would hold one of oned's few slots.
			Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: settings.Roots}},
			// Every request holds the credentials, so none may follow a redirect.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Timeout:       settings.Timeout,
		},
	}
	for name, endpoint := range settings.Zones {
		theirs := settings
		theirs.Endpoint = endpoint
		theirs.Zones = nil
		c.peers[name], err = New(theirs)
		if err != nil {
			return nil, err
		}
		c.peers[name].home = c
		c.peers[name].session = c.session
	}
	return c, nil
}

// As gives a client for another user, which shares this one's limits on calls at once.
func (c *Client) As(session value.Value) *Client {
	other := &Client{
		settings: c.settings,
		session:  newSession(session),
		shown:    c.shown,
		http:     c.http,
		slots:    c.slots,
		creating: c.creating,
		peers:    map[string]*Client{},
	}
	for name, peer := range c.peers {
		other.peers[name] = peer.As(session)
		other.peers[name].home = other
		other.peers[name].session = other.session
	}
	return other
}

// Endpoint gives the address, without any credentials that it holds.
func (c *Client) Endpoint() string { return c.shown }

// read makes a call that changes nothing, and repeats it while the server is unavailable.
func (c *Client) read(ctx context.Context, method string, args ...any) ([]byte, error) {
	return retry(ctx, func() ([]byte, error) {
		body, _, err := c.post(ctx, method, args)
		if err != nil {
			return nil, err
		}
		return c.textResult(body)
	})
}

// write makes a call that changes something. It is repeated only if it is certain not to have run.
func (c *Client) write(ctx context.Context, method string, args ...any) (core.ID, error) {
	// oned 7.4 crashes if it sends the rules of a security group to a VM that it is still creating.
	switch method {
	case "one.vm.allocate", "one.template.instantiate":
		c.creating.RLock()
		defer c.creating.RUnlock()
	case "one.secgroup.update", "one.secgroup.commit", "one.vn.update":
		c.creating.Lock()
		defer c.creating.Unlock()
	}
	return retry(ctx, func() (core.ID, error) {
		body, sent, err := c.post(ctx, method, args)
		var result any
		if err == nil {
			result, err = c.result(body)
		}
		if _, refused := errors.AsType[*Refusal](err); err != nil && sent && !refused {
			return core.NoID, &failure{"the reply was lost: " + err.Error(), core.ErrReplyLost}
		}
		id, _ := result.(int64)
		return core.ID(id), err
	})
}

func retry[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	pauses.Multiplier = 2
	result, err := backoff.Retry(ctx, func() (T, error) {
		result, err := attempt()
		if err != nil && !mayPass(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(5), backoff.WithMaxElapsedTime(10*time.Second))
	if permanent, ok := errors.AsType[*backoff.PermanentError](err); ok {
		err = permanent.Err
	}
	return result, err
}

// post sends one request. sent is false if no byte of it can have reached the server.
func (c *Client) post(ctx context.Context, method string, args []any) (body []byte, sent bool, err error) {
	payload, err := xmlrpc.EncodeMethodCall(method, append([]any{c.session.Load().Reveal()}, args...)...)
	if err != nil {
		return nil, false, err
	}
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(context.WithoutCancel(ctx), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(traced, http.MethodPost, c.settings.Endpoint, bytes.NewReader(payload))
	if err != nil {
		return nil, false, err
	}
	request.Header.Set("Content-Type", "text/xml")
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return nil, false, err
	}
	type reply struct {
		body []byte
		err  error
	}
	// oned works on when its caller leaves, so a call keeps its slot until the reply or the timeout.
	done := make(chan reply, 1)
	go func() {
		defer c.slots.Release(1)
		body, err := c.exchange(request)
		done <- reply{body, err}
	}()
	select {
	case r := <-done:
		return r.body, connected.Load(), r.err
	case <-ctx.Done():
		return nil, true, context.Cause(ctx)
	}
}

func (c *Client) exchange(request *http.Request) ([]byte, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.transportFailure(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, c.statusFailure(response.StatusCode)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), 64<<20)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(response.Body, maxReply)); err != nil {
		return nil, c.transportFailure(err)
	}
	return buffer.Bytes(), nil
}
