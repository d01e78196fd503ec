package store

import (
	"context"
	"database/sql"

	"oneplan/core"
	"oneplan/core/history"
)

// SaveFilter keeps a user's filter in place of any of that name. An empty filter removes the name.
func (s *Store) SaveFilter(ctx context.Context, cloud string, user core.ID, saved history.SavedFilter) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`DELETE FROM saved_filters WHERE cloud = ? AND user_id = ? AND list = ? AND name = ?`,
			cloud, user, saved.List, saved.Name)
		if saved.Filter != "" {
			tx.exec(`INSERT INTO saved_filters (cloud, user_id, list, name, filter) VALUES (?, ?, ?, ?, ?)`,
				cloud, user, saved.List, saved.Name, saved.Filter)
		}
		return nil
	})
}

// SavedFilters gives those of a user, by name.
func (s *Store) SavedFilters(ctx context.Context, cloud string, user core.ID) (all []history.SavedFilter, err error) {
	scan := func(rows *sql.Rows) (saved history.SavedFilter, err error) {
		err = rows.Scan(&saved.List, &saved.Name, &saved.Filter)
		return saved, err
	}
	err = s.read(ctx, func(db *database) error {
		all, err = selectAll(ctx, db, scan,
			`SELECT list, name, filter FROM saved_filters WHERE cloud = ? AND user_id = ? ORDER BY name`, cloud, user)
		return err
	})
	return all, err
}
