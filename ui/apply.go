package ui

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

func (p *previewScreen) askToApply(m *model) tea.Cmd {
	switch {
	case m.ReadOnly:
		return m.say(preview.Bad, "This session is read-only. You can save the plan, with s.")
	case p.shown.Totals.Blockers > 0:
		return m.say(preview.Bad, "A plan with a blocker cannot be applied.")
	case !p.proposal.NeedsRun():
		return m.say(preview.Faint, "There is nothing to apply.")
	case m.isRunning():
		return m.say(preview.Bad, "A run is still going. Press w to watch it.")
	}
	proposal := p.proposal
	return m.ask(&prompt{above: p.shown.Totals.String(), label: "Type yes to apply: ", submit: func(answer string) tea.Cmd {
		if answer != "yes" {
			return m.say(preview.Careful, `Not applied: only "yes" is accepted.`)
		}
		return p.challenge(m, proposal)
	}})
}

// challenge has what a plan deletes typed, if it deletes anything.
func (p *previewScreen) challenge(m *model, proposal *engine.Proposal) tea.Cmd {
	challenge := preview.ChallengeOf(proposal.Plan)
	answered := func(typed string) tea.Cmd {
		if !challenge.IsMet(typed) {
			return m.say(preview.Careful, "Not applied: that is not what was asked for.")
		}
		return p.gatherSecrets(m, proposal, proposal.MissingSecrets(), map[string]string{})
	}
	if challenge.Question == "" {
		return answered("")
	}
	return m.ask(&prompt{above: challenge.Question + ".", label: "Delete: ", submit: answered})
}

// gatherSecrets asks, one after the other, for what the environment does not hold, and then starts the run.
func (p *previewScreen) gatherSecrets(m *model, proposal *engine.Proposal, missing []engine.MissingSecret, answers map[string]string) tea.Cmd {
	for i, secret := range missing {
		if secret.Env != "" && answers[secret.Key()] == "" {
			answers[secret.Key()] = m.Getenv(secret.Env)
		}
		if answers[secret.Key()] == "" {
			return m.ask(&prompt{above: secret.Question(), label: "Secret: ", hidden: true, submit: func(text string) tea.Cmd {
				answers[secret.Key()] = text
				return p.gatherSecrets(m, proposal, missing[i:], answers)
			}})
		}
	}
	return m.start(p, func() (*engine.Proposal, error) {
		return proposal.WithSecrets(func(secret engine.MissingSecret) (string, error) { return answers[secret.Key()], nil })
	})
}

// liveRun is the run that this session has started. It goes on whichever screen is shown.
type liveRun struct {
	plan   *core.Plan
	began  time.Time
	cancel context.CancelFunc
	// These belong to the event loop; told says that it knows of the end.
	cancelled, told bool
	view            *runView

	mu      sync.Mutex
	results map[core.StepID]core.StepResult
	states  map[core.StepID]string

	// run and err may be read once ended is closed.
	ended chan struct{}
	run   *core.Run
	err   error
}

func (m *model) isRunning() bool { return m.live != nil && !m.live.told }

func (l *liveRun) hear(event core.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.states[event.Step.ID] = event.State; event.Result != nil {
		l.results[event.Step.ID] = *event.Result
	}
}

// soFar gives the run as it stands, and the state in which each step is waiting.
func (l *liveRun) soFar() (*core.Run, map[core.StepID]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &core.Run{Plan: l.plan, Status: core.RunRunning, Results: maps.Clone(l.results)}, maps.Clone(l.states)
}

// start is for a plan that has been confirmed, and whose challenge has been met.
func (m *model) start(from *previewScreen, complete func() (*engine.Proposal, error)) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	live := &liveRun{
		plan: from.proposal.Plan, began: time.Now(), cancel: cancel, ended: make(chan struct{}),
		results: map[core.StepID]core.StepResult{}, states: map[core.StepID]string{},
	}
	staged := from.source.staged
	options := engine.Options{From: m.From, Listen: live.hear, SkipStale: from.source.skipsStale, AllowDelete: true, Begun: func(core.RunID) {
		m.post(act(func() { m.handOver(staged) }))
	}}
	go func() {
		defer cancel()
		proposal, err := complete()
		if live.err = err; err == nil {
			live.run, live.err = m.Engine.Apply(ctx, m.Cloud, proposal, options)
		}
		close(live.ended)
		m.post(func() tea.Cmd { return m.finish(live, from) })
	}()
	m.live = live
	m.close(from)
	return tea.Batch(m.watchRun(), m.followRun(live))
}

func (m *model) finish(live *liveRun, from *previewScreen) tea.Cmd {
	live.told = true
	if live.run == nil {
		// Nothing was written, so the preview says why.
		m.live, from.proposal, from.failure = nil, nil, live.err
		m.stack = slices.DeleteFunc(m.stack, func(s screen) bool {
			_, isRun := s.(*runScreen)
			return isRun
		})
		return m.push(from)
	}
	return m.current().refresh(m)
}

// handOver clears what a run has taken on. From here, what is missing of it is for a resume.
func (m *model) handOver(staged *spec.Draft) {
	if staged == nil {
		return
	}
	browse.DropPlanned(&m.draft, staged)
	for _, l := range m.lists {
		clear(l.marked)
	}
}
