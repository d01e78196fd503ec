package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"oneplan/core"
)

func fromMicros(n sql.NullInt64) time.Time {
	if !n.Valid {
		return time.Time{}
	}
	return time.UnixMicro(n.Int64).UTC()
}

// Runs gives the selected runs, newest first. One whose process has died shows as interrupted.
func (s *Store) Runs(ctx context.Context, filter core.RunFilter) (runs []*core.Run, err error) {
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = s.with(ctx, func(db *sql.DB) error {
		runs, err = selectRuns(ctx, db, filter)
		for _, run := range runs {
			if err == nil && run.Status == core.RunRunning {
				err = s.checkAlive(ctx, db, run)
			}
			if err == nil {
				err = loadJournal(ctx, db, run)
			}
		}
		return err
	})
	return runs, err
}

func selectRuns(ctx context.Context, db *sql.DB, filter core.RunFilter) (runs []*core.Run, err error) {
	const noLimit = -1
	rows, err := db.QueryContext(ctx, `
		SELECT runs.id, user, status, started, finished, body FROM runs JOIN plans ON plans.id = plan_id
		WHERE substr(runs.id, 1, length(?1)) = ?1
		  AND (?2 = '' OR plan_id IN (SELECT plan_id FROM plan_objects WHERE kind = ?2 AND ?3 IN ('', name)))
		ORDER BY seq DESC LIMIT ?4`, filter.IDPrefix, filter.Kind, filter.Name, cmp.Or(filter.Limit, noLimit))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var started, finished sql.NullInt64
		var body []byte
		run := &core.Run{Results: map[core.StepID]core.StepResult{}}
		if err := rows.Scan(&run.ID, &run.User, &run.Status, &started, &finished, &body); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(body, &run.Plan); err != nil {
			return nil, err
		}
		run.Started, run.Finished = fromMicros(started), fromMicros(finished)
		runs = append(runs, run)
	}
	return runs, rows.Err()
}

func loadJournal(ctx context.Context, db *sql.DB, run *core.Run) error {
	rows, err := db.QueryContext(ctx, `SELECT step, status, started, finished, message, warning FROM journal WHERE run_id = ? ORDER BY seq`, run.ID)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var result core.StepResult
		var started, finished sql.NullInt64
		if err := rows.Scan(&result.Step, &result.Status, &started, &finished, &result.Message, &result.Warning); err != nil {
			return err
		}
		result.Started, result.Finished = fromMicros(started), fromMicros(finished)
		if result.Status == core.StepStarted && run.Status == core.RunInterrupted {
			result.Status = core.StepUnknown
		}
		run.Results[result.Step] = result
	}
	return rows.Err()
}

// checkAlive marks a run as interrupted if nobody holds its lock.
func (s *Store) checkAlive(ctx context.Context, db *sql.DB, run *core.Run) error {
	held, err := s.lock(string(run.ID))
	if err != nil {
		return err
	}
	probe := flock.New(held.Path(), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	if free, err := probe.TryRLock(); !errors.Is(err, fs.ErrNotExist) && (err != nil || !free) {
		return err
	}
	// It may have finished since it was selected.
	var finished sql.NullInt64
	err = db.QueryRowContext(ctx, `SELECT status, finished FROM runs WHERE id = ?`, run.ID).Scan(&run.Status, &finished)
	if run.Finished = fromMicros(finished); run.Status == core.RunRunning {
		run.Status = core.RunInterrupted
	}
	return err
}
