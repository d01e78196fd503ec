// Package demo provides a simulated cloud with a history, both of which vanish afterwards.
package demo

import (
	"context"
	_ "embed" // for the specs of the past runs
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/spec"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
)

//go:embed past.hcl
var pastRuns string

// Demo is a running demo.
type Demo struct {
	Engine *engine.Engine
	Cloud  engine.Cloud

	stop    context.CancelFunc
	served  chan error
	history *store.Store
	dir     string
}

// Server gives a simulated oned: freshly installed or, if livedIn, with the demo's objects.
func Server(release string, livedIn bool) (*sim.Server, error) {
	server, err := sim.New(sim.Options{Release: release, Latency: 50 * time.Millisecond})
	if err == nil && livedIn {
		err = server.Populate()
	}
	return server, err
}

// Start serves the demo's cloud on loopback until Close, whatever becomes of ctx.
func Start(ctx context.Context) (*Demo, error) {
	server, err := Server(sim.Releases[0], true)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "oneplan-demo-")
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	d := &Demo{stop: stop, served: make(chan error, 1), history: store.At(filepath.Join(dir, "history.db")), dir: dir}
	go func() { d.served <- server.Serve(serving, listener) }()
	d.Engine = engine.New(d.history)
	d.Cloud, err = one.New(one.Settings{Endpoint: sim.Endpoint(listener), Session: core.Secret(sim.AdminSession), Cloud: "the demo cloud"})
	if err == nil {
		err = d.relivePast(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// relivePast fills the history by applying each paragraph of past.hcl, with its comment as the message.
func (d *Demo) relivePast(ctx context.Context) error {
	unheard := func(core.Event) {}
	for text := range strings.SplitSeq(pastRuns, "\n\n") {
		message, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
		intents, faults := spec.Load([]spec.File{{Name: "past.hcl", Data: []byte(text)}}, spec.Access{})
		if len(faults) > 0 {
			return fmt.Errorf("the demo's history: %s", faults[0].Message)
		}
		plan, err := d.Engine.Plan(ctx, d.Cloud, intents, unheard)
		if err == nil {
			_, err = d.Engine.Apply(ctx, d.Cloud, engine.Propose(plan), engine.Options{Listen: unheard, From: "the demo", Message: message})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Close stops the cloud and removes the history.
func (d *Demo) Close() error {
	d.stop()
	return errors.Join(<-d.served, d.history.Close(), os.RemoveAll(d.dir))
}
