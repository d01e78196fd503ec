package store

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/secret"
	"oneplan/core/value"
	"oneplan/test/onetest"
)

// contentOf gives each table's rows as text, in the same form for both databases.
func contentOf(t *testing.T, s *Store) map[string][]string {
	t.Helper()
	content := map[string][]string{}
	scan := func(rows *sql.Rows) (string, error) {
		columns, _ := rows.Columns() // an error comes again
		values := make([]sql.NullString, len(columns))
		into := make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		err := rows.Scan(into...)
		row := map[string]sql.NullString{}
		for i, column := range columns {
			row[column] = values[i]
		}
		return fmt.Sprint(row), err
	}
	must(t, s.with(t.Context(), func(db *database) (err error) {
		for _, table := range copiedTables {
			if content[table], err = selectAll(t.Context(), db, scan, `SELECT * FROM `+table); err != nil {
				return err
			}
			slices.Sort(content[table])
		}
		return nil
	}))
	return content
}

func TestEveryTableIsCopied(t *testing.T) {
	must(t, open(t, newPath(t)).with(t.Context(), func(db *database) error {
		tables, err := selectAll(t.Context(), db, scanOne[string], `SELECT name FROM sqlite_schema WHERE type = 'table'
AND name NOT IN ('goose_db_version', 'sqlite_sequence', 'queue_place') ORDER BY name`)
		if !slices.Equal(tables, slices.Sorted(slices.Values(copiedTables))) {
			t.Errorf("the history has %v", tables)
		}
		return err
	}))
}

func TestTheHistoriesOfReleasesGoToPostgreSQLAndBackWhole(t *testing.T) {
	postgres := onetest.StartPostgres(t)
	dumps, err := filepath.Glob("testdata/0.*/*.sql")
	if err != nil || len(dumps) < 2 {
		t.Fatal(dumps, err)
	}
	for _, dump := range dumps {
		path := filepath.Join(t.TempDir(), "history.db")
		must(t, onetest.RestoreHistory(dump, path))
		address, back := postgres.NewDatabase(t), newPath(t)
		original, there := open(t, path), open(t, address)
		must(t, original.CopyTo(t.Context(), address))
		must(t, there.CopyTo(t.Context(), back))
		if !reflect.DeepEqual(contentOf(t, open(t, back)), contentOf(t, original)) {
			t.Errorf("%s has not come back whole", dump)
		}
		if !reflect.DeepEqual(runs(t, there, history.RunFilter{}), runs(t, original, history.RunFilter{})) {
			t.Errorf("%s has other runs in PostgreSQL", dump)
		}
		must(t, begin(t, there, newRun("r1", "web", value.Plain("x"))))
		if err := original.CopyTo(t.Context(), address); err == nil && len(runs(t, original, history.RunFilter{})) > 0 {
			t.Errorf("%s is copied into a history that is not empty", dump)
		}
	}
}

func TestAHolderWhoseLeaseHasRunOutWritesNothing(t *testing.T) {
	address := onetest.StartPostgres(t).NewDatabase(t)
	holder, other := open(t, address), open(t, address)
	run := newRun("r1", "web", value.Plain("x"))
	must(t, begin(t, holder, run))
	second := newRun("r2", "web", value.Plain("x"))
	if _, isHeld := errors.AsType[*history.HeldError](other.Claim(t.Context(), second)); !isHeld {
		t.Fatal("two runs have one object")
	}
	must(t, other.with(t.Context(), func(db *database) error {
		return db.exec(t.Context(), `UPDATE leases SET until = clock_timestamp()`)
	}))
	run.Status = history.RunSucceeded
	for name, err := range map[string]error{
		"Record":       holder.Record(t.Context(), run.ID, history.StepResult{Step: 1, Status: history.StepStarted}),
		"RecordWait":   holder.RecordWait(t.Context(), run.ID, history.RunPaused, core.Message{}),
		"RecordCancel": holder.RecordCancel(t.Context(), run.ID, history.Actor{}),
		"Finish":       holder.Finish(t.Context(), run),
	} {
		if !errors.Is(err, history.ErrLeaseLost) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	must(t, other.Claim(t.Context(), second))
}

func TestPruningRemovesWhatRelease01StoredInClear(t *testing.T) {
	path, db := withRelease01(t)
	_, err := db.ExecContext(t.Context(), `UPDATE plans SET body = replace(body, 'api', 'marker-in-clear')`)
	must(t, cmp.Or(err, db.Close()))
	s := open(t, path)
	s.SecretKeys = secret.ParseKeys("ROLE")
	holdsMarker := func() bool {
		data, err := os.ReadFile(path)
		must(t, err)
		return bytes.Contains(data, []byte("marker-in-clear"))
	}
	before := runs(t, s, history.RunFilter{})
	if !holdsMarker() {
		t.Fatal("the sample has no secret in clear")
	}
	record := &history.Pruning{By: history.Actor{User: "ann", At: noon}, Before: noon.AddDate(-9, 0, 0)}
	must(t, s.PruneRuns(t.Context(), before[0].Plan.Cloud, nil, record))
	if after := runs(t, s, history.RunFilter{}); holdsMarker() || record.Masked == 0 || len(after) != len(before) {
		t.Errorf("%+v has left the secret, or %d of %d runs", record, len(after), len(before))
	}
}
