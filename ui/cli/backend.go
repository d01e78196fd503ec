package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/internal/clouds"
)

// Target says which cloud and history a command is to work on.
type Target struct {
	IsDemo bool
	// Getenv gives the environment, with the settings of a named cloud and of --server in it.
	Getenv        func(string) string
	ZoneEndpoints []string
}

// Backend is the cloud and the history that a command works on: in this process, or through a server.
type Backend struct {
	// Connect finds the endpoint and the credentials, and gives the zone of that endpoint.
	Connect func(ctx context.Context, readOnly bool) (app.Service, error)
	// Local and CopyHistory are nil with a server, and LogIn is nil without one.
	Local       *app.App
	CopyHistory func(ctx context.Context, place string) error
	LogIn       func(ctx context.Context, ask Prompter) (user string, until time.Time, err error)
	// Close releases the history.
	Close func() error

	// named is zero unless the cloud has been chosen by its name.
	named clouds.Cloud
}

func (b Backend) service(ctx context.Context) (app.Service, error) {
	return b.Connect(ctx, b.named.ReadOnly)
}

// history gives a service for reading the history. Without a server, that needs no cloud and no credentials.
func (b Backend) history(ctx context.Context) (app.Service, error) {
	if b.Local != nil {
		return app.Session{App: b.Local}, nil
	}
	return b.service(ctx)
}

// open gives the backend for the cloud of a name or, for none, the one that the environment gives.
func (a *App) open(ctx context.Context, name string) (Backend, error) {
	if a.demo && name != "" || a.demo && a.server != "" {
		return Backend{}, errors.New("--demo is a cloud of its own, so it takes no --cloud and no --server")
	}
	cloud, err := clouds.Choose(a.Getenv, name)
	if err != nil {
		return Backend{}, err
	}
	ofCloud := cloud.Getenv(a.Getenv)
	server := cmp.Or(a.server, ofCloud(clouds.ServerVariable))
	getenv := func(name string) string {
		if name == clouds.ServerVariable {
			return server
		}
		return ofCloud(name)
	}
	backend, err := a.Open(ctx, Target{IsDemo: a.demo, Getenv: getenv, ZoneEndpoints: a.zoneEndpoints})
	if backend.Local != nil {
		backend.Local.From = a.From
	}
	backend.named = cloud
	if err == nil && a.policies != nil {
		err = a.addPolicies(&backend)
	}
	return backend, err
}

// withService is withBackend for a command that always needs the cloud.
func (a *App) withService(
	run func(ctx context.Context, service app.Service, args []string) error,
) func(*cobra.Command, []string) error {
	return a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
		service, err := backend.service(ctx)
		if err != nil {
			return err
		}
		return run(ctx, service, args)
	})
}

// withBackend opens the backend for the length of a command.
func (a *App) withBackend(
	run func(ctx context.Context, backend Backend, args []string) error,
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		backend, err := a.open(cmd.Context(), a.cloud)
		if err != nil {
			return err
		}
		if _, changes := cmd.Flags().GetBool("auto-approve"); changes == nil && a.cloud != "" {
			fmt.Fprintf(a.Stderr, "Cloud: %s\n\n", a.cloudLabel(backend.named))
		}
		if a.demo {
			fmt.Fprintln(a.Stderr, a.painter(a.Stderr)(core.Faint,
				"Demo: a simulated cloud and history, which start afresh each time.")+"\n")
		}
		endNotices, err := a.takeTimesAndWebhook(cmd, backend)
		if err == nil {
			err = run(cmd.Context(), backend, args)
		}
		endNotices()
		if closeErr := backend.Close(); closeErr != nil {
			a.complain(closeErr)
		}
		return err
	}
}
