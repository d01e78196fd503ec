package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/internal/specfiles"
)

func (a *App) planCommand() *cobra.Command {
	var asJSON, detailed bool
	var outPath string
	cmd := &cobra.Command{
		Use: "plan PATH...", Short: "Show what applying the specs would do", Args: needsPaths,
		Long: "Shows what applying the specs would do, and changes nothing.\nA PATH is a .hcl or .csv file, a folder of them, or - for standard input.",
		RunE: a.withBackend(func(ctx context.Context, backend Backend, paths []string) error {
			if outPath != "" && !isPlanFile(outPath) {
				return errors.New("--out must name a .json file, which is how apply tells a plan from a spec")
			}
			draft, err := a.draft(ctx, backend, paths)
			if err != nil {
				return err
			}
			if asJSON {
				err = writeJSON(a.Stdout, planDocumentOf(draft.plan))
			} else {
				err = a.show(a.Stdout, draft)
			}
			if err == nil && outPath != "" {
				err = a.save(outPath, draft.plan)
			}
			switch {
			case err != nil:
				return err
			case draft.plan.Blocked():
				return exitFailure
			case detailed && len(draft.plan.Changes) > 0:
				return exitChanges
			case draft.plan.LeavesOut():
				return exitSkipped
			}
			return nil
		}),
	}
	a.addEach(cmd)
	a.addSkipBlocked(cmd)
	cmd.Flags().StringVar(&outPath, "out", "", "save the plan as `FILE.json`, for show and apply")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the plan as JSON")
	cmd.Flags().BoolVar(&detailed, "detailed-exitcode", false, "exit with 2 if there are changes")
	return cmd
}

func (a *App) save(path string, plan *core.Plan) error {
	if plan.Blocked() {
		fmt.Fprintln(a.Stderr, preview.Safe(path), "was not written, because the plan is blocked.")
		return nil
	}
	if err := writePlan(path, plan); err != nil {
		return err
	}
	fmt.Fprintf(a.Stderr, "\nSaved as %s. Review it with onetui show, and run it with onetui apply.\n", preview.Safe(path))
	return nil
}

func (a *App) previewOf(plan *core.Plan) preview.Preview {
	if a.each {
		return preview.Of(plan)
	}
	return preview.Of(plan).Grouped()
}

func (a *App) tellOfWaiting(event core.Event) { fmt.Fprintln(a.Stderr, preview.Waiting(event)) }

// draft is a plan with the cloud that it is for or, without one, only the faults of its specs.
type draft struct {
	plan  *core.Plan
	cloud engine.Cloud
}

func (a *App) draft(ctx context.Context, backend Backend, paths []string) (draft, error) {
	cloud, err := backend.Connect(ctx, core.NoID)
	if err == nil {
		// The client keeps the site, so it is read while the specs are. A failure comes again when it is needed.
		go func() { _, _ = cloud.Site(ctx) }()
	}
	intents, faults, unread := specfiles.Load(ctx, a.Stdin, a.Getenv, paths...)
	if unread != nil {
		return draft{}, unread
	}
	if len(faults) > 0 {
		if err == nil {
			faults = append(faults, faultsInNames(ctx, backend.Engine, cloud, intents)...)
		}
		return draft{plan: &core.Plan{Changes: []core.Change{}, Findings: core.InOrderOfPlace(faults)}}, nil
	}
	if err != nil {
		return draft{}, err
	}
	if intents.IsEmpty() {
		fmt.Fprintln(a.Stderr, a.painter(a.Stderr)(preview.Careful, "Warning:"), "the spec is empty, so it asks for nothing.")
	}
	intents.SkipBlocked = a.skipBlocked
	plan, err := backend.Engine.Plan(ctx, cloud, intents, a.tellOfWaiting)
	return draft{plan, cloud}, err
}

// faultsInNames asks the cloud about a spec that has faults, so that all of them show at once.
// A cloud that is down or slow must not keep the user from those that are known.
func faultsInNames(ctx context.Context, planner *engine.Engine, cloud engine.Cloud, intents core.Intents) []core.Finding {
	ctx, stop := context.WithTimeout(ctx, 5*time.Second)
	defer stop()
	faults, _ := planner.Check(ctx, cloud, intents)
	return faults
}

func (a *App) show(out io.Writer, d draft) (err error) {
	if d.cloud == nil {
		_, err = io.WriteString(a.Stderr, preview.Faults(d.plan.Findings, a.painter(a.Stderr)))
	} else {
		_, err = io.WriteString(out, a.previewOf(d.plan).Text(a.painter(out)))
	}
	return err
}
