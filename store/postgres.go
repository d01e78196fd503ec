package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"oneplan/core/history"
)

// IsPostgres tells the address of a PostgreSQL database from the path of a file.
func IsPostgres(place string) bool {
	return strings.HasPrefix(place, "postgres://") || strings.HasPrefix(place, "postgresql://")
}

// writersLock is the number of the advisory lock that each writing transaction takes.
const writersLock = 0x6f6e65706c616e

// postgres is a history that several machines share. A lease is a row that its holder renews until it stops.
type postgres struct {
	address string
	lease   time.Duration
	// holder is this process.
	holder string

	mu           sync.Mutex
	held         map[string]bool
	stopRenewing func()
}

func newPostgres(address string) *postgres {
	return &postgres{
		address:      address,
		lease:        DefaultLease,
		holder:       rand.Text(),
		held:         map[string]bool{},
		stopRenewing: func() {},
	}
}

func (p *postgres) String() string {
	address, err := url.Parse(p.address)
	if err != nil {
		return "in PostgreSQL"
	}
	return "postgres://" + address.Host + address.Path
}

func (*postgres) exists() bool { return true }

func (p *postgres) open(ctx context.Context) (*database, error) {
	config, err := pgx.ParseConfig(p.address)
	if err != nil {
		// The cause can quote the password.
		return nil, errors.New("its address cannot be read; give it as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	// A process that freezes within a transaction must not keep the others from writing.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint((p.lease / 2).Milliseconds())
	pool := stdlib.OpenDB(*config)
	const mostConnections = 16
	pool.SetMaxOpenConns(mostConnections)
	pool.SetMaxIdleConns(mostConnections)
	db := &database{pool: pool, connection: connection{raw: pool, isPostgres: true}}
	if err := p.migrate(ctx, db); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		p.keepRenewing(renewing, db)
	}()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopRenewing = func() {
		stop()
		<-stopped
	}
	return db, nil
}

// migrate keeps servers that start together from making the tables twice.
func (p *postgres) migrate(ctx context.Context, db *database) error {
	session, err := db.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	if _, err := session.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, writersLock+1); err != nil {
		return err
	}
	err = migrate(ctx, db, goose.DialectPostgres, "postgres", func() error { return nil })
	_, locked := session.ExecContext(ctx, `SELECT pg_advisory_unlock($1)`, writersLock+1)
	return errors.Join(err, locked)
}

var (
	placeholder = regexp.MustCompile(`\?\d*`)
	// plannerHint matches what only steers SQLite's choice of an index.
	plannerHint = regexp.MustCompile(`INDEXED BY \w+|CROSS |\+(o\.kind)`)
	jsonItems   = regexp.MustCompile(`json_each\((\$\d+)\)`)
)

// forPostgres gives a query as PostgreSQL takes it.
func forPostgres(query string) string {
	highest := 0
	query = placeholder.ReplaceAllStringFunc(query, func(found string) string {
		number, err := strconv.Atoi(found[1:])
		if err != nil {
			number = highest + 1
		}
		highest = max(highest, number)
		return "$" + strconv.Itoa(number)
	})
	query = plannerHint.ReplaceAllString(query, "$1")
	return jsonItems.ReplaceAllString(query, "json_array_elements_text(CAST(CAST($1 AS TEXT) AS JSON))")
}

func (*postgres) excludeWriters(tx *transaction) {
	tx.exec(`SELECT pg_advisory_xact_lock(?)`, writersLock)
}

func (*postgres) advice(error) string { return "" }

func (*postgres) settle(context.Context, *database) error { return nil }

func (*postgres) compact(ctx context.Context, db *database) error {
	_, err := db.pool.ExecContext(ctx, `VACUUM FULL plans, saved_plans, journal, runs`)
	return err
}

func (*postgres) afterCopy(tx *transaction) {
	for table, column := range map[string]string{
		"runs": "seq", "journal": "seq", "signals": "seq", "saved_plans": "seq", "observations": "seq", "series": "id",
	} {
		tx.exec(fmt.Sprintf(`SELECT setval(pg_get_serial_sequence('%s', '%s'), max(%[2]s)) FROM %[1]s`, table, column))
	}
}

// place goes by the numbers of the database and of a table. A restored dump has others, and a standby the same.
func (*postgres) place(tx *transaction) (place string, err error) {
	err = tx.row(`SELECT oid || '/' || CAST(CAST('queue' AS REGCLASS) AS OID) FROM pg_database
		WHERE datname = current_database()`).Scan(&place)
	return place, err
}

func (*postgres) noteWrites(int64) {}

func (*postgres) notedWrites() int64 { return 0 }

// leaseEnd goes by the database's clock, so the servers' clocks need not agree.
const leaseEnd = `clock_timestamp() + CAST(? AS BIGINT) * INTERVAL '1 microsecond'`

// keepRenewing never renews a lease that has run out: another server may have acted on that.
func (p *postgres) keepRenewing(ctx context.Context, db *database) {
	const renewalsPerLease = 6
	ticker := time.NewTicker(p.lease / renewalsPerLease)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		names := slices.Collect(maps.Keys(p.held))
		p.mu.Unlock()
		if len(names) == 0 {
			continue
		}
		brief, stop := context.WithTimeout(ctx, p.lease/2)
		// A lease that cannot be renewed runs out, and the next write finds that.
		_ = db.exec(brief, `UPDATE leases SET until = `+leaseEnd+`
			WHERE holder = ? AND until > clock_timestamp() AND name IN (SELECT value FROM json_each(?))`,
			p.lease.Microseconds(), p.holder, jsonList(names))
		stop()
	}
}

func (p *postgres) take(tx *transaction, name string) error {
	tx.exec(`INSERT INTO leases (name, holder, until) VALUES (?, ?, `+leaseEnd+`)
		ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, until = excluded.until`,
		name, p.holder, p.lease.Microseconds())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held[name] = true
	return nil
}

func (*postgres) isTaken(ctx context.Context, from querier, name string) (bool, error) {
	found, err := selectAll(ctx, from, scanOne[string],
		`SELECT holder FROM leases WHERE name = ? AND until > clock_timestamp()`, name)
	return len(found) > 0, err
}

func (p *postgres) check(tx *transaction, name string) {
	found, err := selectAll(tx.ctx, tx, scanOne[string],
		`SELECT name FROM leases WHERE name = ? AND holder = ? AND until > clock_timestamp()`, name, p.holder)
	tx.fail(err)
	if len(found) == 0 {
		tx.fail(history.ErrLeaseLost)
	}
}

func (p *postgres) release(tx *transaction, name string) {
	p.mu.Lock()
	delete(p.held, name)
	p.mu.Unlock()
	if tx != nil {
		tx.exec(`DELETE FROM leases WHERE name = ? AND (holder = ? OR until <= clock_timestamp())`, name, p.holder)
	}
}

func (p *postgres) releaseAll() {
	p.mu.Lock()
	stop := p.stopRenewing
	p.mu.Unlock()
	stop()
}

func (p *postgres) second() *Store { return At(p.address) }

func (*postgres) beginReading() string {
	return `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0`
}
