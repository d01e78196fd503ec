package ui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/spec"
	"oneplan/test/onetest"
	"oneplan/ui"
)

func TestChangeAStateAndUndoIt(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("js", `State of vm xweb1`, `running +already running`, `poweroff +poweroff \(shuts down\)`,
		`hold +not possible; the VM has run`)
	o.do("G<enter>", "Nothing can be staged for hold")
	o.do("gj<enter>", `xweb1 +running → poweroff`, "1 staged")
	o.do("p", "1 VM shuts down")
	o.do("ay<enter>", `only "yes" is accepted`)
	o.applies("succeeded: 1 changed")
	o.wrote("poweroff:1")
	o.do("<esc>", `xweb1 +poweroff`, "0 staged")
	o.Resize(80, 50)
	o.do("<enter>", `state +running -> poweroff`)

	o.do(":hist<enter>", `succeeded +~ vm xweb1`)
	o.do("<enter>", "by oneadmin, from test", "poweroff succeeded")
	o.do("u", "Preview of the undo", `state +poweroff -> running`)
	o.applies("succeeded")
	o.wrote("resume:1")
}

func TestEditAQuota(t *testing.T) {
	o := newOperator(t)
	o.Must("one.user.quota", o.User, "VM=[VMS=5]")
	o.sitDown().do("2", `xann +user +████░ 4/5`)
	o.do("/xann<enter>e", `vm.vms +\[ +\] +4 of 5`)
	o.do("1.5", "Give a whole number")
	o.do("<enter>", "Nothing was staged")
	o.do("<ctrl+u>3", "vm.vms is exceeded")
	o.do("<tab><tab>1gb<enter>", `4/5 → 3`, "2 staged")
	o.do("p", `vm.memory +default \(unlimited\) -> 1 GB`, "warning quota-below-usage")
	o.applies("succeeded")
	o.Fixture.Await("VM_QUOTA/VM/MEMORY", "1024", "one.user.info", o.User)
}

func TestEditAHost(t *testing.T) {
	o := newOperator(t)
	o.Must("one.cluster.addvnet", 0, o.Network)
	o.Must("one.cluster.adddatastore", 0, o.Datastore)
	o.sitDown().do("3", `xnode +xhome +enabled +4 +█░░░░ 0.4/8`)
	o.do("e<right><right><tab><right><enter>", `xhome → default +enabled → disabled`)
	o.do("p", "warning host-in-use")
	o.applies("succeeded")
	o.wrote("addhost:0 status:0")
	o.do("4", `default +1 +4`)
}

func TestEditContext(t *testing.T) {
	o := newOperator(t)
	o.env.Store("EDITOR", `sh -c 'printf "%s\n" "$(cat "$0")" "echo \$HOME" > "$0"'`)
	o.Must("one.vm.updateconf", o.vm["db"], `CONTEXT=[PASSWORD=s3cret-old,OLD=1,START_SCRIPT_BASE64="IyEvYmluL3No"]`, 1)
	o.sitDown().do("<enter>G", `PASSWORD +\(secret\)`)
	o.do("c", "Context of vm xdb", `ROLE +web`)

	// A value is checked as it is typed.
	o.do("arole<enter>$HOME", "would replace with nothing")
	o.do("<enter>", "Nothing was staged")
	o.do("<ctrl+u>$NAME<enter>", `ROLE +web → \$NAME`)
	o.do("k<enter>s3cret-new", `\*{10}`, "This is a secret")
	o.do("<ctrl+e>", "would put the secret on disk")
	o.do("<enter>kd", `OLD +1 → \(remove\)`)
	o.do("aDSN<enter><ctrl+s>s3cret-dsn<enter>", `DSN +\(none\) → \(secret\)`)
	o.do("aKEYS<enter><paste>one\rtwo</paste><enter>", `one… \(2 lines\)`)
	// Correcting the key shows nothing that was typed blind.
	o.do("aPASSWORDX<enter>s3cret$x<tab><bs><bs>", `\[PASSWOR +\]`, `\*{8}|\(secret\)`)
	o.do("D_BASE64<enter><enter>", `PASSWORD_BASE64 +\(none\) → \(secret\)`)
	o.do("aSTART_SCRIPT_BASE64<enter>", `\[#!/bin/sh`)
	o.do("<ctrl+s><ctrl+s><ctrl+e>", `#!/bin/sh… \(2 lines\)`)
	o.do("<enter>p", `\+ echo \$HOME`, `context.ROLE +"web" -> "xdb"`)
	o.applies("succeeded")
	for key, want := range map[string]string{
		"ROLE":            "xdb",
		"PASSWORD":        "s3cret-new",
		"OLD":             "",
		"DSN":             "s3cret-dsn",
		"KEYS":            "one\ntwo",
		"PASSWORD_BASE64": "czNjcmV0JHg=",
	} {
		o.holds("db", "TEMPLATE/CONTEXT/"+key, want)
	}
	// The key does not say that it is a secret; the history does.
	o.do("<esc><enter>"+"<pgdown>", `DSN +\(secret\)`)
	o.neverShowed("s3cret")
}

