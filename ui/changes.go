package ui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/preview"
)

// changeActions binds the keys of the list of changes.
func (l *list) changeActions(m *model) []binding {
	revert := func(mayDelete bool) func() tea.Cmd {
		return l.onTargets(func(rows []*browse.Row) tea.Cmd { return m.previewReversal(rows, mayDelete) })
	}
	return []binding{
		bind("enter", "details", "each field, before and after", l.onRow(m.openDifference)),
		bind("r", "revert", "preview the way back, for the row or the marked rows", revert(false)),
		bind("D", "", "the same, and delete what has been added", revert(true)),
		bind("s", "since", "choose how far to look back", func() tea.Cmd { return m.askSince(l) }),
	}
}

func (m *model) previewReversal(rows []*browse.Row, mayDelete bool) tea.Cmd {
	differences := make([]history.Difference, len(rows))
	for i, r := range rows {
		differences[i] = *r.Difference
	}
	return m.openPreview(&Source{
		Source: app.FromDifferences(differences, mayDelete),
		title:  "the way back for " + core.Count(len(rows), "change"),
	})
}

func (m *model) openDifference(r *browse.Row) tea.Cmd {
	notes := append(slices.Clone(r.Changes.Notes), preview.SecretsUnseen)
	text := preview.FactsText(preview.PeriodFacts(r.Changes.Since, r.Changes.Until), m.paint) + "\n" +
		preview.EntryOfDifference(*r.Difference).Text(m.paint) + "\n" +
		m.paint(core.Faint, preview.Safe(strings.Join(notes, " ")))
	revert := func() tea.Cmd { return m.previewReversal([]*browse.Row{r}, false) }
	return m.push(&page{
		heading: "Change of " + preview.Safe(r.Difference.Object.String()),
		pager:   textPager(text),
		keys:    []binding{bind("r", "revert", "preview the way back", revert)},
	})
}

// askSince puts a new list in the place of the old one, so that no reading of the old one shows in it.
func (m *model) askSince(old *list) tea.Cmd {
	return m.ask(&prompt{
		above: "Give a length such as 24h or 7d, a date, or last for the last observation.",
		label: "Since: ",
		submit: func(when string) tea.Cmd {
			if _, err := history.ParseSince(when, time.Now()); err != nil {
				return m.say(core.Bad, err.Error()+".")
			}
			changes := newList(browse.ChangesSince(strings.TrimSpace(when)))
			m.lists[slices.Index(m.lists, old)] = changes
			return m.switchTo(changes)
		},
	})
}
