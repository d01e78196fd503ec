package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
)

var lockField = core.Field{Key: core.KeyLock}

func wantedLock(t *target) model.Lock {
	return model.Lock{Level: kind.AsWord[model.LockLevel](t.Want.Value(lockField)).Or(t.vm.Lock.Level)}
}

func isLockEased(t *target) bool { return account.IsEased(t.vm.Lock, wantedLock(t)) }

func liftLock(t *target) {
	if !isLockEased(t) {
		return
	}
	account.ChangeLock(t.Subject, t.vm.Lock, wantedLock(t))
	if t.vm.Lock.Blocks() && t.hasSchedules() {
		t.warnOfOverdue(t.vm.Schedules, msgOnceUnlocked.With())
	}
}

func setLock(t *target) {
	if wantedLock(t).Level != t.vm.Lock.Level && !isLockEased(t) {
		account.ChangeLock(t.Subject, t.vm.Lock, wantedLock(t))
	}
}

func isAboutLock(step plan.Step) bool { return step.Op == plan.OpLock || step.Op == plan.OpUnlock }

// checkLock blocks the steps that the lock would refuse, and has the others rely on there being none that does.
func checkLock(t *target) {
	if !slices.ContainsFunc(t.Steps, func(step plan.Step) bool { return !isAboutLock(step) }) {
		return
	}
	lock := t.vm.Lock
	if isLockEased(t) {
		lock.Level = wantedLock(t).Level
	} else {
		t.Steps[0].Expects = append(t.Steps[0].Expects, plan.Condition{Field: core.Field{Key: core.KeyLocked}})
	}
	// What takes an admin's rights is refused at every level, and so is the scheduler's deploy.
	if lock.Blocks() || lock.Level != model.Unlocked && (t.needsScheduler() || t.needsAdmin()) {
		t.Block(t.Origin, account.Locked(t.Subject, lock))
	}
}

var msgOnceUnlocked = core.DefineMessage("vm.once-unlocked", "as soon as the VM is unlocked")
