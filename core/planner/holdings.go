package planner

import (
	"slices"

	"oneplan/core"
)

// surroundings are a plan's changes as a deletion sees them.
type surroundings struct {
	// of holds each object's changes, and wanted the objects that some change puts something into; both by Ref.Key.
	of     map[string][]core.Change
	wanted map[string]bool
}

func newSurroundings(changes []core.Change) surroundings {
	all := surroundings{map[string][]core.Change{}, map[string]bool{}}
	for _, change := range changes {
		all.add(change)
	}
	return all
}

func (all surroundings) add(change core.Change) {
	object := change.Object
	if object.Kind == core.KindDrain {
		object.Kind = core.KindHost
	}
	all.of[object.Key()] = append(all.of[object.Key()], change)
	for _, edit := range change.Net() {
		if edit.Names != nil {
			all.wanted[edit.Names.Key()] = true
		} else if edit.After.Equal(core.Member) && len(edit.Field.Of) > 0 {
			all.wanted[edit.Field.Of[0].Key()] = true
		}
	}
}

// checkEmptied requires that all which the subject holds leaves it by other changes, or by its own steps so far.
// It gives how much that is, and those changes.
func (s *subject) checkEmptied(others surroundings) (items int, after []core.StepID) {
	if others.wanted[s.ref.Key()] {
		s.conflictWithDeletion(s.origin)
	}
	holdings := s.holdings()
	if holdings == nil {
		return 0, nil
	}
	var staying []string
	for _, item := range holdings.Items {
		changes := others.of[item.Key()]
		if at := slices.IndexFunc(changes, func(change core.Change) bool { return leaves(change, s.ref) }); at >= 0 {
			after = append(after, changes[at].Last())
		} else if !slices.ContainsFunc(s.steps, func(step core.Step) bool { return removesMember(step.Sets[0], item) }) {
			staying = append(staying, item.String())
		}
	}
	if len(staying) > 0 {
		s.block(s.origin, problemf(core.CodeNotEmpty, "it would still have %s.", core.Some(staying)).fix("%s", emptyingRemedies[s.ref.Kind]))
	}
	for _, own := range others.of[s.ref.Key()] {
		after = append(after, own.Last())
	}
	return len(holdings.Items), after
}

var emptyingRemedies = map[core.Kind]string{
	core.KindUser:    "Delete those or hand them over; VMs can be in this plan.",
	core.KindGroup:   "Take its users out or delete them, and give the rest another group; users and VMs can be in this plan.",
	core.KindHost:    `Move, undeploy or delete its VMs in this plan. drain = true moves those that run, and drain = "all" the others too.`,
	core.KindCluster: "Give its hosts another cluster, and remove its datastores and networks in this block.",
}

// holdings gives nil unless all of them are known. A user or group can own things in every zone.
func (s *subject) holdings() *core.Holdings {
	if s.ref.Kind == core.KindUser || s.ref.Kind == core.KindGroup {
		isKnown := true
		for _, zone := range s.site.Zones {
			isKnown = s.inZone(zone.ID) != nil && isKnown
		}
		if !isKnown {
			return nil
		}
	}
	if s.cloud.Holdings[s.ref.Key()] == nil {
		s.needs.Holdings[s.ref] = true
	}
	return s.cloud.Holdings[s.ref.Key()]
}

func removesMember(edit core.Edit, member core.Ref) bool {
	of := edit.Field.Of
	return edit.After.IsAbsent() && edit.Field.Section != core.SectionAdminOf && len(of) == 1 && of[0].Kind == member.Kind && of[0].ID == member.ID
}

// leaves reports whether a change takes its object out of the holder.
func leaves(change core.Change, holder core.Ref) bool {
	return change.Deletes() || slices.ContainsFunc(change.Net(), func(edit core.Edit) bool {
		switch {
		case edit.Field.Is(core.KeyState):
			end := core.VMState(edit.After.Reveal())
			return holder.Kind == core.KindHost && (end == core.Stopped || end == core.Undeployed)
		case edit.Names != nil:
			return edit.Names.Kind == holder.Kind && !edit.Field.Is(core.KeyPrimaryGroup)
		}
		return removesMember(edit, holder)
	})
}
