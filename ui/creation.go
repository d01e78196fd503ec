package ui

import (
	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/kind"
)

// withReferred reads what the forms of a kind can name, and then uses that on the event loop.
func (m *model) withReferred(def *kind.Def, use func(*core.Snapshot)) tea.Cmd {
	service := m.Service
	return background(func() update {
		known, err := service.Referred(m.ctx, def)
		return func() tea.Cmd {
			if err != nil {
				return m.say(core.Bad, "There is nothing to pick from: "+err.Error()+".")
			}
			use(known)
			return nil
		}
	})
}

// pause stands in for a screen that is being read. It takes every key, so that none reaches the list.
type pause struct{ heading string }

func (p *pause) title(*model) string     { return p.heading }
func (*pause) bindings(*model) []binding { return nil }
func (*pause) typed(*model, tea.Msg)     {}

func (*pause) view(m *model, _, _ int) []string {
	return []string{"", " " + m.paint(core.Faint, "Reading...")}
}

func (m *model) openCreation(view *browse.View) tea.Cmd {
	waiting := &pause{view.Name}
	m.push(waiting)
	return m.withReferred(view.Kinds[0], func(known *core.Snapshot) {
		if m.top() != waiting {
			return
		}
		f := newForm(m, view.CreationForm(known, &m.draft))
		f.done = func() tea.Cmd { return m.tryCreation(f) }
		m.close(waiting)
		m.push(f)
	})
}

// tryCreation stages what the form asks for, unless a plan for it objects.
func (m *model) tryCreation(f *form) tea.Cmd {
	creation := f.Creation(&m.draft)
	if creation == nil {
		return f.refuse(m, f.Object(nil))
	}
	service := m.Service
	m.say(core.Faint, "Checking...")
	return background(func() update {
		objections, err := creation.Try(m.ctx, service)
		return func() tea.Cmd {
			switch {
			case m.top() != f:
				return nil
			case err != nil:
				return m.say(core.Bad, "Nothing was staged: "+err.Error()+".")
			case len(objections) > 0:
				return f.refuse(m, f.Object(objections))
			}
			m.close(f)
			told := creation.Stage(&m.draft)
			return m.say(told.Tone, told.Text+" Press p for the preview.")
		}
	})
}
