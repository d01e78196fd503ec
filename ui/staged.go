package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

const nothingStaged = "Nothing is staged. On a list, ? shows the keys that stage."

// inBrief gives a value on one line.
func inBrief(value core.Value) string {
	const longest = 200
	first, rest, several := strings.Cut(value.String(), "\n")
	if several {
		return preview.Safe(fmt.Sprintf("%.40s… (%d lines)", first, strings.Count(strings.TrimSuffix(rest, "\n"), "\n")+2))
	}
	return preview.Safe(fmt.Sprintf("%.*s", longest, first))
}

func stagedText(setting spec.Setting) string {
	switch {
	case setting.Value.IsAbsent():
		return "(remove)"
	case setting.Value.Reveal() == "":
		return `""`
	}
	return inBrief(setting.Value)
}

// subjectOf names one row, or counts several.
func subjectOf(rows []*row) string {
	if len(rows) == 1 {
		return preview.Safe(rows[0].ref.String())
	}
	noun := map[core.Kind]string{core.KindVM: "VM", core.KindHost: "host", core.KindCluster: "cluster"}[rows[0].ref.Kind]
	if noun == "" {
		noun = "quota"
	}
	return core.Count(len(rows), noun)
}

func (m *model) staging() *spec.Draft { return &m.draft }

func (m *model) stage(rows []*row, field core.Field, value core.Value) {
	for _, r := range rows {
		m.draft.Put(spec.Setting{Object: r.ref, Field: field, Value: value})
	}
}

// commonlyStaged gives the value that all the rows have staged for a field, if there is one.
func (m *model) commonlyStaged(rows []*row, field core.Field) (core.Value, bool) {
	first, staged := m.draft.Get(rows[0].ref, field)
	for _, r := range rows[1:] {
		if value, also := m.draft.Get(r.ref, field); !staged || !also || value != first {
			return core.Value{}, false
		}
	}
	return first, staged
}

func (m *model) unstage(rows []*row) tea.Cmd {
	before := m.draft.Len()
	for _, r := range rows {
		for _, setting := range m.draft.Of(r.ref) {
			m.draft.Drop(r.ref, setting.Field)
		}
	}
	return m.say(preview.Faint, "Dropped "+core.Count(before-m.draft.Len(), "staged change")+".")
}

// stagedList shows the draft, one setting a line.
type stagedList struct {
	pager
	settings []spec.Setting
}

func (m *model) openStaged() tea.Cmd {
	if m.draft.Len() == 0 {
		return m.say(preview.Faint, nothingStaged)
	}
	s := &stagedList{pager: pager{selects: true}}
	s.render = func(i, width int) []string {
		setting, column := s.settings[i], max(width*3/10, 16)
		return []string{clip(fit(preview.Safe(setting.Object.String()), column)+"  "+fit(preview.Safe(setting.Field.String()), column+4)+"  "+
			m.paint(preview.Careful, stagedText(setting)), width)}
	}
	m.stack = m.stack[:1]
	return m.push(s)
}

func (*stagedList) title(*model) string { return "Staged changes" }

func (s *stagedList) view(m *model, width, height int) []string {
	// A run that ends takes settings out of the draft too.
	if len(s.settings) != m.draft.Len() {
		s.settings, s.blocks = m.draft.All(), m.draft.Len()
		s.forget()
	}
	if s.blocks == 0 {
		return []string{"", "   " + m.paint(preview.Faint, "Nothing is staged.")}
	}
	return s.pager.view(m, width, height)
}

func (s *stagedList) bindings(m *model) []binding {
	return append([]binding{
		bind("d u", "drop", "drop this change", act(func() {
			if all := m.draft.All(); s.cursor.block < len(all) {
				m.draft.Drop(all[s.cursor.block].Object, all[s.cursor.block].Field)
			}
		})),
		bind("D", "drop all", "drop all", func() tea.Cmd {
			return m.confirm("Drop "+core.Count(m.draft.Len(), "staged change")+"?", act(func() { m.draft = spec.Draft{} }))
		}),
		bind("p", "preview", "preview what is staged", m.previewStaged),
	}, s.pager.bindings()...)
}
