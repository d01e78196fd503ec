package engine_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func inOrder(minutes string) string {
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(minutes))), " ")
}

func TestNoMoreIsSentThanTheDriverWorksOn(t *testing.T) {
	for driver, want := range map[core.Driver]string{
		{Threads: 15, OnePerHost: true}: "0 1 2 3 4",
		{Threads: 2}:                    "0 0 1 1 2",
		{}:                              "0 0 0 0 0",
	} {
		synctest.Test(t, func(t *testing.T) {
			plan := planOf(5, poweroff)
			for _, change := range plan.Changes {
				// A VM that waits for its turn does not use this up.
				change.Steps[0].Timeout = value.Duration(90 * time.Second)
			}
			cloud := &herd{driver: driver}
			if got := inOrder(cloud.run(t, plan)); got != want || !cloud.last.Succeeded() {
				t.Errorf("%+v: got %s, want %s; the run %s", driver, got, want, cloud.last.Status)
			}
		})
	}
}

func TestAMigrationThatOutlastsItsTimeoutKeepsItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := planOf(5, migration)
		for _, change := range plan.Changes {
			change.Steps[0].Timeout = value.Duration(time.Second)
		}
		cloud := &herd{}
		if got := inOrder(cloud.run(t, plan)); got != "0 0 1 1 2" || !cloud.last.Succeeded() {
			t.Errorf("got %s; the run %s", got, cloud.last.Status)
		}
	})
}

func TestAGuestThatReportsNothingGetsTimeToBoot(t *testing.T) {
	for delay, want := range map[time.Duration]string{0: "0 2 4", 3 * time.Minute: "0 5 10"} {
		synctest.Test(t, func(t *testing.T) {
			p := planOf(3, poweroff)
			p.Rollout = &plan.Rollout{Batch: 1}
			for i := range p.Changes {
				start := p.Changes[i].Steps[0]
				start.ID += 10
				start.Op = model.OpResume
				start.BootDelay = value.Duration(delay)
				start.Sets = []plan.Edit{
					{Field: core.Field{Key: core.KeyState}, Before: model.Poweroff.Value(),
						After: model.Running.Value()},
				}
				p.Changes[i].Steps = append(p.Changes[i].Steps, start)
			}
			cloud := &herd{}
			if got := cloud.run(t, p); got != want {
				t.Errorf("with %s: the guests were stopped in the minutes %s, want %s", delay, got, want)
			}
			// The last guest took two minutes to stop and start. Nothing waits for it to boot.
			if took := time.Since(cloud.began).Truncate(time.Minute); took != 2*delay+6*time.Minute {
				t.Errorf("with %s: the run took %s", delay, took)
			}
		})
	}
}

func TestAStepThatFinishedWhileTheClientSleptHasSucceeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := passing(model.Poweroff, model.Transient, model.Running, 30*time.Second)
		cloud := &scripted{at: func(elapsed time.Duration) (model.VM, error) {
			vm, err := state(elapsed)
			if vm.State == model.Transient {
				time.Sleep(time.Hour) // the reply is an hour old when it is read
			}
			return vm, err
		}}
		got := cloud.run(t, model.OpResume, model.Poweroff, model.Running, time.Minute)
		if got.Status != history.StepSucceeded {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAGuestsTimeDoesNotRunWhileItsActionWaitsInABriskDriver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := planOf(5, poweroff)
		for _, change := range plan.Changes {
			change.Steps[0].Timeout = value.Duration(90 * time.Second)
		}
		cloud := &herd{driver: core.Driver{Threads: 15, OnePerHost: true}}
		// The first action ends at once, and each of the others takes a minute after the one before it.
		cloud.done = func(id core.ID) bool {
			return time.Since(cloud.began) >= time.Duration(slices.Index(cloud.order, id))*time.Minute
		}
		if got := inOrder(cloud.run(t, plan)); got != "0 0 0 0 0" || !cloud.last.Succeeded() {
			t.Errorf("sent in the minutes %s; the run %s", got, cloud.last.Status)
		}
	})
}
