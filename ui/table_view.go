package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"oneplan/core/preview"
	"oneplan/core/spec"
)

const (
	gutterWidth, columnGap = 3, 2
	widestColumn           = 40
	stagedHeading          = "STAGED"
)

func (t *table) view(m *model, width, height int) []string {
	rows := max(height-1, 1)
	t.top = max(min(t.top, t.cursor, len(t.shown)-rows), t.cursor-rows+1, 0)
	visible := t.shown[t.top:min(t.top+rows, len(t.shown))]

	headings, widths := make([]cell, len(t.columns)+1), make([]int, len(t.columns)+1)
	for i, c := range t.columns {
		if headings[i] = (cell{text: c.heading, tone: preview.Faint}); i == t.sortBy {
			headings[i] = cell{text: c.heading + map[bool]string{false: "↑", true: "↓"}[t.descending], tone: preview.Strong}
		}
		if widths[i] = len(c.heading) + 1; i < len(t.widest) {
			widths[i] = max(widths[i], min(t.widest[i], widestColumn))
		}
	}
	headings[len(t.columns)] = cell{text: stagedHeading, tone: preview.Faint}
	grid := make([][]cell, len(visible))
	for n, r := range visible {
		grid[n] = t.withStaged(r, m.draft.Of(r.ref))
		for i, c := range grid[n] {
			if c.tone == preview.Careful && c.width > widths[i] {
				widths[i] = max(min(c.width, widestColumn), len(headings[i].text))
			}
		}
	}
	t.squeeze(widths, width-gutterWidth)

	lines := []string{strings.Repeat(" ", gutterWidth) + drawCells(headings, widths, m.paint)}
	for n, r := range visible {
		gutter := map[bool]string{true: "*", false: " "}[t.marked[r.key]] + map[bool]string{true: "~", false: " "}[len(m.draft.Of(r.ref)) > 0]
		if t.top+n == t.cursor {
			lines = append(lines, reversed.Render(fit(">"+gutter+drawCells(grid[n], widths, preview.Unpainted), width)))
		} else {
			lines = append(lines, " "+m.paint(preview.Careful, gutter)+drawCells(grid[n], widths, m.paint))
		}
	}
	return lines
}

// withStaged gives a row's cells with the staged values in them, and a last one for those that have no column.
func (t *table) withStaged(r *row, staged []spec.Setting) []cell {
	cells := append(slices.Clip(r.cells), cell{})
	var others []string
	for _, setting := range staged {
		field := setting.Field
		at := slices.IndexFunc(t.columns, func(c column) bool { return c.field.Key != "" && c.field.String() == field.String() })
		if at < 0 {
			others = append(others, preview.Safe(field.String()))
			continue
		}
		cells[at].text = cells[at].brief + " → " + preview.Safe(setting.Value.String())
		cells[at].width, cells[at].tone = ansi.StringWidth(cells[at].text), preview.Careful
	}
	text := strings.Join(others, " ")
	cells[len(cells)-1] = cell{text: text, width: ansi.StringWidth(text), tone: preview.Careful}
	return cells
}

// squeeze makes the columns fit: first by dropping the expendable ones, then by narrowing the widest.
func (t *table) squeeze(widths []int, room int) {
	const narrowest, roomyEnough = 4, 20
	excess := func(atMost int) (total int) {
		for _, w := range widths {
			if w > 0 {
				total += min(w, atMost) + columnGap
			}
		}
		return total - columnGap - room
	}
	for excess(roomyEnough) > 0 {
		drop := -1
		for i, c := range t.columns {
			if widths[i] > 0 && c.expendable > 0 && i != t.sortBy && (drop < 0 || c.expendable > t.columns[drop].expendable) {
				drop = i
			}
		}
		if drop < 0 {
			break
		}
		widths[drop] = 0
	}
	for excess(widestColumn) > 0 && slices.Max(widths) > narrowest {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

func drawCells(cells []cell, widths []int, paint preview.Painter) string {
	var drawn []string
	for i, c := range cells {
		if widths[i] > 0 {
			drawn = append(drawn, paint(c.tone, fit(c.text, widths[i])))
		}
	}
	return strings.Join(drawn, strings.Repeat(" ", columnGap))
}
