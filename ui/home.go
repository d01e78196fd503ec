package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
)

// panels are the parts of the first screen that stand above its problems.
type panels struct{ capacity, plans, lately *list }

func newPanels() panels {
	return panels{newList(browse.Capacity), newList(browse.OpenPlans), newList(browse.Lately)}
}

func (p panels) all() []*list { return []*list{p.capacity, p.plans, p.lately} }

// homeLines draws the cloud at a glance. It leaves about half of the height to the problems.
func (m *model) homeLines(problems *list, width, height int) []string {
	const threeColumnsFrom = 140
	rows := min(max(height/2-4, 2), 12)
	columns := 2
	if width >= threeColumnsFrom {
		columns = 3
	}
	each := (width-1)/columns - 2
	capacity := m.panel(m.panels.capacity, "Capacity", "You see no host, and have no quota.",
		m.capacityLines(each), rows)
	plans := m.planLines(each)
	lately := m.latelyLines()
	planRows := rows
	latelyRows := rows
	if columns == 2 {
		planRows = min(max(len(plans), 1), max(rows/2-1, 1))
		latelyRows = max(rows-planRows-1, 1)
	}
	plans = m.panel(m.panels.plans, m.keyed("Plans", browse.Plans), "No plan is waiting.", plans, planRows)
	lately = m.panel(m.panels.lately, m.keyed("Recent changes", browse.Runs), "There are none.", lately, latelyRows)
	beside := [][]string{capacity, plans, lately}
	if columns == 2 {
		beside = [][]string{capacity, slices.Concat(plans, lately)}
	}
	heading := " " + m.paint(core.Strong, "Needs attention")
	return slices.Concat([]string{m.censusLine(problems), ""}, sideBySide(beside, each), []string{"", heading})
}

// keyed gives a heading with the key of its list.
func (m *model) keyed(heading string, view *browse.View) string {
	return fmt.Sprintf("%s [%d]", heading, slices.Index(m.lists, m.listOf(view)))
}

func (m *model) censusLine(problems *list) string {
	if !problems.loaded {
		return " " + m.paint(core.Faint, "Counting the VMs...")
	}
	counts := []string{m.paint(core.Strong, core.Count(browse.Total(problems.census), "VM"))}
	for _, state := range browse.ShownStates {
		if count := problems.census[state]; count > 0 {
			counts = append(counts, m.paint(state.Tone(), fmt.Sprint(count, " ", state)))
		}
	}
	return " " + strings.Join(counts, "  ")
}

// panel gives a heading with at most so many lines, or with why there are none.
func (m *model) panel(l *list, heading, none string, lines []string, most int) []string {
	heading = m.paint(core.Strong, heading)
	switch {
	case l.failure != nil:
		lines = []string{m.paint(core.Bad, preview.Safe(l.failure.Error()))}
	case !l.loaded:
		lines = []string{m.paint(core.Faint, "Reading...")}
	case len(lines) == 0:
		lines = []string{m.paint(core.Faint, none)}
	case len(lines) > most && l == m.panels.plans:
		heading += m.paint(core.Careful, fmt.Sprintf("  %d in all", len(lines)))
	}
	return append([]string{heading}, lines[:min(len(lines), most)]...)
}

func (m *model) capacityLines(width int) (lines []string) {
	const most = 12
	rows := m.panels.capacity.all
	rows = rows[:min(len(rows), most)]
	gaugeWidth := 0
	for _, row := range rows {
		gaugeWidth = max(gaugeWidth, barWidth+1+row.Cells[2].Width)
	}
	for _, row := range rows {
		what := " " + strings.TrimPrefix(row.Cells[1].Text, "vm.")
		room := min(width-gaugeWidth-1, 40)
		name := row.Cells[0].Text
		if row.Cells[0].Width+len(what) > room {
			name = preview.Safe(row.Ref.Name)
		}
		label := clip(name, room-len(what)) + m.paint(core.Faint, what)
		lines = append(lines, fit(label, room)+" "+gauge(m.paint, row.Cells[2].Cell, barWidth))
	}
	return lines
}

func (m *model) planLines(width int) (lines []string) {
	for _, row := range browse.WithoutStale(m.panels.plans.all) {
		status := row.Cells[1]
		name := clip(row.Cells[0].Text, max(width-status.Width-1, 10))
		lines = append(lines, name+" "+m.paint(status.Tone, status.Text))
	}
	return lines
}

func (m *model) latelyLines() (lines []string) {
	for _, row := range m.panels.lately.all {
		when, _ := strings.CutPrefix(row.Cells[0].Text, time.Now().Format("Jan _2 "))
		origin := m.paint(cmp.Or(row.Cells[1].Tone, core.Faint), row.Cells[1].Text)
		lines = append(lines, m.paint(core.Faint, when)+" "+origin+
			" "+m.paint(row.Cells[2].Tone, row.Cells[2].Text))
	}
	return lines
}

func sideBySide(columns [][]string, width int) (lines []string) {
	for n := 0; slices.ContainsFunc(columns, func(column []string) bool { return n < len(column) }); n++ {
		var cells []string
		for _, column := range columns {
			cell := ""
			if n < len(column) {
				cell = column[n]
			}
			cells = append(cells, fit(cell, width))
		}
		lines = append(lines, " "+strings.Join(cells, "  "))
	}
	return lines
}
