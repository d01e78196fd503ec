package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/preview"
)

// signalCommand gives the command that says something to a live run, and waits until the run has heard it.
func (a *App) signalCommand(signal history.SignalKind, short string) *cobra.Command {
	return &cobra.Command{
		Use:   string(signal) + " RUN",
		Short: short,
		Long:  short + ".\nThe run can be that of any program which shares this history.\n" + runHelp,
		Args:  exactlyOne("a run's id, its name, or last"),
		RunE: a.withService(func(ctx context.Context, service app.Service, args []string) error {
			run, err := runCalled(ctx, service, args[0])
			if err != nil {
				return err
			}
			if err := service.Signal(ctx, run.ID, signal); err != nil {
				return err
			}
			run, err = awaitChange(ctx, service, run)
			if err == nil {
				_, err = fmt.Fprintf(a.Stdout, "Run %s is told to %s. Its status: %s.\n", run.ID, signal,
					preview.RunStatus(run.Status, a.painter(a.Stdout)))
				a.warnOfWhatStays(run)
			}
			return err
		}),
	}
}

// warnOfWhatStays tells what a run that has just been cancelled has left behind.
func (a *App) warnOfWhatStays(run *history.Run) {
	if run.Status != history.RunCancelled {
		return
	}
	if why := run.LastAttempt().Why; !why.IsZero() {
		a.warn(why.String() + ".")
	}
	if slices.ContainsFunc(run.Plan.Changes, run.MayHaveStranded) {
		a.warn(fmt.Sprintf("a VM that the run has stopped may still be off. onetui resume %s starts it.", run.ID))
	}
}

// awaitChange gives the run once its status is another, or after a moment: a cancel lets steps under way end first.
func awaitChange(ctx context.Context, service app.Service, before *history.Run) (run *history.Run, err error) {
	const patience = 2 * time.Second

	const pause = 50 * time.Millisecond
	for began := time.Now(); ; time.Sleep(pause) {
		run, err = app.RunOf(ctx, service, before.ID)
		if err != nil || run.Status != before.Status || time.Since(began) > patience {
			return run, err
		}
	}
}

func (a *App) dismissCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "dismiss RUN",
		Short: "Take a run that has ended badly off the list of problems",
		Long: "Takes a run off the list of problems. It can still be resumed or undone.\n" + runHelp +
			"In place of a run, name a task of the dashboard: " + core.List(core.Tasks, "or") + ".",
		Args: exactlyOne("a run's id, its name, or last"),
		RunE: a.withService(func(ctx context.Context, service app.Service, args []string) error {
			dismissed, err := dismiss(ctx, service, args[0])
			if err == nil {
				_, err = fmt.Fprintf(a.Stdout, "%s is dismissed.\n", dismissed)
			}
			return err
		}),
	}
}

func dismiss(ctx context.Context, service app.Service, word string) (dismissed string, _ error) {
	if task := core.Task(word); slices.Contains(core.Tasks, task) {
		return "The task " + word, service.DismissTask(ctx, task)
	}
	run, err := runCalled(ctx, service, word)
	if err != nil {
		return "", err
	}
	return "Run " + string(run.ID), service.Signal(ctx, run.ID, history.SignalDismiss)
}
