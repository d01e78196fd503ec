package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"time"

	"oneplan/core"
)

func micros(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMicro(), Valid: !t.IsZero()}
}

// Begin records a run with its plan, and marks it as alive until Finish or the death of the process.
func (s *Store) Begin(ctx context.Context, run *core.Run) error {
	return s.with(ctx, func(db *sql.DB) error {
		lock, err := s.lock(string(run.ID))
		if err == nil {
			err = lock.Lock()
		}
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.alive[run.ID] = lock
		s.mu.Unlock()
		if err := insertRun(ctx, db, run); err != nil {
			return errors.Join(err, s.release(run.ID))
		}
		return nil
	})
}

func insertRun(ctx context.Context, db *sql.DB, run *core.Run) error {
	body, err := json.Marshal(run.Plan)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	var used bool
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM runs WHERE plan_id = ?`, run.Plan.ID).Scan(&used); err != nil {
		return err
	}
	if used {
		return core.ErrPlanUsed
	}
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, query, args...)
		}
	}
	exec(`INSERT INTO plans (id, body) VALUES (?, ?)`, run.Plan.ID, string(body))
	for _, change := range run.Plan.Changes {
		exec(`INSERT OR IGNORE INTO plan_objects (plan_id, kind, name) VALUES (?, ?, ?)`, run.Plan.ID, change.Object.Kind, change.Object.Name)
	}
	exec(`INSERT INTO runs (id, plan_id, user, status, started) VALUES (?, ?, ?, ?, ?)`, run.ID, run.Plan.ID, run.User, run.Status, micros(run.Started))
	if err != nil {
		return err
	}
	return tx.Commit()
}

// Record adds to a run's journal. The entry is on disk when it returns.
func (s *Store) Record(ctx context.Context, run core.RunID, result core.StepResult) error {
	return s.with(ctx, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `INSERT INTO journal (run_id, step, status, started, finished, message, warning) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			run, result.Step, result.Status, micros(result.Started), micros(result.Finished), result.Message, result.Warning)
		return err
	})
}

// Finish records how a run ended.
func (s *Store) Finish(ctx context.Context, run *core.Run) error {
	return s.with(ctx, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `UPDATE runs SET status = ?, finished = ? WHERE id = ?`, run.Status, micros(run.Finished), run.ID)
		return errors.Join(err, s.release(run.ID))
	})
}

func (s *Store) release(run core.RunID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	lock := s.alive[run]
	delete(s.alive, run)
	return errors.Join(os.Remove(lock.Path()), lock.Close())
}
