package web_test

import (
	"strconv"
	"strings"
	"testing"
)

func TestWhatWasLeftOutIsStillToDoAndCanBePlannedAnew(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.vm.lock", 2, 2)
	d.terminal(3, "vms \"web\" {\n match = { name = \"xweb*\" }\n tags = { A = 1 }\n}", "apply", "--auto-approve",
		"--skip-blocked", "-")
	d.wrote("update:1")
	d.Must("one.vm.unlock", 2)
	told := d.terminal(3, "", "resume", "--auto-approve", "last")
	if !strings.Contains(told, "still to do") || strings.Contains(told, "matches") {
		t.Errorf("resume says %s", told)
	}
	person := d.as(admin)
	run := "/runs/" + d.runsInTerminal()[0].ID
	person.Post(run + "/resume").Shows("xweb2 .*still to do").Lacks("cloud matches")
	person.Post(run + "/renew").Apply().Ends("succeeded")
	d.wrote("update:2")
}

func TestABulkPowerOffBootsNoVMThatWasSuspendedSince(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Post("/vms/edit/state", "rows", "1,2", "state", "poweroff")
	d.Must("one.vm.action", "suspend", 2)
	d.AwaitState(2, "suspended")
	person.Post("/staged/plan").Shows("xweb2 .*suspended").Apply().Ends("succeeded")
	d.wrote("poweroff:1")
}

func TestWhatIsStagedFollowsItsObjectAndCreatesNothing(t *testing.T) {
	d := newDashboard(t)
	spare := d.Must("one.cluster.allocate", "xspare")
	person := d.as(admin)
	person.Post("/vms/edit/tags?row=1", "rows", "1", "key", "a", "value", "b")
	d.Must("one.vm.rename", 1, "xrenamed")
	d.Must("one.vm.rename", 2, "xweb1")
	person.Post("/staged/plan").Shows("xrenamed").Apply().Ends("succeeded")
	d.wrote("update:1")

	row := strconv.Itoa(spare)
	person.Post("/clusters/edit/tags?row="+row, "rows", row, "key", "a", "value", "b")
	d.Must("one.cluster.delete", spare)
	person.Post("/staged/plan").Shows("Blocked", "deleted since this change was staged").Lacks("1 to add")
}

func TestAnAuthorIsToldWhoCancelledOrUndidTheirRun(t *testing.T) {
	d := newDashboard(t)
	author := d.as(ann)
	other := d.as(auditor)
	plan := author.Upload("a.hcl", tagWeb1)
	run := plan.Apply().Ends("succeeded")
	other.Post(run.Path + "/undo").Apply().Ends("succeeded")
	for _, path := range []string{plan.Path, run.Path, "/plans", "/history"} {
		author.Get(path).Shows("undone by xauditor")
	}

	d.Must("sim.driver", "shutdown", "success", 1)
	plan = author.Upload("b.hcl", resizeWeb1)
	run = plan.Apply()
	other.Post(run.Path + "/cancel")
	for _, path := range []string{plan.Path, run.Path, "/plans", "/history"} {
		author.Await(path, "cancelled by xauditor")
	}

	plan = author.Upload("c.hcl", tagWeb1).Decide("submitted", "").Decide("withdrawn", "")
	for _, path := range []string{plan.Path, "/plans"} {
		author.Get(path).Shows("withdrawn by xann").Lacks("rejected")
	}
}
