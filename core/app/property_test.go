package app_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/one/sim"
	"oneplan/test/onetest"
)

// TestMain fixes the seed; -rapid.seed and -rapid.checks on the command line still win.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "20261231"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestAPlanIsBlockedOrConvergesAndUndoes(t *testing.T) {
	t.Parallel()
	checkProperty(t, blockedOrConverges, anyRelease)
}

func anyRelease(t *rapid.T) onetest.Server {
	return onetest.StartSim(t, sim.Options{
		Release: rapid.SampledFrom(sim.Releases).Draw(t, "release"),
		Latency: time.Millisecond,
	})
}

func TestThePropertyOnARealServer(t *testing.T) {
	server := onetest.Disposable(t)
	for name, holds := range map[string]property{"values": blockedOrConverges, "parts": partsConverge} {
		t.Run(name, func(t *testing.T) { checkProperty(t, holds, func(*rapid.T) onetest.Server { return server }) })
	}
}

// property tries one draw, and says how far that got.
type property func(*rapid.T, onetest.Server, app.Store) (outcome string)

func checkProperty(t *testing.T, holds property, serve func(*rapid.T) onetest.Server) {
	t.Helper()
	history := newHistory(t)
	outcomes := map[string]int{}
	rapid.Check(t, func(t *rapid.T) { outcomes[holds(t, serve(t), history)]++ })
	t.Log(outcomes)
	if !t.Failed() && (outcomes["blocked"] == 0 || outcomes["undone"] == 0) {
		t.Error("a part of the property was never tried")
	}
}

func blockedOrConverges(t *rapid.T, server onetest.Server, history app.Store) (outcome string) {
	r := newRig(t, server, onetest.NewPrefix(), history)
	vms := drawCloud(t, r)
	text, named := drawSpec(t, r, vms)
	before := r.everything(vms)
	plan := r.plan(text)
	t.Logf("%s\n%s", text, preview.Of(plan).Text(preview.Unpainted))
	if !plan.Blocked() {
		r.specOfPlanGivesThePlan(t, plan)
		plan = r.throughFile(plan)
	}
	run, err := r.apply(plan, unheard)
	want := maps.Clone(before)
	switch {
	case plan.Blocked():
		outcome = "blocked"
		if err == nil || r.wrote() != "" {
			t.Fatal("a blocked plan ran")
		}
	case len(plan.Changes) > 0 && (err != nil || !run.Succeeded()):
		if run != nil {
			t.Log(preview.Conclusion(run, preview.Unpainted))
		}
		t.Fatal("the run failed: ", err)
	default:
		outcome = "empty"
		if len(plan.Changes) > 0 {
			outcome = "applied"
		}
		maps.Copy(want, named)
		maps.DeleteFunc(want, func(_, value string) bool { return value == onetest.Absent })
		if second := r.plan(text); len(second.Changes) > 0 || second.Blocked() {
			t.Fatalf("the second plan:\n%s", preview.Of(second).Text(preview.Unpainted))
		}
	}
	r.expect(t, vms, before, want)
	if outcome == "applied" && r.undoRestores(t, vms, run.ID, before, want) {
		return "undone"
	}
	return outcome
}

func (r *rig) specOfPlanGivesThePlan(t *rapid.T, plan *plan.Plan) {
	text := string(spec.HCL(*plan.Request))
	if again := r.plan(text); again.Blocked() || !reflect.DeepEqual(netEdits(again), netEdits(plan)) {
		t.Fatalf("its spec\n%s\ngives\n%s", text, preview.Of(again).Text(preview.Unpainted))
	}
}

func netEdits(plan *plan.Plan) map[core.Place]value.Value {
	edits := map[core.Place]value.Value{}
	for _, change := range plan.Changes {
		for _, edit := range change.Net() {
			edits[core.PlaceOf(change.Object, edit.Field)] = edit.After
		}
	}
	return edits
}

func (r *rig) expect(t *rapid.T, vms map[string]int, before, want map[string]string) {
	after := r.everything(vms)
	for _, path := range onetest.Differences(want, after) {
		t.Errorf("%s was %q and is %q, want %q", path, before[path], after[path], want[path])
	}
}

// undoRestores requires all to come back but disk sizes and hold, and the undo to say so of those.
// It is false if the old state no longer fits the old quotas, which were drawn without regard to it.
func (r *rig) undoRestores(t *rapid.T, vms map[string]int, id core.RunID, original, applied map[string]string) bool {
	consents := app.Amendments{}.Consenting(core.CodeNeedsStop).Consenting(core.CodeNeedsStart)
	proposal := r.proposeFrom(app.Source{Undo: id, Amendments: consents})
	undo := proposal.Plan
	shown := preview.Of(undo).Text(preview.Unpainted)
	t.Log(shown)
	if undo.Blocked() {
		if strings.Count(shown, "blocker quota-exceeded")+
			strings.Count(shown, "blocker locked") != undo.Totals().Blockers {
			t.Fatal("the undo is blocked")
		}
		return false
	}
	back, err := r.session().Apply(t.Context(), proposal, app.Confirmation{}, app.Observer{})
	if err != nil || !back.Succeeded() {
		t.Fatalf("the undo failed: %+v, %v", back, err)
	}
	want := maps.Clone(original)
	lasting := 0
	for _, path := range onetest.Differences(original, applied) {
		if strings.HasSuffix(path, "/DISK/SIZE") || original[path] == "hold" {
			want[path] = applied[path]
			lasting++
		}
	}
	r.expect(t, vms, applied, want)
	if strings.Count(shown, "warning irreversible") != lasting || strings.Contains(shown, "changed-since") {
		t.Errorf("want %d things that cannot come back, and none changed since", lasting)
	}
	return true
}

var limits = []string{"CPU", "MEMORY", "RUNNING_VMS", "RUNNING_MEMORY", "SYSTEM_DISK_SIZE"}

// everything reads, without the product's client, all that a spec could name or harm.
func (r *rig) everything(vms map[string]int) map[string]string {
	all := map[string]string{}
	for name, id := range vms {
		all[name+":state"] = r.State(id)
		for path, value := range r.Values("vm", id) {
			// The server fills in storage, placement and a console's port at the first deploy.
			byServer := strings.HasPrefix(path, "TEMPLATE/DISK/") && path != "TEMPLATE/DISK/SIZE" ||
				strings.HasSuffix(path, "/PORT") || strings.HasSuffix(path, "/SCHED_MESSAGE") ||
				strings.Contains(path, "/AUTOMATIC_") ||
				path == "TEMPLATE/TM_MAD_SYSTEM"
			if !byServer {
				all[name+":"+path] = value
			}
		}
	}
	for path, value := range r.Values("host", r.Host) {
		all["node:"+path] = value
	}
	for kind, id := range map[string]int{"user": r.User, "group": r.Group} {
		for _, limit := range limits {
			text, err := r.Text("VM_QUOTA/VM/"+limit, "one."+kind+".info", id)
			if err != nil {
				r.t.Fatal(err)
			}
			n, _ := strconv.ParseFloat(text, 64)
			all[kind+":"+limit] = fmt.Sprint(n)
		}
	}
	return all
}
