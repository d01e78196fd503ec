package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/policy"
	"oneplan/core/preview"
	"oneplan/specfiles"
)

// addPolicies has a backend ask those of --policy. Without a server, they are read anew when a run starts or goes on.
func (a *App) addPolicies(backend *Backend) error {
	read := func() ([]policy.File, error) {
		files, err := specfiles.ReadPolicies(a.policies...)
		if err == nil && len(files) == 0 {
			err = fmt.Errorf("there is no .hcl file in %s", core.List(a.policies, "or"))
		}
		return files, err
	}
	files, err := read()
	if err != nil {
		return errors.Join(fmt.Errorf("--policy: %w", err), backend.Close())
	}
	if backend.Local != nil {
		backend.Local.Policies = read
		return nil
	}
	connect := backend.Connect
	backend.Connect = func(ctx context.Context, readOnly bool) (app.Service, error) {
		service, err := connect(ctx, readOnly)
		if err != nil {
			return nil, err
		}
		return service.WithPolicies(files), nil
	}
	return nil
}

func (a *App) checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Ask the policies about what exists; the exit status is 2 if one denies",
		Long: "Asks the policies of --policy, and those of a server, about each object that you may see, as it is.\n" +
			"The exit status is 2 if one denies, and 1 if one cannot be read or evaluated.",
		Args: cobra.NoArgs,
		RunE: a.withService(func(ctx context.Context, service app.Service, _ []string) error {
			findings, err := service.Check(ctx)
			if err != nil {
				return err
			}
			a.annotate(findings)
			if asJSON {
				err = writeJSON(a.Stdout, planDocumentOf(planOfFaults(findings)))
			} else {
				_, err = io.WriteString(a.Stdout, preview.Violations(findings, a.each, a.painter(a.Stdout)))
			}
			hasFailed := func(f core.Finding) bool { return f.Code == core.CodePolicyFails }
			switch {
			case err != nil:
				return err
			case slices.ContainsFunc(findings, hasFailed):
				return exitFailure
			case planOfFaults(findings).Blocked():
				return exitChanges
			}
			return nil
		}),
	}
	a.addEach(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON, as plan --json does")
	return cmd
}
