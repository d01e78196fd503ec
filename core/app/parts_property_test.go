package app_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/preview"
	"oneplan/test/onetest"
)

func TestAPlanOfPartsIsBlockedOrConvergesAndUndoes(t *testing.T) {
	t.Parallel()
	checkProperty(t, partsConverge, anyRelease)
}

// parts is what a VM has of each sort: the names of its networks, the targets of its disks, and the like.
type parts map[string][]string

// partPaths say where the server has each sort.
var partPaths = map[string]string{
	"nic":           "TEMPLATE/NIC/NETWORK",
	"nic_alias":     "TEMPLATE/NIC_ALIAS/NETWORK",
	"disk":          "TEMPLATE/DISK/TARGET",
	"snapshot":      "TEMPLATE/SNAPSHOT/NAME",
	"disk snapshot": "SNAPSHOTS/SNAPSHOT/NAME",
	"schedule":      "TEMPLATE/SCHED_ACTION/ACTION",
	"lock":          "LOCK/LOCKED",
	"name":          "NAME",
	"group may use": "PERMISSIONS/GROUP_U",
}

// partsOf reads without the product's client.
func (r *rig) partsOf(t *rapid.T, id int) parts {
	root, err := r.Read("one.vm.info", id)
	if err != nil {
		t.Fatal(err)
	}
	all := parts{}
	for sort, path := range partPaths {
		for _, node := range root.SelectElements(path) {
			all.put(sort, node.InnerText(), true)
		}
	}
	// The server refuses this if the boot order names a device that is gone.
	if all["lock"] == nil && slices.Contains([]string{"running", "poweroff"}, r.State(id)) {
		r.Must("one.vm.updateconf", id, "OS=[ARCH=x86_64]", 1)
	}
	return all
}

func (p parts) put(sort, item string, isThere bool) {
	items := slices.DeleteFunc(slices.Clone(p[sort]), func(other string) bool { return other == item })
	if isThere {
		items = append(items, item)
	}
	p[sort] = core.Distinct(items)
	if len(items) == 0 {
		delete(p, sort)
	}
}

func drawVMWithParts(t *rapid.T, r *rig) int {
	r.AddNetwork("back", "198.51.100.10", pick(t, "1", "5"))
	image := r.AddImage("system", r.AddImageStore("images", false), "TYPE=DATABLOCK", "SIZE=100")
	id := r.AddVMs(onetest.VM{
		Name:  "web",
		State: pick(t, "running", "running", "poweroff", "suspended", "undeployed", "hold"),
		Template: []string{
			fmt.Sprintf("DISK=[IMAGE_ID=%d,TARGET=vda]\nDISK=[TYPE=fs,SIZE=100,FORMAT=raw,TARGET=vdb]", image),
			pick(t, "OS=[ARCH=x86_64]", `OS=[ARCH=x86_64,BOOT="disk0,disk1,nic0"]`),
		},
	})[0]
	if r.State(id) == "running" && chance(t, 2) {
		r.Must("one.vm.snapshotcreate", id, "old")
		r.AwaitState(id, "running")
	}
	if chance(t, 2) {
		r.Must("one.vm.schedadd", id, "SCHED_ACTION=[ACTION=stop,TIME=4000000020]")
	}
	if chance(t, 4) {
		r.Must("one.user.quota", r.User, "VM=[SYSTEM_DISK_SIZE=350]")
	}
	if chance(t, 8) {
		r.Must("one.vm.lock", id, 2)
	}
	return id
}

