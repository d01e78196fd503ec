package web

import (
	"net/http"
	"slices"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/web/templates"
)

// renewalOf gives the origin of a new plan for what a saved one was asked for.
func (v *visit) renewalOf(saved *history.SavedPlan) (o origin, err error) {
	if own := v.originOf(saved); own != nil {
		o = *own
	} else {
		o.Source, err = app.Renewal(saved.Plan)
		o.title = saved.Title
	}
	o.back = templates.PlanPath(saved.ID)
	o.Former = saved.Plan
	return o, err
}

// renew makes a new plan from the cloud as it is now, amended as the form says: with consent for
// some VMs or for all, without what is blocked, or with another rollout.
func (v *visit) renew(saved *history.SavedPlan) error {
	o, err := v.renewalOf(saved)
	if err != nil {
		return refusal{http.StatusConflict, err.Error()}
	}
	named := map[string]bool{}
	for _, key := range splitList(v.value("consent")) {
		named[key] = true
	}
	vms := map[core.Code][]core.Ref{}
	for _, finding := range saved.Plan.Findings {
		if _, asks := core.Consents[finding.Code]; asks && (named["all"] || named[finding.Object.Key()]) {
			vms[finding.Code] = append(vms[finding.Code], finding.Object)
		}
	}
	for code, consenting := range vms {
		o.Amendments = o.Amendments.Consenting(code, consenting...)
	}
	o.Amendments.SkipBlocked = o.Amendments.SkipBlocked || v.r.PostForm.Has("skip")
	o.Amendments.UndoDeletes = o.Amendments.UndoDeletes || v.r.PostForm.Has("delete")
	if v.r.PostForm.Has("until") {
		form := browse.WindowForm(plan.Window{})
		v.typeInto(form)
		window := form.Window()
		if !window.Given {
			return v.showPlan(http.StatusUnprocessableEntity, saved, templates.PlanPage{Window: form})
		}
		o.Amendments.Window = window.Value
	}
	form := browse.RolloutForm(nil)
	if slices.ContainsFunc(form.Entries, func(e *browse.Entry) bool { return v.r.PostForm.Has(e.Field.String()) }) {
		v.typeInto(form)
		o.Amendments.Rollout = form.Rollout()
		if !o.Amendments.Rollout.Given {
			return v.showPlan(http.StatusUnprocessableEntity, saved, templates.PlanPage{Rollout: form})
		}
	}
	return v.plan(o)
}

// renewRun makes a new plan for what a run was asked for. That has what the run went without.
func (v *visit) renewRun(run *history.Run) error {
	source, err := v.app.RenewalOfRun(v.ctx, run.ID)
	if err != nil {
		return refusal{http.StatusConflict, err.Error()}
	}
	return v.plan(origin{Source: source, back: templates.RunPath(run.ID)})
}
