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

// NewResource gives what an object is that the caller has just created.
func NewResource(p *kind.Planning) model.Resource {
	return model.Resource{Named: core.Named{ID: core.NoID}, Ownership: OfCaller(p)}
}

// AccessForm gives the form for an object's name and ownership, and for more fields.
func AccessForm(more ...string) kind.EditForm {
	return kind.EditForm{
		Name:    "access",
		Key:     "o",
		Label:   "Name, access",
		Heading: "Name and access",
		Stages:  "the name, the owner and the permissions",
		Fields:  append([]string{kind.NewName.Name, Owner.Name, OwningGroup.Name, Permissions.Name}, more...),
		Advice:  "Permissions are three digits, as in 640.",
	}
}

// Columns gives those that a list of owned objects starts with, and then more.
func Columns(more ...kind.Column) []kind.Column {
	return append([]kind.Column{
		kind.IDColumn(1), kind.NameColumn,
		kind.FieldColumn("OWNER", core.KeyOwner, 2),
		kind.FieldColumn("GROUP", model.KeyGroup, 6),
		kind.FieldColumn("PERMISSIONS", model.KeyPermissions, 7),
	}, more...)
}

// UpdateOwned is a Rules.Update for a kind whose objects have a model.Ownership. It changes the owner and the
// permissions last, because the caller may lose the right to make the other changes.
func UpdateOwned(s *kind.Subject) {
	UpdateOwnedBy(s, func() { WriteOwn(s) })
}

// WriteOwn is Subject.WriteAll without the fields that UpdateOwnedBy sees to.
func WriteOwn(s *kind.Subject, except ...string) {
	s.WriteAll(append(except, Owner.Name, OwningGroup.Name, Permissions.Name, Lock.Name)...)
}

// UpdateOwnedBy is UpdateOwned with a function that adds the kind's own steps.
func UpdateOwnedBy(s *kind.Subject, writeOwn func()) {
	now := s.Object.(interface{ Owned() model.Ownership }).Owned()
	LiftLock(s)
	writeOwn()

	owner := kind.AsWord[string](s.Want.Get(core.KeyOwner))
	group := kind.AsWord[string](s.Want.Get(model.KeyGroup))
	handOver := ResolveHolders(s, now, owner, group, s.IsNew()).Edits(now)
	s.Store(core.OpHandOver, handOver...)
	permissions := s.Diff(Permissions.Name)
	s.Store(core.OpSetPermissions, permissions...)
	s.Rename(s.WantedName())
	checkLock(s, len(s.Steps) > 0)
	setLock(s)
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
