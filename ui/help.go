package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core/preview"
)

func (m *model) openHelp() tea.Cmd {
	const heading, keyWidth = "Help", 18
	if m.top().title(m) == heading {
		return m.pop()
	}
	var text strings.Builder
	section := func(name string, bindings []binding) {
		text.WriteString(m.paint(preview.Strong, name) + "\n")
		for _, b := range bindings {
			text.WriteString("  " + m.paint(preview.Careful, fit(strings.Join(b.keys, ", "), keyWidth)) + b.help + "\n")
		}
		text.WriteString("\n")
	}
	section(m.top().title(m), m.top().bindings(m))
	section("Everywhere", without(m.globalBindings(), m.top().bindings(m)))
	if l, isList := m.top().(*list); isList {
		text.WriteString(m.paint(preview.Strong, "Filters") + "\n  All words must hold: a text, or a term such as " + l.Example +
			". A comma means or, and ! means not.\n  The terms here: " + strings.Join(l.Terms(), ", ") + ".\n")
	}
	return m.push(&page{heading: heading, pager: textPager(text.String())})
}
