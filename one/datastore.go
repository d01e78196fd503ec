package one

import (
	"context"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

var datastores = tagged[*model.Datastore]{model.KindDatastore, "datastore", "DATASTORE", decodeDatastore}

func init() {
	own := datastores.calls()
	own.write = writeDatastore
	own.holdings = heldByDatastore
	kinds[model.KindDatastore] = own
}

func decodeDatastore(n *node, settings model.Settings) *model.Datastore {
	return &model.Datastore{
		Resource: n.resource(settings),
		Type:     wordFor(model.DatastoreTypes, n.id("TYPE")),
		Enabled:  n.id("STATE") == 0,
		Clusters: n.ids("CLUSTERS"),
		Images:   n.ids("IMAGES"),
		Room:     diskCapacity(n.number("TOTAL_MB"), n.number("FREE_MB")),
	}
}

func writeDatastore(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	switch first := step.Sets[0]; step.Op {
	case plan.OpCreate:
		const defaultCluster = -1
		return z.write(ctx, "one.datastore.allocate", datastoreTemplate(step.Sets), defaultCluster)
	case plan.OpUpdate:
		return z.write(ctx, "one.datastore.update", id, datastoreTemplate(step.Sets), mergeTemplate)
	case plan.OpSetStatus:
		return z.write(ctx, "one.datastore.enable", id, first.After.IsTrue())
	case plan.OpAddMember, plan.OpRemoveMember:
		return z.write(ctx, memberCalls[step.Op][model.SectionDatastores], int(first.Field.Of[0].ID), id)
	}
	return core.NoID, errUsual
}

func datastoreTemplate(edits []plan.Edit) string {
	var t template
	for _, edit := range edits {
		if edit.Field.Is(model.KeyType) {
			t.value("TYPE", strings.ToUpper(edit.After.Reveal())+"_DS")
		} else {
			t.merge(model.KindDatastore, []plan.Edit{edit})
		}
	}
	return t.String()
}

// heldByDatastore gives the VMs that have their disks there. The server would delete it from under those.
func heldByDatastore(ctx context.Context, z zone, holder core.Ref) (held []core.Ref, err error) {
	err = z.each(ctx, func(n *node) {
		var vm model.VM
		if decodeState(&vm, n); vm.Placement.Datastore == holder.ID {
			held = append(held, z.site.RefTo(model.KindVM, n.named()))
		}
	}, "one.vmpool.info", allVisible, noBound, noBound, notDone)
	return held, err
}
