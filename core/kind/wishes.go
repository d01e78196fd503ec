package kind

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Wish is a setting with its place.
type Wish struct {
	plan.Setting
	Origin core.Origin
}

// Names gives the object that the wish's value names.
func (w Wish) Names() core.NameOrID {
	if w.IsID {
		return core.NameOrID{ID: core.ID(core.ParseNumber(w.Value.Reveal())), Origin: w.Origin}
	}
	return core.NameOrID{Name: w.Value.Reveal(), Origin: w.Origin}
}

// Of gives the objects that the wish's field is about.
func (w Wish) Of() (all []core.NameOrID) {
	for _, ref := range w.Field.Of {
		named := core.NameOrID{ID: ref.ID, Origin: w.Origin, AnyCase: w.AnyCase}
		if ref.ID == core.NoID {
			named.Name = ref.Name
		}
		all = append(all, named)
	}
	return all
}

// Wishes are all that the blocks say of one object, in the order of their first mention. The zero Wishes are empty.
type Wishes struct {
	all []heldWish
	// index is made once they are too many to go through.
	index map[core.Address]int
}

// heldWish shares its setting with a block: a plan can be about 100,000 objects.
type heldWish struct {
	*plan.Setting
	origin core.Origin
}

func (h heldWish) wish() Wish { return Wish{*h.Setting, h.origin} }

// placeOf gives that of the wish for a field, or -1.
func (w *Wishes) placeOf(field core.Field) int {
	if w.index != nil {
		if at, has := w.index[field.Address()]; has {
			return at
		}
		return -1
	}
	for at := range w.all {
		own := &w.all[at].Field
		if own.Key == field.Key && own.Section == field.Section && own.Address() == field.Address() {
			return at
		}
	}
	return -1
}

// Find gives the wish for a field.
func (w *Wishes) Find(field core.Field) (Wish, bool) {
	if at := w.placeOf(field); at >= 0 {
		return w.all[at].wish(), true
	}
	return Wish{}, false
}

// Value gives the wish for a field.
func (w *Wishes) Value(field core.Field) core.Wish[value.Value] {
	wish, has := w.Find(field)
	return core.Wish[value.Value]{Value: wish.Value, Origin: wish.Origin, Given: has}
}

// Get gives the wish for a field that stands in no section.
func (w *Wishes) Get(key core.Key) core.Wish[value.Value] { return w.Value(core.Field{Key: key}) }

// HasAny reports whether there is a wish for a section.
func (w *Wishes) HasAny(section core.Section) bool {
	return slices.ContainsFunc(w.all, func(wish heldWish) bool { return wish.Field.Section == section })
}

// HasKeyIn reports whether there is a wish for that key of any part in a section.
func (w *Wishes) HasKeyIn(section core.Section, key core.Key) bool {
	return slices.ContainsFunc(w.all, func(wish heldWish) bool {
		return wish.Field.Section == section && wish.Field.Key == key
	})
}

// In gives the wishes for a section.
func (w *Wishes) In(section core.Section) (wishes []Wish) {
	for _, wish := range w.all {
		if wish.Field.Section == section {
			wishes = append(wishes, wish.wish())
		}
	}
	return wishes
}

// Texts gives the wishes for a section's keys.
func (w *Wishes) Texts(section core.Section) (texts core.AttrWishes) {
	for _, wish := range w.all {
		if wish.Field.Section != section {
			continue
		}
		if texts == nil {
			texts = core.AttrWishes{}
		}
		texts[wish.Field.Key] = core.Want(wish.Value, wish.origin)
	}
	return texts
}

// Put adds a wish, or replaces the one for its field.
func (w *Wishes) Put(wish Wish) {
	held := heldWish{&wish.Setting, wish.Origin}
	if at := w.placeOf(wish.Field); at >= 0 {
		w.all[at] = held
	} else {
		w.add(held)
	}
}

// add is for a field that has no wish yet.
func (w *Wishes) add(wish heldWish) {
	const few = 48
	w.all = append(w.all, wish)
	if len(w.all) <= few {
		return
	}
	if w.index == nil {
		w.index = map[core.Address]int{}
	}
	for at := len(w.index); at < len(w.all); at++ {
		w.index[w.all[at].Field.Address()] = at
	}
}

// Set is Put for a field that stands in no section.
func (w *Wishes) Set(key core.Key, value value.Value, origin core.Origin) {
	w.Put(Wish{plan.Setting{Field: core.Field{Key: key}, Value: value}, origin})
}

// Merge takes in what blocks say of the subject, and reports where they contradict each other.
// What earlier calls have taken in is not contradicted: it stands.
func (s *Subject) Merge(blocks ...plan.Block) {
	s.blocks = append(s.blocks, blocks...)
	standing := len(s.Want.all)
	for _, block := range blocks {
		s.Want.all = slices.Grow(s.Want.all, len(block.Settings))
		for i := range block.Settings {
			wish := heldWish{&block.Settings[i], block.OriginOf(block.Settings[i])}
			if at := s.Want.placeOf(wish.Field); at < 0 {
				s.Want.add(wish)
			} else if at >= standing {
				s.MergeWish(&s.Want, wish.wish())
			}
		}
	}
}

// MergeWish adds one wish to others, unless it contradicts one of them. Of two equal values, a secret one stands.
func (s *Subject) MergeWish(into *Wishes, wish Wish) {
	earlier, has := into.Find(wish.Field)
	switch {
	case has && (!earlier.Value.Equal(wish.Value) || earlier.IsID != wish.IsID):
		s.Conflict(s.Def.SpecName(wish.Field), earlier.Origin, wish.Origin)
	case !has, wish.Value.IsSecret():
		into.Put(wish)
	}
}

// Conflict reports two wishes for one thing. It names no value: that may be a secret.
func (s *Subject) Conflict(what string, first, second core.Origin) {
	if first == second {
		s.Block(second, msgGivenTwice.With(what))
		return
	}
	s.Block(second, msgConflict.With(what, first, second))
}

// AsWord gives a wish for a value of a type whose values are words.
func AsWord[T ~string](wish core.Wish[value.Value]) core.Wish[T] {
	return core.Wish[T]{Value: T(wish.Value.Reveal()), Origin: wish.Origin, Given: wish.Given}
}

// AsBool gives a wish for a value of the type Boolean.
func AsBool(wish core.Wish[value.Value]) core.Wish[bool] {
	return core.Wish[bool]{Value: wish.Value.IsTrue(), Origin: wish.Origin, Given: wish.Given}
}

// AsNumber gives a wish for a value of a type whose values are numbers.
func AsNumber[T ~int | ~int64 | ~float64](wish core.Wish[value.Value]) core.Wish[T] {
	return core.Wish[T]{Value: T(core.ParseNumber(wish.Value.Reveal())), Origin: wish.Origin, Given: wish.Given}
}

// AsTime gives a wish for a value of the type Time.
func AsTime(wish core.Wish[value.Value]) core.Wish[time.Duration] {
	length, _ := time.ParseDuration(wish.Value.Reveal()) // a wish that is not given has no text
	return core.Wish[time.Duration]{Value: length, Origin: wish.Origin, Given: wish.Given}
}

var (
	msgGivenTwice = core.DefineFinding(core.CodeConflict, "kind.given-twice",
		"%s is given two different values.",
		"Remove one.")
	msgConflict = core.DefineFinding(core.CodeConflict, "kind.conflict",
		"%s has one value at %s and another at %s.",
		"Remove one, or make them the same.")
)
