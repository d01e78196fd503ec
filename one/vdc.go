package one

import (
	"context"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// everyObject stands in a VDC for all objects of a kind.
const everyObject core.ID = -10

// grantedNames gives the server's word for what each set of a VDC grants.
var grantedNames = map[core.Section]string{
	model.SectionClusters:   "cluster",
	model.SectionHosts:      "host",
	model.SectionNetworks:   "vnet",
	model.SectionDatastores: "datastore",
}

func init() {
	kinds[model.KindVDC] = calls{
		name:  "vdc",
		write: writeVDC,
		read: func(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
			return object(ctx, z.Client, z.decodeVDC, "one.vdc.info", int(id))
		},
		list: func(ctx context.Context, z zone) ([]core.Identified, error) {
			return identified(listOf(ctx, z.Client, z.decodeVDC, "one.vdcpool.info"))
		},
	}
}

func (z zone) decodeVDC(n *node) *model.VDC {
	vdc := &model.VDC{
		Named:    n.named(),
		Settings: n.settingsOf(model.KindVDC),
		Zone:     z.site.Zone,
		Members:  map[core.Section][]core.ID{model.SectionGroups: n.ids("GROUPS")},
		HasAll:   map[core.Section]bool{},
	}
	for section, name := range grantedNames {
		element := strings.ToUpper(name)
		for granted := range n.at(element + "S").children(element) {
			switch id := granted.id(element + "_ID"); {
			case granted.id("ZONE_ID") != vdc.Zone:
			case id == everyObject:
				vdc.HasAll[section] = true
			default:
				vdc.Members[section] = append(vdc.Members[section], id)
			}
		}
	}
	return vdc
}

func writeVDC(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	first := step.Sets[0]
	method := "one.vdc.del"
	if step.Op == plan.OpAddMember || first.After.IsTrue() {
		method = "one.vdc.add"
	}
	switch section := first.Field.Section; {
	case step.Op == plan.OpCreate:
		const noCluster = -1
		return z.write(ctx, "one.vdc.allocate", mergeOf(target.Kind, step.Sets), noCluster)
	case step.Op == model.OpGrantAll:
		section, _ = model.SetOfAll(first.Field)
		return z.write(ctx, method+grantedNames[section], id, int(z.site.Zone), int(everyObject))
	case section == model.SectionGroups:
		return z.write(ctx, method+"group", id, int(first.Field.Of[0].ID))
	case grantedNames[section] != "":
		return z.write(ctx, method+grantedNames[section], id, int(z.site.Zone), int(first.Field.Of[0].ID))
	}
	return core.NoID, errUsual
}
