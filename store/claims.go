package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Claim makes a run alive and the only one to have its plan's objects, until Release or the death
// of the process. Run locks are taken and removed only within a transaction, so never at once.
func (s *Store) Claim(ctx context.Context, run *history.Run) error {
	var lock *flock.Flock
	err := s.transact(ctx, func(tx *transaction) (err error) {
		if err := checkIsNext(tx, run); err != nil {
			return err
		}
		if err := s.dropDeadClaims(tx); err != nil {
			return err
		}
		// A run that waits for its window keeps nobody from its objects. It checks them again when that starts.
		objects := []core.Ref{{Kind: core.KindRun, Name: string(run.ID)}}
		if run.Status != history.RunWaiting {
			objects = append(objects, objectsOf(run.Plan)...)
		}
		if err := insertClaims(tx, run, objects); err != nil {
			return err
		}
		lock, err = s.lock(run.ID)
		return err
	})
	if err != nil && lock != nil {
		return errors.Join(err, lock.Close())
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.alive[run.ID] = lock
	}
	return err
}

// ClaimObjects is for a run that was claimed while it was waiting, and so has not taken its objects yet.
func (s *Store) ClaimObjects(ctx context.Context, run *history.Run) error {
	return s.transact(ctx, func(tx *transaction) error {
		return cmp.Or(s.dropDeadClaims(tx), insertClaims(tx, run, objectsOf(run.Plan)))
	})
}

// checkIsNext refuses a plan that has had a run, and a resume that someone else was quicker with.
func checkIsNext(tx *transaction, run *history.Run) error {
	var earlier core.RunID
	var attempts int
	err := tx.row(`SELECT id, (SELECT count(*) FROM attempts WHERE run_id = id) FROM runs WHERE plan_id = ?`,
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

// checkNoneAlive refuses while any run is going.
func (s *Store) checkNoneAlive(ctx context.Context, db *sql.DB) error {
	holders, err := selectAll(ctx, db, scanOne[core.RunID], selectHolders)
	for _, holder := range holders {
		if alive, _, _ := s.isAlive(holder); alive {
			return fmt.Errorf("run %s of an older oneplan is still going, and the file cannot be upgraded under it; "+
				"try again when it has ended", holder)
		}
	}
	return err
}

func (s *Store) dropDeadClaims(tx *transaction) error {
	holders, err := selectAll(tx.ctx, tx.tx, scanOne[core.RunID], selectHolders)
	for _, holder := range holders {
		alive, path, err := s.isAlive(holder)
		if err != nil {
			return err
		}
		if !alive {
			tx.exec(`DELETE FROM claims WHERE run_id = ?`, holder)
			_ = os.Remove(path) // it may be gone, or a colleague's; it holds nothing either way
		}
	}
	return err
}

func objectsOf(plan *plan.Plan) (objects []core.Ref) {
	// A run and its undo exclude each other, whatever objects they have.
	if plan.Undoes != "" {
		objects = append(objects, core.Ref{Kind: core.KindRun, Name: string(plan.Undoes)})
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
		err := tx.row(`SELECT run_id, user, origin, at FROM claims WHERE cloud = ? AND object = ?`, cloud,
			object.Key()).
			Scan(&held.Run, &held.By.User, &held.By.From, moment{&held.By.At})
		if err == nil {
			return &held
		}
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		tx.exec(`INSERT INTO claims (cloud, object, run_id, user, origin, at) VALUES (?, ?, ?, ?, ?, ?)`,
			cloud, object.Key(), run.ID, actor.User, actor.From, micros(actor.At))
	}
	return nil
}

// Release gives up a claim. Even if that cannot be written down, the run holds nothing afterwards.
func (s *Store) Release(ctx context.Context, run core.RunID) error {
	s.mu.Lock()
	lock := s.alive[run]
	delete(s.alive, run)
	s.mu.Unlock()
	defer lock.Close()
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`DELETE FROM claims WHERE run_id = ?`, run)
		_ = os.Remove(lock.Path()) // one that stays holds nothing once it is closed
		return lock.Close()
	})
}

// isAlive reports whether some process holds a run's lock, and where that is.
func (s *Store) isAlive(run core.RunID) (alive bool, path string, err error) {
	path, err = s.lockPath(run)
	if err != nil {
		return false, "", err
	}
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, path, nil
	}
	return !free, path, err
}

// lockPath gives the place of a run's lock, beside the history.
func (s *Store) lockPath(run core.RunID) (string, error) {
	path, err := filepath.EvalSymlinks(s.path)
	return path + "-" + string(run) + ".lock", err
}

// lock takes a run's lock, and makes it as open to others as the history is, whatever the umask.
func (s *Store) lock(run core.RunID) (*flock.Flock, error) {
	path, err := s.lockPath(run)
	history, noHistory := os.Stat(s.path)
	if err := cmp.Or(err, noHistory); err != nil {
		return nil, err
	}
	// Read access is all that a lock needs.
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	_ = os.Chmod(path, history.Mode().Perm()) // refused for one that another's dead run has left, which is open already
	return lock, nil
}
