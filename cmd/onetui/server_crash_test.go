package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"oneplan/one/sim"
	"oneplan/test/onetest"
)

// nightSpec is a patch night: each VM gets a snapshot, a new context with a secret and more memory, and is checked.
const nightSpec = `
vms "all" {
  match   = { id = [WEB, DB] }
  memory  = 256
  context = { PASSWORD = env("PW") }
  snapshot "before" {}
  allow_stopping_for_update = true
  wait_for {
    exec       = "true"
    timeout    = "30s"
    stable_for = "0s"
  }
  rollout { canary = 1 }
}`

// nightWrites are those of the night for each VM, in their order. A health check is no change, and may be repeated.
var nightWrites = strings.Fields("vm.snapshotcreate vm.poweroff vm.resize vm.updateconf vm.resume")

// night is one run of nightSpec that ann leaves to a server.
type night struct {
	*trial
	history string
	servers []*oneweb
}

func newNight(t *testing.T, server onetest.Server, spec, history string) *night {
	t.Helper()
	n := &night{trial: crashCase{spec: spec}.newTrial(t, server), history: history}
	if err := os.WriteFile(filepath.Join(n.dir, "auth"), []byte(n.UserSession()), 0o600); err != nil {
		t.Fatal(err)
	}
	return n
}

func (n *night) startServer() *oneweb {
	env := []string{"HOME=" + n.dir, "ONE_XMLRPC=" + n.proxy.URL, "ONEPLAN_DB=" + n.history, "ONEPLAN_BOOT_DELAY=0s"}
	server := startOneweb(n.t, n.dir, env, "--key-file", "key", "--lease", "4s")
	n.servers = append(n.servers, server)
	return server
}

// detachUntil leaves the night to a server, and returns when that has come to a write. The server gets no answer to it
// until release is called.
func (n *night) detachUntil(server *oneweb, earlier int, write string, fault onetest.Fault) (release func()) {
	reached := make(chan struct{})
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	n.t.Cleanup(release)
	n.proxy.OnFault = sync.OnceFunc(func() {
		close(reached)
		<-released
	})
	n.proxy.SpoilAfter(earlier, write, fault)
	n.must("--server", server.url, "apply", "--auto-approve", "--detach", "spec.hcl")
	select {
	case <-reached:
	case <-time.After(onetest.Patience):
		n.t.Fatalf("the night has not come to %s:\n%s", write, server.log)
	}
	return release
}

// checkEnd waits for the night's end at a server, and requires that it is as if nothing had happened.
func (n *night) checkEnd(server *oneweb) {
	n.must("--server", server.url, "watch", "last")
	if _, err := awaitTokens(n.Server, n.User, 0); err != nil {
		n.t.Error(err)
	}
	report := n.must("--server", server.url, "history", "--format", "markdown")
	if bytes.Count(report, []byte("## Run")) != 1 || !bytes.Contains(report, []byte("**succeeded: 2 changed.**")) {
		n.t.Errorf("history:\n%s", report)
	}
	var written, wanted []string
	for _, write := range n.proxy.TakeWrites() {
		if write.Op != "exec" {
			written = append(written, fmt.Sprint(write.Kind, ".", write.Op, ":", write.ID))
		}
	}
	for _, id := range n.vms {
		for _, write := range nightWrites {
			wanted = append(wanted, fmt.Sprint(write, ":", id))
		}
		values := n.Values("vm", id)
		if n.State(id) != "running" || values["TEMPLATE/MEMORY"] != "256" ||
			values["TEMPLATE/CONTEXT/PASSWORD"] != "s3cret" {
			n.t.Errorf("vm %d is %s, and has %v", id, n.State(id), values)
		}
	}
	if !slices.Equal(written, wanted) {
		n.t.Errorf("wrote %v, want %v\n%s", written, wanted, report)
	}
	for _, server := range n.servers {
		if log := server.log.String(); strings.Contains(log, "s3cret") || strings.Contains(log, "ann-password") {
			n.t.Errorf("a secret is in the log:\n%s", log)
		}
	}
}

// atEveryWrite runs a test before and after each write of the night.
func atEveryWrite(t *testing.T, test func(t *testing.T, earlier int, write string, fault onetest.Fault)) {
	t.Helper()
	for _, write := range append([]string{"vm.exec"}, nightWrites...) {
		times := 2
		if write == "vm.exec" {
			// Each guest is checked before and after its change.
			times = 4
		}
		for earlier := range times {
			for _, fault := range []onetest.Fault{onetest.LoseCall, onetest.LoseReply} {
				t.Run(fmt.Sprint(write, "/", earlier+1, "/", fault), func(t *testing.T) {
					t.Parallel()
					test(t, earlier, write, fault)
				})
			}
		}
	}
}

