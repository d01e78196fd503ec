package web_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/kinds"
	"oneplan/test/onetest"
	"oneplan/test/webtest"
	"oneplan/web/templates"
)

// filling is one form of a list, with a label and a value in turn. Its object is the newest of the list.
type filling struct {
	form    string
	entries []string
}

func fill(form string, entries ...string) filling { return filling{form, entries} }

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILoo5Rqrqlm6zHOksbrBNxzd51AIre2usR1Lk3Qn0q7H mine"

var (
	tagging  = fill("tags", "Key", "A", "Value", "1")
	sections = fill("template_section", "Key", "OWN.A", "Value", "1")
	sharing  = fill("access", "permissions", "664")
	renaming = fill("settings-all", "name", "xrenamed")
	deleting = fill("delete", "delete", "true")
)

// fillings has every form of every list, in an order in which each changes something.
var fillings = map[string][]filling{
	"/clusters": {
		fill("new", "name", "xnew", "networks.add", "xlan"), fill("settings", "reserved_cpu", "1"), tagging, sections,
		fill("name", "name", "xother"), fill("settings-all", "networks.remove", "xlan"), deleting,
	},
	"/hosts": {
		fill("new", "name", "xnew", "type", "dummy"), fill("settings", "status", "disabled"), tagging, sections,
		fill("name", "name", "xother"), renaming, deleting,
	},
	"/groups": {
		fill("new", "name", "xnew"), tagging, sections,
		deleting, fill("admins", "admins.add", "xann"),
		fill("settings-all", "admins.remove", "xann"),
	},
	"/users": {
		fill("new", "name", "xnew", "password", "a-password"),
		// Each of these two would be refused by itself.
		fill("settings", "primary_group", "xteam", "groups.remove", "users"),
		fill("keys", "ssh_keys.add", publicKey), tagging, sections,
		fill("settings-all", "enabled", "false"), deleting,
	},
	"/security-groups": {
		fill("new", "name", "xnew", "rule", "protocol=tcp rule_type=inbound range=22"),
		fill("rules", "rule", "protocol=icmp rule_type=inbound"), sharing, tagging, sections,
		renaming, deleting,
	},
	"/datastores": {
		fill("new", "name", "xnew", "ds_driver", "dummy", "tm_driver", "dummy"),
		fill("settings", "safe_directories", "/srv"), sharing, tagging, sections,
		renaming, deleting,
	},
	"/networks": {
		fill("new", "name", "xnew", "type", "bridge"), fill("settings", "gateway", "198.51.100.1"),
		fill("addresses", "address_range.ip4", "198.51.100.2", "address_range.size", "4"), sharing, tagging, sections,
		fill("groups", "clusters.add", "xhome"),
		// The type would be refused without the device and the VLAN.
		fill("settings-all", "type", "802.1Q", "physical_device", "eth0", "vlan_id", "7"), deleting,
	},
	"/images": {
		fill("new", "name", "xnew", "datastore", "ximages", "size", "64"), fill("settings", "persistent", "true"),
		sharing, tagging, sections,
		renaming, deleting,
	},
	"/vm-groups": {
		fill("new", "name", "xnew", "role.name", "web"), fill("roles", "role.name", "db"), sharing, tagging, sections,
		renaming,
		deleting,
	},
	"/templates": {
		fill("new", "name", "xnew", "cpu", "1", "memory", "128"), fill("sizes", "memory", "256"),
		fill("devices", "nic.network", "xlan"), sharing, tagging, sections,
		fill("context", "Key", "A", "Value", "1"), renaming,
		deleting,
	},
	"/vdcs": {
		fill("new", "name", "xnew"), fill("groups", "groups.add", "xteam"), fill("resources", "hosts.add", "xnode"),
		tagging, sections,
		renaming, deleting,
	},
	"/backup-jobs": {
		fill("new", "name", "xnew", "datastore", "xbackups"), fill("settings", "keep_last", "3"), sharing, tagging,
		sections, renaming, deleting,
	},
	"/acl-rules": {
		fill("new", "user", "@xteam", "resource", "IMAGE/*", "rights", "USE", "zone", "*"), deleting,
	},
	"/quotas": {fill("limits", "vm.vms", "70")},
	"/vms": {
		fill("new", "name", "xnew", "template", "xsmall"), fill("actions", "restart_now", "true"),
		fill("snapshots", "snapshot.name", "one"), fill("state"), fill("sizes", "memory", "256"),
		fill("context", "Key", "A", "Value", "1"), tagging, sections,
		fill("nics", "nic.network", "xlan", "nic.name", "second"),
		fill("disks", "disk.image", "xbase"),
		fill("schedule", "schedule.action", "reboot", "schedule.days", "fri", "schedule.at", "12:00"),
		fill("sets", "labels.add", "exam"), fill("host", "sched_requirements", "FREE_CPU > 1"), sharing, renaming,
		deleting,
	},
}

