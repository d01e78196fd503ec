package kind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// A set's only is one setting. Its field is the set's own, without a member or an item, and its value lists those.
// No name can hold the bar between two members, or the # before an id.
const memberSeparator = "|"

// IsOnly reports whether a setting's field stands for the only of a set.
func (d *Def) IsOnly(field core.Field) bool {
	if _, isSet := d.Inner(field).Type.(Members); isSet {
		return len(field.Of) == 1
	}
	switch d.Field(field).Type.(type) {
	case Members, Items:
		return len(field.Of) == 0 && field.Key == ""
	}
	return false
}

func (d *Def) memberKind(set core.Field) core.Kind {
	return cmp.Or(d.Inner(set).Type, d.Field(set).Type).(Members).Kind
}

// OnlyMembers gives the value of an only that lists objects.
func OnlyMembers(members []core.NameOrID) value.Value {
	var texts []string
	for _, member := range members {
		texts = append(texts, cmp.Or(member.Name, "#"+member.ID.String()))
	}
	return value.Plain(strings.Join(core.Distinct(texts), memberSeparator))
}

// MembersOfOnly is the reverse of OnlyMembers.
func MembersOfOnly(only value.Value) (members []core.NameOrID) {
	for text := range strings.SplitSeq(only.Reveal(), memberSeparator) {
		if text != "" {
			members = append(members, NameOrIDIn(text))
		}
	}
	return members
}

// NameOrIDIn reads a name as a list shows it: one that ends in # and a number means the object of that id.
func NameOrIDIn(text string) core.NameOrID {
	_, digits, _ := strings.Cut(text, "#")
	if id, err := strconv.ParseUint(digits, 10, 31); err == nil {
		return core.NameOrID{ID: core.ID(id)}
	}
	return core.NameOrID{Name: text}
}

// WithoutOnly gives the wishes for a set of objects, with what its only adds and removes in place of that.
// Names that cannot repeat are not looked up.
func (s *Subject) WithoutOnly(set core.Field, wishes []Wish, present []core.ID) []Wish {
	at := slices.IndexFunc(wishes, func(wish Wish) bool { return s.Def.IsOnly(wish.Field) })
	if at < 0 {
		return wishes
	}
	only := wishes[at]
	others := slices.Delete(slices.Clone(wishes), at, at+1)
	kind := s.Def.memberKind(set)
	if !s.HasAll(kind) {
		return others
	}
	listed := MembersOfOnly(only.Value)
	for i := range listed {
		var isFound bool
		listed[i].Origin = only.Origin
		if listed[i], isFound = s.identified(kind, listed[i], present); !isFound {
			return others
		}
	}
	isListed := func(member core.NameOrID) bool {
		return slices.ContainsFunc(listed, func(other core.NameOrID) bool { return s.areSame(kind, member, other) })
	}
	wishFor := func(member core.NameOrID, adds bool) Wish {
		return Wish{plan.Setting{Field: set.Member(member.Ref(kind)), Value: value.Membership(adds)}, only.Origin}
	}
	all := others
	for _, wish := range others {
		if !wish.Adds() {
			continue
		}
		if member, isFound := s.identified(kind, wish.NamesMember(), present); isFound && !isListed(member) {
			s.Conflict(cmp.Or(string(set.Key), string(set.Section)), only.Origin, wish.Origin)
		}
	}
	for _, member := range listed {
		all = append(all, wishFor(member, true))
	}
	for _, id := range present {
		member := core.NameOrID{ID: id}
		// One that the plan creates has no id yet. A new object can inherit it from another.
		made, isNew := s.standIns[id]
		if isNew && !kind.NamesRepeat() {
			member = core.NameOrID{Name: made.Name}
		}
		if (id >= 0 || isNew) && !isListed(member) {
			all = append(all, wishFor(member, false))
		}
	}
	return all
}

// identified gives the id, or the stand-in id, of an object whose name may be another's too. It reports one that
// cannot be found. An object of any other kind stays as it is named.
func (s *Subject) identified(kind core.Kind, named core.NameOrID, present []core.ID) (core.NameOrID, bool) {
	if !kind.NamesRepeat() {
		return named, true
	}
	ref, isFound := s.Resolve(kind, named, present...)
	return core.NameOrID{ID: ref.StandIn().ID}, isFound
}

// areSame reports whether two names or ids can mean one object.
func (p *Planning) areSame(kind core.Kind, a, b core.NameOrID) bool {
	if (a.Name == "") == (b.Name == "") {
		return a.Name == b.Name && (a.Name != "" || a.ID == b.ID)
	}
	id := a.ID
	if a.Name != "" {
		id = b.ID
	}
	_, status := p.Cloud.Pool(kind).Get(id)
	return status == core.Seen && p.RefTo(kind, id).Name == a.Name+b.Name
}
