package browse

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/preview"
)

// DefaultSince is how far back a list of changes looks at first.
const DefaultSince = "24h"

// ChangesSince lists how the cloud differs from an observation. when is as core.ParseSince takes it.
func ChangesSince(when string) *View {
	view := newView(&kind.List{
		Name:    "Changes",
		Example: "by:outside*",
		Columns: []kind.Column{
			{Heading: "KIND", Expendable: 1}, {Heading: "NAME"}, {Heading: "BY"}, {Heading: "WHEN", Expendable: 2},
			{Heading: "WHAT", IsWide: true},
		},
	})
	view.Since = when
	view.read = withoutCensus(func(ctx context.Context, service app.Service) ([]*Row, error) {
		now := nextMinute()
		since, err := history.ParseSince(when, now)
		if err != nil {
			return nil, err
		}
		if length, isLength := time.ParseDuration(when); isLength == nil && length < time.Hour {
			// A minute matters to so short a time.
			since = time.Now().Add(-length)
		}
		changes, err := service.Changes(ctx, app.ChangeFilter{Since: since})
		if err != nil {
			return nil, err
		}
		rows := make([]*Row, len(changes.Differences))
		for i, d := range changes.Differences {
			by := kind.Cell{Text: preview.CauseText(d.Cause)}
			if d.Cause.Run == "" {
				by.Tone = core.Careful
			}
			rows[i] = newRow(DifferenceKey(d), []kind.Cell{
				{Text: string(d.Object.Kind)}, {Text: d.Object.Name}, by, periodCell(d),
				{Text: preview.DifferenceInBrief(d)},
			})
			rows[i].Difference = &d
			rows[i].Changes = changes
		}
		return rows, nil
	})
	return view
}

// DifferenceKey tells a difference from the others of its list.
func DifferenceKey(d history.Difference) string {
	return fmt.Sprintf("%s/%s/%s/%d/%s/%s/%t",
		d.Object.Kind, d.Object.ID, d.Outcome, d.After.UnixMicro(), d.Cause.Run, d.Cause.User, d.Cause.IsGuess)
}

// periodCell sorts as the time at which a difference was first seen.
func periodCell(d history.Difference) kind.Cell {
	cell := timeCell(cmp.Or(d.Seen, time.Now()))
	cell.Text = preview.PeriodText(d.After, d.Seen)
	return cell
}
