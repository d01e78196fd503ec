// Package store keeps plans, reviews, runs and their journal in one SQLite file, which several processes
// on one machine may share.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	_ "github.com/mattn/go-sqlite3" // the driver
	"github.com/pressly/goose/v3"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/secret"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is a history file. It is opened when first needed, and only a run or a saved plan creates it.
type Store struct {
	// SecretKeys are the site's own names of secrets. What was stored in clear under one is masked when it is read.
	SecretKeys secret.Keys
	path       string

	mu    sync.Mutex
	db    *sql.DB
	alive map[core.RunID]*flock.Flock
	// waiting gathers rows for the journal while committing is held.
	waiting    *batch
	committing sync.Mutex
}

// At gives the store at that path, without touching it.
func At(path string) *Store { return &Store{path: path, alive: map[core.RunID]*flock.Flock{}} }

// Open creates or migrates the file now, for a program that should fail early if it cannot.
func (s *Store) Open(ctx context.Context) error {
	return s.with(ctx, func(*sql.DB) error { return nil })
}

// Close releases the file. Runs that were not finished count as interrupted from then on.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, lock := range s.alive {
		errs = append(errs, lock.Close())
	}
	if s.db != nil {
		errs = append(errs, s.db.Close())
	}
	return errors.Join(errs...)
}

// read is with for work that only reads. If there is no file it does nothing, so that reading creates none.
func (s *Store) read(ctx context.Context, work func(*sql.DB) error) error {
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return s.with(ctx, work)
}

// with runs work on the open database, and names the file in any error.
func (s *Store) with(ctx context.Context, work func(*sql.DB) error) error {
	db, err := s.open(ctx)
	if err == nil {
		err = work(db)
	}
	_, used := errors.AsType[*history.PlanUsedError](err)
	if _, held := errors.AsType[*history.HeldError](err); err != nil && !used && !held {
		return fmt.Errorf("history %s: %w", s.path, err)
	}
	return err
}

func (s *Store) open(ctx context.Context) (*sql.DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		return s.db, nil
	}
	path, err := create(s.path)
	if err != nil {
		return nil, err
	}
	// Two first users would otherwise both migrate, and trip over the switch to WAL.
	// The lock is on the folder: a file of its own would shut out those whom the history is opened to later.
	setup := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := setup.Lock(); err != nil {
		return nil, err
	}
	defer setup.Close()
	const settings = "_journal_mode=WAL&_synchronous=FULL&_busy_timeout=30000&_foreign_keys=on&_txlock=immediate" +
		"&_stmt_cache_size=32"
	db, err := sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: path, RawQuery: settings}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := s.migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.db = db
	return db, nil
}

// create makes the file for its owner alone, unless it exists, and gives its absolute path, without links.
func create(path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// O_EXCL, because closing a file that is in use would drop SQLite's locks on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// migrate brings the file to the newest format. Each step is one transaction, so a crash leaves the format before it.
func (s *Store) migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	has, knows, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if has > knows {
		return fmt.Errorf("it has format %d, from a newer oneplan; this one reads up to %d", has, knows)
	}
	if has > 0 && has < knows {
		if err := s.checkNoneAlive(ctx, db); err != nil {
			return err
		}
	}
	_, err = provider.Up(ctx)
	return err
}
