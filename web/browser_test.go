package web_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"oneplan/test/onetest"
	"oneplan/test/webtest"
)

// browse signs in with a browser of that width, whose console must stay empty.
func (d *dashboard) browse(credentials, path string, width int64) *webtest.Browser {
	d.t.Helper()
	b, err := webtest.StartBrowser(d.t.Context(), width, 800)
	if errors.Is(err, webtest.ErrNoChromium) && os.Getenv("ONEPLAN_TEST_NEEDS_CHROMIUM") == "" {
		d.t.Skip(err)
	}
	d.check(err)
	d.t.Cleanup(func() {
		if complaints := b.Close(); b.Err != nil || len(complaints) > 0 {
			d.t.Errorf("%v\nconsole: %q", b.Err, complaints)
		}
	})
	name, password, _ := strings.Cut(credentials, ":")
	b.SignIn(d.url+path, name, password)
	return b
}

func TestBrowserFromStagingToUndo(t *testing.T) {
	d := newDashboard(t)
	d.Must("sim.driver", "shutdown", "success", 2)
	b := d.browse(admin, "/vms", 1280)
	b.Fill("Search", "web1")
	b.See("1 of 3")
	b.Holds(`location.search === "?q=web1"`)
	b.Tick("Select vm xweb1")
	b.See("1 selected")
	b.Click("State")
	b.Click("Stage poweroff")
	b.See(`running\s+→ poweroff`, "1 of 3")

	b.Click("Quotas")
	b.Click("xann")
	b.Click("Limits")
	b.Fill("vm.vms", "7")
	b.Click("Stage")

	b.Click("VMs")
	b.Click("xweb2")
	b.Click("Context")
	b.Click("Edit ROLE")
	b.Fill("Value.*", "api")
	b.Click("Stage")
	b.See(`web\s+→ api`)
	b.Click("Done")
	b.Click("Preview")
	b.See("3 to change", "1 VM shuts down")
	// Enter in the field is no confirmation.
	b.Fill("Why.*", "a test\r")
	d.wrote("")
	b.DoubleClick(`Apply plan \w{12}`)
	b.See("SHUTDOWN_POWEROFF")
	b.See("3 changed")
	d.check(b.Err)
	d.wrote("poweroff:1 quota:2 updateconf:2")
	d.holds(2, "TEMPLATE/CONTEXT/ROLE", "api")

	b.Click("Preview the undo")
	b.See("1 VM boots")
	b.Click("Apply plan.*")
	b.See("3 changed")
	d.wrote("quota:2 resume:1 updateconf:2")
	d.holds(2, "TEMPLATE/CONTEXT/ROLE", "web")
}

func TestBrowserReviewByTwoPeopleOnPhones(t *testing.T) {
	d := newDashboard(t, requireReview)
	author := d.browse(ann, "/vms/edit/sizes?row=1", 360)
	author.Fill("memory", "256")
	author.Click("Stage")
	author.Click("Preview")
	author.Click("Allow stopping it")
	author.Fill("Comment", "It swaps.")
	author.Click("Submit for review")
	author.See("waiting for review")

	reviewer := d.browse(auditor, "/", 360)
	reviewer.Click("vm xweb1.*1 VM restarts.*")
	reviewer.See("It swaps")
	reviewer.Click(`Approve \w{12}`)
	reviewer.See("approved")
	d.wrote("")

	plan := author.Address()
	author.Open(plan)
	author.Click("Apply plan.*")
	author.See("1 changed", "approved by xauditor")
	d.check(author.Err)
	d.wrote("poweroff:1 resize:1 resume:1")

	for _, address := range []string{
		plan, author.Address(), d.url, d.url + "/vms", d.url + "/vms/1", d.url + "/quotas", d.url + "/hosts",
		d.url + "/plans",
		d.url + "/history", d.url + "/vms/edit/state?row=1", d.url + "/vms/edit/context?row=1",
		d.url + "/quotas/edit/limits?row=user_2",
	} {
		reviewer.Open(address)
		reviewer.Holds(`document.documentElement.scrollWidth <= innerWidth`)
		reviewer.Holds(`[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].every((e) => ` +
			`e.labels.length || e.ariaLabel)`)
	}
}

func TestBrowserAStalePlanByKeyboard(t *testing.T) {
	d := newDashboard(t)
	b := d.browse(admin, "/vms/edit/sizes?row=0", 1280)
	b.Type("\t\r\t\t\t256\r")
	b.See(`128 MB\s+→ 256`)
	b.Click("Preview")
	b.See("Apply plan")
	d.Must("one.vm.resize", 0, "MEMORY=64", true)
	b.Click("Apply plan.*")
	b.See("This plan is stale", "memory: expected 128 MB, found 64 MB")
	d.wrote("")
	b.Click("Make a new plan")
	b.See(`64 MB →.*256 MB`)
	b.Click("Apply plan.*")
	b.See("1 changed")
	d.holds(0, "TEMPLATE/MEMORY", "256")
}

func TestBrowserABulkEditLeavesABlockedVMOut(t *testing.T) {
	d := newDashboard(t)
	d.AddVMs(onetest.VM{Name: "web3", State: "running"}, onetest.VM{Name: "web4", State: "running"},
		onetest.VM{Name: "web5", State: "running"})
	d.Must("one.vm.lock", 2, 1)
	b := d.browse(admin, "/vms", 1280)
	// Enter on a tick presses no button.
	b.Tick("Select vm xdb")
	b.Type("\r")
	b.See("1 selected")
	b.Click("Select all 6")
	b.Click("Labels, keys")
	b.Fill("labels.add", "exam")
	b.Click("Stage")
	b.Click("Preview")
	b.See("Blocked: 1 blocker", `5 VMs\s+xdb, xweb1, xweb3`)
	b.Click("Plan without what is blocked")
	b.Unfold("Rollout")
	b.Fill("batch.*", "2")
	b.Click("Plan at this pace")
	b.See("3 batches of up to 2 VMs", "1 left out")
	b.Click("Every object")
	b.See("vm xweb5")
	b.Click("Apply plan.*")
	b.See("5 changed", "vm xweb2: it is blocked")
	d.wrote("update:0 update:1 update:3 update:4 update:5")
}

func TestBrowserDrainAHost(t *testing.T) {
	d := newDashboard(t)
	d.Await("STATE", "2", "one.host.info", d.Must("one.host.allocate", "xspare", "dummy", "dummy", d.Cluster))
	for vm := range 3 {
		d.Must("one.vm.update", vm, "", 0)
	}
	b := d.browse(admin, "/hosts", 1280)
	b.Click("xnode")
	b.Click("Settings")
	b.Choose("drain", "true")
	b.Click("Stage")
	b.Click("Preview")
	b.See("2 VMs move live", "what is off stays on the host: xdb")
	b.Click("Apply plan.*")
	b.See("3 changed, 1 drained")
	d.wrote("migrate:1 migrate:2 status:0")
}
