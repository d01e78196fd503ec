package ui

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/spec"

	tea "charm.land/bubbletea/v2"
)

func (p *previewScreen) askToApply(m *model) tea.Cmd {
	switch {
	case m.Service.Rules().ReadOnly:
		return m.say(core.Bad, "This session is read-only. You can save the plan, with s.")
	case p.shown.Totals.Blockers > 0:
		return m.say(core.Bad, "A plan with a blocker cannot be applied.")
	case !p.proposal.NeedsRun:
		return m.say(core.Faint, "There is nothing to apply.")
	case m.isRunning():
		return m.say(core.Bad, "A run is still going. Press w to watch it.")
	}
	proposal := p.proposal
	return m.ask(&prompt{
		above: "On " + m.site.Cloud + ": " + p.shown.Totals.String(),
		label: "Type yes to apply: ",
		submit: func(answer string) tea.Cmd {
			if answer != "yes" {
				return m.say(core.Careful, `Not applied: only "yes" is accepted.`)
			}
			return p.challenge(m, proposal)
		},
	})
}

// challenge has what a plan deletes typed, if it deletes anything, and then asks for its secrets.
func (p *previewScreen) challenge(m *model, proposal *app.Proposal) tea.Cmd {
	answered := func(typed string) tea.Cmd {
		confirmation := app.Confirmation{
			Answer:  &typed,
			Secrets: app.Answers{},
			Window:  p.source.window,
			Name:    p.source.name,
			Message: p.source.message,
		}
		if proposal.CheckDeletions(confirmation) != nil {
			return m.say(core.Careful, "Not applied: that is not what was asked for.")
		}
		left := confirmation.Secrets.TakeFromEnvironment(proposal.Questions(), m.Getenv)
		return m.askSecrets(left, confirmation.Secrets, func() tea.Cmd {
			return p.askForPasswordFile(m, proposal, confirmation)
		})
	}
	question := app.ChallengeOf(proposal.Plan).Question
	if question == "" {
		return answered("")
	}
	return m.ask(&prompt{above: question + ".", label: "To confirm: ", submit: answered})
}

// askForPasswordFile starts the run, once it is known where its new passwords go.
func (p *previewScreen) askForPasswordFile(m *model, proposal *app.Proposal, confirmation app.Confirmation) tea.Cmd {
	count := len(proposal.Plan.GeneratedFor())
	if count == 0 {
		return m.start(p, proposal, confirmation, nil)
	}
	return m.ask(&prompt{
		above: "This makes " + core.Count(count, "password") + ", for a CSV file that only you can read.",
		label: "Add them to: ",
		submit: func(path string) tea.Cmd {
			if strings.TrimSpace(path) == "" {
				return m.say(core.Careful, "Not applied: the passwords need a file.")
			}
			return m.start(p, proposal, confirmation, AppendingTo(m.pathOf(path)))
		},
	})
}

// askSecrets puts the questions one after the other, and then goes on.
func (m *model) askSecrets(questions []app.Question, answers app.Answers, then func() tea.Cmd) tea.Cmd {
	if len(questions) == 0 {
		return then()
	}
	question := questions[0]
	above := question.Text
	if question.Repeats {
		above += ". Leave it empty to give all the other objects the same as the first."
	}
	return m.ask(&prompt{above: above,
		label:  "Secret: ",
		hidden: true,
		submit: func(text string) tea.Cmd {
			answers[question.Key] = text
			isAnswered := func(q app.Question) bool {
				return answers[q.Key] != "" ||
					q.Repeats && question.Repeats && text == "" && q.Likeness == question.Likeness
			}
			return m.askSecrets(slices.DeleteFunc(questions, isAnswered), answers, then)
		}})
}

// liveRun is the run that this session has started. It goes on whichever screen is shown.
type liveRun struct {
	*app.LiveRun
	view *runView
	// told says that the event loop knows of the end, and so of run and err.
	told bool
	run  *history.Run
	err  error
}

func (m *model) isRunning() bool { return m.live != nil && !m.live.told }

func (m *model) start(
	from *previewScreen, proposal *app.Proposal, confirmation app.Confirmation, keep func(app.Passwords) error,
) tea.Cmd {
	live := &liveRun{}
	staged := from.source.staged
	observer := app.Observer{
		KeepPasswords: keep,
		Begun:         func(core.RunID) { m.post(act(func() { m.handOver(staged) })) },
		Ended:         func(*history.Run, error) { m.post(func() tea.Cmd { return m.finish(live, from) }) },
	}
	live.LiveRun = app.StartLive(m.Service, proposal, confirmation, observer)
	m.live = live
	m.close(from)
	return tea.Batch(m.watchRun(), m.followRun(live))
}

func (m *model) finish(live *liveRun, from *previewScreen) tea.Cmd {
	live.told = true
	live.run, live.err = live.Wait()
	if live.run != nil {
		return m.outdateLists()
	}
	m.live = nil
	if id := live.Progress().Run.ID; id != "" {
		m.backToList()
		return m.say(core.Bad, live.err.Error()+".")
	}
	// Nothing was written, so the preview says why.
	from.proposal = nil
	from.failure = live.err
	m.stack = slices.DeleteFunc(m.stack, func(s screen) bool {
		_, isRun := s.(*runScreen)
		return isRun
	})
	return m.push(from)
}

// handOver clears what a run has taken on. From here, what is missing of it is for a resume.
func (m *model) handOver(staged *spec.Draft) {
	if staged == nil {
		return
	}
	browse.DropPlanned(&m.draft, staged)
	for _, l := range append(m.shownLists(), m.lists...) {
		clear(l.marked)
	}
}
