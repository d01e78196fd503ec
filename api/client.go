package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
)

// Settings say where a server is and who calls it.
type Settings struct {
	// Address has https, or http on loopback.
	Address string
	// Credentials are "user:password" or "user:token".
	Credentials value.Value
	// Roots are the certificates to trust; nil stands for the system's.
	Roots *x509.CertPool
	// ReadOnly refuses every run and every review, whatever the server allows.
	ReadOnly bool
}

// Client is the app.Service that asks a server. It is safe for concurrent use.
type Client struct {
	settings Settings
	http     *http.Client
	zone     core.ID
	site     core.Site
	rules    app.Rules
	// takesRecent lets the server answer with what it has read for the same user a moment ago.
	takesRecent bool
	own         OwnPolicies
}

var _ app.Service = (*Client)(nil)

// CleanAddress gives a server's address in one form. It refuses one to which a password would go in clear.
func CleanAddress(address string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.User != nil {
		return "", errors.New("the server's address must be one such as https://oneweb.example.org, without a password")
	}
	ip, notIP := netip.ParseAddr(parsed.Hostname())
	if parsed.Scheme == "http" && parsed.Hostname() != "localhost" && (notIP != nil || !ip.IsLoopback()) {
		return "", fmt.Errorf("your password would go to %s in clear; a server takes https, or http on loopback",
			parsed.Host)
	}
	path := strings.TrimSuffix(strings.TrimSuffix(parsed.Path, "/")+"/", Prefix)
	return parsed.Scheme + "://" + parsed.Host + strings.TrimSuffix(path, "/"), nil
}

func newClient(settings Settings) (_ *Client, err error) {
	if settings.Address, err = CleanAddress(settings.Address); err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: settings.Roots}
	transport.MaxIdleConnsPerHost = 8
	// Every request holds the credentials.
	transport.Proxy = nil
	return &Client{settings: settings, zone: core.NoID, http: &http.Client{
		Transport: transport,
		// Every request holds the credentials, so none may follow a redirect.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Connect signs in to a server, in the zone of its own endpoint.
func Connect(ctx context.Context, settings Settings) (*Client, error) {
	client, err := newClient(settings)
	if err != nil {
		return nil, err
	}
	return client.enter(ctx, core.NoID)
}

// siteReply is who the caller is, and what holds for them.
type siteReply struct {
	Site core.Site `json:"site"`
	// TimeZone is the name of the site's, or "".
	TimeZone string    `json:"time_zone,omitzero"`
	Rules    app.Rules `json:"rules"`
}

var readSite = define(route{name: "site", doc: "Tells who the caller is, and how the zone and the server are set up."},
	func(_ context.Context, c *call, _ nothing) (siteReply, error) {
		reply := siteReply{Site: c.site, Rules: c.Rules()}
		if c.site.TimeZone != nil {
			reply.TimeZone = c.site.TimeZone.String()
		}
		return reply, nil
	})

func (c *Client) enter(ctx context.Context, zone core.ID) (*Client, error) {
	there := *c
	there.zone = zone
	reply, err := readSite.call(ctx, &there, nothing{})
	if err != nil {
		return nil, err
	}
	there.site = reply.Site
	there.site.IsMasked = true
	there.rules = reply.Rules
	there.rules.ReadOnly = reply.Rules.ReadOnly || c.settings.ReadOnly
	if reply.TimeZone != "" {
		// Without it, only the hints of forms about scheduled actions are less exact.
		there.site.TimeZone, _ = time.LoadLocation(reply.TimeZone)
	}
	return &there, nil
}

// Site implements app.Service. It was read when the client connected.
func (c *Client) Site(context.Context) (core.Site, error) { return c.site, nil }

// Rules implements app.Service.
func (c *Client) Rules() app.Rules { return c.rules }

// InZone implements app.Service.
func (c *Client) InZone(ctx context.Context, zone core.ID) (app.Service, error) {
	there, err := c.enter(ctx, zone)
	if err != nil {
		return nil, err
	}
	return there, nil
}

// Recent implements app.Service.
func (c *Client) Recent() app.Service {
	recent := *c
	recent.takesRecent = true
	return &recent
}

// call gives the result of an operation.
func (op operation[In, Out]) call(ctx context.Context, c *Client, in In) (Out, error) {
	return op.follow(ctx, c, in, func(line) error { return nil })
}

// follow is call that hands over each line before the last of a streamed reply.
func (op operation[In, Out]) follow(ctx context.Context, c *Client, in In, hear func(line) error) (out Out, _ error) {
	body, err := c.post(ctx, op.route, in)
	if err != nil {
		return out, err
	}
	defer body.Close()
	decoder := json.NewDecoder(body)
	if !op.streams {
		err = c.brokenOff(ctx, decoder.Decode(&out))
		return out, err
	}
	for {
		var next line
		switch err := decoder.Decode(&next); {
		case err != nil:
			return out, c.brokenOff(ctx, err)
		case next.Error != nil:
			return out, next.Error.asError()
		case next.Result != nil:
			err = json.Unmarshal(next.Result, &out)
			return out, err
		}
		if err := hear(next); err != nil {
			return out, err
		}
	}
}

// brokenOff explains why a request or its reply has not gone through.
func (c *Client) brokenOff(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return context.Cause(ctx)
	}
	if wrapped, isWrapped := errors.AsType[*url.Error](err); isWrapped {
		err = wrapped.Err
	}
	return unreachable(c.settings.Address, err)
}

// post gives the body of a reply that is no refusal.
func (c *Client) post(ctx context.Context, op *route, in any) (io.ReadCloser, error) {
	payload, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	if int64(len(payload)) > op.limit {
		return nil, fmt.Errorf("this is more than the %d MB that can be sent to a server; split the spec", op.limit>>20)
	}
	address := c.settings.Address + Prefix + op.name + "?zone=" + c.zone.String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	name, password, _ := strings.Cut(c.settings.Credentials.Reveal(), ":")
	request.SetBasicAuth(name, password)
	request.Header.Set("Content-Type", jsonType)
	request.Header.Set(revisionHeader, strconv.Itoa(Revision))
	if c.takesRecent {
		request.Header.Set("Cache-Control", allowsRecent)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.brokenOff(ctx, err)
	}
	if err := c.refusalIn(ctx, response); err != nil {
		_ = response.Body.Close() // it was only read
		return nil, err
	}
	return response.Body, nil
}

func (c *Client) refusalIn(ctx context.Context, response *http.Response) error {
	theirs, isUnnamed := strconv.Atoi(response.Header.Get(revisionHeader))
	switch {
	case isUnnamed != nil && response.StatusCode >= http.StatusInternalServerError:
		// That is a proxy whose server is away.
		return unreachable(c.settings.Address, response.Status)
	case isUnnamed != nil:
		return fmt.Errorf("%s has no API, and answers with %s. If it is oneweb 0.2 or older, upgrade oneweb; "+
			"otherwise check the address", c.settings.Address, response.Status)
	case theirs != Revision:
		return revisionsDiffer(Revision, theirs)
	case response.StatusCode == http.StatusOK:
		return nil
	}
	var refusal line
	if err := json.NewDecoder(response.Body).Decode(&refusal); err != nil || refusal.Error == nil {
		return c.brokenOff(ctx, cmp.Or(err, errors.New(response.Status)))
	}
	return refusal.Error.asError()
}

// mayWrite refuses a run or a review where only the caller's own settings forbid it.
func (c *Client) mayWrite() error {
	if c.settings.ReadOnly {
		return app.ErrReadOnly
	}
	return nil
}
