package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"oneplan/test/onetest"
)

func TestBrowserAClassFromOneTable(t *testing.T) {
	onetest.IsSweep(t)
	d := newDashboard(t)
	d.AddImageStore("images", false)
	downloads := t.TempDir()
	b := d.browse(admin, "/plans", 1280)
	b.DownloadTo(downloads)
	b.Attach("input[type=file]", "../examples/class/class.hcl", "../examples/class/students.csv")
	b.Click("Upload")
	b.Fill("course.*", "xclass")
	b.Fill("cluster.*", "xhome")
	b.Fill("datastore.*", "ximages")
	b.Click("Preview")
	b.See("65 to add", "30 users", "30 VMs", "This makes 30 passwords")
	b.Download("Download the passwords")
	b.Click("Apply plan.*")
	b.See("65 added, 30 changed", `addresses\[s30\]\s+198\.51\.100\.\d+`)
	d.check(b.Err)

	files, err := filepath.Glob(filepath.Join(downloads, "passwords-*.csv"))
	if err != nil || len(files) != 1 {
		t.Fatalf("downloaded %v: %v", files, err)
	}
	table, err := os.ReadFile(files[0])
	d.check(err)
	rows := strings.Fields(string(table))
	_, err = d.As(strings.Replace(rows[len(rows)-1], ",", ":", 1)).Call("one.user.info", -1)
	if err != nil || len(rows) != 31 {
		t.Errorf("%d rows: %v", len(rows), err)
	}

	b.Click("Preview deleting what it created")
	b.Fill("Type 65 to delete.*", "65")
	b.Click("Apply plan.*")
	b.See("65 deleted")
	d.check(b.Err)
	if left := d.IDs("user", func(name string) bool { return strings.HasPrefix(name, "xclass") }); left != nil {
		t.Errorf("the users %v are left", left)
	}
}

func TestAPlanThatMakesPasswordsWaitsForTheirDownload(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	plan := person.Upload("a.hcl", `user "xnew" { password = generated() }`).Shows("This makes 1 password")
	plan.Apply().Is(http.StatusUnprocessableEntity).Shows("Download the new passwords on this page first")
	d.wrote("")
	d.as(auditor).Get(plan.Path).Apply().Is(http.StatusUnprocessableEntity)
	person.Post(plan.Path + "/apply/passwords").Shows(`xnew,\w{20}`)
	plan.Apply().Ends("succeeded")
	person.Post(plan.Path + "/apply/passwords").Is(http.StatusGone)
}

func TestNetworksHaveAListAndForms(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Get("/networks").Shows("xlan .* 192.0.2.10 .*3/100")
	person.Post("/networks/edit/addresses", "rows", "0", "address_range.ip4", "192.0.2.50", "address_range.size", "5")
	person.Post("/staged/plan").Shows("would overlap")
	person.Post("/staged/drop", "all", "yes")
	person.Post("/networks/edit/addresses", "rows", "0", "address_range.ip4", "192.0.2.200", "address_range.size", "5")
	person.Post("/networks/edit/settings", "rows", "0", "mtu", "1400")
	person.Post("/staged/plan").Shows("does not reach 3 VMs.*driver dummy").Apply().Ends("succeeded")
	d.Await("AR_POOL/AR[2]/IP", "192.0.2.200", "one.vn.info", 0)
	d.holds(1, "TEMPLATE/NIC/MTU", "1400")
}

func TestThePageSaysWhichPasswordsCount(t *testing.T) {
	d := newDashboard(t)
	first := d.as(admin)
	plan := first.Upload("a.hcl", `user "xnew" { password = generated() }`)
	counting := regexp.MustCompile(`the passwords in (\S+) count`)
	name := counting.FindStringSubmatch(plan.Text())[1]
	passwords := first.Post(plan.Path + "/apply/passwords").Body
	if again := first.Post(plan.Path + "/apply/passwords").Body; again != passwords {
		t.Error("a second download has other passwords")
	}

	second := d.as(admin)
	second.Post(plan.Path + "/apply/passwords")
	if counting.FindStringSubmatch(second.Get(plan.Path).Text())[1] == name {
		t.Errorf("two downloads with different passwords are both called %s", name)
	}
	first.Get(plan.Path).Apply().Ends("succeeded")
	password := regexp.MustCompile(`xnew,(\w+)`).FindStringSubmatch(passwords)[1]
	d.as("xnew:" + password).Get("/").Shows("xnew")
}
