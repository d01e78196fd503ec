package store

import (
	"cmp"
	"context"
	"database/sql"

	"oneplan/core"
	"oneplan/core/history"
)

// Figures counts what the history has of a cloud.
func (s *Store) Figures(ctx context.Context, cloud string) (history.Figures, error) {
	figures := history.Figures{Runs: map[history.RunStatus]int{}}
	count := func(rows *sql.Rows) (status history.RunStatus, err error) {
		var runs int
		err = rows.Scan(&status, &runs)
		figures.Runs[status] = runs
		return status, err
	}
	err := s.read(ctx, func(db *database) error {
		const ofCloud = ` FROM runs JOIN plans ON plans.id = plan_id WHERE cloud = ?`
		_, err := selectAll(ctx, db, count, `SELECT status, count(*)`+ofCloud+` AND status != ? GROUP BY status`,
			cloud, history.RunRunning)
		unfinished, unread := selectAll(ctx, db, scanOne[core.RunID], `SELECT runs.id`+ofCloud+` AND status = ?`,
			cloud, history.RunRunning)
		for _, id := range unfinished {
			run := &history.Run{ID: id}
			err = cmp.Or(err, s.loadAttempts(ctx, db, run))
			figures.Runs[run.Status]++
		}
		return cmp.Or(err, unread, db.queryRow(ctx, `SELECT (SELECT count(*) FROM drift WHERE cloud = ?1),
			(SELECT max(at) FROM observations
				WHERE series IN (SELECT id FROM series WHERE cloud = ?1 AND viewer = ?2))`,
			cloud, core.NoID).
			Scan(&figures.Drift, moment{&figures.Observed}))
	})
	return figures, err
}
