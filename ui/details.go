package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
)

// details shows one object, and follows its row as the list is read anew.
type details struct {
	page
	list  *list
	row   *browse.Row
	past  []preview.Fact
	drawn struct {
		row    *browse.Row
		staged string
		past   int
	}
}

func (m *model) openDetails(r *browse.Row) tea.Cmd {

	d := &details{page: page{heading: preview.Safe(r.Ref.String())}, list: m.current(), row: r}
	m.push(d)
	session := m.Session
	return background(func() update {
		timeline, err := session.Timeline(m.ctx, r.Listed)
		var past []preview.Fact
		for _, event := range preview.Timeline(r.Ref, timeline.Runs, timeline.Outside) {
			text := strings.Join(append([]string{event.Heading}, event.Lines...), "\n  ")
			past = append(past, preview.Fact{Label: event.When(), Text: text})
		}
		if err != nil {
			past = []preview.Fact{{Label: "error", Text: preview.Safe(err.Error())}}
		} else if len(past) == 0 {
			past = []preview.Fact{{Label: "none", Text: "no change is known"}}
		}
		return act(func() { d.past = past })
	})
}

// bindings lets the list's staging keys work here too, on this object alone.
func (d *details) bindings(m *model) []binding {
	alone := &list{table: table{View: d.list.View, shown: []*browse.Row{d.row}}}
	return append(alone.actions(m), d.pager.bindings()...)
}

func (d *details) view(m *model, width, height int) []string {
	for _, r := range d.list.all {
		if r.Key == d.row.Key {
			d.row = r
		}
	}
	staged := browse.Group{Heading: "Staged"}
	for _, setting := range m.draft.Of(d.row.Ref) {
		staged.Facts = append(staged.Facts, preview.Fact{
			Label: preview.Safe(setting.Field.String()),
			Text:  browse.StagedText(setting.Value),
		})
	}
	if now := fmt.Sprint(staged); d.drawn.row != d.row || d.drawn.staged != now || d.drawn.past != len(d.past) {
		d.drawn.row = d.row
		d.drawn.staged = now
		d.drawn.past = len(d.past)
		groups := append([]browse.Group{staged}, browse.Details(d.row)...)
		d.setText(groupsText(m, append(groups, browse.Group{Heading: "History", Facts: d.past})))
	}
	return d.pager.view(m, width, height)
}

func groupsText(m *model, groups []browse.Group) string {
	const widestLabel = 32
	var blocks []string
	for _, group := range groups {
		column := 12
		for _, fact := range group.Facts {
			column = max(column, min(ansi.StringWidth(fact.Label), widestLabel))
		}
		lines := []string{m.paint(core.Strong, group.Heading)}
		for _, fact := range group.Facts {
			label := fact.Label + strings.Repeat(" ", max(column-ansi.StringWidth(fact.Label), 0))
			lines = append(lines, "  "+m.paint(core.Faint, label)+"  "+
				strings.ReplaceAll(fact.Text, "\n", "\n"+strings.Repeat(" ", column+4)))
		}
		if len(group.Facts) > 0 {
			blocks = append(blocks, strings.Join(lines, "\n")+"\n")
		}
	}
	return strings.Join(blocks, "\n")
}
