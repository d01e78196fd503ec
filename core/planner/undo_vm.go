package planner

import (
	"slices"
	"time"

	"oneplan/core"
)

// vmIntents gives what takes a VM back, or nothing if it is to be left alone.
func (u *undoJob) vmIntents(vm *core.VM, consent Consent) []core.VMIntent {
	var timeout core.Duration
	for _, step := range u.change.Steps {
		if step.Op != core.OpWaitForGuest {
			timeout = max(timeout, step.Timeout)
		}
	}
	onlyTags := len(u.change.Steps) == 1 && u.change.Steps[0].Op == core.OpUpdateTags
	switch {
	case vm.Lock.Blocks():
		u.warn(u.origin, problemf(core.CodeLeftOut, "it has been locked since.").fix("When it is unlocked, undo again."))
		return nil
	case onlyTags:
	case vm.State == core.Failed, vm.State == core.Unknown:
		u.warn(u.origin, problemf(core.CodeLeftOut, "it is in %s.", vm.ServerState).fix("Use onevm recover, and undo again."))
		return nil
	case vm.State == core.Transient:
		u.awaitRest(vm, time.Duration(timeout))
		return nil
	}
	intent := core.VMIntent{
		Existence: u.existence(), ID: core.Want(vm.ID, u.origin), State: u.stateBack(vm), Timeout: core.Want(time.Duration(timeout), u.origin),
		AllowStopping: core.Want(consent.Stopping || u.change.Restarts(), u.origin),
		AllowStarting: core.Want(consent.Starting || u.change.Starts(), u.origin),
		// A guest that was restarted with the new context has read it, and must read the old one too.
		RestartOnChange: core.Want(u.change.Restarts(), u.origin),
		Context:         core.AttrWishes{}, Tags: core.AttrWishes{}, Hardware: map[core.Section]core.AttrWishes{},
	}
	intent.SetWaitFor(u.change.WaitFor, u.origin)
	// Unless the run changed it, the group stays, whatever becomes of the owner.
	intent.Group = core.Want(vm.Group.Name, u.origin)
	for _, edit := range u.revertible(vm) {
		if edit.Field.Is(core.KeyHost) && u.movedLive() && vm.State != core.Running {
			u.warn(u.origin, problemf(core.CodeChangedSince, "it was moved while it ran, and is %s now, so it stays on %s.", vm.State, vm.Host()))
			continue
		}
		u.wishEditBack(&intent, edit)
	}
	// The run's wait for READY may have relied on the keys that are taken back.
	if intent.Context["REPORT_READY"].Given || intent.Context["TOKEN"].Given {
		intent.WaitReady = core.Wish[bool]{}
	}
	if slices.ContainsFunc(u.change.Steps, u.endedGuest) {
		u.note(problemf(core.CodeIrreversible, "the run shut the guest down, and what was in its memory cannot come back."))
	}
	return []core.VMIntent{intent}
}

// movedLive reports whether the run migrated a VM that was running, and left its state alone.
func (u *undoJob) movedLive() bool {
	isLiveMigration := func(step core.Step) bool { return step.Op == core.OpMigrate && step.IsLive() }
	return slices.ContainsFunc(u.change.Steps, isLiveMigration) && u.firstState() == ""
}

// endedGuest reports whether a step shut down a guest that had been there before the run.
func (u *undoJob) endedGuest(step core.Step) bool {
	from, to, _ := step.Transition()
	return move{from: from, to: to}.shutsDown() && u.run.WasSent(step) && u.run.Results[step.ID].Status != core.StepFailed && u.firstState().HoldsMemory()
}

func (u *undoJob) firstState() core.VMState {
	for _, step := range u.change.Steps {
		if from, _, moves := step.Transition(); moves {
			return from
		}
	}
	return ""
}

func (u *undoJob) stateBack(vm *core.VM) core.Wish[core.VMState] {
	first, left := u.firstState(), u.run.MayHaveLeft(u.change)
	switch {
	case len(left) > 0 && vm.State == first && u.later.Since(u.run, u.change, core.Field{Key: core.KeyState}) != "" && !u.change.Restarts():
		u.warn(u.origin, u.setSince(core.Field{Key: core.KeyState}))
	case len(left) == 0, vm.State == first, first == core.Pending && left[0] == core.Pending && vm.State != core.Hold:
	case !slices.Contains(left, vm.State):
		u.warn(u.origin, u.changedSince(core.Field{Key: core.KeyState}, left[0].Value(), vm.State.Value()))
	case u.later.Since(u.run, u.change, core.Field{Key: core.KeyState}) != "":
		u.warn(u.origin, u.setSince(core.Field{Key: core.KeyState}))
	case first == core.Pending && vm.State == core.Hold:
		return core.Want(core.Pending, u.origin)
	case first == core.Pending, first == core.Hold && (vm.State != core.Pending || vm.Placement.Starts > 0):
		u.warn(u.origin, problemf(core.CodeIrreversible, "the VM stays %s: once it has run, it cannot go back to %s.", vm.State, first))
	case vm.State == core.Pending && first != core.Hold:
		u.warn(u.origin, problemf(core.CodeIrreversible, "the VM stays pending: it can only go back to %s by booting, and it has no host.", first))
	default:
		return core.Want(first, u.origin)
	}
	return core.Wish[core.VMState]{}
}

func (u *undoJob) wishEditBack(intent *core.VMIntent, edit core.Edit) {
	switch field, n, wish := edit.Field, number(edit.Before.Reveal()), core.Want(edit.Before, u.origin); {
	case field.Is(core.KeyCPU):
		intent.CPU = core.Want(core.CPU(n), u.origin)
	case field.Is(core.KeyVCPU):
		intent.VCPU = core.Want(max(int(n), 1), u.origin)
	case field.Is(core.KeyOwner):
		intent.Owner = wishBack[string](u, edit)
	case field.Is(core.KeyGroup):
		intent.Group = wishBack[string](u, edit)
	case field.Is(core.KeyHost):
		intent.Host = wishBack[string](u, edit)
	case field.Is(core.KeyMemory):
		intent.Memory = core.Want(core.MB(n), u.origin)
	case field.Section == core.SectionContext:
		intent.Context[field.Key] = wish
	case field.Section == core.SectionTags:
		intent.Tags[field.Key] = wish
	case intent.Hardware[field.Section] == nil:
		intent.Hardware[field.Section] = core.AttrWishes{field.Key: wish}
	default:
		intent.Hardware[field.Section][field.Key] = wish
	}
}
