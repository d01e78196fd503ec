package kind

import "oneplan/core"

// Adds reports whether a wish for a set puts its member in.
func (w Wish) Adds() bool { return !w.Value.IsAbsent() }

// Member gives the object that a wish for a set is about.
func (w Wish) Member() core.Ref { return w.Field.Of[0] }

// WishMember makes a wish for a set.
func WishMember(section core.Section, member core.Ref, adds bool, origin core.Origin) Wish {
	field := core.Field{Section: section, Of: []core.Ref{member}}
	return Wish{core.Setting{Field: field, Value: core.Membership(adds)}, origin}
}

// MemberWishes gives what is wanted of a set, with each member looked up. Those that are added come first.
func (s *Subject) MemberWishes(section core.Section) []Wish {
	kind := s.Def.Field(core.Field{Section: section}).Type.(Members).Kind
	var present []core.ID
	for _, field := range s.Object.FieldsIn(section) {
		present = append(present, field.Of[0].ID)
	}
	var added, removed []Wish
	for _, wish := range s.Want.In(section) {
		named := wish.Of()[0]
		if !wish.Adds() && s.IsGone(kind, named) {
			continue
		}
		member, ok := s.Resolve(kind, named, present...)
		if ok && wish.Adds() {
			added = append(added, WishMember(section, member, true, wish.Origin))
		} else if ok {
			removed = append(removed, WishMember(section, member, false, wish.Origin))
		}
	}
	return s.MergeMembers(append(added, removed...))
}

// MergeMembers leaves one wish for each member, and reports those that contradict each other.
func (s *Subject) MergeMembers(wishes []Wish) []Wish {
	var merged Wishes
	for _, wish := range wishes {
		s.MergeWish(&merged, wish)
	}
	return merged.all
}

// IsGone tells of an object that does not exist, and so is in no set: the same spec may have deleted it.
func (s *Subject) IsGone(kind core.Kind, named core.NameOrID) bool {
	_, isNew := s.Made(kind, named.Name)
	if def := s.Kinds.Of(kind); def == nil || def.Deletion == nil || isNew || !s.Lacks(kind, named.Name) {
		return false
	}
	s.Warn(named.Origin, msgNothingToRemove.With(kind.Noun(), named.Name))
	return true
}

// ChangeMember adds the step for a wish, unless that is true already. It reports whether it did.
func (s *Subject) ChangeMember(wish Wish, isMember bool) bool {
	switch {
	case wish.Adds() == isMember:
		return false
	case isMember:
		s.Store(core.OpRemoveMember, core.Edit{Field: wish.Field, Before: core.Member})
	default:
		s.Store(core.OpAddMember, core.Edit{Field: wish.Field, After: core.Member})
	}
	return true
}

// WriteMembers adds the steps that make a set as it is wanted.
func (s *Subject) WriteMembers(section core.Section) {
	for _, wish := range s.MemberWishes(section) {
		s.ChangeMember(wish, !s.Object.Value(wish.Field).IsAbsent())
	}
}

var msgNothingToRemove = core.DefineProblem(core.CodeNoMatch, "kind.nothing-to-remove",
	"there is no %s %q to remove.",
	"Check the name, unless it has been deleted.")
