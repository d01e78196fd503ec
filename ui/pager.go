package ui

import (
	"cmp"
	"strings"

	"oneplan/core"
)

// place is a line within a block.
type place struct{ block, line int }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.block, other.block), cmp.Compare(p.line, other.line))
}

// pager scrolls through blocks of lines, and renders only those that come into view.
type pager struct {
	blocks int
	// render gives a block's lines: at least one.
	render func(block, width int) []string
	// selects gives it a cursor; otherwise keys move the text itself.
	selects bool

	top, cursor   place
	width, height int
	rendered      map[int][]string
}

// textPager scrolls through a text.
func textPager(text string) pager {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	return pager{blocks: len(lines), render: func(line, width int) []string { return wrap(lines[line], width) }}
}

func (p *pager) forget() { p.rendered = nil }

func (p *pager) lines(block int) []string {
	if p.rendered == nil {
		p.rendered = map[int][]string{}
	}
	if p.rendered[block] == nil {
		p.rendered[block] = p.render(block, max(p.width-2, 20))
	}
	return p.rendered[block]
}

// moved gives the place so many lines on, or the nearest that exists.
func (p *pager) moved(from place, lines int) place {
	if p.blocks == 0 || lines <= -farAway {
		return place{}
	}
	if lines >= farAway {
		from = place{p.blocks, farAway}
		lines = 0
	}
	at := place{block: min(from.block, p.blocks-1)}
	at.line = min(from.line, len(p.lines(at.block))-1) + lines
	for at.line < 0 && at.block > 0 {
		at.block--
		at.line += len(p.lines(at.block))
	}
	for at.line >= len(p.lines(at.block)) && at.block < p.blocks-1 {
		at.line -= len(p.lines(at.block))
		at.block++
	}
	at.line = min(max(at.line, 0), len(p.lines(at.block))-1)
	return at
}

func (p *pager) move(lines int) {
	if p.selects {
		p.cursor = p.moved(p.cursor, lines)
	} else {
		p.top = p.moved(p.top, lines)
	}
}

// reveal scrolls just so far that a place is in view.
func (p *pager) reveal(at place) {
	if earliest := p.moved(at, 2-p.height); p.top.compare(earliest) < 0 {
		p.top = earliest
	} else if p.top.compare(at) > 0 {
		p.top = p.moved(at, -1)
	}
}

func (p *pager) bindings() []binding { return scrolling(p.move, p.height) }

func (p *pager) view(m *model, width, height int) (lines []string) {
	p.height = height
	if width != p.width {
		p.width = width
		p.rendered = nil
	}
	if p.blocks == 0 {
		return nil
	}
	p.top = p.moved(p.top, 0)
	p.cursor = p.moved(p.cursor, 0)
	end := p.moved(place{}, farAway)
	if earliest := p.moved(p.cursor, 1-height); p.selects && p.top.compare(earliest) < 0 {
		p.top = earliest
	} else if p.selects && p.top.compare(p.cursor) > 0 {
		p.top = p.cursor
	}
	if latest := p.moved(end, 1-height); p.top.compare(latest) > 0 {
		p.top = latest
	}
	for at := p.top; len(lines) < height; at = p.moved(at, 1) {
		gutter := "  "
		switch {
		case p.selects && at == p.cursor:
			gutter = m.paint(core.Strong, "> ")
		case len(lines) == height-1 && at != end:
			gutter = m.paint(core.Faint, "↓ ")
		case len(lines) == 0 && at != place{}:
			gutter = m.paint(core.Faint, "↑ ")
		}
		lines = append(lines, gutter+p.lines(at.block)[at.line])
		if at == end {
			break
		}
	}
	return lines
}

// page is a screen that only shows a text.
type page struct {
	heading string
	pager
	keys []binding
}

func (p *page) title(*model) string { return p.heading }

func (p *page) bindings(*model) []binding { return append(p.pager.bindings(), p.keys...) }

// setText keeps the place that the reader is at.
func (p *pager) setText(text string) {
	top := p.top
	*p = textPager(text)
	p.top = top
}