func tryKillingTheServer(t *testing.T, serve func(onetest.Cleaner) onetest.Server) {
	t.Helper()
	atEveryWrite(t, func(t *testing.T, earlier int, write string, fault onetest.Fault) {
		n := newNight(t, serve(t), nightSpec, "server.db")
		first := n.startServer()
		release := n.detachUntil(first, earlier, write, fault)
		first.kill()
		release()
		n.checkEnd(n.startServer())
	})
}

func tryLosingOneOfTwoServers(t *testing.T, serve func(onetest.Cleaner) onetest.Server) {
	t.Helper()
	postgres := onetest.StartPostgres(t)
	t.Run("killed", func(t *testing.T) {
		atEveryWrite(t, func(t *testing.T, earlier int, write string, fault onetest.Fault) {
			n := newNight(t, serve(t), nightSpec, postgres.NewDatabase(t))
			first, second := n.startServer(), n.startServer()
			release := n.detachUntil(first, earlier, write, fault)
			first.kill()
			release()
			n.checkEnd(second)
		})
	})
	t.Run("frozen", func(t *testing.T) {
		atEveryWrite(t, func(t *testing.T, earlier int, write string, fault onetest.Fault) {
			if fault == onetest.LoseCall {
				// The write is on its way while the other server takes over, and arrives after the night's end.
				fault = onetest.Delay
			}
			n := newNight(t, serve(t), nightSpec, postgres.NewDatabase(t))
			first, second := n.startServer(), n.startServer()
			release := n.detachUntil(first, earlier, write, fault)
			n.signal(first, syscall.SIGSTOP)
			n.must("--server", second.url, "watch", "last")
			n.signal(first, syscall.SIGCONT)
			release()
			// It ends once it has given up all that it had.
			n.signal(first, syscall.SIGTERM)
			if err := first.Wait(); err != nil {
				t.Errorf("%v\n%s", err, first.log)
			}
			n.checkEnd(second)
		})
	})
}

func (n *night) signal(server *oneweb, signal syscall.Signal) {
	if err := server.Process.Signal(signal); err != nil {
		n.t.Fatal(err)
	}
}

func TestANightSurvivesAKilledServerAtEveryWrite(t *testing.T) {
	onetest.IsSweep(t)
	t.Parallel()
	tryKillingTheServer(t, simulated(sim.Releases[0]))
}

func TestANightSurvivesTheLossOfOneOfTwoServers(t *testing.T) {
	onetest.IsSweep(t)
	t.Parallel()
	tryLosingOneOfTwoServers(t, simulated(sim.Releases[0]))
}

func TestServerCrashesOnARealServer(t *testing.T) {
	server := onetest.Disposable(t)
	serve := func(onetest.Cleaner) onetest.Server { return server }
	t.Run("one", func(t *testing.T) { tryKillingTheServer(t, serve) })
	t.Run("two", func(t *testing.T) { tryLosingOneOfTwoServers(t, serve) })
}

func TestTheThirdCrashAtOneStepEndsTheRun(t *testing.T) {
	t.Parallel()
	n := newNight(t, simulated(sim.Releases[0])(t), nightSpec, "server.db")
	server := n.startServer()
	reached := make(chan struct{})
	killed := make(chan struct{})
	n.proxy.OnFault = func() {
		reached <- struct{}{}
		<-killed
	}
	n.proxy.Spoil("vm.resize", onetest.LoseCall)
	n.must("--server", server.url, "apply", "--auto-approve", "--detach", "spec.hcl")
	for crash := range 3 {
		<-reached
		server.kill()
		killed <- struct{}{}
		if crash < 2 {
			n.proxy.Spoil("vm.resize", onetest.LoseCall)
		}
		server = n.startServer()
	}
	output, err := n.command("--server", server.url, "watch", "last").CombinedOutput()
	problems, _ := n.command("--server", server.url, "problems").CombinedOutput()
	if err == nil || !bytes.Contains(problems, []byte("died three times")) {
		t.Errorf("%v\n%s\n%s", err, output, problems)
	}
	n.checkBothRunWith("128")
}

func TestARollbackSurvivesAKilledServer(t *testing.T) {
	onetest.IsSweep(t)
	t.Parallel()
	for _, write := range []string{"vm.poweroff", "vm.resize", "vm.resume"} {
		for _, fault := range []onetest.Fault{onetest.LoseCall, onetest.LoseReply} {
			t.Run(fmt.Sprint(write, " ", fault), func(t *testing.T) {
				t.Parallel()
				n := newNight(t, simulated(sim.Releases[0])(t), checkedSpec, "server.db")
				n.makeFirstGuestSickUntilRollback()
				first := n.startServer()
				release := n.detachUntil(first, 1, write, fault)
				first.kill()
				release()
				n.must("--server", n.startServer().url, "watch", "last")
				n.checkBothRunWith("128")
			})
		}
	}
}
