package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

func loginLease(id string) string { return "login-" + id }

// AddLogin stores a login, and makes this process its holder.
func (s *Store) AddLogin(ctx context.Context, login history.Login) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO logins (id, cloud, sealed, held) VALUES (?, ?, ?, 0)`, login.ID, login.Cloud, login.Sealed)
		return s.backend.take(tx, loginLease(login.ID))
	})
}

// TakeLogins makes this process the holder of a cloud's logins that have none and are not held, and gives those.
func (s *Store) TakeLogins(ctx context.Context, cloud string) (taken []history.Login, err error) {
	var free []history.Login
	err = s.read(ctx, func(db *database) (err error) {
		free, err = s.freeLogins(ctx, db, cloud)
		return err
	})
	if len(free) == 0 {
		return nil, err
	}
	err = s.transact(ctx, func(tx *transaction) (err error) {
		taken, err = s.freeLogins(ctx, tx, cloud)
		for _, login := range taken {
			err = cmp.Or(err, s.backend.take(tx, loginLease(login.ID)))
		}
		return err
	})
	if err != nil {
		for _, login := range taken {
			s.backend.release(nil, loginLease(login.ID))
		}
		return nil, err
	}
	return taken, nil
}

func (s *Store) freeLogins(ctx context.Context, from querier, cloud string) (free []history.Login, _ error) {
	scan := func(rows *sql.Rows) (login history.Login, err error) {
		err = rows.Scan(&login.ID, &login.Cloud, &login.Sealed)
		return login, err
	}
	all, err := selectAll(ctx, from, scan, `SELECT id, cloud, sealed FROM logins WHERE cloud = ? AND held = 0`, cloud)
	for _, login := range all {
		isTaken, err := s.backend.isTaken(ctx, from, loginLease(login.ID))
		if err != nil {
			return nil, err
		}
		if !isTaken {
			free = append(free, login)
		}
	}
	return free, err
}

// CheckLogin gives history.ErrLeaseLost unless this process holds a login.
func (s *Store) CheckLogin(ctx context.Context, id string) error {
	return s.read(ctx, func(db *database) error {
		reading := &transaction{connection: db.connection, ctx: ctx}
		s.backend.check(reading, loginLease(id))
		return reading.err
	})
}

// ReleaseLogin leaves a login to whichever server comes next. With isRevoked it is removed.
func (s *Store) ReleaseLogin(ctx context.Context, id string, isRevoked bool) error {
	defer s.backend.release(nil, loginLease(id))
	return s.transactAs(ctx, loginLease(id), func(tx *transaction) error {
		if isRevoked {
			tx.exec(`DELETE FROM logins WHERE id = ?`, id)
		}
		s.backend.release(tx, loginLease(id))
		return nil
	})
}

// UseCode records that a user has given the one-time code of a period. It is false if that user has given it before,
// or that of a later period.
func (s *Store) UseCode(ctx context.Context, cloud string, user core.ID, period time.Time) (isNew bool, err error) {
	err = s.transact(ctx, func(tx *transaction) error {
		const unused = `SELECT NOT EXISTS (SELECT 1 FROM used_codes WHERE cloud = ? AND user_id = ? AND period >= ?)`
		if err := tx.row(unused, cloud, user, micros(period)).Scan(&isNew); err != nil || !isNew {
			return err
		}
		tx.exec(`INSERT INTO used_codes (cloud, user_id, period) VALUES (?, ?, ?)
			ON CONFLICT (cloud, user_id) DO UPDATE SET period = excluded.period`, cloud, user, micros(period))
		return nil
	})
	return isNew && err == nil, err
}
