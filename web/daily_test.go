package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"oneplan/core/browse"
	"oneplan/test/webtest"
	"oneplan/web/templates"
)

const postgres = `NAME=xpostgres CPU=0.1 MEMORY=64 CONTEXT=[DB_PASSWORD="$DB_PASSWORD"]
USER_INPUTS=[DB_PASSWORD="M|password|Password of the owner"]`

// hidden gives the value of a form's field that people do not see.
func hidden(page webtest.Page, name string) string {
	found := regexp.MustCompile(`type="hidden" name="` + name + `" value="(.*?)"`).FindStringSubmatch(page.Body)
	return html.UnescapeString(found[1])
}

func TestBrowserFromTheSearchAlongNamesToANewVM(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.template.allocate", postgres)
	b := d.browse(admin, "/", 1280)
	b.TypeWithCtrl("k")
	b.Type("xnode")
	b.See(`xnode xhome, enabled`)
	b.Type("\r")
	b.See("CPU in use", "Hosts / xnode")
	b.Click(`VMs \(3\)`)
	b.Fill("A name for this filter", "on the node")
	b.Click("Save the filter")
	b.See("on the node")
	b.Click("xweb1")
	b.Click("xlan")
	b.See(`Leases\s+[\d.]+\s+xdb`)

	b.Click("VMs")
	b.Click("New VM")
	b.Fill("name", "xnew")
	b.Choose("template", "xpostgres")
	b.See("Password of the owner")
	b.Choose("nic.network", "xlan")
	b.Fill("tags.DB_PASSWORD", "n0t-shown")
	b.Click("Stage")
	b.Click("Preview")
	b.See("1 to add")
	d.wrote("")
	b.Click("Apply plan.*")
	b.See("1 added")
	d.check(b.Err)
	d.holds(3, "TEMPLATE/NIC/NETWORK", "xlan")
	d.holds(3, "TEMPLATE/CONTEXT/DB_PASSWORD", "n0t-shown")
}

func TestEveryLinkOfEveryListAndPageLeadsSomewhere(t *testing.T) {
	d := newDashboard(t)
	links := regexp.MustCompile(`href="(/[^"#]*)`)
	for _, credentials := range []string{admin, ann} {
		person := d.as(credentials)
		seen := map[string]bool{}
		for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
			for _, link := range links.FindAllStringSubmatch(person.Get(queue[0]).Is(http.StatusOK).Body, -1) {
				address := html.UnescapeString(link[1])
				if path, _, _ := strings.Cut(address, "?"); !seen[path] {
					seen[path] = true
					queue = append(queue, address)
				}
			}
		}
		if !seen["/networks/0"] || !seen["/vms/edit/delete"] {
			t.Errorf("%s reaches only %v", credentials, seen)
		}
	}
}

func TestSavedFiltersAreTheirUsersOwn(t *testing.T) {
	d := newDashboard(t)
	d.as(ann).Post("/vms/filters", "name", "asleep", "filter", "state:poweroff").Shows("asleep", "1 of 3")
	d.start()
	d.as(ann).Get("/search?q=asl&go=1").Shows("asleep")
	d.as(admin).Get("/vms").Lacks("asleep")
	d.as(ann).Post("/vms/filters", "name", "asleep").Lacks("asleep")
}

func TestWhatIsStagedShowsAsCommandsAndAsASpecThatPlansTheSame(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Post("/vms/edit/tags", "rows", "1", "key", "NOTE", "value", `it's "${x}"`)
	person.Post("/groups/new", "name", "xlab")
	page := person.Get("/staged/text").Shows(`onetui set vm 1 'tags.NOTE=it'.*"\$\{x\}"'`, "onetui set group xlab")
	texts := regexp.MustCompile(`(?s)<pre[^>]*>(.*?)</pre>`).FindAllStringSubmatch(page.Body, -1)
	for _, plan := range []webtest.Page{
		person.Upload("a.hcl", html.UnescapeString(texts[1][1])),
		person.Post("/staged/plan"),
	} {
		plan.Shows("1 to add, 1 to change", `it's .*\$\{x\}`)
	}
}

func TestManyDashboardsOfOneUserCostTheServerAsMuchAsOne(t *testing.T) {
	d := newDashboard(t)
	var people []*webtest.Person
	for range 20 {
		people = append(people, d.as(ann))
	}
	d.proxy.TakeReads()
	people[0].Get("/vms").Shows("xweb1")
	one := d.proxy.TakeReads()
	for _, person := range people[1:] {
		person.Get("/vms").Shows("xweb1")
	}
	// On a slow machine the list can be due for another reading meanwhile.
	if more := d.proxy.TakeReads(); one == 0 || more > 4*one {
		t.Errorf("one dashboard made %d calls, and 19 more made %d", one, more)
	}
}

