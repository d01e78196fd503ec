package ui

import (
	"fmt"
	"strings"

	"oneplan/core/app"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// zoneMenu switches to another zone. What is staged belongs to one zone, so it is dropped, after a question.
type zoneMenu struct {
	pager
	zones []core.Zone
}

func (m *model) openZones() tea.Cmd {
	menu := &zoneMenu{pager: pager{selects: true, blocks: len(m.site.Zones)}, zones: m.site.Zones}
	menu.render = func(i, width int) []string {
		zone := menu.zones[i]
		remark := ""
		if zone.ID == m.site.Zone {
			remark = "you are here"
		} else if !zone.Reachable {
			remark = "no endpoint is given"
		}
		return []string{
			clip(fit(preview.Safe(zone.Name), 24)+fit("id "+zone.ID.String(), 10)+m.paint(core.Faint, remark), width),
		}
	}
	m.stack = m.stack[:1]
	return m.push(menu)
}

func (*zoneMenu) title(*model) string { return "Zones" }

func (z *zoneMenu) bindings(m *model) []binding {
	return append([]binding{
		bind("enter", "switch", "switch to this zone", func() tea.Cmd {
			return m.askToSwitch(z.zones[z.cursor.block])
		}),
	}, z.pager.bindings()...)
}

func (m *model) askToSwitch(zone core.Zone) tea.Cmd {
	switch {
	case zone.ID == m.site.Zone:
		return m.pop()
	case !zone.Reachable:
		return m.say(core.Bad,
			fmt.Sprintf("Start with --zone-endpoint %s=URL, or put that in ONEPLAN_ZONES.", zone.Name))
	case m.isRunning():
		return m.say(core.Bad, "A run is still going in this zone. Press w to watch it.")
	case m.draft.Len() > 0:
		return m.confirm(core.Count(m.draft.Len(), "staged change")+" will be dropped. Switch?", func() tea.Cmd {
			return m.switchZone(zone)
		})
	}
	return m.switchZone(zone)
}

func (m *model) switchZone(zone core.Zone) tea.Cmd {
	menu := m.top()
	connect := m.Connect
	m.say(core.Faint, "Connecting to zone "+zone.Name+"...")
	return background(func() update {
		var site core.Site
		cloud, err := connect(m.ctx, zone.ID)
		if err == nil {
			site, err = cloud.Site(m.ctx)
		}
		return func() tea.Cmd {
			switch {
			case m.top() != menu: // the user has gone on here
				return nil
			case err != nil:
				return m.say(core.Bad, "Not switched: "+strings.TrimSuffix(err.Error(), ".")+".")
			}
			m.enter(cloud, site)
			return m.current().refresh(m)
		}
	})
}

// enter starts afresh in a zone.
func (m *model) enter(cloud app.Cloud, site core.Site) {
	m.Session.Cloud = cloud
	m.site = site
	m.draft = spec.Draft{}
	m.live = nil
	m.offline = nil
	m.notice = ""
	m.lists = newLists()
	m.stack = []screen{m.lists[0]}
}
