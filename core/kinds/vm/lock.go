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

// locker plans a VM's lock. It is lifted first and set last, and only when that is asked for.
type locker struct{ *target }

func (l locker) wanted() model.Lock {
	return model.Lock{Level: kind.AsWord[model.LockLevel](l.Want.Value(lockField)).Or(l.vm.Lock.Level)}
}

func (l locker) isEased() bool { return account.IsEased(l.vm.Lock, l.wanted()) }

func (l locker) lift() {
	if !l.isEased() {
		return
	}
	account.ChangeLock(l.Subject, l.vm.Lock, l.wanted())
	if l.vm.Lock.Blocks() && l.hasSchedules() {
		l.warnOfOverdue(l.vm.Schedules, msgOnceUnlocked.With())
	}
}

func (l locker) set() {
	if l.wanted().Level != l.vm.Lock.Level && !l.isEased() {
		account.ChangeLock(l.Subject, l.vm.Lock, l.wanted())
	}
}

func isAboutLock(step plan.Step) bool { return step.Op == plan.OpLock || step.Op == plan.OpUnlock }

// check blocks the steps that the lock would refuse, and has the others rely on there being none that does.
func (l locker) check() {
	if !slices.ContainsFunc(l.Steps, func(step plan.Step) bool { return !isAboutLock(step) }) {
		return
	}
	lock := l.vm.Lock
	if l.isEased() {
		lock.Level = l.wanted().Level
	} else {
		l.Steps[0].Expects = append(l.Steps[0].Expects, plan.Condition{Field: core.Field{Key: core.KeyLocked}})
	}
	// What takes an admin's rights is refused at every level, and so is the scheduler's deploy.
	if lock.Blocks() || lock.Level != model.Unlocked && (l.needsScheduler() || l.needsAdmin()) {
		l.Block(l.Origin, account.Locked(l.Subject, lock))
	}
}

var msgOnceUnlocked = core.DefineMessage("vm.once-unlocked", "as soon as the VM is unlocked")
