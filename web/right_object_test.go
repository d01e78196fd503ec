package web_test

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"oneplan/test/onetest"
	"oneplan/test/webtest"
)

func TestAFormThatCreatesNeverEdits(t *testing.T) {
	d := newDashboard(t)
	d.AddTemplate("small")
	person := d.as(ann)
	for _, entries := range [][]string{{"memory", "256"}, {"template", "xsmall", "memory", "256"}} {
		person.Post("/vms/new", append(entries, "name", "xweb1")...).Is(http.StatusUnprocessableEntity).Shows("already")
	}
	person.Get("/staged").Lacks("xweb1")
}

func TestTheQuotasOfANewUserGoToNoOtherUser(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Post("/users/new", "name", "xnew", "password", "a-password", "primary_group", "users", "vm.vms", "2")
	d.Must("one.user.allocate", "xnew", "another-password", "core")
	person.Post("/staged/plan").Shows("2 blockers", "another one has that name")
}

func TestAChangeOfAPartHoldsForNoOtherWithItsID(t *testing.T) {
	d := newDashboard(t)
	d.AddVMs(onetest.VM{Name: "off", State: "poweroff"})
	id := d.ID("vm", "off")
	replaceNIC := func(address string) {
		d.Must("one.vm.detachnic", id, 0)
		d.AwaitState(id, "poweroff")
		d.Must("one.vm.attachnic", id, fmt.Sprintf("NIC=[NETWORK_ID=%d,IP=%s]", d.Network, address))
		d.AwaitState(id, "poweroff")
	}
	person := d.as(admin)
	form := "/vms/edit/nics?row=" + strconv.Itoa(id)
	shown := regexp.MustCompile(`name="of-parts" value="(\w+)"`).FindStringSubmatch(person.Get(form).Body)[1]
	detach := []string{"rows", strconv.Itoa(id), "nic[0].delete", "true"}
	person.Post(form, append(detach, "of-parts", shown)...).Shows("Staged 1 value")
	saved := person.Upload("a.hcl", "vm \"xoff\" {\n nic {\n id = 0\n delete = true\n }\n}").Shows("detach NIC 0")

	replaceNIC("192.0.2.50")
	person.Post("/staged/plan").Shows("another one has that id now")
	person.Post(form, append(detach, "of-parts", shown)...).Is(http.StatusConflict)
	// A new process knows only what the history has.
	d.start()
	d.as(admin).Post(saved.Path + "/renew").Shows("another one has that id now")
}

func TestANewVMGetsWhatWasTyped(t *testing.T) {
	d := newDashboard(t)
	d.AddTemplate("small")
	d.AddTemplate("asking", `USER_INPUTS=[COLOUR="O|text|A colour||blue"]`, `CONTEXT=[COLOUR="$COLOUR"]`)
	person := d.as(admin)
	create := func(entries ...string) webtest.Page { return person.Post("/vms/new", entries...) }

	create("name", "xcoded", "template", "xsmall", "context", "START_SCRIPT_BASE64=echo hello")
	person.Post("/staged/plan").Apply().Ends("succeeded")
	d.holds(d.ID("vm", "coded"), "TEMPLATE/CONTEXT/START_SCRIPT_BASE64", "ZWNobyBoZWxsbw==")

	create("name", "xnone", "template", "xsmall", "nic.network", "xlan", "nic[0].delete", "true").
		Is(http.StatusUnprocessableEntity)
	create("name", "xtwice", "template", "xsmall", "nic.network", "xlan").Is(http.StatusUnprocessableEntity)
}

func TestANewPlanNamesTheObjectsThatComeOrGo(t *testing.T) {
	d := newDashboard(t)
	d.AddVMs(onetest.VM{Name: "theirs", State: "hold"})
	d.Must("one.vm.chown", d.ID("vm", "theirs"), 0, 0)
	plan := d.as(ann).Upload("a.hcl", "vms \"all\" {\n match = { name = \"*\" }\n tags = { A = 1 }\n}").
		Shows("3 to change").Decide("submitted", "")

	d.as(admin).Post(plan.Path+"/renew", "at", "1h", "until", "2h").Shows("3 to change", "xtheirs").
		Lacks("4 to change")
}

func TestANewPlanKeepsAWindowThatIsAheadAndAsksAboutOneThatHasEnded(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	windowed := func(at, until string) webtest.Page {
		plan := person.Post(person.Upload("a.hcl", tagWeb1).Path+"/renew", "at", at, "until", until)
		// A new process knows only what the history has.
		d.start()
		person = d.as(admin)
		return person.Get(plan.Path)
	}
	ahead := windowed("1h", "2h")
	person.Post(ahead.Path + "/renew").Shows("Window: from")

	ended := windowed("", "2s")
	person.Await(ended.Path, "window ended").Decide("submitted", "").Is(http.StatusForbidden)
	person.Post(ended.Path + "/renew").Shows("window-ended").Lacks("Apply plan")
}

func TestAllRunsOfANameCanBeDestroyed(t *testing.T) {
	d := newDashboard(t)
	for _, name := range []string{"xone", "xtwo"} {
		d.terminal(0, fmt.Sprintf("cluster %q {}", name), "apply", "--auto-approve", "--name", "class", "-")
	}
	person := d.as(admin)
	run := path.Join("/runs", d.runsInTerminal()[0].ID)
	person.Post(run+"/destroy").Shows("1 to delete", "other-runs")
	if !strings.Contains(person.Get(run).Body, "/destroy?all") {
		t.Error("the page does not offer the other runs")
	}
	person.Post(run + "/destroy?all").Shows("2 to delete")
}
