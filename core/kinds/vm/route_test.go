package vm_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/planner"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// cloudWith gives a cloud of oneadmin's VMs in which all has been read.
func cloudWith(vms ...*model.VM) *core.Snapshot {
	cloud := core.NewSnapshot(core.Site{
		Version: core.Version{7, 4, 0},
		Drivers: map[string]core.Driver{"kvm": {LiveResize: true}},
	})
	cloud.Filling(model.KindHost).Unlisted = core.Absent
	cloud.Made[core.Read{Kind: model.KindHost, ID: core.NoID}] = true
	for _, vm := range vms {
		cloud.Filling(model.KindVM).Put(vm)
		cloud.Searched[core.Search{Kind: model.KindVM, Name: vm.Name}] = true
	}
	return cloud
}

func vmIn(state core.PowerState) *model.VM {
	vm := &model.VM{
		Named: core.Named{ID: 1, Name: "web"}, State: state, CPU: 1, VCPU: 2, Memory: 128, Template: value.Attrs{},
		Vectors: map[string][]value.Attrs{"CONTEXT": {{"A": "1"}}, "DISK": {{"DISK_ID": "0", "SIZE": "10"}}},
	}
	if state != model.Hold && state != model.Pending {
		vm.Placement = model.Placement{Driver: "kvm", Starts: 1, Saved: state == model.Stopped}
	}
	return vm
}

// requestFor gives the request of a block for the VM web that has those lines.
func requestFor(t testing.TB, lines ...string) plan.Request {
	t.Helper()
	text := "vm \"web\" {\n" + strings.Join(lines, "\n") + "\n}"
	request, faults := spec.Load([]spec.File{{Name: "test.hcl", Data: []byte(text)}}, spec.Access{})
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	return request
}

func planFor(t *testing.T, vm *model.VM, request plan.Request) *plan.Plan {
	t.Helper()
	draft, needs := planner.Plan(request, cloudWith(vm))
	if !needs.NothingToRead() {
		t.Fatalf("needs %+v", needs)
	}
	return draft.Plan
}

// wish is one combination of a desired state, edits and consents.
type wish struct {
	end               core.PowerState
	edits             []string
	mayStop, mayStart bool
	restartsOnChange  bool
}

func everyWish() (wishes []wish) {
	edits := []string{
		"memory = 256", "context = { A = 2 }", "disk {\nid = 0\nsize = 100\n}", `os = { machine = "q35" }`,
	}
	for _, end := range append([]core.PowerState{""}, core.DesiredStates()...) {
		for bits := range 1 << 7 {
			on := func(bit int) bool { return bits>>bit&1 == 1 }
			w := wish{end: end, mayStop: on(4), mayStart: on(5), restartsOnChange: on(6)}
			for i, edit := range edits {
				if on(i) {
					w.edits = append(w.edits, edit)
				}
			}
			wishes = append(wishes, w)
		}
	}
	return wishes
}

func (w wish) lines() []string {
	lines := []string{
		fmt.Sprint("allow_stopping_for_update = ", w.mayStop),
		fmt.Sprint("allow_starting_for_update = ", w.mayStart),
		fmt.Sprint("restart_on_change = ", w.restartsOnChange),
	}
	if w.end != "" {
		lines = append(lines, fmt.Sprintf("desired_state = %q", w.end))
	}
	return append(lines, w.edits...)
}

func TestEveryRouteKeepsThePromises(t *testing.T) {
	routes := 0
	for _, w := range everyWish() {
		request := requestFor(t, w.lines()...)
		for _, start := range append([]core.PowerState{model.Pending}, core.DesiredStates()...) {
			plan := planFor(t, vmIn(start), request)
			if plan.Blocked() || len(plan.Changes) == 0 {
				continue
			}
			routes++
			plan.ID = "id"
			plan.Cloud = "cloud"
			if err := planner.Validate(plan); err != nil {
				t.Fatalf("from %s, its own plan is refused: %v", start, err)
			}
			if broken := brokenPromise(start, w, plan.Changes[0].Steps); broken != "" {
				t.Fatalf("from %s, %s: %+v gives %+v", start, broken, w, plan.Changes[0].Steps)
			}
		}
	}
	if routes < 1000 {
		t.Errorf("only %d routes were planned", routes)
	}
}

