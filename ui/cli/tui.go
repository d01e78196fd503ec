package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/internal/specfiles"
	"oneplan/ui"
)

// opensUI makes a command open the terminal UI, on the preview that review gives if that is set.
func (a *App) opensUI(cmd *cobra.Command, review func(ctx context.Context, args []string) (*ui.Source, error)) *cobra.Command {
	var readOnly bool
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "browse, stage and save plans, but apply nothing")
	cmd.RunE = a.withBackend(func(ctx context.Context, backend Backend, args []string) (err error) {
		options := ui.Options{Engine: backend.Engine, Connect: backend.Connect, From: a.From, ReadOnly: readOnly, Demo: a.demo, Getenv: a.Getenv}
		if review != nil {
			if options.Review, err = review(ctx, args); err != nil {
				return err
			}
		}
		if _, isTerminal := descriptor(a.Stdin); !isTerminal || !a.takesEscapes(a.Stdout) {
			return errors.New("the terminal UI needs a terminal; for scripts there are plan and apply, see onetui --help")
		}
		if options.Cloud, err = backend.Connect(ctx, core.NoID); err != nil {
			return err
		}
		session, err := ui.Open(ctx, options, tea.WithInput(a.Stdin), tea.WithOutput(a.Stdout))
		if err != nil {
			return err
		}
		return session.Run(a.Stderr)
	})
	return cmd
}

func (a *App) reviewCommand() *cobra.Command {
	return a.opensUI(&cobra.Command{
		Use: "review PATH... | FILE.json", Short: "Open specs or a plan file in the terminal UI's preview", Args: needsPaths,
	}, func(ctx context.Context, paths []string) (*ui.Source, error) {
		title := strings.Join(paths, ", ")
		if len(paths) == 1 && isPlanFile(paths[0]) {
			plan, facts, err := a.readPlan(paths[0])
			return ui.PlanFile(title, plan, facts), err
		}
		intents, faults, err := specfiles.Load(ctx, a.Stdin, a.Getenv, paths...)
		if err != nil {
			return nil, err
		}
		if len(faults) > 0 {
			fmt.Fprint(a.Stderr, preview.Faults(faults, a.painter(a.Stderr)))
			return nil, exitFailure
		}
		return ui.Specs(title, intents), nil
	})
}
