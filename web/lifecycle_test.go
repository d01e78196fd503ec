package web_test

import (
	"net/http"
	"testing"

	"oneplan/cmd/shared/setup"
	"oneplan/core/spec"
	"oneplan/one"
	"oneplan/test/onetest"
	"oneplan/web"
)

func TestAnotherSessionMakesAnOnboardingAnewAndDeletesByCount(t *testing.T) {
	d := newDashboard(t)
	d.AddTemplate("blank")
	plan := d.as(admin).Upload("team.hcl", `
		group "xlab" { admins = { add = ["xeve"] } }
		user "xeve" {
		  password      = "s3cret"
		  primary_group = "xlab"
		}
		user_quotas "xeve" {
		  vm { vms = 1 }
		}
		vm "xnew" {
		  template = "xblank"
		  owner    = "xeve"
		  pending  = true
		}`).Shows("3 to add, 1 to change").Lacks("s3cret")
	other := d.as(auditor)
	asked := other.Post(plan.Path + "/renew").Shows("Secret for password of user xeve")
	other.Post(asked.Path, "secret-0", "s3cret").Shows("3 to add, 1 to change").Apply().Ends("succeeded")
	d.wrote("addadmin:101 addrule:200000065 allocate:0 allocate:0 chown:3 instantiate:0 quota:5")

	d.as("xeve:s3cret").Upload("a.hcl", "vm \"xweb1\" {\nid = 1\ndelete = true\n}").Shows("blocker not-visible")
	plan = other.Upload("a.hcl", "vm \"xnew\" {\nid = 3\ndelete = true\n}\nuser \"xeve\" { delete = true }")
	plan = d.as(admin).Post(plan.Path+"/renew").Shows("2 to delete", "Type 2 to delete these 2 objects")
	for _, wrong := range []string{"", "yes", "xnew"} {
		plan.Apply("deletes", wrong).Is(http.StatusUnprocessableEntity).Shows("not what was asked for")
	}
	d.wrote("")
	plan.Apply("deletes", "2").Ends("succeeded")
	d.wrote("delete:5 terminate:3")
}

func (d *dashboard) withSouth() *onetest.Fixture {
	south := onetest.NewFixture(d.t, d.AddZone("south"), "s")
	south.AddVMs(onetest.VM{Name: "far", State: "poweroff"})
	client, err := one.New(one.Settings{
		BootDelay: onetest.NoBootDelay,
		Endpoint:  d.proxy.URL,
		Cloud:     "both",
		Zones:     map[string]string{"south": south.URL},
	})
	d.check(err)
	d.start(func(o *web.Options) { o.As = setup.Connectors(client) })
	return south
}

func TestNothingOfOneZoneIsAppliedInAnother(t *testing.T) {
	d := newDashboard(t)
	d.withSouth()
	person := d.as(admin)
	person.Post("/vms/edit/state", "rows", "0", "state", "running")
	person.Post("/zone", "zone", "100").Shows("Apply or drop them before you switch")
	plan := person.Post("/staged/plan")
	person.Post("/staged/drop", "all", "yes")
	person.Post("/zone", "zone", "7").Is(http.StatusBadGateway)
	person.Post("/zone", "zone", "100").Shows("zone south")
	person.Get("/vms").Shows("sfar").Lacks("xdb")
	person.Post("/vms/edit/state", "of-zone", "0", "rows", "0", "state", "running").Is(http.StatusConflict)
	plan.Apply().Shows("another cloud or zone")
	d.wrote("")
}

func TestBrowserDeleteInAnotherZone(t *testing.T) {
	d := newDashboard(t)
	south := d.withSouth()
	plan := d.as(admin)
	plan.Post("/zone", "zone", "100")
	path := plan.Upload("a.hcl", "vm \"sfar\" {\nid = 0\ndelete = true\n}").Path
	b := d.browse(admin, "/", 1280)
	b.Click("south")
	b.See("zone south")
	b.Open(d.url + path)
	b.See("1 to delete", "disk: volatile, 100 MB")
	b.Fill("Type sfar to delete this VM.*", "sfar")
	b.Click("Apply plan.*")
	b.See("1 deleted")
	d.wrote("")
	if south.State(0) != "done" {
		t.Error("it has not been deleted")
	}
}

func TestTheWatchedFolderStaysWithItsZone(t *testing.T) {
	d := newDashboard(t)
	d.withSouth()
	d.server.Watch = func() ([]spec.File, spec.Access, error) {
		return []spec.File{{Name: "a.hcl", Data: []byte(tagWeb1)}}, spec.Access{}, nil
	}
	person := d.as(admin)
	person.Get("/drift").Shows("tags.A")
	person.Post("/zone", "zone", "100")
	person.Get("/drift").Shows("for the zone OpenNebula").Lacks("xweb1")
	person.Post("/drift/plan").Lacks("xweb1")
}
