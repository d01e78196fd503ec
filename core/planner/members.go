package planner

import (
	"slices"

	"oneplan/core"
)

// memberWish says whether one object is to be in a set.
type memberWish struct {
	field core.Field
	core.Wish[core.Value]
}

func (w memberWish) member() core.Ref { return w.field.Of[0] }
func (w memberWish) adds() bool       { return !w.Value.IsAbsent() }

func wishMember(section core.Section, member core.Ref, adds bool, origin core.Origin) memberWish {
	return memberWish{core.Field{Section: section, Of: []core.Ref{member}}, core.Want(map[bool]core.Value{true: core.Member}[adds], origin)}
}

// memberWishes resolves what the blocks say of a set, which now has those members.
func (s *subject) memberWishes(section core.Section, sets []core.SetIntent, members []core.ID) []memberWish {
	var wishes []memberWish
	for _, set := range sets {
		for i, nameOrID := range slices.Concat(set.Add, set.Remove) {
			adds := i < len(set.Add)
			if !adds && s.isGone(core.MemberKinds[section], nameOrID) {
				continue
			}
			if member, ok := s.mentioned(core.MemberKinds[section], nameOrID, members); ok {
				wishes = append(wishes, wishMember(section, member, adds, nameOrID.Origin))
			}
		}
	}
	return s.mergeMembers(wishes)
}

func (s *subject) mergeMembers(wishes []memberWish) (merged []memberWish) {
	for _, same := range grouped(wishes, func(w memberWish) (core.Ref, bool) { return w.member(), true }) {
		for _, other := range same[1:] {
			mergeWish(s, other.field.String(), &same[0].Wish, other.Wish)
		}
		merged = append(merged, same[0])
	}
	return merged
}

// isGone tells of a user or group that does not exist, and so is in no set: the same spec may have deleted it.
func (s *subject) isGone(kind core.Kind, nameOrID core.NameOrID) bool {
	if _, isNew := s.made[label{kind, nameOrID.Name}]; kind != core.KindUser && kind != core.KindGroup || isNew || !s.lacks(kind, nameOrID.Name) {
		return false
	}
	s.warn(nameOrID.Origin, problemf(core.CodeNoMatch, "there is no %s %q to remove.", kind, nameOrID.Name).fix("Check the name, unless it has been deleted."))
	return true
}

// changeMember adds the step for a wish, unless that is true already. It reports whether it did.
func (s *subject) changeMember(wish memberWish, isMember bool) bool {
	switch {
	case wish.adds() == isMember:
		return false
	case isMember:
		s.store(core.OpRemoveMember, core.Edit{Field: wish.field, Before: core.Member})
	default:
		s.store(core.OpAddMember, core.Edit{Field: wish.field, After: core.Member})
	}
	return true
}
