package vm

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// undoing takes back the change of one VM.
type undoing struct {
	*kind.Undo
	vm *model.VM
}

func undo(base *kind.Undo) []plan.Block {
	u := undoing{base, base.Object.(*model.VM)}
	if !u.isPossibleNow() {
		return nil
	}
	state := u.stateBack()
	parts := u.undoParts()
	block := u.BlockFor(u.edits(parts))
	block.Settings = append(block.Settings, parts.settings...)
	set := func(key core.Key, value value.Value) { block.Set(core.Field{Key: key}, value) }
	if state != "" {
		set(core.KeyState, state.Value())
	}
	set(keyTimeout, value.Plain(u.timeout().String()))
	set(core.KeyAllowStopping, value.Bool(u.Consent.Stopping || u.Change.Restarts()))
	set(core.KeyAllowStarting, value.Bool(u.Consent.Starting || u.Change.Starts()))
	// A guest that was restarted with the new context has read it, and must read the old one too.
	set(keyRestart, value.Bool(u.Change.Restarts()))
	// Unless the run changed it, the group stays, whatever becomes of the owner.
	if !block.Get(model.KeyGroup).Given {
		set(model.KeyGroup, value.Plain(u.vm.Group.Name))
	}
	u.keepWaits(&block)
	u.revertIfAsked(&block)
	if slices.ContainsFunc(u.Change.Steps, u.endedGuest) {
		u.Note(msgMemoryIsLost.With())
	}
	return []plan.Block{block}
}

func (u undoing) timeout() (longest value.Duration) {
	for _, step := range u.Change.Steps {
		if step.Guest == nil {
			longest = max(longest, step.Timeout)
		}
	}
	return longest
}

func (u undoing) isPossibleNow() bool {
	dependsOnState := slices.ContainsFunc(u.Change.Steps, func(step plan.Step) bool {
		return step.Await != plan.AwaitStored
	})
	isOwnLock := kind.EditedTo(u.Change.Net(), lockField).Value.Equal(u.vm.Value(lockField))
	switch {
	case u.vm.Lock.Blocks() && !isOwnLock:
		u.Warn(u.Origin, msgLockedSince.With())
	case !dependsOnState:
		return true
	case u.vm.State == core.Failed, u.vm.State == core.Unknown:
		u.Warn(u.Origin, msgFailedSince.With(u.vm.ServerState, u.vm.ID))
	case u.vm.State == core.Transient:
		awaitRest(u.Subject, u.vm, time.Duration(u.timeout()))
	default:
		return true
	}
	return false
}

func (u undoing) edits(parts *partsUndo) (edits []plan.Edit) {
	for _, edit := range u.RevertibleIn(parts.plain) {
		if edit.Field.Address() == bootField.Address() && !parts.hasAllOf(edit.Before) {
			u.Warn(u.Origin, msgBootOrderStays.With(edit.Before))
			continue
		}
		if edit.Field.Is(model.KeyHost) && u.movedLive() && u.vm.State != core.Running {
			u.Warn(u.Origin, msgStaysOnHost.With(u.vm.State, u.vm.Host()))
			continue
		}
		if edit.Field.Is(model.KeyVCPU) && edit.Before.IsAbsent() {
			edit.Before = value.Plain("1")
		}
		edits = append(edits, edit)
	}
	return edits
}

// keepWaits has the undo wait for the guest as the run did.
func (u undoing) keepWaits(block *plan.Block) {
	waits := u.Change.WaitFor
	if waits == nil {
		return
	}
	// The run's wait for READY may have relied on the keys that are taken back.
	silences := slices.ContainsFunc(block.Settings, func(s plan.Setting) bool { return isNeededForReady(s.Field) })
	if waits.Ready != nil && !silences {
		block.Set(waitField(keyReady), value.Bool(*waits.Ready))
	}
	for key, value := range core.Sorted(valuesOf(waits.Checks)) {
		block.Set(waitField(key), value)
	}
	if waits.StableFor != nil {
		block.Set(waitField(keyStableFor), value.Plain(waits.StableFor.String()))
	}
	if waits.Delay != nil {
		block.Set(waitField(keyDelay), value.Plain(waits.Delay.String()))
	}
	if waits.Timeout != nil {
		block.Set(waitField(keyTimeout), value.Plain(waits.Timeout.String()))
	}
}

