package browse

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/internal/panics"
)

// The parts of the first screen, beside Problems. Each is read by itself, so that it shows as soon as it is known.
var (
	// Capacity has how full things are: first the caller's own quotas and the clusters, and then the fullest.
	Capacity = overviewPart("Capacity", readCapacity, "OBJECT", "WHAT", "USED")
	// OpenPlans has the submitted plans that are not done with, those that wait for the caller first.
	OpenPlans = overviewPart("Plans", readOpenPlans, "TITLE", "STATUS", "AUTHOR")
	// Lately has the latest runs, and what others have changed within a day.
	Lately = overviewPart("Recent changes", readLately, "WHEN", "WHO", "WHAT")
)

// overviewPart keeps its rows in the order in which read gives them.
func overviewPart(name string, read func(context.Context, app.Service) ([]*Row, error), headings ...string) *View {
	list := &kind.List{Name: name}
	for _, heading := range headings {
		list.Columns = append(list.Columns, kind.Column{Heading: heading})
	}
	view := newView(list)
	view.read = withoutCensus(func(ctx context.Context, service app.Service) ([]*Row, error) {
		rows, err := read(ctx, service)
		for i, row := range rows {
			row.Cells[0].Rank = float64(i)
		}
		return rows, err
	})
	return view
}

func readCapacity(ctx context.Context, service app.Service) ([]*Row, error) {
	var gauged []*View
	for _, view := range Views {
		if view.Gauges != nil {
			gauged = append(gauged, view)
		}
	}
	rows := make([][]*Row, len(gauged))
	reads, ctx := panics.NewGroup(ctx, app.DefaultParallelism)
	for i, view := range gauged {
		reads.Go(func() error {
			return service.List(ctx, view.Kinds, func(objects []kind.Listed) {
				for _, object := range objects {
					rows[i] = append(rows[i], gaugeRows(object)...)
				}
			})
		})
	}
	err := reads.Wait()
	all := slices.Concat(rows...)
	// The lists that have a place are those of the whole cloud, or of the caller.
	fullness := func(r *Row) float64 { return r.Cells[2].Rank + 100*float64(min(r.Def.List.Place, 1)) }
	slices.SortStableFunc(all, func(a, b *Row) int { return cmp.Compare(fullness(b), fullness(a)) })
	return all, err
}

func gaugeRows(object kind.Listed) (rows []*Row) {
	for _, gauge := range object.Def.List.Gauges(object) {
		if gauge.Usage.HasBar {
			name := kind.Cell{Text: object.Ref.Kind.Noun() + " " + object.Ref.Name}
			row := newRow(object.Ref.Key()+" "+gauge.Label, []kind.Cell{name, {Text: gauge.Label}, gauge.Usage})
			row.Listed = object
			rows = append(rows, row)
		}
	}
	return rows
}

func readOpenPlans(ctx context.Context, service app.Service) ([]*Row, error) {
	site, unread := service.Site(ctx)
	plans, err := app.OpenPlans(ctx, service)
	var mine, others []*Row
	for _, saved := range plans {
		status := preview.SavedStatus(saved)
		waitsForCaller := app.WaitsFor(site.Caller, saved)
		switch {
		case waitsForCaller && saved.IsApproved():
			status.Text = "approved: you can apply it"
		case waitsForCaller:
			status.Text = "waits for your review"
		default:
			status.Tone = core.Faint
		}
		row := newRow(string(saved.ID), []kind.Cell{
			{Text: saved.Title.String()}, {Text: status.Text, Tone: status.Tone}, {Text: saved.Author.Name},
		})
		row.Saved = saved
		if waitsForCaller {
			mine = append(mine, row)
		} else {
			others = append(others, row)
		}
	}
	return append(mine, others...), cmp.Or(unread, err)
}

// WithoutStale gives those rows of OpenPlans whose plans can still run.
func WithoutStale(rows []*Row) []*Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r *Row) bool { return r.Saved.IsStale })
}

func readLately(ctx context.Context, service app.Service) (rows []*Row, _ error) {
	const most = 12
	now := nextMinute()
	runs, err := service.Runs(ctx, history.RunFilter{Limit: most, Excerpts: true})
	if err != nil {
		return nil, err
	}
	// Two observations are compared, because a comparison with the cloud would read all of it.
	changes, err := service.Changes(ctx, app.ChangeFilter{Since: now.AddDate(0, 0, -1), Until: now, OnlyOutside: true})
	if err == nil {
		for _, d := range changes.Differences[:min(len(changes.Differences), most/2)] {
			row := newRow(DifferenceKey(d), []kind.Cell{
				periodCell(d),
				{Text: preview.CauseText(d.Cause), Tone: core.Careful},
				{Text: d.Object.String() + ": " + preview.DifferenceInBrief(d)},
			})
			row.Difference = &d
			rows = append(rows, row)
		}
	} else if !errors.Is(err, app.ErrNotObserved) {
		return nil, err
	}
	for _, run := range runs {
		what := kind.Cell{Text: cmp.Or(run.Message, run.Name, preview.PlanAtWork(run.Plan))}
		if !run.Succeeded() {
			what = kind.Cell{Text: string(run.Status) + ": " + what.Text, Tone: preview.RunTone(run.Status)}
		}
		row := newRow(string(run.ID), []kind.Cell{timeCell(run.BegunBy().At), {Text: run.BegunBy().User}, what})
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(b.Cells[0].Rank, a.Cells[0].Rank) })
	return rows[:min(len(rows), most)], nil
}

// ShownStates are the states of VMs in the order in which the first screen counts them.
var ShownStates = core.PowerStates()

// Total counts all the VMs of a census.
func Total(census app.Census) (total int) {
	for _, count := range census {
		total += count
	}
	return total
}
