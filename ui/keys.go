package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
)

// binding is a key with what it does. The help screen and the footer are built from these.
type binding struct {
	keys []string
	// hint is the footer's word for it, if it is worth one.
	hint, help string
	do         func() tea.Cmd
}

// bind takes the keys separated by blanks; the first is the one that the footer shows.
func bind(keys, hint, help string, do func() tea.Cmd) binding {
	return binding{strings.Fields(keys), hint, help, do}
}

// act makes the action of a binding that starts no background work.
func act(do func()) func() tea.Cmd {
	return func() tea.Cmd {
		do()
		return nil
	}
}

// hintIf keeps a key out of the footer while it is of no use.
func hintIf(useful bool, hint string) string {
	if useful {
		return hint
	}
	return ""
}

const farAway = 1 << 30

// scrolling binds the keys that move through lines. page is how many are in view.
func scrolling(move func(lines int), page int) []binding {
	by := func(lines int) func() tea.Cmd { return act(func() { move(lines) }) }
	return []binding{
		bind("down j", "", "down", by(1)), bind("up k", "", "up", by(-1)),
		bind("pgdown ctrl+f", "", "a page down", by(max(page-1, 1))), bind("pgup ctrl+b", "", "a page up", by(-max(page-1, 1))),
		bind("g home", "", "to the top", by(-farAway)), bind("G end", "", "to the end", by(farAway)),
	}
}

func (m *model) activeBindings() []binding {
	quit := bind("ctrl+c", "", "quit", m.quit)
	if m.prompt != nil {
		return append(m.prompt.bindings(m), quit)
	}
	if _, types := m.top().(typist); types {
		return append(m.top().bindings(m), bind("esc", "cancel", "leave without staging", m.pop), quit)
	}
	own := m.top().bindings(m)
	return append(own, without(m.globalBindings(), own)...)
}

// without drops the bindings whose first key a screen has taken.
func without(global, own []binding) []binding {
	return slices.DeleteFunc(global, func(g binding) bool {
		return slices.ContainsFunc(own, func(b binding) bool { return slices.Contains(b.keys, g.keys[0]) })
	})
}

func (m *model) globalBindings() []binding {
	var all []binding
	onList := len(m.stack) == 1
	if !onList {
		all = append(all, bind("esc q", "back", "back", m.pop))
	}
	all = append(all,
		bind("p", hintIf(onList && m.draft.Len() > 0, "preview"), "preview what is staged", m.previewStaged),
		bind("x", hintIf(onList && m.draft.Len() > 0, "staged"), "list what is staged, to drop some", m.openStaged),
		bind("w", hintIf(onList && m.live != nil, "run"), "watch the run", m.watchRun),
	)
	for i, l := range m.lists {
		all = append(all, bind(strconv.Itoa(i+1), "", l.Name, func() tea.Cmd { return m.switchTo(l) }))
	}
	if len(m.site.Zones) > 1 {
		all = append(all, bind("Z", hintIf(onList, "zone"), "switch to another zone", m.openZones))
	}
	quitKeys := map[bool]string{true: "q ctrl+c", false: "ctrl+c"}[onList]
	return append(all,
		bind(":", "", "a command: "+strings.Join(m.commandNames(), ", "), m.askCommand),
		bind("?", "help", "this help", m.openHelp), bind(quitKeys, "", "quit", m.quit),
	)
}

type command struct {
	name string
	do   func() tea.Cmd
}

func (m *model) commands() (all []command) {
	for _, l := range m.lists {
		all = append(all, command{strings.ToLower(l.Name), func() tea.Cmd { return m.switchTo(l) }})
	}
	return append(all, command{"preview", m.previewStaged}, command{"staged", m.openStaged}, command{"run", m.watchRun}, command{"zone", m.openZones}, command{"quit", m.quit})
}

func (m *model) commandNames() (names []string) {
	for _, c := range m.commands() {
		names = append(names, c.name)
	}
	return names
}

// askCommand takes any start of a command's name, and q for quit as vi does.
func (m *model) askCommand() tea.Cmd {
	return m.ask(&prompt{label: ":", submit: func(text string) tea.Cmd {
		word := strings.ToLower(strings.TrimSpace(text))
		for _, c := range m.commands() {
			if word != "" && strings.HasPrefix(c.name, word) && (word != "q" || c.name == "quit") {
				return c.do()
			}
		}
		return m.say(preview.Bad, fmt.Sprintf("There is no command %q. There are %s.", word, core.List(m.commandNames(), "and")))
	}})
}

func (m *model) quit() tea.Cmd {
	var losses []string
	if m.isRunning() {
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
