package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/test/onetest"
)

// withRelease01 gives the path of the history that release 0.1 has written, and a connection that migrates nothing.
func withRelease01(t *testing.T) (string, *sql.DB) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "history.db")
	must(t, onetest.RestoreHistory("testdata/0.1/history.sql", path))
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return path, db
}

// everythingIn gives all runs and saved plans as text.
func everythingIn(t *testing.T, path string) string {
	t.Helper()
	s := open(t, path)
	saved, err := s.SavedPlans(t.Context(), history.SavedPlanFilter{WithSteps: true})
	must(t, err)
	all, err := json.Marshal([]any{runs(t, s, history.RunFilter{}), saved})
	must(t, err)
	return string(all)
}

func TestAMigrationThatIsKilledHalfwayLosesNothing(t *testing.T) {
	const variable = "ONEPLAN_TEST_MIGRATES"
	if path := os.Getenv(variable); path != "" {
		must(t, At(path).Open(t.Context()))
		return
	}
	path, db := withRelease01(t)
	// By this update the migration has dropped a table. The trigger writes more than SQLite keeps in memory, and
	// then never ends.
	_, err := db.ExecContext(t.Context(), `CREATE TABLE filler (bytes BLOB);
CREATE TRIGGER stall AFTER UPDATE ON plan_objects BEGIN
INSERT INTO filler VALUES (zeroblob(8000000));
SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n);
END`)
	must(t, err)
	migrating := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	migrating.Env = append(os.Environ(), variable+"="+path)
	must(t, migrating.Start())
	must(t, onetest.Eventually(onetest.Patience, func() error {
		log, err := os.Stat(path + "-wal")
		if err == nil && log.Size() < 4_000_000 {
			return errors.New("the migration has not come so far")
		}
		return err
	}))
	must(t, migrating.Process.Kill())
	if migrating.Wait() == nil {
		t.Fatal("the migration has ended by itself")
	}

	_, err = db.ExecContext(t.Context(), "DROP TRIGGER stall; SELECT * FROM actors")
	must(t, err)
	undisturbed, _ := withRelease01(t)
	if everythingIn(t, path) != everythingIn(t, undisturbed) {
		t.Error("it differs from a history whose migration went through")
	}
}

func TestAHistoryIsNotMigratedUnderARunOfTheOlderRelease(t *testing.T) {
	path, db := withRelease01(t)
	var id core.RunID
	must(t, db.QueryRowContext(t.Context(), "SELECT run_id FROM claims").Scan(&id))
	alive := newSQLite(path)
	must(t, alive.take(nil, string(id)))
	if err := open(t, path).Open(t.Context()); !strings.Contains(fmt.Sprint(err), string(id)) {
		t.Errorf("got %v", err)
	}
	alive.releaseAll()
	must(t, open(t, path).Open(t.Context()))
}

func TestTheAttemptsAndWithdrawalsOfRelease01AreTold(t *testing.T) {
	path, _ := withRelease01(t)
	s := open(t, path)
	all := runs(t, s, history.RunFilter{})
	at := slices.IndexFunc(all, func(run *history.Run) bool { return len(run.Attempts) > 1 })
	if at < 0 {
		t.Fatal("no run was resumed")
	}
	first := all[at].Attempts[0]
	last := all[at].LastAttempt()
	if first.Status != "" || last.Status != all[at].Status || len(first.Results) == 0 || len(last.Results) == 0 {
		t.Errorf("got %+v", all[at].Attempts)
	}
	saved, err := s.SavedPlans(t.Context(), history.SavedPlanFilter{})
	must(t, err)
	statuses := map[string]history.ReviewStatus{}
	for _, plan := range saved {
		statuses[plan.Title.String()] = plan.ReviewStatus()
	}
	if statuses["withdrawn.json"] != history.PlanWithdrawn || statuses["rejected.json"] != history.PlanRejected {
		t.Errorf("got %v", statuses)
	}
}
