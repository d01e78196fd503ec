package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/web/templates"
)

// originsKept is how many of its latest plans a session can make anew, or apply without being asked for secrets.
const originsKept = 8

// origin is what a plan is made from. It may hold secrets, so it stays in the session.
type origin struct {
	// Without a title, the plan is named after its objects.
	title, back string
	// It has intents, or a run that it undoes.
	intents browse.Load
	undoes  core.RunID
	// staged is the session's draft as it was planned, if the plan is of that.
	staged    *spec.Draft
	variables map[string]string
	amended   browse.Amendments
	// plan is the outcome, with its secrets.
	plan *core.Plan
}

// missingVariables holds planning up until the user has said what env() is to give.
type missingVariables struct {
	names  []string
	origin origin
}

func (m *missingVariables) Error() string { return fmt.Sprint("variables are missing: ", m.names) }

// plan makes a plan, files it, and goes to its page.
func (v *visit) plan(o origin) error {
	return v.start(cmp.Or(o.title, "Staged changes"), o.back, func(ctx context.Context, listen engine.Listener) (string, error) {
		proposal, err := v.propose(ctx, o, listen)
		if err != nil {
			return "", err
		}
		// The undo of a run whose earlier undo has not finished is the rest of that one.
		if proposal.Resumes() != nil {
			return v.offerResume(proposal), nil
		}
		o.plan = proposal.Plan
		v.session.with(func(state *state) {
			state.origins = append(slices.Clone(state.origins[max(len(state.origins)-originsKept+1, 0):]), &o)
		})
		return v.showSaved(v.server.Engine.SavePlan(ctx, v.cloud, proposal, shortened(cmp.Or(o.title, preview.PlanInBrief(o.plan)))))
	})
}

func shortened(title string) string { return fmt.Sprintf("%.200s", title) }

// showSaved gives the page of a saved plan that has just been made.
func (v *visit) showSaved(saved *core.SavedPlan, err error) (page string, _ error) {
	if err != nil {
		return "", err
	}
	v.server.Log.Info("plan filed", "user", v.site.Caller.Name, "plan", saved.ID, "digest", saved.Digest)
	return templates.PlanPath(saved.ID), nil
}

func (v *visit) propose(ctx context.Context, o origin, listen engine.Listener) (*engine.Proposal, error) {
	if o.undoes != "" {
		run, err := v.findRun(ctx, o.undoes)
		if err != nil {
			return nil, err
		}
		return v.server.Engine.Undo(ctx, v.cloud, run, o.amended.ForUndo(), listen)
	}
	intents, faults, err := o.intents.With(o.variables)
	switch names, asks := errors.AsType[browse.MissingVariables](err); {
	case asks:
		return nil, &missingVariables{names, o}
	case err != nil:
		return nil, err
	case len(faults) > 0:
		// With the names that the cloud does not know, so that a table is corrected in one go.
		more, _ := v.server.Engine.Check(ctx, v.cloud, intents)
		return nil, specFaults(core.InOrderOfPlace(append(faults, more...)))
	}
	plan, err := v.server.Engine.Plan(ctx, v.cloud, o.amended.Amend(intents), listen)
	return engine.Propose(plan), err
}

func (v *visit) supplyVariables() error {
	j, isDone := v.findJob()
	if !isDone {
		return core.ErrAbsent
	}
	missing, asks := errors.AsType[*missingVariables](j.err)
	if !asks {
		return core.ErrAbsent
	}
	o := missing.origin
	o.variables = map[string]string{}
	maps.Copy(o.variables, missing.origin.variables)
	for i, name := range missing.names {
		o.variables[name] = v.value(templates.SecretName(i))
	}
	return v.plan(o)
}

// originOf gives what this session made a plan from, or nil.
func (v *visit) originOf(saved *core.SavedPlan) (found *origin) {
	v.session.with(func(state *state) {
		if at := slices.IndexFunc(state.origins, func(o *origin) bool { return o.plan.ID == saved.ID }); at >= 0 {
			found = state.origins[at]
		}
	})
	return found
}
