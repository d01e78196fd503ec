package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// OpenQueue is for a server that is about to serve the queue. It holds all that is queued if the history has been
// restored or copied since a server last had it, and reports that.
func (s *Store) OpenQueue(ctx context.Context) (isHeld bool, err error) {
	noted := s.backend.notedWrites()
	err = s.transact(ctx, func(tx *transaction) error {
		var known string
		var writes int64
		if err := tx.row(`SELECT place, writes FROM queue_place`).Scan(&known, &writes); err != nil {
			return err
		}
		place, err := s.backend.place(tx)
		if err != nil || place == known && writes >= noted {
			return err
		}
		holdQueue(tx)
		if writes < noted {
			tx.exec(`UPDATE logins SET held = ?`, heldAsRestored)
		}
		freeUnusedLogins(tx)
		tx.exec(`UPDATE queue_place SET place = ?, writes = ?`, place, max(writes, noted))
		return tx.row(`SELECT EXISTS (SELECT 1 FROM queue WHERE ended IS NULL)`).Scan(&isHeld)
	})
	s.countsWrites.Store(err == nil)
	return isHeld, err
}

// Why a login is held. The original of a copy may still use the token. A restored history has taken the place of
// its original, so nobody else would revoke it.
const (
	heldAsCopy     = 1
	heldAsRestored = 2
)

// freeUnusedLogins leaves the held logins that no entry needs to a server, which revokes their tokens. Those of a
// copy are only forgotten.
func freeUnusedLogins(tx *transaction) {
	const isUnused = `id NOT IN (SELECT login FROM queue WHERE ended IS NULL)`
	tx.exec(`DELETE FROM logins WHERE held = ? AND `+isUnused, heldAsCopy)
	tx.exec(`UPDATE logins SET held = 0 WHERE held = ? AND `+isUnused, heldAsRestored)
}

func holdQueue(tx *transaction) {
	tx.exec(`UPDATE queue SET held = 1 WHERE ended IS NULL`)
	tx.exec(`UPDATE logins SET held = ?`, heldAsCopy)
}

// Enqueue adds an entry for a login that this process holds.
func (s *Store) Enqueue(ctx context.Context, entry *history.QueueEntry) error {
	return s.transactAs(ctx, loginLease(entry.Login), func(tx *transaction) error {
		tx.exec(`INSERT INTO queue (id, cloud, login, sealed, held, crashes, problem) VALUES (?, ?, ?, ?, 0, '{}', '')`,
			entry.ID, entry.Cloud, entry.Login, entry.Sealed)
		return nil
	})
}

// checkEntry fails the transaction unless this process holds the login of an entry.
func (s *Store) checkEntry(tx *transaction, id string) {
	var login string
	tx.fail(tx.row(`SELECT login FROM queue WHERE id = ?`, id).Scan(&login))
	s.backend.check(tx, loginLease(login))
}

// UpdateEntry stores the Login and the Crashes of an entry that this process holds.
func (s *Store) UpdateEntry(ctx context.Context, entry *history.QueueEntry) error {
	crashes, _ := json.Marshal(entry.Crashes) // counts always encode
	return s.transactAs(ctx, loginLease(entry.Login), func(tx *transaction) error {
		s.checkEntry(tx, entry.ID)
		tx.exec(`UPDATE queue SET login = ?, crashes = ? WHERE id = ?`, entry.Login, string(crashes), entry.ID)
		return nil
	})
}

// EndEntry erases the secrets of an entry that this process holds, and ends its run if that is still live.
func (s *Store) EndEntry(ctx context.Context, id string, end history.QueueEnd) error {
	err := s.transact(ctx, func(tx *transaction) error {
		s.checkEntry(tx, id)
		endEntry(tx, id, end)
		return nil
	})
	if err != nil {
		return err
	}
	return s.settle(ctx)
}

// EndUnservedEntry is EndEntry for one that is held, or that no server has. It does nothing to any other.
func (s *Store) EndUnservedEntry(ctx context.Context, id string, end history.QueueEnd) error {
	return s.transact(ctx, func(tx *transaction) error {
		entries, err := s.selectEntries(ctx, tx, `id = ? AND ended IS NULL`, id)
		if len(entries) > 0 && (entries[0].IsHeld || !entries[0].IsServed) {
			endEntry(tx, id, end)
			freeUnusedLogins(tx)
		}
		return err
	})
}

func endEntry(tx *transaction, id string, end history.QueueEnd) {
	const live = `(SELECT run_id FROM attempts WHERE queue = ?1 AND status = 'running')`
	now := micros(time.Now())
	tx.exec(`DELETE FROM claims WHERE run_id IN `+live, id)
	tx.exec(`UPDATE runs SET status = ?2 WHERE id IN `+live, id, end.Status)
	if by := end.CancelledBy; by != nil {
		tx.exec(`UPDATE attempts SET cancelled = ?, cancelled_by_id = ?, cancelled_by = ?
			WHERE queue = ? AND status = 'running'`, now, by.UserID, by.User, id)
	}
	tx.exec(`UPDATE attempts SET status = ?, why = ?, finished = ? WHERE queue = ? AND status = 'running'`,
		end.Status, encodeMessage(end.Why), now, id)
	tx.exec(`UPDATE queue SET login = '', sealed = '', held = 0, ended = ?, problem = ? WHERE id = ?`,
		now, end.Problem, id)
}

// ReleaseEntry lets servers go on with an entry that is held.
func (s *Store) ReleaseEntry(ctx context.Context, id string) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`UPDATE queue SET held = 0 WHERE id = ?`, id)
		tx.exec(`UPDATE logins SET held = 0 WHERE id = (SELECT login FROM queue WHERE id = ?)`, id)
		return nil
	})
}

// OpenEntries gives the entries of a cloud that have not ended.
func (s *Store) OpenEntries(ctx context.Context, cloud string) (entries []*history.QueueEntry, err error) {
	err = s.read(ctx, func(db *database) error {
		entries, err = s.selectEntries(ctx, db, `cloud = ? AND ended IS NULL`, cloud)
		return err
	})
	return entries, err
}

// Entry gives one entry of the queue.
func (s *Store) Entry(ctx context.Context, id string) (entry *history.QueueEntry, err error) {
	err = s.read(ctx, func(db *database) error {
		entries, err := s.selectEntries(ctx, db, `id = ?`, id)
		entry = cmp.Or(entries...)
		return err
	})
	if err == nil && entry == nil {
		return nil, core.ErrAbsent
	}
	return entry, err
}

func (s *Store) selectEntries(
	ctx context.Context, from querier, condition string, args ...any,
) ([]*history.QueueEntry, error) {
	scan := func(rows *sql.Rows) (*history.QueueEntry, error) {
		var e history.QueueEntry
		var crashes []byte
		err := rows.Scan(&e.ID, &e.Cloud, &e.Login, &e.Sealed, &e.IsHeld, &crashes, &e.HasEnded, &e.Problem)
		return &e, cmp.Or(err, json.Unmarshal(crashes, &e.Crashes))
	}
	entries, err := selectAll(ctx, from, scan,
		`SELECT id, cloud, login, sealed, held, crashes, ended IS NOT NULL, problem FROM queue WHERE `+condition,
		args...)
	for _, entry := range entries {
		entry.Runs, err = selectAll(ctx, from, scanOne[core.RunID],
			`SELECT run_id FROM attempts JOIN runs ON runs.id = run_id WHERE queue = ? ORDER BY seq`, entry.ID)
		if err == nil && !entry.HasEnded {
			entry.IsServed, err = s.backend.isTaken(ctx, from, loginLease(entry.Login))
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, err
}
