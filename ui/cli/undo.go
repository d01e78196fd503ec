package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

const runHelp = "RUN is an id or its first six characters, last, or a name that was given with --name (its latest " +
	"run).\n"

// onRun makes a command that takes a run of the history further.
func (a *App) onRun(cmd *cobra.Command, flags *runFlags, sourceOf func(core.RunID) app.Source) *cobra.Command {
	a.addRunFlags(cmd, flags)
	a.addEach(cmd)
	cmd.Args = exactlyOne("a run's id, its name, or last")
	cmd.Long += "\n" + runHelp + interruptHelp
	cmd.RunE = a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
		if err := flags.check(); err != nil {
			return err
		}
		service, err := backend.service(ctx)
		if err != nil {
			return err
		}
		run, err := app.FindOwnRun(ctx, service, args[0])
		if err != nil {
			return err
		}
		out := a.humanOutput(*flags)
		fmt.Fprintf(out, "To %s: %s\n", cmd.Name(), preview.Heading(run, a.painter(out)))
		source := sourceOf(run.ID)
		proposal, err := service.Propose(ctx, source, a.tellOfWaiting)
		// From cron, a second undo or resume is no failure.
		_, undone := errors.AsType[*app.UndoneError](err)
		if undone && source.Undo != "" || errors.Is(err, app.ErrNothingToResume) {
			fmt.Fprintf(out, "No changes: %v.\n", err)
			return a.reportUnrun(&plan.Plan{}, *flags)
		}
		if err != nil {
			return err
		}
		nameConsentFlags(proposal.Plan)
		return a.carryOut(ctx, service, proposal, *flags)
	})
	return cmd
}

func (a *App) undoCommand() *cobra.Command {
	var flags runFlags
	var consents consentFlags
	sourceOf := func(run core.RunID) app.Source {
		amendments := a.amendments()
		amendments.UndoDeletes = flags.AllowDelete
		for _, code := range consents.given() {
			amendments = amendments.Consenting(code)
		}
		return app.Source{Undo: run, Amendments: amendments}
	}
	cmd := a.onRun(&cobra.Command{
		Use:   "undo RUN",
		Short: "Go back to the values from before a run",
		Long: "Plans the way back to the values from before a run, shows it, asks, and does it.\n" +
			"What someone has changed since is left alone, and what cannot come back is listed.",
	}, &flags, sourceOf)
	flags.addLabelsTo(cmd)
	a.addSkipBlocked(cmd)
	cmd.Flags().BoolVar(&flags.AllowDelete, "allow-delete", false,
		"also delete the disks and snapshots that the run has made")
	consents.addTo(cmd, "may restart a guest that the run itself did not restart",
		"may wake a VM that the run itself did not start")
	return cmd
}

func (a *App) resumeCommand() *cobra.Command {
	var flags runFlags
	cmd := a.onRun(&cobra.Command{
		Use:   "resume RUN",
		Short: "Send what is missing of a run that did not finish",
		Long: "Looks at each object of an interrupted, failed or cancelled run, shows what is missing, asks, and " +
			"sends that.\n" +
			"An object that has changed since is left out; a VM that the run had stopped is started in any case.",
	}, &flags, func(run core.RunID) app.Source { return app.Source{Resume: run} })
	flags.addAllowDeleteTo(cmd)
	flags.addSecretsOutTo(cmd)
	return cmd
}
