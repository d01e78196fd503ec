package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/specfiles"
)

// addVariables adds the flags that give the variables of specs their values.
func (a *App) addVariables(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.inputs.Values, "var", nil,
		"give a variable its value, as `NAME=VALUE`; may be repeated")
	cmd.Flags().StringArrayVar(&a.inputs.ValueFiles, "var-file", nil,
		"read the values of variables from a `FILE` in HCL or JSON; may be repeated")
}

func (a *App) loadSpecs(ctx context.Context, paths []string) (plan.Request, []core.Finding, error) {
	inputs := a.inputs
	inputs.Paths = paths
	return specfiles.Load(ctx, a.Stdin, a.Getenv, inputs)
}

// refuseVariables is for a plan file, which has its values already.
func (a *App) refuseVariables() error {
	if len(a.inputs.Values)+len(a.inputs.ValueFiles) > 0 {
		return errors.New("a plan file has its values in it, so it takes no --var and no --var-file")
	}
	return nil
}

func (a *App) validateCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate PATH...",
		Short: "Check specs; this needs no cloud and no credentials",

		Long: "Reads the specs and reports their errors. Variables and env() need no values; what depends on\n" +
			"one that has none is not checked. Whether objects exist, and whether blocks agree, shows in onetui plan.",
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			a.inputs.ChecksOnly = true
			request, faults, err := a.loadSpecs(cmd.Context(), paths)
			if err != nil {
				return err
			}
			return a.reportValidity(request.Warnings, faults, asJSON)
		},
	}
	a.addVariables(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON, as plan --json does")
	return cmd
}

func (a *App) reportValidity(warnings, faults []core.Finding, asJSON bool) (err error) {
	switch {
	case asJSON:
		err = writeJSON(a.Stdout, planDocumentOf(planOfFaults(slices.Concat(faults, warnings))))
	case len(faults) > 0:
		a.showFaults(faults)
	default:
		for _, warning := range warnings {
			a.warn(core.Sentences(warning.Message, warning.Remedy).String())
		}
		_, err = fmt.Fprintln(a.Stdout, "The specs are valid.")
	}
	if err == nil && len(faults) > 0 {
		return exitFailure
	}
	return err
}

func (a *App) warn(text string) {
	fmt.Fprintln(a.Stderr, a.painter(a.Stderr)(core.Careful, "Warning:"), preview.Safe(text))
}
