package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"oneplan/internal/onetest"
	"oneplan/one/sim"
)

const crashSpec = `
vm "@web" {
  memory = 256
  allow_stopping_for_update = true
}
vm "@db" { context = { ROLE = "db", PASSWORD = env("PW") } }
user_quotas "@ann" {
  vm { vms = 9 }
}
cluster "@blue" {}
host "@kvm" {
  type    = "dummy"
  cluster = "@blue"
  status  = "disabled"
}`

// crashWrites are all the writes of crashSpec, sorted.
var crashWrites = []string{"cluster.allocate", "host.allocate", "host.status", "user.quota", "vm.poweroff", "vm.resize", "vm.resume", "vm.updateconf"}

func TestEveryWriteSurvivesACrashOrALostReply(t *testing.T) {
	t.Parallel()
	tryEveryWrite(t, simulated(sim.Releases[0]))
}

func TestCrashesOnARealServer(t *testing.T) {
	server := onetest.Disposable(t)
	tryEveryWrite(t, func(onetest.Cleaner) onetest.Server { return server })
}

func tryEveryWrite(t *testing.T, serve func(onetest.Cleaner) onetest.Server) {
	t.Helper()
	for _, write := range crashWrites {
		for name, mishap := range map[string]func(*trial){
			"killed before": func(tr *trial) { tr.killAt(write, onetest.LoseCall) },
			"killed after":  func(tr *trial) { tr.killAt(write, onetest.LoseReply) },
			"reply lost": func(tr *trial) {
				tr.proxy.Spoil(write, onetest.LoseReply)
				tr.must("apply", "--auto-approve", "spec.hcl")
			},
		} {
			t.Run(write+"/"+name, func(t *testing.T) {
				t.Parallel()
				tr := newTrial(t, serve(t))
				mishap(tr)
				tr.checkOutcome()
			})
		}
	}
}

// trial is one apply of crashSpec by the real program.
type trial struct {
	*onetest.Fixture
	t     *testing.T
	proxy *onetest.Proxy
	dir   string
	vms   []int
}

func newTrial(t *testing.T, server onetest.Server) *trial {
	t.Helper()
	tr := &trial{Fixture: onetest.NewFixture(t, server, onetest.NewPrefix()), t: t, proxy: onetest.StartProxy(t, server.URL), dir: t.TempDir()}
	tr.vms = tr.AddVMs(onetest.VM{Name: "web", State: "running"}, onetest.VM{Name: "db", State: "running"})
	for name, text := range map[string]string{"spec.hcl": strings.ReplaceAll(crashSpec, "@", tr.Prefix), "auth": server.Session} {
		if err := os.WriteFile(filepath.Join(tr.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return tr
}

func (tr *trial) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(tr.t.Context(), "onetui", args...)
	command.Dir = tr.dir
	command.Env = []string{"HOME=" + tr.dir, "ONE_XMLRPC=" + tr.proxy.URL, "ONE_AUTH=auth", "ONEPLAN_DB=history.db", "PW=s3cret", "GORACE=atexit_sleep_ms=0"}
	return command
}

func (tr *trial) must(args ...string) []byte {
	output, err := tr.command(args...).CombinedOutput()
	if err != nil {
		tr.t.Fatalf("%v: %v\n%s", args, err, output)
	}
	return output
}

func (tr *trial) killAt(write string, fault onetest.Fault) {
	apply, reached, dead := tr.command("apply", "--auto-approve", "spec.hcl"), make(chan struct{}), make(chan struct{})
	tr.proxy.OnFault = func() {
		close(reached)
		<-dead
	}
	tr.proxy.Spoil(write, fault)
	if err := apply.Start(); err != nil {
		tr.t.Fatal(err)
	}
	go func() {
		<-reached
		_ = apply.Process.Kill()
	}()
	err := apply.Wait()
	if close(dead); fmt.Sprint(err) != "signal: killed" {
		tr.t.Fatalf("it was not killed: %v", err)
	}
	if history := tr.must("history"); !bytes.Contains(history, []byte("interrupted")) {
		tr.t.Errorf("history:\n%s", history)
	}
	tr.must("resume", "last", "--auto-approve")
}

func (tr *trial) checkOutcome() {
	var written []string
	for _, write := range tr.proxy.TakeWrites() {
		written = append(written, write.Kind+"."+write.Op)
	}
	report := tr.must("history", "--format", "markdown")
	if slices.Sort(written); !slices.Equal(written, crashWrites) {
		tr.t.Errorf("wrote %v\n%s", written, report)
	}
	if bytes.Count(report, []byte("## Run")) != 1 || !bytes.Contains(report, []byte("**succeeded: 2 added, 3 changed.**")) {
		tr.t.Errorf("history:\n%s", report)
	}
	tr.must("plan", "--detailed-exitcode", "spec.hcl")
	if web, db := tr.Values("vm", tr.vms[0]), tr.Values("vm", tr.vms[1]); tr.State(tr.vms[0]) != "running" || web["TEMPLATE/MEMORY"] != "256" || db["TEMPLATE/CONTEXT/PASSWORD"] != "s3cret" {
		tr.t.Errorf("web is %s with %s MB", tr.State(tr.vms[0]), web["TEMPLATE/MEMORY"])
	}

	history, err := sql.Open("sqlite3", filepath.Join(tr.dir, "history.db"))
	if err != nil {
		tr.t.Fatal(err)
	}
	defer func() { _ = history.Close() }()
	var verdict string
	const check = `SELECT integrity_check || (SELECT count(*) FROM pragma_foreign_key_check) || (SELECT count(*) FROM claims) FROM pragma_integrity_check`
	if err := history.QueryRowContext(tr.t.Context(), check).Scan(&verdict); err != nil || verdict != "ok00" {
		tr.t.Errorf("the database: %s, %v", verdict, err)
	}
}
