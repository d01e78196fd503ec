package store

import (
	"context"
	"database/sql"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// AddSignal says something to the last attempt of a run.
func (s *Store) AddSignal(ctx context.Context, run core.RunID, signal history.Signal) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO signals (run_id, attempt, signal, user_id, "user", origin, at)
VALUES (?1, (SELECT max(attempt) FROM attempts WHERE run_id = ?1), ?, ?, ?, ?, ?)`,
			run, signal.Kind, signal.UserID, signal.User, signal.From, micros(signal.At))
		return nil
	})
}

// Signals gives those of the last attempt of a run, oldest first.
func (s *Store) Signals(ctx context.Context, run core.RunID) (signals []history.Signal, err error) {
	err = s.read(ctx, func(db *database) error {
		var attempt int
		err = db.queryRow(ctx, `SELECT max(attempt) FROM attempts WHERE run_id = ?`, run).Scan(&attempt)
		if err != nil {
			return err
		}
		signals, err = selectSignals(ctx, db, run, attempt)
		return err
	})
	return signals, err
}

func selectSignals(ctx context.Context, db *database, run core.RunID, attempt int) ([]history.Signal, error) {
	scan := func(rows *sql.Rows) (history.Signal, error) {
		var signal history.Signal
		err := rows.Scan(&signal.Kind, &signal.UserID, &signal.User, &signal.From, moment{&signal.At})
		return signal, err
	}
	return selectAll(ctx, db, scan,
		`SELECT signal, user_id, "user", origin, at FROM signals WHERE run_id = ? AND attempt = ? ORDER BY seq`, run,
		attempt)
}

// RecordWait notes what the attempt that is going waits for. With history.RunRunning, it waits for nothing.
func (s *Store) RecordWait(ctx context.Context, run core.RunID, status history.RunStatus, why core.Message) error {
	return s.transactAs(ctx, string(run), func(tx *transaction) error {
		tx.exec(`UPDATE attempts SET live_status = ?, why = ? WHERE run_id = ? AND status = ?`,
			status, encodeMessage(why), run, history.RunRunning)
		return nil
	})
}

// RecordMissed writes down that the process of a waiting run has died. Of several callers, just one is the first.
func (s *Store) RecordMissed(ctx context.Context, run core.RunID) (isFirst bool, err error) {
	err = s.transact(ctx, func(tx *transaction) error {
		err := tx.row(`SELECT count(*) FROM attempts WHERE run_id = ? AND status = ? AND live_status = ? AND queue =
			''`,
			run, history.RunRunning, history.RunWaiting).Scan(&isFirst)
		alive, unknown := s.backend.isTaken(ctx, tx, string(run))
		isFirst = isFirst && !alive && unknown == nil
		if isFirst {
			tx.exec(`UPDATE attempts SET status = ?, why = '' WHERE run_id = ? AND status = ?`, history.RunMissed, run,
				history.RunRunning)
			tx.exec(`UPDATE runs SET status = ? WHERE id = ?`, history.RunMissed, run)
		}
		return err
	})
	return isFirst, err
}

// rememberTimings gives the run's timings as much weight as all those before it.
func rememberTimings(tx *transaction, run *history.Run) {
	for work, length := range run.Timings() {
		tx.exec(`INSERT INTO timings (cloud, kind, op, micros) VALUES (?, ?, ?, ?)
ON CONFLICT (cloud, kind, op) DO UPDATE SET micros = (timings.micros + excluded.micros) / 2`,
			run.Plan.Cloud, work.Kind, work.Op, length.Microseconds())
	}
}

// Timings gives how long steps have lately taken on a cloud.
func (s *Store) Timings(ctx context.Context, cloud string) (plan.Timings, error) {
	timings := plan.Timings{}
	scan := func(rows *sql.Rows) (work plan.Work, err error) {
		var length int64
		err = rows.Scan(&work.Kind, &work.Op, &length)
		timings[work] = time.Duration(length) * time.Microsecond
		return work, err
	}
	return timings, s.read(ctx, func(db *database) error {
		_, err := selectAll(ctx, db, scan, `SELECT kind, op, micros FROM timings WHERE cloud = ?`, cloud)
		return err
	})
}
