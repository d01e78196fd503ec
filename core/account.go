package core

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
)

// The sets of users and groups.
const (
	SectionGroups Section = "groups"
	// A plan holds SectionAdmins as the SectionAdminOf of each user: she must join a group before she can be its admin.
	SectionAdmins  Section = "admins"
	SectionAdminOf Section = "admin_of"
)

// MemberKinds gives the kind of the members of each set.
var MemberKinds = map[Section]Kind{
	SectionDatastores: KindDatastore, SectionNetworks: KindNetwork, SectionGroups: KindGroup, SectionAdminOf: KindGroup, SectionAdmins: KindUser,
}

// The fields of users and groups.
const (
	KeyPassword     Key = "password"
	KeyAuthDriver   Key = "auth_driver"
	KeyPrimaryGroup Key = "primary_group"
	KeyEnabled      Key = "enabled"
	KeyMayCreate    Key = "may_create"
)

// Creatable is what the official CLI lets a new group create, as the value of KeyMayCreate.
var Creatable = Plain("VMs, images, templates and the like")

// Bool gives a switch as a field holds it.
func Bool(on bool) Value { return Plain(strconv.FormatBool(on)) }

func membership(members []ID, id ID) Value {
	if slices.Contains(members, id) {
		return Member
	}
	return Value{}
}

// User is an account, without its credentials. It is the same in every zone.
type User struct {
	Named
	Settings
	PrimaryGroup Named
	// Groups includes the primary one.
	Groups, AdminOf []ID
	AuthDriver      string
	Enabled         bool
	// PasswordHash is the SHA-256 of the password in hex, where the server keeps that.
	PasswordHash Value
}

// AcceptsPassword is false only if the user is known to have another password.
func (u *User) AcceptsPassword(password Value) bool {
	if u.PasswordHash.IsAbsent() || password.Reveal() == "" {
		return true
	}
	hash := sha256.Sum256([]byte(password.Reveal()))
	return u.PasswordHash.Reveal() == hex.EncodeToString(hash[:])
}

// Value implements Object.
func (u *User) Value(f Field) Value {
	switch {
	case f.Is(KeyName):
		return Optional(u.Name)
	case f.Is(KeyPassword):
		return Sealed()
	case f.Is(KeyAuthDriver):
		return Optional(u.AuthDriver)
	case f.Is(KeyPrimaryGroup):
		return Optional(u.PrimaryGroup.Name)
	case f.Is(KeyEnabled):
		return Bool(u.Enabled)
	case f.Section == SectionGroups:
		return membership(u.Groups, f.Of[0].ID)
	case f.Section == SectionAdminOf:
		return membership(u.AdminOf, f.Of[0].ID)
	}
	return u.Settings.Value(f)
}

// Status implements Object.
func (u *User) Status() Status { return Status{} }

// Group is a group of users. It is the same in every zone.
type Group struct {
	Named
	Settings
	Users, Admins []ID
	// MayCreate is known only of a group that an admin has read by itself.
	MayCreate bool
}

// Value implements Object.
func (g *Group) Value(f Field) Value {
	switch {
	case f.Is(KeyName):
		return Optional(g.Name)
	case f.Is(KeyMayCreate) && g.MayCreate:
		return Creatable
	case f.Section == SectionAdmins:
		return membership(g.Admins, f.Of[0].ID)
	}
	return g.Settings.Value(f)
}

// Status implements Object.
func (g *Group) Status() Status { return Status{} }

// UserIntent is what is wanted of one user, who is created if she is missing and has a password or a driver.
type UserIntent struct {
	Existence
	Password     Wish[Value]
	AuthDriver   Wish[string]
	PrimaryGroup Wish[string]
	Groups       SetIntent
	Enabled      Wish[bool]
	Tags         AttrWishes
}

// GroupIntent is what is wanted of one group, which is created if it is missing.
type GroupIntent struct {
	Existence
	Admins SetIntent
	Tags   AttrWishes
}
