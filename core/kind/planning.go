package kind

import (
	"reflect"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
)

// Planning is the making of one plan, as seen from one zone.
type Planning struct {
	*Draft
	*Reader
	Kinds Catalog
	// Older holds the changes of the plan that is being checked again. It is nil while a plan is made.
	Older []plan.Change

	otherZones map[core.ID]*Planning
	shared     map[reflect.Type]any
}

// NewPlanning begins a plan.
func NewPlanning(kinds Catalog, cloud *core.Snapshot) *Planning {
	return newPlanning(kinds, cloud, newDraft(&cloud.Site))
}

func newPlanning(kinds Catalog, cloud *core.Snapshot, draft *Draft) *Planning {
	return &Planning{
		Draft:      draft,
		Reader:     NewReader(cloud),
		Kinds:      kinds,
		otherZones: map[core.ID]*Planning{},
		shared:     map[reflect.Type]any{},
	}
}

// Shared gives the one T of this planning, in which the rules of kinds keep what they tell each other.
// create makes it when it is first asked for.
func Shared[T any](p *Planning, create func(*Planning) T) T {
	key := reflect.TypeFor[T]()
	if p.shared[key] == nil {
		p.shared[key] = create(p)
	}
	return p.shared[key].(T)
}

// About gives the subject for an object.
func (p *Planning) About(kind core.Kind, named core.Named, origin core.Origin) *Subject {
	return &Subject{Planning: p, Def: p.Kinds.Of(kind), Ref: p.Site.RefTo(kind, named), Origin: origin}
}

// WholePlan is the subject of findings that belong to no object, and so cannot be left out with one.
func (p *Planning) WholePlan(origin core.Origin) *Subject {
	return &Subject{Planning: p, Origin: origin}
}

// InZone gives the planning of a zone, which adds to the same plan. It is nil while the zone is unread,
// or if it cannot be read.
func (s *Subject) InZone(id core.ID) *Planning {
	if id == s.Site.Zone {
		return s.Planning
	}
	name := s.Site.ZoneName(id)
	switch {
	case !slices.ContainsFunc(s.Site.ReachableZones(), func(zone core.Zone) bool { return zone.ID == id }):
		s.Block(s.Origin, msgNoZoneEndpoint.With(name, name))
	case s.Cloud.Unreachable[id] != nil:
		s.Block(s.Origin, msgZoneUnreachable.With(s.Cloud.Unreachable[id]))
	case s.Cloud.Zones[id] == nil:
		s.Needs.Zones[id] = core.NewNeeds()
	case s.otherZones[id] == nil:
		s.otherZones[id] = newPlanning(s.Kinds, s.Cloud.Zones[id], s.Draft)
	}
	return s.otherZones[id]
}

// AllNeeds gives what this zone lacks, with what the others do.
func (p *Planning) AllNeeds() core.Needs {
	for id, other := range p.otherZones {
		if !other.Needs.NothingToRead() {
			p.Needs.Zones[id] = other.Needs
		}
	}
	return p.Needs
}

// Close puts the findings in their last form.
func (p *Planning) Close() {
	p.attachFindings()
	p.tellOfLeftOut(p.Cloud.LeftOut)
}

var (
	msgNoZoneEndpoint = core.DefineFinding(core.CodeZoneUnreachable, "kind.no-zone-endpoint",
		"zone %s has to be read, and no endpoint is given for it.",
		"Pass --zone-endpoint %s=URL, or put that in ONEPLAN_ZONES.")
	msgZoneUnreachable = core.DefineFinding(core.CodeZoneUnreachable, "kind.zone-unreachable",
		"%s.",
		"Check the endpoint that is given for it, and that its oned runs.")
)
