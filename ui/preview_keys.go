package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/app"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

func (p *previewScreen) bindings(m *model) []binding {
	leave := bind("esc q", "back", "back", func() tea.Cmd {
		p.stop()
		return m.pop()
	})
	renew := func() tea.Cmd { return p.renew(m) }
	if p.proposal == nil {
		all := append(p.reviewBindings(m), leave)
		if _, stale := errors.AsType[*app.StaleError](p.failure); stale && p.source.Older != nil {
			all = append(all,
				bind("k", "skip stale", "leave the stale objects out, and preview the rest", func() tea.Cmd {
					p.source.SkipStale = true
					return p.replan(m)
				}))
		}
		return append(all, bind("n ctrl+r", hintIf(!errors.Is(p.failure, app.ErrNothingToResume), "new plan"),
			"make a new plan", renew))
	}
	return slices.Concat([]binding{
		bind("a", hintIf(!m.Service.Rules().ReadOnly && p.shown.Totals.Blockers == 0 && p.proposal.NeedsRun, "apply"),
			"apply, after typing yes", func() tea.Cmd { return p.askToApply(m) }),
		bind("ctrl+r", hintIf(p.leavesWorkToDo(), "new plan"), "make a new plan", renew),
	}, p.amendments(m), p.reviewBindings(m), []binding{
		bind("N", hintIf(p.proposal.NeedsRun && p.proposal.Resumes == nil && !p.proposal.Plan.Blocked(), "name"),
			"give the run a name and a message", func() tea.Cmd { return p.askForName(m) }),
		bind("H", hintIf(len(p.forecast.Hosts) > 0, "hosts"), "each host's room before and after", func() tea.Cmd {
			return p.openRoom(m)
		}),
		bind("W", "", "give it a window: when it starts, and when it begins nothing new", func() tea.Cmd {
			return p.askForWindow(m)
		}),
		bind("s", "save", "save as a plan file (.json), Markdown (.md) or a spec (.hcl)", func() tea.Cmd {
			return p.askToSave(m)
		}),
		bind("space enter", "fold", "fold or unfold this object", act(p.fold)),
		bind("e", "", "list like changes one by one, or fold them again", func() tea.Cmd { return p.toggleEach(m) }),
		bind("z", "", "fold or unfold all", act(func() {
			p.folded = !p.folded
			p.flipped = nil
			p.cursor.line = 0
			p.forget()
		})),
		bind("tab", "", "the next object", act(func() { p.jump(min(p.cursor.block+1, p.blocks-1), 0) })),
		bind("shift+tab", "", "the object before", act(func() { p.jump(p.cursor.block-1, 0) })),
		bind("/", "search", "search", func() tea.Cmd {
			return m.ask(&prompt{label: "/", submit: func(text string) tea.Cmd {
				p.search = strings.ToLower(text)
				return p.find(m, 0)
			}})
		}),
		bind("n", "", "the next match", func() tea.Cmd { return p.find(m, 1) }),
		leave,
	}, p.pager.bindings())
}

func (p *previewScreen) jump(block, line int) {
	p.cursor = place{max(block, 0), line}
	p.top = place{block: p.cursor.block}
}

func (p *previewScreen) fold() {
	if p.flipped == nil {
		p.flipped = map[int]bool{}
	}
	p.flipped[p.cursor.block] = !p.flipped[p.cursor.block]
	p.cursor.line = 0
	p.forget()
}

// find goes to the first match that is at least so many lines after the cursor, unfolding it and going round the end.
func (p *previewScreen) find(m *model, skip int) tea.Cmd {
	from := p.cursor
	for n := 0; n <= p.blocks && p.blocks > 0 && p.search != ""; n++ {
		block := (from.block + n) % p.blocks
		if !strings.Contains(p.texts[block], p.search) {
			continue
		}
		p.cursor.block = block
		if p.folded != p.flipped[block] {
			p.fold()
		}
		for line, text := range p.lines(block) {
			if (n > 0 || line >= from.line+skip) && strings.Contains(strings.ToLower(ansi.Strip(text)), p.search) {
				p.jump(block, line)
				return nil
			}
		}
		// A match may lie across a line's break.
		if n > 0 {
			p.jump(block, 0)
			return nil
		}
	}
	p.cursor = from
	return m.say(core.Faint, fmt.Sprintf("No match for %q.", p.search))
}
