// Package cli holds the commands of onetui.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/internal/clouds"
	"oneplan/specfiles"
)

// Simulator is a simulated oned that is ready to serve.
type Simulator interface {
	Serve(ctx context.Context, listener net.Listener) error
}

// App is the program's surroundings and the parts that it is put together from.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// From names this account and machine in the history.
	From    string
	Version string

	// Open finds the cloud and the history, or the server that has them.
	Open func(ctx context.Context, target Target) (Backend, error)
	// Simulate makes a server of one of Releases: fresh, or with the demo's cloud.
	// After it comes one for each further zone.
	Simulate func(release string, demo bool, zones []string) ([]Simulator, error)
	Releases []string

	demo          bool
	cloud, server string
	zoneEndpoints []string
	policies      []string
	// each has previews list like changes one by one.
	each, skipBlocked bool
	inputs            specfiles.Inputs
	// window is what at and until say.
	at, until, webhook string
	window             plan.Window
}

// exitStatus ends a command that has said all there is to say.
type exitStatus int

const (
	exitFailure exitStatus = 1
	exitChanges exitStatus = 2
	exitSkipped exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Command gives the root of all commands.
func (a *App) Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "onetui",
		Short: "Change an OpenNebula cloud: say what you want, read what will happen, confirm",
		Long: "onetui changes an OpenNebula cloud: it shows exactly what will happen, asks, and then checks that " +
			"it has\n" +
			"happened. With no command it opens the terminal UI. It finds the endpoint and the credentials " +
			"where the\n" +
			"official CLI does: in ONE_XMLRPC and ONE_AUTH, or in ~/.one/. The history is the file ONEPLAN_DB, by " +
			"default\n" +
			"~/.local/state/oneplan/history.db. With --server it needs neither: that oneweb has both.\n\n" +
			"The exit status is 1 for an error, a blocker or a failed step, and 3 if all went well but objects were " +
			"left out.",
		Example:       "  onetui --demo\n  onetui apply web.hcl\n  onetui undo last",
		Version:       a.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().BoolVar(&a.demo, "demo", false,
		"use a built-in simulated cloud and history, which start afresh each time")
	root.PersistentFlags().StringArrayVar(&a.zoneEndpoints, "zone-endpoint", nil,
		"reach another zone, given as `NAME=URL`; may be repeated, and adds to ONEPLAN_ZONES")
	root.PersistentFlags().StringVar(&a.cloud, "cloud", "", "use the cloud of this `NAME`; onetui clouds lists them")
	root.PersistentFlags().StringVar(&a.server, "server", "",
		"work through the oneweb at this `URL`, which has the history and the runs; or set "+clouds.ServerVariable)
	root.PersistentFlags().StringArrayVar(&a.policies, "policy", nil,
		"hold plans to the policies in this `DIR`, beside those of a server; may be repeated")
	// It fails only for a flag that is not there.
	_ = root.RegisterFlagCompletionFunc("cloud",
		func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return a.cloudNames(), cobra.ShellCompDirectiveNoFileComp
		})
	root.AddCommand(a.observeCommand(), a.changesCommand(), a.driftCommand(), a.problemsCommand(), a.cloudsCommand())
	a.opensUI(root, nil).AddCommand(a.reviewCommand(), a.planCommand(), a.showCommand(), a.applyCommand(),
		a.undoCommand(), a.resumeCommand(), a.historyCommand(), a.exportCommand(), a.simCommand(), a.listCommand(),
		a.setCommand(), a.doCommand(), a.validateCommand(), a.destroyCommand(), a.plansCommand(),
		a.decisionCommand("approve", "Show another person's plan, ask, and approve it", history.Approved),
		a.decisionCommand("reject", "Reject another person's plan", history.Rejected),
		a.decisionCommand("withdraw", "Take your own plan out of review", history.Withdrawn),
		a.dismissCommand(), a.checkCommand(), a.fmtCommand(), a.watchCommand(), a.loginCommand(),
		a.signalCommand(history.SignalPause, "Have a live run begin no other change"),
		a.signalCommand(history.SignalContinue, "Let a run that is paused go on"),
		a.signalCommand(history.SignalCancel, "End a run that is live or waiting; stopped VMs are brought back"))
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	return root
}

// Run runs a command line and gives its exit status. The end of ctx cancels it gently.
func (a *App) Run(ctx context.Context, args []string) int {
	root := a.Command()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if status, said := errors.AsType[exitStatus](err); said || err == nil {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("cancelled; nothing was written")
	}
	// A reader such as head has seen enough.
	if !errors.Is(err, syscall.EPIPE) {
		a.complain(err)
	}
	return int(exitFailure)
}

func (a *App) complain(err error) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(err.Error(), "\t", "  ")), "\n")
	for i, line := range lines {
		lines[i] = preview.Safe(line)
	}
	fmt.Fprintln(a.Stderr, a.painter(a.Stderr)(core.Bad, "Error:"), strings.Join(lines, "\n"))
}
