package ui

import (
	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
)

func newLists(m *model) []*list {
	with := func(view *browse.View, actions func(*list) []binding) *list {
		return &list{table: table{View: view, order: view.Order}, actions: actions}
	}
	tags := func(l *list) binding {
		return bind("t", "tags", "stage tags", l.onTargets(m.opensKeys(core.SectionTags)))
	}
	settings := func(what string) func(*list) []binding {
		return func(l *list) []binding {
			return []binding{bind("e", "edit", "stage "+what, l.onTargets(m.opensForm(browse.Settings))), tags(l)}
		}
	}
	return []*list{
		with(browse.VMs, func(l *list) []binding {
			return []binding{
				bind("s", "state", "stage a state", l.onTargets(m.openStates)),
				bind("e", "sizes", "stage cpu, memory and disk sizes", l.onTargets(m.opensForm(browse.Sizes))),
				bind("c", "context", "stage context keys", l.onTargets(m.opensKeys(core.SectionContext))), tags(l),
				bind("l", "", "stage labels and SSH keys", l.onTargets(m.opensForm(browse.Sets))),
				bind("m", "", "stage a migration to another host", l.onTargets(m.opensForm(browse.Migration))),
			}
		}),
		with(browse.Quotas, func(l *list) []binding {
			return []binding{bind("e", "limits", "stage limits", l.onTargets(m.opensForm(browse.Limits)))}
		}),
		with(browse.Hosts, settings("status, cluster, a drain and reservations")),
		with(browse.Clusters, settings("reservations")),
		with(browse.Runs, func(l *list) []binding {
			onRun := func(do func(*core.Run) tea.Cmd) func() tea.Cmd {
				return l.onRow(func(r *browse.Row) tea.Cmd { return do(r.Run) })
			}
			return append([]binding{bind("enter", "details", "the run's values and steps", onRun(m.openReport))}, m.runActions(l.row() != nil && l.row().Run.Succeeded(), onRun)...)
		}),
	}
}

func (m *model) runActions(succeeded bool, onRun func(func(*core.Run) tea.Cmd) func() tea.Cmd) []binding {
	return []binding{
		bind("u", "undo", "preview the way back to the values from before", onRun(func(run *core.Run) tea.Cmd { return m.openPreview(undoOf(run.ID)) })),
		bind("r", hintIf(!succeeded, "resume"), "preview what is missing of an unfinished run", onRun(func(run *core.Run) tea.Cmd { return m.openPreview(resumeOf(run.ID)) })),
	}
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
