package web_test

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"oneplan/test/onetest"
)

// axeSource is where make puts axe-core.
const axeSource = "../bin/node_modules/axe-core/axe.min.js"

func TestBrowserNoPageHasASeriousBarrier(t *testing.T) {
	onetest.IsSweep(t)
	d := newDashboard(t, requireReview)
	axe, err := os.ReadFile(axeSource)
	if errors.Is(err, fs.ErrNotExist) && os.Getenv("ONEPLAN_TEST_NEEDS_CHROMIUM") == "" {
		t.Skip("axe-core is not installed; make sweep does that with npm")
	}
	d.check(err)
	d.Must("one.user.quota", d.User, "VM=[VMS=3]")
	author := d.as(ann)
	waiting := author.Upload("a.hcl", resizeWeb1).Decide("submitted", "It swaps.")
	applied := author.Upload("b.hcl", `vm "xweb2" { desired_state = "poweroff" }`).Decide("submitted", "")
	d.as(auditor).Get(applied.Path).Decide("approved", "")
	run := author.Get(applied.Path).Apply().Ends("succeeded")

	b := d.browse(auditor, "/vms/edit/state?row=1", 1280)
	b.Click("Stage poweroff")
	b.See("1 staged change")
	for _, path := range []string{
		"/", "/vms", "/vms/1", "/vms/new", "/vms/edit/state?row=1", "/vms/edit/context?row=1", "/quotas",
		"/quotas/edit/limits?row=user_2", "/networks/0", "/search?q=x", "/staged", "/staged/text", "/plans",
		waiting.Path, run.Path, "/history", "/changes", "/login",
	} {
		b.Open(d.url + path)
		for scheme, width := range map[string]int64{"light": 1280, "dark": 360} {
			b.Prefer(scheme)
			b.Resize(width, 800)
			b.Holds(`document.documentElement.scrollWidth <= innerWidth`)
			for _, barrier := range b.Barriers(string(axe)) {
				t.Errorf("%s, %s: %s", path, scheme, barrier)
			}
		}
	}
	// The check itself must be able to fail.
	b.Holds(`document.querySelector("main").append(document.createElement("button")) ?? true`)
	if b.Barriers(string(axe)) == nil {
		t.Error("a button without a name was not found")
	}
}