func TestEveryFormHasItsFilling(t *testing.T) {
	for _, name := range kinds.All.Names() {
		view := browse.ViewOf(name)
		var forms []string
		if view.CanCreate() {
			forms = append(forms, "new")
		}
		for _, editor := range view.Editors {
			forms = append(forms, editor.Name)
		}
		for _, form := range forms {
			isForIt := func(f filling) bool { return f.form == form }
			if !slices.ContainsFunc(fillings[templates.ListPath(view)], isForIt) {
				t.Errorf("the form %s of %s is not filled in", form, templates.ListPath(view))
			}
		}
	}
}

func TestBrowserEveryFormIsFilledInAndApplied(t *testing.T) {
	onetest.IsSweep(t)
	for list, forms := range fillings {
		t.Run(strings.TrimPrefix(list, "/"), func(t *testing.T) {
			d := newDashboard(t)
			d.AddImage("base", d.AddImageStore("images", false), "TYPE=DATABLOCK", "SIZE=64")
			d.AddTemplate("small")
			if list == "/backup-jobs" {
				d.Must("one.datastore.allocate", "NAME=xbackups\nTYPE=BACKUP_DS\nDS_MAD=dummy", -1)
			}
			b := d.browse(admin, list, 1280)
			for _, form := range forms {
				d.stageInBrowser(b, list, form)
				b.Open(d.url + "/staged")
				b.Click("Preview")
				if form.form == deleting.form {
					b.Fill("Type .* to delete.*", b.Find(`Type (.*) to delete`))
				}
				if slices.Contains(form.entries, "keep_last") {
					b.Fill("Type .* lose data.*", "xnew")
				}
				b.Click("Apply plan.*")
				b.See(`1 (added|changed|deleted)`)
				if b.Err != nil || len(d.proxy.TakeWrites()) == 0 {
					t.Fatalf("the form %s has changed nothing: %v", form.form, b.Err)
				}
			}
		})
	}
}

func (d *dashboard) stageInBrowser(b *webtest.Browser, list string, form filling) {
	path := list + "/new"
	if form.form != "new" {
		path = list + "/edit/" + form.form + "?row=" + d.newestRow(list)
	}
	b.Open(d.url + path)
	for pair := range slices.Chunk(form.entries, 2) {
		b.Enter(pair[0], pair[1])
	}
	if form.entries == nil {
		b.Click("Stage poweroff")
	} else {
		b.Click("Stage")
	}
	b.See(`Staged\s+\d`)
}

var rowKey = regexp.MustCompile(`name="row" value="([^"]*)"`)

func (d *dashboard) newestRow(list string) string {
	rows := rowKey.FindAllStringSubmatch(d.as(admin).Get(list).Body, -1)
	return slices.MaxFunc(rows, func(a, b []string) int {
		return cmp.Compare(core.ParseNumber(a[1]), core.ParseNumber(b[1]))
	})[1]
}
