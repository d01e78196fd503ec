package app_test

import (
	"context"
	"fmt"
	"testing"

	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/model"
)

// counting counts the runs that are read.
type counting struct {
	app.Store
	read int
}

func (c *counting) Runs(ctx context.Context, filter history.RunFilter) ([]*history.Run, error) {
	runs, err := c.Store.Runs(ctx, filter)
	c.read += len(runs)
	return runs, err
}

func TestPlanningReadsOnlyTheRunsThatLeftItsObjectsHalfDone(t *testing.T) {
	history := &counting{Store: newHistory(t)}
	r, _, db := withWeb(t, history)
	r.Must("one.vm.lock", db, 2)
	for i := range 3 {
		source := r.sourceOf(fmt.Sprintf("vms \"all\" {\n match = { name = \"x*\" }\n tags = { A = %d }\n}", i))
		source.Amendments.SkipBlocked = true
		if got := r.outcome(r.proposeFrom(source)); got != "partial update" {
			t.Fatal(got)
		}
	}
	r.Must("one.vm.unlock", db)
	r.dieAfter(model.OpPoweroff, r.propose(resizeWeb))
	for name, want := range map[string]int{"xdb": 0, "xweb": 1} {
		history.read = 0
		r.propose(fmt.Sprintf("vm %q { tags = { B = 1 } }", name))
		if history.read != want {
			t.Errorf("planning %s read %d runs, want %d", name, history.read, want)
		}
	}
}
