package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/preview"
)

func (a *App) watchCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "watch RUN",
		Short: "Follow a run to its end, and exit as apply would",
		Long: "Shows a run's progress from its beginning, and exits as apply would.\n" + runHelp +
			"Ctrl-C only stops watching; onetui cancel ends the run.",
		Args: exactlyOne("a run's id, its name, or last"),
		RunE: a.withService(func(ctx context.Context, service app.Service, args []string) error {
			run, err := runCalled(ctx, service, args[0])
			if err != nil {
				return err
			}
			out := a.humanOutput(flags)
			fmt.Fprintf(out, "Watching: %s\n\n", preview.Heading(run, a.painter(out)))
			rules := app.Rules{HasQueue: run.LastAttempt().Queue != ""}
			shown := a.showProgress(context.WithoutCancel(ctx), out, run.Plan, rules)
			run, err = app.Follow(ctx, service, run.ID, shown.observer)
			shown.conclude(run.Last())
			return a.reportEnd(run, err, flags)
		}),
	}
	a.addEach(cmd)
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as JSON; the progress goes to standard error")
	return cmd
}

// runCalled finds a run of the service's cloud by what runHelp describes.
func runCalled(ctx context.Context, service app.Service, word string) (*history.Run, error) {
	site, err := service.Site(ctx)
	if err != nil {
		return nil, err
	}
	return app.FindRun(ctx, service, word, history.RunFilter{Cloud: site.Cloud})
}

// detach leaves a confirmed proposal to the server.
func (a *App) detach(ctx context.Context, service app.Service, proposal *app.Proposal, flags runFlags) error {
	id, err := app.Detach(ctx, service, proposal, flags.Confirmation, flags.observer())
	if err != nil {
		return withAdvice(err)
	}
	out := a.humanOutput(flags)
	fmt.Fprintf(out, "The server has run %s. onetui watch %[1]s follows it.\n", id)
	tellOfPasswords(out, proposal, flags)
	if !flags.asJSON {
		return nil
	}
	run, err := app.RunOf(ctx, service, id)
	if err != nil {
		return err
	}
	return writeJSON(a.Stdout, runDocumentOf(run))
}

// tellOfPasswords is for a run that has been left to the server.
func tellOfPasswords(out io.Writer, proposal *app.Proposal, flags runFlags) {
	if len(proposal.Plan.GeneratedFor()) > 0 {
		fmt.Fprintf(out, "The passwords are in %s. Each works once the run has created its user.\n",
			preview.Safe(flags.secretsOut))
	}
}
