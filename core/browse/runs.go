package browse

import (
	"context"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
)

// listedRuns is how many of the newest runs the list holds; the history command has them all.
const listedRuns = 500

// Runs lists the latest runs on the cloud, whoever began them.
var Runs = &View{
	Name: "History", Example: "status:failed", Read: readRuns, Order: Order{Descending: true}, moreTerms: []string{"object"},
	Columns: []Column{
		{Heading: "STARTED"}, {Heading: "RUN", Expendable: 3}, {Heading: "NAME", Expendable: 4}, {Heading: "USER", Expendable: 1},
		{Heading: "STATUS"}, {Heading: "OBJECTS"}, {Heading: "MESSAGE", Expendable: 2}, {Heading: "FROM", Expendable: 5},
	},
}

func readRuns(ctx context.Context, e *engine.Engine, from engine.Cloud, page func([]*Row)) error {
	site, err := from.Site(ctx)
	if err != nil {
		return err
	}
	runs, err := e.History(ctx, core.RunFilter{Cloud: site.Cloud, Limit: listedRuns})
	rows := make([]*Row, len(runs))
	for i, run := range runs {
		first := run.Actors[0]
		rows[i] = newRow(string(run.ID), []Cell{
			numberCell(first.At.Local().Format("Jan _2 15:04"), float64(first.At.UnixMicro())), plainCell(string(run.ID)), plainCell(run.Name), plainCell(first.User),
			textCell(string(run.Status), preview.RunTone(run.Status)), plainCell(preview.PlanInBrief(run.Plan)), plainCell(run.Message), plainCell(first.From),
		})
		rows[i].Run = run
		for _, change := range run.Plan.Changes {
			rows[i].more["object"] = append(rows[i].more["object"], strings.ToLower(change.Object.Name))
		}
	}
	page(rows)
	return err
}
