// Command onetui plans and applies changes to an OpenNebula cloud from the terminal.
package main

import (
	"cmp"
	"context"
	"os"

	"oneplan/cmd/shared/demo"
	"oneplan/cmd/shared/setup"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/internal/probe"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/ui/cli"
)

func main() {
	program := &cli.App{
		Stdin:    os.Stdin,
		Stdout:   os.Stdout,
		Stderr:   os.Stderr,
		Getenv:   os.Getenv,
		From:     setup.WhereFrom(),
		Version:  setup.Version(),
		Open:     open,
		Releases: sim.Releases,
		Simulate: simulate,
	}
	os.Exit(program.Run(setup.UntilInterrupted(), os.Args[1:]))
}

func simulate(release string, livedIn bool, zones []string) ([]cli.Simulator, error) {
	first, err := demo.Server(release, livedIn)
	if err != nil {
		return nil, err
	}
	servers := []cli.Simulator{first}
	for _, name := range zones {
		servers = append(servers, first.AddZone(name))
	}
	return servers, nil
}

func open(ctx context.Context, isDemo bool, getenv func(string) string, zones []string) (cli.Backend, error) {
	if isDemo {
		d, err := demo.Start(ctx)
		if err != nil {
			return cli.Backend{}, err
		}
		return cli.Backend{App: d.App, Close: d.Close, Connect: setup.Connector(d.Cloud)}, nil
	}
	places, err := setup.FindPlaces(getenv)
	if err != nil {
		return cli.Backend{}, err
	}
	history := setup.OpenHistory(places)
	program := app.New(history)
	program.Engine.Prober = probe.Anywhere
	return cli.Backend{
		App:   program,
		Close: history.Close,
		Connect: func(ctx context.Context, zone core.ID) (app.Cloud, error) {
			settings, err := one.LoadSettings(getenv, places.Settings...)
			if err := cmp.Or(err, settings.AddZones(zones...)); err != nil {
				return nil, err
			}
			client, err := one.New(settings)
			if err != nil {
				return nil, err
			}
			return setup.Connector(client)(ctx, zone)
		},
	}, nil
}
