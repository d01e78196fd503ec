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
	// checkedOnSight is the most objects that are read to show a plan. A larger one is checked when it is applied.
	checkedOnSight = 200
	checkPatience  = 5 * time.Second
)

func (v *visit) plans() error { return v.showPlans(http.StatusOK, "") }

func (v *visit) showPlans(status int, problem string) (err error) {
	page := templates.PlansPage{Paging: v.paging(templates.Uncounted, rowsPerPage), WaitingOnly: v.value("show") == "waiting", UploadProblem: problem}
	filter := core.FilingFilter{Waiting: page.WaitingOnly, Offset: page.Paging.Offset(), Limit: rowsPerPage + 1}
	if page.Filings, err = v.server.Engine.Filings(v.ctx, v.cloud, filter); err != nil {
		return err
	}
	page.Filings = templates.Trim(page.Filings, &page.Paging)
	return v.render(status, templates.Plans(v.frame(), page))
}

func onFiling(h func(*visit, *core.Filing) error) handler {
	return func(v *visit) error {
		filing, err := v.server.Engine.Filing(v.ctx, v.cloud, core.PlanID(chi.URLParam(v.r, "plan")))
		if err != nil {
			return err
		}
		// The filed plan has no secrets; the session that made it still has them.
		if o := v.originOf(filing); o != nil {
			filing.Plan = o.plan
		}
		return h(v, filing)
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

func (v *visit) planPage(filing *core.Filing) error {
	return v.showPlan(http.StatusOK, filing, templates.PlanPage{})
}

// showPlan fills in a page that has only what was typed, and what is wrong with that.
func (v *visit) showPlan(status int, filing *core.Filing, page templates.PlanPage) (err error) {
	e, shown := v.server.Engine, filing.Plan
	v.r.URL.Path, page.Filing, page.Required = templates.PlanPath(filing.ID), filing, e.Reviews == engine.ReviewsRequired
	brief, stop := context.WithTimeout(v.ctx, checkPatience)
	defer stop()
	if filing.Run != "" {
		if page.Run, err = v.findRun(v.ctx, filing.Run); err != nil {
			return err
		}
	} else if filing.Runnable && !filing.Has(core.Rejected) && len(shown.Changes) <= checkedOnSight && v.outage() == nil {
		switch proposal, err := e.Offer(brief, v.cloud, filing); {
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
	_, page.Changes.CanRenew = v.sourceOf(filing)
	page.Changes.Path, page.Changes.ConsentForAll = templates.PlanPath(filing.ID), filing.Plan.Undoes != ""
	if page.Rollout == nil && page.Changes.CanRenew && page.Run == nil && browse.CanPace(filing.Plan) {
		page.Rollout = browse.RolloutForm(filing.Plan.Rollout)
	}
	page.HasSecrets = slices.ContainsFunc(filing.Plan.Changes, core.Change.HasSecrets)
	heldBack := e.MayApply(filing)
	problem := page.Confirm.Problem
	page.Confirm = v.confirmation(engine.Propose(shown), filing.Digest, heldBack)
	page.Confirm.Problem = problem
	// Once it has run, a review is of use only to let the run be resumed.
	if !v.server.ReadOnly && (page.Run == nil || heldBack != nil && !page.Run.Succeeded()) {
		page.May = func(decision core.Decision) bool {
			return engine.MayDecide(v.site.Caller, filing, decision) == nil && (page.Problem == nil || page.Problem.Drifts == nil || decision == core.Rejected)
		}
	}
	return v.render(status, templates.Plan(v.frame(), page))
}

func (v *visit) decide(filing *core.Filing) error {
	decision, comment := core.Decision(v.value("decision")), core.Scrubber(filing.Plan.Secrets()).Replace(v.value("comment"))
	err := v.server.Engine.Decide(v.ctx, v.cloud, filing.ID, v.value("digest"), decision, comment)
	if _, byReview := errors.AsType[engine.ReviewError](err); byReview {
		return v.showPlan(http.StatusForbidden, filing, templates.PlanPage{Comment: comment, ReviewProblem: sentence(err.Error())})
	}
	if err != nil {
		return err
	}
	v.server.Log.Info("plan "+string(decision), "user", v.site.Caller.Name, "plan", filing.ID, "digest", filing.Digest)
	// What is under review should not slip into the author's next plan.
	if o := v.originOf(filing); decision == core.Submitted && o != nil && o.staged != nil {
		v.session.with(func(state *state) {
			browse.DropPlanned(&state.draft, o.staged)
			clear(state.selected)
		})
	}
	return v.redirect(templates.PlanPath(filing.ID))
}

func (v *visit) download(filing *core.Filing) (err error) {
	var data bytes.Buffer
	var mediaType string
	shown, facts, format := preview.Of(filing.Plan).Grouped(), preview.PlanFacts(filing.Plan, filing.Digest), chi.URLParam(v.r, "format")
	switch {
	case format == "md":
		mediaType = "text/markdown"
		data.WriteString(shown.Markdown(facts))
	case format == "html":
		mediaType, err = "text/html", shown.HTML(&data, facts)
	case format != "json":
		return core.ErrAbsent
	case filing.Plan.Blocked():
		return refusal{http.StatusConflict, "a blocked plan cannot be a plan file"}
	default:
		var encoded []byte
		encoded, err = planfile.Encode(filing.Plan)
		mediaType = "application/json"
		data.Write(encoded)
	}
	if err != nil {
		return err
	}
	return v.attach("plan-"+templates.ShortDigest(filing.Digest)+"."+format, mediaType, data.Bytes())
}
