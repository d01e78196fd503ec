package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A question mark in the path would end it, were it not escaped.
func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a b?c", "history.db") }

func open(t *testing.T, path string) *Store {
	t.Helper()
	s := At(path)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func newRun(id, vm string, val value.Value) *history.Run {
	step := plan.Step{
		ID:      1,
		Op:      model.OpUpdateTags,
		Sets:    []plan.Edit{{Field: core.Field{Section: core.SectionTags, Key: "A"}, After: val}},
		Timeout: value.Duration(time.Minute),
	}
	return &history.Run{
		ID:       core.RunID(id),
		Name:     "n-" + id[:1],
		Message:  "why",
		Attempts: []history.Attempt{{By: history.Actor{User: "ann", From: "a@b", At: noon}}},
		Status:   history.RunRunning,
		Results:  map[core.StepID]history.StepResult{},
		Plan: &plan.Plan{
			ID:    core.PlanID("plan-" + id),
			Cloud: "c",
			Changes: []plan.Change{
				{Object: core.Ref{Kind: model.KindVM, ID: core.ID(len(vm)), Name: vm}, Steps: []plan.Step{step}},
			},
		},
	}
}

func begin(t *testing.T, s *Store, run *history.Run) error {
	return cmp.Or(s.Claim(t.Context(), run), s.Begin(t.Context(), run))
}

func runs(t *testing.T, s *Store, filter history.RunFilter) []*history.Run {
	t.Helper()
	found, err := s.Runs(t.Context(), filter)
	must(t, err)
	return found
}

func TestARunComesBackWhole(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	run := newRun("r1", "web'; --", value.Plain("x\n\"y\""))
	must(t, begin(t, s, run))
	run.Results[1] = history.StepResult{
		Step:     1,
		Status:   history.StepFailed,
		Started:  noon,
		Sent:     noon,
		Finished: noon.Add(time.Second),
		Message:  core.Quote("m"),
		Warning:  core.Quote("w"),
	}
	run.Status = history.RunFailed
	run.Finished = noon.Add(time.Minute)
	must(t, s.Record(t.Context(), run.ID, history.StepResult{Step: 1, Status: history.StepStarted, Started: noon}))
	must(t, s.Record(t.Context(), run.ID, run.Results[1]))
	must(t, s.Finish(t.Context(), run))
	run.HasWritten = true
	run.Number = 1
	run.Attempts[0] = history.Attempt{By: run.BegunBy(), Status: run.Status, Finished: run.Finished,
		Results: run.Results}
	if got := runs(t, open(t, path), history.RunFilter{}); !reflect.DeepEqual(got, []*history.Run{run}) {
		t.Errorf("got %+v, want %+v", got[0], run)
	}
}

func TestFilters(t *testing.T) {
	s := open(t, newPath(t))
	for _, id := range []string{"b1", "a2", "a3"} {
		must(t, begin(t, s, newRun(id, "vm-"+id[:1], value.Plain("x"))))
		must(t, s.Release(t.Context(), core.RunID(id)))
	}
	for filter, want := range map[history.RunFilter]string{
		{}: "a3 a2 b1 ", {Limit: 1}: "a3 ", {IDPrefix: "a"}: "a3 a2 ", {IDPrefix: "%"}: "",
		{Kind: model.KindVM, Object: "4"}:      "a3 a2 b1 ",
		{AfterOnSame: "b1"}:                    "a3 a2 ",
		{Name: "n-b"}:                          "b1 ",
		{Cloud: "c"}:                           "a3 a2 b1 ",
		{Cloud: "d"}:                           "",
		{Plan: "plan-a2"}:                      "a2 ",
		{Undoes: "b1"}:                         "",
		{Unfinished: true}:                     "a3 a2 b1 ",
		{Kind: model.KindVM, Object: "vm-b"}:   "b1 ",
		{Kind: model.KindVM}:                   "a3 a2 b1 ",
		{Kind: model.KindHost, Object: "vm-b"}: "",
	} {
		var got strings.Builder
		for _, run := range runs(t, s, filter) {
			got.WriteString(string(run.ID) + " ")
		}
		if got.String() != want {
			t.Errorf("%+v: got %q, want %q", filter, &got, want)
		}
	}
}

func TestAPlanRunsOnce(t *testing.T) {
	path := newPath(t)
	first := newRun("r1", "web", value.Plain("x"))
	second := newRun("r2", "web", value.Plain("x"))
	second.Plan = first.Plan
	must(t, begin(t, open(t, path), first))
	err := open(t, path).Claim(t.Context(), second)
	if !strings.Contains(fmt.Sprint(err), "already been applied, by run r1") {
		t.Errorf("got %v", err)
	}
}

func TestARunWhoseOwnerIsGoneIsInterrupted(t *testing.T) {
	path := newPath(t)
	owner := At(path)
	reader := open(t, path)
	must(t, owner.Claim(t.Context(), newRun("r1", "web", value.Plain("x"))))
	must(t, owner.Begin(t.Context(), newRun("r1", "web", value.Plain("x"))))
	must(t, owner.Record(t.Context(), "r1", history.StepResult{Step: 1, Status: history.StepStarted}))
	run := runs(t, reader, history.RunFilter{})[0]
	if run.Status != history.RunRunning || run.Results[1].Status != history.StepStarted {
		t.Errorf("while it lives: %+v", run)
	}
	must(t, owner.Close())
	if run := runs(t, reader, history.RunFilter{})[0]; run.Status != history.RunInterrupted ||
		run.Results[1].Status != history.StepUnknown {
		t.Errorf("afterwards: %+v", run)
	}
}

func TestRunsOnOneObjectExcludeEachOther(t *testing.T) {
	path := newPath(t)
	holder := At(path)
	other := open(t, path)
	claim := func(s *Store, id, vm, cloud string) error {
		run := newRun(id, vm, value.Plain("x"))
		run.Plan.Cloud = cloud
		return s.Claim(t.Context(), run)
	}
	must(t, claim(holder, "r1", "web", "c"))
	for _, s := range []*Store{holder, other} {
		held, _ := errors.AsType[*history.HeldError](claim(s, "r2", "web", "c"))
		if held == nil || held.Run != "r1" || held.By.From != "a@b" {
			t.Errorf("got %v", held)
		}
	}
	must(t, claim(other, "r3", "db", "c"))
	must(t, claim(other, "r4", "web", "another cloud"))

	must(t, holder.Close())
	must(t, claim(other, "r5", "web", "c"))
	must(t, other.Release(t.Context(), "r5"))
	must(t, claim(other, "r6", "web", "c"))
}

func TestOnlyOneOfTwoResumesGoesAhead(t *testing.T) {
	s := open(t, newPath(t))
	run := newRun("r1", "web", value.Plain("x"))
	must(t, begin(t, s, run))
	must(t, s.Release(t.Context(), run.ID))
	run.Attempts = append(run.Attempts, history.Attempt{By: history.Actor{User: "bob", At: noon}})
	must(t, begin(t, s, run))
	must(t, s.Release(t.Context(), run.ID))
	if err := s.Claim(t.Context(), run); !strings.Contains(fmt.Sprint(err), "resumed meanwhile") {
		t.Errorf("got %v", err)
	}
}

func TestFilesArePrivateAndHoldNoSecret(t *testing.T) {
	path := newPath(t)
	must(t, begin(t, open(t, path), newRun("r1", "web", value.Secret("s3cret"))))
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	var all []byte
	for _, entry := range entries {
		info, err := entry.Info()
		must(t, err)
		data, err := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name()))
		must(t, err)
		all = append(all, data...)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", entry.Name(), info.Mode())
		}
	}
	if bytes.Contains(all, []byte("s3cret")) || !bytes.Contains(all, []byte(`{"secret":true}`)) {
		t.Error("the secret was not masked")
	}
}

