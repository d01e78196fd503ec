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

// callsInOrder lists the edits in the order in which they are made. Context is last: it may refer to the rest.
func callsInOrder(d draft, end core.PowerState) []plannedCall {
	if d.isNew {
		return slices.Concat(d.devices.updates, d.snapshots.takes)
	}
	hardware, bootOrder := hardwareCalls(d)
	earlyDeletions, lateDeletions := d.deletions()
	calls := slices.Concat(
		d.snapshots.reverts, earlyDeletions,
		d.devices.attaches, []plannedCall{bootOrder}, d.devices.detaches, d.devices.updates,
		[]plannedCall{resizeCall(d), hardware}, growCalls(d), []plannedCall{backupCall(d), contextCall(d, end)},
		d.snapshots.takes, lateDeletions,
	)
	calls = slices.DeleteFunc(calls, func(c plannedCall) bool { return len(c.edits) == 0 })
	for i, c := range calls {
		if d.vm.HasStaleState && end == model.Running && slices.Contains(refusedWhileStale, c.op) &&
			slices.Contains(c.states, model.Running) {
			calls[i].states = []core.PowerState{model.Running}
		}
	}
	if d.restart.stopsGuest {
		calls = append(calls, plannedCall{states: offStates(d.target)})
	}
	return calls
}

// offStates are those after which the guest boots anew.
func offStates(t *target) []core.PowerState {
	// A held VM that was stopped will be restored, not booted.
	if t.vm.Placement.Saved {
		return []core.PowerState{model.Poweroff, model.Undeployed}
	}
	return []core.PowerState{model.Poweroff, model.Undeployed, model.Hold}
}

func resizeCall(d draft) plannedCall {
	resize := plannedCall{op: model.OpResize, edits: d.size, states: offStates(d.target), whyOff: whyNotLive(d)}
	if resize.whyOff.IsZero() {
		resize.states = append(resize.states, model.Running)
	}
	return resize
}

// hardwareCalls sets the boot order apart if devices come or go. It is then written between the attaches and the
// detaches, so that it never names a device which the VM lacks.
func hardwareCalls(d draft) (hardware, bootOrder plannedCall) {
	hardware = plannedCall{op: model.OpUpdateHardware, states: offStates(d.target), whyOff: msgHardwareNeedsBoot.With()}
	bootOrder = plannedCall{op: model.OpSetBootOrder, states: pluggable}
	for _, edit := range d.hardware {
		if edit.Field.Address() == bootField.Address() && d.devices.changeWhichThereAre() {
			bootOrder.edits = append(bootOrder.edits, edit)
		} else {
			hardware.edits = append(hardware.edits, edit)
		}
	}
	return hardware, bootOrder
}

func growCalls(d draft) (calls []plannedCall) {
	for _, disk := range d.disks {
		calls = append(calls, plannedCall{
			op:      model.OpGrowDisk,
			edits:   []plan.Edit{disk},
			states:  []core.PowerState{model.Poweroff, model.Undeployed, model.Running},
			expects: conditionsOn(d.vm.Device(disk.Field)),
		})
	}
	return calls
}

func contextCall(d draft, end core.PowerState) plannedCall {
	update := plannedCall{op: model.OpUpdateContext, edits: d.context, states: storedAnywhere}
	if d.want.RestartOnChange.Value && d.vm.State.HoldsMemory() && end.HoldsMemory() {
		update.states = offStates(d.target)
		update.whyOff = msgRestartIsAsked.With()
	}
	return update
}

var (
	msgRestartIsAsked    = core.DefineMessage("vm.restart-is-asked", "restart_on_change is set")
	msgHardwareNeedsBoot = core.DefineMessage("vm.hardware-needs-boot", "hardware takes effect only in a new boot")
)
