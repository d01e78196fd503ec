package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
)

// chore is the edits of one call, with the states in which they take effect.
// One without edits is only a stop on the way.
type chore struct {
	op     plan.Op
	edits  []plan.Edit
	states []core.PowerState
	// whyOff says why the chore cannot be done while the VM runs, if it cannot. With isAskedFor, the request for the
	// chore is also the consent to that stop.
	whyOff     core.Message
	isAskedFor bool
	// expects is what its step relies on beside the state. await is core.AwaitSettled by default.
	expects []plan.Condition
	await   plan.Await
}

// chores lists the edits in the order in which they are made. Context is last: it may refer to the rest.
func (r router) chores(end core.PowerState) []chore {
	if r.isNew {
		return slices.Concat(r.devices.updates, r.snapshots.takes)
	}
	hardware, bootOrder := r.hardwareChores()
	earlyDeletions, lateDeletions := r.deletions()
	chores := slices.Concat(
		r.snapshots.reverts, earlyDeletions,
		r.devices.attaches, []chore{bootOrder}, r.devices.detaches, r.devices.updates,
		[]chore{r.resizeChore(), hardware}, r.growChores(), []chore{r.contextChore(end)},
		r.snapshots.takes, lateDeletions,
	)
	chores = slices.DeleteFunc(chores, func(c chore) bool { return len(c.edits) == 0 })
	for i, c := range chores {
		if r.vm.HasStaleState && end == core.Running && slices.Contains(refusedWhileStale, c.op) &&
			slices.Contains(c.states, core.Running) {
			chores[i].states = []core.PowerState{core.Running}
		}
	}
	if r.restarts {
		chores = append(chores, chore{states: r.offStates()})
	}
	return chores
}

// offStates are those after which the guest boots anew.
func (r router) offStates() []core.PowerState {
	// A held VM that was stopped will be restored, not booted.
	if r.vm.Placement.Saved {
		return []core.PowerState{core.Poweroff, core.Undeployed}
	}
	return []core.PowerState{core.Poweroff, core.Undeployed, core.Hold}
}

func (r router) resizeChore() chore {
	resize := chore{op: plan.OpResize, edits: r.size, states: r.offStates(), whyOff: sizeEditor(r).whyNotLive()}
	if resize.whyOff.IsZero() {
		resize.states = append(resize.states, core.Running)
	}
	return resize
}

// hardwareChores sets the boot order apart if devices come or go. It is then written between the attaches and the
// detaches, so that it never names a device which the VM lacks.
func (r router) hardwareChores() (hardware, bootOrder chore) {
	hardware = chore{op: plan.OpUpdateHardware, states: r.offStates(), whyOff: msgHardwareNeedsBoot.With()}
	bootOrder = chore{op: plan.OpSetBootOrder, states: pluggable}
	for _, edit := range r.hardware {
		if edit.Field.Address() == bootField.Address() && r.devices.changeWhichThereAre() {
			bootOrder.edits = append(bootOrder.edits, edit)
		} else {
			hardware.edits = append(hardware.edits, edit)
		}
	}
	return hardware, bootOrder
}

func (r router) growChores() (chores []chore) {
	for _, disk := range r.disks {
		chores = append(chores, chore{
			op:      plan.OpGrowDisk,
			edits:   []plan.Edit{disk},
			states:  []core.PowerState{core.Poweroff, core.Undeployed, core.Running},
			expects: conditionsOn(r.vm.Device(disk.Field)),
		})
	}
	return chores
}

func (r router) contextChore(end core.PowerState) chore {
	update := chore{op: plan.OpUpdateContext, edits: r.context, states: storedAnywhere}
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
