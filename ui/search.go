package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/preview"
)

// openSearch looks for commands, saved filters and objects of every kind at once.
func (m *model) openSearch() tea.Cmd {
	if _, isOpen := m.top().(*picker); isOpen {
		return nil
	}
	m.push(&picker{heading: "Search", label: ":", input: newInput(""), find: m.search})
	reads := []tea.Cmd{m.readFilters()}
	for _, view := range browse.Views {
		if l := m.listOf(view); !l.loaded {
			reads = append(reads, l.refresh(m))
		}
	}
	return tea.Batch(reads...)
}

// search takes any start of a command's name, and q for quit as vi does.
func (m *model) search(text string) (items []pickable, remark string) {
	const most = 200
	word := strings.ToLower(strings.TrimSpace(text))
	for _, c := range m.commands() {
		if strings.HasPrefix(c.name, word) && (word != "q" || c.name == "quit") {
			items = append(items, pickable{kind: "go to", name: c.name, take: c.do})
		}
	}
	for _, saved := range m.filters {
		if view := browse.ViewCalled(saved.List); view != nil && strings.Contains(strings.ToLower(saved.Name), word) {
			items = append(items, m.savedFilterItem(view, saved))
		}
	}
	lists := map[*browse.View][]*browse.Row{}
	for _, view := range browse.Views {
		l := m.listOf(view)
		lists[view] = l.all
		if l.reading && !l.loaded {
			remark = "Still reading..."
		}
	}
	hits, total := browse.Search(text, lists, most)
	for _, hit := range hits {
		items = append(items, pickable{
			kind:  hit.Kind(),
			name:  preview.Safe(hit.Row.Ref.Name),
			about: hit.About(),
			take:  func() tea.Cmd { return m.openDetails(hit.Row) },
		})
	}
	switch {
	case word == "":
		remark = "Type a name, an id or an address, or one of these."
	case total > most:
		remark = fmt.Sprintf("These are %d of %d.", most, total)
	case len(items) == 0 && remark == "":
		remark = "No command, saved filter or object fits that."
	}
	return items, remark
}

func (m *model) savedFilterItem(view *browse.View, saved history.SavedFilter) pickable {
	open := func() tea.Cmd {
		l := m.listOf(view)
		l.setFilter(saved.Filter)
		return m.switchTo(l)
	}
	return pickable{
		kind:  "filter",
		name:  preview.Safe(saved.Name),
		about: view.Name + ": " + preview.Safe(saved.Filter),
		take:  open,
		remove: func() tea.Cmd {
			return m.saveFilter(history.SavedFilter{List: saved.List, Name: saved.Name}, "Removed.")
		},
	}
}

func (m *model) readFilters() tea.Cmd {
	service := m.Service
	return background(func() update {
		filters, err := service.SavedFilters(m.ctx)
		return func() tea.Cmd {
			if err != nil {
				return m.say(core.Bad, "The saved filters cannot be read: "+err.Error()+".")
			}
			m.filters = filters
			return nil
		}
	})
}

func (m *model) askToSaveFilter(l *list) tea.Cmd {
	if l.filter == "" || l.wrongFilter != "" {
		return m.say(core.Faint, "Give a filter first, with /.")
	}
	return m.ask(&prompt{label: "Name of this filter: ", submit: func(name string) tea.Cmd {
		return m.saveFilter(history.SavedFilter{List: l.Word(), Name: name, Filter: l.filter},
			"Saved. Press : and type its name to use it.")
	}})
}

func (m *model) saveFilter(saved history.SavedFilter, done string) tea.Cmd {
	service := m.Service
	return background(func() update {
		err := service.SaveFilter(m.ctx, saved)
		return func() tea.Cmd {
			if err != nil {
				return m.say(core.Bad, "Not saved: "+err.Error()+".")
			}
			m.say(core.Good, done)
			return m.readFilters()
		}
	})
}