func TestAWidenedModeGoesForAllThatOthersMustOpen(t *testing.T) {
	path := newPath(t)
	first := At(path)
	must(t, cmp.Or(first.Open(t.Context()), first.Close(), os.Chmod(path, 0o660)))
	second := open(t, path)
	run := newRun("r1", "web", value.Plain("x"))
	must(t, cmp.Or(second.Claim(t.Context(), run), second.Begin(t.Context(), run)))
	files, err := filepath.Glob(path + "*")
	if err != nil || !slices.Contains(files, path+"-r1.lock") {
		t.Fatal(files, err)
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o660 {
			t.Errorf("%s: %v, %v", file, info.Mode(), err)
		}
	}
}

func TestSeveralFirstUsersAtOnce(t *testing.T) {
	path := newPath(t)
	var users sync.WaitGroup
	for i := range 8 {
		s := open(t, path)
		users.Go(func() {
			if err := begin(t, s, newRun(fmt.Sprint("r", i), strings.Repeat("w", i), value.Plain("x"))); err != nil {
				t.Error(err)
			}
		})
	}
	users.Wait()
	if got := len(runs(t, open(t, path), history.RunFilter{})); got != 8 {
		t.Errorf("%d runs, want 8", got)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	path := newPath(t)
	must(t, open(t, path).with(t.Context(), func(db *database) error {
		return db.exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	}))
	_, err := open(t, path).Runs(t.Context(), history.RunFilter{})
	if !strings.Contains(fmt.Sprint(err), "format 999, from a newer oneplan") {
		t.Errorf("got %v", err)
	}
}
