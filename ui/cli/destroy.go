package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"oneplan/core/app"
)

func (a *App) destroyCommand() *cobra.Command {
	var flags runFlags
	var outPath string
	cmd := &cobra.Command{
		Use:   "destroy RUN",
		Short: "Delete what a run has created",
		Long: "Plans the deletion of the objects that a run has created, shows it, asks, and does it. They go by\n" +
			"their ids, and in reverse order. Anything that has come to depend on one of them blocks the plan.\n" +
			"RUN is an id or its first six characters, last, or a name that was given with --name (all its runs).",
		Args: exactlyOne("a run's id, its name, or last"),
		RunE: a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
			service, err := backend.service(ctx)
			if err := cmp.Or(flags.check(), checkOutPath(outPath), err); err != nil {
				return err
			}
			source := app.Source{Amendments: a.amendments()}
			if source.Destroy, err = app.RunsToDestroy(ctx, service, args[0]); err != nil {
				return err
			}
			proposal, err := service.Propose(ctx, source, a.tellOfWaiting)
			switch {
			case err != nil:
				return err
			case outPath != "":
				return a.showPlan(ctx, service, proposal, nil,
					planFlags{asJSON: flags.asJSON, outPath: outPath, run: flags})
			}
			return a.carryOut(ctx, service, proposal, flags)
		}),
	}
	a.addRunFlags(cmd, &flags)
	flags.addLabelsTo(cmd)
	flags.addAllowDeleteTo(cmd)
	a.addEach(cmd)
	a.addSkipBlocked(cmd)
	addOutTo(cmd, &outPath)
	return cmd
}
