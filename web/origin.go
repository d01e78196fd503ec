package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/spec"
	"oneplan/web/templates"
)

// originsKept is how many of its latest plans a session can apply, or make anew, without being asked for secrets.
const originsKept = 8

// origin is what a plan is made from. It may hold secrets, so it stays in the session.
type origin struct {
	app.Source
	// load, if set, reads the request anew for each plan.
	load app.Load
	// Without a title, the plan is named after its objects.
	title core.Message
	back  string
	// staged is the session's draft as it was planned, if the plan is of that.
	staged *spec.Draft
	// asked are the questions that have been answered for it.
	asked app.Questions

	// plan is the outcome, with its secrets.
	plan *plan.Plan
}

func (o origin) propose(ctx context.Context, service app.Service, listen app.Listener) (_ *app.Proposal, err error) {
	if o.load != nil {
		if o.Source, err = o.Loading(o.load); err != nil {
			return nil, err
		}
	}
	return service.Propose(ctx, o.Source, listen)
}

// missingSecrets holds planning up until the user has answered.
type missingSecrets struct {
	*app.MissingSecrets
	origin origin
	// faults are what was wrong with the specs under the last answers.
	faults app.SpecErrors
}

// plan makes a plan, saves it, and goes to its page.
func (v *visit) plan(o origin) error {
	return v.start(cmp.Or(o.title.String(), "Staged changes"), o.back,
		func(ctx context.Context, listen app.Listener) (string, error) {
			proposal, err := o.propose(ctx, v.app, listen)
			if missing, asks := errors.AsType[*app.MissingSecrets](err); asks {
				return "", &missingSecrets{missing, o, nil}
			}
			// Another value may mend them, and spares the user the upload.
			faults, has := errors.AsType[app.SpecErrors](err)
			if has && slices.ContainsFunc(o.asked.All, isAboutVariable) {
				return "", &missingSecrets{&app.MissingSecrets{Questions: o.asked}, o, faults}
			}
			if err != nil {
				return "", err
			}
			// The undo of a run whose earlier undo has not finished is a resume too.
			if proposal.Resumes != nil {
				return v.offerResume(proposal), nil
			}
			o.plan = proposal.Storable()
			v.session.with(func(state *state) {
				state.origins = append(slices.Clone(state.origins[max(len(state.origins)-originsKept+1, 0):]), &o)
			})
			saved, err := v.app.SavePlan(ctx, proposal, o.title)
			if o.Former != nil {
				v.server.rows.outdate(browse.OpenPlans)
			}
			return v.showSaved(saved, err)
		})
}

func isAboutVariable(question app.Question) bool { return question.Variable != nil }

// titleOf gives the title of a plan that is made from files.
func titleOf(names ...string) core.Message {
	return core.Quote(fmt.Sprintf("%.200s", strings.Join(names, ", ")))
}

// showSaved gives the page of a plan that has just been saved.
func (v *visit) showSaved(saved *history.SavedPlan, err error) (page string, _ error) {
	if err != nil {
		return "", err
	}
	v.server.Log.Info("plan filed", "user", v.site.Caller.Name, "plan", saved.ID, "digest", saved.Digest)
	return templates.PlanPath(saved.ID), nil
}

func (v *visit) supplySecrets() error {
	j, isDone := v.findJob()
	if !isDone {
		return core.ErrAbsent
	}
	missing, asks := errors.AsType[*missingSecrets](j.err)
	if !asks {
		return core.ErrAbsent
	}
	o := missing.origin
	o.Secrets = v.answers(missing.Questions)
	o.asked = missing.Questions
	return v.plan(o)
}

// originOf gives what this session made a plan from, or nil.
func (v *visit) originOf(saved *history.SavedPlan) (found *origin) {
	v.session.with(func(state *state) {
		if at := slices.IndexFunc(state.origins, func(o *origin) bool { return o.plan.ID == saved.ID }); at >= 0 {
			found = state.origins[at]
		}
	})
	return found
}
