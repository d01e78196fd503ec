package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"oneplan/cmd/shared/setup"
	"oneplan/internal/clouds"
	"oneplan/internal/probe"
	"oneplan/internal/sealing"
	"oneplan/notify"
	"oneplan/one"
	"oneplan/test/webtest"
	"oneplan/ui/cli"
	"oneplan/web"
)

// ownServerVariable has each command of a scenario work through a server that lives as long as the command.
// That server has the command's environment, so a scenario sets it up as it does onetui.
const ownServerVariable = "ONEPLAN_TEST_OWN_SERVER"

// cleanups runs a server outside a test.
type cleanups []func()

func (c *cleanups) Cleanup(f func()) { *c = append(*c, f) }

func (*cleanups) Fatal(args ...any) {
	fmt.Fprintln(os.Stderr, append([]any{"Error:"}, args...)...)
	os.Exit(1)
}

func onetuiForScenarios() {
	if at := slices.Index(os.Args, "--notify"); at >= 0 && os.Getenv(ownServerVariable) != "" {
		// That is an option of the server.
		_ = os.Setenv(notify.Variable, os.Args[at+1]) // the name is valid
		os.Args = slices.Delete(os.Args, at, at+2)
	}
	os.Exit(run(openForScenario))
}

func openForScenario(ctx context.Context, target cli.Target) (cli.Backend, error) {
	if os.Getenv(ownServerVariable) == "" || target.IsDemo || target.Getenv(clouds.ServerVariable) != "" {
		return open(ctx, target)
	}
	places, err := setup.FindPlaces(target.Getenv)
	settings, unread := one.LoadServer(target.Getenv, places.Settings...)
	if err := cmp.Or(err, unread, settings.AddZones(target.ZoneEndpoints...)); err != nil {
		return cli.Backend{}, err
	}
	client, err := one.New(settings)
	if err != nil {
		return cli.Backend{}, err
	}
	history := setup.OpenHistory(places)
	key, err := sealing.Load(filepath.Join(os.Getenv("WORK"), ".key"))
	if err != nil {
		return cli.Backend{}, err
	}
	options := web.Options{App: setup.NewApp(history), Cloud: settings.Cloud, Key: key}
	options.App.From = setup.WhereFrom()
	options.App.Engine.Prober = probe.Anywhere
	ending := cleanups{func() { _ = history.Close() }}
	if address := target.Getenv(notify.Variable); address != "" {
		webhook, err := notify.Open(address, func(err error) { fmt.Fprintf(os.Stderr, "Warning: %v.\n", err) })
		if err != nil {
			return cli.Backend{}, err
		}
		options.App.Notify = webhook.Notify
		ending.Cleanup(webhook.Close)
		if err := options.App.NotifyOfMissed(ctx); err != nil {
			return cli.Backend{}, err
		}
	}
	server := webtest.Serve(&ending, client, options)
	backend, err := open(ctx, cli.Target{Getenv: func(name string) string {
		if name == clouds.ServerVariable {
			return server.URL
		}
		return target.Getenv(name)
	}})
	backend.Close = func() error {
		for _, end := range slices.Backward(ending) {
			end()
		}
		return nil
	}
	return backend, err
}
