package store

import (
	"context"
	"encoding/json"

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
			for _, change := range plan.Changes {
				tx.exec(`INSERT OR IGNORE INTO plan_objects (plan_id, kind, name, id) VALUES (?, ?, ?, ?)`,
					plan.ID, change.Object.Kind, change.Object.Name, change.Object.ID.String())
			}
			tx.exec(`INSERT INTO runs (id, plan_id, name, message, status) VALUES (?, ?, ?, ?, ?)`, run.ID, plan.ID, run.Name, run.Message, run.Status)
		}
		rememberSecretFields(tx, plan)
		actor := run.Actors[turn]
		tx.exec(`INSERT INTO actors (run_id, turn, user_id, user, origin, at) VALUES (?, ?, ?, ?, ?, ?)`,
			run.ID, turn, actor.UserID, actor.User, actor.From, micros(actor.At))
		return nil
	})
}

// Record adds to a run's journal.
func (s *Store) Record(ctx context.Context, run core.RunID, result core.StepResult) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO journal (run_id, step, status, started, finished, void, message, warning) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			run, result.Step, result.Status, micros(result.Started), micros(result.Finished), result.Void, result.Message, result.Warning)
		return nil
	})
}

// Finish records how a run ended.
func (s *Store) Finish(ctx context.Context, run *core.Run) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`UPDATE runs SET status = ?, finished = ? WHERE id = ?`, run.Status, micros(run.Finished), run.ID)
		forgetOverwrittenSecrets(tx, run)
		return nil
	})
}
