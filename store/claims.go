package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Claim makes a run alive and the only one to have its plan's objects, until Release or the death
// of the process. Run locks are taken and removed only within a transaction, so never at once.
func (s *Store) Claim(ctx context.Context, run *history.Run) error {
	isTaken := false
	err := s.transact(ctx, func(tx *transaction) (err error) {
		if err := checkIsNext(tx, run); err != nil {
			return err
		}
		if err := s.dropDeadClaims(tx); err != nil {
			return err
		}
		// A run that waits for its window keeps nobody from its objects. It checks them again when that starts.
		objects := []core.Ref{runAsObject(run.ID)}
		if run.Status != history.RunWaiting {
			objects = append(objects, objectsOf(run.Plan)...)
		}
		if err := insertClaims(tx, run, objects); err != nil {
			return err
		}
		isTaken = true
		return s.backend.take(tx, string(run.ID))
	})
	if err != nil && isTaken {
		s.backend.release(nil, string(run.ID))
	}
	return err
}

// Reclaim takes over a run whose attempt is in a server's queue. That has kept its objects.
func (s *Store) Reclaim(ctx context.Context, run core.RunID) error {
	return s.transact(ctx, func(tx *transaction) error {
		var login string
		err := tx.row(`SELECT login FROM attempts JOIN queue ON queue.id = attempts.queue WHERE run_id = ? AND status
			= ?`,
			run, history.RunRunning).Scan(&login)
		if err != nil {
			return err
		}
		if s.backend.check(tx, loginLease(login)); tx.err != nil {
			return tx.err
		}
		return s.backend.take(tx, string(run))
	})
}

// ClaimObjects is for a run that was claimed while it was waiting, and so has not taken its objects yet.
func (s *Store) ClaimObjects(ctx context.Context, run *history.Run) error {
	return s.transactAs(ctx, string(run.ID), func(tx *transaction) error {
		tx.exec(`DELETE FROM claims WHERE run_id = ? AND object != ?`, run.ID, runAsObject(run.ID).Key())
		return cmp.Or(s.dropDeadClaims(tx), insertClaims(tx, run, objectsOf(run.Plan)))
	})
}

// checkIsNext refuses a plan that has had a run, and a resume that someone else was quicker with.
func checkIsNext(tx *transaction, run *history.Run) error {
	var earlier core.RunID
	var attempts int
	err := tx.row(`SELECT id, (SELECT count(*) FROM attempts WHERE run_id = id) FROM runs WHERE plan_id = ?1
		UNION ALL SELECT run_id, -1 FROM used_plans WHERE id = ?1`,
		run.Plan.ID).Scan(&earlier, &attempts)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case earlier != run.ID:
		return &history.PlanUsedError{Run: earlier}
	case attempts != len(run.Attempts)-1:
		return fmt.Errorf("run %s has been resumed meanwhile", run.ID)
	}
	return nil
}

const selectHolders = `SELECT DISTINCT run_id FROM claims`

// selectQueued gives the runs that are in a server's queue. They keep their objects while no process has them.
const selectQueued = `SELECT run_id FROM attempts WHERE queue IN (SELECT id FROM queue WHERE ended IS NULL)
	AND status = 'running'`

func (s *Store) dropDeadClaims(tx *transaction) error {
	holders, err := selectAll(tx.ctx, tx, scanOne[string], selectHolders+` WHERE run_id NOT IN (`+selectQueued+`)`)
	for _, holder := range holders {
		alive, err := s.backend.isTaken(tx.ctx, tx, holder)
		if err != nil {
			return err
		}
		if !alive {
			tx.exec(`DELETE FROM claims WHERE run_id = ?`, holder)
			s.backend.release(tx, holder)
		}
	}
	return err
}

func runAsObject(run core.RunID) core.Ref { return core.Ref{Kind: core.KindRun, Name: string(run)} }

func objectsOf(plan *plan.Plan) (objects []core.Ref) {
	// A run and its undo exclude each other, whatever objects they have.
	if plan.Undoes != "" {
		objects = append(objects, runAsObject(plan.Undoes))
	}
	for _, change := range plan.Changes {
		objects = append(objects, change.Object)
	}
	return objects
}

func insertClaims(tx *transaction, run *history.Run, objects []core.Ref) error {
	plan := run.Plan
	actor := run.LastAttempt().By
	for _, object := range objects {
		held := history.HeldError{Object: object}
		// A claim holds in the whole federation, and its key has the zone where that matters.
		cloud := cmp.Or(run.Federation, plan.Cloud)
		err := tx.row(`SELECT run_id, "user", origin, at FROM claims WHERE cloud = ? AND object = ?`, cloud,
			object.Key()).
			Scan(&held.Run, &held.By.User, &held.By.From, moment{&held.By.At})
		if err == nil {
			return &held
		}
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		tx.exec(`INSERT INTO claims (cloud, object, run_id, "user", origin, at) VALUES (?, ?, ?, ?, ?, ?)`,
			cloud, object.Key(), run.ID, actor.User, actor.From, micros(actor.At))
	}
	return nil
}

// Release gives up a claim. Even if that cannot be written down, this process holds nothing afterwards.
func (s *Store) Release(ctx context.Context, run core.RunID) error {
	err := s.transactAs(ctx, string(run), func(tx *transaction) error {
		tx.exec(`DELETE FROM claims WHERE run_id = ? AND run_id NOT IN (`+selectQueued+`)`, run)
		s.backend.release(tx, string(run))
		return nil
	})
	if err != nil {
		s.backend.release(nil, string(run))
		return err
	}
	return s.settle(ctx)
}

func (s *Store) settle(ctx context.Context) error {
	return s.with(ctx, func(db *database) error { return s.backend.settle(ctx, db) })
}
