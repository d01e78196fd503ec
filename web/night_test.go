package web_test

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"oneplan/internal/probe"
	"oneplan/test/onetest"
	"oneplan/web"
)

func TestBrowserAPlanIsApprovedAndRunsInItsWindow(t *testing.T) {
	d := newDashboard(t, requireReview)
	plan := d.as(admin).Upload("a.hcl", `
vms "web" {
  match = { name = "xweb*" }
  tags  = { A = 1 }
}
rollout {
  canary         = 1
  confirm_canary = true
}`)
	author := d.browse(admin, plan.Path, 1280)
	author.Unfold("Window")
	author.Fill("at:.*", "5s")
	author.Fill("until:.*", "1h")
	author.Click("Plan for this window")
	author.See("Window: from .* until ")
	author.Click("Submit for review")
	author.See("waiting for review")

	reviewer := d.browse(auditor, strings.TrimPrefix(author.Address(), d.url), 360)
	reviewer.See("Window: from")
	reviewer.Click(`Approve \w{12}`)
	reviewer.See("approved")

	author.Open(author.Address())
	author.Click("Apply plan.*")
	author.See("The canary has been changed")
	d.wrote("update:1")
	reviewer.Open(author.Address())
	reviewer.Click("Continue")
	author.See("2 changed")
	d.check(cmp.Or(author.Err, reviewer.Err))
	d.wrote("update:2")
}

func TestChecksConnectOnlyWithinTheProbeNetwork(t *testing.T) {
	const checked = "vm \"xweb1\" {\n context = { A = 1 }\n wait_for { tcp = 22 }\n}"
	d := newDashboard(t)
	d.as(admin).Upload("a.hcl", checked).Shows("connects to no guest").Lacks("Apply plan")
	d.start(func(o *web.Options) { o.App.Engine.Prober = probe.Networks{netip.MustParsePrefix("127.7.0.0/16")} })
	d.as(admin).Upload("a.hcl", checked).Shows("may not connect to 192.0.2.").Lacks("Apply plan")
	d.wrote("")
}

func TestARunThatWaitsWhenTheDashboardStopsWaitsAgain(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	run := person.Upload("a.hcl", tagWeb1).Apply("at", "3s")
	person.Await(run.Path, "waits for its window")
	d.as(bob).Post(run.Path + "/cancel").Is(http.StatusNotFound)
	d.server.Close()
	d.wrote("")
	d.start()
	d.as(admin).Await(run.Path, "1 changed")
	d.wrote("update:1")
}

func TestARunWaitsForAServerThatIsAwayWhenItsWindowOpens(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	run := person.Upload("a.hcl", tagWeb1).Apply("at", "2s", "until", "1h")
	d.line.Unplugged.Store(true)
	d.check(onetest.Eventually(onetest.Patience, func() error {
		if d.line.Unanswered.Load() < 6 {
			return errors.New("the run has not tried several times yet")
		}
		return nil
	}))
	d.line.Unplugged.Store(false)
	person.Await(run.Path, "1 changed")
	d.wrote("update:1")
}
