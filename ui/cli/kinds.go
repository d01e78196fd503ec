package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// kindCalled gives the table for a KIND of a command line.
func kindCalled(word string) (*kind.Def, error) {
	known := kinds.All.Names()
	if !slices.Contains(known, core.Kind(word)) {
		return nil, fmt.Errorf("there is no kind %q. %s", word,
			kind.Suggest(core.Kind(word), known, "There are "+core.List(known, "and")+"."))
	}
	return kinds.Of(core.Kind(word)), nil
}

func completeKinds() ([]string, cobra.ShellCompDirective) {
	return kind.Strings(kinds.All.Names()), cobra.ShellCompDirectiveNoFileComp
}

func (a *App) completeKindAndNames(
	cmd *cobra.Command, args []string, start string,
) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completeKinds()
	}
	return a.completeNames(cmd.Context(), core.Kind(args[0]), start), cobra.ShellCompDirectiveNoFileComp
}

// completionTime is how long a shell waits for the cloud.
const completionTime = 5 * time.Second

// completeNames gives the names that start with a text. It gives none if the cloud cannot be read.
func (a *App) completeNames(ctx context.Context, of core.Kind, start string) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, completionTime)
	defer cancel()
	def := kinds.Of(of)
	if def == nil {
		return nil
	}
	backend, err := a.open(ctx, a.cloud)
	if err != nil {
		return nil
	}
	// Nothing was written, and a shell has no place for an error.
	defer func() { _ = backend.Close() }()
	service, err := backend.service(ctx)
	if err != nil {
		return nil
	}
	found, _ := service.Find(ctx, def, []string{start + "*"})
	for _, ref := range found {
		// A shell would take a control character for the end of the name, or pass it on to the terminal.
		if ref.Name == preview.Safe(ref.Name) {
			names = append(names, ref.Name)
		}
	}
	return core.Distinct(names)
}

// completeChange completes the names of a change, and then its attributes and their values.
func (a *App) completeChange(def *kind.Def, offered []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, start string) ([]string, cobra.ShellCompDirective) {
		if spec.IsAssignment(start) {
			return a.completeValue(cmd.Context(), def, start), cobra.ShellCompDirectiveNoFileComp
		}
		var names []string
		if !slices.ContainsFunc(args, spec.IsAssignment) {
			names = a.completeNames(cmd.Context(), def.Kind, start)
		}
		if len(args) == 0 && !cmd.Flags().Changed("where") && !def.Kind.IsSingle() {
			return names, cobra.ShellCompDirectiveNoFileComp
		}
		var attributes []string
		for _, attribute := range offered {
			if !strings.HasSuffix(attribute, ".") {
				attribute += "="
			}
			if strings.HasPrefix(attribute, start) {
				attributes = append(attributes, attribute)
			}
		}
		if len(attributes) == 0 {
			return names, cobra.ShellCompDirectiveNoFileComp
		}
		return append(attributes, names...), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

func (a *App) completeValue(ctx context.Context, def *kind.Def, assignment string) (words []string) {
	attribute, start, _ := strings.Cut(assignment, "=")
	field, fault := spec.ParseAttribute(def, attribute)
	if fault != nil {
		return nil
	}
	scalar, _ := def.Scalar(field)
	for _, value := range slices.Concat(scalar.Choices, a.completeNames(ctx, scalar.Refers, start)) {
		if strings.HasPrefix(value, start) {
			words = append(words, attribute+"="+value)
		}
	}
	return words
}
