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

// markForDeletion puts off the subject's change, and ends it with its deletion once all else is planned.
func (s *subject) markForDeletion() { s.toDelete[label{s.ref.Kind, s.ref.Name}] = s }

// planDeletions goes from what is held to what holds it.
func (p *planner) planDeletions() {
	others := newSurroundings(p.plan.Changes)
	for _, kind := range []core.Kind{core.KindUser, core.KindGroup, core.KindHost, core.KindCluster} {
		var names []string
		for toDelete := range p.toDelete {
			if toDelete.kind == kind {
				names = append(names, toDelete.name)
			}
		}
		for _, name := range slices.Sorted(slices.Values(names)) {
			s := p.toDelete[label{kind, name}]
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
