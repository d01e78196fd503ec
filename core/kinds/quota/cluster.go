package quota

import (
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/model"
	"oneplan/core/plan"
)

func (j job) allowsClusterEntries(origin core.Origin) bool {
	switch {
	case !j.Site.Version.AtLeast(model.ClusterQuotasSince):
		j.Block(origin, msgClusterQuotasTooOld.With(j.Site.Version))
	case j.owner.AreDefaults:
		j.Block(origin, msgDefaultsPerCluster.With())
	default:
		return true
	}
	return false
}

func (j job) edits() (all []plan.Edit) {
	for _, step := range j.Steps {
		all = append(all, step.Sets...)
	}
	return all
}

// survives reports whether a cluster entry has a limit left after the plan; one without is dropped.
func (j job) survives(entry core.Field) bool {
	stored, _ := j.owner.Entry(entry.Section, entry.IDs())
	limits := map[core.Key]model.Limit{}
	maps.Copy(limits, stored.Limits)
	for _, edit := range j.edits() {
		if entryOf(edit.Field).Address() == entryOf(entry).Address() {
			limits[edit.Field.Key] = model.LimitOf(edit.After)
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(limits)), func(limit model.Limit) bool { return limit >= 0 })
}

// checkOverlaps holds the server's rule that a cluster is in at most one entry. Entries that are
// cleared go first, to make way.
func (j job) checkOverlaps(origins map[core.Address]core.Origin) {
	entries := capacity.LimitsOf(j.Planning).ClusterEntries(j.owner, j.edits()...)
	live := slices.DeleteFunc(entries, func(entry core.Field) bool { return !j.survives(entry) })
	for i, entry := range live {
		for _, other := range live[i+1:] {
			if slices.ContainsFunc(entry.Of, func(cluster core.Ref) bool {
				return slices.Contains(other.Of, cluster)
			}) {
				j.Block(origins[entry.Address()], msgClustersOverlap.With(entry, other, other))
			}
		}
	}
	var clearing, rest []plan.Step
	for _, step := range j.Steps {
		if field := step.Sets[0].Field; field.Section == model.FamilyVM && len(field.Of) > 0 && !j.survives(field) {
			clearing = append(clearing, step)
		} else {
			rest = append(rest, step)
		}
	}
	j.Steps = slices.Concat(clearing, rest)
}

var (
	msgClusterQuotasTooOld = core.DefineFinding(core.CodeServerTooOld, "quota.cluster-quotas-too-old",
		"quotas for single clusters need OpenNebula 7.0; this server runs %s and would overwrite the global "+
			"limit.",
		"Remove clusters, or upgrade the server.")
	msgDefaultsPerCluster = core.DefineFinding(core.CodeInvalidValue, "quota.defaults-per-cluster",
		"default quotas cannot be limited to clusters.",
		"Remove clusters, or set this in user_quotas or group_quotas.")
	msgClustersOverlap = core.DefineFinding(core.CodeQuotaOverlap, "quota.clusters-overlap",
		"%s shares a cluster with %s, and the server allows each cluster one entry.",
		`Name the same clusters, or set each limit of %s to "unlimited", which removes it.`)
)
