package vm

import (
	"cmp"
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
	allow := func(key core.Key, isAllowed bool) {
		if isAllowed {
			set(key, value.Bool(true))
		}
	}
	if timeout := u.timeout(); timeout > 0 {
		set(keyTimeout, value.Plain(timeout.String()))
	}
	allow(core.KeyAllowStopping, u.Consent.Stopping || u.Change.Restarts())
	allow(core.KeyAllowStarting, u.Consent.Starting || !u.IsObserved() && u.Change.Starts())
	// A guest that was restarted with the new context has read it, and must read the old one too.
	allow(keyRestart, u.Change.Restarts())
	// A new owner would bring their own group.
	if block.Get(core.KeyOwner).Given && !block.Get(model.KeyGroup).Given {
		set(model.KeyGroup, value.Plain(u.vm.Group.Name))
	}
	if u.IsObserved() {
		return []plan.Block{block}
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
	case u.vm.State == model.Failed, u.vm.State == model.Unknown:
		u.Warn(u.Origin, msgFailedSince.With(u.vm.ServerState, u.vm.ID))
	case u.vm.State == model.Transient:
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
		if edit.Field.Is(model.KeyHost) && u.movedLive() && u.vm.State != model.Running {
			u.Warn(u.Origin, msgStaysOnHost.With(u.vm.State, u.vm.Host()))
			continue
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
	if u.IsObserved() {
		return u.observedStateBack(first)
	}
	left := u.Run.MayHaveLeft(u.Change)
	isSetSince := u.Later.Since(u.Run, u.Change, core.StateField) != ""
	switch {
	case len(left) > 0 && now == first && isSetSince && !u.Change.Restarts():
		u.Warn(u.Origin, u.SetSince(core.StateField))
	case len(left) == 0, now == first, first == model.Pending && left[0] == model.Pending && now != model.Hold:
	case !slices.Contains(left, now):
		u.Warn(u.Origin, u.ChangedSince(core.StateField, left[0].Value(), now.Value()))
	case isSetSince:
		u.Warn(u.Origin, u.SetSince(core.StateField))
	case first == model.Pending && now == model.Hold:
		return model.Pending
	case first == model.Pending, first == model.Hold && (now != model.Pending || u.vm.Placement.Starts > 0):
		u.Warn(u.Origin, msgCannotGoBack.With(now, first))
	case now == model.Pending && first != model.Hold:
		u.Warn(u.Origin, msgStaysPending.With(first))
	default:
		return first
	}
	return ""
}

// observedStateBack is stateBack where it is not known how the VM has got into its state.
func (u undoing) observedStateBack(first core.PowerState) core.PowerState {
	isDesired := func(state core.PowerState) bool { return slices.Contains(core.DesiredStates(), state) }
	if first == "" || first != model.Hold && isDesired(first) && isDesired(cmp.Or(u.vm.Resting, u.vm.State)) {
		return first
	}
	u.Warn(u.Origin, u.Unwritable(core.StateField))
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