// movedLive reports whether the run migrated a VM that was running, and left its state alone.
func (u undoing) movedLive() bool {
	isLiveMigration := func(step plan.Step) bool { return step.Op == model.OpMigrate && step.IsLive() }
	return slices.ContainsFunc(u.Change.Steps, isLiveMigration) && u.firstState() == ""
}

// endedGuest reports whether a step shut down a guest that had been there before the run.
func (u undoing) endedGuest(step plan.Step) bool {
	return step.ShutsDownGuest() && u.Run.WasSent(step) && u.Run.Results[step.ID].Status != history.StepFailed &&
		u.firstState().HoldsMemory()
}

func (u undoing) firstState() core.PowerState {
	for _, step := range u.Change.Steps {
		if from, _, moves := step.Transition(); moves {
			return from
		}
	}
	return ""
}

// stateBack gives the state to go back to, or "" if the VM is to stay as it is.
func (u undoing) stateBack() core.PowerState {
	now := u.vm.State
	first := u.firstState()
	left := u.Run.MayHaveLeft(u.Change)
	isSetSince := u.Later.Since(u.Run, u.Change, core.StateField) != ""
	switch {
	case len(left) > 0 && now == first && isSetSince && !u.Change.Restarts():
		u.Warn(u.Origin, u.SetSince(core.StateField))
	case len(left) == 0, now == first, first == core.Pending && left[0] == core.Pending && now != core.Hold:
	case !slices.Contains(left, now):
		u.Warn(u.Origin, u.ChangedSince(core.StateField, left[0].Value(), now.Value()))
	case isSetSince:
		u.Warn(u.Origin, u.SetSince(core.StateField))
	case first == core.Pending && now == core.Hold:
		return core.Pending
	case first == core.Pending, first == core.Hold && (now != core.Pending || u.vm.Placement.Starts > 0):
		u.Warn(u.Origin, msgCannotGoBack.With(now, first))
	case now == core.Pending && first != core.Hold:
		u.Warn(u.Origin, msgStaysPending.With(first))
	default:
		return first
	}
	return ""
}

func diskCannotShrink(_ *kind.Undo, edit plan.Edit) *core.FindingText {
	return msgDiskStays.With(edit.Field.Of[0].Name, value.UnitMB.Show(edit.After))
}

func filesCannotReturn(u *kind.Undo, edit plan.Edit) *core.FindingText {
	if edit.Field.Key == model.KeyFiles {
		return u.Unwritable(edit.Field)
	}
	return nil
}

var (
	msgMemoryIsLost = core.DefineFinding(core.CodeIrreversible, "vm.memory-is-lost",
		"the run shut the guest down, and what was in its memory cannot come back.",
		"")
	msgLockedSince = core.DefineFinding(core.CodeLeftOut, "vm.locked-since",
		"it has been locked since.",
		"When it is unlocked, undo again.")
	msgFailedSince = core.DefineFinding(core.CodeLeftOut, "vm.failed-since",
		"it is in %s.",
		"Run onetui do recover %s, and undo again.")
	msgStaysOnHost = core.DefineFinding(core.CodeChangedSince, "vm.stays-on-host",
		"it was moved while it ran, and is %s now, so it stays on %s.",
		"")
	msgCannotGoBack = core.DefineFinding(core.CodeIrreversible, "vm.cannot-go-back",
		"the VM stays %s: once it has run, it cannot go back to %s.",
		"")
	msgStaysPending = core.DefineFinding(core.CodeIrreversible, "vm.stays-pending",
		"the VM stays pending: it can only go back to %s by booting, and it has no host.",
		"")
	msgBootOrderStays = core.DefineFinding(core.CodeIrreversible, "vm.boot-order-stays",
		"os.boot does not go back to %q: one of those devices is gone, or comes back with another id.", "")
	msgDiskStays = core.DefineFinding(core.CodeIrreversible, "vm.disk-stays",
		"disk %s stays at %s: a disk cannot shrink.",
		"")
)
