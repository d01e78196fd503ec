package tuitest

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	cellWidth, cellHeight, margin = 9, 19, 14
	paper, ink, faintInk          = "#14181d", "#dfe5ec", "#8994a1"
)

var palette = map[ansi.BasicColor]string{ansi.Red: "#ff8a80", ansi.Green: "#7bd99a", ansi.Yellow: "#ecc463"}

// SVG gives a picture of the screen.
func (t *Terminal) SVG() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var svg strings.Builder
	width := t.screen.Width()*cellWidth + 2*margin
	height := t.screen.Height()*cellHeight + 2*margin
	fmt.Fprintf(&svg,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-size="15" `+
			`font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace">`+"\n", width, height)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", paper)
	for y := range t.screen.Height() {
		for x := 0; x < t.screen.Width(); {
			start := x
			first := t.screen.CellAt(x, y)
			var text strings.Builder
			// A run ends at a blank too, so that no viewer can collapse one.
			for ; x < t.screen.Width() && t.screen.CellAt(x, y).Style == first.Style &&
				(t.screen.CellAt(x, y).Content == " ") == (first.Content == " "); x++ {
				text.WriteString(t.screen.CellAt(x, y).Content)
			}
			writeRun(&svg, text.String(), first.Style, margin+start*cellWidth, margin+y*cellHeight, (x-start)*cellWidth)
		}
	}
	return svg.String() + "</svg>\n"
}

func writeRun(svg *strings.Builder, text string, style uv.Style, x, y, width int) {
	fill := ink
	weight := ""
	if basic, isBasic := style.Fg.(ansi.BasicColor); isBasic {
		fill = palette[basic]
	} else if style.Attrs&uv.AttrFaint != 0 {
		fill = faintInk
	}
	if style.Attrs&uv.AttrBold != 0 {
		weight = ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrReverse != 0 {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`+"\n", x,
			y, width, cellHeight, fill)
		fill = paper
	}
	if strings.TrimSpace(text) != "" {
		fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n", x, y+cellHeight-5, width,
			fill, weight, html.EscapeString(text))
	}
}
