package ui

import (
	"maps"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"

	tea "charm.land/bubbletea/v2"
)

// Source is where a preview's plan comes from, with what the screen says of that.
type Source struct {
	app.Source
	title string
	// isStaged marks the session's draft, which is read anew for each plan. staged is as it was last planned.
	isStaged bool
	staged   *spec.Draft
	// facts are those of a plan file, or of a saved plan.
	facts []preview.Fact
	saved *history.SavedPlan
	// window is for a plan that exists already. That of a new one is among its amendments.
	window plan.Window
	// name and message are for the run.
	name, message string
}

// Specs previews what spec files ask for.
func Specs(title string, request plan.Request) *Source {
	return &Source{Source: app.FromRequest(request), title: title}
}

// PlanFile previews a plan that was read from a file.
func PlanFile(title string, plan *plan.Plan, facts []preview.Fact) *Source {
	return &Source{Source: app.Source{Older: plan}, title: title, facts: facts}
}

func undoOf(id core.RunID) *Source {
	return &Source{Source: app.Source{Undo: id}, title: "the undo of run " + string(id)}
}

func destructionOf(id core.RunID) *Source {
	return &Source{
		Source: app.Source{Destroy: []core.RunID{id}},
		title:  "the deletion of what run " + string(id) + " created",
	}
}

func resumeOf(id core.RunID) *Source {
	return &Source{Source: app.Source{Resume: id}, title: "the rest of run " + string(id)}
}

// current gives what makes the source for planning, which goes on off the event loop.
func (s *Source) current(m *model) func() app.Source {
	if s.isStaged {
		s.staged = m.draft.Clone()
	}
	source := s.Source
	source.Secrets = maps.Clone(s.Secrets)
	staged := s.staged
	return func() app.Source {
		if staged != nil {
			request, faults := staged.Request()
			source.Request = &request
			source.Faults = faults
		}
		return source
	}
}

// allow gives VMs the consent that blockers of that code ask for. It is staged with what is staged.
func (s *Source) allow(m *model, code core.Code, vms []core.Ref) {
	var others []core.Ref
	for _, vm := range vms {
		if s.isStaged && len(m.draft.Of(vm)) > 0 {
			m.draft.Put(spec.Setting{Object: vm, Field: core.Field{Key: core.Consents[code]}, Value: value.Bool(true)})
		} else {
			others = append(others, vm)
		}
	}
	if len(others) > 0 {
		s.Amendments = s.Amendments.Consenting(code, others...)
	}
}

// renew makes a new plan to the same end. That of a file is no longer the one that was reviewed.
func (p *previewScreen) renew(m *model) tea.Cmd {
	use := func(source app.Source, err error, title string) tea.Cmd {
		if err != nil {
			return m.say(core.Bad, "There is no new plan: "+err.Error()+".")
		}
		old := p.source
		p.source = &Source{Source: source, title: "a new plan for " + title, name: old.name, message: old.message}
		if !old.window.IsZero() {
			p.source.Amendments.Window = old.window
		}
		return p.replan(m)
	}
	if p.source.Older != nil {
		source, err := app.Renewal(p.source.Older)
		return use(source, err, p.source.title)
	}
	if !p.leavesWorkToDo() {
		return p.replan(m)
	}
	run := p.proposal.Resumes
	service := m.Service
	return background(func() update {
		source, err := service.RenewalOfRun(m.ctx, run.ID)
		return func() tea.Cmd { return use(source, err, "run "+string(run.ID)) }
	})
}

// leavesWorkToDo reports whether the preview is of a resume that only a new plan can complete.
func (p *previewScreen) leavesWorkToDo() bool {
	return p.proposal != nil && p.proposal.Resumes != nil && p.proposal.Plan.LeavesOut()
}
