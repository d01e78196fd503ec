package planner

import (
	"slices"

	"oneplan/core"
)

// firstFreeID is where the ids of groups and clusters start; lower ones are the server's own.
const firstFreeID = 100

type subjectIntent interface{ Subject() core.Existence }

// deletes reports whether the blocks delete their object. All else that such a block says is moot,
// but no other block may speak of it: that one would bring it back with the next plan.
func deletes[T subjectIntent](s *subject, blocks []T) bool {
	at := slices.IndexFunc(blocks, func(block T) bool { return block.Subject().Delete.Value })
	if other := slices.IndexFunc(blocks, func(block T) bool { return !block.Subject().Delete.Value }); at >= 0 && other >= 0 {
		s.block(blocks[other].Subject().Origin, problemf(core.CodeConflict, "it is deleted at %s, and wanted at %s.", blocks[at].Subject().Origin, blocks[other].Subject().Origin).
			fix("Remove one of the two blocks."))
	}
	return at >= 0
}

// conflictWithDeletion blocks the deletion, not the use: a plan without what is blocked must not settle this by deleting.
func (s *subject) conflictWithDeletion(origin core.Origin) {
	s.block(origin, problemf(core.CodeConflict, "this plan deletes it, and also has a use for it.").fix("Remove one of the two."))
}

// doom puts off the subject's change, and ends it with its deletion once all else is planned.
func (s *subject) doom() { s.doomed[label{s.ref.Kind, s.ref.Name}] = s }

// planDeletions goes from what is held to what holds it.
func (p *planner) planDeletions() {
	others := newSurroundings(p.plan.Changes)
	for _, kind := range []core.Kind{core.KindUser, core.KindGroup, core.KindHost, core.KindCluster} {
		var names []string
		for doomed := range p.doomed {
			if doomed.kind == kind {
				names = append(names, doomed.name)
			}
		}
		for _, name := range slices.Sorted(slices.Values(names)) {
			s := p.doomed[label{kind, name}]
			s.checkDeletable()
			if s.blocked[s.ref.Key()] {
				continue
			}
			items, after := s.checkEmptied(others)
			s.store(core.OpCheckEmpty, core.Edit{Field: core.Field{Key: core.KeyContents}, Before: core.Plain(core.Count(items, "object"))})
			s.store(core.OpDelete, wordEdit(core.KeyName, name, ""))
			s.commit("", after)
			others.add(p.plan.Changes[len(p.plan.Changes)-1])
		}
	}
}

func (s *subject) checkDeletable() {
	switch kind := s.ref.Kind; {
	case kind == core.KindUser:
		s.checkStaysIn(s.origin, "deleted")
	case kind != core.KindHost && s.ref.ID < firstFreeID:
		s.block(s.origin, problemf(core.CodeServerOwned, "%s is the server's own, and cannot be deleted.", s.ref).fix("Remove delete."))
	}
	if !s.site.Caller.IsAdmin() {
		s.block(s.origin, problemf(core.CodeNotPermitted, "%s cannot see all that %s holds.", s.site.Caller.Name, s.ref).fix("Run this as a member of the oneadmin group."))
	}
}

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
		s.block(s.origin, problemf(core.CodeNotEmpty, "it would still have %s.", someOf(staying)).fix("%s", emptyingRemedies[s.ref.Kind]))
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
