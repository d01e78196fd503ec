package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

func micros(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMicro(), Valid: !t.IsZero()}
}

// moment reads what micros wrote.
type moment struct{ into *time.Time }

// Scan implements sql.Scanner.
func (m moment) Scan(value any) error {
	if n, isSet := value.(int64); isSet {
		*m.into = time.UnixMicro(n).UTC()
	}
	return nil
}

// transaction keeps the first error of its statements.
type transaction struct {
	ctx context.Context
	tx  *sql.Tx
	err error
	// prepared holds its statements: one can run for each of 100,000 objects.
	prepared map[string]*sql.Stmt
}

func (t *transaction) exec(query string, args ...any) {
	if t.err == nil && t.prepared[query] == nil {
		t.prepared[query], t.err = t.tx.PrepareContext(t.ctx, query) //nolint:sqlclosecheck // it ends with t.tx
	}
	if t.err == nil {
		_, t.err = t.prepared[query].ExecContext(t.ctx, args...)
	}
}

func (t *transaction) row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// transact runs work while no other process can write. What it wrote is on disk when it returns.
func (s *Store) transact(ctx context.Context, work func(*transaction) error) error {
	return s.with(ctx, func(db *sql.DB) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		t := &transaction{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
		if err := work(t); err != nil || t.err != nil {
			return cmp.Or(t.err, err)
		}
		return tx.Commit()
	})
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// selectAll gives what scan makes of each row.
func selectAll[T any](
	ctx context.Context, from querier, scan func(*sql.Rows) (T, error), query string, args ...any,
) (all []T, err error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// scanOne is for a row of one column.
func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}
