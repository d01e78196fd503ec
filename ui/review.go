package ui

import (
	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/preview"
)

// openSaved previews a plan of the list of plans.
func (m *model) openSaved(row *browse.Row) tea.Cmd {
	service := m.Service
	return background(func() update {
		saved, err := app.SavedPlanWithSteps(m.ctx, service, core.PlanID(row.Key))
		return func() tea.Cmd {
			if err != nil {
				return m.say(core.Bad, "The plan cannot be read: "+err.Error()+".")
			}
			return m.openPreview(savedSource(saved))
		}
	})
}

func savedSource(saved *history.SavedPlan) *Source {
	return &Source{
		Source: app.Source{Older: saved.Plan},
		title:  "plan " + preview.ShortID(saved.ID) + ", " + preview.SavedStatus(saved).Text,
		facts:  preview.SavedFacts(saved),
		saved:  saved,
	}
}

// reviewBindings offers the decisions that the caller may make.
func (p *previewScreen) reviewBindings(m *model) (all []binding) {
	saved := p.source.saved
	if m.Service.Rules().ReadOnly {
		return nil
	}
	if saved == nil {
		if p.proposal == nil || p.proposal.IsPart || !p.proposal.NeedsRun || p.proposal.Plan.Blocked() {
			return nil
		}
		return []binding{bind("S", "submit", "put the plan up for review", func() tea.Cmd { return p.askToSubmit(m) })}
	}
	offer := func(key, word string, decision history.Decision, then func(history.Decision) tea.Cmd) {
		if app.MayDecide(m.site.Caller, saved, decision) == nil {
			all = append(all, bind(key, word, word+" the plan", func() tea.Cmd { return then(decision) }))
		}
	}
	withComment := func(decision history.Decision) tea.Cmd { return p.askForComment(m, decision) }
	if p.proposal != nil {
		offer("A", "approve", history.Approved, func(history.Decision) tea.Cmd { return p.askToApprove(m) })
	}
	offer("R", "reject", history.Rejected, withComment)
	offer("R", "withdraw", history.Withdrawn, withComment)
	return all
}

func (p *previewScreen) askToSubmit(m *model) tea.Cmd {
	proposal := p.proposal
	staged := p.source.staged

	service := m.Service
	return m.ask(&prompt{label: "Comment for the reviewer: ", submit: func(comment string) tea.Cmd {
		return background(func() update {
			saved, err := service.Submit(m.ctx, proposal, app.Submission{Comment: comment})

			return func() tea.Cmd {
				if err != nil {
					return m.say(core.Bad, "Not submitted: "+err.Error()+".")
				}
				m.handOver(staged)
				m.close(p)
				m.say(core.Good, "Submitted as "+preview.ShortID(saved.ID)+". :plans lists it.")
				return m.outdateLists()
			}
		})
	}})
}

func (p *previewScreen) askToApprove(m *model) tea.Cmd {
	above := "On " + m.site.Cloud + ": " + p.shown.Totals.String()
	if app.LeavesSecretsOpen(p.source.saved) {
		above += " An approval does not cover the values that show as (secret)."
	}
	return m.ask(&prompt{above: above, label: "Type yes to approve: ", submit: func(answer string) tea.Cmd {
		if answer != "yes" {
			return m.say(core.Careful, `Not approved: only "yes" is accepted.`)
		}
		return p.decide(m, history.Approved, "")
	}})
}

func (p *previewScreen) askForComment(m *model, decision history.Decision) tea.Cmd {
	return m.ask(&prompt{
		label:  "Why: ",
		submit: func(comment string) tea.Cmd { return p.decide(m, decision, comment) },
	})
}

func (p *previewScreen) decide(m *model, decision history.Decision, comment string) tea.Cmd {
	saved := p.source.saved
	service := m.Service
	return background(func() update {
		err := service.Decide(m.ctx, saved.ID, saved.Digest, decision, comment)
		return func() tea.Cmd {
			if err != nil {
				return m.say(core.Bad, "Not "+string(decision)+": "+err.Error()+".")
			}
			m.close(p)
			return tea.Batch(m.outdateLists(), m.say(core.Good, "You have "+string(decision)+" the plan."))
		}
	})
}

// signal gives what a key does that says something to a run.
func (m *model) signal(run core.RunID, signal history.SignalKind) func() tea.Cmd {
	service := m.Service
	told := "The run is told to " + string(signal) + "."
	if signal == history.SignalDismiss {
		told = "The run is dismissed."
	}
	return func() tea.Cmd {
		return background(func() update {
			err := service.Signal(m.ctx, run, signal)
			return func() tea.Cmd {
				if err != nil {
					return m.say(core.Bad, err.Error()+".")
				}
				return tea.Batch(m.outdateLists(), m.say(core.Good, told))
			}
		})
	}
}

// signalBindings offers what can be said to a live run, whichever program has it.
func (m *model) signalBindings(run *history.Run) (all []binding) {
	send := func(signal history.SignalKind) func() tea.Cmd { return m.signal(run.ID, signal) }
	if run.Status.Takes(history.SignalPause) {
		all = append(all,
			bind("P", "pause", "begin no other change until the run is continued", send(history.SignalPause)))
	}
	if run.Status.Takes(history.SignalContinue) {
		all = append(all, bind("C", "continue", "let the run go on", func() tea.Cmd {
			return m.confirm("Continue the run?", send(history.SignalContinue))
		}))
	}
	return append(all, bind("c", "cancel", cancelHelp, func() tea.Cmd {
		return m.confirm(cancelQuestion, send(history.SignalCancel))
	}))
}

const (
	cancelHelp     = "start nothing new, and bring stopped VMs back"
	cancelQuestion = "Cancel the run? Nothing new starts, and stopped VMs are brought back."
)
