// Command onetui plans and applies changes to an OpenNebula cloud from the terminal.
package main

import (
	"context"
	"os"

	"oneplan/core/engine"
	"oneplan/internal/demo"
	"oneplan/internal/setup"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/ui/cli"
)

func main() {
	app := &cli.App{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, From: setup.WhereFrom(), Open: open, Releases: sim.Releases,
		Simulate: func(release string, livedIn bool) (cli.Simulator, error) { return demo.Server(release, livedIn) },
	}
	os.Exit(app.Run(setup.UntilInterrupted(), os.Args[1:]))
}

func open(ctx context.Context, isDemo bool) (cli.Backend, error) {
	if isDemo {
		d, err := demo.Start(ctx)
		if err != nil {
			return cli.Backend{}, err
		}
		return cli.Backend{Engine: d.Engine, Close: d.Close, Connect: func() (engine.Cloud, error) { return d.Cloud, nil }}, nil
	}
	places, err := setup.FindPlaces()
	if err != nil {
		return cli.Backend{}, err
	}
	history := store.At(places.History)
	return cli.Backend{Engine: engine.New(history), Close: history.Close, Connect: func() (engine.Cloud, error) {
		settings, err := one.LoadSettings(os.Getenv, places.Settings...)
		if err != nil {
			return nil, err
		}
		return one.New(settings)
	}}, nil
}
