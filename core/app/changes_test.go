package app_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/test/onetest"
)

// outsideEdit is a call that changes one field of one object. n makes its value a new one.
type outsideEdit struct {
	kind  core.Kind
	id    int
	field string
	make  func(n int)
}

func outsideEdits(f *onetest.Fixture) (edits []outsideEdit) {
	const merge = 1
	add := func(of core.Kind, id int, field string, call func(n int)) {
		edits = append(edits, outsideEdit{of, id, field, call})
	}
	tagged := func(of core.Kind, id int, api string) {
		add(of, id, "tags.NOTE", func(n int) { f.Must("one."+api+".update", id, fmt.Sprint("NOTE=", n), merge) })
	}
	renamed := func(of core.Kind, id int, api string) {
		add(of, id, "name", func(n int) { f.Must("one."+api+".rename", id, fmt.Sprint(f.Prefix, "renamed-", n)) })
	}
	for _, id := range f.IDs("vm", func(string) bool { return true }) {
		tagged(model.KindVM, id, "vm")
		renamed(model.KindVM, id, "vm")
		add(model.KindVM, id, "permissions", func(int) {
			f.Must("one.vm.chmod", id, -1, -1, -1, -1, -1, -1, 1, -1, -1)
		})
	}
	for _, object := range []struct {
		kind core.Kind
		id   int
		api  string
	}{
		{model.KindHost, f.Host, "host"},
		{model.KindCluster, f.Cluster, "cluster"},
		{model.KindNetwork, f.Network, "vn"},
		{model.KindDatastore, f.Datastore, "datastore"},
	} {
		tagged(object.kind, object.id, object.api)
	}
	renamed(model.KindNetwork, f.Network, "vn")
	renamed(model.KindDatastore, f.Datastore, "datastore")
	tagged(model.KindUser, f.User, "user")
	tagged(model.KindGroup, f.Group, "group")
	add(model.KindUserQuotas, f.User, "vm.running_vms", func(n int) {
		f.Must("one.user.quota", f.User, fmt.Sprintf("VM=[RUNNING_VMS=%d]", 100+n))
	})
	return edits
}

func TestChangesListsTheEditsAndNoOther(t *testing.T) {
	dir := t.TempDir()
	draws := 0
	rapid.Check(t, func(t *rapid.T) {
		draws++
		past := store.At(filepath.Join(dir, fmt.Sprint(draws, ".db")))
		t.Cleanup(func() { _ = past.Close() })
		release := pick(t, sim.Releases...)
		f := onetest.NewFixture(t, onetest.StartSim(t, sim.Options{Release: release, Latency: time.Millisecond}), "x")
		for range pick(t, 0, 1, 3) {
			f.AddVMs(onetest.VM{
				Name:     pick(t, "web", "007", "a b"),
				State:    pick(t, "running", "poweroff", "suspended", "undeployed", "hold"),
				Template: []string{"API_KEY=s3cret", "TEXT=" + awkward(t)},
			})
		}
		cloud, err := one.New(one.Settings{Endpoint: f.URL, Session: value.Secret(f.Session)})
		if err != nil {
			t.Fatal(err)
		}
		session := app.Session{App: app.New(past), Cloud: cloud}
		if _, err := session.Observe(t.Context()); err != nil {
			t.Fatal(err)
		}

		since := time.Now()
		want := map[string]bool{}
		for n, edit := range rapid.SliceOfN(rapid.SampledFrom(outsideEdits(f)), 0, 8).Draw(t, "edits") {
			edit.make(n)
			want[fmt.Sprint(edit.kind, " ", edit.id, " ", edit.field)] = true
		}
		filter := app.ChangeFilter{Since: since}
		if pick(t, false, true) {
			if _, err := session.Observe(t.Context()); err != nil {
				t.Fatal(err)
			}
			filter.Until = time.Now()
		}
		changes, err := session.Changes(t.Context(), filter)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]bool{}
		for _, d := range changes.Differences {
			for _, edit := range d.Edits {
				got[fmt.Sprint(d.Object.Kind, " ", d.Object.ID, " ", edit.Field)] = d.Cause == history.Cause{}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
