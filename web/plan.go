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
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/plan"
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
	page := templates.PlansPage{
		Paging:        v.paging(templates.Uncounted, rowsPerPage),
		WaitingOnly:   v.value("show") == "waiting",
		UploadProblem: problem,
	}
	open, _, err := v.listing(browse.OpenPlans)
	if err != nil {
		return err
	}
	isStale := map[core.PlanID]bool{}
	for _, row := range open.rows {
		isStale[row.Saved.ID] = row.Saved.IsStale
	}
	filter := history.SavedPlanFilter{Open: page.WaitingOnly, Offset: page.Paging.Offset(), Limit: rowsPerPage + 1}
	page.SavedPlans, err = v.app.SavedPlans(v.ctx, filter)
	if err != nil {
		return err
	}
	page.SavedPlans = templates.Trim(page.SavedPlans, &page.Paging)
	page.SavedPlans = slices.DeleteFunc(page.SavedPlans, func(saved *history.SavedPlan) bool {
		saved.IsStale = isStale[saved.ID]
		return page.WaitingOnly && saved.ReviewStatus() != history.PlanWaiting
	})
	return v.render(status, templates.Plans(v.frame(), page))
}

func onSavedPlan(h func(*visit, *history.SavedPlan) error) handler {
	return func(v *visit) error {
		saved, err := app.SavedPlanWithSteps(v.ctx, v.app, core.PlanID(chi.URLParam(v.r, "plan")))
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
func (v *visit) changesOf(plan *plan.Plan) templates.Changes {
	changes := templates.Changes{
		Preview: preview.Of(plan),
		Search:  v.value("q"),
		Each:    v.value("each") != "",
		CanSkip: app.CanSkip(plan),
	}
	entries := slices.Clone(changes.Preview.Entries)
	if grouped := changes.Preview.Grouped().Entries; len(grouped) < len(entries) && changes.Search == "" {
		changes.HasGroups = true
		if !changes.Each {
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

func (v *visit) planPage(saved *history.SavedPlan) error {
	return v.showPlan(http.StatusOK, saved, templates.PlanPage{})
}

// showPlan fills in a page that has only what was typed, and what is wrong with that.
func (v *visit) showPlan(status int, saved *history.SavedPlan, page templates.PlanPage) (err error) {
	v.r.URL.Path = templates.PlanPath(saved.ID)
	page.SavedPlan = saved
	page.Required = v.app.Rules().RequiresReview || len(saved.Needs) > 0
	proposal := app.ProposalOf(saved)
	if saved.Run != "" {
		page.Run, err = app.RunOf(v.ctx, v.app, saved.Run)
		if errors.Is(err, core.ErrAbsent) {
			// An approver sees the plan, and not its run.
			err = nil
		}
	} else if rechecked, problem := v.recheck(saved); rechecked != nil {
		proposal = rechecked
	} else if errors.Is(problem, core.ErrUnauthenticated) {
		err = problem
	} else if problem != nil {
		page.Problem = problemOf(problem)
	}
	if err != nil {
		return err
	}
	if why := v.takeRefusal(saved.ID); why != nil && page.Problem == nil {
		page.Problem = problemOf(why)
	}
	if page.Problem != nil && page.Problem.Drifts != nil {
		saved.IsStale = true
	}
	if saved.Run == "" && page.Problem == nil && saved.Runnable && !saved.IsClosed() && v.outage() == nil {
		page.RoomForecast = v.forecastOf(proposal)
	}
	page.Changes = v.changesOf(proposal.Plan)
	page.Changes.Path = templates.PlanPath(saved.ID)
	page.Changes.ConsentForAll = saved.Plan.Undoes != ""
	_, whyNot := v.renewalOf(saved)
	page.Changes.CanRenew = whyNot == nil
	if whyNot != nil {
		page.NoRenewal = sentence(whyNot.Error())
	}
	if page.Rollout == nil && page.Changes.CanRenew && saved.Run == "" && app.CanPace(saved.Plan) {
		page.Rollout = browse.RolloutForm(saved.Plan.Rollout)
	}
	if page.Window == nil && page.Changes.CanRenew && saved.Run == "" && (saved.Runnable || saved.HasExpired()) {
		page.Window = browse.WindowForm(saved.Plan.Window)
	}
	page.HasSecrets = app.LeavesSecretsOpen(saved)

	_, heldBack := v.app.MayApply(v.ctx, proposal, plan.Window{})
	wrongAnswer := page.Confirm.Problem
	page.Confirm = v.confirmationForm(proposal, saved.Digest, heldBack)
	page.Confirm.Problem = wrongAnswer
	hasSucceeded := saved.Outcome.Status == history.RunSucceeded
	// Once its run has written, a review is of use only to let the run be resumed.
	if !v.app.Rules().ReadOnly && (!saved.HasBegunToWrite() || heldBack != nil && !hasSucceeded) {
		page.May = func(decision history.Decision) bool {
			closes := decision == history.Rejected || decision == history.Withdrawn
			return app.MayDecide(v.site.Caller, saved, decision) == nil && (closes || !saved.IsStale)
		}
	}
	return v.render(status, templates.Plan(v.frame(), page))
}

// forecastOf gives none if that cannot be had in a moment: the page then only lacks a picture.
func (v *visit) forecastOf(proposal *app.Proposal) app.RoomForecast {
	const patience = time.Second
	brief, stop := context.WithTimeout(v.ctx, patience)
	defer stop()
	forecast, err := v.app.RoomForecastOf(brief, proposal)
	if err != nil {
		return app.RoomForecast{}
	}
	return forecast
}

// recheck gives neither a proposal nor a problem for a plan that cannot run, or cannot be checked in a moment.
func (v *visit) recheck(saved *history.SavedPlan) (*app.Proposal, error) {
	if !saved.Runnable || saved.IsClosed() || len(saved.Plan.Changes) > checkedWhenOpened || v.outage() != nil {
		return nil, nil
	}
	brief, stop := context.WithTimeout(v.ctx, checkPatience)
	defer stop()
	proposal, err := v.app.Recheck(brief, saved)
	if brief.Err() != nil {
		return nil, nil
	}
	v.noteContact(err)
	return proposal, err
}

func (v *visit) decide(saved *history.SavedPlan) error {
	decision := history.Decision(v.value("decision"))
	comment := core.Scrubber(saved.Plan.Secrets()).Replace(v.value("comment"))
	err := v.app.Decide(v.ctx, saved.ID, v.value("digest"), decision, comment)
	if _, byReview := errors.AsType[app.ReviewError](err); byReview {
		return v.showPlan(http.StatusForbidden, saved, templates.PlanPage{
			Comment:       comment,
			ReviewProblem: sentence(err.Error()),
		})
	}
	if err != nil {
		return err
	}
	v.server.rows.outdate(browse.OpenPlans)
	v.server.Log.Info("plan "+string(decision), "user", v.site.Caller.Name, "plan", saved.ID, "digest", saved.Digest)
	if o := v.originOf(saved); decision == history.Submitted && o != nil {
		v.dropPlanned(o.staged)
	}
	return v.redirect(templates.PlanPath(saved.ID))
}

func (v *visit) download(saved *history.SavedPlan) (err error) {
	var data bytes.Buffer
	var mediaType string
	shown := preview.Of(saved.Plan).Grouped()
	facts := preview.PlanFacts(saved.Plan, saved.Digest)
	format := chi.URLParam(v.r, "format")
	switch {
	case format == "md":
		mediaType = "text/markdown"
		data.WriteString(shown.Markdown(facts))
	case format == "html":
		mediaType = "text/html"
		err = shown.HTML(&data, facts)
	case format != "json":
		return core.ErrAbsent
	default:
		mediaType = "application/json"
		encoded, whyNot := app.ProposalOf(saved).PlanFile()
		if whyNot != nil {
			return refusal{http.StatusConflict, whyNot.Error()}
		}
		data.Write(encoded)
	}
	if err != nil {
		return err
	}
	return v.attach("plan-"+templates.ShortDigest(saved.Digest)+"."+format, mediaType, data.Bytes())
}
