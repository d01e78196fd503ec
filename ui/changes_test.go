package ui_test

import (
	"context"
	"testing"
	"time"

	"oneplan/core/app"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/test/onetest"
	"oneplan/ui"
)

func TestTheFirstScreenStagesARemedy(t *testing.T) {
	o := newOperator(t)
	o.Must("sim.state", o.vm["web1"], "BOOT_FAILURE")
	o.sitDown().do("0", `failed +vm xweb1 +it is in BOOT_FAILURE`)
	o.do("<enter>", "onetui set vm 1 recover=retry")
	o.do("r", "1 staged")
	o.do("p")
	o.applies("succeeded")
	o.do("0", "Nothing needs attention")
}

func TestAChangeFromOutsideIsListedAndTakenBack(t *testing.T) {
	o := newOperator(t)
	_, err := o.session.Observe(t.Context())
	o.check(err)
	o.Must("one.vm.update", o.vm["web1"], "A=1", 1)
	o.Must("one.vm.update", o.vm["web2"], "B=2", 1)
	o.sitDown().Resize(80, 100)
	o.do("/web1<enter><enter>", `since \d+:\d+ +changed outside\s+tags.A`)
	o.do(":changes<enter>", `xweb1 +outside +since \S+ +tags.A`, `xweb2 +outside +since \S+ +tags.B`)
	o.do("slast<enter>", "1 of 2 +since last")
	o.do("r", "the way back for 1 change")
	o.applies("succeeded")
	o.wrote("update:1")
	o.holds("web1", "USER_TEMPLATE/A", "")
}

func TestAnotherCloudIsChosenAndNamed(t *testing.T) {
	o := newOperator(t)
	server := onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond})
	onetest.NewFixture(t, server, "y").AddVMs(onetest.VM{Name: "far", State: "running"})
	o.options.Clouds = []string{"lab"}
	o.options.OpenCloud = func(_ context.Context, name string) (ui.Place, error) {
		cloud, err := one.New(one.Settings{Endpoint: server.URL, Session: value.Secret(server.Session), Cloud: name})
		return ui.Place{Service: app.Session{App: o.session.App, Cloud: cloud}, Colour: "red"}, err
	}
	o.sitDown().do("/web1<enter>s", "poweroff")
	o.do("j<enter>@<enter>", "1 staged change will be dropped")
	o.do("y", `^ +lab .*0 staged`, "yfar")
	o.do("s", "poweroff")
	o.do("j<enter>p", "a apply")
	o.do("a", "On lab: ")
}
