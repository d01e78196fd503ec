package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/cobra"

	"oneplan/ui"
)

// opensUI makes a command open the terminal UI, on the preview that review gives if that is set.
func (a *App) opensUI(
	cmd *cobra.Command, review func(ctx context.Context, args []string) (*ui.Source, error),
) *cobra.Command {
	var readOnly bool
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "browse, stage and save plans, but apply nothing")
	cmd.RunE = a.withBackend(func(ctx context.Context, backend Backend, args []string) (err error) {
		options := ui.Options{Connect: backend.Connect, Demo: a.demo, Getenv: a.Getenv}
		if review != nil {
			options.Review, err = review(ctx, args)
			if err != nil {
				return err
			}
		}
		if _, isTerminal := descriptor(a.Stdin); !isTerminal || !a.takesEscapes(a.Stdout) {
			return errors.New(
				"the terminal UI needs a terminal; for scripts there are plan and apply, see onetui --help")
		}
		options.Session, err = backend.session(ctx)
		if err != nil {
			return err
		}
		options.Session.ReadOnly = readOnly
		session, err := ui.Open(ctx, options, tea.WithInput(a.Stdin), tea.WithOutput(a.Stdout))
		if err != nil {
			return err
		}
		return session.Run(a.Stderr)
	})
	return cmd
}

func (a *App) reviewCommand() *cobra.Command {
	cmd := a.opensUI(&cobra.Command{
		Use:   "review PATH... | FILE.json",
		Short: "Open specs or a plan file in the terminal UI's preview",
		Args:  needsPaths,
	}, func(ctx context.Context, paths []string) (*ui.Source, error) {
		title := strings.Join(paths, ", ")
		if len(paths) == 1 && isPlanFile(paths[0]) {
			plan, facts, err := a.readPlan(paths[0])
			return ui.PlanFile(title, plan, facts), cmp.Or(err, a.refuseVariables())
		}
		request, faults, err := a.loadSpecs(ctx, paths)
		if err != nil {
			return nil, err
		}
		if len(faults) > 0 {
			a.showFaults(faults)
			return nil, exitFailure
		}
		return ui.Specs(title, request), nil
	})
	a.addVariables(cmd)
	return cmd
}