func TestABlockedPlanIsLiftedByConsent(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("j<space><space>e<tab><tab>256", "Sizes of 2 VMs", "will ask for your consent")
	o.do("<enter>p", "Blocked: 2 blockers", "Press c to allow stopping it")
	o.do("a", "A plan with a blocker cannot be applied")
	o.do("c", "Blocked: 1 blocker", `> ! vm xweb2`)
	o.do("C", "Plan: .* 2 VMs restart")
	o.applies("succeeded: 2 changed")
	o.wrote("poweroff:1 poweroff:2 resize:1 resize:2 resume:1 resume:2")
}

func TestConsentAndAHardStopGoWithTheirChange(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("jshhj<enter>x", `shutdown +hard`, "1 staged")
	o.do("d<esc>e<tab><tab>256<enter>p", "Blocked", "steps +poweroff, resize")
	o.do("c", "Plan: ")
	o.do("xd<esc>e<tab><tab>64<enter>p", "128 MB -> 64 MB", "Blocked")
}

func TestAStalePlanSaysWhatMovedAndOffersANewOne(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("e<tab><tab>256<enter>p", "128 MB -> 256 MB")
	o.Must("one.vm.resize", o.vm["db"], "MEMORY=64", true)
	o.do("ayes<enter>", "This plan is stale", "vm xdb: memory: expected 128 MB, found 64 MB")
	o.do("n", "64 MB -> 256 MB")
	o.applies("succeeded")
	o.holds("db", "TEMPLATE/MEMORY", "256")
}

func TestAFailedStepShowsInPlaceAndCanBeResumed(t *testing.T) {
	o := newOperator(t).sitDown()
	o.Must("sim.driver", "deploy", "failure", 0)
	o.do("s<enter>jtaA<enter>b<enter>p", "2 to change")
	o.applies("failed: 1 changed, 1 failed")
	o.do("", `✗ vm xdb +failed\n +resume failed`, "the boot failed. The VM is powered off on xnode",
		"DEPLOY: the hypervisor could", `✓ vm xweb1 +done`, "0 staged")
	o.wrote("resume:0 update:1")
	o.Must("sim.driver", "deploy", "success", 0)
	o.do("r", "Preview of the rest of run", "1 to change")
	o.applies("succeeded: 2 changed")
}

func TestMarksOutlastTheFilter(t *testing.T) {
	o := newOperator(t).sitDown()
	o.AddVMs(onetest.VM{Name: "app", State: "running"}, onetest.VM{Name: "web4", State: "running"})
	o.do("", "of 6")
	o.do("/app<enter><space>/web state:running !web1 !web4<enter><ctrl+a>", "3 marked, 1 of them hidden")
	o.do("sj<enter>p", "3 VMs shut down")
	o.do("z", `xapp .*\n.* xweb2 .*\n.* xweb3 `)
	o.applies("succeeded: 3 changed")
	o.wrote("poweroff:2 poweroff:3 poweroff:4")
}

