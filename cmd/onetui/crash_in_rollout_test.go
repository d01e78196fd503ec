package main

import (
	"bytes"
	"fmt"
	"testing"

	"oneplan/one/sim"
	"oneplan/test/onetest"
)

// These crashes are those of a run that waits, checks or takes back.

const checkedSpec = `
vms "all" {
  match  = { id = [WEB, DB] }
  memory = 256
  allow_stopping_for_update = true
  wait_for {
    exec    = "true"
    timeout = "2s"
    stable_for = "0s"
  }
  rollout { on_failure = "undo" }
}`

func newCheckedTrial(t *testing.T) *trial {
	t.Helper()
	t.Parallel()
	return crashCase{spec: checkedSpec}.newTrial(t, simulated(sim.Releases[0])(t))
}

func (tr *trial) checkBothRunWith(memory string) {
	for _, id := range tr.vms {
		if got := tr.Values("vm", id)["TEMPLATE/MEMORY"]; got != memory || tr.State(id) != "running" {
			tr.t.Errorf("vm %d is %s with %s MB\n%s", id, tr.State(id), got, tr.must("history", "--format", "markdown"))
		}
	}
}

func TestACrashWhileWaitingWritesNothing(t *testing.T) {
	onetest.IsSweep(t)
	tr := newCheckedTrial(t)
	apply := tr.command("apply", "--auto-approve", "--at", "1h", "spec.hcl")
	if err := apply.Start(); err != nil {
		t.Fatal(err)
	}
	tr.awaitHistory("waiting")
	_ = apply.Process.Kill()
	_ = apply.Wait()
	tr.awaitHistory("missed")
	if writes := tr.proxy.TakeWrites(); len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}
	tr.must("resume", "last", "--auto-approve", "--at", "0s")
	tr.checkBothRunWith("256")
}

func (tr *trial) awaitHistory(text string) {
	err := onetest.Eventually(onetest.Patience, func() error {
		if history := tr.must("history"); !bytes.Contains(history, []byte(text)) {
			return fmt.Errorf("the history has no %q:\n%s", text, history)
		}
		return nil
	})
	if err != nil {
		tr.t.Fatal(err)
	}
}

func TestACrashWhileCheckingIsResumed(t *testing.T) {
	onetest.IsSweep(t)
	for _, fault := range []onetest.Fault{onetest.LoseCall, onetest.LoseReply} {
		// The first check is before the change, and the second after it.
		for _, earlier := range []int{0, 1} {
			t.Run(fmt.Sprint(fault, " after ", earlier), func(t *testing.T) {
				tr := newCheckedTrial(t)
				tr.killAfter(earlier, "vm.exec", fault)
				tr.must("resume", "last", "--auto-approve")
				tr.checkBothRunWith("256")
			})
		}
	}
}

func TestACrashWhileTakingBackIsResumed(t *testing.T) {
	onetest.IsSweep(t)
	for _, write := range []string{"vm.poweroff", "vm.resize", "vm.resume"} {
		for _, fault := range []onetest.Fault{onetest.LoseCall, onetest.LoseReply} {
			t.Run(fmt.Sprint(write, " ", fault), func(t *testing.T) {
				tr := newCheckedTrial(t)
				tr.makeFirstGuestSickUntilRollback()
				tr.killAfter(1, write, fault)
				tr.must("resume", "last", "--auto-approve")
				tr.checkBothRunWith("128")
			})
		}
	}
}

// makeFirstGuestSickUntilRollback fails its checks from its resize until that is taken back.
func (tr *trial) makeFirstGuestSickUntilRollback() {
	outcomes := make(chan string, 2)
	outcomes <- "failure"
	outcomes <- "success"
	tr.proxy.OnWrite = func(seen onetest.Write) {
		if seen.Op == "resize" && len(outcomes) > 0 {
			tr.Must("sim.driver", "exec", <-outcomes, 0.0)
		}
	}
}
