package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

	"oneplan/core"
)

const noLimit = -1

// Runs gives the selected runs, newest first. One whose process has died shows as interrupted.
func (s *Store) Runs(ctx context.Context, filter core.RunFilter) (runs []*core.Run, err error) {
	if !s.exists() {
		return nil, nil
	}
	err = s.with(ctx, func(db *sql.DB) error {
		if runs, err = selectRuns(ctx, db, filter); err != nil {
			return err
		}
		for _, run := range runs {
			if err := cmp.Or(s.checkAlive(ctx, db, run), loadActors(ctx, db, run), loadJournal(ctx, db, run)); err != nil {
				return err
			}
			run.MaskSecrets(s.SecretKeys)
		}
		return nil
	})
	return runs, err
}

func selectRuns(ctx context.Context, db *sql.DB, filter core.RunFilter) (runs []*core.Run, err error) {
	err = eachRow(ctx, db, func(rows *sql.Rows) error {
		var finished sql.NullInt64
		var body []byte
		run := &core.Run{Results: map[core.StepID]core.StepResult{}}
		if err := rows.Scan(&run.ID, &run.Name, &run.Message, &run.Status, &finished, &run.Digest, &body); err != nil {
			return err
		}
		run.Finished, runs = fromMicros(finished), append(runs, run)
		return json.Unmarshal(body, &run.Plan)
	}, `SELECT runs.id, name, message, status, finished, digest, body FROM runs JOIN plans ON plans.id = plan_id
		WHERE substr(runs.id, 1, length(?1)) = ?1 AND ?2 IN ('', name) AND ?3 IN ('', cloud) AND ?4 IN ('', plan_id) AND ?5 IN ('', undoes)
		  AND (NOT ?6 OR status != 'succeeded')
		  AND (?7 || ?8 = '' OR plan_id IN (SELECT plan_id FROM plan_objects o WHERE ?7 IN ('', o.kind, iif(o.kind = 'drain', 'host', '')) AND ?8 IN ('', o.name, o.id)))
		  AND (?10 = '' OR seq > (SELECT seq FROM runs WHERE id = ?10))
		  AND (?12 = '' OR runs.id IN (SELECT run_id FROM actors WHERE user = ?12) OR (plan_id, digest) IN (SELECT id, digest FROM filings WHERE author = ?12))
		  AND (?13 IS NULL OR runs.id IN (SELECT run_id FROM actors WHERE turn = 0 AND user_id = ?13) OR (plan_id, digest) IN (SELECT id, digest FROM filings WHERE author_id = ?13))
		  AND (SELECT at >= coalesce(?14, at) AND at < coalesce(?15, at + 1) FROM actors WHERE run_id = runs.id AND turn = 0)
		  AND ?16 IN ('', status)
		ORDER BY seq DESC LIMIT ?9 OFFSET ?11`,
		filter.IDPrefix, filter.Name, filter.Cloud, filter.Plan, filter.Undoes, filter.Unfinished, filter.Kind, filter.Object, cmp.Or(filter.Limit, noLimit), filter.After,
		filter.Offset, filter.User, filter.Owner, micros(filter.Since), micros(filter.Before), filter.Recorded)
	return runs, err
}

func loadActors(ctx context.Context, db *sql.DB, run *core.Run) error {
	return eachRow(ctx, db, func(rows *sql.Rows) error {
		var actor core.Actor
		var at sql.NullInt64
		err := rows.Scan(&actor.UserID, &actor.User, &actor.From, &at)
		actor.At = fromMicros(at)
		run.Actors = append(run.Actors, actor)
		return err
	}, `SELECT user_id, user, origin, at FROM actors WHERE run_id = ? ORDER BY turn`, run.ID)
}

func loadJournal(ctx context.Context, db *sql.DB, run *core.Run) error {
	err := eachRow(ctx, db, func(rows *sql.Rows) error {
		var result core.StepResult
		var started, finished sql.NullInt64
		err := rows.Scan(&result.Step, &result.Status, &started, &finished, &result.Void, &result.Message, &result.Warning, &result.Made)
		result.Started, result.Finished = fromMicros(started), fromMicros(finished)
		run.Record(result)
		return err
	}, `SELECT step, status, started, finished, void, message, warning, made FROM journal WHERE run_id = ? ORDER BY seq`, run.ID)
	for _, result := range run.Results {
		if result.Status == core.StepStarted && run.Status != core.RunRunning {
			result.Status = core.StepUnknown
			run.Record(result)
		}
	}
	return err
}

// checkAlive marks an unfinished run as interrupted if nobody holds its lock.
func (s *Store) checkAlive(ctx context.Context, db *sql.DB, run *core.Run) error {
	if run.Status != core.RunRunning {
		return nil
	}
	if alive, _, err := s.isAlive(run.ID); alive || err != nil {
		return err
	}
	// It may have finished since it was selected.
	var finished sql.NullInt64
	err := db.QueryRowContext(ctx, `SELECT status, finished FROM runs WHERE id = ?`, run.ID).Scan(&run.Status, &finished)
	if run.Finished = fromMicros(finished); run.Status == core.RunRunning {
		run.Status = core.RunInterrupted
	}
	return err
}
