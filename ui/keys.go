package ui

import (
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/key"

	tea "charm.land/bubbletea/v2"
)

// binding is a key with what it does. The help screen and the footer are built from these.
type binding struct {
	key.Binding
	// hint is the footer's word for it, if it is worth one.
	hint string
	// do is nil for a key that a field takes itself.
	do func() tea.Cmd
}

// bind takes the keys separated by blanks; the first is the one that the footer shows.
func bind(keys, hint, help string, do func() tea.Cmd) binding {
	names := strings.Fields(keys)
	return binding{key.NewBinding(key.WithKeys(names...), key.WithHelp(strings.Join(names, ", "), help)), hint, do}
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

// digitKeys is how many lists have a key of their own.
const digitKeys = 10

// scrolling binds the keys that move through lines. page is how many are in view.
func scrolling(move func(lines int), page int) []binding {
	by := func(lines int) func() tea.Cmd { return act(func() { move(lines) }) }
	return []binding{
		bind("down j", "", "down", by(1)), bind("up k", "", "up", by(-1)),
		bind("pgdown ctrl+f", "", "a page down", by(max(page-1, 1))),
		bind("pgup ctrl+b", "", "a page up", by(-max(page-1, 1))),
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
		return slices.ContainsFunc(own, func(b binding) bool { return slices.Contains(b.Keys(), g.Keys()[0]) })
	})
}

func (m *model) globalBindings() []binding {
	var all []binding
	_, onList := m.top().(*list)
	if len(m.stack) > 1 {
		all = append(all, bind("esc q", "back", "back", m.pop))
	}
	all = append(all,
		bind("p", hintIf(onList && m.draft.Len() > 0, "preview"), "preview what is staged", m.previewStaged),
		bind("x", hintIf(onList && m.draft.Len() > 0, "staged"), "list what is staged, to drop some", m.openStaged),
		bind("w", hintIf(onList && m.live != nil, "run"), "watch the run", m.watchRun),
	)

	for i, l := range m.lists[:min(len(m.lists), digitKeys)] {
		all = append(all, bind(strconv.Itoa(i), "", l.Name, func() tea.Cmd { return m.switchTo(l) }))
	}
	if len(m.site.Zones) > 1 {
		all = append(all, bind("Z", hintIf(onList, "zone"), "switch to another zone", m.openZones))
	}
	if len(m.Clouds) > 0 {
		all = append(all, bind("@", hintIf(onList, "cloud"), "switch to another cloud", m.openClouds))
	}
	quitKeys := "ctrl+c"
	if len(m.stack) == 1 {
		quitKeys = "q ctrl+c"
	}
	return append(all,
		bind(":", hintIf(onList, "search"), "search for any object, list or saved filter", m.openSearch),
		bind("?", "help", "this help", m.openHelp), bind(quitKeys, "", "quit", m.quit),
	)
}
