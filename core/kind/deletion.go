package kind

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Deletes reports whether the blocks delete their object. All else that such a block says is moot,
// but no other block may speak of it: that one would bring it back with the next plan.
func (s *Subject) Deletes(blocks []plan.Block) bool {
	at := slices.IndexFunc(blocks, func(block plan.Block) bool { return block.Deletes() })
	other := slices.IndexFunc(blocks, func(block plan.Block) bool { return !block.Deletes() })
	if at >= 0 && other >= 0 {
		s.Block(blocks[other].Origin, DeletedAndWanted(blocks[at].Origin, blocks[other].Origin))
	}
	return at >= 0
}

// DeletedAndWanted gives the problem of an object that one block deletes and another speaks of.
func DeletedAndWanted(deleted, wanted core.Origin) *core.FindingText {
	return msgDeletedAndWanted.With(deleted, wanted)
}

// ConflictWithDeletion blocks the deletion, not the use: a plan without what is blocked must not settle this by
// deleting.
func (s *Subject) ConflictWithDeletion(origin core.Origin) {
	s.Block(origin, msgDeletedAndUsed.With())
}

// MarkForDeletion puts off the subject's change, and ends it with its deletion once all else is planned.
func (s *Subject) MarkForDeletion() {
	if s.Def.Deletion.Before != nil {
		s.Def.Deletion.Before(s)
	}
	s.toDelete[s.Ref.Key()] = s
}

// PlanDeletions goes from what is held to what holds it.
func (p *Planning) PlanDeletions() {
	if len(p.toDelete) == 0 {
		return
	}
	others := newSurroundings(p.Plan.Changes)
	for _, def := range slices.Backward(p.Kinds) {
		for _, s := range core.Sorted(p.toDelete) {
			if s.Def == def {
				s.planDeletion(others)
			}
		}
	}
}

func (s *Subject) planDeletion(others surroundings) {
	if s.isDeletionPlanned {
		return
	}
	s.isDeletionPlanned = true
	s.checkDeletable()
	if s.IsBlocked() {
		return
	}
	contents := plan.Edit{Field: Contents.Address(), Before: value.Plain("0")}
	if !s.Def.Deletion.Holds.IsZero() || s.Def.Field(Contents.Address()) != nil {
		s.deleteHeldFirst(others)
		contents = s.checkEmptied(others)
	}
	if s.Def.Field(Contents.Address()) != nil {
		s.Store(plan.OpCheckEmpty, contents)
	}
	s.Store(plan.OpDelete, WordEdit(core.KeyName, s.Ref.Name, ""))
	if takes := s.Def.Deletion.Takes; takes > 0 {
		s.AwaitLast(plan.AwaitSettled, takes)
	}
	others.add(*s.Commit())
}

// deleteHeldFirst is for an object that holds others of its own kind, as a network does its reservations.
func (s *Subject) deleteHeldFirst(others surroundings) {
	for _, item := range cmp.Or(s.Cloud.Holdings[s.Ref.Key()], &core.Holdings{}).Items {
		if held := s.ToDelete(item); held != nil && !s.goesBefore(item, others) {
			held.planDeletion(others)
		}
	}
}

// goesBefore reports whether the subject and another object that the plan deletes require each other, as a network and
// a security group can, and the subject is the first of them to go.
func (s *Subject) goesBefore(other core.Ref, earlier surroundings) bool {
	deletesOther := func(change plan.Change) bool { return change.Deletes() && change.Object.Key() == other.Key() }
	later := s.ToDelete(other)
	isYetToGo := later != nil && !later.isDeletionPlanned ||
		!slices.ContainsFunc(earlier.of[other.Key()], deletesOther) && slices.ContainsFunc(s.Older, deletesOther)
	if !isYetToGo {
		return false
	}
	holdings := s.About(other.Kind, other.StandIn(), s.Origin).holdings()
	isSubject := func(item core.Ref) bool { return item.Key() == s.Ref.Key() }
	return holdings != nil && slices.ContainsFunc(holdings.Items, isSubject)
}

func (s *Subject) checkDeletable() {
	if s.Ref.ID < s.Def.Deletion.FirstFreeID {
		s.Block(s.Origin, msgServersOwn.With(s.Ref))
	}
	if s.Def.Deletion.Check != nil {
		s.Def.Deletion.Check(s)
	}
	if s.Def.Deletion.OnlyAdmins && !s.Site.Caller.IsAdmin() {
		s.Block(s.Origin, msgCannotSeeHoldings.With(s.Site.Caller.Name, s.Ref))
	}
}

var (
	msgDeletedAndWanted = core.DefineFinding(core.CodeConflict, "kind.deleted-and-wanted",
		"it is deleted at %s, and wanted at %s.",
		"Remove one of the two blocks.")
	msgDeletedAndUsed = core.DefineFinding(core.CodeConflict, "kind.deleted-and-used",
		"this plan deletes it, and also has a use for it.",
		"Remove one of the two.")
	msgServersOwn = core.DefineFinding(core.CodeServerOwned, "kind.servers-own",
		"%s is the server's own, and cannot be deleted.",
		"Remove delete.")
	msgCannotSeeHoldings = core.DefineFinding(core.CodeNotPermitted, "kind.cannot-see-holdings",
		"%s cannot see all that %s holds.",
		"Run this as a member of the oneadmin group.")
)
