package browse

import (
	"context"

	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/preview"
)

// Plans lists the latest plans that have been put up for review.
var Plans = plansView()

func plansView() *View {
	view := newView(&kind.List{
		Name:    "Plans",
		Example: "status:waiting",
		Columns: []kind.Column{
			{Heading: "SAVED"},
			{Heading: "PLAN", Expendable: 2},
			{Heading: "AUTHOR", Expendable: 1},
			{Heading: "STATUS"},
			{Heading: "TITLE"}, {Heading: "SUMMARY", Expendable: 3},
		},
	})
	view.Order.Descending = true
	view.read = withoutCensus(readPlans)
	return view
}

func readPlans(ctx context.Context, service app.Service) ([]*Row, error) {
	plans, err := service.SavedPlans(ctx, history.SavedPlanFilter{Submitted: true, Limit: listedRuns, MarksStale: true})
	rows := make([]*Row, len(plans))
	for i, saved := range plans {
		rows[i] = PlanRow(saved)
	}
	return rows, err
}

// PlanRow gives a saved plan's row of Plans.
func PlanRow(saved *history.SavedPlan) *Row {
	status := preview.SavedStatus(saved)
	return newRow(string(saved.ID), []kind.Cell{
		timeCell(saved.Saved),
		{Text: preview.ShortID(saved.ID)},
		{Text: saved.Author.Name},
		{Text: status.Text, Tone: status.Tone},
		{Text: saved.Title.String()},
		{Text: preview.SavedSummary(saved)},
	})
}
