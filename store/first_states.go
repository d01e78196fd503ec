package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// AddFirstStates records how objects of a kind are at the end of the run that has created them.
// The series must have an observation.
func (s *Store) AddFirstStates(
	ctx context.Context, series history.Series, kind core.Kind, states history.States,
) error {
	now := micros(time.Now())
	return s.transact(ctx, func(tx *transaction) error {
		for id, state := range states {
			tx.exec(`INSERT INTO first_states (series, kind, id, at, state)
				VALUES (`+selectSeries+`, ?4, ?5, ?6, ?7)
				ON CONFLICT (series, kind, id) DO UPDATE SET at = excluded.at, state = excluded.state`,
				inSeries(series, kind, id, now, state)...)
		}
		return nil
	})
}

// FirstState gives what AddFirstStates has recorded of an object. Its State is empty if there is nothing.
func (s *Store) FirstState(
	ctx context.Context, series history.Series, object core.Ref,
) (first history.Revision, err error) {
	scan := func(rows *sql.Rows) (r history.Revision, err error) {
		err = rows.Scan(moment{&r.Seen}, &r.State)
		return r, err
	}
	err = s.read(ctx, func(db *database) error {
		found, err := selectAll(ctx, db, scan,
			`SELECT at, state FROM first_states WHERE series = `+selectSeries+` AND kind = ?4 AND id = ?5`,
			inSeries(series, object.Kind, object.ID)...)
		first = cmp.Or(found...)
		return err
	})
	return first, err
}
