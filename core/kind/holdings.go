package kind

import (
	"fmt"
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// surroundings are a plan's changes as a deletion sees them.
type surroundings struct {
	// of holds each object's changes, and wanted the objects that some change puts something into; both by Ref.Key.
	of     map[string][]plan.Change
	wanted map[string]bool
}

func newSurroundings(changes []plan.Change) surroundings {
	all := surroundings{map[string][]plan.Change{}, map[string]bool{}}
	for _, change := range changes {
		all.add(change)
	}
	return all
}

func (all surroundings) add(change plan.Change) {
	object := change.Object
	object.Kind = object.Kind.Main()
	all.of[object.Key()] = append(all.of[object.Key()], change)
	for _, edit := range change.Net() {
		for _, ref := range edit.References() {
			all.wanted[ref.Key()] = true
		}
		if edit.After.Equal(value.Member) && len(edit.Field.Of) > 0 {
			all.wanted[edit.Field.Of[len(edit.Field.Of)-1].Key()] = true
		}
	}
}

// checkEmptied requires that all which the subject holds leaves it by other changes, or by its own steps so far.
// It has the subject follow those changes, and gives the edit from how much it holds to what may be left.
func (s *Subject) checkEmptied(others surroundings) plan.Edit {
	contents := plan.Edit{Field: Contents.Address(), Before: value.Plain("0")}
	if others.wanted[s.Ref.Key()] {
		s.ConflictWithDeletion(s.Origin)
	}
	holdings := s.holdings()
	if holdings == nil {
		return contents
	}
	s.checkNewUses(others)
	s.warnOfUses(holdings, others)
	required := map[string]bool{}
	for _, use := range holdings.Uses {
		required[use.By.Key()] = use.Tie == core.Requires
	}
	var staying, goingLater []string
	for _, item := range holdings.Items {
		changes := others.of[item.Key()]
		leaves := s.isLeftBy
		if _, isForeseen := s.tieAfter(item); isForeseen && required[item.Key()] {
			leaves = s.isNoLongerRequiredAfter
		}
		isTakenOut := func(step plan.Step) bool { return removesMember(step.Sets[0], item) }
		if at := slices.IndexFunc(changes, leaves); at >= 0 {
			s.After = append(s.After, changes[at].Last())
		} else if s.goesBefore(item, others) {
			goingLater = append(goingLater, item.String())
		} else if !slices.ContainsFunc(s.Steps, isTakenOut) {
			staying = append(staying, item.String())
		}
	}
	if len(staying) > 0 {
		s.Block(s.Origin, msgNotEmpty.With(core.ListOf(staying)).Fix(s.Def.Deletion.Holds))
	}
	for _, own := range others.of[s.Ref.Key()] {
		s.After = append(s.After, own.Last())
	}
	contents.Before = value.Plain(strconv.Itoa(len(holdings.Items)))
	contents.After = core.SomeNames(goingLater)
	return contents
}

// tieAfter tells how an object refers to the subject once the plan has changed it. It is false unless the plan does
// change it, and the outcome can be foreseen.
func (s *Subject) tieAfter(other core.Ref) (core.Tie, bool) {
	after, isForeseen := s.foreseen[core.Read{Kind: other.Kind, ID: other.StandIn().ID}].(core.HasReferences)
	if !isForeseen {
		return core.Lists, false
	}
	reference, _ := core.StrongestTie(after.References(), s.Ref.Kind, s.Object)
	return reference.Tie, true
}

func (s *Subject) isNoLongerRequiredAfter(change plan.Change) bool {
	tie, _ := s.tieAfter(change.Object)
	return change.Deletes() || tie != core.Requires
}

// checkNewUses blocks the deletion of what another change of the plan begins to name in a text.
func (s *Subject) checkNewUses(others surroundings) {
	if others.wanted[s.Ref.Key()] {
		return
	}
	uses := s.Cloud.Holdings[s.Ref.Key()].Uses
	for _, change := range s.ChangesOf(s.Ref.Kind.Referrers()...) {
		after, _ := s.foreseen[core.Read{Kind: change.Object.Kind, ID: change.Object.StandIn().ID}].(core.HasReferences)
		if after == nil || slices.ContainsFunc(uses,
			func(use core.Use) bool { return use.By.Key() == change.Object.Key() }) {
			continue
		}
		if reference, _ := core.StrongestTie(after.References(), s.Ref.Kind,
			s.Object); reference.Tie == core.Requires &&
			reference.IsInText {
			s.ConflictWithDeletion(s.Origin)
			return
		}
	}
}

// warnOfUses tells of the objects that go on naming the subject, and may work less well without it.
func (s *Subject) warnOfUses(holdings *core.Holdings, others surroundings) {
	var places []string
	for _, use := range holdings.Uses {
		tie, isForeseen := s.tieAfter(use.By)
		isDeleted := slices.ContainsFunc(others.of[use.By.Key()], plan.Change.Deletes) || s.ToDelete(use.By) != nil
		if use.Tie == core.Prefers && !isDeleted && (!isForeseen || tie == core.Prefers) {
			places = append(places, fmt.Sprintf("%s (%s)", use.By, use.Field))
		}
	}
	if places != nil {
		s.Warn(s.Origin, msgStillNamed.With(core.ListOf(places)))
	}
}

var msgStillNamed = core.DefineFinding(core.CodeSideEffect, "kind.still-named",
	"these go on naming it by its id, and may not work as before: %s.", "Change them in this plan.")

// holdings gives nil unless all of them are known. What is the same in every zone can hold things in each.
func (s *Subject) holdings() *core.Holdings {
	if s.Ref.Kind.IsFederated() {
		isKnown := true
		for _, zone := range s.Site.Zones {
			isKnown = s.InZone(zone.ID) != nil && isKnown
		}
		if !isKnown {
			return nil
		}
	}
	if s.Cloud.Holdings[s.Ref.Key()] == nil {
		s.Needs.Holdings[s.Ref] = true
	}
	return s.Cloud.Holdings[s.Ref.Key()]
}

func removesMember(edit plan.Edit, member core.Ref) bool {
	of := edit.Field.Of[len(edit.Field.Part().Of):]
	return edit.After.IsAbsent() && len(of) == 1 && of[0].Kind == member.Kind && of[0].ID == member.ID
}

// isLeftBy reports whether a change takes its object out of the subject.
func (s *Subject) isLeftBy(change plan.Change) bool {
	def := s.Kinds.Of(change.Object.Kind)
	return change.Deletes() || slices.ContainsFunc(change.Net(), func(edit plan.Edit) bool {
		switch field := def.Field(edit.Field); {
		case field.Leaves != nil:
			return field.Leaves(edit, s.Ref)
		case edit.Names != nil:
			return edit.Names.Kind == s.Ref.Kind && len(edit.Field.Of) == 0
		}
		return removesMember(edit, s.Ref)
	})
}

// NeverLeaves is a Field.Leaves for a field that says nothing of what holds its object.
func NeverLeaves(plan.Edit, core.Ref) bool { return false }

var msgNotEmpty = core.DefineFinding(core.CodeNotEmpty, "kind.not-empty",
	"it would still have %s.",
	"")
