package ui

import (
	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/spec"
)

const nothingStaged = "Nothing is staged. On a list, ? shows the keys that stage."

func (m *model) unstage(rows []*browse.Row) tea.Cmd {
	before := m.draft.Len()
	for _, r := range rows {
		for _, setting := range m.draft.Of(r.Ref) {
			m.draft.Drop(r.Ref, setting.Field)
		}
	}
	return m.say(core.Faint, "Dropped "+core.Count(before-m.draft.Len(), "staged change")+".")
}

// stagedList shows the draft, one setting a line.
type stagedList struct {
	pager
	settings []spec.Setting
	// changes is the length of the draft as it is shown, or 0 after a drop.
	changes int
}

func (m *model) openStaged() tea.Cmd {
	if m.draft.Len() == 0 {
		return m.say(core.Faint, nothingStaged)
	}
	s := &stagedList{pager: pager{selects: true}}
	s.render = func(i, width int) []string {
		object, field, value := browse.Describe(s.settings[i])
		column := max(width*3/10, 16)
		return []string{clip(fit(object, column)+"  "+fit(field, column+4)+"  "+m.paint(core.Careful, value), width)}
	}
	m.backToList()
	return m.push(s)
}

func (*stagedList) title(*model) string { return "Staged changes" }

func (s *stagedList) view(m *model, width, height int) []string {
	// A run that begins takes settings out of the draft too.
	if s.changes != m.draft.Len() || s.changes == 0 {
		s.settings = m.draft.All()
		s.changes = m.draft.Len()
		s.blocks = len(s.settings)
		s.forget()
	}
	if s.blocks == 0 {
		return []string{"", "   " + m.paint(core.Faint, "Nothing is staged.")}
	}
	return s.pager.view(m, width, height)
}

func (s *stagedList) bindings(m *model) []binding {
	return append([]binding{
		bind("d u", "drop", "drop this change", act(func() {
			if all := m.draft.All(); s.cursor.block < len(all) {
				m.draft.Drop(all[s.cursor.block].Object, all[s.cursor.block].Field)
				s.changes = 0
			}
		})),
		bind("D", "drop all", "drop all", func() tea.Cmd {
			return m.confirm("Drop "+core.Count(m.draft.Len(), "staged change")+"?",
				act(func() { m.draft = spec.Draft{} }))
		}),
		bind("v", "as spec, commands", "show all this as a spec file, and as commands", m.openStagedText),
		bind("p", "preview", "preview what is staged", m.previewStaged),
	}, s.pager.bindings()...)
}

func (m *model) openStagedText() tea.Cmd {
	draft := m.draft.Clone()
	shown := &page{heading: "Staged changes as text"}
	paint := m.paint
	m.push(shown)
	return background(func() update {
		asSpec, asCommands := browse.AsText(draft)
		text := paint(core.Strong, "As commands") + "\n" + asCommands + "\n\n" +
			paint(core.Strong, "As a spec") + "\n" + asSpec
		return act(func() { shown.setText(text) })
	})
}
