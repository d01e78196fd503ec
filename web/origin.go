package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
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
	consents  map[core.Code][]core.Ref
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
		return v.file(ctx, proposal, cmp.Or(o.title, preview.PlanInBrief(o.plan)))
	})
}

func (v *visit) file(ctx context.Context, proposal *engine.Proposal, title string) (page string, err error) {
	filing, err := v.server.Engine.File(ctx, v.cloud, proposal, fmt.Sprintf("%.200s", title))
	if err != nil {
		return "", err
	}
	v.server.Log.Info("plan filed", "user", v.site.Caller.Name, "plan", filing.ID, "digest", filing.Digest)
	return templates.PlanPath(filing.ID), nil
}

func (v *visit) propose(ctx context.Context, o origin, listen engine.Listener) (*engine.Proposal, error) {
	if o.undoes != "" {
		run, err := v.findRun(ctx, o.undoes)
		if err != nil {
			return nil, err
		}
		consent := engine.Consent{Stopping: o.consents[core.CodeNeedsStop] != nil, Starting: o.consents[core.CodeNeedsStart] != nil}
		return v.server.Engine.Undo(ctx, v.cloud, run, consent, listen)
	}
	intents, faults, err := o.intents.With(o.variables)
	switch names, asks := errors.AsType[browse.MissingVariables](err); {
	case asks:
		return nil, &missingVariables{names, o}
	case err != nil:
		return nil, err
	case len(faults) > 0:
		return nil, specFaults(faults)
	}
	for code, vms := range o.consents {
		intents = intents.WithConsent(code, vms...)
	}
	plan, err := v.server.Engine.Plan(ctx, v.cloud, intents, listen)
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
func (v *visit) originOf(filing *core.Filing) (found *origin) {
	v.session.with(func(state *state) {
		if at := slices.IndexFunc(state.origins, func(o *origin) bool { return o.plan.ID == filing.ID }); at >= 0 {
			found = state.origins[at]
		}
	})
	return found
}

// sourceOf gives an origin for a new plan to the same end. Only the steps of a plan without blockers tell all that was asked for.
func (v *visit) sourceOf(filing *core.Filing) (o origin, ok bool) {
	switch own := v.originOf(filing); {
	case own != nil:
		o = *own
	case filing.Plan.Undoes != "":
		o = origin{title: filing.Title, undoes: filing.Plan.Undoes}
	case filing.Runnable:
		o = origin{title: filing.Title, intents: browse.LoadDraft(spec.DraftOf(filing.Plan))}
	default:
		return o, false
	}
	o.back = templates.PlanPath(filing.ID)
	return o, true
}

// renew makes a new plan from the cloud as it is now, with the consent that the form gives: for one VM or for all.
func (v *visit) renew(filing *core.Filing) error {
	o, ok := v.sourceOf(filing)
	if !ok {
		return refusal{http.StatusConflict, "what this plan was made from is no longer at hand; stage or upload it again"}
	}
	consents := map[core.Code][]core.Ref{}
	maps.Copy(consents, o.consents)
	for _, finding := range filing.Plan.Findings {
		if _, asks := spec.Consents[finding.Code]; asks && slices.Contains([]string{"all", finding.Object.Key()}, v.value("consent")) {
			consents[finding.Code] = append(slices.Clip(consents[finding.Code]), finding.Object)
		}
	}
	o.consents = consents
	return v.plan(o)
}
