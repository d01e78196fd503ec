package planner

import (
	"slices"

	"oneplan/core"
)

// drain empties one host.
type drain struct {
	host   *core.Host
	scope  core.DrainScope
	origin core.Origin
	vms    []*core.VM
	// into is the cluster that the host joins once it is empty; after are the changes that empty it.
	into  *core.Ref
	after []core.StepID
}

// hostMove is a host that changes its cluster with VMs on it.
type hostMove struct {
	*subject
	host    *core.Host
	into    core.Ref
	drained bool
}

// vmsOfHost gives the host's VMs, as far as they have been read and can be seen.
func (s *subject) vmsOfHost(host *core.Host) (vms []*core.VM) {
	for _, id := range distinctIDs(host.VMs) {
		switch vm, readStatus := byID(s.planner, &s.cloud.VMs, core.KindVM, id); {
		case readStatus == core.Forbidden:
			s.block(s.origin, s.hidden(core.KindVM, "with id "+id.String(), ""))
		// A VM that is migrating is on both its hosts for a while.
		case readStatus == core.Seen && vm.State != core.Done && (vm.Placement.Host == host.ID || vm.State == core.Transient):
			vms = append(vms, vm)
		}
	}
	return vms
}

// beginDrain makes the host's status the one that a drain needs, and gives nil if none is asked for.
func (s *subject) beginDrain(want *core.HostIntent, stored *core.Host) *drain {
	if want.Drain.Or(core.DrainNone) == core.DrainNone {
		return nil
	}
	if want.Status.Or(core.Disabled) != core.Disabled {
		s.block(want.Status.Origin, problemf(core.CodeConflict, "drain disables the host, and status makes it %s.", want.Status.Value).fix("Drain it first, and set its status in another plan."))
	} else if stored.Setting == core.Enabled {
		want.Status = core.Want(core.Disabled, want.Drain.Origin)
	}
	d := &drain{host: stored, scope: want.Drain.Value, origin: want.Drain.Origin, vms: s.vmsOfHost(stored)}

	s.drains = append(s.drains, d)
	return d
}

// drainForGood begins the drain of a host that is to be deleted. The host's own change is that deletion, and comes last.
func (s *subject) drainForGood(scope core.Wish[core.DrainScope], stored *core.Host) {
	if s.beginDrain(&core.HostIntent{Drain: scope}, stored) != nil && stored.Setting == core.Enabled {
		closing := s.about(core.KindDrain, stored.Named, scope.Origin)
		closing.store(core.OpSetStatus, wordEdit(core.KeyStatus, core.Enabled, core.Disabled))
		s.platform, s.planned().status = append(s.platform, closing.commit("", nil)), core.Disabled
	}
}

// endDrains adds, after the VMs' changes, the check that none is left. A host changes its cluster only
// then: a VM with VNC cannot migrate out of a host that has moved.
func (p *planner) endDrains() {
	for _, d := range p.drains {
		s := p.about(core.KindDrain, d.host.Named, d.origin)
		if s.isLeftOut() || p.toDelete[label{core.KindHost, d.host.Name}] != nil {
			continue
		}
		var staying, leftOut []string
		for _, vm := range d.vms {
			switch _, leaves := p.placed[vm.ID]; {
			case p.cloud.LeftOut.Has(p.refTo(core.KindVM, vm.Named)):
				leftOut = append(leftOut, vm.Name)
			case !leaves && !p.leaving[vm.ID] && d.scope == core.DrainRunning && !vm.State.CountsAsRunning():
				staying = append(staying, vm.Name)
			}
		}
		if len(leftOut) > 0 {
			s.block(d.origin, problemf(core.CodeHostInUse, "the host will not be empty without %s.", core.Some(leftOut)))
		}
		if len(staying) > 0 {
			s.note(problemf(core.CodeHostInUse, "what is off stays on the host: %s.", core.List(staying, "and")).
				fix(`drain = "all" moves those too, which corrupts the server's count of running usage.`))
		}
		leaving := slices.DeleteFunc(slices.Clone(d.vms), func(vm *core.VM) bool { return d.scope == core.DrainRunning && !vm.State.CountsAsRunning() })
		// VMs may still arrive on a host that is enabled.
		if d.host.Setting == core.Enabled || len(d.after) > 0 && len(leaving) > 0 {
			s.store(core.OpCheckEmpty, core.Edit{Field: d.scope.Field(), Before: core.Plain(core.Count(len(leaving), "VM"))})
			if len(staying) > 0 {
				s.steps[0].Note = "what is off stays on the host: " + core.Some(staying)
			}
		}
		if d.into != nil {
			s.store(core.OpMove, refEdit(core.KeyCluster, d.host.Cluster.Name, *d.into))
		}
		s.commit("", slices.Concat(d.after, p.platform))
	}
}

// checkHostMoves requires that the VMs which stay on a host find their networks and datastores in its new cluster.
func (p *planner) checkHostMoves() {
	for _, m := range p.hostMoves {
		users := map[string][]string{}
		for _, vm := range m.vmsOfHost(m.host) {
			if _, leaves := p.placed[vm.ID]; !leaves && !p.leaving[vm.ID] {
				for _, lacking := range p.lacking(vm, m.into) {
					users[lacking] = append(users[lacking], vm.Name)
				}
			}
		}
		// What a drain leaves is off, and has been listed.
		severity := map[bool]core.Severity{false: core.Blocker, true: core.Warning}[m.drained]
		for lacking, vms := range sorted(users) {
			m.report(severity, m.origin, problemf(core.CodeClusterLacks, "cluster %s lacks %s, which is used by %s.", m.into.Name, lacking, core.List(vms, "and")).
				fix("Add it to the cluster in this plan, or drain the host."))
		}
	}
}
