package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Runs gives the selected runs, newest first. One whose process has died shows as interrupted.
// Their plans come without a request; see Request.
func (s *Store) Runs(ctx context.Context, filter history.RunFilter) (runs []*history.Run, err error) {
	err = s.read(ctx, func(db *database) error {
		runs, err = selectRuns(ctx, db, filter)
		if err != nil {
			return err
		}
		for _, run := range runs {
			if run.Plan.Omitted > 0 {
				if err := loadExcerpts(ctx, db, run.Plan, filter); err != nil {
					return err
				}
			}
			if err := s.loadOutcome(ctx, db, run); err != nil {
				return err
			}
			for i := range run.Attempts {
				if run.Attempts[i].Signals, err = selectSignals(ctx, db, run.ID, i); err != nil {
					return err
				}
			}
			if err := loadJournal(ctx, db, run); err != nil {
				return err
			}
			if run.Reviews, err = selectReviews(ctx, db, run.Plan.ID); err != nil {
				return err
			}
			run.Reviews = slices.DeleteFunc(run.Reviews, func(r history.Review) bool { return r.Digest != run.Digest })
			run.MaskSecrets(s.SecretKeys)
		}
		return nil
	})
	return runs, err
}

func selectRuns(ctx context.Context, db *database, filter history.RunFilter) ([]*history.Run, error) {
	where := runConditions(filter)
	scan := func(rows *sql.Rows) (_ *history.Run, err error) {
		var p storedPlan
		run := &history.Run{Plan: &plan.Plan{}, Results: map[core.StepID]history.StepResult{}}
		head := run.Plan
		err = rows.Scan(&run.Number, &run.ID, &run.Name, &run.Message, &run.Digest, &head.ID, &head.Cloud, &head.Undoes,
			&head.Zone, &head.Omitted, &p.format, &p.body)
		if err == nil && head.Omitted == 0 {
			run.Plan, err = p.decode(run.Digest)
		}
		return run, err
	}
	// SQLite reads no column that it does not need, and would have to pass over the body for the format.
	return selectAll(ctx, db, scan, `SELECT seq, runs.id, name, message, digest, plans.id, cloud, undoes,
			coalesce(large.zone, 0), coalesce(large.changes, 0),
			CASE WHEN large.id IS NULL THEN format ELSE 0 END, CASE WHEN large.id IS NULL THEN body ELSE '' END
		FROM runs JOIN plans ON plans.id = plan_id LEFT JOIN large_plans large ON ? = 1 AND large.id = plan_id
		WHERE `+where.String()+` ORDER BY seq DESC LIMIT ? OFFSET ?`,
		append([]any{filter.Excerpts}, where.paged(filter.Limit, filter.Offset)...)...)
}

// loadOutcome gives a run, of which only the id need be known, its attempts, its status and its undos.
func (s *Store) loadOutcome(ctx context.Context, db *database, run *history.Run) error {
	if err := s.loadAttempts(ctx, db, run); err != nil {
		return err
	}
	// Each write has a row as it starts, and a second that is void if it has changed nothing.
	err := db.queryRow(ctx, `SELECT EXISTS (SELECT 1 FROM journal WHERE run_id = ?
	GROUP BY step HAVING count(*) FILTER (WHERE status = ?) > sum(void))`, run.ID,
		history.StepStarted).Scan(&run.HasWritten)
	if err != nil {
		return err
	}
	undos, err := selectAll(ctx, db, scanOne[core.RunID],
		`SELECT runs.id FROM plans JOIN runs ON plan_id = plans.id WHERE undoes = ? ORDER BY seq`, run.ID)
	for _, id := range undos {
		undo := &history.Run{ID: id}
		if err := s.loadOutcome(ctx, db, undo); err != nil {
			return err
		}
		run.Undos = append(run.Undos, history.UndoRun{
			Run:       id,
			By:        undo.BegunBy(),
			Status:    undo.Status,
			Attempts:  len(undo.Attempts),
			TakenBack: undo.Undo() != nil,
			IsVoid:    run.IsUntouchedBy(undo),
		})
	}
	return err
}

