package ui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"oneplan/core/app"
	"oneplan/core/history"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
)

// previewScreen shows a plan, and is the only way to a run.
type previewScreen struct {
	pager
	source *Source
	// stop ends the planning that is under way; waiting says what that is waiting for.
	stop    context.CancelFunc
	waiting string

	// There is a proposal, or a failure, or else planning is under way.
	proposal *app.Proposal
	failure  error
	shown    preview.Preview
	forecast app.RoomForecast
	// texts holds each entry's text in lower case, and consents the VMs that lack each consent.
	texts    []string
	consents map[core.Code][]core.Ref

	// folded says whether entries are folded, but for those that are flipped.
	folded  bool
	flipped map[int]bool
	search  string
	// each lists like changes one by one.
	each bool
}

func (m *model) previewStaged() tea.Cmd {
	if m.draft.Len() == 0 {
		return m.say(core.Faint, nothingStaged)
	}
	m.backToList()
	return m.openPreview(&Source{title: "what is staged", isStaged: true})
}

func (m *model) openPreview(source *Source) tea.Cmd {
	p := &previewScreen{source: source, stop: func() {}}
	m.push(p)
	return p.replan(m)
}

var consentRemedies = map[core.Code]string{
	core.CodeNeedsStop:  "Press c to allow stopping it.",
	core.CodeNeedsStart: "Press c to allow waking it.",
}

func (p *previewScreen) replan(m *model) tea.Cmd {
	p.stop()
	ctx, stop := context.WithCancel(m.ctx)
	*p = previewScreen{source: p.source, stop: stop, folded: p.folded, search: p.search, each: p.each}
	current := p.source.current(m)
	service := m.Service
	saved := p.source.saved
	return p.show(ctx, m, func() (*app.Proposal, error) {
		source := current()
		if saved != nil && !source.SkipStale {
			return service.Recheck(ctx, saved)
		}
		return service.Propose(ctx, source, func(event history.Event) {
			m.post(act(func() { p.waiting = preview.Waiting(event) }))
		})
	})
}

// show gets a proposal and lays it out, off the event loop.
func (p *previewScreen) show(ctx context.Context, m *model, get func() (*app.Proposal, error)) tea.Cmd {
	source := *p.source
	ready := previewScreen{each: p.each}
	return background(func() update {
		proposal, err := get()
		if err == nil {
			ready.take(proposal, &source)
		}
		return func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			p.proposal = ready.proposal
			p.failure = err
			p.shown = ready.shown
			p.texts = ready.texts
			p.consents = ready.consents
			p.flipped = nil
			p.pager = pager{
				selects: true,
				blocks:  len(p.shown.Entries),
				render:  func(i, width int) []string { return p.entryLines(m, i, width) },
			}
			if missing, asks := errors.AsType[*app.MissingSecrets](err); asks && m.top() == p {
				return p.supply(m, missing.Questions)
			}
			if err != nil {
				return nil
			}
			return p.readRoomForecast(ctx, m)
		}
	})
}

// readRoomForecast comes after the preview, which need not wait for it. Without it, the preview only lacks a picture.
func (p *previewScreen) readRoomForecast(ctx context.Context, m *model) tea.Cmd {
	service := m.Service
	proposal := p.proposal
	return background(func() update {
		forecast, err := service.RoomForecastOf(ctx, proposal)
		return act(func() {
			if err == nil && ctx.Err() == nil {
				p.forecast = forecast
			}
		})
	})
}

func (p *previewScreen) openRoom(m *model) tea.Cmd {
	lines := roomLines(m.paint, p.forecast)
	if lines == nil {
		return m.say(core.Faint, "The plan changes the room on no host that you see.")
	}
	text := textPager("\n" + strings.Join(lines, "\n"))
	return m.push(&page{heading: "Allotted on hosts, before and after", pager: text})
}

func (p *previewScreen) toggleEach(m *model) tea.Cmd {
	proposal := p.proposal
	p.stop()
	ctx, stop := context.WithCancel(m.ctx)
	p.each = !p.each
	p.stop = stop
	return p.show(ctx, m, func() (*app.Proposal, error) { return proposal, nil })
}

// supply plans again with the secrets that a stored request lacks.
func (p *previewScreen) supply(m *model, questions app.Questions) tea.Cmd {
	p.source.Secrets = app.Answers{}
	left := p.source.Secrets.TakeFromEnvironment(questions, m.Getenv)
	return m.askSecrets(left, p.source.Secrets, func() tea.Cmd { return p.replan(m) })
}

