package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"oneplan/core/app"
	"oneplan/core/preview"
)

func (a *App) applyCommand() *cobra.Command {
	var flags runFlags
	var link string
	cmd := &cobra.Command{
		Use:   "apply PATH... | FILE.json | ID",
		Short: "Show what specs or a plan file would do, ask, and do it",
		Long: "Shows what the specs, a plan file or a submitted plan would do, asks for yes, does it, and reads it " +
			"back.\n" +
			interruptHelp,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("link") && (link == "" || len(args) > 0) {
				return errors.New("--link takes the address of a merge request, in place of specs or a plan")
			}
			if link != "" {
				return nil
			}
			return needsPaths(cmd, args)
		},
		RunE: a.withBackend(func(ctx context.Context, backend Backend, paths []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			flags.title = strings.Join(paths, ", ")
			if link != "" {
				return a.applyLinked(ctx, backend, link, flags)
			}
			if len(paths) == 1 && isPlanFile(paths[0]) {
				return a.applyFile(ctx, backend, paths[0], flags)
			}
			if len(paths) == 1 && isPlanID(paths[0]) {
				return a.applySaved(ctx, backend, paths[0], flags)
			}
			service, proposal, err := a.planSpecs(ctx, backend, paths)
			if faults, hasFaults := errors.AsType[app.SpecErrors](err); hasFaults {
				a.showFaults(faults)
				return a.reportUnrun(planOfFaults(faults), flags)
			}
			if err != nil {
				return err
			}
			return a.carryOut(ctx, service, proposal, flags)
		}),
	}
	a.addRunFlags(cmd, &flags)
	a.addEach(cmd)
	a.addSkipBlocked(cmd)
	flags.addLabelsTo(cmd)
	flags.addAllowDeleteTo(cmd)
	flags.addSecretsOutTo(cmd)
	a.addVariables(cmd)
	cmd.Flags().StringVar(&link, "link", "", "run your newest plan for the merge request at this `URL`")
	cmd.Flags().BoolVar(&flags.SkipStale, "skip-stale", false,
		"leave out the objects that have changed since the plan was made, and exit with 3")
	return cmd
}

func (a *App) applyFile(ctx context.Context, backend Backend, path string, flags runFlags) error {
	plan, facts, err := a.readPlan(path)
	if err := cmp.Or(err, a.refuseVariables()); err != nil {
		return err
	}
	service, err := backend.service(ctx)
	if err != nil {
		return err
	}
	proposal, err := service.Propose(ctx, app.Source{Older: plan, SkipStale: flags.SkipStale}, a.tellOfWaiting)
	if err != nil {
		return fmt.Errorf("%s: %w", path, withAdvice(err))
	}
	out := a.humanOutput(flags)
	fmt.Fprintln(out, preview.FactsText(facts, a.painter(out)))
	return a.carryOut(ctx, service, proposal, flags)
}
