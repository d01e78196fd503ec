package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/kinds"
	"oneplan/core/preview"
)

// problemDocument is what problems --json prints for each.
type problemDocument struct {
	Object  core.Ref         `json:"object"`
	Code    core.ProblemCode `json:"code"`
	Message string           `json:"message"`
	Remedy  string           `json:"remedy"`
	Command string           `json:"command,omitempty"`
}

func (a *App) problemsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "problems",
		Short: "Show what needs attention; the exit status is 2 if anything does",
		Args:  cobra.NoArgs,
		RunE: a.withService(func(ctx context.Context, service app.Service, _ []string) error {
			problems, _, unread := service.Problems(ctx)
			if unread != nil && problems == nil {
				return unread
			}
			err := cmp.Or(a.showProblems(problems, asJSON), unread)
			if err == nil && len(problems) > 0 {
				return exitChanges
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array, each with object and code")
	return cmd
}

func (a *App) showProblems(problems []core.Problem, asJSON bool) error {
	paint := a.painter(a.Stdout)
	documents := []problemDocument{}
	var text strings.Builder
	for _, t := range problems {
		command := browse.RemedyCommand(t)
		documents = append(documents, problemDocument{t.Object, t.Code, t.Text, t.Advice, command})
		fmt.Fprintf(&text, "%s %s: %s\n    %s\n", paint(t.Code.Tone(), string(t.Code)),
			paint(core.Strong, preview.Safe(t.Object.String())), preview.Safe(t.Text), preview.Safe(t.Advice))
		if command != "" {
			text.WriteString("    " + paint(core.Faint, preview.Safe(command)) + "\n")
		}
	}
	if asJSON {
		return writeJSON(a.Stdout, documents)
	}
	summary := "Nothing needs attention."
	if len(problems) > 0 {
		summary = "\n" + core.Count(len(problems), "problem") + "."
	}
	_, err := fmt.Fprintln(a.Stdout, text.String()+summary)
	return err
}

func (a *App) driftCommand() *cobra.Command {
	var asJSON bool
	var unmanaged []string
	cmd := &cobra.Command{
		Use:   "drift PATH...",
		Short: "Show how the cloud differs from the specs; the exit status is 2 if it does",
		Long: "Plans, for an alarm. The exit status is 2 whenever the cloud differs from the specs, also where\n" +
			"the repair is blocked, and 1 if that cannot be told. onetui export --exact writes specs for it.",
		Args: needsPaths,
		RunE: a.withBackend(func(ctx context.Context, backend Backend, paths []string) error {
			counted, err := kindsCalled(unmanaged)
			if err != nil {
				return err
			}
			service, proposal, err := a.planSpecs(ctx, backend, paths)
			if faults, hasFaults := errors.AsType[app.SpecErrors](err); hasFaults {
				return a.showPlan(ctx, service, nil, faults, planFlags{asJSON: asJSON})
			}
			if err != nil {
				return err
			}
			places, isSure := app.DriftOf(proposal.Plan)
			unnamed, err := service.Unmanaged(ctx, proposal, counted)
			if err != nil {
				return err
			}
			places = append(places, app.ReportUnmanaged(proposal.Plan, unnamed)...)
			if err := a.printPlan(proposal.Plan, asJSON); err != nil {
				return err
			}
			switch {
			case len(places) > 0:
				return exitChanges
			case !isSure:
				return exitFailure
			}
			return nil
		}),
	}
	a.addEach(cmd)
	a.addVariables(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the plan that would repair it as JSON")
	cmd.Flags().StringSliceVar(&unmanaged, "unmanaged", nil,
		"also count the objects that no block names, of these `KINDS` between commas, or of all")
	return cmd
}

func kindsCalled(names []string) (of []core.Kind, _ error) {
	for _, name := range names {
		if name == "all" {
			of = append(of, kinds.All.Names()...)
			continue
		}
		def, err := kindCalled(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		of = append(of, def.Kind)
	}
	return of, nil
}
