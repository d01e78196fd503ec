package main

import (
	"cmp"
	"context"
	"strings"

	"oneplan/cmd/shared/demo"
	"oneplan/cmd/shared/setup"
	"oneplan/core/app"
	"oneplan/internal/clouds"
	"oneplan/internal/probe"
	"oneplan/one"
	"oneplan/ui/cli"
)

func open(ctx context.Context, target cli.Target) (cli.Backend, error) {
	if target.IsDemo {
		d, err := demo.Start(ctx)
		if err != nil {
			return cli.Backend{}, err
		}
		backend := inProcess(d.App, func() (*one.Client, error) { return d.Cloud, nil })
		backend.CopyHistory = d.History.CopyTo
		backend.Close = d.Close
		return backend, nil
	}
	places, err := setup.FindPlaces(target.Getenv)
	if err != nil {
		return cli.Backend{}, err
	}
	if strings.TrimSpace(target.Getenv(clouds.ServerVariable)) != "" {
		return throughServer(target, places)
	}
	history := setup.OpenHistory(places)
	backend := inProcess(setup.NewApp(history), func() (*one.Client, error) {
		settings, err := one.LoadSettings(target.Getenv, places.Settings...)
		if err := cmp.Or(err, settings.AddZones(target.ZoneEndpoints...)); err != nil {
			return nil, err
		}
		return one.New(settings)
	})
	backend.Local.Engine.Prober = probe.Anywhere
	backend.CopyHistory = history.CopyTo
	backend.Close = history.Close
	return backend, nil
}

func inProcess(program *app.App, newClient func() (*one.Client, error)) cli.Backend {
	connect := func(_ context.Context, readOnly bool) (app.Service, error) {
		client, err := newClient()
		if err != nil {
			return nil, err
		}
		return app.Session{App: program, Cloud: client, Connect: setup.Connector(client), ReadOnly: readOnly}, nil
	}
	return cli.Backend{Local: program, Connect: connect}
}
