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
	amended browse.Amendments
	// staged is the session's draft as it was last planned, if the plan is of that.
	staged *spec.Draft
	// variables are the secrets of a new plan that is made from a plan file.
	variables map[string]string
	// fromFile marks a plan that is what it is; skipsStale lets what is left of it run.
	fromFile   *core.Plan
	facts      []preview.Fact
	skipsStale bool
}

// allow gives VMs the consent that blockers of that code ask for. It is staged with what is staged.
func (s *Source) allow(m *model, code core.Code, vms []core.Ref) {
	var others []core.Ref
	for _, vm := range vms {
		if s.staged != nil && len(m.draft.Of(vm)) > 0 {
			m.draft.Put(spec.Setting{Object: vm, Field: fieldOf(spec.Consents[code]), Value: core.Plain("true")})
		} else {
			others = append(others, vm)
		}
	}
	if len(others) > 0 {
		s.amended = s.amended.Consenting(code, others...)
	}
}

// loading gives the source of a spec. spec is asked on the event loop, for each plan.
func loading(title string, spec func(*model, *Source) browse.Load) *Source {
	s := &Source{title: title, variables: map[string]string{}}
	s.prepare = func(m *model) planning {
		load, amended, variables := spec(m, s), s.amended, maps.Clone(s.variables)
		return func(ctx context.Context, o Options, listen engine.Listener) (*engine.Proposal, error) {
			intents, faults, err := load.With(variables)
			if err != nil || len(faults) > 0 {
				return engine.Propose(&core.Plan{Findings: faults}), err
			}
			plan, err := o.Engine.Plan(ctx, o.Cloud, amended.Amend(intents), listen)
			return engine.Propose(plan), err
		}
	}
	return s
}

func whatIsStaged() *Source {
	return loading("what is staged", func(m *model, s *Source) browse.Load {
		s.staged = m.draft.Clone()
		return browse.LoadDraft(s.staged)
	})
}

// Specs previews what spec files ask for.
func Specs(title string, intents core.Intents) *Source {
	return loading(title, func(*model, *Source) browse.Load {
		return func(func(string) string) (core.Intents, []core.Finding, error) { return intents, nil, nil }
	})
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
	renewed := loading("a new plan, with the values of "+s.title, func(*model, *Source) browse.Load { return browse.LoadPlan(s.fromFile) })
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
	s := &Source{title: "the undo of run " + string(id)}
	s.prepare = func(*model) planning {
		consent := s.amended.ForUndo()
		return onRun(id, func(ctx context.Context, o Options, run *core.Run, listen engine.Listener) (*engine.Proposal, error) {
			return o.Engine.Undo(ctx, o.Cloud, run, consent, listen)
		})
	}
	return s
}

func resumeOf(id core.RunID) *Source {
	return &Source{title: "the rest of run " + string(id), prepare: func(*model) planning {
		return onRun(id, func(ctx context.Context, o Options, run *core.Run, listen engine.Listener) (*engine.Proposal, error) {
			return o.Engine.Resume(ctx, o.Cloud, run, listen)
		})
	}}
}
