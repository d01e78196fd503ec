package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

var lockField = core.Field{Key: core.KeyLock}

// locker plans a VM's lock. It is lifted first and set last, and only when that is asked for.
type locker struct{ *target }

// edit gives the change of the lock, and whether there is one.
func (l locker) edit() (core.Edit, bool) {
	wish := l.Want.Value(lockField)
	edit := core.Edit{Field: lockField, Before: l.vm.Value(lockField), After: wish.Value}
	return edit, wish.Given && !edit.Before.Equal(edit.After)
}

// isEased reports whether the lock that is wanted lets through changes which the present one refuses.
func (l locker) isEased() bool {
	edit, changes := l.edit()
	wanted := model.Lock{Level: model.LockLevel(edit.After.Reveal())}
	return changes && (wanted.Level == model.Unlocked || l.vm.Lock.Blocks() && !wanted.Blocks())
}

func (l locker) lift() {
	if !l.isEased() {
		return
	}
	l.change()
	if l.vm.Lock.Blocks() && l.hasSchedules() {
		l.warnOfOverdue(l.vm.Schedules, msgOnceUnlocked.With())
	}
}

func (l locker) set() {
	if _, changes := l.edit(); changes && !l.isEased() {
		l.change()
	}
}

func (l locker) change() {
	edit, _ := l.edit()
	if edit.After.IsAbsent() {
		l.Store(core.OpUnlock, edit)
	} else {
		l.Store(core.OpLock, edit)
	}
	if caller := l.Site.Caller; !edit.Before.IsAbsent() && l.vm.Lock.Owner != caller.ID && !caller.IsAdmin() {
		holder := lockHolder(l.Reader, l.vm)
		l.Block(l.Want.Value(lockField).Origin, msgOthersLock.With(holder, holder))
	}
}

func isAboutLock(step core.Step) bool { return step.Op == core.OpLock || step.Op == core.OpUnlock }

// check blocks the steps that the lock would refuse, and has the others rely on there being none that does.
func (l locker) check() {
	if !slices.ContainsFunc(l.Steps, func(step core.Step) bool { return !isAboutLock(step) }) {
		return
	}
	lock := l.vm.Lock
	if l.isEased() {
		lock.Level = model.LockLevel(l.Steps[0].Sets[0].After.Reveal())
	} else {
		l.Steps[0].Expects = append(l.Steps[0].Expects, core.Condition{Field: core.Field{Key: core.KeyLocked}})
	}

	// What takes an admin's rights is refused at every level, and so is the scheduler's deploy.
	if lock.Blocks() || lock.Level != model.Unlocked && (l.needsScheduler() || l.needsAdmin()) {
		l.Block(l.Origin, msgLocked.With(lock.Level, lockHolder(l.Reader, l.vm), l.vm.ID))
	}
}

func lockHolder(r *kind.Reader, vm *model.VM) string {
	switch vm.Lock.Owner {
	case vm.Owner.ID:
		return vm.Owner.Name
	case core.AdminID:
		return "oneadmin"
	default:
		if user, status := kind.Get(r, model.QuotasOf(model.KindUserQuotas), vm.Lock.Owner); status == core.Seen {
			return user.Name
		}
		return "user " + vm.Lock.Owner.String()
	}
}

var (
	msgOnceUnlocked = core.DefineMessage("vm.once-unlocked", "as soon as the VM is unlocked")
	msgOthersLock   = core.DefineProblem(core.CodeLocked, "vm.others-lock",
		"the VM was locked by %s, and only that user or an admin can change the lock.", "Ask %s.")
	msgLocked = core.DefineProblem(core.CodeLocked, "vm.locked", "the VM is locked at level %s by %s.",
		"If the lock may go, give lock = null, or run onetui set vm %d lock=null.")
)
