package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Upkeep is what looks after the history itself. Package store describes the methods.
type Upkeep interface {
	Backup(ctx context.Context, to io.Writer) error
	PruneRuns(ctx context.Context, cloud string, runs []*history.Run, record *history.Pruning) error
	Prunings(ctx context.Context, cloud string) ([]history.Pruning, error)
	Figures(ctx context.Context, cloud string) (history.Figures, error)
}

// adminSite refuses a caller who is no admin.
func (s Session) adminSite(ctx context.Context, job string) (core.Site, error) {
	site, err := s.Cloud.Site(ctx)
	if err == nil && !site.Caller.IsAdmin() {
		return site, fmt.Errorf("%w: only an admin can %s", core.ErrForbidden, job)
	}
	return site, err
}

// Backup writes the whole history as one SQLite file, while runs go on. Where others are hidden, it is for admins.
func (s Session) Backup(ctx context.Context, to io.Writer) error {
	if s.HidesOthers {
		if _, err := s.adminSite(ctx, "make a backup of the history"); err != nil {
			return err
		}
	}
	return s.store.Backup(ctx, to)
}

// Prunings gives the record of each PruneRuns, oldest first.
func (s Session) Prunings(ctx context.Context) ([]history.Pruning, error) {
	if !s.HidesOthers {
		return s.store.Prunings(ctx, "")
	}
	site, err := s.Cloud.Site(ctx)
	if err != nil || !site.Caller.IsAdmin() {
		return nil, err
	}
	return s.store.Prunings(ctx, site.Cloud)
}

// PruneRuns removes the cloud's runs that ended before a time and that nothing needs any more, and its old plans.
func (s Session) PruneRuns(ctx context.Context, before time.Time) (record history.Pruning, _ error) {
	if s.ReadOnly {
		return record, ErrReadOnly
	}
	site, err := s.adminSite(ctx, "prune the history")
	if err != nil {
		return record, err
	}
	runs, err := s.store.Runs(ctx, history.RunFilter{Cloud: site.Cloud})
	if err != nil {
		return record, err
	}
	isKept, err := s.neededAmong(ctx, runs, before)
	if err != nil {
		return record, err
	}
	runs = slices.DeleteFunc(runs, func(run *history.Run) bool { return isKept[run.ID] })
	record = history.Pruning{By: history.ActorOf(site.Caller, s.from()), Before: before.UTC()}
	err = s.store.PruneRuns(ctx, site.Cloud, runs, &record)
	return record, err
}

// neededAmong takes the runs newest first.
func (s Session) neededAmong(ctx context.Context, runs []*history.Run, before time.Time) (map[core.RunID]bool, error) {
	isKept := map[core.RunID]bool{}
	// An undo and whatever has made up for a run come after it, and so are decided after it.
	for _, run := range slices.Backward(runs) {
		isUnfinished := run.Status.IsLive() || !run.Status.WentWell() && !run.IsDismissed() &&
			(run.Undo() == nil || !run.Undo().Status.WentWell())
		ended := cmp.Or(run.Finished, run.LastAttempt().By.At)
		if isUnfinished {
			later, err := s.runsAfter(ctx, run)
			if err != nil {
				return nil, err
			}
			for _, other := range later {
				isKept[other.ID] = true
			}
			isKept[run.Plan.Undoes] = true
		}
		isKept[run.ID] = isKept[run.ID] || isUnfinished || !ended.Before(before) || s.hasMadeWhatExists(ctx, run)
		for _, undo := range run.Undos {
			isKept[undo.Run] = isKept[undo.Run] || isKept[run.ID]
		}
	}
	return isKept, ctx.Err()
}

// hasMadeWhatExists is true unless each object that a run may have created is known to be gone.
func (s Session) hasMadeWhatExists(ctx context.Context, run *history.Run) bool {
	return slices.ContainsFunc(run.Plan.Changes, func(change plan.Change) bool {
		if !change.Creates() || !run.WasSent(change.Steps[0]) {
			return false
		}
		made := run.Existing(change.Object)
		if made.ID == core.NoID {
			return true
		}
		object, err := s.Cloud.Read(ctx, made)
		return !errors.Is(err, core.ErrAbsent) && (err != nil || core.Exists(object))
	})
}

// Figures are counts for monitoring. They need no cloud, and name no object.
type Figures struct {
	history.Figures
	// Served, Unserved and Held count the runs in the queue.
	Served, Unserved, Held    int
	RunProblems, FailingTasks int
}

// Figures gives those of a cloud.
func (a *App) Figures(ctx context.Context, cloud string) (figures Figures, err error) {
	if figures.Figures, err = a.store.Figures(ctx, cloud); err != nil {
		return figures, err
	}
	entries, err := a.store.OpenEntries(ctx, cloud)
	for _, entry := range entries {
		switch {
		case entry.IsHeld:
			figures.Held++
		case entry.IsServed:
			figures.Served++
		default:
			figures.Unserved++
		}
	}
	problems, unreadRuns := a.problemsAmong(ctx, func(filter history.RunFilter) ([]*history.Run, error) {
		filter.Cloud = cloud
		return a.store.Runs(ctx, filter)
	})
	tasks, unreadTasks := a.store.FailingTasks(ctx, cloud)
	figures.RunProblems = len(problems)
	figures.FailingTasks = len(tasks)
	return figures, cmp.Or(err, unreadRuns, unreadTasks)
}
