package ui

import (
	"strings"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/preview"

	tea "charm.land/bubbletea/v2"
)

// problemActions binds the keys of the first screen.
func (l *list) problemActions(m *model) []binding {
	row := l.row()
	isOfRun := row != nil && row.Problem.Object.Kind == core.KindRun
	details := func(r *browse.Row) tea.Cmd { return m.openProblem(*r.Problem) }
	mend := func(r *browse.Row) tea.Cmd { return m.mend(*r.Problem) }
	dismiss := func(r *browse.Row) tea.Cmd {
		if r.Problem.Object.Kind != core.KindRun {
			return m.say(core.Careful, "Only a run can be dismissed.")
		}
		return m.signal(core.RunID(r.Problem.Object.Name), history.SignalDismiss)()
	}
	return []binding{
		bind("x", hintIf(isOfRun, "dismiss"), "take a run off this list", l.onRow(dismiss)),
		bind("enter", "details", "what is wrong, and what to do", l.onRow(details)),
		bind("r", hintIf(isOfRun || row != nil && row.Problem.Remedy != nil, "remedy"),
			"stage the remedy; for a run, preview what is missing of it", l.onRow(mend)),
	}
}

func (m *model) mend(problem core.Problem) tea.Cmd {
	if problem.Object.Kind == core.KindRun {
		return m.openPreview(resumeOf(core.RunID(problem.Object.Name)))
	}
	told := browse.StageRemedy(&m.draft, problem)
	return m.say(told.Tone, told.Text)
}

func (m *model) openProblem(problem core.Problem) tea.Cmd {
	paragraphs := []string{
		m.paint(problem.Code.Tone(), string(problem.Code)) + ": " + preview.Safe(problem.Text),
		preview.Safe(problem.Advice),
		m.paint(core.Faint, preview.Safe(browse.RemedyCommand(problem))),
	}
	return m.push(&page{
		heading: preview.Safe(problem.Object.String()),
		pager:   textPager("\n" + strings.Join(paragraphs, "\n\n")),
		keys:    []binding{bind("r", "remedy", "stage the remedy", func() tea.Cmd { return m.mend(problem) })},
	})
}
