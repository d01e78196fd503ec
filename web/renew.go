package web

import (
	"net/http"
	"slices"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/spec"
	"oneplan/web/templates"
)

// sourceOf gives an origin for a new plan to the same end. Only the steps of a plan without blockers tell all that was asked for.
func (v *visit) sourceOf(saved *core.SavedPlan) (o origin, ok bool) {
	switch own := v.originOf(saved); {
	case own != nil:
		o = *own
	case saved.Plan.Undoes != "":
		o = origin{title: saved.Title, undoes: saved.Plan.Undoes}
	case saved.Runnable:
		o = origin{title: saved.Title, intents: browse.LoadPlan(saved.Plan)}
	default:
		return o, false
	}
	o.back = templates.PlanPath(saved.ID)
	return o, true
}

// renew makes a new plan from the cloud as it is now, amended as the form says: with consent for
// some VMs or for all, without what is blocked, or with another rollout.
func (v *visit) renew(saved *core.SavedPlan) error {
	o, ok := v.sourceOf(saved)
	if !ok {
		return refusal{http.StatusConflict, "what this plan was made from is no longer at hand; stage or upload it again"}
	}
	named, vms := map[string]bool{}, map[core.Code][]core.Ref{}
	for _, key := range splitList(v.value("consent")) {
		named[key] = true
	}
	for _, finding := range saved.Plan.Findings {
		if _, asks := spec.Consents[finding.Code]; asks && (named["all"] || named[finding.Object.Key()]) {
			vms[finding.Code] = append(vms[finding.Code], finding.Object)
		}
	}
	for code, consenting := range vms {
		o.amended = o.amended.Consenting(code, consenting...)
	}
	o.amended.SkipBlocked = o.amended.SkipBlocked || v.r.PostForm.Has("skip")
	if slices.ContainsFunc(spec.RolloutKeys, func(key core.Key) bool { return v.r.PostForm.Has(string(key)) }) {
		form := browse.RolloutForm(nil)
		v.typeInto(form)
		if o.amended.Rollout = form.Rollout(); !o.amended.Rollout.Given {
			return v.showPlan(http.StatusUnprocessableEntity, saved, templates.PlanPage{Rollout: form})
		}
	}
	return v.plan(o)
}