// take prepares a proposal for the screen, with what is blocked first.
func (p *previewScreen) take(proposal *app.Proposal, source *Source) {
	p.proposal = proposal
	p.shown = preview.Of(proposal.Plan)
	p.consents = map[core.Code][]core.Ref{}
	if !p.each {
		p.shown = p.shown.Grouped()
	}
	preview.BlockedFirst(p.shown.Entries)
	if source.isStaged && !proposal.Plan.LeavesOut() {
		p.shown.Idle = "The cloud is already so."
	}
	for _, entry := range p.shown.Entries {
		for i, finding := range entry.Findings {
			if remedy := consentRemedies[finding.Code]; remedy != "" && source.CanAmend() {
				p.consents[finding.Code] = append(p.consents[finding.Code], entry.Objects()...)
				entry.Findings[i].Remedy = remedy
			}
			if source.staged != nil {
				entry.Findings[i].Origin = core.Origin{}
			}
		}
		p.texts = append(p.texts, strings.ToLower(entry.Text(preview.Unpainted)+entry.Names(true)))
	}
}

func (p *previewScreen) entryLines(m *model, i, width int) []string {
	text := p.shown.Entries[i].Text(m.paint)
	if p.folded != p.flipped[i] {
		heading, _, _ := strings.Cut(text, "\n")
		return []string{clip(heading+m.paint(core.Faint, " …"), width)}
	}
	if i == p.blocks-1 {
		return wrap(text, width)
	}
	return append(wrap(text, width), "")
}

func (p *previewScreen) title(*model) string { return "Preview of " + preview.Safe(p.source.title) }

func (p *previewScreen) view(m *model, width, height int) []string {
	if p.proposal == nil {
		return append([]string{""}, wrap(p.whyNoPlan(m), width)...)
	}
	head := wrap(" "+p.shown.Summary(m.paint), width)
	if totals := p.shown.Totals; totals.Blockers > 0 && !totals.IsEmpty() {
		head = append(head, wrap(" Once the blockers are solved: "+totals.String(), width)...)
	}
	for _, line := range p.shown.Pace {
		head = append(head, wrap(" "+line, width)...)
	}
	if warnings := p.shown.Totals.Warnings; warnings > 0 {
		head = append(head, " "+m.paint(core.Careful, core.Count(warnings, "warning")+"."))
	}
	if window := p.source.window; !window.IsZero() {
		head = append(head, wrap(" It is to run "+window.String()+".", width)...)
	}
	if label := strings.Trim(p.source.name+": "+p.source.message, ": "); label != "" {
		head = append(head, clip(" For the history: "+preview.Safe(label), width))
	}
	if room := roomLines(m.paint, p.forecast); len(room) <= height/5 {
		head = append(head, room...)
	}
	for _, fact := range p.source.facts {
		switch fact.Label {
		case preview.DigestLabel:
			head = append(head, " "+m.paint(core.Faint, fact.Text))
		case "Submitted", "Approved", "Rejected":
			head = append(head, wrap(" "+m.paint(core.Faint, fact.Label+" "+fact.Text), width)...)
		}
	}
	head = append(head, m.paint(core.Faint, strings.Repeat("─", width)))
	return append(head, p.pager.view(m, width, max(height-len(head), 1))...)
}

func (p *previewScreen) whyNoPlan(m *model) string {
	const mostDrifts = 12
	stale, isStale := errors.AsType[*app.StaleError](p.failure)
	faults, hasFaults := errors.AsType[app.SpecErrors](p.failure)
	switch {
	case hasFaults:
		return preview.Faults(faults, m.paint)
	case p.failure == nil:
		return "   " + m.paint(core.Faint, "Planning... "+p.waiting)
	case !isStale:
		return "   " + m.paint(core.Bad, "Nothing was written:") + " " + preview.Safe(p.failure.Error()) + "."
	}
	lines := []string{
		"   " + m.paint(core.Bad, "This plan is stale, and nothing was written.") + " Since it was made:", "",
	}
	for _, drift := range stale.Drifts[:min(len(stale.Drifts), mostDrifts)] {
		lines = append(lines, "     "+m.paint(core.Strong, preview.Safe(drift.Object.String()))+": "+
			preview.Safe(drift.Detail.String()))
	}
	if more := len(stale.Drifts) - mostDrifts; more > 0 {
		lines = append(lines, fmt.Sprintf("     and %d more", more))
	}
	return strings.Join(append(lines, "", "   Press n for a new plan, from the cloud as it is now."), "\n")
}
