package model

import (
	"slices"

	"oneplan/core"
	"oneplan/core/value"
)

// The fields of an Ownership, beside core.KeyOwner.
const (
	KeyGroup       core.Key = "group"
	KeyPermissions core.Key = "permissions"
)

// Ownership is whose an object is, and who may use it.
type Ownership struct {
	Owner, Group core.Named
	// Permissions has one digit each for owner, group and others: 4 for use, 2 for manage and 1 for admin.
	Permissions string
}

// Value gives one of the three fields. It is false for any other.
func (o Ownership) Value(f core.Field) (value.Value, bool) {
	switch {
	case f.Is(core.KeyOwner):
		return value.Optional(o.Owner.Name), true
	case f.Is(KeyGroup):
		return value.Optional(o.Group.Name), true
	case f.Is(KeyPermissions):
		return value.Optional(o.Permissions), true
	}
	return value.Value{}, false
}

// NamedIn implements core.Referrer.
func (o Ownership) NamedIn(f core.Field) (core.Named, bool) {
	if f.Is(KeyGroup) {
		return o.Group, true
	}
	return o.Owner, f.Is(core.KeyOwner)
}

// Owned gives the Ownership of any type that embeds one.
func (o Ownership) Owned() Ownership { return o }

// LetsUse reports whether the permissions let a user who is in those groups use the object.
func (o Ownership) LetsUse(user core.ID, groups []core.ID) bool {
	const use = 4
	return o.lets(use, user, groups)
}

func (o Ownership) lets(right rune, user core.ID, groups []core.ID) bool {
	applies := []bool{o.Owner.ID == user, slices.Contains(groups, o.Group.ID), true}
	for i, digit := range o.Permissions {
		if applies[i] && (digit-'0')&right != 0 {
			return true
		}
	}
	return false
}

// LetsManage reports whether the permissions let the caller change the object. An ACL rule may allow it besides.
func (o Ownership) LetsManage(caller core.Caller) bool {
	const manage = 2
	return caller.IsAdmin() || o.lets(manage, caller.ID, caller.Groups)
}

// IsOnlyUsedBy is for core.OnlyUses. An object of one of the caller's groups may be theirs to administer.
func (o Ownership) IsOnlyUsedBy(caller core.Caller) bool {
	return !o.LetsManage(caller) && !slices.Contains(caller.Groups, o.Group.ID)
}
