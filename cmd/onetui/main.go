// Command onetui plans and applies changes to an OpenNebula cloud from the terminal.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"oneplan/core/engine"
	"oneplan/internal/demo"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/ui/cli"
)

func main() {
	app := &cli.App{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, From: whereFrom(), Open: open, Releases: sim.Releases,
		Simulate: func(release string, livedIn bool) (cli.Simulator, error) { return demo.Server(release, livedIn) },
	}
	os.Exit(app.Run(untilInterrupted(), os.Args[1:]))
}

// whereFrom gives account@machine, as far as the system tells.
func whereFrom() string {
	account := strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		account = current.Username
	}
	machine, _ := os.Hostname()
	return account + "@" + machine
}

// untilInterrupted ends at the first signal, and ends the process at a second Ctrl-C or SIGTERM.
// A closed pipe or terminal must not kill a run that has a VM stopped.
func untilInterrupted() context.Context {
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		for <-signals == syscall.SIGHUP {
			continue
		}
		fmt.Fprintln(os.Stderr, "\nLeaving at once. A VM may be left stopped: use onetui resume last.")
		os.Exit(1)
	}()
	return ctx
}

func open(ctx context.Context, isDemo bool) (cli.Backend, error) {
	if isDemo {
		d, err := demo.Start(ctx)
		if err != nil {
			return cli.Backend{}, err
		}
		return cli.Backend{Engine: d.Engine, Close: d.Close, Connect: func() (engine.Cloud, error) { return d.Cloud, nil }}, nil
	}
	home, err := homeDir()
	if err != nil {
		return cli.Backend{}, err
	}
	state := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state"))
	history := store.At(cmp.Or(os.Getenv("ONEPLAN_DB"), filepath.Join(state, "oneplan", "history.db")))
	return cli.Backend{Engine: engine.New(history), Close: history.Close, Connect: func() (engine.Cloud, error) {
		settings, err := one.LoadSettings(os.Getenv, filepath.Join(home, ".one"), one.SystemDir)
		if err != nil {
			return nil, err
		}
		return one.New(settings)
	}}, nil
}

// homeDir asks the user database where HOME is not set, as under systemd.
func homeDir() (string, error) {
	if home := os.Getenv("HOME"); home != "" {
		return home, nil
	}
	current, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("HOME is not set: %w", err)
	}
	return current.HomeDir, nil
}
