package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
)

// command is what can be typed after a colon.
type command struct {
	name string
	do   func() tea.Cmd
}

func (m *model) commands() (all []command) {
	for _, l := range m.lists {
		all = append(all, command{l.Word(), func() tea.Cmd { return m.switchTo(l) }})
	}
	// A short start, such as s, goes to the first that has it.
	at := slices.IndexFunc(m.lists, (*list).ofRuns) + 1
	return slices.Insert(all, at,
		command{"preview", m.previewStaged},
		command{"staged", m.openStaged},
		command{"run", m.watchRun},
		command{"zone", m.openZones},
		command{"cloud", m.openClouds},
		command{"quit", m.quit},
	)
}

func (m *model) quit() tea.Cmd {
	var losses []string
	if m.isRunning() && !m.Service.Rules().HasQueue {
		losses = append(losses, "The run is cancelled, and stopped VMs are brought back.")
	}
	if staged := m.draft.Len(); staged > 0 {
		losses = append(losses, core.Count(staged, "staged change")+" will be dropped.")
	}
	if len(losses) == 0 {
		return tea.Quit
	}
	return m.confirm(strings.Join(losses, " ")+" Quit?", func() tea.Cmd { return tea.Quit })
}