func TestAKeyForASelectionJoinsThatOfOneVM(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Post("/vms/edit/sets", "rows", "1", "labels.add", "gpu")
	person.Post("/vms/edit/sets", "rows", "1,2", "labels.add", "prod")
	person.Post("/staged/plan").Apply().Ends("succeeded")
	d.holds(1, "USER_TEMPLATE/LABELS", "gpu,prod")
	d.holds(2, "USER_TEMPLATE/LABELS", "prod")
}

func TestWhatIsSelectedIsWhatWasShown(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	all := person.Get("/vms")
	person.Post("/vms/select", "do", "all", "back", "/vms?q=web", "matching", hidden(all, "matching")).
		Shows("Other rows match by now", "0 selected")

	form := person.Post("/vms/select", "do", "state", "shown", "0,1,2", "row", "1", "row", "2")
	person.Post("/vms/select", "do", "none")
	if rows := hidden(person.Get(form.Path), "rows"); rows != "1,2" {
		t.Errorf("the form is for %s", rows)
	}

	firstTab := person.Get("/vms?q=xdb")
	person.Post("/vms/select", "shown", "2", "row", "2")
	person.Post("/vms/select", "do", "state", "shown", "0", "row", "0", "elsewhere", hidden(firstTab, "elsewhere")).
		Shows("changed in another tab")
}

func TestFiltersFindWhatASelectorWould(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.vm.update", 1, `LABELS="prod, gpu" DEPT="Human Resources"`, 1)
	person := d.as(admin)
	for filter, want := range map[string]string{
		"label:gpu":                  "1 of 3",
		`tag:dept="Human Resources"`: "1 of 3",
		"xweb*":                      "2 of 3",
		"cluster:xhome":              "3 of 3|3 in all",
	} {
		person.Get("/vms?q="+url.QueryEscape(filter)).Shows(want, "xweb1")
	}
}

func TestTypedTextOutlastsAnOutage(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Header.Set("Referer", d.url+"/vms/edit/sizes?row=1")
	d.line.Unplugged.Store(true)
	refused := person.Post("/vms/edit/sizes", "rows", "1", "memory", "2345MB").Is(http.StatusServiceUnavailable)
	back := regexp.MustCompile(`href="([^"]*)">Back\b`).FindStringSubmatch(refused.Body)
	d.line.Unplugged.Store(false)
	form := person.Get(html.UnescapeString(back[1])).Shows("Sizes")
	if !strings.Contains(form.Body, "2345MB") {
		t.Errorf("%s lacks what was typed:\n%s", form.Path, form.Body)
	}
}

func TestOnlyAdminsAreOfferedWhatOnlyTheyCanDo(t *testing.T) {
	d := newDashboard(t)
	datastore := fmt.Sprint("/datastores/", d.ID("datastore", "store"))
	d.as(admin).Get("/hosts").Shows("New host")
	d.as(admin).Get(datastore).Shows("Delete")
	person := d.as(ann)
	person.Get("/hosts").Lacks("New host")
	person.Get(datastore).Is(http.StatusOK).Lacks("edit/delete")
	person.Get("/vms").Shows("New VM", "Delete")
}

func TestTheLimitsFormAddsAnEntryForACluster(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	row := fmt.Sprint("user_", d.User)
	const limit = "vm[xhome].vms"
	person.Get("/quotas/edit/limits?row=" + row).Shows(regexp.QuoteMeta(limit))
	person.Post("/quotas/edit/limits", "rows", row, limit, "7")
	person.Post("/staged/plan").Apply().Ends("succeeded").Shows("1 changed")
}

func TestBrowserTypedTextOutlastsASignIn(t *testing.T) {
	d := newDashboard(t)
	b := d.browse(admin, "/vms/edit/sizes?row=1", 1280)
	const keeps = `document.querySelector("[name=memory]")?.value === "256"`
	b.Fill("memory", "256")
	b.Holds(`fetch("/logout", {method: "POST"}).then(() => { window.isOut = true; }) && window.isOut`)
	b.Click("Stage")
	b.Fill("User name", "oneadmin")
	b.Fill("Password or login token", "oneadmin")
	b.Click("Sign in")
	b.Holds(keeps)
	b.Click("Stage")
	b.See("1 staged change")
}

