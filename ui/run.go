package ui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

const redrawEvery = 100 * time.Millisecond

// runView is a run as it stood a moment ago. It is worked out off the event loop.
type runView struct {
	run         *history.Run
	states      map[core.StepID]string
	order       []plan.Change
	done, steps int
	batches     []preview.Batch
	tally       string
	outputs     plan.OutputValues
	elapsed     time.Duration
	why         core.Message
	cancelled   bool
	outage      error
}

func (l *liveRun) look() (view *runView, ended bool) {
	ended = l.HasEnded()
	progress := l.Progress()
	view = &runView{
		run:       progress.Run,
		states:    progress.States,
		cancelled: progress.Cancelled,
		why:       progress.Why,
		outage:    progress.Outage,
		elapsed:   time.Since(l.Started),
	}
	view.order = preview.ByUrgency(view.run)
	view.done, view.steps = preview.Progress(view.run)
	view.batches = preview.Batches(view.run, time.Now())
	if !ended {
		return view, false
	}
	if run, _ := l.Wait(); run != nil {
		view.run.Status = run.Status
		view.tally = preview.Tally(run)
		view.why = preview.WhyOf(*run.Last().LastAttempt())
		view.outputs = run.LastAttempt().Outputs
	}
	return view, true
}

// followRun keeps the view of a run fresh until the run has ended.
func (m *model) followRun(live *liveRun) tea.Cmd {
	return background(func() update {
		view, ended := live.look()
		return func() tea.Cmd {
			live.view = view
			if ended {
				return nil
			}
			return after(redrawEvery, func() tea.Cmd { return m.followRun(live) })
		}
	})
}

// isOver reports whether the run has ended and its view shows that.
func (l *liveRun) isOver() bool { return l.told && l.view != nil && l.view.tally != "" }

func (m *model) runBadge() string {
	switch live := m.live; {
	case live == nil || live.view == nil:
		return ""
	case live.isOver():
		return "run " + preview.RunStatus(live.run.Status, m.paint)
	case live.view.run.Status != history.RunRunning:
		return "run " + preview.RunStatus(live.view.run.Status, m.paint)
	default:
		return m.paint(core.Careful, fmt.Sprintf("run %d/%d", live.view.done, live.view.steps))
	}
}

// runScreen follows the session's latest run.
type runScreen struct {
	pager
	live  *liveRun
	drawn *runView
}

func (m *model) watchRun() tea.Cmd {
	if m.live == nil {
		return m.say(core.Faint, "This session has started no run. The history has those of others.")
	}
	m.backToList()
	return m.push(&runScreen{live: m.live})
}

func (*runScreen) title(*model) string { return "Run" }

func (s *runScreen) bindings(m *model) []binding {
	if s.live.isOver() {
		return append(m.actionsOn(s.live.run), s.pager.bindings()...)
	}
	cancel := bind("c", hintIf(s.drawn == nil || !s.drawn.cancelled, "cancel"), cancelHelp, func() tea.Cmd {
		return m.confirm(cancelQuestion, act(func() { s.live.Cancel(m.site.Caller.Named) }))
	})
	all := append([]binding{cancel}, s.pager.bindings()...)
	if s.drawn == nil || s.drawn.run.ID == "" {
		return all
	}
	return append(without(m.signalBindings(s.drawn.run), all), all...)
}

