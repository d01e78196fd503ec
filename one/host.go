package one

import (
	"context"
	"fmt"
	"maps"

	"oneplan/core"
)

// The numbers of a host's STATE.
const (
	hostInit     = 0
	hostError    = 3
	hostDisabled = 4
	hostOffline  = 8
)

func decodeHost(n *node, settings core.Settings) *core.Host {
	share := n.at("HOST_SHARE")
	host := &core.Host{
		Named: n.named(), Settings: settings, Setting: core.Enabled, VMs: n.ids("VMS"),
		Cluster:  core.Named{ID: n.id("CLUSTER_ID"), Name: n.text("CLUSTER")},
		IMDriver: n.text("IM_MAD"), VMDriver: n.text("VM_MAD"),
		CPU:    core.Capacity{Total: share.number("TOTAL_CPU"), Max: share.number("MAX_CPU"), Used: share.number("CPU_USAGE")},
		Memory: core.Capacity{Total: share.number("TOTAL_MEM"), Max: share.number("MAX_MEM"), Used: share.number("MEM_USAGE")},
	}
	disks := share.at("DATASTORES")
	host.Disk = diskCapacity(disks.number("MAX_DISK"), disks.number("FREE_DISK"))
	host.LocalDisks = map[core.ID]core.Capacity{}
	for local := range disks.children("DS") {
		host.LocalDisks[local.id("ID")] = diskCapacity(local.number("TOTAL_MB"), local.number("FREE_MB"))
	}
	host.Figures = share.attrs()
	for _, more := range []*node{share.at("DATASTORES"), n.at("MONITORING", "CAPACITY"), n.at("MONITORING", "SYSTEM")} {
		maps.Copy(host.Figures, more.attrs())
	}
	switch int(n.id("STATE")) {
	case hostInit:
		host.Monitor = core.Status{Phase: core.Queued, State: "INIT"}
	case hostError:
		host.Monitor = core.Status{Phase: core.Broken, State: "ERROR", Error: n.text("TEMPLATE", "ERROR")}
	case hostDisabled:
		host.Setting = core.Disabled
	case hostOffline:
		host.Setting = core.Offline
	}
	return host
}

func diskCapacity(total, free float64) core.Capacity {
	return core.Capacity{Total: total, Max: total, Used: total - free}
}

func decodeCluster(n *node, settings core.Settings) *core.Cluster {
	return &core.Cluster{Named: n.named(), Settings: settings, Members: map[core.Section][]core.ID{
		core.SectionDatastores: n.ids("DATASTORES"), core.SectionNetworks: n.ids("VNETS"),
	}}
}

var (
	hosts    = settingsKind[*core.Host]{core.KindHost, decodeHost}
	clusters = settingsKind[*core.Cluster]{core.KindCluster, decodeCluster}
)

// statusCodes are the parameters of one.host.status. They are not the STATE numbers.
var statusCodes = map[core.HostStatus]int{core.Enabled: 0, core.Disabled: 1, core.Offline: 2}

var memberCalls = map[core.Op]map[core.Section]string{
	core.OpAddMember:    {core.SectionDatastores: "one.cluster.adddatastore", core.SectionNetworks: "one.cluster.addvnet"},
	core.OpRemoveMember: {core.SectionDatastores: "one.cluster.deldatastore", core.SectionNetworks: "one.cluster.delvnet"},
}

// writeHostOrCluster moves hosts with addhost only: delhost ignores which cluster it is given.
func (c *Client) writeHostOrCluster(ctx context.Context, target core.Ref, step core.Step) (core.ID, error) {
	id, first := int(target.ID), step.Sets[0]
	switch step.Op {
	case core.OpCreate:
		if target.Kind == core.KindCluster {
			return c.write(ctx, "one.cluster.allocate", target.Name)
		}
		return c.write(ctx, "one.host.allocate", target.Name, step.Edit(core.KeyIMDriver).After.Reveal(), step.Edit(core.KeyVMDriver).After.Reveal(),
			int(step.Edit(core.KeyCluster).Names.ID))
	case core.OpSetStatus:
		return c.write(ctx, "one.host.status", id, statusCodes[core.HostStatus(first.After.Reveal())])
	case core.OpMove:
		return c.write(ctx, "one.cluster.addhost", int(first.Names.ID), id)
	case core.OpAddMember, core.OpRemoveMember:
		return c.write(ctx, memberCalls[step.Op][first.Field.Section], id, int(first.Field.Of[0].ID))
	}
	return core.NoID, fmt.Errorf("cannot %s a %s", step.Op, target.Kind)
}
