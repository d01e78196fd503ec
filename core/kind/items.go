package kind

import (
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// ReplacePrefix stands before the key of an old item, in the field of the setting that gives the new one.
const ReplacePrefix = "replace "

// WholeText turns the wishes for a set of texts into one for the text that holds them all. That keeps the other items
// as they are. held gives what the object has. The wish is not Given if nothing is to change.
func (s *Subject) WholeText(section core.Section, held func(core.Field) value.Value) (whole core.Wish[value.Value]) {
	wishes := s.Want.Texts(section)
	if len(wishes) == 0 {
		return whole
	}
	set := s.Def.Line(string(section)).Type.(Items)
	origin := s.Want.In(section)[0].Origin
	stored := held(set.Whole)
	switch other := s.Want.Value(set.Whole); {
	case other.Given:
		s.Block(origin, msgSetAndWhole.With(section, origin, set.Whole, other.Origin, set.Whole.Key))
		return whole
	case stored.IsSealed(), stored.IsOpaque():
		s.Block(origin, msgSetUnreadable.With(set.Whole))
		return whole
	}
	had := set.Split(stored.Reveal())
	items := set.apply(had, s.itemWishes(section, set, wishes, had))
	if slices.Equal(items, had) {
		return whole
	}
	text := value.AsStored(strings.Join(items, set.Separator))
	if cause := core.NotLiteral(set.Whole, text); !cause.IsZero() {
		s.Block(origin, msgSetWouldBeMangled.With(set.Whole, cause))
		return whole
	}
	if text == "" {
		return core.Want(value.Value{}, origin)
	}
	return core.Want(stored.WithText(text), origin)
}

// itemWishes gives the wishes with what only and replace add and remove in their place.
func (s *Subject) itemWishes(section core.Section, set Items, given core.AttrWishes, had []string) core.AttrWishes {
	wishes := core.AttrWishes{}
	put := func(key core.Key, wish core.Wish[value.Value]) {
		if earlier, has := wishes[key]; has && earlier.Value.IsAbsent() != wish.Value.IsAbsent() {
			s.Conflict(string(section), earlier.Origin, wish.Origin)
		}
		wishes[key] = wish
	}
	add := func(text string, origin core.Origin) {
		for _, item := range set.Split(text) {
			if keys := set.Keys(item); len(keys) > 0 {
				put(keys[0], core.Want(value.Plain(item), origin))
			}
		}
	}
	only := given[""]
	add(only.Value.Reveal(), only.Origin)
	listed := maps.Clone(wishes)
	for key, wish := range core.Sorted(given) {
		old, replaces := strings.CutPrefix(string(key), ReplacePrefix)
		hasOld := func(item string) bool { return slices.Contains(set.Keys(item), core.Key(old)) }
		switch {
		case key == "", replaces && !slices.ContainsFunc(had, hasOld):
		case replaces:
			put(core.Key(old), core.Want(value.Value{}, wish.Origin))
			add(wish.Value.Reveal(), wish.Origin)
		default:
			put(key, wish)
		}
	}
	if !only.Given {
		return wishes
	}
	for key, wish := range core.Sorted(wishes) {
		if !wish.Value.IsAbsent() && !listed[key].Given {
			s.Conflict(string(section), only.Origin, wish.Origin)
		}
	}
	for _, item := range had {
		if keys := set.Keys(item); len(keys) > 0 && !listed[keys[0]].Given {
			put(keys[0], core.Want(value.Value{}, only.Origin))
		}
	}
	return wishes
}

// apply gives the items without those that are to go, and then the new ones.
func (set Items) apply(had []string, wishes core.AttrWishes) []string {
	present := map[core.Key]bool{}
	items := slices.DeleteFunc(slices.Clone(had), func(item string) bool {
		return slices.ContainsFunc(set.Keys(item), func(key core.Key) bool {
			present[key] = true
			return wishes[key].Given && wishes[key].Value.IsAbsent()
		})
	})
	for key, wish := range core.Sorted(wishes) {
		if !wish.Value.IsAbsent() && !present[key] {
			items = append(items, wish.Value.Reveal())
		}
	}
	return items
}

var (
	msgSetAndWhole = core.DefineFinding(core.CodeConflict, "kind.set-and-whole",
		"%s at %s and %s at %s both set %s.", "Use one of the two.")
	msgSetUnreadable = core.DefineFinding(core.CodeInvalidValue, "kind.set-unreadable",
		"%s is encrypted, or is no single text, so its other entries cannot be kept.", "Set the whole of it.")
	msgSetWouldBeMangled = core.DefineFinding(core.CodeInvalidValue, "kind.set-would-be-mangled",
		"%s would hold %s, and so would not arrive whole.", "Take that out of the entry's comment.")
)
