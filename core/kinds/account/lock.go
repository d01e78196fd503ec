package account

import (
	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// Lock is the field of an object's lock.
var Lock = kind.Field{
	Name:  string(core.KeyLock),
	Type:  kind.OrNull(kind.OneOf(model.LockUse, model.LockManage, model.LockAdmin)),
	Write: kind.Ops(plan.OpLock, plan.OpUnlock),
	Doc:   "Makes the server refuse changes. It is set last, and null lifts it first.",
}

// locks gives the subject's lock now, and as it is wanted.
func locks(s *kind.Subject) (now, wanted model.Lock) {
	if object, hasLock := s.Object.(interface{ Locked() model.Lock }); hasLock {
		now = object.Locked()
	}
	wanted.Level = kind.AsWord[model.LockLevel](s.Want.Get(core.KeyLock)).Or(now.Level)
	return now, wanted
}

// IsEased reports whether a lock that is wanted lets through changes which the present one refuses.
func IsEased(now, wanted model.Lock) bool {
	return now.Level != wanted.Level && (wanted.Level == model.Unlocked || now.Blocks() && !wanted.Blocks())
}

// LiftLock adds the step that eases the subject's lock, if that is asked for.
func LiftLock(s *kind.Subject) {
	if now, wanted := locks(s); IsEased(now, wanted) {
		ChangeLock(s, now, wanted)
	}
}

func setLock(s *kind.Subject) {
	if now, wanted := locks(s); now.Level != wanted.Level && !IsEased(now, wanted) {
		ChangeLock(s, now, wanted)
	}
}

// ChangeLock adds the step from one lock to another.
func ChangeLock(s *kind.Subject, now, wanted model.Lock) {
	op := plan.OpLock
	if wanted.Level == model.Unlocked {
		op = plan.OpUnlock
	}
	s.Store(op, kind.WordEdit(core.KeyLock, now.Level, wanted.Level))
	if caller := s.Site.Caller; now.Level != model.Unlocked && now.Owner != caller.ID && !caller.IsAdmin() {
		holder := holderOf(s, now)
		s.Block(s.Want.Get(core.KeyLock).Origin, msgOthersLock.With(s.Ref.Kind.Noun(), holder, holder))
	}
}

// checkLock blocks changes that the lock refuses. One at the level admin refuses only what needs that right.
func checkLock(s *kind.Subject, isChanged, needsAdmin bool) {
	now, wanted := locks(s)
	during := now
	if IsEased(now, wanted) {
		during = wanted
	}
	if isChanged && during.Blocks() || needsAdmin && during.Level != model.Unlocked {
		s.Block(s.Origin, Locked(s, now))
	}
}

// UnlockForDeletion is a Deletion.Before for an object that can be locked.
func UnlockForDeletion(s *kind.Subject) {
	LiftLock(s)
	checkLock(s, true, false)
}

// CheckUsable blocks the use of another object whose lock refuses that, as the source of a copy or a reservation.
func CheckUsable(s *kind.Subject, of core.Kind, source *model.Resource) {
	if source.Lock.Level == model.LockUse {
		s.Block(s.Origin, msgSourceLocked.With(of.Noun(), source.Name))
	}
}

// Locked gives the problem of a subject whose lock refuses its steps.
func Locked(s *kind.Subject, lock model.Lock) *core.FindingText {
	return msgLocked.With(s.Ref.Kind.Noun(), lock.Level, holderOf(s, lock), s.Ref.Kind, s.Ref.ID)
}

func holderOf(s *kind.Subject, lock model.Lock) string {
	return LockHolder(s.Reader, s.Object.(interface{ Owned() model.Ownership }).Owned().Owner, lock)
}

// LockHolder names the user who has set a lock on an object of that owner.
func LockHolder(r *kind.Reader, owner core.Named, lock model.Lock) string {
	switch lock.Owner {
	case owner.ID:
		return owner.Name
	case core.AdminID:
		return "oneadmin"
	default:
		if user, status := kind.Get(r, model.QuotasOf(model.KindUserQuotas), lock.Owner); status == core.Seen {
			return user.Name
		}
		return "user " + lock.Owner.String()
	}
}

var (
	msgOthersLock = core.DefineFinding(core.CodeLocked, "account.others-lock",
		"the %s was locked by %s, and only that user or an admin can change the lock.", "Ask %s.")
	msgSourceLocked = core.DefineFinding(core.CodeLocked, "account.source-locked",
		"the %s %s is locked at level use, so nothing can be made from it.",
		"Give it lock = null, and lock it with a later plan.")
	msgLocked = core.DefineFinding(core.CodeLocked, "account.locked", "the %s is locked at level %s by %s.",
		"If the lock may go, give lock = null, or run onetui set %s %d lock=null.")
)
