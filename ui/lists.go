package ui

import (
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/history"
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
		return l.problemActions(m)
	case l.ofChanges():
		return l.changeActions(m)
	case l.View == browse.Plans:
		return []binding{bind("enter", "preview", "preview the plan, to review or apply it", l.onRow(m.openSaved))}
	}
	if l.ofRuns() {
		if l.row() == nil {
			return nil
		}
		run := l.row().Run
		details := bind("enter", "details", "the run's values and steps", func() tea.Cmd { return m.openReport(run) })
		return append([]binding{details}, m.actionsOn(run)...)
	}
	return l.editorBindings(m)
}

func (l *list) editorBindings(m *model) (all []binding) {
	for _, editor := range l.EditorsFor(m.site.Actor()) {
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
	f := newForm(m, editor.Form(rows, &m.draft))
	m.push(f)
	if !f.NamesObjects() {
		return nil
	}
	return m.withReferred(rows[0].Def, func(known *core.Snapshot) { f.Suggest(known, &m.draft) })
}

// actionsOn binds the keys for a run. The footer has only those that can work.
func (m *model) actionsOn(run *history.Run) []binding {
	if run.Status.IsLive() {
		return m.signalBindings(run)
	}
	previewing := func(source func(core.RunID) *Source) func() tea.Cmd {
		return func() tea.Cmd { return m.openPreview(source(run.ID)) }
	}
	return []binding{
		bind("u", hintIf(run.CanUndo(), "undo"), "preview the way back to the values from before", previewing(undoOf)),
		bind("r", hintIf(run.CanResume(), "resume"), "preview what is missing of an unfinished run",
			previewing(resumeOf)),
		bind("D", hintIf(run.CanDestroy(), "destroy"), "preview the deletion of what the run has created",
			previewing(destructionOf)),
	}
}

func (m *model) openReport(run *history.Run) tea.Cmd {
	report := &page{heading: "Run " + preview.Safe(string(run.ID)), keys: m.actionsOn(run)}
	paint := m.paint
	width := m.width - 2
	m.push(report)
	return background(func() update {
		timeline := strings.Join(append(batchLines(paint, preview.Batches(run, time.Now()), width), "", ""), "\n")
		steps := preview.Report(run, func(core.Ref) bool { return true }, paint)
		text := textPager(strings.TrimLeft(timeline, "\n") + steps)
		return act(func() { report.pager = text })
	})
}
