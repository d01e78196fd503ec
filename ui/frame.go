package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core/preview"
)

func (m *model) View() tea.View {
	head := slices.Concat([]string{m.header(), m.tabs()}, m.banner())
	foot := slices.Concat(m.statusLines(), []string{m.hints()})
	room := max(m.height-len(head)-len(foot), 1)
	body := make([]string, room)
	copy(body, m.top().view(m, m.width, room))
	lines := slices.Concat(head, body, foot)
	for i, line := range lines {
		lines[i] = clip(line, m.width)
	}
	// On a screen that is too low, the question at the bottom matters more than the header.
	view := tea.NewView(strings.Join(lines[max(len(lines)-m.height, 0):], "\n"))
	view.AltScreen = true
	return view
}

func (m *model) header() string {
	var badges []string
	if m.Demo {
		badges = append(badges, m.paint(core.Faint, "simulated"))
	}
	if m.Service.Rules().ReadOnly {
		badges = append(badges, m.paint(core.Careful, "read-only"))
	}
	tone := core.Faint
	if m.draft.Len() > 0 {
		tone = core.Careful
	}
	right := strings.Join(append(badges, m.paint(tone, fmt.Sprintf("%d staged", m.draft.Len()))), "  ")
	rest := preview.Safe(fmt.Sprintf("  zone %s  %s  %s", m.site.ZoneLabel(), m.site.Caller.Name, m.site.Version))
	cloud := preview.Safe(m.site.Cloud)
	if m.Getenv("NO_COLOR") == "" {
		cloud = InColour(m.Colour, cloud)
	}
	if m.site.Endpoint != m.site.Cloud {
		cloud += " " + m.paint(core.Faint, preview.Safe(m.site.Endpoint))
	}
	room := m.width - ansi.StringWidth(rest+right) - 3
	return spread(" "+m.paint(core.Strong, clip(cloud, room))+rest, right+" ", m.width)
}

func (m *model) tabs() string {
	badge := m.runBadge() + " "
	if len(m.stack) > 1 {
		return spread(reversed.Render(" "+m.top().title(m)+" "), badge, m.width)
	}
	var tabs []string
	for i, l := range m.lists {
		tab := " " + l.Name + " "
		if i < digitKeys {
			tab = fmt.Sprint(" ", i, tab)
		}
		tabs = append(tabs, tab)
	}
	// The first tabs give way, so that the current one is in view.
	current := slices.Index(m.lists, m.current())
	first := 0
	for first < current && ansi.StringWidth(strings.Join(tabs[first:current+1], "")+badge)+3 > m.width {
		first++
	}
	tabs[current] = reversed.Render(tabs[current])
	left := strings.Join(tabs[first:], "")
	if first > 0 {
		left = "…" + left
	}
	return spread(left, badge, m.width)
}

func (m *model) banner() []string {
	if m.offline == nil {
		return nil
	}
	cause := strings.ReplaceAll(m.offline.Error(), m.site.Endpoint, "oned")
	text := fmt.Sprintf(" No connection since %s; trying again. %s", m.lastContact.Format(time.TimeOnly), cause)
	return []string{reversed.Render(m.paint(core.Bad, fit(preview.Safe(text), m.width)))}
}

func (m *model) statusLines() []string {
	const mostLines = 3
	switch {
	case m.prompt != nil:
		return m.prompt.view(m)
	case m.notice != "":
		lines := wrap(" "+m.notice, m.width)
		return lines[:min(len(lines), mostLines)]
	case m.top() == m.current():
		return []string{" " + m.current().status(m)}
	}
	return nil
}
