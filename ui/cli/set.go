package cli

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/spec"
)

const namesHelp = "A NAME may be an id, or have * and ? in it.\n"

// groupCommand gives a command that only has others below it, of which what is the word for one.
func groupCommand(cmd *cobra.Command, what string) *cobra.Command {
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var known []string
		for _, sub := range cmd.Commands() {
			known = append(known, sub.Name())
		}
		all := "There are " + core.List(known, "and") + "."
		if len(args) == 0 {
			return fmt.Errorf("%s needs its %s. %s", cmd.Name(), what, all)
		}
		// An option that only the commands below know takes the word after it for its value.
		return fmt.Errorf("there is no %s %q. Options go after the %[1]s. %[3]s", what, args[0],
			kind.Suggest(args[0], known, all))
	}
	return cmd
}

func (a *App) setCommand() *cobra.Command {
	set := groupCommand(&cobra.Command{
		Use:   "set KIND NAME... ATTRIBUTE=VALUE...",
		Short: "Change objects without a file: show what would happen, ask, and do it",
		Example: "  onetui set vm 'web-*' memory=4GB context.ROLE=api\n  onetui set vm web-1 nic.network=lan " +
			"'nic[0].delete=true'\n  onetui set vm --where 'owner:alice state:running' desired_state=poweroff\n  " +
			"onetui set user alice --ask password",
	}, "kind")
	for _, name := range kinds.All.Names() {
		set.AddCommand(a.setKindCommand(kinds.Of(name)))
	}
	return set
}

func (a *App) setKindCommand(def *kind.Def) *cobra.Command {

	c := &change{def: def}
	attributes := spec.Attributes(def)
	cmd := a.changeCommand(&cobra.Command{
		Use:   string(def.Kind) + " NAME... ATTRIBUTE=VALUE...",
		Short: def.Doc,
		Long: def.Doc + "\n" + namesHelp +
			"The value null removes what there is, and a list has commas between its items.\n" +
			"A part that has an id or a name takes that in brackets, as in nic[0].delete=true.\n\n" +
			"Attributes:\n" + ansi.Wordwrap(strings.Join(attributes, " "), helpWidth, ""),
		ValidArgsFunction: a.completeChange(def, attributes),
	}, c, func() error { return nil })
	cmd.Flags().StringArrayVar(&c.asked, "ask", nil, "ask for the value of `ATTRIBUTE`, which is a secret")
	cmd.Flags().StringArrayVar(&c.fromEnv, "env", nil,
		"take a secret from the environment, given as `ATTRIBUTE=VARIABLE`")
	return cmd
}
