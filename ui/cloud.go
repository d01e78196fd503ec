package ui

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"

	tea "charm.land/bubbletea/v2"
)

// cloudMenu switches to another of the named clouds.
type cloudMenu struct{ pager }

func (m *model) openClouds() tea.Cmd {
	if len(m.Clouds) == 0 {
		return m.say(core.Faint, "No cloud has a name. onetui clouds tells how to give them names.")
	}
	menu := &cloudMenu{pager{selects: true, blocks: len(m.Clouds)}}
	menu.render = func(i, width int) []string {
		remark := hintIf(m.Clouds[i] == m.site.Cloud, "you are here")
		return []string{clip(fit(preview.Safe(m.Clouds[i]), 34)+m.paint(core.Faint, remark), width)}
	}
	m.backToList()
	return m.push(menu)
}

func (*cloudMenu) title(*model) string { return "Clouds" }

func (c *cloudMenu) bindings(m *model) []binding {
	choose := func() tea.Cmd {
		name := m.Clouds[c.cursor.block]
		open := m.OpenCloud
		return m.leaveFor("cloud "+name, func() (Place, error) { return open(m.ctx, name) })
	}
	return append([]binding{bind("enter", "switch", "switch to this cloud", choose)}, c.pager.bindings()...)
}

// leaveFor switches to another zone or cloud. What is staged belongs to this one, so it is dropped, after a question.
func (m *model) leaveFor(name string, reach func() (Place, error)) tea.Cmd {
	switch {
	case m.isRunning():
		return m.say(core.Bad, "A run is still going in this zone. Press w to watch it.")
	case m.draft.Len() > 0:
		return m.confirm(core.Count(m.draft.Len(), "staged change")+" will be dropped. Switch?", func() tea.Cmd {
			return m.switchPlace(name, reach)
		})
	}
	return m.switchPlace(name, reach)
}

func (m *model) switchPlace(name string, reach func() (Place, error)) tea.Cmd {
	menu := m.top()
	m.say(core.Faint, "Connecting to "+name+"...")
	return background(func() update {
		var site core.Site
		place, err := reach()
		if err == nil {
			site, err = place.Service.Site(m.ctx)
		}
		return func() tea.Cmd {
			switch {
			case m.top() != menu: // the user has gone on here
				return nil
			case err != nil:
				return m.say(core.Bad, "Not switched: "+strings.TrimSuffix(err.Error(), ".")+".")
			}
			at := slices.Index(m.lists, m.stack[0].(*list))
			m.enter(place, site)
			return m.switchTo(m.lists[at])
		}
	})
}

// enter starts afresh in a zone.
func (m *model) enter(place Place, site core.Site) {
	m.Place = place
	m.site = site
	m.draft = spec.Draft{}
	m.live = nil
	m.offline = nil
	m.notice = ""
	m.lists = newLists()
	m.panels = newPanels()
	m.filters = nil
	m.visit++
	m.stack = []screen{m.lists[0]}
}
