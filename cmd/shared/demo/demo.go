// Package demo provides a simulated cloud with a history, both of which vanish afterwards.
package demo

import (
	"cmp"
	"context"
	_ "embed" // for the specs
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"oneplan/cmd/shared/setup"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
)

//go:embed past.hcl
var pastRuns string

//go:embed waiting.hcl
var waitingPlan string

// Name is the demo's cloud; Logins tells people how to sign in to it.
const (
	Name   = "the demo cloud"
	Logins = "This cloud is simulated, and starts afresh each time. Sign in as the admins oneadmin or auditor, or as " +
		"ops, alice or bob; the password is the name."
)

// SecondZone is the name of the zone that the demo has beside its first.
const SecondZone = "south"

// Demo is a running demo.
type Demo struct {
	App     *app.App
	History *store.Store
	// Cloud is as oneadmin sees it.
	Cloud *one.Client

	stop    context.CancelFunc
	serving errgroup.Group

	dir string
}

// Server gives a simulated oned: freshly installed or, if livedIn, with the demo's objects.
func Server(release string, livedIn bool) (*sim.Server, error) {
	return sim.New(sim.Options{Release: release, Latency: 50 * time.Millisecond, LivedIn: livedIn})
}

// Start serves the demo's cloud on loopback until Close, whatever becomes of ctx.
func Start(ctx context.Context) (*Demo, error) {
	server, err := Server(sim.Releases[0], true)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "oneplan-demo-")
	if err != nil {
		return nil, err
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	d := &Demo{stop: stop, History: store.At(filepath.Join(dir, "history.db")), dir: dir}
	d.App = setup.NewApp(d.History)
	d.App.From = "the demo"
	d.App.Engine.Prober = healthyGuests{}
	first, firstErr := d.serve(serving, server)
	second, secondErr := d.serve(serving, server.AddZone(SecondZone))
	err = cmp.Or(firstErr, secondErr)
	if err == nil {
		d.Cloud, err = one.New(one.Settings{
			Endpoint: first,
			Zones:    map[string]string{SecondZone: second},
			Session:  value.Secret(sim.AdminSession),
			Cloud:    Name,
			// A new VM has not reported yet, and boots within this time.
			BootDelay: new(2 * time.Second),
		})
	}
	if err == nil {
		err = cmp.Or(d.relivePast(ctx), d.changeOutside(ctx, server), d.submitPlan(ctx))
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// healthyGuests passes every check, and opens no connection.
type healthyGuests struct{}

func (healthyGuests) Reaches(netip.Addr) bool { return true }

func (healthyGuests) Probe(context.Context, netip.AddrPort, string) error { return nil }

func (d *Demo) serve(ctx context.Context, server *sim.Server) (endpoint string, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	d.serving.Go(func() error { return server.Serve(ctx, listener) })
	return sim.Endpoint(listener), nil
}

func propose(ctx context.Context, session app.Session, text string) (*app.Proposal, error) {
	request, faults := spec.Load([]spec.File{{Name: "demo.hcl", Data: []byte(text)}}, spec.Access{})
	if len(faults) > 0 {
		return nil, fmt.Errorf("the demo's history: %s", faults[0].Message)
	}
	return session.Propose(ctx, app.FromRequest(request), nil)
}

// submitPlan leaves a plan of ops waiting for review.
func (d *Demo) submitPlan(ctx context.Context) error {
	ops := app.Session{App: d.App, Cloud: d.Cloud.As(value.Secret("ops:ops"))}
	proposal, err := propose(ctx, ops, waitingPlan)
	if err == nil {
		_, err = ops.Submit(ctx, proposal,
			app.Submission{Title: core.Quote("more-memory.hcl"), Comment: "The database swaps at night."})
	}
	return err
}

// relivePast observes the cloud, and fills the history by applying each paragraph of past.hcl,
// with its comment as the message.
func (d *Demo) relivePast(ctx context.Context) error {
	admin := app.Session{App: d.App, Cloud: d.Cloud}
	if _, err := admin.Observe(ctx); err != nil {
		return err
	}
	for text := range strings.SplitSeq(pastRuns, "\n\n") {
		message, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
		proposal, err := propose(ctx, admin, text)
		if err == nil {
			_, err = admin.Apply(ctx, proposal, app.Confirmation{Message: message}, app.Observer{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changeOutside edits a VM as another tool would, and observes that.
func (d *Demo) changeOutside(ctx context.Context, server *sim.Server) error {
	const lab2, merge = 7, 1
	if _, err := server.Call("one.vm.update", "alice:alice", lab2, `COURSE="optics"`, merge); err != nil {
		return err
	}
	_, err := app.Session{App: d.App, Cloud: d.Cloud}.Observe(ctx)
	return err
}

// Close stops the cloud and removes the history.
func (d *Demo) Close() error {
	d.stop()
	return errors.Join(d.serving.Wait(), d.History.Close(), os.RemoveAll(d.dir))
}
