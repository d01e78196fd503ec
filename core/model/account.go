package model

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// The sets of users and groups.
const (
	SectionGroups core.Section = "groups"
	// A plan holds SectionAdmins as the SectionAdminOf of each user, who must join a group before becoming its admin.
	SectionAdmins  core.Section = "admins"
	SectionAdminOf core.Section = "admin_of"
)

// MemberKinds gives the kind of the members of each set.
var MemberKinds = map[core.Section]core.Kind{
	SectionDatastores:     KindDatastore,
	SectionNetworks:       KindNetwork,
	SectionGroups:         KindGroup,
	SectionAdminOf:        KindGroup,
	SectionAdmins:         KindUser,
	SectionClusters:       KindCluster,
	SectionHosts:          KindHost,
	SectionSecurityGroups: KindSecurityGroup,
}

// The fields of users and groups.
const (
	KeyAuthDriver   core.Key = "auth_driver"
	KeyPrimaryGroup core.Key = "primary_group"
	KeyEnabled      core.Key = "enabled"
	KeyMayCreate    core.Key = "may_create"
)

// User is an account, without its credentials. It is the same in every zone.
type User struct {
	core.Named
	Settings
	PrimaryGroup core.Named
	// Groups includes the primary one.
	Groups, AdminOf []core.ID
	AuthDriver      string
	Enabled         bool
	// PasswordHash is the SHA-256 of the password in hex, where the server keeps that.
	PasswordHash value.Value
}

// AcceptsPassword is false only if the user is known to have another password.
func (u *User) AcceptsPassword(password value.Value) bool {
	if u.PasswordHash.IsAbsent() || password.Reveal() == "" {
		return true
	}
	hash := sha256.Sum256([]byte(password.Reveal()))
	return u.PasswordHash.Reveal() == hex.EncodeToString(hash[:])
}

// Value implements core.Object.
func (u *User) Value(f core.Field) value.Value {
	switch {
	case f.Is(core.KeyName):
		return value.Optional(u.Name)
	case f.Is(core.KeyPassword):
		return value.Sealed()
	case f.Is(KeyAuthDriver):
		return value.Optional(u.AuthDriver)
	case f.Is(KeyPrimaryGroup):
		return value.Optional(u.PrimaryGroup.Name)
	case f.Is(KeyEnabled):
		return value.Bool(u.Enabled)
	case f.Section == SectionGroups:
		return membership(u.Groups, f.Of[0].ID)
	case f.Section == SectionAdminOf:
		return membership(u.AdminOf, f.Of[0].ID)
	}
	return u.Settings.Value(f)
}

// FieldsIn implements core.Object. Of the groups, it leaves out the primary one.
func (u *User) FieldsIn(section core.Section) []core.Field {
	if section == SectionGroups {
		others := slices.DeleteFunc(slices.Clone(u.Groups), func(id core.ID) bool { return id == u.PrimaryGroup.ID })
		return memberFields(section, others)
	}
	return u.Settings.FieldsIn(section)
}

// Group is a group of users. It is the same in every zone.
type Group struct {
	core.Named
	Settings
	Users, Admins []core.ID
	// MayCreate says that its users may create VMs, images and the like.
	// It is known only of a group that an admin has read by itself.
	MayCreate bool
	// VLANRules are records, each of which lets its users give networks some VLAN ids.
	VLANRules value.Value
}

// KeyVLANRule is the field that holds all of a group's VLAN rules.
const KeyVLANRule core.Key = "vlan_rule"

// The attributes of a VLAN rule.
const (
	KeyVLANRange     core.Key = "id"
	KeyVLANScope     core.Key = "scope"
	KeyVLANTemplates core.Key = "vntemplate"
)

// VLANRuleOf gives a rule of the server's in the one form that all rules of the same meaning have.
func VLANRuleOf(attrs value.Attrs) value.Record {
	rule := recordOf(attrs)
	rule[KeyVLANScope] = strings.ToLower(rule[KeyVLANScope])
	if rule[KeyVLANTemplates] == "-1" {
		delete(rule, KeyVLANTemplates)
	}
	return rule
}

// Value implements core.Object.
func (g *Group) Value(f core.Field) value.Value {
	switch {
	case f.Is(core.KeyName):
		return value.Optional(g.Name)
	case f.Is(KeyVLANRule):
		return g.VLANRules
	case f.Is(KeyMayCreate) && g.MayCreate:
		return value.Bool(true)
	case f.Section == SectionAdmins:
		return membership(g.Admins, f.Of[0].ID)
	}
	return g.Settings.Value(f)
}

// FieldsIn implements core.Object.
func (g *Group) FieldsIn(section core.Section) []core.Field {
	if section == SectionAdmins {
		return memberFields(section, g.Admins)
	}
	return g.Settings.FieldsIn(section)
}

// AccountKinds gives the kind of the owner for each kind of owners' quotas.
var AccountKinds = map[core.Kind]core.Kind{KindUserQuotas: KindUser, KindGroupQuotas: KindGroup}

// GroupIDs implements core.InGroups.
func (u *User) GroupIDs() []core.ID {
	if !u.Enabled {
		return nil
	}
	return u.Groups
}
