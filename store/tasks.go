package store

import (
	"context"
	"database/sql"
	"time"

	"oneplan/core"
)

// RecordTask notes why a task fails. An empty cause says that it no longer does.
func (s *Store) RecordTask(ctx context.Context, cloud string, task core.Task, cause string) error {
	return s.transact(ctx, func(tx *transaction) error {
		if cause == "" {
			tx.exec(`DELETE FROM failing_tasks WHERE cloud = ? AND task = ?`, cloud, task)
			return nil
		}
		tx.exec(`INSERT INTO failing_tasks (cloud, task, cause, since) VALUES (?, ?, ?, ?)
			ON CONFLICT (cloud, task) DO UPDATE SET cause = excluded.cause`, cloud, task, cause, micros(time.Now()))
		return nil
	})
}

// FailingTasks gives those of a cloud.
func (s *Store) FailingTasks(ctx context.Context, cloud string) (all []core.FailingTask, err error) {
	scan := func(rows *sql.Rows) (task core.FailingTask, err error) {
		err = rows.Scan(&task.Task, &task.Cause, moment{&task.Since})
		return task, err
	}
	err = s.read(ctx, func(db *database) error {
		all, err = selectAll(ctx, db, scan, `SELECT task, cause, since FROM failing_tasks WHERE cloud = ?`, cloud)
		return err
	})
	return all, err
}
