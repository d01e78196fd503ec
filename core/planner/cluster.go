package planner

import (
	"strings"

	"oneplan/core"
)

// membership is a datastore or a network in a cluster.
type membership struct {
	cluster string
	section core.Section
	id      core.ID
}

func (p *planner) planClusters(intents []core.ClusterIntent) {
	for name, blocks := range grouped(intents, func(c core.ClusterIntent) (string, bool) { return c.Name, true }) {
		s := p.about(core.KindCluster, unresolved(name), blocks[0].Origin)
		if s.isLeftOut() {
			continue
		}
		stored, sight := byName(s, &p.cloud.Clusters, core.KindCluster, name, s.origin)
		switch sight {
		case core.Seen:
			s.ref.ID = stored.ID
		case core.Absent:
			stored = &core.Cluster{}
			s.create()
			s.checkClusterName()
			p.newClusters[name] = s.ref
		default:
			continue
		}
		s.planCluster(blocks, stored)
	}
}

func (s *subject) planCluster(blocks []core.ClusterIntent, stored *core.Cluster) {
	var want core.CapacitySettings
	var datastores, networks []core.SetIntent
	for _, block := range blocks {
		mergeSettings(s, &want, block.CapacitySettings)
		datastores, networks = append(datastores, block.Datastores), append(networks, block.Networks)
	}
	s.store(core.OpUpdate, s.settingsEdits(want, stored.Settings, reservationTags)...)
	s.planMembers(stored, core.SectionDatastores, core.KindDatastore, datastores)
	s.planMembers(stored, core.SectionNetworks, core.KindNetwork, networks)
	s.warnUnlessAdmin()
	last := s.commit("", nil)
	s.clusterChange[s.ref.Name], s.platform = last, append(s.platform, last)
}

func (s *subject) planMembers(stored *core.Cluster, section core.Section, kind core.Kind, sets []core.SetIntent) {
	wishes := map[core.ID]core.Wish[core.Value]{}
	plan := func(mention core.Mention, op core.Op, value core.Value) {
		member, ok := s.mentioned(kind, mention, stored.Members[section])
		if !ok {
			return
		}
		field := core.Field{Section: section, Of: []core.Ref{member}}
		wish := wishes[member.ID]
		if before := stored.Value(field); !wish.Given && !before.Equal(value) {
			s.store(op, core.Edit{Field: field, Before: before, After: value})
			if op == core.OpRemoveMember {
				s.warnOfVMsIn(stored, member, mention.Origin)
			}
		}
		mergeWish(s, field.String(), &wish, core.Want(value, mention.Origin))
		wishes[member.ID], s.members[membership{s.ref.Name, section, member.ID}] = wish, !wish.Value.IsAbsent()
	}
	for _, set := range sets {
		for _, mention := range set.Add {
			plan(mention, core.OpAddMember, core.Member)
		}
		for _, mention := range set.Remove {
			plan(mention, core.OpRemoveMember, core.Value{})
		}
	}
}

func (s *subject) warnOfVMsIn(cluster *core.Cluster, member core.Ref, origin core.Origin) {
	if !s.has(core.KindHost, core.NoID) {
		return
	}
	vms := 0
	for _, host := range s.cloud.Hosts.All() {
		if host.Cluster.ID == cluster.ID {
			vms += len(host.VMs)
		}
	}
	if vms > 0 {
		s.warn(origin, problemf(core.CodeHostInUse, "its hosts hold %s; any that use %s keep running, but cannot be placed or migrated here again.", core.Count(vms, "VM"), member))
	}
}

func (s *subject) checkClusterName() {
	const forbidden, longest = `&|:\";/'#{}$<>`, 128
	name := s.ref.Name
	if len(name) > longest || strings.ContainsAny(name, forbidden+"\t\n\r") || unstorable(name) != "" || name != core.AsStored(name) {
		s.block(s.origin, problemf(core.CodeInvalidValue, "the server does not allow this name.").
			fix("Use at most %d bytes, no outer blanks, no emoji and none of %s", longest, forbidden))
	}
}
