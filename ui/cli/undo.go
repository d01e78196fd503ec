package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
)

const runHelp = "RUN is an id or its first six characters, last, or a name that was given with --name (its latest run).\n"

// onRun makes a command that takes a run of the history further.
func (a *App) onRun(cmd *cobra.Command, flags *runFlags, propose func(context.Context, *engine.Engine, engine.Cloud, *core.Run) (*engine.Proposal, error)) *cobra.Command {
	flags.addTo(cmd)
	a.addEach(cmd)
	cmd.Args, cmd.Long = exactlyOne("a run's id, its name, or last"), cmd.Long+"\n"+runHelp+interruptHelp
	cmd.RunE = a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
		if err := flags.check(); err != nil {
			return err
		}
		cloud, err := backend.Connect(ctx, core.NoID)
		if err != nil {
			return err
		}
		site, err := cloud.Site(ctx)
		if err != nil {
			return err
		}
		run, err := backend.Engine.FindRun(ctx, args[0], core.RunFilter{Cloud: site.Cloud})
		if err != nil {
			return err
		}
		out := a.humanOutput(*flags)
		fmt.Fprintf(out, "To %s: %s\n", cmd.Name(), preview.Heading(run, a.painter(out)))
		proposal, err := propose(ctx, backend.Engine, cloud, run)
		// From cron, a second undo or resume is no failure.
		_, undone := errors.AsType[*engine.UndoneError](err)
		if undone && cmd.Name() == "undo" || errors.Is(err, engine.ErrNothingToResume) {
			fmt.Fprintf(out, "No changes: %v.\n", err)
			return a.reportUnrun(&core.Plan{Changes: []core.Change{}, Findings: []core.Finding{}}, *flags)
		}
		if err != nil {
			return err
		}
		return a.carryOut(ctx, backend, cloud, proposal, *flags)
	})
	return cmd
}

var consentFlags = map[core.Code]string{core.CodeNeedsStop: "Pass --allow-stopping.", core.CodeNeedsStart: "Pass --allow-starting."}

func (a *App) undoCommand() *cobra.Command {
	var flags runFlags
	var consent engine.Consent
	cmd := a.onRun(&cobra.Command{
		Use: "undo RUN", Short: "Go back to the values from before a run",
		Long: "Plans the way back to the values from before a run, shows it, asks, and does it.\n" +
			"What someone has changed since is left alone, and what cannot come back is listed.",
	}, &flags, func(ctx context.Context, e *engine.Engine, cloud engine.Cloud, run *core.Run) (*engine.Proposal, error) {
		consent.Skipping = a.skipBlocked
		proposal, err := e.Undo(ctx, cloud, run, consent, a.tellOfWaiting)
		if err != nil {
			return nil, err
		}
		for i, finding := range proposal.Plan.Findings {
			if remedy, isConsent := consentFlags[finding.Code]; isConsent {
				proposal.Plan.Findings[i].Remedy = remedy
			}
		}
		return proposal, nil
	})
	flags.addLabelsTo(cmd)
	a.addSkipBlocked(cmd)
	cmd.Flags().BoolVar(&consent.Stopping, "allow-stopping", false, "may restart a guest that the run itself did not restart")
	cmd.Flags().BoolVar(&consent.Starting, "allow-starting", false, "may wake a VM that the run itself did not start")
	return cmd
}

func (a *App) resumeCommand() *cobra.Command {
	var flags runFlags
	cmd := a.onRun(&cobra.Command{
		Use: "resume RUN", Short: "Send what is missing of a run that did not finish",
		Long: "Looks at each object of an interrupted, failed or cancelled run, shows what is missing, asks, and sends that.\n" +
			"An object that has changed since is left out; a VM that the run had stopped is started in any case.",
	}, &flags, func(ctx context.Context, e *engine.Engine, cloud engine.Cloud, run *core.Run) (*engine.Proposal, error) {
		return e.Resume(ctx, cloud, run, a.tellOfWaiting)
	})
	flags.addAllowDeleteTo(cmd)
	return cmd
}
