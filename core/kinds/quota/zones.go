package quota

import (
	"cmp"
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

// zonedBlock is a block, for one of its zones. The zone has no name where the block gives none.
type zonedBlock struct {
	plan.Block
	zone core.Named
}

// byZone repeats each block for each of its zones.
func byZone(p *kind.Planning, blocks []plan.Block) (all []zonedBlock) {
	ids := map[string]core.ID{}
	for _, zone := range p.Site.Zones {
		ids[zone.Name] = zone.ID
	}
	for _, block := range blocks {
		namesZones := false
		for _, setting := range block.Settings {
			if setting.Field.Section != sectionZones {
				continue
			}
			namesZones = true
			zone := setting.Field.Of[0]
			name := cmp.Or(zone.Name, p.Site.ZoneName(zone.ID))
			if id, known := ids[name]; known {
				all = append(all, zonedBlock{block, core.Named{ID: id, Name: name}})
				continue
			}
			names := slices.Sorted(maps.Keys(ids))
			origin := block.OriginOf(setting)
			p.WholePlan(origin).Block(origin, msgNoSuchZone.With(name).
				Fix(core.DidYouMean(name, names, msgKnownZones.With(core.List(names, "and")))))
		}
		if !namesZones {
			all = append(all, zonedBlock{block, core.Named{ID: p.Site.Zone}})
		}
	}
	return all
}

var (
	msgNoSuchZone = core.DefineFinding(core.CodeNotFound, "quota.no-such-zone",
		"there is no zone %q.",
		"")
	msgKnownZones = core.DefineMessage("quota.known-zones", "This cloud has %s.")
)