// drawParts gives a spec, and what the VM must have after it.
func drawParts(t *rapid.T, prefix string, before parts) (string, parts) {
	want := maps.Clone(before)
	lines := []string{"allow_stopping_for_update = true", "allow_starting_for_update = true"}
	maybe := func(line, sort, item string, isThere bool) bool {
		isDrawn := chance(t, 4)
		if isDrawn {
			lines = append(lines, strings.ReplaceAll(strings.ReplaceAll(line, "; ", "\n"), "@", prefix))
			want.put(sort, strings.ReplaceAll(item, "@", prefix), isThere)
		}
		return isDrawn
	}
	hasBack := maybe(`nic { network = "@back" }`, "nic", "@back", true)
	if !maybe(`nic {; network = "@lan"; delete = true; }`, "nic", "@lan", false) && !hasBack {
		maybe(`nic_alias { network = "@back" }`, "nic_alias", "@back", true)
	}
	maybe(`disk {; target = "vdc"; size = 100; }`, "disk", "vdc", true)
	maybe(`disk {; target = "vdb"; delete = true; }`, "disk", "vdb", false)
	maybe(`snapshot "new" {}`, "snapshot", "new", true)
	maybe(`snapshot "old" { delete = true }`, "snapshot", "old", false)
	maybe(`snapshot "files" { disk = 0 }`, "disk snapshot", "files", true)
	maybe(`schedule {; action = "poweroff"; at = "2037-01-01 10:00"; }`, "schedule", "poweroff", true)
	maybe(`schedule {; action = "stop"; delete = true; }`, "schedule", "stop", false)
	if maybe(`permissions = "640"`, "group may use", "1", true) {
		want.put("group may use", "0", false)
	}
	if !maybe(`lock = "manage"`, "lock", "2", true) {
		maybe(`lock = null`, "lock", "2", false)
	}
	for _, line := range []string{
		`restart = "again"`, "memory = 256", `desired_state = "` + pick(t, "running", "poweroff", "undeployed") + `"`,
	} {
		maybe(line, "", "", false)
	}
	if maybe(`renamed_from = "@web"`, "name", "@www", true) {
		want.put("name", prefix+"web", false)
	}
	return fmt.Sprintf("vm %q {\n%s\n}", want["name"][0], strings.Join(lines, "\n")), want
}

func partsConverge(t *rapid.T, server onetest.Server, history app.Store) (outcome string) {
	r := newRig(t, server, onetest.NewPrefix(), history)
	id := drawVMWithParts(t, r)
	before := r.partsOf(t, id)
	text, want := drawParts(t, r.Prefix, before)
	plan := r.plan(text)
	t.Logf("%s\n%s", text, preview.Of(plan).Text(preview.Unpainted))
	switch {
	case plan.Blocked():
		return "blocked"
	case len(plan.Changes) == 0:
		r.expectParts(t, id, want)
		return "empty"
	}
	r.specOfPlanGivesThePlan(t, plan)
	run := r.mustSucceed(t, r.proposeFrom(app.Source{Older: r.throughFile(plan)}))
	r.expectParts(t, id, want)
	if second := r.plan(text); len(second.Changes) > 0 || second.Blocked() {
		t.Fatalf("the second plan:\n%s", preview.Of(second).Text(preview.Unpainted))
	}

	amendments := app.Amendments{UndoDeletes: true}.Consenting(core.CodeNeedsStop).Consenting(core.CodeNeedsStart)
	undo := r.proposeFrom(app.Source{Undo: run.ID, Amendments: amendments})
	shown := preview.Of(undo.Plan).Text(preview.Unpainted)
	t.Log(shown)
	if undo.Plan.Blocked() {
		t.Fatal("the undo is blocked")
	}
	// The undo of a restart alone has nothing to send.
	if len(undo.Plan.Changes) > 0 {
		r.mustSucceed(t, undo)
	}
	// All comes back but what was deleted, and the undo says so of that.
	for sort, item := range map[string]string{"disk": "vdb", "snapshot": "old"} {
		if slices.Contains(before[sort], item) && !slices.Contains(want[sort], item) {
			before.put(sort, item, false)
			if !strings.Contains(shown, fmt.Sprintf(`"delete %s" cannot be taken back`, sort)) {
				t.Errorf("it does not say that the %s stays deleted", sort)
			}
		}
	}
	r.expectParts(t, id, before)
	return "undone"
}

func (r *rig) mustSucceed(t *rapid.T, proposal *app.Proposal) *history.Run {
	run, err := r.session().Apply(t.Context(), proposal, app.Confirmation{AllowDelete: true}, app.Observer{})
	if err != nil {
		t.Fatal(err)
	}
	if !run.Succeeded() {
		t.Fatal(preview.Conclusion(run, preview.Unpainted))
	}
	return run
}

func (r *rig) expectParts(t *rapid.T, id int, want parts) {
	if got := r.partsOf(t, id); !reflect.DeepEqual(got, want) {
		t.Fatalf("the VM has %v, want %v", got, want)
	}
}
