package account

import (
	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// CreateOwned starts the steps of a new object of a kind in which each owner can have one of a name.
// The server gives it to the caller first, so the caller must have none of that name at that moment.
func CreateOwned(s *kind.Subject, edits ...core.Edit) {
	s.Create(edits...)
	s.CheckName(s.Ref.Name, true)
	callers := core.Ref{Zone: s.Ref.Zone, Kind: s.Ref.Kind, ID: core.NoID, Name: s.Ref.Name, Owner: s.Site.Caller.Name}
	if s.Ref != callers && (kind.FindNew(s.Cloud, callers) != nil || s.Planned(callers).Last != 0) {
		s.Block(s.Origin, msgCallerHasName.With(s.Site.Caller.Name))
	}
	if earlier, isMade := s.Made(s.Ref.Kind, s.Ref.Name); isMade {
		s.After = append(s.After, s.Planned(earlier).Last)
	}
}

// UpdateOwned is a Rules.Update for a kind whose objects have a model.Ownership. It changes the owner and the
// permissions last, because the caller may lose the right to make the other changes.
func UpdateOwned(s *kind.Subject) {
	now := s.Object.(interface{ Owned() model.Ownership }).Owned()
	s.WriteAll(Owner.Name, OwningGroup.Name, Permissions.Name)
	owner := kind.AsWord[string](s.Want.Get(core.KeyOwner))
	group := kind.AsWord[string](s.Want.Get(model.KeyGroup))
	handOver := ResolveHolders(s, now, owner, group, s.IsNew()).Edits(now)
	s.Store(core.OpHandOver, handOver...)
	permissions := s.Diff(Permissions.Name)
	s.Store(core.OpSetPermissions, permissions...)
	if len(handOver) > 0 || !MayManage(s.Planning, now) {
		s.WarnUnlessAdmin()
	}
	WarnIfLockedOut(s, now)
}

// WarnIfLockedOut tells of permissions that take away the caller's right to change the subject.
func WarnIfLockedOut(s *kind.Subject, now model.Ownership) {
	after := now
	after.Permissions = s.Want.Get(model.KeyPermissions).Or(core.Plain(now.Permissions)).Reveal()
	if now.LetsManage(s.Site.Caller) && !after.LetsManage(s.Site.Caller) {
		s.Warn(s.Origin, msgPermissionsLockOut.With(s.Site.Caller.Name))
	}
}

var (
	msgCallerHasName = core.DefineProblem(core.CodeConflict, "account.caller-has-name",
		"the server would first create it for %s, who has one of this name.",
		"Choose another name, or have its owner apply this.")
	msgPermissionsLockOut = core.DefineProblem(core.CodeLocksOut, "account.permissions-lock-out",
		"with these permissions, %s can no longer change it, and cannot undo this.",
		`Keep 2 in the digit that applies to you, as in "600".`)
)
