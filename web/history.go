package web

import (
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
	"oneplan/core/kinds"
	"oneplan/core/preview"
	"oneplan/web/templates"
)

const runsPerPage = 25

func (v *visit) history() (err error) {
	page := templates.HistoryPage{Paging: v.paging(templates.Uncounted, runsPerPage)}
	filter := history.RunFilter{
		User:       strings.TrimSpace(v.value("person")),
		Object:     strings.TrimSpace(v.value("object")),
		Unfinished: v.value("show") == "unfinished",
		Excerpts:   true,
		Offset:     page.Paging.Offset(),
		Limit:      runsPerPage + 1,
	}
	kind, name, _ := strings.Cut(strings.Replace(filter.Object, " ", "/", 1), "/")
	if strings.ContainsAny(filter.Object, " /") && kinds.Of(core.Kind(kind)) != nil {
		filter.Kind = core.Kind(kind)
		filter.Object = name
	}
	day := func(name string, later int) time.Time {
		date, err := time.ParseInLocation(time.DateOnly, v.value(name), time.Local)
		if err == nil {
			return date.AddDate(0, 0, later)
		}
		if v.value(name) != "" {
			page.Problem = "A date is written as 2026-01-31."
		}
		return time.Time{}
	}
	filter.Since = day("from", 0)
	filter.Before = day("to", 1)
	if page.Problem == "" {
		page.Runs, err = v.app.Runs(v.ctx, filter)
		if err != nil {
			return err
		}
	}
	if page.Prunings, err = v.app.Prunings(v.ctx); err != nil {
		return err
	}
	page.Runs = templates.Trim(page.Runs, &page.Paging)
	return v.render(http.StatusOK, templates.History(v.frame(), page))
}

func onRun(h func(*visit, *history.Run) error) handler {
	return func(v *visit) error {
		run, err := app.RunOf(v.ctx, v.app, core.RunID(chi.URLParam(v.r, "run")))
		if err != nil {
			return err
		}
		return h(v, run)
	}
}

// runPage is drawn from the journal, so it follows a run of any front end.
func (v *visit) runPage(run *history.Run) (err error) {
	page := templates.RunPage{Run: run, Paging: v.paging(len(run.Plan.Changes), entriesPerPage)}
	page.Batches = preview.Batches(run, time.Now())
	page.TimeLeft = preview.TimeLeft(run, app.DefaultParallelism)
	page.Changes = templates.PageOf(preview.ByUrgency(run), page.Paging)
	progress, err := v.app.Progress(v.ctx, run.ID, app.LastMark)
	if err != nil {
		return err
	}
	page.States = progress.States
	page.Cancelled = run.LastAttempt().IsToldToCancel()
	page.SavedPlan, err = app.SavedPlan(v.ctx, v.app, run.Plan.ID)
	if err != nil && !errors.Is(err, core.ErrAbsent) {
		return err
	}
	if page.SavedPlan != nil && page.SavedPlan.Run != run.ID {
		page.SavedPlan = nil
	}
	page.Namesakes, err = app.Namesakes(v.ctx, v.app, run, (*history.Run).CanDestroy)
	if err != nil {
		return err
	}
	page.Undos, err = v.app.Runs(v.ctx, history.RunFilter{Undoes: run.ID})
	if err != nil {
		return err
	}
	isLive := func(other *history.Run) bool { return other.Status.IsLive() }
	page.GoesOn = isLive(run) || !progress.IsOver && progress.Next == "" || slices.ContainsFunc(page.Undos, isLive)
	return v.render(http.StatusOK, templates.Run(v.frame(), page))
}

// cancelRun takes a click that comes after the run's end for no error.
func (v *visit) cancelRun(run *history.Run) error {
	if !run.Status.IsLive() {
		return v.redirect(templates.RunPath(run.ID))
	}
	return signalling(history.SignalCancel)(v, run)
}

func signalling(signal history.SignalKind) func(*visit, *history.Run) error {
	return func(v *visit, run *history.Run) error {
		err := v.app.Signal(v.ctx, run.ID, signal)
		if _, isTooLate := errors.AsType[app.SignalError](err); isTooLate {
			return refusal{http.StatusConflict, err.Error()}
		}
		if err != nil {
			return err
		}
		v.server.rows.outdate(browse.Problems)
		v.server.Log.Info("run told to "+string(signal), "user", v.site.Caller.Name, "run", run.ID)
		return v.redirect(templates.RunPath(run.ID))
	}
}

func (v *visit) planUndo(run *history.Run) error {
	title := msgUndoOfRun.With(run.ID)
	return v.plan(origin{Source: app.Source{Undo: run.ID}, title: title, back: templates.RunPath(run.ID)})
}

// planDestruction is for one run or, if the form asks for that, for all of its name.
func (v *visit) planDestruction(run *history.Run) error {
	o := origin{
		Source: app.Source{Destroy: []core.RunID{run.ID}},
		title:  msgDestructionOfRun.With(run.ID),
		back:   templates.RunPath(run.ID),
	}
	if v.r.URL.Query().Has("all") {
		others, err := app.Namesakes(v.ctx, v.app, run, (*history.Run).CanDestroy)
		if err != nil {
			return err
		}
		o.Destroy = append(o.Destroy, others...)
		o.title = msgDestructionOfRuns.With(run.Name)
	}
	return v.plan(o)
}

var (
	msgDestructionOfRuns = core.DefineMessage("web.destruction-of-runs", "Deletion of what the runs called %s created")
	msgUndoOfRun         = core.DefineMessage("web.undo-of-run", "Undo of run %s")
	msgDestructionOfRun  = core.DefineMessage("web.destruction-of-run", "Deletion of what run %s created")
)
