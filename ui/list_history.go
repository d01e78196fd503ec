package ui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
)

// listedRuns is how many of the newest runs the history view holds; the history command has them all.
const listedRuns = 500

func historyList() *list {
	return &list{
		name: "History", example: "status:failed", read: readRuns, ofRuns: true,
		table: table{descending: true, moreTerms: []string{"object"}, columns: []column{
			{heading: "STARTED"}, {heading: "RUN", expendable: 2}, {heading: "NAME", expendable: 4}, {heading: "USER", expendable: 3},
			{heading: "STATUS"}, {heading: "OBJECTS"}, {heading: "MESSAGE", expendable: 1}, {heading: "FROM", expendable: 5},
		}},
		actions: func(m *model, l *list) []binding {
			onRun := func(do func(*core.Run) tea.Cmd) func() tea.Cmd {
				return l.onRow(func(r *row) tea.Cmd { return do(r.run) })
			}
			return append([]binding{bind("enter", "details", "the run's values and steps", onRun(m.openReport))}, m.runActions(l.row() != nil && l.row().run.Succeeded(), onRun)...)
		},
	}
}

func (m *model) runActions(succeeded bool, onRun func(func(*core.Run) tea.Cmd) func() tea.Cmd) []binding {
	return []binding{
		bind("u", "undo", "preview the way back to the values from before", onRun(func(run *core.Run) tea.Cmd { return m.openPreview(undoOf(run.ID)) })),
		bind("r", hintIf(!succeeded, "resume"), "preview what is missing of an unfinished run", onRun(func(run *core.Run) tea.Cmd { return m.openPreview(resumeOf(run.ID)) })),
	}
}

func readRuns(ctx context.Context, o Options, page func([]*row)) error {
	site, err := o.Cloud.Site(ctx)
	if err != nil {
		return err
	}
	runs, err := o.Engine.History(ctx, core.RunFilter{Cloud: site.Cloud, Limit: listedRuns})
	rows := make([]*row, len(runs))
	for i, run := range runs {
		first := run.Actors[0]
		rows[i] = newRow(string(run.ID), []cell{
			numberCell(first.At.Local().Format("Jan _2 15:04"), float64(first.At.UnixMicro())), plainCell(string(run.ID)), plainCell(run.Name), plainCell(first.User),
			textCell(string(run.Status), preview.RunTone(run.Status)), plainCell(preview.ObjectsInBrief(run)), plainCell(run.Message), plainCell(first.From),
		})
		rows[i].run = run
		for _, change := range run.Plan.Changes {
			rows[i].more["object"] = append(rows[i].more["object"], strings.ToLower(change.Object.Name))
		}
	}
	page(rows)
	return err
}

func (m *model) openReport(run *core.Run) tea.Cmd {
	report, paint := &page{heading: "Run " + preview.Safe(string(run.ID))}, m.paint
	report.keys = m.runActions(run.Succeeded(), func(do func(*core.Run) tea.Cmd) func() tea.Cmd { return func() tea.Cmd { return do(run) } })
	m.push(report)
	return background(func() update {
		text := textPager(preview.Report(run, func(core.Ref) bool { return true }, paint))
		return act(func() { report.pager = text })
	})
}
