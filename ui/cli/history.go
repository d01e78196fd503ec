package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/preview"
)

const lastRun = "last"

func (a *App) historyCommand() *cobra.Command {
	var asJSON bool
	var object string
	var limit uint
	cmd := &cobra.Command{
		Use: "history [RUN]", Short: "List the runs, or show one", Args: cobra.MaximumNArgs(1),
		Long: "Lists the runs, newest first, or shows one with all its steps.\nRUN is an id, the start of one, or last.",
		RunE: a.withBackend(func(ctx context.Context, backend Backend, args []string) error {
			filter, err := runFilter(object, args, int(limit))
			if err != nil {
				return err
			}
			runs, err := backend.Engine.History(ctx, filter)
			switch {
			case err != nil:
				return err
			case len(args) == 1 && len(runs) == 0:
				return fmt.Errorf("there is no run %q; onetui history lists them", args[0])
			case len(args) == 1 && len(runs) > 1:
				return fmt.Errorf("several runs start with %q; give more of the id", args[0])
			case asJSON:
				documents := []runDocument{}
				for _, run := range runs {
					documents = append(documents, runDocumentOf(run))
				}
				return writeJSON(a.Stdout, documents)
			case len(args) == 1:
				_, err = io.WriteString(a.Stdout, preview.Report(runs[0], a.painter(a.Stdout)))
				return err
			}
			return a.listRuns(runs)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the runs as a JSON array")
	cmd.Flags().StringVar(&object, "object", "", "only the runs that planned to change `KIND/NAME`, as in vm/web-1")
	cmd.Flags().UintVar(&limit, "limit", 0, "only the newest `N` runs")
	return cmd
}

func runFilter(object string, args []string, limit int) (core.RunFilter, error) {
	kind, name, _ := strings.Cut(object, "/")
	filter := core.RunFilter{Kind: core.Kind(kind), Name: name, Limit: limit}
	switch {
	case object != "" && !slices.Contains(core.PlannedKinds, filter.Kind):
		return filter, errors.New("--object takes KIND/NAME, as in vm/web-1; KIND is " + core.List(core.PlannedKinds, "or"))
	case len(args) == 0:
	case args[0] == lastRun:
		filter.Limit = 1
	default:
		filter.IDPrefix, filter.Limit = args[0], 2
	}
	return filter, nil
}

func (a *App) listRuns(runs []*core.Run) error {
	if len(runs) == 0 {
		_, err := fmt.Fprintln(a.Stdout, "No runs.")
		return err
	}
	table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	// A column that is the same in every row says nothing.
	severalClouds := slices.ContainsFunc(runs, func(run *core.Run) bool { return run.Plan.Cloud != runs[0].Plan.Cloud })
	row := func(cloud string, cells ...string) {
		if severalClouds {
			cells = slices.Insert(cells, 2, cloud)
		}
		for i, cell := range cells {
			cells[i] = preview.Safe(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("CLOUD", "RUN", "STARTED", "USER", "STATUS", "OBJECTS")
	for _, run := range runs {
		objects := run.Plan.Changes[0].Object.String()
		if more := len(run.Plan.Changes) - 1; more > 0 {
			objects += fmt.Sprintf(" and %d more", more)
		}
		row(run.Plan.Cloud, string(run.ID), run.Started.Local().Format(time.DateTime), run.User, string(run.Status), objects)
	}
	return table.Flush()
}
