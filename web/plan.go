package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/engine"
	"oneplan/core/planfile"
	"oneplan/core/preview"
	"oneplan/web/templates"
)

const (
	entriesPerPage = 100
	// checkedWhenOpened is the most objects that are read to show a plan. A larger one is checked when it is applied.
	checkedWhenOpened = 200
	checkPatience     = 5 * time.Second
)

func (v *visit) plans() error { return v.showPlans(http.StatusOK, "") }

func (v *visit) showPlans(status int, problem string) (err error) {
	page := templates.PlansPage{Paging: v.paging(templates.Uncounted, rowsPerPage), WaitingOnly: v.value("show") == "waiting", UploadProblem: problem}
	filter := core.SavedPlanFilter{Waiting: page.WaitingOnly, Offset: page.Paging.Offset(), Limit: rowsPerPage + 1}
	if page.SavedPlans, err = v.server.Engine.SavedPlans(v.ctx, v.cloud, filter); err != nil {
		return err
	}
	page.SavedPlans = templates.Trim(page.SavedPlans, &page.Paging)
	return v.render(status, templates.Plans(v.frame(), page))
}

func onSavedPlan(h func(*visit, *core.SavedPlan) error) handler {
	return func(v *visit) error {
		saved, err := v.server.Engine.SavedPlan(v.ctx, v.cloud, core.PlanID(chi.URLParam(v.r, "plan")))
		if err != nil {
			return err
		}
		// The saved plan has no secrets; the session that made it still has them.
		if o := v.originOf(saved); o != nil {
			saved.Plan = o.plan
		}
		return h(v, saved)
	}
}

// changesOf gives the requested page of a plan's preview, with what is blocked first.
func (v *visit) changesOf(plan *core.Plan) templates.Changes {
	changes := templates.Changes{Preview: preview.Of(plan), Search: v.value("q"), Each: v.value("each") != "", CanSkip: browse.CanSkip(plan)}
	entries := slices.Clone(changes.Preview.Entries)
	if grouped := changes.Preview.Grouped().Entries; len(grouped) < len(entries) && changes.Search == "" {
		if changes.HasGroups = true; !changes.Each {
			entries = grouped
		}
	}
	if search := strings.ToLower(changes.Search); search != "" {
		entries = slices.DeleteFunc(entries, func(e preview.Entry) bool {
			return !strings.Contains(strings.ToLower(e.Text(preview.Unpainted)), search)
		})
	}
	preview.BlockedFirst(entries)
	changes.Paging = v.paging(len(entries), entriesPerPage)
	changes.Entries = templates.PageOf(entries, changes.Paging)
	return changes
}

func (v *visit) planPage(saved *core.SavedPlan) error {
	return v.showPlan(http.StatusOK, saved, templates.PlanPage{})
}

// showPlan fills in a page that has only what was typed, and what is wrong with that.
func (v *visit) showPlan(status int, saved *core.SavedPlan, page templates.PlanPage) (err error) {
	e, shown := v.server.Engine, saved.Plan
	v.r.URL.Path, page.SavedPlan, page.Required = templates.PlanPath(saved.ID), saved, e.Reviews == engine.ReviewsRequired
	brief, stop := context.WithTimeout(v.ctx, checkPatience)
	defer stop()
	if saved.Run != "" {
		if page.Run, err = v.findRun(v.ctx, saved.Run); err != nil {
			return err
		}
	} else if saved.Runnable && !saved.Has(core.Rejected) && len(shown.Changes) <= checkedWhenOpened && v.outage() == nil {
		switch proposal, err := e.Offer(brief, v.cloud, saved); {
		case errors.Is(err, core.ErrUnauthenticated):
			return err
		case brief.Err() != nil:
		case err != nil:
			page.Problem = problemOf(err)
			v.noteContact(err)
		default:
			shown = proposal.Plan
		}
	}
	page.Changes = v.changesOf(shown)
	_, page.Changes.CanRenew = v.sourceOf(saved)
	page.Changes.Path, page.Changes.ConsentForAll = templates.PlanPath(saved.ID), saved.Plan.Undoes != ""
	if page.Rollout == nil && page.Changes.CanRenew && page.Run == nil && browse.CanPace(saved.Plan) {
		page.Rollout = browse.RolloutForm(saved.Plan.Rollout)
	}
	page.HasSecrets = slices.ContainsFunc(saved.Plan.Changes, core.Change.HasSecrets)
	heldBack := e.MayApply(saved)
	problem := page.Confirm.Problem
	page.Confirm = v.confirmation(engine.Propose(shown), saved.Digest, heldBack)
	page.Confirm.Problem = problem
	// Once it has run, a review is of use only to let the run be resumed.
	if !v.server.ReadOnly && (page.Run == nil || heldBack != nil && !page.Run.Succeeded()) {
		page.May = func(decision core.Decision) bool {
			return engine.MayDecide(v.site.Caller, saved, decision) == nil && (page.Problem == nil || page.Problem.Drifts == nil || decision == core.Rejected)
		}
	}
	return v.render(status, templates.Plan(v.frame(), page))
}

func (v *visit) decide(saved *core.SavedPlan) error {
	decision, comment := core.Decision(v.value("decision")), core.Scrubber(saved.Plan.Secrets()).Replace(v.value("comment"))
	err := v.server.Engine.Decide(v.ctx, v.cloud, saved.ID, v.value("digest"), decision, comment)
	if _, byReview := errors.AsType[engine.ReviewError](err); byReview {
		return v.showPlan(http.StatusForbidden, saved, templates.PlanPage{Comment: comment, ReviewProblem: sentence(err.Error())})
	}
	if err != nil {
		return err
	}
	v.server.Log.Info("plan "+string(decision), "user", v.site.Caller.Name, "plan", saved.ID, "digest", saved.Digest)
	// What is under review should not slip into the author's next plan.
	if o := v.originOf(saved); decision == core.Submitted && o != nil && o.staged != nil {
		v.session.with(func(state *state) {
			browse.DropPlanned(&state.draft, o.staged)
			clear(state.selected)
		})
	}
	return v.redirect(templates.PlanPath(saved.ID))
}

func (v *visit) download(saved *core.SavedPlan) (err error) {
	var data bytes.Buffer
	var mediaType string
	shown, facts, format := preview.Of(saved.Plan).Grouped(), preview.PlanFacts(saved.Plan, saved.Digest), chi.URLParam(v.r, "format")
	switch {
	case format == "md":
		mediaType = "text/markdown"
		data.WriteString(shown.Markdown(facts))
	case format == "html":
		mediaType, err = "text/html", shown.HTML(&data, facts)
	case format != "json":
		return core.ErrAbsent
	case saved.Plan.Blocked():
		return refusal{http.StatusConflict, "a blocked plan cannot be a plan file"}
	default:
		var encoded []byte
		encoded, err = planfile.Encode(saved.Plan)
		mediaType = "application/json"
		data.Write(encoded)
	}
	if err != nil {
		return err
	}
	return v.attach("plan-"+templates.ShortDigest(saved.Digest)+"."+format, mediaType, data.Bytes())
}
