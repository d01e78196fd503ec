// Package setup holds what both programs find in their surroundings.
package setup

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

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/secret"
	"oneplan/core/value"
	"oneplan/internal/clouds"
	"oneplan/one"
	"oneplan/specfiles/specworker"
	"oneplan/store"
)

// Places are the history, the folder for the program's own state, and the folders in which the official CLI keeps its
// settings.
type Places struct {
	History  string
	State    string
	Settings []string
}

// FindPlaces goes by the environment.
func FindPlaces(getenv func(string) string) (Places, error) {
	home, err := homeDir()
	return Places{
		History:  cmp.Or(getenv("ONEPLAN_DB"), filepath.Join(clouds.StateFolder(getenv, home), "history.db")),
		State:    clouds.StateFolder(getenv, home),
		Settings: []string{filepath.Join(home, ".one"), one.SystemDir},
	}, err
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

// Connector gives the zones of a client's cloud.
func Connector(client *one.Client) app.Connector {
	return func(ctx context.Context, zone core.ID) (app.Cloud, error) {
		if zone == core.NoID {
			return client, nil
		}
		other, err := client.InZone(ctx, zone)
		if err != nil {
			return nil, err
		}
		return other, nil
	}
}

// Connectors is Connector for any user's credentials.
func Connectors(client *one.Client) func(value.Value) app.Connector {
	return func(credentials value.Value) app.Connector { return Connector(client.As(credentials)) }
}

// WhereFrom gives account@machine, as far as the system tells.
func WhereFrom() string {
	account := strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		account = current.Username
	}
	machine, _ := os.Hostname()
	return account + "@" + machine
}

// OpenHistory gives the history at its place, without touching the file.
func OpenHistory(places Places) *store.Store {
	history := store.At(places.History)
	history.SecretKeys = secret.ParseKeys(os.Getenv(secret.KeysVariable))
	return history
}

// NewApp gives the use cases for a history, able to read policies.
func NewApp(history app.Store) *app.App {
	program := app.New(history)
	program.ReadPolicies = specworker.AskPolicies
	return program
}

// UntilInterrupted ends at the first signal, and ends the process at a second Ctrl-C or SIGTERM.
// A closed pipe or terminal must not kill a run that has a VM stopped.
// advice is printed if a run is under way then.
func UntilInterrupted(advice string) context.Context {
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		// Only a Ctrl-C is known to be the user's own doing.
		if <-signals == os.Interrupt {
			cancel(nil)
		} else {
			cancel(history.Cancellation{})
		}
		for <-signals == syscall.SIGHUP {
			continue
		}
		if engine.RunsUnderWay() > 0 {
			fmt.Fprintln(os.Stderr, "\nLeaving at once. "+advice)
		}
		os.Exit(1)
	}()
	return ctx
}
