package kind

import (
	"slices"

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
// It has the subject follow those changes, and gives how much it holds.
func (s *Subject) checkEmptied(others surroundings) (items int) {
	if others.wanted[s.Ref.Key()] {
		s.ConflictWithDeletion(s.Origin)
	}
	holdings := s.holdings()
	if holdings == nil {
		return 0
	}
	var staying []string
	for _, item := range holdings.Items {
		changes := others.of[item.Key()]
		isTakenOut := func(step plan.Step) bool { return removesMember(step.Sets[0], item) }
		if at := slices.IndexFunc(changes, s.isLeftBy); at >= 0 {
			s.After = append(s.After, changes[at].Last())
		} else if !slices.ContainsFunc(s.Steps, isTakenOut) {
			staying = append(staying, item.String())
		}
	}
	if len(staying) > 0 {
		s.Block(s.Origin, msgNotEmpty.With(core.Some(staying)).Fix(s.Def.Deletion.Holds))
	}
	for _, own := range others.of[s.Ref.Key()] {
		s.After = append(s.After, own.Last())
	}
	return len(holdings.Items)
}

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

var msgNotEmpty = core.DefineProblem(core.CodeNotEmpty, "kind.not-empty",
	"it would still have %s.",
	"")
