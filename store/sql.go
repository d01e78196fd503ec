package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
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

// jsonList gives items as the argument of json_each.
func jsonList[T any](items []T) string {
	encoded, _ := json.Marshal(append([]T{}, items...)) // texts and numbers always encode
	return string(encoded)
}

// connection takes queries as SQLite does, whichever database it is to.
type connection struct {
	raw interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
		QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	isPostgres bool
}

func (c connection) text(query string) string {
	if c.isPostgres {
		return forPostgres(query)
	}
	return query
}

// values gives the arguments as SQLite would take them: a flag is a number.
func (c connection) values(args []any) []any {
	if !c.isPostgres {
		return args
	}
	values := make([]any, len(args))
	for i, arg := range args {
		values[i], _ = driver.DefaultParameterConverter.ConvertValue(arg) // all are texts, numbers and flags
		switch values[i] {
		case true:
			values[i] = 1
		case false:
			values[i] = 0
		}
	}
	return values
}

func (c connection) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return c.raw.QueryContext(ctx, c.text(query), c.values(args)...)
}

func (c connection) queryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return c.raw.QueryRowContext(ctx, c.text(query), c.values(args)...)
}

// database is an open history.
type database struct {
	connection
	pool *sql.DB
}

func (d *database) exec(ctx context.Context, query string, args ...any) error {
	_, err := d.raw.ExecContext(ctx, d.text(query), d.values(args)...)
	return err
}

// transaction keeps the first error of its statements.
type transaction struct {
	connection
	ctx context.Context
	err error
	// prepared holds its statements: one can run for each of 100,000 objects.
	prepared map[string]*sql.Stmt
}

func (t *transaction) exec(query string, args ...any) {
	if t.err == nil && t.prepared[query] == nil {
		t.prepared[query], t.err = t.raw.PrepareContext(t.ctx, t.text(query)) //nolint:sqlclosecheck // it ends with t
	}
	if t.err == nil {
		_, t.err = t.prepared[query].ExecContext(t.ctx, t.values(args)...)
	}
}

func (t *transaction) row(query string, args ...any) *sql.Row {
	return t.queryRow(t.ctx, query, args...)
}

func (t *transaction) fail(err error) { t.err = cmp.Or(t.err, err) }

// transact runs work while no other process can write. What it wrote is on disk when it returns.
func (s *Store) transact(ctx context.Context, work func(*transaction) error) error {
	return s.with(ctx, func(db *database) error {
		raw, err := db.pool.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer raw.Rollback()
		tx := &transaction{connection: connection{raw, db.isPostgres}, ctx: ctx, prepared: map[string]*sql.Stmt{}}
		s.backend.excludeWriters(tx)
		if err := work(tx); err != nil || tx.err != nil {
			return cmp.Or(tx.err, err)
		}
		if !s.countsWrites.Load() {
			return raw.Commit()
		}
		var writes int64
		if err := tx.row(`UPDATE queue_place SET writes = writes + 1 RETURNING writes`).Scan(&writes); err != nil {
			return err
		}
		if err := raw.Commit(); err != nil {
			return err
		}
		s.backend.noteWrites(writes)
		return nil
	})
}

// transactAs is transact for the holder of a lease. It writes nothing once that is lost.
func (s *Store) transactAs(ctx context.Context, lease string, work func(*transaction) error) error {
	return s.transact(ctx, func(tx *transaction) error {
		if s.backend.check(tx, lease); tx.err != nil {
			return tx.err
		}
		return work(tx)
	})
}

type querier interface {
	query(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	queryRow(ctx context.Context, query string, args ...any) *sql.Row
}

// selectAll gives what scan makes of each row.
func selectAll[T any](
	ctx context.Context, from querier, scan func(*sql.Rows) (T, error), query string, args ...any,
) (all []T, err error) {
	rows, err := from.query(ctx, query, args...)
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
