package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// plannedCall is the edits of one call, with the states in which they take effect.
// One without edits is only a stop on the way.
type plannedCall struct {
	op     plan.Op
	edits  []plan.Edit
	states []core.PowerState
	// whyOff says why the plannedCall cannot be done while the VM runs, if it cannot. With isAskedFor, the request for
	// the plannedCall is also the consent to that stop.
	whyOff     core.Message
	isAskedFor bool
	// expects is what its step relies on beside the state. await is plan.AwaitSettled by default.
	expects []plan.Condition
	await   plan.Await
}

// calls lists the edits in the order in which they are made. Context is last: it may refer to the rest.
func (r router) calls(end core.PowerState) []plannedCall {
	if r.isNew {
		return slices.Concat(r.devices.updates, r.snapshots.takes)
	}
	hardware, bootOrder := r.hardwareCalls()
	earlyDeletions, lateDeletions := r.deletions()
	calls := slices.Concat(
		r.snapshots.reverts, earlyDeletions,
		r.devices.attaches, []plannedCall{bootOrder}, r.devices.detaches, r.devices.updates,
		[]plannedCall{r.resizeCall(), hardware}, r.growCalls(), []plannedCall{r.contextCall(end)},
		r.snapshots.takes, lateDeletions,
	)
	calls = slices.DeleteFunc(calls, func(c plannedCall) bool { return len(c.edits) == 0 })
	for i, c := range calls {
		if r.vm.HasStaleState && end == core.Running && slices.Contains(refusedWhileStale, c.op) &&
			slices.Contains(c.states, core.Running) {
			calls[i].states = []core.PowerState{core.Running}
		}
	}
	if r.restarts {
		calls = append(calls, plannedCall{states: r.offStates()})
	}
	return calls
}

// offStates are those after which the guest boots anew.
func (r router) offStates() []core.PowerState {
	// A held VM that was stopped will be restored, not booted.
	if r.vm.Placement.Saved {
		return []core.PowerState{core.Poweroff, core.Undeployed}
	}
	return []core.PowerState{core.Poweroff, core.Undeployed, core.Hold}
}

func (r router) resizeCall() plannedCall {
	resize := plannedCall{op: model.OpResize, edits: r.size, states: r.offStates(), whyOff: sizeEditor(r).whyNotLive()}
	if resize.whyOff.IsZero() {
		resize.states = append(resize.states, core.Running)
	}
	return resize
}

// hardwareCalls sets the boot order apart if devices come or go. It is then written between the attaches and the
// detaches, so that it never names a device which the VM lacks.
func (r router) hardwareCalls() (hardware, bootOrder plannedCall) {
	hardware = plannedCall{op: model.OpUpdateHardware, states: r.offStates(), whyOff: msgHardwareNeedsBoot.With()}
	bootOrder = plannedCall{op: model.OpSetBootOrder, states: pluggable}
	for _, edit := range r.hardware {
		if edit.Field.Address() == bootField.Address() && r.devices.changeWhichThereAre() {
			bootOrder.edits = append(bootOrder.edits, edit)
		} else {
			hardware.edits = append(hardware.edits, edit)
		}
	}
	return hardware, bootOrder
}

func (r router) growCalls() (calls []plannedCall) {
	for _, disk := range r.disks {
		calls = append(calls, plannedCall{
			op:      model.OpGrowDisk,
			edits:   []plan.Edit{disk},
			states:  []core.PowerState{core.Poweroff, core.Undeployed, core.Running},
			expects: conditionsOn(r.vm.Device(disk.Field)),
		})
	}
	return calls
}

func (r router) contextCall(end core.PowerState) plannedCall {
	update := plannedCall{op: model.OpUpdateContext, edits: r.context, states: storedAnywhere}
	if r.want.RestartOnChange.Value && r.vm.State.HoldsMemory() && end.HoldsMemory() {
		update.states = r.offStates()
		update.whyOff = msgRestartIsAsked.With()
	}
	return update
}

var (
	msgRestartIsAsked    = core.DefineMessage("vm.restart-is-asked", "restart_on_change is set")
	msgHardwareNeedsBoot = core.DefineMessage("vm.hardware-needs-boot", "hardware takes effect only in a new boot")
)
