package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
)

func (a *App) applyCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use: "apply PATH... | FILE.json", Short: "Show what specs or a plan file would do, ask, and do it", Args: needsPaths,
		Long: "Shows what the specs, or a plan file, would do, asks for yes, does it, and reads every change back.\n" + interruptHelp,
		RunE: a.withBackend(func(ctx context.Context, backend Backend, paths []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			if len(paths) == 1 && isPlanFile(paths[0]) {
				return a.applyFile(ctx, backend, paths[0], flags)
			}
			d, err := a.draft(ctx, backend, paths)
			if err != nil {
				return err
			}
			if d.cloud == nil {
				return cmp.Or(a.show(a.Stderr, d), a.reportUnrun(d.plan, flags))
			}
			return a.carryOut(ctx, backend, d.cloud, engine.Propose(d.plan), flags)
		}),
	}
	flags.addTo(cmd)
	a.addEach(cmd)
	a.addSkipBlocked(cmd)
	flags.addLabelsTo(cmd)
	flags.addAllowDeleteTo(cmd)
	cmd.Flags().BoolVar(&flags.SkipStale, "skip-stale", false, "leave out the objects that have changed since the plan was made, and exit with 3")
	return cmd
}

func (a *App) applyFile(ctx context.Context, backend Backend, path string, flags runFlags) error {
	plan, facts, err := a.readPlan(path)
	if err != nil {
		return err
	}
	cloud, err := backend.Connect(ctx, core.NoID)
	if err != nil {
		return err
	}
	proposal, err := backend.Engine.Review(ctx, cloud, plan, flags.SkipStale)
	if err != nil {
		return fmt.Errorf("%s: %w", path, withAdvice(err))
	}
	out := a.humanOutput(flags)
	fmt.Fprintln(out, preview.FactsText(facts, a.painter(out)))
	return a.carryOut(ctx, backend, cloud, proposal, flags)
}
