package store

import (
	"context"
	"encoding/json"
	"slices"

	"oneplan/core"
)

// Begin records that a claimed run, new or resumed, has been set going by its last actor.
func (s *Store) Begin(ctx context.Context, run *core.Run) error {
	plan, turn := run.Plan, len(run.Actors)-1
	body, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	return s.transact(ctx, func(tx *transaction) error {
		if turn > 0 {
			tx.exec(`UPDATE runs SET status = ?, finished = NULL WHERE id = ?`, run.Status, run.ID)
		} else {
			tx.exec(`INSERT INTO plans (id, cloud, digest, undoes, body) VALUES (?, ?, ?, ?, ?)`, plan.ID, plan.Cloud, run.Digest, plan.Undoes, string(body))
			indexObjects(tx, run)
			tx.exec(`INSERT INTO runs (id, plan_id, name, message, status) VALUES (?, ?, ?, ?, ?)`, run.ID, plan.ID, run.Name, run.Message, run.Status)
		}
		rememberSecretFields(tx, run)
		actor := run.Actors[turn]
		tx.exec(`INSERT INTO actors (run_id, turn, user_id, user, origin, at) VALUES (?, ?, ?, ?, ?, ?)`,
			run.ID, turn, actor.UserID, actor.User, actor.From, micros(actor.At))
		return nil
	})
}

func indexObjects(tx *transaction, run *core.Run) {
	for _, change := range run.Plan.Changes {
		object := run.Resolve(change.Object)
		tx.exec(`INSERT OR IGNORE INTO plan_objects (plan_id, kind, name, id) VALUES (?, ?, ?, ?)`, run.Plan.ID, object.Kind, object.Name, object.ID.String())
	}
}

// batch is the journal's rows that go to disk together. err may be read once done is closed.
type batch struct {
	rows [][]any
	done chan struct{}
	err  error
}

// Record adds to a run's journal. What arrives while the disk is busy shares the next commit.
func (s *Store) Record(ctx context.Context, run core.RunID, result core.StepResult) error {
	s.mu.Lock()
	own, isFirst := s.waiting, s.waiting == nil
	if isFirst {
		own = &batch{done: make(chan struct{})}
	}
	s.waiting, own.rows = own, append(own.rows, []any{
		run, result.Step, result.Status, micros(result.Started), micros(result.Finished), result.Void, result.Message, result.Warning, result.Made,
	})
	s.mu.Unlock()
	if isFirst {
		s.commit(context.WithoutCancel(ctx), own)
	}
	<-own.done
	return own.err
}

func (s *Store) commit(ctx context.Context, b *batch) {
	defer close(b.done)
	s.committing.Lock()
	defer s.committing.Unlock()
	s.mu.Lock()
	s.waiting = nil
	s.mu.Unlock()
	b.err = s.transact(ctx, func(tx *transaction) error {
		for _, row := range b.rows {
			tx.exec(`INSERT INTO journal (run_id, step, status, started, finished, void, message, warning, made) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, row...)
		}
		return nil
	})
}

// Finish records how a run ended.
func (s *Store) Finish(ctx context.Context, run *core.Run) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`UPDATE runs SET status = ?, finished = ? WHERE id = ?`, run.Status, micros(run.Finished), run.ID)
		if slices.ContainsFunc(run.Plan.Changes, core.Change.Creates) {
			// Now with the ids of what it has created.
			indexObjects(tx, run)
			forgetSecretsByName(tx, run)
			rememberSecretFields(tx, run)
		}
		forgetOverwrittenSecrets(tx, run)
		return nil
	})
}
