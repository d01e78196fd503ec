package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// PruneRuns removes runs that have ended, with their plans and reviews, and the saved plans of a cloud that have had
// no run, are older than the record's time and are not open for review. It also takes the secrets that release 0.1 has
// stored in clear out of what stays. It completes the record, and stores it.
func (s *Store) PruneRuns(ctx context.Context, cloud string, runs []*history.Run, record *history.Pruning) error {
	err := s.transact(ctx, func(tx *transaction) (err error) {
		for _, run := range runs {
			if removeRun(tx, run) {
				record.Runs++
			}
		}
		tx.exec(`DELETE FROM queue WHERE ended IS NOT NULL AND id NOT IN (SELECT queue FROM attempts)`)
		if record.Plans, err = removeSavedPlans(tx, cloud, record.Before); err != nil {
			return err
		}
		if record.Masked, err = s.maskFormat1(tx); err != nil {
			return err
		}
		by := record.By
		tx.exec(`INSERT INTO prunings (at, cloud, user_id, "user", origin, until, runs, plans, masked)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, micros(by.At), cloud, by.UserID, by.User, by.From,
			micros(record.Before), record.Runs, record.Plans, record.Masked)
		return nil
	})
	if err != nil {
		return err
	}
	return s.with(ctx, func(db *database) error { return s.backend.compact(ctx, db) })
}

// removeRun leaves a run that somebody has begun to resume or to undo since it was read.
func removeRun(tx *transaction, run *history.Run) (isRemoved bool) {
	var isInUse bool
	tx.fail(tx.row(`SELECT (SELECT count(*) FROM attempts WHERE run_id = ?) != ?
		OR EXISTS (SELECT 1 FROM claims WHERE object = ?)`, run.ID, len(run.Attempts), runAsObject(run.ID).Key()).
		Scan(&isInUse))
	if isInUse {
		return false
	}
	tx.exec(`INSERT INTO used_plans (id, run_id) VALUES (?, ?)`, run.Plan.ID, run.ID)
	for _, table := range []string{"journal", "signals", "attempts"} {
		tx.exec(`DELETE FROM `+table+` WHERE run_id = ?`, run.ID)
	}
	for _, table := range []string{"runs", "excerpts", "plan_objects", "reviews", "plan_needs", "plan_contributors"} {
		tx.exec(`DELETE FROM `+table+` WHERE plan_id = ?`, run.Plan.ID)
	}
	for _, table := range []string{"large_plans", "plans", "saved_plans"} {
		tx.exec(`DELETE FROM `+table+` WHERE id = ?`, run.Plan.ID)
	}
	return true
}

// removeSavedPlans keeps each plan that has been submitted, unless its window has ended. It may wait for a review, and
// a rejection holds back the plan's file for as long as that could run.
func removeSavedPlans(tx *transaction, cloud string, before time.Time) (int, error) {
	ids, err := selectAll(tx.ctx, tx, scanOne[core.PlanID], `SELECT id FROM saved_plans
		WHERE cloud = ?1 AND saved < ?2 AND id NOT IN (SELECT id FROM plans)
		AND (id NOT IN (SELECT plan_id FROM reviews) OR window_end < ?2)`, cloud, micros(before))
	for _, id := range ids {
		for _, table := range []string{"reviews", "plan_needs", "plan_contributors"} {
			tx.exec(`DELETE FROM `+table+` WHERE plan_id = ?`, id)
		}
		tx.exec(`DELETE FROM saved_plans WHERE id = ?`, id)
	}
	return len(ids), err
}

// maskFormat1 stores the plans of format 1 that hold a secret in clear as they are shown. Each keeps its digest.
// It does the same to the messages of their runs, and counts the plans.
func (s *Store) maskFormat1(tx *transaction) (int, error) {
	type row struct {
		storedPlan
		digest string
	}
	scan := func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.format, &r.body, &r.digest)
		return r, err
	}
	masked := map[core.PlanID]bool{}
	for _, table := range []string{"plans", "saved_plans"} {
		rows, err := selectAll(tx.ctx, tx, scan, `SELECT format, body, digest FROM `+table+` WHERE format = 1`)
		if err != nil {
			return 0, err
		}
		for _, stored := range rows {
			p, err := stored.decode(stored.digest)
			if err != nil {
				return 0, err
			}
			p.MaskSecrets(s.SecretKeys)
			if err := cmp.Or(s.maskMessages(tx, p), stored.encode(p)); err != nil {
				return 0, err
			}
			if p.Format1 == nil {
				masked[p.ID] = true
				tx.exec(`UPDATE `+table+` SET format = ?, body = ? WHERE id = ?`, stored.format, stored.body, p.ID)
			}
		}
	}
	return len(masked), nil
}

// maskMessages takes a plan's secrets out of the sentences that format 1 has stored with its run.
func (s *Store) maskMessages(tx *transaction, p *plan.Plan) error {
	scrub := core.MessageScrubber(core.Scrubber(p.Secrets()), s.SecretKeys)
	const ofRun = `run_id IN (SELECT id FROM runs WHERE plan_id = ?) AND attempt IS NULL`
	for _, place := range []struct{ table, column, condition string }{
		{"journal", "message", ofRun}, {"journal", "warning", ofRun}, {"runs", "message", `plan_id = ?`},
	} {
		texts, err := selectAll(tx.ctx, tx, scanOne[string],
			fmt.Sprintf(`SELECT DISTINCT %s FROM %s WHERE %s`, place.column, place.table, place.condition), p.ID)
		if err != nil {
			return err
		}
		update := fmt.Sprintf(`UPDATE %s SET %s = ? WHERE %[2]s = ? AND %s`, place.table, place.column, place.condition)
		for _, text := range texts {
			if scrubbed := scrub(text); scrubbed != text {
				tx.exec(update, scrubbed, text, p.ID)
			}
		}
	}
	return nil
}

// Prunings gives the record of each PruneRuns, oldest first. An empty cloud stands for all.
func (s *Store) Prunings(ctx context.Context, cloud string) (all []history.Pruning, err error) {
	scan := func(rows *sql.Rows) (p history.Pruning, err error) {
		err = rows.Scan(moment{&p.By.At}, &p.By.UserID, &p.By.User, &p.By.From, moment{&p.Before}, &p.Runs, &p.Plans,
			&p.Masked)
		return p, err
	}
	err = s.read(ctx, func(db *database) error {
		all, err = selectAll(ctx, db, scan, `SELECT at, user_id, "user", origin, until, runs, plans, masked
			FROM prunings WHERE ? IN (cloud, '') ORDER BY at`, cloud)
		return err
	})
	return all, err
}

// RunOfPlan gives the run that a plan has had, also if that has been pruned, or "".
func (s *Store) RunOfPlan(ctx context.Context, plan core.PlanID) (run core.RunID, err error) {
	err = s.read(ctx, func(db *database) error {
		found, err := selectAll(ctx, db, scanOne[core.RunID],
			`SELECT id FROM runs WHERE plan_id = ?1 UNION ALL SELECT run_id FROM used_plans WHERE id = ?1`, plan)
		run = cmp.Or(found...)
		return err
	})
	return run, err
}
