package one

import (
	"context"
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// The numbers of a host's STATE.
const (
	hostInit     = 0
	hostError    = 3
	hostDisabled = 4
	hostOffline  = 8
)

var hosts = tagged[*model.Host]{model.KindHost, "host", "HOST", decodeHost}

func init() {
	own := hosts.calls()
	own.write = writeHost
	own.holdings = vmsOnHost
	kinds[model.KindHost] = own
	kinds[model.KindDrain] = calls{name: own.name, read: readDrain, write: writeHost}
}

func decodeHost(n *node, settings model.Settings) *model.Host {
	share := n.at("HOST_SHARE")
	host := &model.Host{
		Named:    n.named(),
		Settings: settings,
		Setting:  model.Enabled,
		VMs:      n.ids("VMS"),
		Cluster:  core.Named{ID: n.id("CLUSTER_ID"), Name: n.text("CLUSTER")},
		IMDriver: n.text("IM_MAD"),
		VMDriver: n.text("VM_MAD"),
		CPU: model.Capacity{
			Total: share.number("TOTAL_CPU"),
			Max:   share.number("MAX_CPU"),
			Used:  share.number("CPU_USAGE"),
		},
		Memory: model.Capacity{
			Total: share.number("TOTAL_MEM"),
			Max:   share.number("MAX_MEM"),
			Used:  share.number("MEM_USAGE"),
		},
	}
	disks := share.at("DATASTORES")
	host.Disk = diskCapacity(disks.number("MAX_DISK"), disks.number("FREE_DISK"))
	host.LocalDisks = map[core.ID]model.Capacity{}
	for local := range disks.children("DS") {
		host.LocalDisks[local.id("ID")] = diskCapacity(local.number("TOTAL_MB"), local.number("FREE_MB"))
	}
	host.Figures = share.attrs()
	for _, more := range []*node{disks, n.at("MONITORING", "CAPACITY"), n.at("MONITORING", "SYSTEM")} {
		maps.Copy(host.Figures, more.attrs())
	}
	switch int(n.id("STATE")) {
	case hostInit:
		host.Monitor = core.Status{Phase: core.Queued, State: "INIT"}
	case hostError:
		host.Monitor = core.Status{Phase: core.Broken, State: "ERROR", Error: n.text("TEMPLATE", "ERROR")}
	case hostDisabled:
		host.Setting = model.Disabled
	case hostOffline:
		host.Setting = model.Offline
	}
	return host
}

func diskCapacity(total, free float64) model.Capacity {
	return model.Capacity{Total: total, Max: total, Used: total - free}
}

// statusCodes are the parameters of one.host.status. They are not the STATE numbers.
var statusCodes = map[model.HostStatus]int{model.Enabled: 0, model.Disabled: 1, model.Offline: 2}

// writeHost moves hosts with addhost only: delhost ignores which cluster it is given.
func writeHost(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	switch first := step.Sets[0]; step.Op {
	case plan.OpCreate:
		return z.write(ctx, "one.host.allocate", target.Name, step.Edit(model.KeyIMDriver).After.Reveal(),
			step.Edit(model.KeyVMDriver).After.Reveal(),
			int(step.Edit(model.KeyCluster).Names.ID))
	case plan.OpSetStatus:
		return z.write(ctx, "one.host.status", int(target.ID), statusCodes[model.HostStatus(first.After.Reveal())])
	case plan.OpRename:
		defer z.hostNames.forget()
		return z.writeUsual(ctx, "one.host.", target, step)
	case model.OpMove:
		return z.write(ctx, "one.cluster.addhost", int(first.Names.ID), int(target.ID))
	}
	return core.NoID, errUsual
}

func readDrain(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
	host, err := hosts.read(ctx, z, id)
	if err != nil {
		return nil, err
	}
	vms, err := z.readVMsInBatches(ctx, host.VMs)
	// The host lists a VM for a moment after it has left.
	return &model.Drain{
		Host: host,
		VMs:  slices.DeleteFunc(vms, func(vm *model.VM) bool { return vm.Host() != host.Name }),
	}, err
}

// vmsOnHost goes by the host's own list, as the server does when it is asked to delete the host.
func vmsOnHost(ctx context.Context, z zone, holder core.Ref) ([]core.Ref, error) {
	host, err := hosts.read(ctx, z, holder.ID)
	if err != nil {
		return nil, err
	}
	return z.refsToVMs(ctx, host.VMs)
}
