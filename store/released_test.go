package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// The counts come from the dumps' own tables, before anything has been migrated.
func TestTheHistoriesOfRelease02OpenWhole(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/0.2/*.sql") // the pattern is sound
	var all [5]int
	for _, dump := range dumps {
		statements, err := os.ReadFile(dump)
		must(t, err)
		path := filepath.Join(t.TempDir(), "history.db")
		db, err := sql.Open("sqlite3", path)
		must(t, err)
		_, err = db.ExecContext(t.Context(), string(statements))
		must(t, err)
		var want [5]int
		series := history.Series{Viewer: core.NoID}
		must(t, db.QueryRowContext(t.Context(), `SELECT
			(SELECT count(*) FROM attempts), (SELECT count(*) FROM (SELECT DISTINCT run_id, step FROM journal)),
			(SELECT count(*) FROM signals), (SELECT count(*) FROM reviews),
			(SELECT count(*) FROM object_states WHERE kind = 'vm' AND until = ?),
			coalesce((SELECT cloud FROM series), '')`, stillHolds).
			Scan(&want[0], &want[1], &want[2], &want[3], &want[4], &series.Cloud))
		must(t, db.Close())

		if got := countAll(t, open(t, path), series); got != want {
			t.Errorf("%s has %v attempts, steps, signals, reviews and VMs; want %v", dump, got, want)
		}
		for i, count := range want {
			all[i] += count
		}
	}
	if min(all[0], all[1], all[2], all[3], all[4]) == 0 {
		t.Errorf("the samples lack something: %v", all)
	}
}

func countAll(t *testing.T, s *Store, series history.Series) [5]int {
	t.Helper()
	var attempts, steps, signals, reviews, vms int
	for _, run := range runs(t, s, history.RunFilter{}) {
		attempts += len(run.Attempts)
		steps += len(run.Results)
		for _, attempt := range run.Attempts {
			signals += len(attempt.Signals)
		}
	}
	saved, err := s.SavedPlans(t.Context(), history.SavedPlanFilter{WithSteps: true})
	must(t, err)
	for _, plan := range saved {
		reviews += len(plan.Reviews)
	}
	observation, err := s.ObservationNear(t.Context(), series, "vm", time.Now())
	must(t, err)
	if observation != nil {
		states, err := s.States(t.Context(), "vm", observation, nil)
		must(t, err)
		for _, state := range states {
			_, err := state.Decode()
			must(t, err)
			vms++
		}
	}
	return [5]int{attempts, steps, signals, reviews, vms}
}
