package planner

import (
	"slices"

	"oneplan/core"
)

// needsScheduler reports whether the steps start the VM from a state in which it has no host.
func (j *vmJob) needsScheduler() bool {
	return slices.ContainsFunc(j.steps, func(step core.Step) bool {
		from, to, _ := step.Transition()
		return to == core.Running && !holdsHost(from)
	})
}

// checkPlacement tells when no host can take the VM, however empty. All else is the scheduler's to decide.
func (j *vmJob) checkPlacement() {
	if !j.needsScheduler() || !j.site.Caller.IsAdmin() || j.addsHosts || !j.has(core.KindHost, core.NoID) {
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
	for kind, owner := range sorted(j.owners()) {
		for _, entry := range j.clusterEntries(owner, j.quotas[core.Read{Kind: kind, ID: owner.ID}]) {
			if !slices.Contains(entry.Of, cluster) || slices.ContainsFunc(entry.Of, func(c core.Ref) bool { return j.isIn(j.vm, c) }) {
				continue
			}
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
