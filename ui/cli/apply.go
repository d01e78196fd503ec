package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"oneplan/core/engine"
	"oneplan/core/preview"
)

type applyFlags struct {
	approved, asJSON bool
	parallelism      int
}

func (a *App) applyCommand() *cobra.Command {
	var flags applyFlags
	cmd := &cobra.Command{
		Use: "apply PATH...", Short: "Show what the specs would do, ask, and do it", Args: needsPaths,
		Long: "Shows what the specs would do, asks for yes, does it, and reads every change back.\n" +
			"The first Ctrl-C starts nothing new and brings stopped VMs back; the second leaves at once.",
		RunE: a.withBackend(func(ctx context.Context, backend Backend, paths []string) error {
			return a.apply(ctx, backend, paths, flags)
		}),
	}
	cmd.Flags().BoolVar(&flags.approved, "auto-approve", false, "do not ask")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as JSON; the preview and the progress go to standard error")
	cmd.Flags().IntVar(&flags.parallelism, "parallelism", engine.DefaultParallelism, "how many objects to change side by side")
	return cmd
}

func (a *App) apply(ctx context.Context, backend Backend, paths []string, flags applyFlags) error {
	if flags.parallelism < 1 {
		return errors.New("--parallelism must be at least 1")
	}
	draft, err := a.draft(ctx, backend, paths)
	if err != nil {
		return err
	}
	out := a.Stdout
	if flags.asJSON {
		out = a.Stderr
	}
	if err := a.show(out, draft); err != nil {
		return err
	}
	if plan := draft.plan; plan.Blocked() || len(plan.Changes) == 0 {
		if flags.asJSON {
			err = writeJSON(a.Stdout, unrunDocumentOf(plan))
		}
		if err == nil && plan.Blocked() {
			return exitFailure
		}
		return err
	}
	if !flags.approved {
		if err := a.approve(ctx, out, draft); err != nil {
			return err
		}
	}
	fmt.Fprintln(out)
	progress := a.startProgress(ctx, out, draft.plan)
	run, err := backend.Engine.Apply(ctx, draft.cloud, draft.plan, engine.Options{Parallelism: flags.parallelism, Listen: progress.hear})
	progress.stop()
	if run == nil {
		return err
	}
	fmt.Fprint(out, "\n"+preview.Conclusion(run, a.painter(out)))
	if flags.asJSON {
		err = errors.Join(err, writeJSON(a.Stdout, runDocumentOf(run)))
	}
	if err == nil && !run.Succeeded() {
		return exitFailure
	}
	return err
}

func (a *App) approve(ctx context.Context, shownOn io.Writer, d draft) error {
	if _, isTerminal := descriptor(a.Stdin); !isTerminal {
		return errors.New("there is no terminal to ask at, so nothing was written; pass --auto-approve to apply without asking")
	}
	// The preview may have gone to a file; nobody should approve without seeing at least its totals.
	if _, isTerminal := descriptor(shownOn); !isTerminal && shownOn != a.Stderr {
		fmt.Fprintln(a.Stderr, "\nPlan:", preview.TotalsOf(d.plan))
	}
	if !a.confirm(ctx, "Apply this to "+preview.Safe(d.plan.Cloud)+"?") {
		fmt.Fprintln(a.Stderr, "Not applied. Nothing was written.")
		return exitFailure
	}
	return nil
}
