package ui

import (
	"context"
	"maps"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// planning gives a proposal. It runs off the event loop.
type planning func(ctx context.Context, o Options, listen engine.Listener) (*engine.Proposal, error)

// Source is where a preview's plan comes from. It can be asked again, for a new plan.
type Source struct {
	title   string
	prepare func(m *model) planning
	// allow, if set, gives the VMs the consent that blockers of that code ask for.
	allow func(m *model, code core.Code, vms []core.Ref)
	// staged is the draft as it was last planned, if the plan is of that.
	staged *spec.Draft
	// variables are the secrets of a draft that was made from a plan file.
	variables map[string]string
	// fromFile marks a plan that is what it is; skipsStale lets what is left of it run.
	fromFile   *core.Plan
	facts      []preview.Fact
	skipsStale bool
}

func planIntents(intents core.Intents, faults []core.Finding) planning {
	return func(ctx context.Context, o Options, listen engine.Listener) (*engine.Proposal, error) {
		if len(faults) > 0 {
			return engine.Propose(&core.Plan{Findings: faults}), nil
		}
		plan, err := o.Engine.Plan(ctx, o.Cloud, intents, listen)
		return engine.Propose(plan), err
	}
}

// draftSource plans a draft, and notes consents in it.
func draftSource(title string, of func(*model) *spec.Draft) *Source {
	s := &Source{title: title, variables: map[string]string{}, allow: func(m *model, code core.Code, vms []core.Ref) {
		for _, vm := range vms {
			of(m).Put(spec.Setting{Object: vm, Field: fieldOf(spec.Consents[code]), Value: core.Plain("true")})
		}
	}}
	s.prepare = func(m *model) planning {
		draft, variables := of(m).Clone(), maps.Clone(s.variables)
		s.staged = draft
		return func(ctx context.Context, o Options, listen engine.Listener) (*engine.Proposal, error) {
			intents, faults, err := browse.LoadDraft(draft).With(variables)
			if err != nil {
				return nil, err
			}
			return planIntents(intents, faults)(ctx, o, listen)
		}
	}
	return s
}

// Specs previews what spec files ask for.
func Specs(title string, intents core.Intents) *Source {
	return &Source{
		title:   title,
		prepare: func(*model) planning { return planIntents(intents, nil) },
		allow:   func(_ *model, code core.Code, vms []core.Ref) { intents = intents.WithConsent(code, vms...) },
	}
}

// PlanFile previews a plan that was read from a file.
func PlanFile(title string, plan *core.Plan, facts []preview.Fact) *Source {
	s := &Source{title: title, fromFile: plan, facts: facts}
	s.prepare = func(*model) planning {
		skipsStale := s.skipsStale
		return func(ctx context.Context, o Options, _ engine.Listener) (*engine.Proposal, error) {
			return o.Engine.Review(ctx, o.Cloud, plan, skipsStale)
		}
	}
	return s
}

// renewed gives the source of a new plan to the same end. That of a file is no longer the one that was reviewed.
func (s *Source) renewed(getenv func(string) string) *Source {
	if s.fromFile == nil {
		return s
	}
	draft := spec.DraftOf(s.fromFile)
	renewed := draftSource("a new plan, with the values of "+s.title, func(*model) *spec.Draft { return draft })
	for _, secret := range engine.Propose(s.fromFile).MissingSecrets() {
		renewed.variables[secret.Env] = getenv(secret.Env)
	}
	return renewed
}

// onRun reads a run afresh for each plan, because it may have gone on since it was listed.
func onRun(id core.RunID, plan func(context.Context, Options, *core.Run, engine.Listener) (*engine.Proposal, error)) planning {
	return func(ctx context.Context, o Options, listen engine.Listener) (*engine.Proposal, error) {
		run, err := o.Engine.FindRun(ctx, string(id), core.RunFilter{IDPrefix: string(id)})
		if err != nil {
			return nil, err
		}
		return plan(ctx, o, run, listen)
	}
}

func undoOf(id core.RunID) *Source {
	var consent engine.Consent
	return &Source{
		title: "the undo of run " + string(id),
		// An undo's consent is for all its VMs; the new preview shows each restart.
		allow: func(_ *model, code core.Code, _ []core.Ref) {
			consent = engine.Consent{Stopping: consent.Stopping || code == core.CodeNeedsStop, Starting: consent.Starting || code == core.CodeNeedsStart}
		},
		prepare: func(*model) planning {
			given := consent
			return onRun(id, func(ctx context.Context, o Options, run *core.Run, listen engine.Listener) (*engine.Proposal, error) {
				return o.Engine.Undo(ctx, o.Cloud, run, given, listen)
			})
		},
	}
}

func resumeOf(id core.RunID) *Source {
	return &Source{title: "the rest of run " + string(id), prepare: func(*model) planning {
		return onRun(id, func(ctx context.Context, o Options, run *core.Run, listen engine.Listener) (*engine.Proposal, error) {
			return o.Engine.Resume(ctx, o.Cloud, run, listen)
		})
	}}
}
