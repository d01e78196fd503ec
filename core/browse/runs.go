package browse

import (
	"context"
	"time"

	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/preview"
)

// listedRuns is how many of the newest runs the list holds; the history command has them all.
const listedRuns = 500

// Runs lists the latest runs on the cloud.
var Runs = runsView()

func runsView() *View {
	view := newView(&kind.List{
		Name:    "History",
		Example: "status:failed",
		Terms:   []string{"object"},
		Columns: []kind.Column{
			{Heading: "STARTED"},
			{Heading: "RUN", Expendable: 4},
			{Heading: "NAME", Expendable: 2},
			{Heading: "USER", Expendable: 1},
			{Heading: "STATUS"},
			{Heading: "OBJECTS"},
			{Heading: "MESSAGE", Expendable: 3},
			{Heading: "FROM", Expendable: 5},
		},
	})
	view.Order.Descending = true
	view.read = withoutCensus(readRuns)
	return view
}

func readRuns(ctx context.Context, service app.Service) ([]*Row, error) {
	runs, err := service.Runs(ctx, history.RunFilter{Limit: listedRuns})
	rows := make([]*Row, len(runs))
	for i, run := range runs {
		rows[i] = runRow(run)
	}
	return rows, err
}

func runRow(run *history.Run) *Row {
	by := run.BegunBy()
	r := newRow(string(run.ID), []kind.Cell{
		timeCell(by.At),
		{Text: string(run.ID)},
		{Text: run.Name},
		{Text: by.User},
		{Text: preview.OutcomeText(run.Result()), Tone: preview.RunTone(run.Status)},
		{Text: preview.PlanAtWork(run.Plan)},
		{Text: run.Message},
		{Text: by.From},
	})
	r.Run = run
	r.add("status", string(run.Status))
	for _, change := range run.Plan.Changes {
		r.add("object", change.Object.Name)
	}
	return r
}

func timeCell(at time.Time) kind.Cell {
	return kind.Cell{Text: at.Local().Format("Jan _2 15:04"), Rank: float64(at.UnixMicro()), Time: at}
}
