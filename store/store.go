// Package store keeps plans, reviews, runs and their journal: in one SQLite file, which several processes on one
// machine may share, or in PostgreSQL, for several servers. Its queries are written once, for both.
package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pressly/goose/v3"

	"oneplan/core/history"
	"oneplan/core/secret"
)

//go:embed migrations
var migrations embed.FS

// DefaultLease is how long a server that no longer answers keeps its runs in PostgreSQL.
const DefaultLease = 30 * time.Second

// Store is a history. It is opened when first needed, and only a run or a saved plan creates its file.
type Store struct {
	// SecretKeys are the site's own names of secrets. What was stored in clear under one is masked when it is read.
	SecretKeys secret.Keys
	backend    backend

	mu sync.Mutex
	db *database
	// waiting gathers rows for the journal while committing is held.
	waiting    *batch
	committing sync.Mutex
	// countsWrites is set once a server has opened the queue.
	countsWrites atomic.Bool
}

// backend is all that differs between the two databases.
type backend interface {
	// String names the history in messages, without a password.
	fmt.Stringer
	// exists is false if there is nothing to read yet.
	exists() bool
	// open connects, and brings the tables to the newest format.
	open(ctx context.Context) (*database, error)
	// excludeWriters keeps all other writers out until the transaction ends.
	excludeWriters(tx *transaction)
	// advice gives the next step after an error, or "".
	advice(err error) string
	// settle is called when a run has ended, and compact when rows have been removed that must not stay on disk.
	settle(ctx context.Context, db *database) error
	compact(ctx context.Context, db *database) error
	// second gives another store of the same history, with connections of its own.
	second() *Store
	// beginReading is the statement after which a connection sees the history as it is now, and holds up no writer.
	beginReading() string
	// afterCopy is called when rows have been inserted with their numbers.
	afterCopy(tx *transaction)

	// place differs between a history and its copy.
	place(tx *transaction) (string, error)
	// noteWrites keeps a count outside the database, and notedWrites gives it. It tells that a backup was restored.
	noteWrites(count int64)
	notedWrites() int64

	leases
}

// leases say which process has a run or a login. A lease ends with its process.
type leases interface {
	// take makes this process the holder. The caller has made sure that nobody else is.
	take(tx *transaction, name string) error
	isTaken(ctx context.Context, from querier, name string) (bool, error)
	// check fails the transaction with history.ErrLeaseLost unless this process is the holder.
	check(tx *transaction, name string)
	// release takes effect even if the transaction fails. That may be nil.
	release(tx *transaction, name string)
	releaseAll()
}

// At gives the store at a path or at a postgres:// address, without touching it.
func At(place string) *Store {
	if IsPostgres(place) {
		return &Store{backend: newPostgres(place)}
	}
	return &Store{backend: newSQLite(place)}
}

// SetLease replaces DefaultLease. It must be called before the store is used.
func (s *Store) SetLease(length time.Duration) {
	if p, isPostgres := s.backend.(*postgres); isPostgres {
		p.lease = length
	}
}

// Open creates or migrates the history now, for a program that should fail early if it cannot.
func (s *Store) Open(ctx context.Context) error {
	return s.with(ctx, func(*database) error { return nil })
}

// Close releases the history. Runs that were not finished count as interrupted from then on, unless they are queued.
func (s *Store) Close() error {
	s.backend.releaseAll()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return nil
	}
	return s.db.pool.Close()
}

// read is with for work that only reads. If there is no file it does nothing, so that reading creates none.
func (s *Store) read(ctx context.Context, work func(*database) error) error {
	if !s.backend.exists() {
		return nil
	}
	return s.with(ctx, work)
}

// with runs work on the open database, and names the history in any error.
func (s *Store) with(ctx context.Context, work func(*database) error) error {
	db, err := s.open(ctx)
	if err == nil {
		err = work(db)
	}
	return s.explain(err)
}

func (s *Store) explain(err error) error {
	_, used := errors.AsType[*history.PlanUsedError](err)
	if _, held := errors.AsType[*history.HeldError](err); err != nil && !used && !held {
		return fmt.Errorf("history %s: %w%s", s.backend, err, s.backend.advice(err))
	}
	return err
}

func (s *Store) open(ctx context.Context) (_ *database, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		s.db, err = s.backend.open(ctx)
	}
	return s.db, err
}

// migrate brings the tables to the newest format. Each step is one transaction, so a crash leaves the format before it.
// mayUpgrade is asked before an older format is changed.
func migrate(
	ctx context.Context, db *database, dialect goose.Dialect, folder string, mayUpgrade func() error,
) error {
	files, err := fs.Sub(migrations, "migrations/"+folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.pool, files)
	if err != nil {
		return err
	}
	has, knows, err := provider.GetVersions(ctx)
	switch {
	case err != nil, has == knows:
		return err
	case has > knows:
		return fmt.Errorf("it has format %d, from a newer oneplan; this one reads up to %d", has, knows)
	case has > 0:
		if err := mayUpgrade(); err != nil {
			return err
		}
	}
	_, err = provider.Up(ctx)
	return err
}
