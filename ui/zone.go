package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
)

// zoneMenu switches to another zone.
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
	m.backToList()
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
	case !zone.Reachable && m.Service.Rules().HasQueue:
		return m.say(core.Bad, fmt.Sprintf("The server must be started with --zone-endpoint %s=URL.", zone.Name))
	case !zone.Reachable:
		return m.say(core.Bad,
			fmt.Sprintf("Start with --zone-endpoint %s=URL, or put that in ONEPLAN_ZONES.", zone.Name))
	}
	place := m.Place
	return m.leaveFor("zone "+zone.Name, func() (_ Place, err error) {
		place.Service, err = place.Service.InZone(m.ctx, zone.ID)
		return place, err
	})
}
