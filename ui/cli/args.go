package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"oneplan/core"
)

func needsPaths(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name a spec: a .hcl file, a folder of them, or - for standard input")
	}
	return nil
}

func exactlyOne(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument: %s", cmd.Name(), what)
		}
		return nil
	}
}

const (
	formatText     = "text"
	formatMarkdown = "markdown"
	formatHTML     = "html"
	formatJSON     = "json"
)

// format is the --format flag.
type format struct {
	name    string
	choices []string
}

func (f *format) addTo(cmd *cobra.Command, choices ...string) {
	f.name = choices[0]
	f.choices = choices
	cmd.Flags().Var(f, "format", core.List(choices, "or"))
}

func (f *format) String() string { return f.name }
func (*format) Type() string     { return "FORMAT" }

func (f *format) Set(name string) error {
	f.name = name
	if !slices.Contains(f.choices, name) {
		return errors.New("choose " + core.List(f.choices, "or"))
	}
	return nil
}

func (a *App) addEach(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.each, "each", false,
		"list every object by itself, where like changes would be folded into one")
}

func addOutTo(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "out", "", "change nothing, and save the plan as `FILE.json`")
}

func (a *App) addSkipBlocked(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.skipBlocked, "skip-blocked", false,
		"plan without the objects that are blocked, name them, and exit with 3")
}
