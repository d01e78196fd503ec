package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
)

// stateMenu offers each state with its route and cost.
type stateMenu struct {
	targets  []*browse.Row
	shutdown core.Shutdown
	cursor   int
	// moves is nil until they have been worked out.
	moves []browse.Move
}

func (m *model) openStates(targets []*browse.Row) tea.Cmd {
	menu := &stateMenu{targets: targets, shutdown: browse.StagedShutdown(&m.draft, targets)}
	m.push(menu)
	return menu.work()
}

// work is quick enough for the event loop only with a few VMs.
func (s *stateMenu) work() tea.Cmd {
	const few = 20
	shutdown := s.shutdown
	s.moves = nil
	job := func() update {
		moves := browse.Moves(s.targets, shutdown)
		return act(func() {
			if s.shutdown == shutdown {
				s.moves = moves
			}
		})
	}
	if len(s.targets) <= few {
		return job()()
	}
	return background(job)
}

func (s *stateMenu) title(*model) string { return "State of " + browse.SubjectOf(s.targets) }

func (s *stateMenu) bindings(m *model) []binding {
	return append([]binding{
		bind("enter", "stage", "stage this state", func() tea.Cmd { return s.choose(m) }),
		bind("h", "shutdown", "change how guests are shut down", func() tea.Cmd {
			s.shutdown = core.Shutdowns[(slices.Index(core.Shutdowns, s.shutdown)+1)%len(core.Shutdowns)]
			return s.work()
		}),
	}, scrolling(func(by int) { s.cursor = min(max(s.cursor+by, 0), len(core.DesiredStates())-1) },
		len(core.DesiredStates()))...)
}

func (s *stateMenu) choose(m *model) tea.Cmd {
	if s.moves == nil {
		return nil
	}
	move := s.moves[s.cursor]
	if move.Possible() {
		m.pop()
	}
	told := move.Stage(&m.draft)
	return m.say(told.Tone, told.Text)
}

func (s *stateMenu) view(m *model, width, height int) []string {
	const stateWidth = 15
	if s.moves == nil {
		return []string{"", "   " + m.paint(core.Faint, "Working out the routes...")}
	}
	lines := []string{""}
	cursorEnd := 0
	for i, move := range s.moves {
		label := fit("   "+string(move.State), stateWidth)
		if i == s.cursor {
			label = reversed.Render(fit(" > "+string(move.State), stateWidth-1)) + " "
		}
		var told []string
		for _, remark := range move.Remarks {
			told = append(told, m.paint(remark.Tone, remark.Text))
			if remark.Cost != "" {
				told[len(told)-1] += m.paint(core.Careful, " ("+remark.Cost+")")
			}
		}
		for _, line := range wrap(strings.Join(told, "\n"), width-stateWidth) {
			lines = append(lines, label+line)
			label = strings.Repeat(" ", stateWidth)
		}
		if i == s.cursor {
			cursorEnd = len(lines)
		}
	}
	lines = lines[max(cursorEnd-(height-2), 0):]
	var more string
	if len(lines) > height-2 {
		more = m.paint(core.Faint, " ↓ more states")
	}
	return append(lines[:min(len(lines), max(height-2, 1))], more,
		m.paint(core.Faint, fit("   shutdown", stateWidth))+string(s.shutdown))
}
