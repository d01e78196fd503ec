package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
)

// keyHelp draws keys with what they do.
func (m *model) keyHelp(keyTone, textTone core.Tone) help.Model {
	const keyWidth = 19
	inTone := func(tone core.Tone) lipgloss.Style {
		return lipgloss.NewStyle().Transform(func(text string) string { return m.paint(tone, text) })
	}
	return help.Model{ShortSeparator: "  ", Styles: help.Styles{
		ShortKey:  inTone(keyTone),
		ShortDesc: inTone(textTone),
		FullKey:   inTone(keyTone).Width(keyWidth).PaddingLeft(2),
	}}
}

// hints shows as many keys as fit. The way back, the preview and the help are never the ones left out.
func (m *model) hints() string {
	var own, always []key.Binding
	for _, b := range m.activeBindings() {
		first := b.Keys()[0]
		short := key.NewBinding(key.WithKeys(first), key.WithHelp(first, b.hint))
		switch {
		case b.hint == "":
		case slices.Contains([]string{"esc", "?", "p", ":"}, first):
			always = append(always, short)
		default:
			own = append(own, short)
		}
	}
	footer := m.keyHelp(core.Strong, core.Faint)
	for {
		line := " " + footer.ShortHelpView(slices.Concat(own, always))
		if ansi.StringWidth(line) <= m.width || len(own) == 0 {
			return line
		}
		own = own[:len(own)-1]
	}
}

func (m *model) openHelp() tea.Cmd {
	const heading = "Help"
	if m.top().title(m) == heading {
		return m.pop()
	}
	section := func(name string, bindings []binding) string {
		var keys []key.Binding
		for _, b := range bindings {
			keys = append(keys, b.Binding)
		}
		lines := []string{m.paint(core.Strong, name)}
		for line := range strings.Lines(m.keyHelp(core.Careful, core.Normal).FullHelpView([][]key.Binding{keys})) {
			lines = append(lines, strings.TrimRight(line, " \n"))
		}
		return strings.Join(lines, "\n") + "\n\n"
	}
	own := m.top().bindings(m)
	text := section(m.top().title(m), own) + section("Everywhere", without(m.globalBindings(), own))
	if l, isList := m.top().(*list); isList {
		text += m.paint(core.Strong, "Filters") + "\n" +
			"  All words must hold: a text, a pattern such as web-*, or a term such as " + l.Example + ".\n" +
			"  A comma means or, ! means not, and quotes keep blanks.\n" +
			"  The terms here: " + strings.Join(l.FilterTerms(), ", ") + ".\n"
	}
	return m.push(&page{heading: heading, pager: textPager(text)})
}
