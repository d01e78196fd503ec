package ui

import (
	"strings"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/preview"

	tea "charm.land/bubbletea/v2"
)

// troubleActions binds the keys of the first screen.
func (l *list) troubleActions(m *model) []binding {
	row := l.row()
	isOfRun := row != nil && row.Trouble.Object.Kind == core.KindRun
	details := func(r *browse.Row) tea.Cmd { return m.openTrouble(*r.Trouble) }
	mend := func(r *browse.Row) tea.Cmd { return m.mend(*r.Trouble) }
	dismiss := func(r *browse.Row) tea.Cmd {
		if r.Trouble.Object.Kind != core.KindRun {
			return m.say(core.Careful, "Only a run can be dismissed.")
		}
		return m.signal(core.RunID(r.Trouble.Object.Name), history.SignalDismiss)()
	}
	return []binding{
		bind("x", hintIf(isOfRun, "dismiss"), "take a run off this list", l.onRow(dismiss)),
		bind("enter", "details", "what is wrong, and what to do", l.onRow(details)),
		bind("r", hintIf(isOfRun || row != nil && row.Trouble.Remedy != nil, "remedy"),
			"stage the remedy; for a run, preview what is missing of it", l.onRow(mend)),
	}
}

func (m *model) mend(trouble core.Trouble) tea.Cmd {
	if trouble.Object.Kind == core.KindRun {
		return m.openPreview(resumeOf(core.RunID(trouble.Object.Name)))
	}
	told := browse.StageRemedy(&m.draft, trouble)
	return m.say(told.Tone, told.Text)
}

func (m *model) openTrouble(trouble core.Trouble) tea.Cmd {
	paragraphs := []string{
		m.paint(trouble.Code.Tone(), string(trouble.Code)) + ": " + preview.Safe(trouble.Text),
		preview.Safe(trouble.Advice),
		m.paint(core.Faint, preview.Safe(browse.RemedyCommand(trouble))),
	}
	return m.push(&page{
		heading: preview.Safe(trouble.Object.String()),
		pager:   textPager("\n" + strings.Join(paragraphs, "\n\n")),
		keys:    []binding{bind("r", "remedy", "stage the remedy", func() tea.Cmd { return m.mend(trouble) })},
	})
}