func TestABulkEditLeavesABlockedVMOut(t *testing.T) {
	o := newOperator(t)
	o.AddVMs(onetest.VM{Name: "web4", State: "running"}, onetest.VM{Name: "web5", State: "running"})
	o.Must("one.vm.lock", o.vm["web2"], 1)
	o.sitDown().do("<ctrl+a>lexam, gpu<enter>p", "Blocked: 1 blocker", `~ 5 VMs\n +which +xdb, xweb1, xweb3`, `\+ exam`)
	o.do("b", "Plan: .* 5 to change", "1 left out", `warning left-out: it is blocked \(locked\)`)
	o.do("r1<tab>0", "Give a whole number from 1")
	o.do("<bs>2<enter>", "Rollout: 1 VM first .xdb., 2 batches of up to 2 VMs", `turn +canary`)
	o.do("ez", `xweb3 .*\n.* xweb4 `)
	o.applies("partial: 5 changed")
	o.wrote("update:0 update:1 update:3 update:4 update:5")
	o.holds("web3", "USER_TEMPLATE/LABELS", "exam,gpu")
}

func TestDrainAHost(t *testing.T) {
	o := newOperator(t)
	o.Fixture.Await("STATE", "2", "one.host.info", o.Must("one.host.allocate", "xspare", "dummy", "dummy", o.Cluster))
	o.sitDown().do("<ctrl+a>t", "SCHED_REQUIREMENTS")
	o.do("d<esc>3", "xspare")
	o.do("e<tab><tab><right><enter>p", "3 VMs move live", `host +xnode -> xspare`)
	o.applies("succeeded: 5 changed, 1 drained")
	o.do("<esc>1", `xweb3 +running.* xspare`, `xdb +poweroff.* xnode`)
}

func TestPoweringSeveralOffBootsNone(t *testing.T) {
	o := newOperator(t).sitDown()
	o.AddVMs(onetest.VM{Name: "away", State: "undeployed"})
	o.do("", "of 5")
	o.do("<ctrl+a>sj", "1 VM: left as it is, because this would boot it first", "1 VM: already poweroff")
	o.do("<enter>", "Staged poweroff for 3 VMs. 1 left out")
	o.do("x", `xweb1 +state +poweroff`)
	o.do("d", "2 staged")
	o.do("p", "2 VMs shut down")
	o.applies("succeeded")
	o.wrote("poweroff:2 poweroff:3")
}

func TestARunGoesOnBehindOtherScreensAndCanBeCancelled(t *testing.T) {
	o := newOperator(t).sitDown()
	o.Must("sim.driver", "shutdown", "success", 3)
	o.do("j<space><space>e<tab><tab>256<enter>p", "Blocked")
	o.do("C", "Plan: .* 2 VMs restart")
	o.do("ayes<enter>", `» vm xweb1 +poweroff \(1/3\) SHUTDOWN_POWEROFF`, `· vm xweb2 +waiting`)
	o.do("<esc><space>q", "The run is cancelled", "run 0/6")
	o.do("nwcy", `Run \w+ cancelled`, "resume succeeded")
	o.do("<esc>", "1 marked")
	o.wrote("poweroff:1 resume:1")
}

func TestQuittingAsksAndBringsStoppedVMsBack(t *testing.T) {
	o := newOperator(t).sitDown()
	o.Must("sim.driver", "shutdown", "success", 3)
	o.do("je<tab><tab>256<enter><ctrl+c>", "1 staged change will be dropped. Quit?")
	o.do("np", "Blocked")
	o.do("c", "Plan: .* 1 VM restarts")
	o.do("ayes<enter>", "SHUTDOWN_POWEROFF")
	o.do("<ctrl+c>y")
	<-o.Ended()
	o.wrote("poweroff:1 resume:1")
	if o.Err == nil || !strings.Contains(o.Parting.String(), "cancelled") || o.State(o.vm["web1"]) != "running" {
		t.Errorf("%v\n%s", o.Err, &o.Parting)
	}
}

