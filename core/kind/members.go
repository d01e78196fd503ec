package kind

import (
	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Adds reports whether a wish for a set puts its member in.
func (w Wish) Adds() bool { return !w.Value.IsAbsent() }

// Member gives the object that a wish for a set is about.
func (w Wish) Member() core.Ref { return w.Field.Of[len(w.Field.Of)-1] }

// NamesMember gives that object as the wish names it.
func (w Wish) NamesMember() core.NameOrID { return w.Of()[len(w.Field.Of)-1] }

// WishMember makes a wish for a set.
func WishMember(section core.Section, member core.Ref, adds bool, origin core.Origin) Wish {
	field := core.Field{Section: section, Of: []core.Ref{member}}
	return Wish{plan.Setting{Field: field, Value: value.Membership(adds)}, origin}
}

// MemberWishes gives what is wanted of one of the subject's sets, with each member looked up.
// Those that are added come first.
func (s *Subject) MemberWishes(section core.Section) []Wish {
	return s.MemberWishesAmong(core.Field{Section: section}, s.Want.In(section), s.MembersIn(section))
}

// MembersIn gives the ids of those that one of the subject's sets has now.
func (s *Subject) MembersIn(section core.Section) (ids []core.ID) {
	for _, field := range s.Object.FieldsIn(section) {
		ids = append(ids, field.Of[0].ID)
	}
	return ids
}

// MemberWishesAmong is MemberWishes for any set, also one within a part. present are the members that it has.
func (s *Subject) MemberWishesAmong(set core.Field, wishes []Wish, present []core.ID) []Wish {
	kind := s.Def.memberKind(set)
	var added, removed []Wish
	for _, wish := range s.WithoutOnly(set, wishes, present) {
		named := wish.NamesMember()
		if !wish.Adds() && s.IsGone(kind, named) {
			continue
		}
		member, ok := s.Resolve(kind, named, present...)
		wish.Field = set.Member(member)
		if ok && wish.Adds() {
			added = append(added, wish)
		} else if ok {
			removed = append(removed, wish)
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
	distinct := make([]Wish, len(merged.all))
	for i, held := range merged.all {
		distinct[i] = held.wish()
	}
	return distinct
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
		s.Store(plan.OpRemoveMember, plan.Edit{Field: wish.Field, Before: value.Member})
	default:
		s.Store(plan.OpAddMember, plan.Edit{Field: wish.Field, After: value.Member})
	}
	return true
}

// WriteMembers adds the steps that make a set as it is wanted.
func (s *Subject) WriteMembers(section core.Section) {
	for _, wish := range s.MemberWishes(section) {
		s.ChangeMember(wish, !s.Object.Value(wish.Field).IsAbsent())
	}
}

var msgNothingToRemove = core.DefineFinding(core.CodeNoMatch, "kind.nothing-to-remove",
	"there is no %s %q to remove.",
	"Check the name, unless it has been deleted.")
