package one

import (
	"context"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

var clusters = tagged[*model.Cluster]{model.KindCluster, "cluster", "CLUSTER", decodeCluster}

func init() {
	own := clusters.calls()
	own.write = writeCluster
	own.holdings = membersOfCluster
	kinds[model.KindCluster] = own
}

func decodeCluster(n *node, settings model.Settings) *model.Cluster {
	members := map[core.Section][]core.ID{
		model.SectionDatastores: n.ids("DATASTORES"),
		model.SectionNetworks:   n.ids("VNETS"),
	}
	return &model.Cluster{Named: n.named(), Settings: settings, Members: members}
}

var memberCalls = map[plan.Op]map[core.Section]string{
	plan.OpAddMember: {
		model.SectionDatastores: "one.cluster.adddatastore",
		model.SectionNetworks:   "one.cluster.addvnet",
	},
	plan.OpRemoveMember: {
		model.SectionDatastores: "one.cluster.deldatastore",
		model.SectionNetworks:   "one.cluster.delvnet",
	},
}

func writeCluster(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	switch field := step.Sets[0].Field; step.Op {
	case plan.OpCreate:
		return z.write(ctx, "one.cluster.allocate", target.Name)
	case plan.OpAddMember, plan.OpRemoveMember:
		return z.write(ctx, memberCalls[step.Op][field.Section], int(target.ID), int(field.Of[0].ID))
	}
	return core.NoID, errUsual
}

func membersOfCluster(ctx context.Context, z zone, holder core.Ref) (refs []core.Ref, err error) {
	cloud := core.NewSnapshot(*z.site)
	err = z.Observe(ctx, core.NeedLists(model.KindHost, model.KindCluster, model.KindDatastore, model.KindNetwork),
		cloud)
	for _, host := range model.Hosts.All(cloud) {
		if host.Cluster.ID == holder.ID {
			refs = append(refs, z.site.RefTo(model.KindHost, host.Named))
		}
	}
	if cluster, status := model.Clusters.Get(cloud, holder.ID); status == core.Seen {
		for section, members := range core.Sorted(cluster.Members) {
			for _, member := range members {
				refs = append(refs, cloud.RefTo(model.MemberKinds[section], member))
			}
		}
	}
	return refs, err
}
