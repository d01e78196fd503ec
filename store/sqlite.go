package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/mattn/go-sqlite3"
	"github.com/pressly/goose/v3"

	"oneplan/core/history"
)

// sqlite is a history in one file. A lease is a lock on a file beside it.
type sqlite struct {
	path string

	mu    sync.Mutex
	locks map[string]*flock.Flock
}

func newSQLite(path string) *sqlite { return &sqlite{path: path, locks: map[string]*flock.Flock{}} }

func (s *sqlite) String() string { return s.path }

func (s *sqlite) exists() bool {
	_, err := os.Stat(s.path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *sqlite) open(ctx context.Context) (*database, error) {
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
		"&_stmt_cache_size=32&_secure_delete=on"
	pool, err := sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: path, RawQuery: settings}).String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	db := &database{pool: pool, connection: connection{raw: pool}}
	err = migrate(ctx, db, goose.DialectSQLite3, "sqlite", func() error { return s.checkNoneAlive(ctx, db) })
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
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

// checkNoneAlive refuses while any run is going.
func (s *sqlite) checkNoneAlive(ctx context.Context, db *database) error {
	holders, err := selectAll(ctx, db, scanOne[string], selectHolders)
	for _, holder := range holders {
		if alive, _ := s.isTaken(ctx, db, holder); alive {
			return fmt.Errorf("run %s of an older oneplan is still going, and the file cannot be upgraded under it; "+
				"try again when it has ended", holder)
		}
	}
	return err
}

// excludeWriters has nothing to do, because each transaction begins with the lock for writing.
func (*sqlite) excludeWriters(*transaction) {}

// afterCopy has nothing to do, because SQLite goes on from the highest number.
func (*sqlite) afterCopy(*transaction) {}

func (s *sqlite) advice(err error) string {
	failure, _ := errors.AsType[sqlite3.Error](err)
	if failure.Code != sqlite3.ErrCorrupt && failure.Code != sqlite3.ErrNotADB {
		return ""
	}
	return ". The history is damaged. Stop every program that uses it, and move it away together with its -wal and " +
		"-shm " +
		"files. Then put a backup in its place, or start with an empty history: the cloud is not affected. " +
		"The command .recover of sqlite3 can often save most of the damaged file"
}

// settle moves the log into the main file, so that a plain copy of that file has every finished run.
func (*sqlite) settle(ctx context.Context, db *database) error {
	_, err := db.pool.ExecContext(ctx, `PRAGMA wal_checkpoint(FULL)`)
	return err
}

func (*sqlite) compact(ctx context.Context, db *database) error {
	_, err := db.pool.ExecContext(ctx, `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}

// place goes by the file's inode, which a copy does not share and a move on the same disk keeps.
func (s *sqlite) place(*transaction) (string, error) {
	info, err := os.Stat(s.path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint("inode ", info.Sys().(*syscall.Stat_t).Ino), nil
}

func (s *sqlite) noteWrites(count int64) {
	// Without the note, a backup that is copied over the history's own file is not recognised.
	_ = os.WriteFile(s.path+"-writes", strconv.AppendInt(nil, count, 10), 0o600)
}

func (s *sqlite) notedWrites() int64 {
	// A note that is missing or cut short counts as a lower one.
	text, _ := os.ReadFile(s.path + "-writes")
	count, _ := strconv.ParseInt(string(text), 10, 64)
	return count
}

// lockPath gives the place of a lease's lock, beside the history.
func (s *sqlite) lockPath(name string) (string, error) {
	path, err := filepath.EvalSymlinks(s.path)
	return path + "-" + name + ".lock", err
}

// take makes the lock as open to others as the history is, whatever the umask.
func (s *sqlite) take(_ *transaction, name string) error {
	path, err := s.lockPath(name)
	file, noHistory := os.Stat(s.path)
	if err := cmp.Or(err, noHistory); err != nil {
		return err
	}
	// Read access is all that a lock needs.
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	_ = os.Chmod(path, file.Mode().Perm()) // refused for one that another's dead run has left, which is open already
	s.mu.Lock()
	defer s.mu.Unlock()
	s.locks[name] = lock
	return nil
}

func (s *sqlite) isTaken(_ context.Context, _ querier, name string) (bool, error) {
	path, err := s.lockPath(name)
	if err != nil {
		return false, err
	}
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free, err
}

func (s *sqlite) check(tx *transaction, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locks[name] == nil {
		tx.fail(history.ErrLeaseLost)
	}
}

// release removes the lock's file only within a transaction, so never while another process is taking it.
func (s *sqlite) release(tx *transaction, name string) {
	s.mu.Lock()
	lock := s.locks[name]
	delete(s.locks, name)
	s.mu.Unlock()
	if lock != nil {
		_ = lock.Close() // it was open for reading only
	}
	if tx == nil {
		return
	}
	isTaken, unknown := s.isTaken(tx.ctx, tx, name)
	if path, err := s.lockPath(name); err == nil && unknown == nil && !isTaken {
		_ = os.Remove(path) // it may be gone, or a colleague's; it holds nothing either way
	}
}

func (s *sqlite) releaseAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, lock := range s.locks {
		_ = lock.Close() // it was open for reading only
	}
	clear(s.locks)
}

func (s *sqlite) second() *Store { return At(s.path) }

func (*sqlite) beginReading() string { return `BEGIN DEFERRED` }
