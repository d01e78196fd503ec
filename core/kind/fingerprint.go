package kind

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"oneplan/core"
	"oneplan/core/plan"
)

// The server gives the id of a part that is gone to the next one. So a request that is planned later than it was made
// carries a fingerprint of each part that it names by id.

// Fingerprint tells the part that a field names by id from any other part that may get that id. It is "" if the field
// names no part by id, or if the object lacks that part.
func (d *Def) Fingerprint(object core.Object, field core.Field) string {
	if len(field.Of) == 0 || field.Of[0].ID == core.NoID {
		return ""
	}
	part, _ := d.Field(field).Type.(Part)
	if part.Identity == nil {
		return ""
	}
	values := part.Identity(object, field)
	if values == nil {
		return ""
	}
	const length = 8
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", values))
	return hex.EncodeToString(sum[:length])
}

// CheckFingerprints blocks the settings whose part has been replaced since they were asked for.
func (s *Subject) CheckFingerprints() {
	for _, wish := range s.Want.all {
		if wish.Fingerprint == "" {
			continue
		}
		if now := s.Def.Fingerprint(s.Object, wish.Field); now != "" && now != wish.Fingerprint {
			part := wish.Field.Part()
			s.Block(wish.origin, msgPartReplaced.With(part.Of[0].Kind.Noun(), part.Of[0].ID))
			return
		}
	}
}

// settingPlace is a setting of one block of a request.
type settingPlace struct {
	kind   core.Kind
	origin core.Origin
	object core.Named
	field  core.Address
}

func placeOf(block plan.Block, setting plan.Setting) settingPlace {
	object := core.Unresolved(block.Name)
	if block.Chosen != nil {
		object = core.Named{ID: *block.Chosen}
	}
	return settingPlace{block.Kind, block.Origin, object, setting.Field.Address()}
}

// addFingerprints gives the settings of a request the fingerprints of the parts as this planning has found them.
func (p *Planning) addFingerprints(request plan.Request) {
	found := map[settingPlace]string{}
	for _, s := range p.subjects {
		for _, block := range s.blocks {
			for _, setting := range block.Settings {
				fingerprint := s.Def.Fingerprint(s.Object, setting.Field)
				if fingerprint != "" && !block.IsFleet() && s.Planned(s.Ref).Last != 0 && s.Ref.ID != core.NoID {
					found[placeOf(block, setting)] = fingerprint
				}
			}
		}
	}
	if len(found) == 0 {
		return
	}
	for _, block := range request.Blocks {
		for i, setting := range block.Settings {
			if setting.Fingerprint == "" {
				block.Settings[i].Fingerprint = found[placeOf(block, setting)]
			}
		}
	}
}

var msgPartReplaced = core.DefineFinding(core.CodeChangedSince, "kind.part-replaced",
	"the %s that had the id %s when this was asked for is gone, and another one has that id now.",
	"Look at the object again, and then ask for the change anew.")
