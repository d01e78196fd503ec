package host

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Clusters gives the field of a network or a datastore that says which clusters it is in. A cluster lists it in mirror.
func Clusters(mirror core.Section) kind.Field {
	return kind.Field{
		Name:       string(model.SectionClusters),
		Type:       kind.Members{Kind: model.KindCluster, Mirror: mirror},
		Write:      memberSteps,
		Label:      "cluster",
		Unexported: true,
		Doc:        "The clusters that reach it. A new one starts in the default cluster.",
	}
}

// DefaultCluster is the one that the server puts new networks and datastores into.
const DefaultCluster core.ID = 0

// WriteClusters adds the steps for the subject's Clusters. section is the set that a cluster has the subject in.
func WriteClusters(s *kind.Subject, section core.Section) {
	for _, wish := range s.MemberWishes(model.SectionClusters) {
		byCluster := s.Planned(wish.Member()).Value(core.Field{Section: section}.Member(s.Ref))
		if !byCluster.Given {
			s.ChangeMember(wish, slices.Contains(s.MembersIn(model.SectionClusters), wish.Member().StandIn().ID))
		} else if byCluster.Value.IsAbsent() == wish.Adds() {
			s.Block(wish.Origin, msgClusterSaysOtherwise.With(wish.Member().Name))
		}
	}
}

// leaveMembersToTheirBlocks moves what a cluster's block says of a network or a datastore that does not exist yet to
// the block that creates it. Clusters are planned first, and so cannot refer to those.
func leaveMembersToTheirBlocks(p *kind.Planning, request plan.Request) plan.Request {
	blocksOf := map[core.Ref][]int{}
	// passedOn holds the names that the plan takes from one object, so that they mean the one that gets them.
	passedOn := map[core.Ref]bool{}
	for i, block := range request.Blocks {
		if block.Kind == model.KindNetwork || block.Kind == model.KindDatastore {
			if old := kind.NamingOf(block).OldName; old != "" && p.Lacks(block.Kind, block.Name) {
				passedOn[core.NameOrID{Name: old}.Ref(block.Kind)] = true
			}
			named := core.NameOrID{Name: block.Name}.Ref(block.Kind)
			blocksOf[named] = append(blocksOf[named], i)
		}
	}
	if len(blocksOf) == 0 {
		return request
	}
	request = request.Clone()
	for i, block := range request.Blocks {
		if block.Kind != model.KindCluster {
			continue
		}
		move := func(member core.Ref, setting plan.Setting) bool {
			if blocksOf[member] == nil || !p.Lacks(member.Kind, member.Name) && !passedOn[member] {
				return false
			}
			setting.Field = core.Field{Section: model.SectionClusters}.Member(
				core.NameOrID{Name: block.Name}.Ref(block.Kind))
			for _, at := range blocksOf[member] {
				request.Blocks[at].Settings = append(request.Blocks[at].Settings, setting)
			}
			return true
		}
		request.Blocks[i].Settings = withoutMoved(p.Kinds.Of(block.Kind), block.Settings, move)
	}
	return request
}

// withoutMoved gives a cluster's settings without the members that move has taken.
func withoutMoved(
	def *kind.Def, settings []plan.Setting, move func(core.Ref, plan.Setting) bool,
) (kept []plan.Setting) {
	for _, setting := range settings {
		if def.IsOnly(setting.Field) {
			setting.Value = kind.OnlyMembers(
				slices.DeleteFunc(kind.MembersOfOnly(setting.Value), func(m core.NameOrID) bool {
					return move(m.Ref(model.MemberKinds[setting.Field.Section]),
						plan.Setting{Value: value.Member, Line: setting.Line})
				}))
		}
		if len(setting.Field.Of) == 0 || !move(setting.Field.Of[0], setting) {
			kept = append(kept, setting)
		}
	}
	return kept
}

var msgClusterSaysOtherwise = core.DefineFinding(core.CodeConflict, "host.cluster-says-otherwise",
	"the block of the cluster %s says the opposite.", "Remove one of the two.")
