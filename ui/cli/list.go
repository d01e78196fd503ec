package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/spec"
)

// helpWidth is where the lists in a command's help are wrapped.
const helpWidth = 100

func (a *App) listCommand() *cobra.Command {
	var chosen format
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list KIND [FILTER...]",
		Short: "Print a table of objects",
		Long: "Prints the objects of a kind for which every word of the filter holds.\n" +
			ansi.Wordwrap("KIND is "+core.List(kinds.All.Names(), "or")+".\n", helpWidth, "") +
			"A word is COLUMN:VALUE, tag:KEY=VALUE, a name with * in it, or a text that stands in some column.\n" +
			"Commas separate values of which any may hold, and ! before a word means not.\n" +
			"Numbers, sizes and ages compare, as in 'memory:>4GB' and 'age:<7d'.",
		Example: "  onetui list vm\n  onetui list vm state:poweroff owner:alice,bob\n  onetui list " +
			"user_quotas --format csv",
		ValidArgsFunction: completeList,
		RunE: a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
			if len(args) == 0 {
				return errors.New("list needs a kind: " + core.List(kinds.All.Names(), "or"))
			}
			if asJSON {
				chosen.name = formatJSON
			}
			return a.list(ctx, backend, args[0], strings.Join(args[1:], " "), chosen.name)
		}),
	}
	chosen.addTo(cmd, formatText, formatJSON, formatCSV)
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json: an array, each with id and name")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	return cmd
}

// listCalled also takes the name that a list has in the UIs, as in vms.
func listCalled(word string) (*browse.View, []*kind.Def, error) {
	for _, view := range browse.Views {
		if view.Word() == word {
			return view, view.Kinds, nil
		}
	}
	def, err := kindCalled(word)
	if err != nil {
		return nil, nil, err
	}
	return browse.ViewOf(def.Kind), []*kind.Def{def}, nil
}

func completeList(_ *cobra.Command, args []string, _ string) (terms []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completeKinds()
	}
	if view, _, err := listCalled(args[0]); err == nil {
		for _, term := range view.FilterTerms() {
			terms = append(terms, term+":")
		}
	}
	return terms, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func (a *App) list(ctx context.Context, backend Backend, word, filter, formatName string) error {
	view, defs, err := listCalled(word)
	if err != nil {
		return err
	}
	service, err := backend.service(ctx)
	if err != nil {
		return err
	}
	rows, err := view.Select(ctx, service, defs, filter, formatName == formatJSON)
	switch {
	case err != nil:
		return err
	case formatName == formatJSON:
		return writeJSON(a.Stdout, rowDocumentsOf(view, rows))
	case formatName == formatCSV:
		_, err = a.Stdout.Write(spec.Table(textsOf(view, rows)))
		return err
	}
	return writeTable(a.Stdout, textsOf(view, rows))
}

// textsOf gives the headings, and then the cells of each row.
func textsOf(view *browse.View, rows []*browse.Row) [][]string {
	lines := make([][]string, len(rows)+1)
	for i, column := range view.Columns {
		lines[0] = append(lines[0], column.Heading)
		for n, row := range rows {
			lines[n+1] = append(lines[n+1], row.Cells[i].Text)
		}
	}
	return lines
}

// writeTable takes texts that have no control character.
func writeTable(out io.Writer, lines [][]string) error {
	widths := make([]int, len(lines[0]))
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	var table strings.Builder
	for _, cells := range lines {
		var line strings.Builder
		for i, cell := range cells {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		table.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	_, err := io.WriteString(out, table.String())
	return err
}

// rowDocument has an object's id and name, and each column under its heading in lower case. One that shows a value
// has it as a spec would give it, so a size is a number of MB.
type rowDocument map[string]any

func rowDocumentsOf(view *browse.View, rows []*browse.Row) []rowDocument {
	documents := make([]rowDocument, len(rows))
	for i, row := range rows {
		document := rowDocument{}
		for n, column := range view.Columns {
			document[strings.ReplaceAll(strings.ToLower(column.Heading), " ", "_")] = row.Values[n]
		}
		document["id"] = row.Ref.ID
		document["name"] = row.Ref.Name
		documents[i] = document
	}
	return documents
}
