// Package capacity counts what VMs take: quotas, hosts' room and free addresses, in the order of a plan's steps.
// All its answers are as of the plan so far.
package capacity

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Platform tells how hosts and clusters are once the changes so far are made.
type Platform struct{ p *kind.Planning }

// PlatformOf gives the platform of a planning.
func PlatformOf(p *kind.Planning) Platform { return Platform{p} }

func (f Platform) planned(host *model.Host) *kind.Planned {
	return f.p.Planned(f.p.Site.RefTo(model.KindHost, host.Named))
}

// NewStatus gives the status that the plan sets a host to, or "".
func (f Platform) NewStatus(host *model.Host) model.HostStatus {
	return kind.AsWord[model.HostStatus](f.planned(host).Value(core.Field{Key: model.KeyStatus})).Value
}

// Status gives a host's status.
func (f Platform) Status(host *model.Host) model.HostStatus {
	return cmp.Or(f.NewStatus(host), host.Setting)
}

// ClusterOf gives the cluster that a host is in.
func (f Platform) ClusterOf(host *model.Host) core.Ref {
	if moved := f.planned(host).Names(model.KeyCluster); moved != nil {
		return *moved
	}
	return f.p.Site.RefTo(model.KindCluster, host.Cluster)
}

// IsIn reports whether a VM counts for a cluster.
func (f Platform) IsIn(vm *model.VM, cluster core.Ref) bool {
	if vm.State == model.Done || vm.Placement.Host == core.NoID {
		return false
	}
	host, status := kind.Get(f.p.Reader, model.Hosts, vm.Placement.Host)
	if status != core.Seen {
		return vm.Placement.Cluster == cluster.ID
	}
	now := f.ClusterOf(host)
	return now.ID == cluster.ID && now.CreatedBy == cluster.CreatedBy
}

// Resource is CPU or memory, as a host books it.
type Resource struct {
	// Size is the VM's field, and Reserved the host's.
	Size, Reserved core.Key
	Unit           value.Unit
}

// The resources of a host.
var (
	CPU       = Resource{model.KeyCPU, model.KeyReservedCPU, value.UnitHundredths}
	Memory    = Resource{model.KeyMemory, model.KeyReservedMemory, value.UnitKB}
	Resources = []Resource{CPU, Memory}
)

// On gives how much of the resource a host has now.
func (r Resource) On(host *model.Host) model.Capacity {
	if r == CPU {
		return host.CPU
	}
	return host.Memory
}

// TakenBy gives how much of the resource a VM of that size takes.
func (r Resource) TakenBy(size Size) float64 {
	if r == CPU {
		return value.CPU(size[model.KeyCPU]).Hundredths()
	}
	return size[model.KeyMemory] * 1024
}

// RoomOn gives how much of a resource a host offers.
func (f Platform) RoomOn(host *model.Host, resource Resource) float64 {
	field := core.Field{Key: resource.Reserved}
	cluster := f.ClusterOf(host)
	own := f.planned(host).Value(field)
	inherited := f.p.Planned(cluster).Value(field)
	now := resource.On(host)
	switch {
	case f.Status(host) == model.Offline:
		return 0
	case !own.Given && !inherited.Given && f.planned(host).Names(model.KeyCluster) == nil:
		return now.Max
	}
	reserved := own.Or(host.Value(field))
	if reserved.IsAbsent() {
		reserved = inherited.Value
	}
	if reserved.IsAbsent() && !inherited.Given && cluster.CreatedBy == 0 {
		if stored, status := kind.Get(f.p.Reader, model.Clusters, cluster.ID); status == core.Seen {
			reserved = stored.Value(field)
		}
	}
	return now.Total - Reserved(reserved, now.Total)
}

// Reserved gives how much of a total a reservation takes.
func Reserved(reservation value.Value, total float64) float64 {
	text, isShare := strings.CutSuffix(reservation.Reveal(), "%")
	if isShare {
		return core.ParseNumber(text) * total / 100
	}
	return core.ParseNumber(text)
}

// Steps gives the last step of each change so far to a host or a cluster.
func (f Platform) Steps() (last []core.StepID) {
	for _, change := range f.p.ChangesOf(model.KindCluster, model.KindHost, model.KindDrain) {
		last = append(last, change.Last())
	}
	return last
}

// ChangesMembers reports whether the plan adds a datastore or a network to a cluster, or takes one out.
func (f Platform) ChangesMembers() bool {
	changesMember := func(step plan.Step) bool { return step.Op == plan.OpAddMember || step.Op == plan.OpRemoveMember }
	return slices.ContainsFunc(f.p.ChangesOf(model.KindCluster), func(change plan.Change) bool {
		return slices.ContainsFunc(change.Steps, changesMember)
	})
}

// Lacking names the networks and datastores of a VM that a cluster does not have.
func (f Platform) Lacking(vm *model.VM, cluster core.Ref) (names []string) {
	stored, status := model.Clusters.Get(f.p.Cloud, cluster.ID)
	need := func(section core.Section, text string) {
		id := core.ID(core.ParseNumber(text))
		if text == "" || id == core.NoID {
			return
		}
		memberKind := model.MemberKinds[section]
		field := core.Field{Section: section, Of: []core.Ref{{Kind: memberKind, ID: id}}}
		var now value.Value
		if status == core.Seen {
			now = stored.Value(field)
		}
		if f.p.Planned(cluster).Value(field).Or(now).IsAbsent() && f.p.HasAll(memberKind) {
			names = append(names, f.p.Cloud.RefTo(memberKind, id).String())
		}
	}
	for _, nic := range vm.Vectors["NIC"] {
		need(model.SectionNetworks, nic["NETWORK_ID"])
	}
	for _, disk := range vm.Vectors["DISK"] {
		need(model.SectionDatastores, disk["DATASTORE_ID"])
	}
	for _, key := range []string{"KERNEL_DS_DSID", "INITRD_DS_DSID"} {
		need(model.SectionDatastores, vm.Section(core.SectionOS)[key])
	}
	need(model.SectionDatastores, vm.Placement.Datastore.String())
	return core.Distinct(names)
}
