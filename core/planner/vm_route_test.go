package planner

import (
	"fmt"
	"slices"
	"testing"

	"oneplan/core"
)

// cloudWith gives a cloud of oneadmin's VMs in which all has been read.
func cloudWith(vms ...*core.VM) *core.Snapshot {
	cloud := core.NewSnapshot(core.Site{Version: core.Version{7, 4, 0}, Drivers: map[string]core.Driver{"kvm": {LiveResize: true}}})
	cloud.Hosts.Unlisted, cloud.Made[core.Read{Kind: core.KindHost, ID: core.NoID}] = core.Absent, true
	for _, vm := range vms {
		cloud.VMs.Put(vm)
		cloud.Searched[core.VMTerm{Kind: core.KindVM, Name: vm.Name}] = true
	}
	return cloud
}

func vmIn(state core.VMState) *core.VM {
	vm := &core.VM{
		Named: core.Named{ID: 1, Name: "web"}, State: state, CPU: 1, VCPU: 2, Memory: 128, Template: core.Attrs{},
		Vectors: map[string][]core.Attrs{"CONTEXT": {{"A": "1"}}, "DISK": {{"DISK_ID": "0", "SIZE": "10"}}},
	}
	if state != core.Hold && state != core.Pending {
		vm.Placement = core.Placement{Driver: "kvm", Starts: 1, Saved: state == core.Stopped}
	}
	return vm
}

func want[T comparable](value T) core.Wish[T] { return core.Want(value, core.Origin{Source: "test"}) }

func planFor(t *testing.T, vm *core.VM, intent core.VMIntent) *core.Plan {
	t.Helper()
	intent.Name = vm.Name
	plan, needs := Plan(core.Intents{VMs: []core.VMIntent{intent}}, cloudWith(vm))
	if !needs.NothingToRead() {
		t.Fatalf("needs %+v", needs)
	}
	return plan
}

// everyIntent gives each desired state with each combination of edits and consents.
func everyIntent() (intents []core.VMIntent) {
	for _, end := range []core.VMState{"", core.Running, core.Poweroff, core.Suspended, core.Stopped, core.Undeployed, core.Hold} {
		for bits := range 1 << 7 {
			on := func(bit int) bool { return bits>>bit&1 == 1 }
			intent := core.VMIntent{
				State:  core.Wish[core.VMState]{Value: end, Given: end != ""},
				Memory: core.Wish[core.MB]{Value: 256, Given: on(0)}, RestartOnChange: want(on(1)),
				AllowStopping: want(on(2)), AllowStarting: want(on(3)),
			}
			if on(4) {
				intent.Context = core.AttrWishes{"A": want(core.Plain("2"))}
			}
			if on(5) {
				intent.Disks = map[core.ID]core.Wish[core.MB]{0: want[core.MB](20)}
			}
			if on(6) {
				intent.Hardware = map[core.Section]core.AttrWishes{core.SectionOS: {"machine": want(core.Plain("q35"))}}
			}
			intents = append(intents, intent)
		}
	}
	return intents
}

func TestEveryRouteKeepsThePromises(t *testing.T) {
	routes := 0
	for _, start := range []core.VMState{core.Running, core.Poweroff, core.Suspended, core.Stopped, core.Undeployed, core.Hold, core.Pending} {
		for _, intent := range everyIntent() {
			if plan := planFor(t, vmIn(start), intent); !plan.Blocked() && len(plan.Changes) > 0 {
				routes++
				if plan.ID, plan.Cloud = "id", "cloud"; Validate(plan) != nil {
					t.Fatalf("from %s, its own plan is refused: %v", start, Validate(plan))
				}
				if broken := brokenPromise(start, intent, plan.Changes[0].Steps); broken != "" {
					t.Fatalf("from %s, %s: %+v gives %+v", start, broken, intent, plan.Changes[0].Steps)
				}
			}
		}
	}
	if routes < 1000 {
		t.Errorf("only %d routes were planned", routes)
	}
}

