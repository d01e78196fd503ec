package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Begin records the last attempt of a claimed run, new or resumed.
func (s *Store) Begin(ctx context.Context, run *history.Run) error {
	number := len(run.Attempts) - 1
	var plan storedPlan
	if number == 0 {
		if err := plan.encode(run.Plan); err != nil {
			return err
		}
	}
	return s.transactAs(ctx, string(run.ID), func(tx *transaction) error {
		if number == 0 {
			insertRun(tx, run, plan)
			if err := insertExcerpts(tx, run.Plan); err != nil {
				return err
			}
		} else {
			tx.exec(`UPDATE attempts SET status = CASE WHEN live_status = ? THEN ? ELSE ? END, why = ''
				WHERE run_id = ? AND status = ?`,
				history.RunWaiting, history.RunWaiting.After(history.MoveDie),
				history.RunRunning.After(history.MoveDie),
				run.ID, history.RunRunning)
			tx.exec(`UPDATE runs SET status = ? WHERE id = ?`, history.RunRunning, run.ID)
			tx.exec(`UPDATE plan_objects SET open = 1 WHERE plan_id = ?`, run.Plan.ID)
		}
		rememberSecretFields(tx, run)
		by := run.LastAttempt().By
		window := run.LastAttempt().Window
		tx.exec(`INSERT INTO attempts
(run_id, attempt, user_id, "user", origin, at, status, live_status, window_start, window_end, queue)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			run.ID, number, by.UserID, by.User, by.From, micros(by.At), history.RunRunning, run.Status,
			micros(window.At), micros(window.Until), run.LastAttempt().Queue)
		if entry := run.LastAttempt().Queue; entry != "" {
			s.checkEntry(tx, entry)
		}
		return nil
	})
}

func insertRun(tx *transaction, run *history.Run, stored storedPlan) {
	plan := run.Plan
	tx.exec(`INSERT INTO plans (id, cloud, digest, undoes, format, body, request) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		plan.ID, plan.Cloud, run.Digest, plan.Undoes, stored.format, stored.body, stored.request)
	for _, change := range plan.Changes {
		indexObject(tx, plan.ID, change.Object, true)
	}
	tx.exec(`INSERT INTO runs (id, plan_id, name, message, status) VALUES (?, ?, ?, ?, ?)`,
		run.ID, plan.ID, run.Name, run.Message, history.RunRunning)
}

func indexObject(tx *transaction, plan core.PlanID, object core.Ref, isOpen bool) {
	tx.exec(`INSERT INTO plan_objects (plan_id, kind, name, id, open) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (kind, name, id, plan_id) DO UPDATE SET open = plan_objects.open | excluded.open`,
		plan, object.Kind, object.Name, object.ID.String(), isOpen)
}

// batch is the journal's rows that go to disk together. err and lost may be read once done is closed.
type batch struct {
	rows map[core.RunID][][]any
	done chan struct{}
	err  error
	// lost holds the runs that this process no longer has. Their rows are not written.
	lost map[core.RunID]error
}

// Record adds to the last attempt of a run. What arrives while the disk is busy shares the next commit.
func (s *Store) Record(ctx context.Context, run core.RunID, result history.StepResult) error {
	row := []any{
		run, result.Step, result.Status, micros(result.Started), micros(result.Finished), result.Void,
		encodeMessage(result.Message), encodeMessage(result.Warning), result.Made, result.IsAssumed, result.Proof,
	}
	s.mu.Lock()
	isFirst := s.waiting == nil
	if isFirst {
		s.waiting = &batch{rows: map[core.RunID][][]any{}, done: make(chan struct{}), lost: map[core.RunID]error{}}
	}
	own := s.waiting
	own.rows[run] = append(own.rows[run], row)
	s.mu.Unlock()
	if isFirst {
		s.commit(context.WithoutCancel(ctx), own)
	}
	<-own.done
	return cmp.Or(own.err, own.lost[run])
}

func (s *Store) commit(ctx context.Context, b *batch) {
	defer close(b.done)
	s.committing.Lock()
	defer s.committing.Unlock()
	s.mu.Lock()
	s.waiting = nil
	s.mu.Unlock()
	b.err = s.transact(ctx, func(tx *transaction) error {
		for run, rows := range b.rows {
			if s.backend.check(tx, string(run)); errors.Is(tx.err, history.ErrLeaseLost) {
				b.lost[run] = tx.err
				tx.err = nil
				continue
			}
			for _, row := range rows {
				tx.exec(`INSERT INTO journal
					(run_id, step, status, started, finished, void, message, warning, made, assumed, proof, attempt)
					VALUES (?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT max(attempt) FROM attempts WHERE run_id = ?1))`,
					row...)
			}
		}
		return nil
	})
}

// RecordCancel notes who has cancelled the attempt that is going.
func (s *Store) RecordCancel(ctx context.Context, run core.RunID, by history.Actor) error {
	return s.transactAs(ctx, string(run), func(tx *transaction) error {
		tx.exec(
			`UPDATE attempts SET cancelled = ?, cancelled_by_id = ?, cancelled_by = ? WHERE run_id = ? AND status = ?`,
			micros(by.At), by.UserID, by.User, run, history.RunRunning)
		return nil
	})
}

// Finish records how the last attempt of a run ended.
func (s *Store) Finish(ctx context.Context, run *history.Run) error {
	return s.transactAs(ctx, string(run.ID), func(tx *transaction) error {
		toTakeBack, _ := json.Marshal(run.ToTakeBack) // names always encode
		outputs, err := json.Marshal(run.LastAttempt().Outputs)
		if err != nil {
			return err
		}
		tx.exec(`UPDATE attempts SET status = ?, finished = ?, outputs = ?, why = ?, to_take_back = ?
			WHERE run_id = ? AND status = ?`,
			run.Status, micros(run.Finished), string(outputs), encodeMessage(run.LastAttempt().Why),
			string(toTakeBack), run.ID, history.RunRunning)
		tx.exec(`UPDATE runs SET status = ? WHERE id = ?`, run.Status, run.ID)
		tx.exec(`UPDATE plan_objects SET open = 0 WHERE plan_id = ?`, run.Plan.ID)
		for _, change := range run.Plan.Changes {
			isOpen := run.IsOpen(change)
			if isOpen {
				indexObject(tx, run.Plan.ID, change.Object, true)
			}
			// What the run has created is found by its id too.
			if change.Object.CreatedBy != 0 {
				indexObject(tx, run.Plan.ID, run.Resolve(change.Object), isOpen)
			}
		}
		if slices.ContainsFunc(run.Plan.Changes, plan.Change.Creates) {
			forgetSecretsByName(tx, run)
			rememberSecretFields(tx, run)
			rememberCopiedSecrets(tx, run)
		}
		forgetOverwrittenSecrets(tx, run)
		rememberTimings(tx, run)
		return nil
	})
}
