package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/preview"
)

// signalCommand gives the command that says something to a live run, and waits until the run has heard it.
func (a *App) signalCommand(signal core.SignalKind, short string) *cobra.Command {
	return &cobra.Command{
		Use:   string(signal) + " RUN",
		Short: short,
		Long:  short + ".\nThe run can be that of any program which shares this history.\n" + runHelp,
		Args:  exactlyOne("a run's id, its name, or last"),
		RunE: a.withSession(func(ctx context.Context, session app.Session, args []string) error {
			site, err := session.Cloud.Site(ctx)
			if err != nil {
				return err
			}
			run, err := session.FindRun(ctx, args[0], core.RunFilter{Cloud: site.Cloud})
			if err != nil {
				return err
			}
			if err := session.Signal(ctx, run.ID, signal); err != nil {
				return err
			}
			run, err = awaitChange(ctx, session, run)
			if err == nil {
				_, err = fmt.Fprintf(a.Stdout, "Run %s is told to %s. Its status: %s.\n", run.ID, signal,
					preview.RunStatus(run.Status, a.painter(a.Stdout)))
			}
			return err
		}),
	}
}

// awaitChange gives the run once its status is another, or after a moment: a cancel lets steps under way end first.
func awaitChange(ctx context.Context, session app.Session, before *core.Run) (run *core.Run, err error) {
	const patience = 2 * time.Second

	const pause = 50 * time.Millisecond
	for began := time.Now(); ; time.Sleep(pause) {
		run, err = session.Run(ctx, before.ID)
		if err != nil || run.Status != before.Status || time.Since(began) > patience {
			return run, err
		}
	}
}
