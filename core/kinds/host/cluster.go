package host

import (
	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// firstFreeID is where the ids of clusters start; lower ones are the server's own.
const firstFreeID = 100

var memberSteps = kind.Ops(plan.OpAddMember, plan.OpRemoveMember)

// Cluster is the table of clusters.
var Cluster = &kind.Def{
	Kind: model.KindCluster,
	Doc:  "A group of hosts, with the datastores and networks that they reach. It is created if it is missing.",
	Fields: []kind.Field{
		kind.Renamable, kind.Delete, kind.Contents, kind.RenamedFrom, kind.NewName,
		reservedCPU, reservedMemory, kind.Tags(reservationTags),
		{
			Name:  string(model.SectionDatastores),
			Type:  kind.Members{Kind: model.KindDatastore, Mirror: model.SectionClusters},
			Write: memberSteps,
			Doc:   "Its datastores.",
		},
		{
			Name:  string(model.SectionNetworks),
			Type:  kind.Members{Kind: model.KindNetwork, Mirror: model.SectionClusters},
			Write: memberSteps,
			Doc:   "Its networks.",
		},
	},
	CreatedByName: true,
	Hints:         map[string]string{"hosts": `Hosts name their cluster: write cluster = "..." in a host block.`},
	Deletion: &kind.Deletion{
		Loses: kind.Always("tags, reservations, access rules and its place in VDCs"),
		Holds: core.DefineText("host.empty-the-cluster",
			"Give its hosts another cluster, and remove its datastores and networks in this block."),
		FirstFreeID: firstFreeID,
		Before:      removeMembers,
		Emptied:     []core.Section{model.SectionDatastores, model.SectionNetworks},
		OnlyAdmins:  true,
	},
	List: clusterList,
	Watch: kind.Watch{
		ComesWith: joinsWhenCreated,
	},
	Rules: kind.Rules{
		Prepare:  leaveMembersToTheirBlocks,
		Create:   createCluster,
		Check:    checkCluster,
		Portable: withoutMembers,
	},
}

// joinsWhenCreated knows that the server puts each new network and datastore into a cluster.
func joinsWhenCreated(edit plan.Edit, step plan.Step) bool {
	return step.Op == plan.OpCreate && edit.After == value.Member
}

func createCluster(s *kind.Subject) core.Object {
	s.Create()
	s.CheckName(s.Ref.Name, true)
	return &model.Cluster{}
}

func checkCluster(s *kind.Subject) {
	warnOfRemovals(s)
	checkNetworkLocks(s)
	checkClusterReservations(s)
	s.WarnUnlessAdmin()
}

// removeMembers takes out what the block of a cluster that is deleted removes.
func removeMembers(s *kind.Subject) {
	for _, section := range s.Def.Deletion.Emptied {
		for _, wish := range s.MemberWishes(section) {
			if !wish.Adds() {
				s.ChangeMember(wish, !s.Object.Value(wish.Field).IsAbsent())
			}
		}
	}
	warnOfRemovals(s)
	checkNetworkLocks(s)
}

// checkNetworkLocks blocks a change of the cluster's networks that a lock refuses, at any level.
func checkNetworkLocks(s *kind.Subject) {
	for _, step := range s.Steps {
		if field := step.Sets[0].Field; field.Section == model.SectionNetworks {
			network, status := model.Networks.Get(s.Cloud, field.Of[0].ID)
			if status == core.Seen && network.Lock.Level != model.Unlocked {
				s.Block(s.Origin, msgNetworkLocked.With(network.Name))
			}
		}
	}
}

func warnOfRemovals(s *kind.Subject) {
	for _, step := range s.Steps {
		if step.Op != plan.OpRemoveMember || !s.HasAll(model.KindHost) {
			continue
		}
		if vms := loadOf(s.Cloud, s.Ref.ID).vms; vms > 0 {
			s.Warn(s.Origin, msgRemovalInUse.With(core.Count(vms, "VM"), step.Sets[0].Field.Of[0]))
		}
	}
}

// load is the sum of a cluster's hosts.
type load struct {
	hosts       []core.ID
	vms         int
	cpu, memory model.Capacity
}

func loadOf(cloud *core.Snapshot, cluster core.ID) (sum load) {
	for _, host := range model.Hosts.All(cloud) {
		if host.Cluster.ID == cluster {
			sum.hosts = append(sum.hosts, host.ID)
			sum.vms += len(host.VMs)
			sum.cpu = sum.cpu.Plus(host.CPU)
			sum.memory = sum.memory.Plus(host.Memory)
		}
	}
	return sum
}

var msgRemovalInUse = core.DefineFinding(core.CodeHostInUse, "host.removal-in-use",
	"its hosts hold %s; any that use %s keep running, but cannot be placed or migrated here again.",
	"")

var msgNetworkLocked = core.DefineFinding(core.CodeLocked, "host.network-locked",
	"the network %s is locked, so it cannot join or leave a cluster.",
	"Give clusters and lock = null in the network's own block.")

// withoutMembers leaves it to the blocks of networks and datastores to name their clusters.
func withoutMembers(_ kind.Listed, e *kind.Exported) {
	e.Remove(func(s plan.Setting) bool { return model.MemberKinds[s.Field.Section] != "" })
}
