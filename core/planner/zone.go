package planner

import (
	"maps"
	"slices"

	"oneplan/core"
)

// inZone gives the planner of a zone, which adds to the same plan. It is nil while the zone is unread, or if it cannot be.
func (s *subject) inZone(id core.ID) *planner {
	if id == s.site.Zone {
		return s.planner
	}
	name := s.site.ZoneName(id)
	switch snapshot, failure := s.cloud.Zones[id], s.cloud.Unreachable[id]; {
	case !slices.ContainsFunc(s.site.ReachableZones(), func(zone core.Zone) bool { return zone.ID == id }):
		s.block(s.origin, problemf(core.CodeZoneUnreachable, "zone %s has to be read, and no endpoint is given for it.", name).
			fix("Pass --zone-endpoint %s=URL, or put that in ONEPLAN_ZONES.", name))
	case failure != nil:
		s.block(s.origin, problemf(core.CodeZoneUnreachable, "%v.", failure).fix("Check the endpoint that is given for it, and that its oned runs."))
	case snapshot == nil:
		s.needs.Zones[id] = core.NewNeeds()
	case s.otherZones[id] == nil:
		s.otherZones[id] = newPlanner(snapshot)
		s.otherZones[id].draft = s.draft
	}
	return s.otherZones[id]
}

// allNeeds gives what this zone lacks, with what the others do.
func (p *planner) allNeeds() core.Needs {
	for id, other := range p.otherZones {
		if !other.needs.NothingToRead() {
			p.needs.Zones[id] = other.needs
		}
	}
	return p.needs
}

// zonedQuotas is a quota block, for one of its zones.
type zonedQuotas struct {
	core.QuotaIntent
	zone core.Named
}

// byZone repeats each block for each of its zones. The name of a zone is empty where the block gives none.
func (p *planner) byZone(intents []core.QuotaIntent) (all []zonedQuotas) {
	ids := map[string]core.ID{}
	for _, zone := range p.site.Zones {
		ids[zone.Name] = zone.ID
	}
	for _, intent := range intents {
		if len(intent.Zones) == 0 {
			all = append(all, zonedQuotas{intent, core.Named{ID: p.site.Zone}})
		}
		for _, nameOrID := range intent.Zones {
			if nameOrID.Name == "" {
				nameOrID.Name = p.site.ZoneName(nameOrID.ID)
			}
			if id, known := ids[nameOrID.Name]; known {
				all = append(all, zonedQuotas{intent, core.Named{ID: id, Name: nameOrID.Name}})
				continue
			}
			names := slices.Sorted(maps.Keys(ids))
			p.wholePlan(nameOrID.Origin).block(nameOrID.Origin, problemf(core.CodeNotFound, "there is no zone %q.", nameOrID.Name).
				fix("%s", core.DidYouMean(nameOrID.Name, names, "This cloud has "+core.List(names, "and")+".")))
		}
	}
	return all
}
