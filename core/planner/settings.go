package planner

import (
	"cmp"
	"strconv"
	"strings"

	"oneplan/core"
)

// plannedSettings is what the plan does to the room on a host, or on a cluster's hosts.
type plannedSettings struct {
	reserved map[core.Key]core.Value
	tags     core.AttrWishes
	cluster  *core.Ref
	// status is empty unless the plan changes it.
	status core.HostStatus
}

var reservationTags = map[core.Key]string{"RESERVED_CPU": "Use reserved_cpu.", "RESERVED_MEM": "Use reserved_memory."}

func mergeSettings(s *subject, into *core.CapacitySettings, from core.CapacitySettings) {
	mergeWish(s, string(core.KeyReservedCPU), &into.ReservedCPU, from.ReservedCPU)
	mergeWish(s, string(core.KeyReservedMemory), &into.ReservedMemory, from.ReservedMemory)
	mergeAttrs(s, core.SectionTags, &into.Tags, from.Tags)
}

// planned gives the record of what the plan does to the subject.
func (s *subject) planned() *plannedSettings {
	if s.settings[s.ref.Key()] == nil {
		s.settings[s.ref.Key()] = &plannedSettings{reserved: map[core.Key]core.Value{}}
	}
	return s.settings[s.ref.Key()]
}

func (s *subject) settingsEdits(want core.CapacitySettings, stored core.Object, reservedTags map[core.Key]string) []core.Edit {
	var edits []core.Edit
	for key, wish := range sorted(map[core.Key]core.Wish[core.Value]{core.KeyReservedCPU: want.ReservedCPU, core.KeyReservedMemory: want.ReservedMemory}) {
		field := core.Field{Key: key}
		if before := stored.Value(field); wish.Given && !before.Equal(wish.Value) {
			edits = append(edits, core.Edit{Field: field, Before: before, After: wish.Value})
			s.planned().reserved[key] = wish.Value
		}
	}
	s.planned().tags = want.Tags
	return append(edits, s.tagEdits(want.Tags, s.readsTextsOf(stored), reservedTags)...)
}

func (p *planner) plannedFor(host *core.Host) plannedSettings {
	return *cmp.Or(p.settings[p.refTo(core.KindHost, host.Named).Key()], new(plannedSettings))
}

// clusterOf gives the cluster that a host is in after the plan.
func (p *planner) clusterOf(host *core.Host) core.Ref {
	return *cmp.Or(p.plannedFor(host).cluster, new(p.refTo(core.KindCluster, host.Cluster)))
}

// roomOn gives how much of a resource a host offers once the plan's platform changes are made.
func (p *planner) roomOn(host *core.Host, key core.Key, now core.Capacity) float64 {
	own, cluster := p.plannedFor(host), p.clusterOf(host)
	inherited := *cmp.Or(p.settings[cluster.Key()], new(plannedSettings))
	switch {
	case cmp.Or(own.status, host.Setting) == core.Offline:
		return 0
	case len(own.reserved)+len(inherited.reserved) == 0 && own.cluster == nil:
		return now.Max
	}
	reserved, changed := own.reserved[key]
	if !changed {
		reserved = host.Value(core.Field{Key: key})
	}
	if reserved.IsAbsent() {
		if reserved, changed = inherited.reserved[key]; !changed && cluster.CreatedBy == 0 {
			if stored, readStatus := byID(p, &p.cloud.Clusters, core.KindCluster, cluster.ID); readStatus == core.Seen {
				reserved = stored.Value(core.Field{Key: key})
			}
		}
	}
	text, isShare := strings.CutSuffix(reserved.Reveal(), "%")
	amount, _ := strconv.ParseFloat(text, 64) // the server too takes what is not a number as 0
	if isShare {
		amount *= now.Total / 100
	}
	return now.Total - amount
}
