package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"oneplan/one/sim"
	"oneplan/test/onetest"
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

const onboardingSpec = `
group "@lab" { admins = { add = ["@eve"] } }
user "@eve" {
  password      = env("PW")
  primary_group = "@lab"
  groups        = { add = ["@team"] }
}
user_quotas "@eve" {
  vm { vms = 9 }
}
vm "@web" {
  template = "@blank"
  owner    = "@eve"
  context  = { PASSWORD = env("PW") }
}`

const deletionSpec = `
vms "all" {
  match  = { id = [WEB, DB] }
  delete = true
}
user "@ann" { delete = true }
group "@team" { delete = true }
host "@node" { delete = true }`

const partsSpec = `
vm "@web" {
  restart     = "once"
  permissions = "640"
  context     = { PASSWORD = env("PW") }
  snapshot "before" {}
  nic { network = "@back" }
  nic {
    network = "@lan"
    delete  = true
  }
  disk {
    target = "vdx"
    size   = 100
  }
  schedule {
    action = "poweroff"
    at     = "2037-01-01 10:00"
  }
}
vm "@data" {
  renamed_from  = "@db"
  desired_state = "undeployed"
  lock          = "use"
  disk {
    id     = 0
    delete = true
  }
}`

// crashCase is a spec with all its writes, sorted, and the history's word for the run.
type crashCase struct {
	spec, writes, outcome string
}

var crashCases = map[string]crashCase{
	"edits": {
		crashSpec,
		"cluster.allocate host.allocate host.status user.quota vm.poweroff vm.resize vm.resume vm.updateconf",
		"2 added, 3 changed",
	},
	"onboarding": {onboardingSpec, "acl.addrule group.addadmin group.allocate template.instantiate user.addgroup " +
		"user.allocate user.quota vm.chown vm.release", "3 added, 1 changed"},
	"parts": {partsSpec, "vm.attach vm.attachnic vm.chmod vm.detach vm.detachnic vm.lock vm.poweroff vm.poweroff " +
		"vm.rename vm.resume vm.schedadd vm.snapshotcreate vm.undeploy vm.update vm.updateconf", "2 changed"},
	"deletions": {deletionSpec, "group.delete host.delete user.delete vm.terminate vm.terminate", "5 deleted"},
}

func TestEveryWriteSurvivesACrashOrALostReply(t *testing.T) {
	onetest.IsSweep(t)
	t.Parallel()
	tryEveryWrite(t, simulated(sim.Releases[0]))
}

func TestCrashesOnARealServer(t *testing.T) {
	server := onetest.Disposable(t)
	tryEveryWrite(t, func(onetest.Cleaner) onetest.Server { return server })
}

func tryEveryWrite(t *testing.T, serve func(onetest.Cleaner) onetest.Server) {
	t.Helper()
	for name, c := range crashCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.tryEveryWrite(t, serve)
		})
	}
}

func (c crashCase) tryEveryWrite(t *testing.T, serve func(onetest.Cleaner) onetest.Server) {
	t.Helper()
	for _, write := range slices.Compact(strings.Fields(c.writes)) {
		for name, mishap := range map[string]func(*trial){
			"killed before": func(tr *trial) { tr.killAndResume(write, onetest.LoseCall) },
			"killed after":  func(tr *trial) { tr.killAndResume(write, onetest.LoseReply) },
			"reply lost": func(tr *trial) {
				tr.proxy.Spoil(write, onetest.LoseReply)
				tr.must("apply", "--auto-approve", "--allow-delete", "spec.hcl")
			},
		} {
			t.Run(write+"/"+name, func(t *testing.T) {
				t.Parallel()
				tr := c.newTrial(t, serve(t))
				mishap(tr)
				tr.checkOutcome()
			})
		}
	}
}

// trial is one apply of a spec by the real program.
type trial struct {
	crashCase
	*onetest.Fixture
	t     *testing.T
	proxy *onetest.Proxy
	dir   string
	vms   []int
}