func brokenPromise(start core.PowerState, w wish, steps []plan.Step) string {
	state := start
	var shutdowns, starts, edits int
	for _, step := range steps {
		from, to, moves := step.Transition()
		switch {
		case moves && from != state:
			return "a step starts from another state"
		case moves && to == model.Running && shutdowns > 0 && step.When != plan.Always:
			return "a failure could leave the VM off"
		case moves && to == model.Running:
			starts++
		case moves && from == model.Running && !to.HoldsMemory():
			shutdowns++
		case moves:
		case state.HoldsMemory() &&
			(state != model.Running || step.Op == model.OpResize || step.Op == model.OpUpdateHardware):
			return fmt.Sprintf("%s would have no effect in %s", step.Op, state)
		default:
			edits++
		}
		if moves {
			state = to
		}
	}
	switch end := cmp.Or(w.end, start); {
	case edits != len(w.edits):
		return "an edit is missing"
	case state != end && (end != model.Pending || state != model.Running):
		return "it ends in " + string(state)
	case shutdowns > 1:
		return "the guest shuts down twice"
	case shutdowns > 0 && end.HoldsMemory() && !w.mayStop:
		return "it stops without consent"
	case starts > 0 && end == start && start != model.Running && start != model.Pending && !w.mayStart:
		return "it starts without consent"
	}
	return ""
}

func hasFinding(plan *plan.Plan, code core.Code) bool {
	return slices.ContainsFunc(plan.Findings, func(f core.Finding) bool { return f.Code == code })
}

func TestSizesThatTheHypervisorRefuses(t *testing.T) {
	for line, prepare := range map[string]func(*model.VM){
		"vcpu = 5": func(vm *model.VM) { vm.Template["VCPU_MAX"] = "4" },
		"vcpu = 3": func(vm *model.VM) {
			vm.Vectors["TOPOLOGY"] = []value.Attrs{{"SOCKETS": "1", "CORES": "1", "THREADS": "2"}}
		},
		"cpu = 3": func(vm *model.VM) { vm.Vectors["TOPOLOGY"] = []value.Attrs{{"PIN_POLICY": "CORE"}} },
	} {
		vm := vmIn(model.Poweroff)
		if planFor(t, vm, requestFor(t, line)).Blocked() {
			t.Errorf("%s: blocked on a plain VM", line)
		}
		prepare(vm)
		if plan := planFor(t, vm, requestFor(t, line)); !plan.Blocked() || !hasFinding(plan, core.CodeInvalidValue) {
			t.Errorf("%s: got %+v", line, plan.Findings)
		}
	}
}

func TestAValueEqualUnderNFCIsNoChange(t *testing.T) {
	vm := vmIn(model.Running)
	vm.Vectors["CONTEXT"][0]["A"] = "cafe\u0301 $UNKNOWN"
	plan := planFor(t, vm, requestFor(t, `context = { A = "caf\u00e9 $UNKNOWN\n" }`))
	if len(plan.Changes)+len(plan.Findings) > 0 {
		t.Errorf("got %+v", plan)
	}
}

func BenchmarkPlanRestarts(b *testing.B) {
	block := requestFor(b, "memory = 256", "allow_stopping_for_update = true").Blocks[0]
	for _, count := range []int{1000, 10_000} {
		var vms []*model.VM
		var request plan.Request
		for id := range count {
			vm := vmIn(model.Running)
			vm.Named = core.Named{ID: core.ID(id), Name: fmt.Sprint("vm", id)}
			vms = append(vms, vm)
			block.Name = vm.Name
			request.Blocks = append(request.Blocks, block)
		}
		cloud := cloudWith(vms...)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if draft, _ := planner.Plan(request, cloud); len(draft.Plan.Changes) != count {
					b.Fatal(draft.Plan.Findings)
				}
			}
		})
	}
}
