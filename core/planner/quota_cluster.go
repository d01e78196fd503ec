package planner

import (
	"slices"

	"oneplan/core"
)

func (j *quotaJob) allowsClusterEntries(origin core.Origin) bool {
	switch {
	case !j.site.Version.AtLeast(core.ClusterQuotasSince):
		j.block(origin, problemf(core.CodeServerTooOld, "quotas for single clusters need OpenNebula 7.0; this server runs %s and would overwrite the global limit.", j.site.Version).
			fix("Remove clusters, or upgrade the server."))
	case j.stored.AreDefaults:
		j.block(origin, problemf(core.CodeInvalidValue, "default quotas cannot be limited to clusters.").
			fix("Remove clusters, or set this in user_quotas or group_quotas."))
	default:
		return true
	}
	return false
}

// clusterEntries lists the cluster entries that an owner has now or is given by the plan.
func (p *planner) clusterEntries(stored *core.Quotas, planned plannedQuotas) []core.Field {
	var fields []core.Field
	for _, set := range planned.clusterSets {
		fields = append(fields, core.Field{Section: core.FamilyVM, Of: set})
	}
	for _, entry := range stored.Entries {
		if entry.Family != core.FamilyVM || len(entry.Of) == 0 {
			continue
		}
		field := core.Field{Section: core.FamilyVM}
		p.has(core.KindCluster, core.NoID) // for their names
		for _, id := range entry.Of {
			field.Of = append(field.Of, p.cloud.RefTo(core.KindCluster, id))
		}
		if !slices.ContainsFunc(fields, func(f core.Field) bool { return keyOf(f) == keyOf(field) }) {
			fields = append(fields, field)
		}
	}
	return fields
}

// survives reports whether a cluster entry has a limit left after the plan; one without is dropped.
func (j *quotaJob) survives(field core.Field) bool {
	stored, _ := j.stored.Entry(field.Section, field.IDs())
	for _, field.Key = range slices.Concat(core.StockLimits[core.FamilyVM], j.site.ExtraLimits) {
		limit, changed := j.outcome.limits[keyOf(field)]
		if !changed {
			limit, changed = stored.Limits[field.Key]
		}
		if changed && limit >= 0 {
			return true
		}
	}
	return false
}

// checkOverlaps holds the server's rule that a cluster is in at most one entry. Entries that are
// cleared go first, to make way.
func (j *quotaJob) checkOverlaps(origins map[limitKey]core.Origin) {
	live := slices.DeleteFunc(j.clusterEntries(j.stored, j.outcome), func(f core.Field) bool { return !j.survives(f) })
	for i, entry := range live {
		for _, other := range live[i+1:] {
			if slices.ContainsFunc(entry.Of, func(cluster core.Ref) bool { return slices.Contains(other.Of, cluster) }) {
				j.block(origins[keyOf(entry)], problemf(core.CodeQuotaOverlap, "%s shares a cluster with %s, and the server allows each cluster one entry.", entry, other).
					fix(`Name the same clusters, or set each limit of %s to "unlimited", which removes it.`, other))
			}
		}
	}
	var clearing, rest []core.Step
	for _, step := range j.steps {
		if field := step.Sets[0].Field; field.Section == core.FamilyVM && len(field.Of) > 0 && !j.survives(field) {
			clearing = append(clearing, step)
		} else {
			rest = append(rest, step)
		}
	}
	j.steps = slices.Concat(clearing, rest)
}

// usage gives what counts against a limit. The server counts for a cluster entry only once it
// exists, so a new one's usage is summed from the owner's VMs.
func (p *planner) usage(kind core.Kind, owner *core.Quotas, field core.Field) float64 {
	_, exists := owner.Entry(field.Section, field.IDs())
	if exists || field.Section != core.FamilyVM || len(field.Of) == 0 {
		return owner.Used(field)
	}
	if !p.hasSearched(core.VMTerm{Kind: kind, Name: owner.Name}) {
		return 0
	}
	var used float64
	for _, vm := range p.vmsOf(kind, owner.ID) {
		if slices.ContainsFunc(field.Of, func(cluster core.Ref) bool { return p.isIn(vm, cluster) }) {
			used += p.footprint(vm)[field.Key]
		}
	}
	return used
}

func (p *planner) vmsOf(kind core.Kind, owner core.ID) []*core.VM {
	if p.vmsByOwner == nil {
		p.vmsByOwner = map[core.Read][]*core.VM{}
		for _, vm := range p.cloud.VMs.All() {
			for _, key := range []core.Read{{Kind: core.KindUserQuotas, ID: vm.Owner.ID}, {Kind: core.KindGroupQuotas, ID: vm.Group.ID}} {
				p.vmsByOwner[key] = append(p.vmsByOwner[key], vm)
			}
		}
	}
	return p.vmsByOwner[core.Read{Kind: kind, ID: owner}]
}

// isIn reports whether a VM counts for a cluster once the plan has moved hosts.
func (p *planner) isIn(vm *core.VM, cluster core.Ref) bool {
	if vm.State == core.Done || vm.Placement.Host == core.NoID {
		return false
	}
	host, readStatus := byID(p, &p.cloud.Hosts, core.KindHost, vm.Placement.Host)
	if readStatus != core.Seen {
		return vm.Placement.Cluster == cluster.ID
	}
	now := p.clusterOf(host)
	return now.ID == cluster.ID && now.CreatedBy == cluster.CreatedBy
}