func (c crashCase) newTrial(t *testing.T, server onetest.Server) *trial {
	t.Helper()
	tr := &trial{
		crashCase: c,
		Fixture:   onetest.NewFixture(t, server, onetest.NewPrefix()),
		t:         t,
		proxy:     onetest.StartProxy(t, server.URL),
		dir:       t.TempDir(),
	}
	tr.vms = tr.AddVMs(onetest.VM{Name: "web", State: "running"}, onetest.VM{Name: "db", State: "running"})
	tr.AddTemplate("blank")
	if c.spec == partsSpec {
		tr.AddNetwork("back", "198.51.100.10", "2")
	}
	spec := strings.NewReplacer("@", tr.Prefix, "WEB", strconv.Itoa(tr.vms[0]), "DB", strconv.Itoa(tr.vms[1])).
		Replace(c.spec)
	for name, text := range map[string]string{"spec.hcl": spec, "auth": server.Session} {
		if err := os.WriteFile(filepath.Join(tr.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return tr
}

func (tr *trial) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(tr.t.Context(), "onetui", args...)
	command.Dir = tr.dir
	command.Env = []string{
		"HOME=" + tr.dir, "ONE_XMLRPC=" + tr.proxy.URL, "ONE_AUTH=auth", "ONEPLAN_DB=history.db", "PW=s3cret",
		"GORACE=atexit_sleep_ms=0",
	}
	return command
}

func (tr *trial) must(args ...string) []byte {
	output, err := tr.command(args...).CombinedOutput()
	if err != nil {
		tr.t.Fatalf("%v: %v\n%s", args, err, output)
	}
	return output
}

func (tr *trial) killAndResume(write string, fault onetest.Fault) {
	tr.killAfter(0, write, fault)
	tr.must("resume", "last", "--auto-approve", "--allow-delete")
}

// killAfter applies the spec, lets so many of those writes pass, and kills the program at the next.
func (tr *trial) killAfter(earlier int, write string, fault onetest.Fault) {
	apply := tr.command("apply", "--auto-approve", "--allow-delete", "spec.hcl")
	err := runUntilFault(apply, tr.proxy, func() { tr.proxy.SpoilAfter(earlier, write, fault) })
	if fmt.Sprint(err) != "signal: killed" {
		tr.t.Fatalf("it was not killed: %v", err)
	}
	if history := tr.must("history"); !bytes.Contains(history, []byte("interrupted")) {
		tr.t.Errorf("history:\n%s", history)
	}
}

var foundByName = regexp.MustCompile(`(?:(\d) added, )?(\d) found by name`)

// withFoundAsAdded counts the objects that a report has as found by name among the added ones. A cluster, a host,
// a user or a group is counted so if the kill comes while its creation is under way, which depends on the timing.
func withFoundAsAdded(report string) string {
	return foundByName.ReplaceAllStringFunc(report, func(text string) string {
		counts := foundByName.FindStringSubmatch(text)
		added, _ := strconv.Atoi(counts[1]) // it is empty if none was added
		found, _ := strconv.Atoi(counts[2]) // it is a digit
		return fmt.Sprint(added+found, " added")
	})
}

func (tr *trial) checkOutcome() {
	var written []string
	for _, write := range tr.proxy.TakeWrites() {
		written = append(written, write.Kind+"."+write.Op)
	}
	report := tr.must("history", "--format", "markdown")
	slices.Sort(written)
	if strings.Join(written, " ") != tr.writes {
		tr.t.Errorf("wrote %v\n%s", written, report)
	}
	if bytes.Count(report, []byte("## Run")) != 1 ||
		!strings.Contains(withFoundAsAdded(string(report)), "**succeeded: "+tr.outcome+".**") {
		tr.t.Errorf("history:\n%s", report)
	}
	tr.must("plan", "--detailed-exitcode", "spec.hcl")
	if tr.spec != deletionSpec {
		// The newest of its name.
		web := tr.ID("vm", "web")
		secretOn := "web"
		if tr.spec == crashSpec {
			secretOn = "db"
		}
		if tr.State(web) != "running" ||
			tr.Values("vm", tr.ID("vm", secretOn))["TEMPLATE/CONTEXT/PASSWORD"] != "s3cret" {
			tr.t.Errorf("web is %s, or %s lacks its password", tr.State(web), secretOn)
		}
	}

	history, err := sql.Open("sqlite3", filepath.Join(tr.dir, "history.db"))
	if err != nil {
		tr.t.Fatal(err)
	}
	defer func() { _ = history.Close() }()
	var verdict string
	const check = `SELECT integrity_check || (SELECT count(*) FROM pragma_foreign_key_check) || (SELECT count(*) ` +
		`FROM claims) FROM pragma_integrity_check`
	if err := history.QueryRowContext(tr.t.Context(), check).Scan(&verdict); err != nil || verdict != "ok00" {
		tr.t.Errorf("the database: %s, %v", verdict, err)
	}
}
