package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/internal/privatefile"
)

func (a *App) planCommand() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "plan PATH...",
		Short: "Show what applying the specs would do",
		Long: "Shows what applying the specs would do, and changes nothing.\nA PATH is a .hcl or .csv file, a " +
			"folder of them, or - for standard input.",
		Args: needsPaths,
		RunE: a.withBackend(func(ctx context.Context, backend Backend, paths []string) error {
			return a.plan(ctx, backend, paths, flags)
		}),
	}
	a.addEach(cmd)
	a.addSkipBlocked(cmd)
	a.addVariables(cmd)
	a.addWindow(cmd)
	a.addNotify(cmd)
	addComment(cmd, &flags.run.Message, "with --submit: a `TEXT` for the reviewer")
	flags.run.addSubmitTo(cmd)
	cmd.Flags().StringVar(&flags.run.link, "link", "",
		"with --submit: the `URL` of the merge request; the plan replaces your earlier ones for that")
	flags.format.addTo(cmd, formatText, formatMarkdown, formatJSON)
	const then = "with --" + whenApprovedFlag + ": "
	cmd.Flags().StringVar(&flags.run.Name, "name", "", then+"a `NAME` by which the run is found")
	cmd.Flags().BoolVar(&flags.run.AllowDelete, "allow-delete", false, then+"let the plan delete objects")
	cmd.Flags().StringVar(&flags.run.secretsOut, secretsOutFlag, "",
		then+"add the passwords from generated() to this CSV `FILE`")
	cmd.Flags().StringVar(&flags.outPath, "out", "", "save the plan as `FILE.json`, for show and apply")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the plan as JSON")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	cmd.Flags().BoolVar(&flags.detailed, "detailed-exitcode", false, "exit with 2 if there are changes")
	return cmd
}

type planFlags struct {
	asJSON, detailed bool
	outPath          string
	format           format
	// run says whether and how the plan is submitted, and has the confirmation of one that is to run by itself.
	run runFlags
}

func (a *App) plan(ctx context.Context, backend Backend, paths []string, flags planFlags) error {
	if err := cmp.Or(checkOutPath(flags.outPath), flags.run.checkSubmit()); err != nil {
		return err
	}
	flags.asJSON = flags.asJSON || flags.format.name == formatJSON
	flags.run.title = strings.Join(paths, ", ")
	service, proposal, err := a.planSpecs(ctx, backend, paths)
	faults, hasFaults := errors.AsType[app.SpecErrors](err)
	if err == nil || hasFaults {
		err = a.showPlan(ctx, service, proposal, faults, flags)
	} else if flags.format.name == formatMarkdown {
		fmt.Fprint(a.Stdout, preview.FailureComment(err))
	}
	if flags.run.link != "" && (proposal == nil || proposal.Plan.Blocked() || !proposal.NeedsRun) {
		// The plan of an earlier commit must not run in its place.
		if unwithdrawn := a.withdrawEarlier(ctx, backend, flags.run.link); unwithdrawn != nil {
			a.complain(unwithdrawn)
			return exitFailure
		}
	}
	return err
}

func checkOutPath(path string) error {
	if path != "" && !isPlanFile(path) {
		return errors.New("--out must name a .json file, which is how apply tells a plan from a spec")
	}
	return nil
}

// showPlan prints a proposal or the faults that stand in its place, and saves or submits it if that is asked for.
func (a *App) showPlan(
	ctx context.Context, service app.Service, proposal *app.Proposal, faults app.SpecErrors, flags planFlags,
) (err error) {
	hasFaults := len(faults) > 0
	plan := planOfFaults(faults)
	if !hasFaults {
		plan = proposal.Plan
	}
	var submitted *history.SavedPlan
	switch {
	case flags.format.name == formatMarkdown:
		a.annotate(plan.Findings)
		// The comment names the submitted plan, so it comes last.
		defer func() {
			_, unwritten := io.WriteString(a.Stdout, preview.Comment(plan, submitted, hasFaults))
			err = cmp.Or(unwritten, err)
		}()
	case hasFaults && !flags.asJSON:
		a.showFaults(faults)
	default:
		if err := a.printPlan(plan, flags.asJSON); err != nil {
			return err
		}
	}
	if count := len(plan.GeneratedFor()); count > 0 && !plan.Blocked() && !flags.run.WhenApproved {
		fmt.Fprintf(a.Stderr, "\nApplying this makes %s, so it needs --secrets-out FILE.\n",
			core.Count(count, "password"))
	}
	if plan.Blocked() {
		if flags.outPath != "" {
			fmt.Fprintln(a.Stderr, preview.Safe(flags.outPath), "was not written, because the plan is blocked.")
		}
		return exitFailure
	}
	err = checkSubmission(service, proposal, flags.run)
	if flags.outPath != "" && err == nil {
		err = a.save(flags.outPath, proposal)
	}
	if flags.run.submits && err == nil {
		submitted, err = a.submit(ctx, service, proposal, flags.run)
	}
	switch {
	case err == nil && flags.detailed && len(plan.Changes) > 0:
		return exitChanges
	case err == nil && plan.LeavesOut():
		return exitSkipped
	}
	return err
}

func (a *App) printPlan(plan *plan.Plan, asJSON bool) error {
	a.annotate(plan.Findings)
	if asJSON {
		return writeJSON(a.Stdout, planDocumentOf(plan))
	}
	_, err := io.WriteString(a.Stdout, a.previewOf(plan).Text(a.painter(a.Stdout)))
	return err
}

func (a *App) save(path string, proposal *app.Proposal) error {
	data, err := proposal.PlanFile()
	if err != nil {
		return err
	}
	if err := privatefile.Write(path, data); err != nil {
		return err
	}
	fmt.Fprintf(a.Stderr, "\nSaved as %s. Review it with onetui show, and run it with onetui apply.\n",
		preview.Safe(path))
	return nil
}

func (a *App) previewOf(plan *plan.Plan) preview.Preview {
	if a.each {
		return preview.Of(plan).WithWholeLists()
	}
	return preview.Of(plan).Grouped()
}

func (a *App) tellOfWaiting(event history.Event) { fmt.Fprintln(a.Stderr, preview.Waiting(event)) }

// planSpecs plans what the files ask for. Their faults, an app.SpecErrors, are told even if there is no cloud.
func (a *App) planSpecs(ctx context.Context, backend Backend, paths []string) (app.Service, *app.Proposal, error) {
	// The cloud is reached while the specs are read.
	connect := sync.OnceValues(func() (app.Service, error) { return backend.service(ctx) })
	go func() {
		if service, err := connect(); err == nil {
			_, _ = service.Site(ctx) // it is kept, and a failure comes again when it is needed
		}
	}()
	request, faults, err := a.loadSpecs(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	service, err := connect()
	switch {
	case err != nil && len(faults) > 0:
		return nil, nil, app.SpecErrors(core.InOrderOfPlace(faults))
	case err != nil:
		return nil, nil, err
	case len(faults)+len(request.Blocks)+len(request.Outputs.Values) == 0:
		a.warn("the spec is empty, so it asks for nothing.")
	}
	source := app.Source{Request: &request, Faults: faults, Amendments: a.amendments()}
	proposal, err := service.Propose(ctx, source, a.tellOfWaiting)
	return service, proposal, err
}

func (a *App) showFaults(faults []core.Finding) {
	a.annotate(faults)
	fmt.Fprint(a.Stderr, preview.Faults(faults, a.painter(a.Stderr)))
}

// planOfFaults stands, in JSON, for the plan of a spec that has none.
func planOfFaults(faults []core.Finding) *plan.Plan { return &plan.Plan{Findings: faults} }
