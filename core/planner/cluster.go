package planner

import (
	"oneplan/core"
)

// membership is a datastore or a network in a cluster.
type membership struct {
	cluster string
	section core.Section
	id      core.ID
}

func (p *planner) planClusters(intents []core.ClusterIntent) {
	for s, blocks := range subjectsOf(p, core.KindCluster, intents) {
		stored, readStatus := findSubject(s, &p.cloud.Clusters)
		switch isDeleted := deletes(s, blocks); {
		case isDeleted && readStatus == core.Seen:
			for i := range blocks {
				blocks[i].Datastores.Add, blocks[i].Networks.Add = nil, nil
			}
			s.planMembers(blocks, stored)
			s.markForDeletion()
		case readStatus == core.Seen:
			s.planCluster(blocks, stored)
		case !isDeleted && readStatus == core.Absent:
			s.create()
			s.checkName()
			s.planCluster(blocks, &core.Cluster{})
		}
	}
}

func (s *subject) planCluster(blocks []core.ClusterIntent, stored *core.Cluster) {
	var want core.CapacitySettings
	for _, block := range blocks {
		mergeSettings(s, &want, block.CapacitySettings)
	}
	s.store(core.OpUpdate, s.settingsEdits(want, stored, reservationTags)...)
	s.planMembers(blocks, stored)
	s.warnUnlessAdmin()
	s.platform = append(s.platform, s.commit("", nil))
}

func (s *subject) planMembers(blocks []core.ClusterIntent, stored *core.Cluster) {
	sets := map[core.Section][]core.SetIntent{}
	for _, block := range blocks {
		sets[core.SectionDatastores], sets[core.SectionNetworks] = append(sets[core.SectionDatastores], block.Datastores), append(sets[core.SectionNetworks], block.Networks)
	}
	for section, all := range sorted(sets) {
		for _, wish := range s.memberWishes(section, all, stored.Members[section]) {
			if s.changeMember(wish, !stored.Value(wish.field).IsAbsent()) && !wish.adds() {
				s.warnOfVMsIn(stored, wish.member(), wish.Origin)
			}
			s.members[membership{s.ref.Name, section, wish.member().ID}] = wish.adds()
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