func TestADownloadIsNeverTheSignInPage(t *testing.T) {
	d := newDashboard(t)
	d.as(admin).Get("/quotas").Shows("users as CSV").Lacks(" download>", " download ", " download=")
	if page := d.stranger().Get("/export/vm.hcl"); page.Header.Get("Content-Disposition") != "" {
		t.Errorf("%s is offered as a file", page.Path)
	}
}

func TestEveryFormRefusesNothingAndNonsenseInItsOwnWords(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	specWords := []string{".hcl", "allow_stopping_for_update =", "create = true"}
	for _, view := range browse.Views {
		if view.CanCreate() {
			page := person.Post(templates.ListPath(view) + "/new").Is(http.StatusUnprocessableEntity)
			page.Shows("Fill this in").Lacks(specWords...)
		}
	}
	person.Post("/vms/new", "name", "xnew", "create", "true").Is(http.StatusUnprocessableEntity).
		Shows("cpu .*needs cpu").Lacks(specWords...)
	person.Post("/networks/new", "name", "xlan").Is(http.StatusUnprocessableEntity).Shows("network xlan exists already")
	person.Post("/vms/edit/sizes", "rows", "1").Is(http.StatusUnprocessableEntity).Shows("Nothing was staged")
	person.Get("/staged").Shows("Nothing is staged")
}

func TestAStaleOrReplacedPlanLeavesTheQueue(t *testing.T) {
	d := newDashboard(t, requireReview)
	author := d.as(ann)
	reviewer := d.as(auditor)
	author.Upload("stale.hcl", `vm "xdb" { memory = 256 }`).Decide("submitted", "")
	old := author.Upload("replaced.hcl", tagWeb1).Decide("submitted", "")
	reviewer.Await("/", "replaced.hcl.*stale.hcl")
	d.Must("one.vm.resize", 0, "MEMORY=64", true)
	author.Post(old.Path + "/renew")
	reviewer.Await("/", "No plan is waiting")
	reviewer.Get(old.Path).Shows("replaced").Lacks("Approve ")
}

func TestTheEndOfARunShowsAtOnce(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Get("/vms?q=state:poweroff").Shows("1 of 3")
	person.Post("/vms/edit/state", "rows", "1", "state", "poweroff")
	run := person.Post("/staged/plan").Apply().Ends("succeeded")
	run.Shows("Preview the undo").Lacks("Cancel the run", "/resume", "/destroy")
	person.Get("/vms?q=state:poweroff").Shows("2 of 3").Lacks("staged change")
}

func TestARunThatLeftAVMOffNeedsAttention(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	d.Must("sim.driver", "deploy", "failure", 0)
	person.Upload("a.hcl", resizeWeb1).Apply().Ends("(failed|partial)")
	person.Await("/", "Needs attention .*xweb1")
}

func TestOddValuesAreShownAsTheyWereMeant(t *testing.T) {
	d := newDashboard(t, requireReview)
	d.Must("one.vm.update", 1, `EMPTY="" SETUP_BASE64="ZWNobyBoZWxsbw=="`, 1)
	person := d.as(ann)
	person.Get("/vms/1").Shows("EMPTY", "echo hello")
	person.Upload("a.hcl", tagWeb1).Decide("submitted", "one\r\ntwo").Shows("one two").Lacks("\r", `\r`)
}

func TestAValueThatIsMarkedAsSecretStaysMasked(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.vm.update", 1, `DSN="plain-until-now"`, 1)
	person := d.as(admin)
	person.Get("/vms/1").Shows("plain-until-now")
	person.Post("/vms/edit/tags", "rows", "1", "conceal", "DSN")
	d.wrote("")
	d.start()
	person = d.as(admin)
	for _, path := range []string{"/vms/1", "/vms/edit/tags?row=1", "/export/vm.hcl"} {
		person.Get(path).Shows("DSN").Lacks("plain-until-now")
	}
	person.Get("/vms?q=tag:dsn=plain-until-now").Shows("Nothing matches")
	person.Upload("a.hcl", `vm "xweb1" { tags = { DSN = "next" } }`).Shows("1 to change").Lacks("plain-until-now")
}

