package model

import (
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Affinity says that VMs belong on one host, or on different ones, in the words of spec files.
type Affinity string

// The affinities.
const (
	Indifferent Affinity = "none"
	Together    Affinity = "affined"
	Apart       Affinity = "anti_affined"
)

// SectionRoles holds a record under the name of each role of a VM group.
const SectionRoles core.Section = "roles"

// The values of a role, the field of the rules between roles, and the roles of one such rule.
const (
	KeyPolicy  core.Key = "policy"
	KeyOnlyOn  core.Key = "host_affined"
	KeyNeverOn core.Key = "host_anti_affined"
	KeyBetween core.Key = "between"
	KeyRoles   core.Key = "roles"
)

// Role is some VMs of a VM group, with their rules among themselves and about hosts.
type Role struct {
	core.Named
	Policy          Affinity
	OnlyOn, NeverOn []core.ID
	VMs             []core.ID
	// Extra holds the keys that mean nothing to the server.
	Extra value.Attrs
}

// RoleKeys are those that the server itself reads or writes.
var RoleKeys = []string{"ID", "VMS", "NAME", "POLICY", "HOST_AFFINED", "HOST_ANTI_AFFINED"}

// ExtraOfRole gives the keys that are none of RoleKeys.
func ExtraOfRole(all value.Attrs) value.Attrs {
	extra := maps.Clone(all)
	maps.DeleteFunc(extra, func(key, _ string) bool { return slices.Contains(RoleKeys, key) })
	return extra
}

// Record gives the values that a spec can state.
func (r Role) Record() value.Record {
	attrs := value.Attrs{
		"NAME":             r.Name,
		"POLICY":           string(r.Policy),
		string(KeyOnlyOn):  JoinIDs(r.OnlyOn),
		string(KeyNeverOn): JoinIDs(r.NeverOn),
	}
	maps.Copy(attrs, r.Extra)
	return recordOf(attrs)
}

// VMGroup holds rules for placing VMs.
type VMGroup struct {
	Resource
	Roles []Role
	// Between holds a record for each set of roles that have an affinity towards each other.
	Between value.Value
}

// Role gives the role of that name.
func (g *VMGroup) Role(name string) (Role, bool) {
	if at := slices.IndexFunc(g.Roles, func(role Role) bool { return role.Name == name }); at >= 0 {
		return g.Roles[at], true
	}
	return Role{}, false
}

// VMs gives its members.
func (g *VMGroup) VMs() (ids []core.ID) {
	for _, role := range g.Roles {
		ids = append(ids, role.VMs...)
	}
	return ids
}

// AffinityBetween gives that of two roles towards each other.
func (g *VMGroup) AffinityBetween(one, other string) Affinity {
	for _, rule := range g.Between.Records() {
		if roles := strings.Split(rule[KeyRoles], ","); slices.Contains(roles, one) && slices.Contains(roles, other) {
			return Affinity(rule[KeyPolicy])
		}
	}
	return Indifferent
}

// Value implements core.Object.
func (g *VMGroup) Value(f core.Field) value.Value {
	if role, has := g.Role(string(f.Key)); has && f.Section == SectionRoles {
		return role.Record().Value()
	}
	if f.Is(KeyBetween) {
		return g.Between
	}
	return g.Resource.Value(f)
}

// FieldsIn implements core.Object.
func (g *VMGroup) FieldsIn(section core.Section) (fields []core.Field) {
	if section != SectionRoles {
		return g.Settings.FieldsIn(section)
	}
	for _, role := range g.Roles {
		fields = append(fields, core.Field{Section: section, Key: core.Key(role.Name)})
	}
	return fields
}

// After gives the group as a change leaves it.
func (g *VMGroup) After(change plan.Change) *VMGroup {
	after := &VMGroup{Resource: g.Resource.After(change), Roles: slices.Clone(g.Roles), Between: g.Between}
	for _, edit := range change.Net() {
		if edit.Field.Is(KeyBetween) {
			after.Between = edit.After
		}
		if edit.Field.Section != SectionRoles {
			continue
		}
		role, _ := g.Role(string(edit.Field.Key))
		after.Roles = slices.DeleteFunc(after.Roles, func(other Role) bool { return other.Name == role.Name })
		if record := edit.After.Record(); record != nil {
			role.Name = string(edit.Field.Key)
			role.Policy = Affinity(record[KeyPolicy])
			role.OnlyOn = IDsIn(record[KeyOnlyOn])
			role.NeverOn = IDsIn(record[KeyNeverOn])
			role.Extra = ExtraOfRole(AttrsOf(record))
			after.Roles = append(after.Roles, role)
		}
	}
	return after
}