func TestAPreviewIsSavedInEachForm(t *testing.T) {
	o := newOperator(t).sitDown()
	dir := t.TempDir()
	o.env.Store("HOME", dir)
	o.do("jcaDB_TOKEN<enter>s3cret<enter><esc>e<tab><tab>0.25GB<enter>p", "Blocked")
	o.do("s~/plan.json<enter>", "a blocked plan cannot be a plan file")
	o.do("c", "Plan: .* 1 VM restarts")
	for _, name := range []string{"plan.json", "plan.md", "plan.hcl"} {
		o.do("s~/"+name+"<enter>", `Saved as\s+(?s:.*)`+name)
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil || info.Mode().Perm() != 0o600 || strings.Contains(o.read(filepath.Join(dir, name)), "s3cret") {
			t.Errorf("%s is not private: %v", name, err)
		}
	}
	o.do("s~/plan.md<enter>", `exists\.\s+Replace\s+it\?`)
	const hcl = `vm "xweb1" {
  id                        = 1
  allow_stopping_for_update = true
  memory                    = "256 MB"
  context = {
    DB_TOKEN = env("DB_TOKEN")
  }
}
`
	if got := o.read(filepath.Join(dir, "plan.hcl")); got != hcl {
		t.Errorf("got\n%s", got)
	}
	o.Close()

	plan, _, err := planfile.Decode([]byte(o.read(filepath.Join(dir, "plan.json"))))
	o.check(err)
	o.options.Review = ui.PlanFile("plan.json", plan, nil)
	o.sitDown().do("", "Preview of plan.json", "1 VM restarts")
	o.env.Store("DB_TOKEN", "not the plan's")
	o.do("<ctrl+r>", "Secret for context.DB_TOKEN of vm xweb1")
	o.do("s3cret-anew<enter>", "a new plan for plan.json", "Plan: .* 1 VM restarts")
	o.Close()
	o.sitDown().do("", "Preview of plan.json", "1 VM restarts")
	o.do("ayes<enter>", "Secret for context.DB_TOKEN of vm xweb1")
	o.do("<paste>s3cret-again\rs3cret line two</paste><enter>", "succeeded: 1 changed")
	o.holds("web1", "TEMPLATE/CONTEXT/DB_TOKEN", "s3cret-again\ns3cret line two")
	o.neverShowed("s3cret")
}

func (o *operator) request(text string) plan.Request {
	request, faults := spec.Load([]spec.File{{Name: "a.hcl", Data: []byte(text)}}, spec.Access{})
	if len(faults) > 0 {
		o.t.Fatal(faults)
	}
	return request
}

func TestReviewOfASpecTakesConsentAndSearches(t *testing.T) {
	o := newOperator(t)
	o.options.Review = ui.Specs("a.hcl",
		o.request("vm \"xweb1\" {\n memory = 256\n allow_stopping_for_update = false\n}\nvm \"xdb\" { tags = { "+
			"NEEDLE = 1 } }"))
	o.sitDown().do("", "a.hcl:1: Press c")
	o.do("c", "Plan: .* 1 VM restarts")
	o.do("z/needle<enter>", `^> +tags.NEEDLE`, `xweb1 .* …`)
	o.do("/nothing<enter>", "No match")
	o.applies("succeeded: 2 changed")
}

func TestAStalePlanFileCanBeNarrowedOrMadeAnew(t *testing.T) {
	for keys, want := range map[string]string{"k": "update:2", "n": "update:1 update:2"} {
		t.Run(keys, func(t *testing.T) {
			o := newOperator(t)
			proposal, err := o.session.Propose(t.Context(),
				app.FromRequest(o.request("vm \"xweb1\" { tags = { A = 1 } }\nvm \"xweb2\" { tags = { A = 1 } }")), nil)
			o.check(err)
			o.Must("one.vm.update", o.vm["web1"], "A=theirs", 1)
			o.options.Review = ui.PlanFile("plan.json", proposal.Storable(), nil)
			o.sitDown().do("", `tags.A: expected \(none\), found "theirs"`)
			o.do(keys, "Plan: ")
			o.applies("(succeeded|partial)")
			o.wrote(want)
		})
	}
}

func TestReadOnlyAppliesNothing(t *testing.T) {
	o := newOperator(t)
	o.session.ReadOnly = true
	o.sitDown().do("s<enter>p", "read-only", "1 VM boots")
	o.do("a", "This session is read-only")
	o.wrote("")
}