func TestACellThatWasNotEditedChangesNothing(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.user.quota", d.User, "VM=[VMS=5,CPU=7]")
	person := d.as(admin)
	table := person.Get("/export/user_quotas.csv").Body
	edited := regexp.MustCompile(`(?m)^(xann,(.*?,)?)5,`).ReplaceAllString(table, "${1}6,")
	person.Upload("q.csv", edited).Shows("1 to change").Lacks("since the table was downloaded")
	d.Must("one.user.quota", d.User, "VM=[CPU=9]")
	retitled := strings.NewReplacer(",cpu,", ",CPU,", "as_downloaded", "As Downloaded").Replace(edited)
	for _, table := range []string{edited, retitled} {
		person.Upload("q.csv", table).Shows("somebody has made vm.cpu 9 since the table was downloaded")
	}
	person.Upload("q.csv", edited).Apply().Ends("succeeded")
	for limit, want := range map[string]string{"VMS": "6", "CPU": "9"} {
		if got, err := d.Text("VM_QUOTA/VM/"+limit, "one.user.info", d.User); got != want {
			t.Errorf("%s is %s, want %s: %v", limit, got, want, err)
		}
	}
}

func TestADownloadSaysWhatItLeavesOut(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.vm.update", 1, `API_KEY="s3cret"`, 1)
	d.as(admin).Get("/export/vm.hcl").Shows("^# .*API_KEY").Lacks("s3cret")
}

func TestAReservationThatFillsAClustersHostsIsWarnedOf(t *testing.T) {
	d := newDashboard(t)
	d.as(admin).Upload("a.hcl", `cluster "xhome" { reserved_cpu = "100%" }`).Shows("warning .*xnode")
}

func TestAFormForANewDeviceNeverMeansAnOldOne(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Post("/vms/edit/nics", "rows", "1", "nic.network", "xlan").Is(http.StatusUnprocessableEntity).
		Shows("There is a NIC on xlan already, in xweb1")
	target := d.Values("vm", 1)["TEMPLATE/DISK/TARGET"]
	person.Post("/vms/edit/disks", "rows", "1", "disk.target", target, "disk.size", "8GB").
		Is(http.StatusUnprocessableEntity).Shows("There is a disk as " + target + " already")
	person.Post("/vms/edit/nics", "rows", "1", "nic.network", "xlan", "nic.name", "second")
	person.Post("/staged/plan").Shows("attach NIC second").Lacks("8 GB")
}

func TestWhatIsRenamedKeepsItsPastAndShowsItsNewName(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	const host = `host "xbig" { renamed_from = "xnode" }`
	const network = `network "xwan" { renamed_from = "xlan" }`
	person.Upload("a.hcl", host, "b.hcl", network).Apply().Ends("succeeded")
	person.Get(fmt.Sprint("/hosts/", d.Host)).Shows("xnode.* xbig")
	person.Get("/vms/1").Shows("xwan").Lacks("xlan")
}

func TestAnUndoCanDeleteWhatItsRunHasAttached(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	run := person.Upload("a.hcl", "vm \"xweb1\" {\nsnapshot \"old\" {}\n}").Apply().Ends("succeeded")
	undo := person.Post(run.Path+"/undo").Shows("the snapshot old stays", "Also delete")
	person.Post(undo.Path+"/renew", "delete", "yes").Shows("delete snapshot old").Lacks("Also delete")
}

func TestATeamAndItsQuotasComeInOneRun(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Post("/groups/new", "name", "xlab", "vm.vms", "many").Is(http.StatusUnprocessableEntity)
	person.Post("/groups/new", "name", "xlab", "vm.vms", "20")
	person.Post("/users/new", "name", "xeva, xian", "password", "a-password", "primary_group", "xlab",
		"vm.memory", "8GB")
	person.Get("/staged/text").Shows(`user_quotas "xeva"`, "onetui set group_quotas xlab vm.vms=20")
	person.Post("/staged/plan").Shows("3 to add, 3 to change").Apply().Ends("succeeded")
	d.Await("VM_QUOTA/VM/MEMORY", "8192", "one.user.info", d.ID("user", "ian"))
}

func TestAUserIsOfferedNoRemedyForWhatIsNotTheirs(t *testing.T) {
	d := newDashboard(t)
	full := d.Must("one.vn.allocate", `NAME=xfull VN_MAD=dummy BRIDGE=br1 AR=[TYPE=IP4,IP="203.0.113.1",SIZE=1]`, -1)
	d.Await("STATE", "1", "one.vn.info", full)
	d.Must("one.vn.hold", full, `LEASES=[IP="203.0.113.1"]`)
	d.Must("one.vn.chmod", full, 1, 1, 0, 0, 0, 0, 1, 0, 0)
	d.as(admin).Await("/", "network xfull .*Stage the remedy")
	d.as(ann).Await("/", "network xfull .*Tell its owner, oneadmin").Lacks("Stage the remedy")
	d.Must("one.vn.release", full, `LEASES=[IP="203.0.113.1"]`)
}
