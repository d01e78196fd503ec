package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// copiedTables are in an order in which each comes after those that it refers to. Leases are not copied.
var copiedTables = []string{
	"plans", "plan_objects", "runs", "attempts", "journal", "signals", "claims", "large_plans", "excerpts",
	"saved_plans", "reviews", "plan_needs", "plan_contributors",
	"secret_fields", "timings", "series", "observations", "object_states", "first_states",
	"drift", "saved_filters", "failing_tasks", "logins", "queue", "used_plans", "prunings", "used_codes",
}

// CopyTo writes the whole history, as it is at one moment, into an empty one at a path or a postgres:// address.
// Runs go on meanwhile. The queue of the copy is held.
func (s *Store) CopyTo(ctx context.Context, place string) (err error) {
	if !s.backend.exists() {
		return fmt.Errorf("there is no history at %s yet", s.backend)
	}
	target := At(place)
	source := s.backend.second()
	defer func() { err = errors.Join(err, target.Close(), source.Close()) }()
	db, err := source.open(ctx)
	if err != nil {
		return source.explain(err)
	}
	session, err := db.pool.Conn(ctx)
	if err != nil {
		return source.explain(err)
	}
	defer session.Close()
	// The transaction only reads, and ends with its connection.
	if _, err := session.ExecContext(ctx, source.backend.beginReading()); err != nil {
		return source.explain(err)
	}
	from := connection{session, db.isPostgres}
	var unread error
	err = target.transact(ctx, func(tx *transaction) error {
		for _, table := range copiedTables {
			var hasRows bool
			if tx.fail(tx.row(`SELECT EXISTS (SELECT 1 FROM ` + table + `)`).Scan(&hasRows)); hasRows {
				return errors.New("it is not empty, so nothing was copied into it")
			}
			if unread = copyTable(tx, from, table); unread != nil {
				return unread
			}
		}
		holdQueue(tx)
		target.backend.afterCopy(tx)
		return nil
	})
	if err != nil {
		return cmp.Or(source.explain(unread), err)
	}
	return target.settle(ctx)
}

// copyTable gives an error of reading. One of writing stays in the transaction.
func copyTable(tx *transaction, from connection, table string) error {
	rows, err := from.query(tx.ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	insert := fmt.Sprintf(`INSERT INTO %s ("%s") VALUES (?%s)`, table, strings.Join(columns, `", "`),
		strings.Repeat(", ?", len(columns)-1))
	values := make([]any, len(columns))
	into := make([]any, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	for tx.err == nil && rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		tx.exec(insert, values...)
	}
	return rows.Err()
}

// Backup writes the history as one SQLite file.
func (s *Store) Backup(ctx context.Context, to io.Writer) (err error) {
	folder, err := os.MkdirTemp("", "oneplan-backup-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "history.db")
	if err := s.CopyTo(ctx, path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
