package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/spec"
	"oneplan/core/value"
)

func (a *App) doCommand() *cobra.Command {
	do := groupCommand(&cobra.Command{
		Use:   "do ACTION NAME...",
		Short: "Do what a spec cannot state: show what would happen, ask, and do it",
		Example: "  onetui do restart 'web-*'\n  onetui do revert db-1 --snapshot before-upgrade --allow-delete\n  " +
			"onetui do recover --where state:failed",
	}, "action")
	for _, def := range kinds.All {
		for _, command := range def.Commands {
			do.AddCommand(a.actionCommand(def, command))
		}
	}
	return do
}

func (a *App) actionCommand(def *kind.Def, command kind.Command) *cobra.Command {
	c := &change{def: def}
	values := make([]string, len(command.Flags))
	prepare := func() (err error) {
		if command.Key != "" {
			err = c.put(core.Field{Key: command.Key}, value.Bool(true))
		}
		for i, flag := range command.Flags {
			field := core.Field{Key: flag.Key}
			if values[i] != "" {
				err = cmp.Or(err, c.put(field, spec.ParseValue(def, field, values[i])))
			} else if flag.Required {
				err = cmp.Or(err, fmt.Errorf("%s needs --%s: %s", command.Name, flag.Name, flag.Doc))
			}
		}
		return err
	}
	options := slices.DeleteFunc(spec.Attributes(def), func(name string) bool {
		field, fault := spec.ParseAttribute(def, name)
		return fault != nil || !def.Field(field).Option
	})
	long := command.Doc + ".\n" + namesHelp
	if len(options) > 0 {
		long += "After the names, attributes can say how, as in onetui set: " + options[len(options)/2] + "=VALUE.\n"
	}
	cmd := a.changeCommand(&cobra.Command{
		Use:               command.Name + " NAME...",
		Short:             command.Doc,
		Long:              long + interruptHelp,
		ValidArgsFunction: a.completeChange(def, options),
	}, c, prepare)
	for i, flag := range command.Flags {
		cmd.Flags().StringVar(&values[i], flag.Name, flag.Default, flag.Doc)
		scalar, _ := def.Scalar(core.Field{Key: flag.Key})
		// It fails only for a flag that is not there.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name,
			cobra.FixedCompletions(scalar.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return cmd
}