// loadAttempts marks an unfinished run as interrupted, or as missed, if nobody holds its lease and it is not queued.
func (s *Store) loadAttempts(ctx context.Context, db *database, run *history.Run) error {
	if err := selectAttempts(ctx, db, run); err != nil || !run.Status.IsLive() {
		return err
	}
	if run.LastAttempt().Queue != "" {
		return nil
	}
	if alive, err := s.backend.isTaken(ctx, db, string(run.ID)); alive || err != nil {
		return err
	}
	// It may have finished since it was read.
	err := selectAttempts(ctx, db, run)
	if err != nil || !run.Status.IsLive() {
		return err
	}
	last := run.LastAttempt()
	last.Status = last.Status.After(history.MoveDie)
	last.Why = core.Message{}
	run.Status = last.Status
	return nil
}

func selectAttempts(ctx context.Context, db *database, run *history.Run) (err error) {
	scan := func(rows *sql.Rows) (history.Attempt, error) { return scanAttempt(rows, &run.ToTakeBack) }
	run.Attempts, err = selectAll(ctx, db, scan,
		`SELECT user_id, "user", origin, at, CASE WHEN status = 'running' THEN live_status ELSE status END, finished,
cancelled, cancelled_by_id, cancelled_by, outputs, window_start, window_end, why, queue, to_take_back
		FROM attempts WHERE run_id = ? ORDER BY attempt`, run.ID)
	if err != nil || len(run.Attempts) == 0 {
		return cmp.Or(err, fmt.Errorf("run %s has no attempt", run.ID))
	}
	run.Status = run.LastAttempt().Status
	run.Finished = run.LastAttempt().Finished
	return nil
}

func scanAttempt(rows *sql.Rows, toTakeBack *[]string) (history.Attempt, error) {
	var a history.Attempt
	var canceller history.Actor
	var outputs, fleets []byte
	var why string
	err := rows.Scan(&a.By.UserID, &a.By.User, &a.By.From, moment{&a.By.At}, &a.Status, moment{&a.Finished},
		moment{&canceller.At}, &canceller.UserID, &canceller.User, &outputs, moment{&a.Window.At},
		moment{&a.Window.Until}, &why, &a.Queue, &fleets)
	if err == nil {
		a.Why, err = decodeMessage(why)
	}
	if !canceller.At.IsZero() {
		// A cancel from elsewhere is among the attempt's signals too, with its place.
		canceller.From = a.By.From
		a.CancelledBy = &canceller
	}
	return a, cmp.Or(err, json.Unmarshal(outputs, &a.Outputs), json.Unmarshal(fleets, toTakeBack))
}

// Request gives what the plan of a run was made from, or nil if that was not stored.
func (s *Store) Request(ctx context.Context, plan core.PlanID) (request *plan.Request, err error) {
	err = s.read(ctx, func(db *database) error {
		var encoded []byte
		err := db.queryRow(ctx, `SELECT coalesce(request, 'null') FROM plans WHERE id = ?`, plan).Scan(&encoded)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		return cmp.Or(err, json.Unmarshal(encoded, &request))
	})
	if request != nil {
		request.MaskSecrets(&core.Site{SecretKeys: s.SecretKeys})
	}
	return request, err
}

// OpenObjects gives the objects that runs on the cloud are changing, or may have left half changed.
func (s *Store) OpenObjects(ctx context.Context, cloud string) (objects []history.OpenObject, err error) {
	scan := func(rows *sql.Rows) (history.OpenObject, error) {
		var open history.OpenObject
		err := rows.Scan(&open.Run, &open.Object.Kind, &open.Object.Name, &open.Object.ID)
		return open, err
	}
	err = s.read(ctx, func(db *database) error {
		objects, err = selectAll(ctx, db, scan, `SELECT runs.id, kind, o.name, o.id
			FROM plan_objects o CROSS JOIN runs USING (plan_id) CROSS JOIN plans ON plans.id = o.plan_id
			WHERE open = 1 AND cloud = ?`, cloud)
		return err
	})
	return objects, err
}
