package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// pageText lays out an object's page, and notes where its links are.
type pageText struct {
	*model
	chosen int
	lines  []string
	links  []link
}

func (t *pageText) write(page *browse.Page, settings []spec.Setting, width int) {
	staged := browse.Group{Heading: "Staged"}
	for _, setting := range settings {
		_, field, value := browse.Describe(setting)
		staged.Facts = append(staged.Facts, browse.PlainFact(field, value))
	}
	t.group(staged)
	t.group(page.Groups[0])
	t.charts(page.Charts, width)
	t.related(page.Row.Ref)
	for _, group := range page.Groups[1:] {
		t.group(group)
	}
	past := browse.Group{Heading: "History"}
	for _, event := range page.Timeline {
		text := strings.Join(append([]string{event.Heading}, event.Lines...), "\n  ")
		past.Facts = append(past.Facts, browse.PlainFact(event.When(), text))
	}
	t.group(past)
}

func (t *pageText) section(heading string, lines []string) {
	if len(lines) > 0 {
		t.lines = slices.Concat(t.lines, []string{t.paint(core.Strong, heading)}, lines, []string{""})
	}
}

// linked notes a link that is to stand in that line of the next section, and gives its text.
func (t *pageText) linked(text string, line int, open func() tea.Cmd) string {
	t.links = append(t.links, link{len(t.lines) + 1 + line, open})
	if len(t.links)-1 == t.chosen {
		return reversed.Render(text)
	}
	return underlined.Render(text)
}

func (t *pageText) group(group browse.Group) {
	const widestLabel = 32
	column := 12
	for _, fact := range group.Facts {
		column = max(column, min(ansi.StringWidth(fact.Label), widestLabel))
	}
	var lines []string
	for _, fact := range group.Facts {
		label := fact.Label + strings.Repeat(" ", max(column-ansi.StringWidth(fact.Label), 0))
		text := "  " + t.paint(core.Faint, label) + "  "
		if fact.Usage.HasBar {
			text += t.paint(fact.Usage.Tone, bar(fact.Usage.Rank, 2*barWidth)) + " "
		}
		for _, span := range fact.Spans {
			if span.Link.Kind != "" {
				open := func() tea.Cmd { return t.openPage(span.Link, nil) }
				span.Text = t.linked(span.Text, len(lines)+strings.Count(text, "\n"), open)
			}
			text += strings.ReplaceAll(span.Text, "\n", "\n"+strings.Repeat(" ", column+4))
		}
		lines = append(lines, strings.Split(text, "\n")...)
	}
	t.section(group.Heading, lines)
}

func (t *pageText) charts(charts []browse.Chart, width int) {
	var lines []string
	for _, chart := range charts {
		lines = append(lines, fmt.Sprintf("  %s  %s  %s", t.paint(core.Faint, fit(chart.Label, 12)),
			sparkline(chart, min(max(width-48, 10), 90)), chart.Summary))
	}
	if lines != nil {
		t.section("Use since "+charts[0].From.Local().Format("Jan _2 15:04"), lines)
	}
}

func (t *pageText) related(object core.Ref) {
	const few = 5
	var lines []string
	for _, relation := range browse.RelationsOf(object) {
		all := t.listOf(relation.View)
		rows := relation.Among(all.all)
		label := "  " + t.paint(core.Faint, fit(relation.View.Name, 15)) + " "
		if !all.loaded && all.failure == nil {
			lines = append(lines, label+t.paint(core.Faint, "reading..."))
		}
		if !all.loaded || len(rows) == 0 {
			continue
		}
		var names []string
		for _, row := range rows[:min(len(rows), few)] {
			names = append(names, preview.Safe(row.Ref.Name))
		}
		if len(rows) > few {
			names = append(names, "…")
		}
		open := func() tea.Cmd { return t.openFiltered(relation.View, relation.Filter) }
		count := t.linked(fmt.Sprint("list ", len(rows)), len(lines), open)
		lines = append(lines, label+count+": "+strings.Join(names, ", "))
	}
	t.section("Related", lines)
}
