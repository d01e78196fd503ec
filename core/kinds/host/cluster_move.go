package host

import (
	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// clusterMove is a host that changes its cluster with VMs on it.
type clusterMove struct {
	*kind.Subject
	host    *model.Host
	into    core.Ref
	drained bool
}

func clusterMovesOf(p *kind.Planning) *[]clusterMove {
	return kind.Shared(p, func(*kind.Planning) *[]clusterMove { return new([]clusterMove) })
}

// check requires that the VMs which stay on the host find their networks and datastores in its new cluster.
func (m clusterMove) check() {
	users := map[string][]string{}
	for _, vm := range vmsOf(m.Subject, m.host) {
		if !capacity.MovesOf(m.Planning).Stays(vm.ID) {
			continue
		}
		for _, lacking := range capacity.PlatformOf(m.Planning).Lacking(vm, m.into) {
			users[lacking] = append(users[lacking], vm.Name)
		}
	}
	severity := core.Blocker
	if m.drained {
		// What a drain leaves is off, and has been listed.
		severity = core.Warning
	}
	for lacking, vms := range core.Sorted(users) {
		m.Report(severity, m.Origin, msgClusterLacks.With(m.into.Name, lacking, core.List(vms, "and")))
	}
}

var msgClusterLacks = core.DefineFinding(core.CodeClusterLacks, "host.cluster-lacks",
	"cluster %s lacks %s, which is used by %s.",
	"Add it to the cluster in this plan, or drain the host.")
