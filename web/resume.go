package web

import (
	"errors"
	"net/http"
	"slices"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/web/templates"
)

func (v *visit) planResume(run *history.Run) error {
	title := msgRestOfRun.With(run.ID)
	return v.plan(origin{Source: app.Source{Resume: run.ID}, title: title, back: templates.RunPath(run.ID)})
}

// offerResume keeps a resume for its page. It is no new plan, so it is not saved.
func (v *visit) offerResume(proposal *app.Proposal) (page string) {
	v.session.with(func(state *state) {
		state.resumes = append([]*app.Proposal{proposal}, state.resumes[:min(len(state.resumes), jobsKept-1)]...)
	})
	return templates.RunPath(proposal.Resumes.ID) + "/resume"
}

// onResume goes to the run's page unless the session has the rest of that run as it stands.
func onResume(h func(v *visit, proposal *app.Proposal, digest string) error) handler {
	return onRun(func(v *visit, run *history.Run) error {
		var proposal *app.Proposal
		v.session.with(func(state *state) {
			at := slices.IndexFunc(state.resumes, func(p *app.Proposal) bool { return p.Resumes.ID == run.ID })
			if at >= 0 {
				proposal = state.resumes[at]
			}
		})
		if proposal == nil || len(proposal.Resumes.Attempts) != len(run.Attempts) {
			return v.redirect(templates.RunPath(run.ID))
		}
		digest, err := planfile.Digest(proposal.Plan)
		if err != nil {
			return err
		}
		return h(v, proposal, digest)
	})
}

func (v *visit) resumePage(proposal *app.Proposal, digest string) error {
	_, heldBack := v.app.MayApply(v.ctx, proposal, plan.Window{})
	_, needsReview := errors.AsType[app.ReviewError](heldBack)
	form := v.confirmationForm(proposal, digest, heldBack)
	return v.render(http.StatusOK,
		templates.Resume(v.frame(), proposal.Resumes, v.changesOf(proposal.Plan), form, needsReview))
}

func (v *visit) resume(proposal *app.Proposal, digest string) error {
	if v.value("digest") != digest {
		return errWrongDigest
	}
	return v.run(proposal, templates.RunPath(proposal.Resumes.ID), nil)
}

func (v *visit) submitRun(proposal *app.Proposal, _ string) error {
	saved, err := app.SubmitResume(v.ctx, v.app, proposal)
	if err != nil {
		return err
	}
	return v.redirect(templates.PlanPath(saved.ID))
}

var msgRestOfRun = core.DefineMessage("web.rest-of-run", "The rest of run %s")
