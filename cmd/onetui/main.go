// Command onetui plans and applies changes to an OpenNebula cloud from the terminal.
package main

import (
	"context"
	"os"

	"oneplan/cmd/shared/demo"
	"oneplan/cmd/shared/setup"
	"oneplan/one/sim"
	"oneplan/ui/cli"
)

func main() { os.Exit(run(open)) }

func run(open func(context.Context, cli.Target) (cli.Backend, error)) int {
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
	return program.Run(setup.UntilInterrupted("A VM may be left stopped: use onetui resume last."), os.Args[1:])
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
