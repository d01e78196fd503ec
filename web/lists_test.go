package web_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"testing"

	"oneplan/test/onetest"
)

func TestASelectionSpansPagesAndFilters(t *testing.T) {
	d := newDashboard(t)
	for i := range 60 {
		d.Must("one.vm.allocate", fmt.Sprintf("NAME=xheld%d\nCPU=1\nMEMORY=%d", i, 1000+i), true)
	}
	person := d.as(admin)
	person.Get("/vms").Shows("xdb .* xheld9 .* xheld10 ", "1–50 of 63").Lacks("xweb1")
	person.Get("/vms?page=99").Shows("xweb1", "51–63 of 63")
	person.Get("/vms?sort=-memory&state=hold&q=held5").Shows("xheld59 .* xheld50 .* xheld5 ", "11 of 63")
	person.Get("/vms?q=sate:x").Shows(`There is no term "sate"`)

	person.Post("/vms/select", "back", "/vms?page=2", "shown", "1,2", "row", "1", "row", "4711").Shows("1 selected")
	person.Post("/vms/select", "back", "/vms?q=held5", "do", "all").Shows(`12 selected \(1 hidden by the filter\)`)
	person.Post("/vms/select", "back", "/vms", "shown", "8,53", "row", "53").Shows("11 selected")
	form := person.Post("/vms/select", "back", "/vms?q=web", "do", "tags").Shows("Tags of 11 VMs")
	// The form stages for what it has named, though another tab has cleared the selection.
	person.Post("/vms/select", "do", "none").Shows("0 selected")
	rows := regexp.MustCompile(`name="rows" value="(.*?)"`).FindStringSubmatch(form.Body)[1]
	person.Post("/vms/edit/tags?row=1", "rows", rows, "key", "a", "value", "b")
	person.Post("/staged/drop", "setting", "vm%2F53+tags.A").Shows("Staged 10")
	person.Post("/staged/plan").Shows("10 to change").Apply().Ends("succeeded")
	d.wrote("update:1 update:54 update:55 update:56 update:57 update:58 update:59 update:60 update:61 update:62")
	person.Await("/vms?q=tag:a=b", "10 of 63")
}

func TestAnErrorStandsBesideItsFieldAndKeepsWhatWasTyped(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	page := person.Post("/vms/edit/sizes", "rows", "1", "cpu", "2", "memory", "lots", "disk[0].size", "1").
		Is(http.StatusUnprocessableEntity)
	page.Shows(`memory now 128 MB memory cannot be "lots".* disk\[0\].size now 100 MB .*shrink`)
	for _, kept := range []string{
		`<input[^>]*value="2"[^>]*name="cpu"`, `<input[^>]*value="lots"[^>]*aria-describedby="[^"]*field-2-problem`,
	} {
		if !regexp.MustCompile(kept).MatchString(page.Body) {
			t.Errorf("no %s", kept)
		}
	}
	person.Post("/vms/edit/state", "rows", "1", "state", "terminated").Is(http.StatusUnprocessableEntity)
	person.Get("/staged").Shows("Nothing is staged")

	person.Post("/hosts/edit/settings", "rows", "0", "status", "disabled", "cluster", "xhome").
		Shows("enabled → disabled", "1 staged change")
	person.Post("/staged/plan").Apply().Ends("succeeded")
	d.wrote("status:0")
}

func TestEachFigureOfTheOverviewLinksToItsList(t *testing.T) {
	d := newDashboard(t)
	d.AddVMs(onetest.VM{Name: "lost", State: "running"})
	d.Must("sim.state", 3, "UNKNOWN")
	d.Must("one.user.quota", d.User, "VM=[VMS=5]")
	down := d.Must("one.host.allocate", "xdown", "down", "dummy", -1)
	d.Await("STATE", "3", "one.host.info", down)
	person := d.as(admin)
	overview := person.Await("/", "host xdown failed it is in ERROR.*vm xlost failed it is in UNKNOWN.*"+
		"xann nearly-full vm.vms is at 4 of 5.*xnode 0.4/8")
	figures := regexp.MustCompile(`href="(/vms[^"]*)"><strong[^>]*>(\d+)<`).FindAllStringSubmatch(overview.Body, -1)
	if len(figures) != 4 {
		t.Errorf("got %v", figures)
	}
	for _, figure := range figures {
		person.Get(html.UnescapeString(figure[1])).Shows(" " + figure[2] + " of 4,")
	}
	for _, link := range regexp.MustCompile(`href="(/[^"]*)"`).FindAllStringSubmatch(overview.Body, -1) {
		person.Get(html.UnescapeString(link[1])).Is(http.StatusOK).Lacks("Nothing matches")
	}
}

func TestWhileOnedIsDownPagesSaySoAndHistoryWorks(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	plan := person.Upload("a.hcl", tagWeb1)
	run := plan.Apply().Ends("succeeded")
	person.Get("/vms")
	person.Post("/vms/edit/state", "rows", "1", "state", "poweroff")
	d.line.Unplugged.Store(true)
	const outage = "OpenNebula has not answered since"
	person.Get("/vms/1").Is(http.StatusServiceUnavailable).Shows(outage)
	for path, want := range map[string]string{
		"/vms":     "xweb1 1 staged",
		"/hosts":   "has not been read",
		"/":        "Recent changes ~ vm xweb1",
		"/history": "succeeded",
		run.Path:   "1 changed",
		plan.Path:  "tags.A",
		"/staged":  "poweroff",
	} {
		person.Await(path, want).Is(http.StatusOK).Shows(outage)
	}
	person.Post("/staged/plan").Shows("Cannot reach")
	person.Get("/healthz").Is(http.StatusOK)
	d.stranger().Post("/login", "username", "xann", "password", "ann-password").Is(http.StatusServiceUnavailable)
	d.line.Unplugged.Store(false)
	person.Await("/hosts", "xnode").Lacks(outage)
}
