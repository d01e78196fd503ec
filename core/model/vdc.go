package model

import (
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// SectionHosts is the set of a VDC's hosts.
const SectionHosts core.Section = "hosts"

// VDCSections are the sets of what a VDC grants.
var VDCSections = []core.Section{SectionClusters, SectionHosts, SectionNetworks, SectionDatastores}

// DefaultVDC is the one that the server puts every new group into.
const DefaultVDC core.ID = 0

// AllOf gives the field that says whether a VDC grants every object of a set's kind.
func AllOf(section core.Section) core.Field { return core.Field{Key: "all_" + core.Key(section)} }

// SetOfAll is the reverse of AllOf.
func SetOfAll(field core.Field) (core.Section, bool) {
	section, isAll := strings.CutPrefix(string(field.Key), "all_")
	return core.Section(section), isAll && field.Section == ""
}

// VDC lets groups use hosts, networks and datastores. It is the same in every zone; this has what it grants in one.
type VDC struct {
	core.Named
	Settings
	Zone core.ID
	// Members holds its groups too.
	Members map[core.Section][]core.ID
	HasAll  map[core.Section]bool
}

// Value implements core.Object.
func (v *VDC) Value(f core.Field) value.Value {
	section, isAll := SetOfAll(f)
	switch {
	case f.Is(core.KeyName):
		return value.Optional(v.Name)
	case isAll:
		return value.Bool(v.HasAll[section])
	case len(f.Of) > 0:
		return membership(v.Members[f.Section], f.Of[0].StandIn().ID)
	}
	return v.Settings.Value(f)
}

// FieldsIn implements core.Object.
func (v *VDC) FieldsIn(section core.Section) []core.Field {
	return append(memberFields(section, v.Members[section]), v.Settings.FieldsIn(section)...)
}

// After gives the VDC as a change leaves it.
func (v *VDC) After(change plan.Change) *VDC {
	after := &VDC{
		Named:   change.Object.StandIn(),
		Zone:    v.Zone,
		Members: map[core.Section][]core.ID{},
		HasAll:  map[core.Section]bool{},
	}
	maps.Copy(after.HasAll, v.HasAll)
	for _, edit := range change.Net() {
		if section, isAll := SetOfAll(edit.Field); isAll {
			after.HasAll[section] = edit.After.IsTrue()
		}
	}
	for _, section := range append([]core.Section{SectionGroups}, VDCSections...) {
		if !after.HasAll[section] {
			after.Members[section] = MembersAfter(v.Members[section], section, change)
		}
	}
	return after
}

// Makes reports whether a grant is among its Grants.
func (v *VDC) Makes(grant Grant) bool {
	if grant.Who.Sign != SignGroup || !slices.Contains(v.Members[SectionGroups], grant.Who.ID) {
		return false
	}
	return slices.Contains(v.grantsTo(grant.Who.ID), grant)
}

// Grants gives the ACL rules that a server with the stock settings makes for the VDC.
func (v *VDC) Grants() (grants []Grant) {
	for _, group := range v.Members[SectionGroups] {
		grants = append(grants, v.grantsTo(group)...)
	}
	return grants
}

func (v *VDC) grantsTo(group core.ID) (grants []Grant) {
	grant := func(resource, rights string, own core.Section) {
		var scopes []Scope
		for sign, section := range core.Sorted(map[string]core.Section{SignOne: own, SignCluster: SectionClusters}) {
			if v.HasAll[section] {
				scopes = append(scopes, Everything)
			}
			for _, id := range v.Members[section] {
				scopes = append(scopes, Scope{sign, id})
			}
		}
		for _, which := range scopes {
			grants = append(grants, Grant{
				Who:       Scope{SignGroup, group},
				Resources: resource,
				Which:     which,
				Rights:    rights,
				Zone:      Scope{SignOne, v.Zone},
			})
		}
	}
	grant("HOST", "MANAGE", SectionHosts)
	grant("NET", "USE", SectionNetworks)
	grant("DATASTORE", "USE", SectionDatastores)
	return grants
}
