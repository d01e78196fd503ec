package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
		badges = append(badges, m.paint(preview.Faint, "simulated"))
	}
	if m.ReadOnly {
		badges = append(badges, m.paint(preview.Careful, "read-only"))
	}
	tone := preview.Faint
	if m.draft.Len() > 0 {
		tone = preview.Careful
	}
	right := strings.Join(append(badges, m.paint(tone, fmt.Sprintf("%d staged", m.draft.Len()))), "  ")
	rest := preview.Safe(fmt.Sprintf("  zone %s  %s  %s", m.site.ZoneLabel(), m.site.Caller.Name, m.site.Version))
	cloud := preview.Safe(m.site.Cloud)
	if m.site.Endpoint != m.site.Cloud {
		cloud += " " + m.paint(preview.Faint, preview.Safe(m.site.Endpoint))
	}
	room := m.width - ansi.StringWidth(rest+right) - 3
	return spread(" "+m.paint(preview.Strong, clip(cloud, room))+rest, right+" ", m.width)
}

func (m *model) tabs() string {
	var left string
	if len(m.stack) > 1 {
		left = reversed.Render(" " + m.top().title(m) + " ")
	} else {
		for i, l := range m.lists {
			if tab := fmt.Sprintf(" %d %s ", i+1, l.Name); l == m.current() {
				left += reversed.Render(tab)
			} else {
				left += tab
			}
		}
	}
	return spread(left, m.runBadge()+" ", m.width)
}

func (m *model) banner() []string {
	if m.offline == nil {
		return nil
	}
	cause := strings.ReplaceAll(m.offline.Error(), m.site.Endpoint, "oned")
	text := fmt.Sprintf(" No connection since %s; trying again. %s", m.lastContact.Format(time.TimeOnly), cause)
	return []string{reversed.Render(m.paint(preview.Bad, fit(preview.Safe(text), m.width)))}
}

func (m *model) statusLines() []string {
	const mostLines = 3
	switch {
	case m.prompt != nil:
		return m.prompt.view(m)
	case m.notice != "":
		lines := wrap(" "+m.notice, m.width)
		return lines[:min(len(lines), mostLines)]
	case len(m.stack) == 1:
		return []string{" " + m.current().status(m)}
	}
	return nil
}

// hints shows as many keys as fit. The way back, the preview and the help are never the ones left out.
func (m *model) hints() string {
	var own, always []string
	for _, b := range m.activeBindings() {
		if hint := m.paint(preview.Strong, b.keys[0]) + " " + m.paint(preview.Faint, b.hint); slices.Contains([]string{"esc", "?", "p"}, b.keys[0]) && b.hint != "" {
			always = append(always, hint)
		} else if b.hint != "" {
			own = append(own, hint)
		}
	}
	for {
		line := " " + strings.Join(slices.Concat(own, always), "  ")
		if ansi.StringWidth(line) <= m.width || len(own) == 0 {
			return line
		}
		own = own[:len(own)-1]
	}
}
