package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
)

// details shows one object, and reads it anew while it is on top.
type details struct {
	pager
	list    *browse.View
	ref     core.Ref
	page    *browse.Page
	failure error
	// links are the names on the page that can be opened; chosen is the one that enter opens, or -1.
	links  []link
	chosen int
	// drawn is what the text was made from.
	drawn string
}

// link is a name on a page.
type link struct {
	line int
	open func() tea.Cmd
}

// openDetails shows at once what the row has, and then all that the object has.
func (m *model) openDetails(r *browse.Row) tea.Cmd {
	return m.openPage(r.Ref, &browse.Page{Row: r, Groups: browse.Details(r)})
}

// openPage takes a page to begin with, or nil.
func (m *model) openPage(ref core.Ref, first *browse.Page) tea.Cmd {
	d := &details{list: browse.ViewOf(ref.Kind), ref: ref, page: first, chosen: -1}
	m.push(d)
	reads := []tea.Cmd{d.refresh(m)}
	for _, relation := range browse.RelationsOf(ref) {
		reads = append(reads, m.listOf(relation.View).refreshIfOld(m))
	}
	return tea.Batch(reads...)
}

func (d *details) refresh(m *model) tea.Cmd {
	if !slices.Contains(m.stack, screen(d)) {
		return nil
	}
	again := func() tea.Cmd { return after(m.Refresh, func() tea.Cmd { return d.refresh(m) }) }
	if m.top() != d {
		return again()
	}
	service := m.Service
	key := browse.KeyOf(d.ref)
	return background(func() update {
		page, err := d.list.ReadPage(m.ctx, service, key)
		return func() tea.Cmd {
			d.failure = err
			if err == nil {
				d.page = page
				d.ref = page.Row.Ref
			}
			return again()
		}
	})
}

func (d *details) title(*model) string { return preview.Safe(d.ref.String()) }

// bindings lets the list's staging keys work here too, on this object alone.
func (d *details) bindings(m *model) []binding {
	if d.page == nil {
		return nil
	}
	alone := &list{table: table{View: d.list, shown: []*browse.Row{d.page.Row}}}
	follow := func() tea.Cmd {
		if d.chosen < 0 || d.chosen >= len(d.links) {
			return nil
		}
		return d.links[d.chosen].open()
	}
	return slices.Concat([]binding{
		bind("tab", hintIf(len(d.links) > 0, "next name"), "go to the next name", act(func() { d.choose(1) })),
		bind("shift+tab", "", "go to the name before", act(func() { d.choose(-1) })),
		bind("enter", hintIf(d.chosen >= 0, "open"), "open that name", follow),
	}, alone.editorBindings(m), d.pager.bindings())
}

// choose goes to another link, and brings that into view.
func (d *details) choose(by int) {
	if len(d.links) == 0 {
		return
	}
	d.chosen = (max(d.chosen+by, -1) + len(d.links)) % len(d.links)
	d.reveal(place{block: d.links[d.chosen].line})
}

func (d *details) view(m *model, width, height int) []string {
	var problem []string
	switch {
	case errors.Is(d.failure, core.ErrAbsent):
		problem = []string{" " + m.paint(core.Bad, "It is gone, or you may not see it.")}
	case d.failure != nil:
		problem = wrap(" "+m.paint(core.Bad, preview.Safe("It cannot be read: "+d.failure.Error())), width)
	case d.page == nil:
		problem = []string{"", " " + m.paint(core.Faint, "Reading...")}
	}
	if d.page == nil {
		return problem
	}
	staged := m.draft.Of(d.ref)
	readings := 0
	for _, l := range m.lists {
		readings += l.readings
	}
	if now := fmt.Sprintf("%p %v %d %d %d", d.page, staged, d.chosen, readings, width); now != d.drawn {
		d.drawn = now
		text := pageText{model: m, chosen: d.chosen}
		text.write(d.page, staged, width)
		d.links = text.links
		d.setText(strings.Join(text.lines, "\n"))
	}
	return append(problem, d.pager.view(m, width, height-len(problem))...)
}
