package account

import (
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// CreateOwned starts the steps of a new object of a kind in which each owner can have one of a name.
// The server gives it to the caller first, so the caller must have none of that name at that moment.
func CreateOwned(s *kind.Subject, edits ...plan.Edit) {
	s.Create(edits...)
	s.CheckName(s.Ref.Name, true)
	if caller := s.Site.Caller.Name; s.Ref.Owner != caller && !s.IsNameFree(s.Ref.Name, caller) {
		s.Block(s.Origin, msgCallerHasName.With(caller))
	}
}

// NewResource gives what an object is that the caller has just created.
func NewResource(p *kind.Planning, of core.Kind) model.Resource {
	return model.Resource{Named: core.Named{ID: core.NoID}, Ownership: OfCaller(p), Settings: model.Settings{Kind: of}}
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
	s.Store(plan.OpHandOver, handOver...)
	if next := kind.EditedTo(handOver, Owner.Address()); next.Given && !s.IsNew() && s.Ref.Kind.NamesRepeat() {
		s.ClaimName(s.Ref.Name, next.Value.Reveal())
	}
	permissions := s.Diff(Permissions.Name)
	s.Store(plan.OpSetPermissions, permissions...)
	s.Rename(s.WantedName())
	needsAdmin := slices.ContainsFunc(s.Steps, NeedsAdmin)
	checkLock(s, len(s.Steps) > 0, needsAdmin)
	setLock(s)
	if len(handOver) > 0 || needsAdmin || !MayManage(s.Planning, now) {
		s.WarnUnlessAdmin()
	}
	WarnIfLockedOut(s, now)
}

// NeedsAdmin reports whether the server asks for the right ADMIN on an object that has an owner: to change who has that
// right, the object's clusters, or the address ranges of a network.
func NeedsAdmin(step plan.Step) bool {
	edit := step.Sets[0]
	adminBits := func(permissions value.Value) uint64 {
		bits, _ := strconv.ParseUint(permissions.Reveal(), 8, 9) // a new object has none yet
		return bits & 0o111
	}
	return edit.Field.Section == model.SectionClusters || edit.Field.Section == model.SectionRanges ||
		step.Op == plan.OpSetPermissions && adminBits(edit.Before) != adminBits(edit.After)
}

// WarnIfLockedOut tells of permissions that take away the caller's right to change the subject.
func WarnIfLockedOut(s *kind.Subject, now model.Ownership) {
	after := now
	after.Permissions = s.Want.Get(model.KeyPermissions).Or(value.Plain(now.Permissions)).Reveal()
	if now.LetsManage(s.Site.Caller) && !after.LetsManage(s.Site.Caller) {
		s.Warn(s.Origin, msgPermissionsLockOut.With(s.Site.Caller.Name))
	}
}

var (
	msgCallerHasName = core.DefineFinding(core.CodeConflict, "account.caller-has-name",
		"the server would first create it for %s, who has one of this name.",
		"Choose another name, or have its owner apply this.")
	msgPermissionsLockOut = core.DefineFinding(core.CodeLocksOut, "account.permissions-lock-out",
		"with these permissions, %s can no longer change it, and cannot undo this.",
		`Keep 2 in the digit that applies to you, as in "600".`)
)

// CheckRightToDelete is a Deletion.Check for an object that has an owner. A user who is no admin cannot read the ACL
// rules. So it blocks only where the permissions explain why the caller sees the object, and warns otherwise.
func CheckRightToDelete(s *kind.Subject) {
	object, hasOwner := s.Object.(interface{ Owned() model.Ownership })
	if !hasOwner || MayManage(s.Planning, object.Owned()) {
		return
	}
	if owned, caller := object.Owned(), s.Site.Caller; owned.LetsUse(caller.ID, caller.Groups) {
		s.Block(s.Origin, msgMayNotDelete.With(caller.Name, owned.Owner.Name))
	} else {
		s.WarnOfUnreadRules()
	}
}

var msgMayNotDelete = core.DefineFinding(core.CodeNotPermitted, "account.may-not-delete",
	"its permissions let %s use it, but not delete it.", "Ask its owner, %s, or an admin.")
