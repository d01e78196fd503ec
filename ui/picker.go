package ui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
)

// picker has a line to type into, and below that what fits the text. Enter takes the chosen one.
type picker struct {
	heading, label string
	input          textinput.Model
	// find gives what fits a text, and a remark to stand below that.
	find func(text string) (items []pickable, remark string)

	cursor, top int
}

// pickable is one line of a picker.
type pickable struct {
	kind, name, about string
	take              func() tea.Cmd
	// remove is nil for what cannot be removed.
	remove func() tea.Cmd
}

func (p *picker) title(*model) string { return p.heading }

func (p *picker) chosen() (pickable, bool) {
	items, _ := p.find(p.input.Value())
	if len(items) == 0 {
		return pickable{}, false
	}
	return items[min(p.cursor, len(items)-1)], true
}

func (p *picker) bindings(m *model) []binding {
	item, isAny := p.chosen()
	take := func() tea.Cmd {
		if !isAny {
			return nil
		}
		m.close(p)
		return item.take()
	}
	all := []binding{
		bind("enter", "take", "take this one", take),
		bind("down tab", "next", "the next", act(func() { p.cursor++ })),
		bind("up shift+tab", "", "the one before", act(func() { p.cursor = max(p.cursor-1, 0) })),
	}
	if item.remove != nil {
		all = append(all, bind("ctrl+d", "remove", "remove this one", item.remove))
	}
	return all
}

func (p *picker) typed(_ *model, msg tea.Msg) {
	p.input, _ = p.input.Update(msg)
	p.cursor = 0
}

func (p *picker) view(m *model, width, height int) []string {
	items, remark := p.find(p.input.Value())
	rows := max(height-3, 1)
	p.cursor = max(min(p.cursor, len(items)-1), 0)
	p.top = max(min(p.top, p.cursor), p.cursor-rows+1)
	visible := items[p.top:min(p.top+rows, len(items))]
	kinds := 0
	names := 0
	for _, item := range visible {
		kinds = max(kinds, ansi.StringWidth(item.kind))
		names = max(names, min(ansi.StringWidth(item.name), width/2))
	}
	lines := []string{" " + m.paint(core.Strong, p.label) + inputView(&p.input, width-len(p.label)-1), ""}
	for n, item := range visible {
		kind := fit(item.kind, kinds)
		name := fit(item.name, names)
		if p.top+n == p.cursor {
			lines = append(lines, reversed.Render(fit(" > "+kind+"  "+name+"  "+item.about, width)))
		} else {
			lines = append(lines, "   "+m.paint(core.Faint, kind)+"  "+name+"  "+m.paint(core.Faint, item.about))
		}
	}
	return append(lines, " "+m.paint(core.Faint, remark))
}
