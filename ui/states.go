package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

var shutdowns = []core.Shutdown{core.ShutdownGraceful, core.ShutdownGracefulThenHard, core.ShutdownHard}

// stateMenu offers each state with its route and cost.
type stateMenu struct {
	targets  []*row
	shutdown core.Shutdown
	cursor   int
	// moves is nil until they have been worked out; told holds the lines that describe each.
	moves []engine.Move
	told  [][]string
}

func vmsOf(rows []*row) []*core.VM {
	vms := make([]*core.VM, len(rows))
	for i, r := range rows {
		vms[i] = r.object.(*core.VM)
	}
	return vms
}

func (m *model) openStates(targets []*row) tea.Cmd {
	menu := &stateMenu{targets: targets, shutdown: core.ShutdownGraceful}
	if staged, ok := m.commonlyStaged(targets, fieldOf(spec.KeyShutdown)); ok {
		menu.shutdown = core.Shutdown(staged.Reveal())
	}
	m.push(menu)
	return menu.work(m)
}

// work is quick enough for the event loop only with a few VMs.
func (s *stateMenu) work(m *model) tea.Cmd {
	const few = 20
	shutdown, paint := s.shutdown, m.paint
	s.moves = nil
	job := func() update {
		moves := engine.Moves(m.site, vmsOf(s.targets), shutdown)
		told := make([][]string, len(moves))
		for i, move := range moves {
			told[i] = describeMove(move, len(s.targets) > 1, paint)
		}
		return act(func() {
			if s.shutdown == shutdown {
				s.moves, s.told = moves, told
			}
		})
	}
	if len(s.targets) <= few {
		return job()()
	}
	return background(job)
}

// describeMove gives a line for each route, and for each reason why some VMs take none.
func describeMove(move engine.Move, several bool, paint preview.Painter) (lines []string) {
	add := func(count int, tone preview.Tone, text string) {
		if several {
			text = core.Count(count, "VM") + ": " + text
		}
		if count > 0 {
			lines = append(lines, paint(tone, text))
		}
	}
	routes := map[string]int{}
	for _, change := range move.Changes {
		entry := preview.EntryOf(change)
		route := strings.Join(entry.Steps, ", ")
		if entry.Cost != "" {
			route += paint(preview.Careful, " ("+entry.Cost+")")
		}
		routes[route]++
	}
	for _, route := range slices.Sorted(maps.Keys(routes)) {
		add(routes[route], preview.Normal, route)
	}
	add(len(move.Busy), preview.Normal, "between states; the preview waits and shows the route")
	add(move.There, preview.Faint, "already "+string(move.State))
	add(move.LeftOff, preview.Faint, "off in another way, and not booted for this")
	if len(move.Blockers) > 0 {
		reason := move.Blockers[0].Message
		if several {
			reason = move.Blockers[0].Object.Name + ": " + reason
		}
		add(len(move.Blockers), preview.Bad, preview.Safe("not possible; "+reason))
	}
	return lines
}

func (s *stateMenu) title(*model) string { return "State of " + subjectOf(s.targets) }

func (s *stateMenu) bindings(m *model) []binding {
	return append([]binding{
		bind("enter", "stage", "stage this state", func() tea.Cmd { return s.choose(m) }),
		bind("h", "shutdown", "change how guests are shut down", func() tea.Cmd {
			s.shutdown = shutdowns[(slices.Index(shutdowns, s.shutdown)+1)%len(shutdowns)]
			return s.work(m)
		}),
	}, scrolling(func(by int) { s.cursor = min(max(s.cursor+by, 0), len(core.DesiredStates)-1) }, len(core.DesiredStates))...)
}

func (s *stateMenu) choose(m *model) tea.Cmd {
	if s.moves == nil {
		return nil
	}
	move := s.moves[s.cursor]
	moved := slices.Clone(move.Busy)
	for _, change := range move.Changes {
		moved = append(moved, change.Object)
	}
	if len(moved)+move.There == 0 {
		return m.say(preview.Bad, "Nothing can be staged for "+string(move.State)+".")
	}
	for _, r := range s.targets {
		m.draft.Drop(r.ref, fieldOf(core.KeyState))
		m.draft.Drop(r.ref, fieldOf(spec.KeyShutdown))
	}
	for _, vm := range moved {
		m.draft.Put(spec.Setting{Object: vm, Field: fieldOf(core.KeyState), Value: move.State.Value()})
		if s.shutdown != core.ShutdownGraceful {
			m.draft.Put(spec.Setting{Object: vm, Field: fieldOf(spec.KeyShutdown), Value: core.Plain(string(s.shutdown))})
		}
	}
	m.pop()
	text := fmt.Sprintf("Staged %s for %s.", move.State, core.Count(len(moved), "VM"))
	if left := move.LeftOff + len(move.Blockers); left > 0 {
		return m.say(preview.Careful, fmt.Sprintf("%s %d left out, as the menu said.", text, left))
	}
	return m.say(preview.Good, text)
}

func (s *stateMenu) view(m *model, width, height int) []string {
	const stateWidth = 15
	if s.moves == nil {
		return []string{"", "   " + m.paint(preview.Faint, "Working out the routes...")}
	}
	lines, cursorEnd := []string{""}, 0
	for i, move := range s.moves {
		label := fit("   "+string(move.State), stateWidth)
		if i == s.cursor {
			label = reversed.Render(fit(" > "+string(move.State), stateWidth-1)) + " "
		}
		for _, line := range wrap(strings.Join(s.told[i], "\n"), width-stateWidth) {
			lines, label = append(lines, label+line), strings.Repeat(" ", stateWidth)
		}
		if i == s.cursor {
			cursorEnd = len(lines)
		}
	}
	lines = lines[max(cursorEnd-(height-2), 0):]
	return append(lines[:min(len(lines), max(height-2, 1))], "", m.paint(preview.Faint, fit("   shutdown", stateWidth))+string(s.shutdown))
}
