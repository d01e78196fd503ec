package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

const (
	gutterWidth, columnGap = 3, 2
	barWidth               = 5
	widestColumn           = 40
	stagedHeading          = "STAGED"
)

// cell is a browse.Cell as it is drawn.
type cell struct {
	text  string
	width int
	tone  core.Tone
}

func widthOf(c browse.Cell) int {
	if c.HasBar {
		return barWidth + 1 + c.Width
	}
	return c.Width
}

func (t *table) view(m *model, width, height int) []string {
	rows := max(height-1, 1)
	t.top = max(min(t.top, t.cursor, len(t.shown)-rows), t.cursor-rows+1, 0)
	visible := t.shown[t.top:min(t.top+rows, len(t.shown))]

	headings := make([]cell, len(t.Columns)+1)
	widths := make([]int, len(t.Columns)+1)
	for i, c := range t.Columns {
		headings[i] = (cell{text: c.Heading, tone: core.Faint})
		if i == t.order.Column {
			headings[i] = cell{text: c.Heading + t.arrow(), tone: core.Strong}
		}
		widths[i] = len(c.Heading) + 1
		if i < len(t.widest) {
			limit := widestColumn
			if c.IsWide {
				limit = width
			}
			widths[i] = max(widths[i], min(t.widest[i], limit))
		}
	}
	headings[len(t.Columns)] = cell{text: stagedHeading, tone: core.Faint}
	grid := make([][]cell, len(visible))
	for n, r := range visible {
		grid[n] = t.withStaged(r, m.draft.Of(r.Ref))
		for i, c := range grid[n] {
			if c.tone == core.Careful && c.width > widths[i] && widths[i] < widestColumn {
				widths[i] = max(min(c.width, widestColumn), len(headings[i].text))
			}
		}
	}
	t.squeeze(widths, width-gutterWidth)

	lines := []string{strings.Repeat(" ", gutterWidth) + drawCells(headings, widths, m.paint)}
	for n, r := range visible {
		gutter := signIf(t.marked[r.Key], "*") + signIf(len(m.draft.Of(r.Ref)) > 0, "~")
		if t.top+n == t.cursor {
			lines = append(lines, reversed.Render(fit(">"+gutter+drawCells(grid[n], widths, preview.Unpainted), width)))
		} else {
			lines = append(lines, " "+m.paint(core.Careful, gutter)+drawCells(grid[n], widths, m.paint))
		}
	}
	return lines
}

func (t *table) arrow() string {
	if t.order.Descending {
		return "↓"
	}
	return "↑"
}

func signIf(holds bool, sign string) string {
	if holds {
		return sign
	}
	return " "
}

// withStaged gives a row's cells with the staged values in them, and a last one for those that have no column.
func (t *table) withStaged(r *browse.Row, staged []spec.Setting) []cell {
	cells := make([]cell, len(r.Cells)+1)
	for i, c := range r.Cells {
		cells[i] = (cell{c.Text, widthOf(c), c.Tone})
		if c.HasBar {
			cells[i].text = bar(c.Rank, barWidth) + " " + c.Text
		}
	}
	var others []string
	for _, setting := range staged {
		field := setting.Field
		at := t.ColumnOf(field)
		if at < 0 {
			others = append(others, preview.Safe(field.String()))
			continue
		}
		cells[at].text = r.Cells[at].Text + " → " + browse.InBrief(setting.Value)
		cells[at].width = ansi.StringWidth(cells[at].text)
		cells[at].tone = core.Careful
	}
	text := strings.Join(others, " ")
	cells[len(cells)-1] = cell{text: text, width: ansi.StringWidth(text), tone: core.Careful}
	return cells
}

// squeeze makes the columns fit: first by dropping the expendable ones, then by narrowing the widest.
func (t *table) squeeze(widths []int, room int) {
	const narrowest = 4
	const roomyEnough = 20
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
		for i, c := range t.Columns {
			if widths[i] > 0 && c.Expendable > 0 && i != t.order.Column &&
				(drop < 0 || c.Expendable > t.Columns[drop].Expendable) {
				drop = i
			}
		}
		if drop < 0 {
			break
		}
		widths[drop] = 0
	}
	for excess(farAway) > 0 && slices.Max(widths) > narrowest {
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