func brokenPromise(start core.VMState, intent core.VMIntent, steps []core.Step) string {
	state, shutdowns, starts, edits := start, 0, 0, 0
	for _, step := range steps {
		from, to, moves := step.Transition()
		switch {
		case moves && from != state:
			return "a step starts from another state"
		case moves && to == core.Running && shutdowns > 0 && step.When != core.Always:
			return "a failure could leave the VM off"
		case moves && to == core.Running:
			starts++
		case moves && from == core.Running && !to.HoldsMemory():
			shutdowns++
		case moves:
		case state.HoldsMemory() && (state != core.Running || step.Op == core.OpResize || step.Op == core.OpUpdateHardware):
			return fmt.Sprintf("%s would have no effect in %s", step.Op, state)
		default:
			edits++
		}
		if moves {
			state = to
		}
	}
	end := intent.State.Or(start)
	wanted := len(intent.Context) + len(intent.Disks) + len(intent.Hardware) + map[bool]int{true: 1}[intent.Memory.Given]
	switch {
	case edits != wanted:
		return "an edit is missing"
	case state != end && (end != core.Pending || state != core.Running):
		return "it ends in " + string(state)
	case shutdowns > 1:
		return "the guest shuts down twice"
	case shutdowns > 0 && end.HoldsMemory() && !intent.AllowStopping.Value:
		return "it stops without consent"
	case starts > 0 && end == start && start != core.Running && start != core.Pending && !intent.AllowStarting.Value:
		return "it starts without consent"
	}
	return ""
}

func TestSizesThatTheHypervisorRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(*core.VM)
		intent  core.VMIntent
	}{
		"beyond VCPU_MAX": {func(vm *core.VM) { vm.Template["VCPU_MAX"] = "4" }, core.VMIntent{VCPU: want(5)}},
		"odd for topology": {
			func(vm *core.VM) {
				vm.Vectors["TOPOLOGY"] = []core.Attrs{{"SOCKETS": "1", "CORES": "1", "THREADS": "2"}}
			}, core.VMIntent{VCPU: want(3)},
		},
		"cpu of a pinned VM": {func(vm *core.VM) { vm.Vectors["TOPOLOGY"] = []core.Attrs{{"PIN_POLICY": "CORE"}} }, core.VMIntent{CPU: want[core.CPU](3)}},
	} {
		vm := vmIn(core.Poweroff)
		if planFor(t, vm, test.intent).Blocked() {
			t.Errorf("%s: blocked on a plain VM", name)
		}
		test.prepare(vm)
		if plan := planFor(t, vm, test.intent); !plan.Blocked() || !slices.ContainsFunc(plan.Findings, func(f core.Finding) bool { return f.Code == core.CodeInvalidValue }) {
			t.Errorf("%s: got %+v", name, plan.Findings)
		}
	}
}

func TestAValueEqualUnderNFCIsNoChange(t *testing.T) {
	vm := vmIn(core.Running)
	vm.Vectors["CONTEXT"][0]["A"] = "cafe\u0301 $UNKNOWN"
	if plan := planFor(t, vm, core.VMIntent{Context: core.AttrWishes{"A": want(core.Plain("caf\u00e9 $UNKNOWN\n"))}}); len(plan.Changes)+len(plan.Findings) > 0 {
		t.Errorf("got %+v", plan)
	}
}

func BenchmarkPlanRestarts(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		var vms []*core.VM
		var intents core.Intents
		for id := range count {
			vm := vmIn(core.Running)
			vm.Named = core.Named{ID: core.ID(id), Name: fmt.Sprint("vm", id)}
			vms, intents.VMs = append(vms, vm), append(intents.VMs, core.VMIntent{Existence: core.Existence{Name: vm.Name}, Memory: want[core.MB](256), AllowStopping: want(true)})
		}
		cloud := cloudWith(vms...)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if plan, _ := Plan(intents, cloud); len(plan.Changes) != count {
					b.Fatal(plan.Findings)
				}
			}
		})
	}
}
