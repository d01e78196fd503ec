package ui

import (
	"slices"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"

	tea "charm.land/bubbletea/v2"
)

// newLists has the lists of the history after those that have a place, so that those keep their numbers.
func newLists() []*list {
	at := slices.IndexFunc(browse.Views, func(view *browse.View) bool { return view.Place == 0 })
	ofHistory := []*browse.View{browse.Runs, browse.Plans, browse.ChangesSince(browse.DefaultSince)}
	lists := []*list{newList(browse.Problems)}
	for _, view := range slices.Insert(slices.Clone(browse.Views), at, ofHistory...) {
		lists = append(lists, newList(view))
	}
	return lists
}

func newList(view *browse.View) *list { return &list{table: table{View: view, order: view.Order}} }

// actions binds the keys that do something with the list's marked rows, or the one under its cursor.
func (l *list) actions(m *model) (all []binding) {
	switch {
	case l.View == browse.Problems:
		return l.troubleActions(m)
	case l.ofChanges():
		return l.changeActions(m)
	case l.View == browse.Plans:
		return []binding{bind("enter", "preview", "preview the plan, to review or apply it", l.onRow(m.openSaved))}
	}
	if l.ofRuns() {
		onRun := func(do func(*core.Run) tea.Cmd) func() tea.Cmd {
			return l.onRow(func(r *browse.Row) tea.Cmd { return do(r.Run) })
		}
		details := bind("enter", "details", "the run's values and steps", onRun(m.openReport))
		if l.row() != nil && l.row().Run.Status.IsLive() {
			return append([]binding{details}, m.signalBindings(l.row().Run)...)
		}
		return append([]binding{details}, m.runActions(l.row() != nil && l.row().Run.Succeeded(), onRun)...)
	}
	for _, editor := range l.Editors {
		open := func(rows []*browse.Row) tea.Cmd { return m.openEditor(editor, rows) }
		all = append(all,
			bind(editor.Key, hintIf(!editor.Rare, editor.Name), "stage "+editor.Stages, l.onTargets(open)))
	}
	return all
}

func (m *model) openEditor(editor browse.Editor, rows []*browse.Row) tea.Cmd {
	switch {
	case editor.IsStates:
		return m.openStates(rows)
	case editor.Section != "":
		return m.openKeys(editor.Section, rows)
	}
	return m.push(newForm(m, editor.Form(rows, &m.draft)))
}

func (m *model) runActions(succeeded bool, onRun func(func(*core.Run) tea.Cmd) func() tea.Cmd) []binding {
	undo := func(run *core.Run) tea.Cmd { return m.openPreview(undoOf(run.ID)) }
	resume := func(run *core.Run) tea.Cmd { return m.openPreview(resumeOf(run.ID)) }
	destroy := func(run *core.Run) tea.Cmd { return m.openPreview(destructionOf(run.ID)) }
	return []binding{
		bind("D", "", "preview the deletion of what the run has created", onRun(destroy)),
		bind("u", "undo", "preview the way back to the values from before", onRun(undo)),
		bind("r", hintIf(!succeeded, "resume"), "preview what is missing of an unfinished run", onRun(resume)),
	}
}

// actionsOn is runActions for one run.
func (m *model) actionsOn(run *core.Run) []binding {
	if run.Status.IsLive() {
		return m.signalBindings(run)
	}
	return m.runActions(run.Succeeded(), func(do func(*core.Run) tea.Cmd) func() tea.Cmd {
		return func() tea.Cmd { return do(run) }
	})
}

func (m *model) openReport(run *core.Run) tea.Cmd {
	report := &page{heading: "Run " + preview.Safe(string(run.ID)), keys: m.actionsOn(run)}
	paint := m.paint
	m.push(report)
	return background(func() update {
		text := textPager(preview.Report(run, func(core.Ref) bool { return true }, paint))
		return act(func() { report.pager = text })
	})
}
