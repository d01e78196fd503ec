package planner

import (
	"cmp"
	"slices"

	"oneplan/core"
)

// needsScheduler reports whether the steps start the VM from a state in which it has no host.
func (j *vmJob) needsScheduler() bool {
	return slices.ContainsFunc(j.steps, func(step core.Step) bool {
		from, to, _ := step.Transition()
		return to == core.Running && !from.HoldsHost()
	})
}

// checkPlacement tells when no host can take the VM, however empty, or all together have too little left. All else is the scheduler's to decide.
func (j *vmJob) checkPlacement() {
	if !j.needsScheduler() {
		return
	}
	j.note(problemf(core.CodeSchedulerDecides, "the scheduler decides on which host it starts, and whether one has room."))
	if !j.site.Caller.IsAdmin() || j.addsHosts || !j.has(core.KindHost, core.NoID) {
		return
	}
	size := j.countedSize(j.vm)
	for _, edit := range j.size {
		size[edit.Field.Key] = number(edit.After.Reveal())
	}
	var barred *problem
	for _, host := range j.cloud.Hosts.All() {
		planned := j.plannedFor(host)
		if planned.status == core.Enabled {
			return // it has yet to report its size
		}
		if planned.status != "" || host.Setting != core.Enabled || host.Monitor.Phase == core.Broken ||
			host.Monitor.Phase == core.Settled && (j.roomOn(host, core.KeyReservedMemory, host.Memory) < size[core.KeyMemory]*1024 ||
				j.roomOn(host, core.KeyReservedCPU, host.CPU) < core.CPU(size[core.KeyCPU]).Hundredths()) {
			continue
		}
		if barred = j.barredFrom(j.clusterOf(host), size); barred == nil {
			j.checkTotalRoom(size)
			return
		}
	}
	if barred != nil {
		// The scheduler would leave the VM pending without a word.
		j.block(j.origin, barred)
		return
	}
	j.warn(j.origin, problemf(core.CodeNoHost, "no enabled host is large enough for the VM; it would stay pending, and boot whenever one is.").
		fix("Enable or add a host, or choose a smaller size."))
}

// barredFrom gives the cluster quota that the VM would exceed by arriving there, if there is one.
func (j *vmJob) barredFrom(cluster core.Ref, size map[core.Key]float64) *problem {
	for kind, owner := range sorted(j.quotasOf(holders{core.KindUserQuotas: standIn(j.owner), core.KindGroupQuotas: standIn(j.group)})) {
		for _, entry := range j.entriesOnArrival(kind, owner, cluster) {
			for key, n := range sorted(size) {
				// Running limits are left out: other VMs of the plan may stop.
				entry.Key = key
				if m := j.quotaMeter(kind, owner, entry); rounded(m.used+n) > m.limit {
					return m.exceeded(m.used + n)
				}
			}
		}
	}
	return nil
}

// entriesOnArrival gives an owner's cluster entries that count the VM once it is in that cluster, and do not now.
func (j *vmJob) entriesOnArrival(kind core.Kind, owner *core.Quotas, cluster core.Ref) []core.Field {
	return slices.DeleteFunc(j.clusterEntries(owner, j.quotas[core.Read{Kind: kind, ID: owner.ID}]), func(entry core.Field) bool {
		return !slices.Contains(entry.Of, cluster) || slices.ContainsFunc(entry.Of, func(c core.Ref) bool { return j.isIn(j.vm, c) })
	})
}

func (j *vmJob) checkTotalRoom(size map[core.Key]float64) {
	var short []core.Key
	for resource, n := range sorted(hostShare(size)) {
		var left float64
		for _, host := range j.cloud.Hosts.All() {
			if host.Monitor.Phase == core.Queued {
				return // it has yet to report its size
			}
			if cmp.Or(j.plannedFor(host).status, host.Setting) == core.Enabled && host.Monitor.Phase == core.Settled {
				left += max(j.hostMeter(host.ID, resource).left(), 0)
			}
		}
		if j.unplaced[resource] += n; j.unplaced[resource] > left {
			short = append(short, resource)
		}
	}
	if len(short) > 0 {
		j.warn(j.origin, problemf(core.CodeNoHost, "with the VMs that start before it, the enabled hosts have too little %s left; it would stay pending, and boot whenever there is room.", core.List(short, "and")).
			fix("Enable or add a host, or start fewer VMs."))
	}
}

// noteUnseenHost tells of a growth that the server may refuse, because the ledger has no meter for the host.
func (j *vmJob) noteUnseenHost() {
	grows := slices.ContainsFunc(j.size, func(edit core.Edit) bool {
		return !edit.Field.Is(core.KeyVCPU) && number(edit.After.Reveal()) > number(edit.Before.Reveal())
	})
	if grows && j.vm.State.HoldsHost() && !j.site.Caller.IsAdmin() && j.hostMeter(j.vm.Placement.Host, core.KeyMemory) == nil {
		j.note(problemf(core.CodeUnchecked, "%s cannot see whether host %s has room for the new size. If it has none, the VM keeps its old one.", j.site.Caller.Name, j.vm.Host()))
	}
}