func (s *runScreen) view(m *model, width, height int) []string {
	view := s.live.view
	if view == nil {
		return nil
	}
	if view != s.drawn {
		s.drawn = view
		s.blocks = len(view.order) + min(len(view.outputs), 1)
		s.render = func(i, width int) []string {
			if i -= s.blocks - len(view.order); i < 0 {
				return wrap(preview.OutputsText(view.outputs, m.paint), width)
			}
			return view.objectLines(m, view.order[i], width)
		}
		s.forget()
	}

	statusLine := "Running. You can leave this screen, and come back with w."
	switch {
	case s.live.isOver():

		statusLine = fmt.Sprintf("Run %s %s: %s.", s.live.run.ID, preview.RunStatus(s.live.run.Status, m.paint),
			view.tally)
		if last := s.live.run.Last(); last != s.live.run {
			statusLine += fmt.Sprintf(" Below is run %s, which has followed it and has %s.", last.ID,
				preview.RunStatus(last.Status, m.paint))
		}
		if !view.why.IsZero() {
			statusLine += " " + m.paint(core.Bad, preview.Safe(view.why.String()))
		}
		if s.live.err != nil {
			statusLine += " " + m.paint(core.Bad, preview.Safe(s.live.err.Error()))
		}
	case view.outage != nil:
		statusLine = m.paint(core.Careful, preview.Safe(fmt.Sprintf("Connecting again: %v. The run is the server's, "+
			"and does not need this terminal.", view.outage)))
	case !view.why.IsZero() && !view.cancelled:
		advice := "Keep this program open."
		if m.Service.Rules().HasQueue {
			advice = "The server has it, so you can quit."
		}
		statusLine = m.paint(core.Careful,
			preview.Safe(fmt.Sprintf("The run is %s: %s. %s", view.run.Status, view.why, advice)))
	case view.run.Plan.Undoes != "" && !view.cancelled:
		statusLine = preview.FollowUpHeading(view.run.Plan) + " " + statusLine
	case view.cancelled:
		statusLine = m.paint(core.Careful,
			"Cancelling: nothing new starts, steps under way are seen through, and stopped VMs are brought back.")
	}
	if m.offline != nil && !s.live.isOver() && !m.Service.Rules().HasQueue {
		statusLine += " Each step waits for the cloud until its timeout. If you quit and press Ctrl-C twice, the run " +
			"can be resumed later."
	}
	progress := " " + ProgressLine(m.paint, view.run, view.elapsed, width)
	head := slices.Concat([]string{"", progress}, wrap(" "+statusLine, width), []string{""})
	if len(view.batches) > 0 {
		head = append(head, batchLines(m.paint, preview.AroundNow(view.batches, max(height/4, 2)), width)...)
		head = append(head, "")
	}
	return append(head, s.pager.view(m, width, max(height-len(head), 1))...)
}

// objectLines gives an object's current step, and below it whatever went wrong or is worth knowing.
func (v *runView) objectLines(m *model, change plan.Change, width int) []string {
	outcome := v.run.Outcome(change)
	sign := m.paint(core.Faint, "·")
	doing := m.paint(core.Faint, "waiting")
	switch outcome.Status {
	case "":
		if v.states[change.Steps[0].ID] == history.Pausing {
			doing = m.paint(core.Careful, "next; "+history.Pausing)
		}
	case history.StepSucceeded:
		sign = m.paint(core.Good, "✓")
		doing = m.paint(core.Good, "done")
	case history.StepFailed, history.StepUnknown:
		sign = m.paint(core.Bad, "✗")
		doing = m.paint(core.Bad, string(outcome.Status))
	default:
		sign = m.paint(core.Careful, "-")
		doing = m.paint(core.Careful, string(outcome.Status))
	}
	var notes []string
	for i, step := range change.Steps {
		switch result := v.run.Results[step.ID]; {
		case result.Status == history.StepStarted:
			sign = m.paint(core.Careful, "»")
			doing = fmt.Sprintf("%s %s %s %s", preview.StepName(change.Object, step),
				m.paint(core.Faint, fmt.Sprintf("(%d/%d)", i+1, len(change.Steps))),
				m.paint(core.Careful, preview.Safe(v.states[step.ID])),
				m.paint(core.Faint, preview.Elapsed(time.Since(result.Started))))
		case isWorthALine(result, outcome):
			notes = append(notes, wrap("    "+preview.StepLine(change.Object, step, result, m.paint), width)...)
		}
	}
	line := clip(sign+" "+fit(m.paint(core.Strong, preview.Safe(change.Object.String())), min(width/3, 40))+"  "+doing,
		width)
	return append([]string{line}, notes...)
}

// isWorthALine picks the steps that have something to say and, of a change that has gone wrong, those that succeeded.
func isWorthALine(result, outcome history.StepResult) bool {
	hasGoneWrong := !outcome.Status.IsGood() && outcome.Status != "" && outcome.Status != history.StepStarted
	switch {
	case result.Status == history.StepFailed, !result.Warning.IsZero():
		return true
	case result.Status == history.StepSucceeded, result.Status == history.StepSent:
		return hasGoneWrong || !result.Message.IsZero()
	}
	return result.Step == outcome.Step && !result.Message.IsZero()
}
