package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/value"
)

// Each format's sample is a dump of the same story: a reviewed run, its undo, and a run that was killed.
func TestEveryFormatStillOpensWhole(t *testing.T) {
	formats, err := migrations.ReadDir("migrations/sqlite")
	must(t, err)
	for i := range formats {
		dump, err := os.ReadFile(fmt.Sprintf("testdata/format%d.sql", i+1))
		must(t, err)
		path := filepath.Join(t.TempDir(), "history.db")
		db, err := sql.Open("sqlite3", path)
		must(t, err)
		_, err = db.ExecContext(t.Context(), string(dump))
		must(t, err)
		if i == len(formats)-1 {
			requireCurrentSchema(t, db)
		}
		must(t, db.Close())

		s := open(t, path)
		all := runs(t, s, history.RunFilter{})
		if len(all) != 3 {
			t.Fatalf("format %d: %d runs", i+1, len(all))
		}
		killed := all[0]
		undo := all[1]
		first := all[2]
		context := first.Plan.Changes[0].Steps[2]
		got := fmt.Sprintln(killed.Status, killed.Results[1].Status, undo.Plan.Undoes == first.ID, first.Name,
			first.Message, first.BegunBy().From,
			first.Status, len(first.Results), context.Timeout, context.Sets[0].After.Source().Env,
			context.Sets[1].Before, context.Sets[1].After)
		if want := "interrupted unknown true grow more memory ops@desk succeeded 4 10m ROOT_PW web api\n"; got != want {
			t.Errorf("format %d: got %q, want %q", i+1, got, want)
		}
		secret, err := s.SecretFields(t.Context(), "production", 0)
		if err != nil || !secret[core.Place{Object: "vm/0", Field: "context.PASSWORD"}] {
			t.Errorf("format %d: %v, %v", i+1, secret, err)
		}
		saved, err := s.SavedPlans(t.Context(), history.SavedPlanFilter{ID: first.Plan.ID, WithSteps: true})
		must(t, err)
		f := saved[0]
		if f.Run != first.ID || f.Author.Name != "ops" || !f.Has(history.Approved) ||
			f.Reviews[1].Comment != "go ahead" ||
			len(f.Plan.Changes) != 1 {
			t.Errorf("format %d: %+v", i+1, f)
		}
		next := newRun("r4", "web", value.Plain("x"))
		must(t, s.Claim(t.Context(), next))
		must(t, s.Begin(t.Context(), next))
	}
}

// requireCurrentSchema fails if a migration has been edited where a new one should have been added.
func requireCurrentSchema(t *testing.T, sample *sql.DB) {
	t.Helper()
	schemaOf := func(db *sql.DB) (schema string) {
		must(t, db.QueryRowContext(t.Context(),
			`SELECT group_concat(sql, ';') FROM (SELECT sql FROM sqlite_schema ORDER BY name)`).Scan(&schema))
		return strings.Join(strings.Fields(schema), " ")
	}
	must(t, open(t, newPath(t)).with(t.Context(), func(fresh *database) error {
		got := schemaOf(fresh.pool)
		want := schemaOf(sample)
		if got != want {
			t.Errorf("a new file has\n%s\nthe newest sample has\n%s", got, want)
		}
		return nil
	}))
}

func TestWhatAnEarlierReleaseFoundByNameIsOnlyAssumed(t *testing.T) {
	dump, err := os.ReadFile("testdata/format2.sql")
	must(t, err)
	path := filepath.Join(t.TempDir(), "history.db")
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	_, err = db.ExecContext(t.Context(), string(dump)+`
				UPDATE journal SET made = 7 WHERE step IN (1, 2);
		UPDATE journal SET message = '{"code":"engine.found-done"}' WHERE step = 1;`)
	must(t, cmp.Or(err, db.Close()))

	all := runs(t, open(t, path), history.RunFilter{})
	if results := all[len(all)-1].Results; !results[1].IsAssumed || results[2].IsAssumed {
		t.Errorf("got %+v", results)
	}
}
