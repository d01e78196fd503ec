package web_test

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oneplan/core/app"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/web"
)

func TestBrowserAChangeFromOutsideIsTakenBack(t *testing.T) {
	d := newDashboard(t)
	d.as(admin).Get("/changes").Shows("has not been observed yet")
	d.check(d.server.Observe(t.Context(), value.Secret(admin)))
	d.as(admin).Upload("a.hcl", tagWeb1).Apply().Ends("succeeded")
	d.Must("one.vm.update", 1, `B="<b>bold</b>"`, 1)
	d.Must("one.vm.update", 2, "C=1", 1)
	d.wrote("update:1")
	d.as(admin).Get("/vms/1").Shows("changed outside tags.B .*<b>bold</b>.* succeeded, by oneadmin, run .* tags.A")

	b := d.browse(admin, "/changes", 360)
	b.See("2 changed", `run \w+ of oneadmin`)
	b.Holds(`document.documentElement.scrollWidth <= innerWidth`)
	b.Tick("Revert vm xweb2")
	b.Click("Preview the way back")
	b.Click("Apply plan.*")
	b.See("1 changed")
	d.check(b.Err)
	d.wrote("update:2")
	d.holds(2, "USER_TEMPLATE/C", "")
}

func TestAUserSeesOnlyTheChangesOfWhatTheyMaySeeNow(t *testing.T) {
	d := newDashboard(t)
	d.check(d.server.Observe(t.Context(), value.Secret(admin)))
	d.Must("one.vm.update", 1, "MINE=1", 1)
	d.Must("one.vm.update", 2, "THEIRS=1", 1)
	d.Must("one.vm.chown", 2, 0, 0)
	d.Must("one.host.update", d.Host, "RACK=1", 1)
	d.as(ann).Get("/changes").Shows("tags.MINE").Lacks("xweb2", "THEIRS", "RACK")
	d.as(bob).Get("/changes").Lacks("xweb", "RACK")
}

func TestARemedyIsStagedFromTheOverview(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.user.quota", d.User, "VM=[VMS=3]")
	person := d.as(admin)
	overview := person.Await("/", "Stage the remedy")
	key := regexp.MustCompile(`name="problem" value="(.*?)"`).FindStringSubmatch(overview.Body)[1]
	person.Post("/problems/stage", "problem", key+"0").Shows("Nothing was staged")
	person.Post("/problems/stage", "problem", html.UnescapeString(key)).Shows("Staged vm.vms=5")
	d.wrote("")
	person.Post("/staged/plan").Apply().Ends("succeeded")
	d.wrote("quota:2")
	person.Await("/problems", "Nothing needs attention")
}

func TestTheObserverGivesNoticeOnce(t *testing.T) {
	watch := func() ([]spec.File, spec.Access, error) {
		return []spec.File{{Name: "a.hcl", Data: []byte(`vm "xweb1" { tags = { A = null } }`)}}, spec.Access{}, nil
	}
	for name, specs := range map[string]func() ([]spec.File, spec.Access, error){"drift": watch, "outside": nil} {
		t.Run(name, func(t *testing.T) {
			var notices []string
			d := newDashboard(t, func(o *web.Options) {
				o.Watch = specs
				o.App.Notify = func(n app.Notice) { notices = slices.Concat(notices, n.Drift, n.Outside) }
			})
			d.check(d.server.Observe(t.Context(), value.Secret(admin)))
			d.Must("one.vm.update", 1, "A=1", 1)
			for range 3 {
				d.check(d.server.Observe(t.Context(), value.Secret(admin)))
			}
			if len(notices) != 1 || !strings.Contains(notices[0], "xweb1") {
				t.Errorf("got %q", notices)
			}
		})
	}
}

func TestNobodySeesAValueFromWhenTheObjectWasClosedToThem(t *testing.T) {
	d := newDashboard(t)
	id := d.AddTemplate("small", `CONTEXT=[START_SCRIPT="echo private-words"]`)
	d.Must("one.template.chmod", id, 1, 1, 0, 0, 0, 0, 0, 0, 0)
	d.check(d.server.Observe(t.Context(), value.Secret(admin)))
	d.Must("one.template.update", id, "CPU=1\nMEMORY=64", 0)
	d.Must("one.template.chmod", id, 1, 1, 0, 1, 0, 0, 1, 0, 0)
	d.check(d.server.Observe(t.Context(), value.Secret(admin)))

	for _, page := range []string{"/changes", fmt.Sprint("/templates/", id)} {
		d.as(admin).Get(page).Shows("private-words")
		d.as(ann).Get(page).Lacks("private-words")
	}
}

func TestTheOverviewHasTheNewestChangesFirstWithTheirTime(t *testing.T) {
	d := newDashboard(t)
	observe := func() { d.check(d.server.Observe(t.Context(), value.Secret(admin))) }
	observe()
	d.Must("one.host.update", d.Host, "RACK=1", 1)
	observe()
	d.Must("one.vm.update", 2, "A=1", 1)
	observe()
	d.Must("one.cluster.update", d.Cluster, "ROOM=1", 1)
	observe()
	d.as(admin).Await("/", `xhome.*xweb2.*xnode`).Shows(`(?i)between \d`)
}

func TestBackgroundWorkThatFailsIsAProblem(t *testing.T) {
	text := `vm "xweb1" {`
	d := newDashboard(t, func(o *web.Options) {
		o.Watch = func() ([]spec.File, spec.Access, error) {
			return []spec.File{{Name: "a.hcl", Data: []byte(text)}}, spec.Access{}, nil
		}
	})
	if d.server.Observe(t.Context(), value.Secret("oneadmin:wrong")) == nil {
		t.Fatal("the observer has read with a wrong password")
	}
	d.check(d.server.CheckWatched(t.Context()))
	person := d.as(admin)
	person.Await("/problems", "observer").Shows("a.hcl:1")

	text += "}"
	d.check(cmp.Or(d.server.Observe(t.Context(), value.Secret(admin)), d.server.CheckWatched(t.Context())))
	person.Await("/problems", "Nothing needs attention")
}
