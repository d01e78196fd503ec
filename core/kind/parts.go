package kind

import (
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// PartWishes are all that the blocks say of one part that is ByKeys. In a request, such a part is known by its id
// or else by a label, which only holds its settings together.
type PartWishes struct {
	// Part is its field in the request.
	Part   core.Field
	Origin core.Origin
	all    []heldWish
}

// Parts gives the parts of a section, in the order of their first mention.
func (w *Wishes) Parts(section core.Section) (parts []PartWishes) {
	byPart := func(wish heldWish) (core.Address, bool) {
		if wish.Field.Section != section {
			return core.Address{}, false
		}
		return wish.Field.Part().Address(), true
	}
	for _, own := range core.Grouped(w.all, byPart) {
		parts = append(parts, PartWishes{own[0].Field.Part(), own[0].origin, own})
	}
	return parts
}

// ID gives the part's id, or core.NoID.
func (p PartWishes) ID() core.ID {
	// A part of which an object has only one is not known by anything.
	if len(p.Part.Of) == 0 {
		return core.NoID
	}
	return p.Part.Of[0].ID
}

// In gives the wishes for one of its attributes. A set has several.
func (p PartWishes) In(key core.Key) (wishes []Wish) {
	for _, wish := range p.all {
		if wish.Field.Key == key {
			wishes = append(wishes, wish.wish())
		}
	}
	return wishes
}

// Find gives the wish for an attribute that has one value.
func (p PartWishes) Find(key core.Key) (Wish, bool) {
	for _, wish := range p.all {
		if wish.Field.Key == key {
			return wish.wish(), true
		}
	}
	return Wish{}, false
}

// Text gives an attribute's value, or "".
func (p PartWishes) Text(key core.Key) string {
	wish, _ := p.Find(key)
	return wish.Value.Reveal()
}

// Deletes reports whether the part is to go.
func (p PartWishes) Deletes() bool { return p.Text(core.KeyDelete) == value.Bool(true).Reveal() }

// SaysMore reports whether there is a wish for any attribute but the keys.
func (p PartWishes) SaysMore(keys []core.Key) bool {
	return slices.ContainsFunc(p.all, func(wish heldWish) bool { return !slices.Contains(keys, wish.Field.Key) })
}

// Labelled gives the field of a part that a request knows by a label.
func Labelled(section core.Section, of core.Kind, label string) core.Field {
	return core.Field{Section: section, Of: []core.Ref{{Kind: of, ID: core.NoID, Name: label}}}
}

// LabelFor gives the label of a part that has these settings: the values of its keys.
func (p Part) LabelFor(settings []plan.Setting) string {
	var values []string
	for _, key := range p.Keys {
		at := slices.IndexFunc(settings, func(s plan.Setting) bool { return s.Field.Key == key })
		if at >= 0 {
			values = append(values, settings[at].Value.Reveal())
		}
	}
	isKeyless := func(s plan.Setting) bool { return slices.Contains(p.Keyless, s.Field.Key) }
	if values == nil && slices.ContainsFunc(settings, isKeyless) && !deletesPart(settings) {
		return "(empty)"
	}
	return strings.Join(values, " ")
}

func deletesPart(settings []plan.Setting) bool {
	return slices.ContainsFunc(settings, func(s plan.Setting) bool {
		return s.Field.Key == core.KeyDelete && s.Value.IsTrue()
	})
}

// WithoutKeysHint tells how a block means a part that has none of the keys. It starts with a blank, or is empty.
func (p Part) WithoutKeysHint() string {
	if p.Keyless == nil {
		return ""
	}
	return " One that is empty and is not to be deleted needs only its " + string(p.Keyless[0]) + "."
}

// MayRepeat reports whether another block may have the same keys as one with these settings, and mean another part.
func (p Part) MayRepeat(settings []plan.Setting) bool {
	isExact := func(s plan.Setting) bool {
		return slices.Contains(p.Keys, s.Field.Key) && !slices.Contains(p.Vague, s.Field.Key)
	}
	return p.Vague != nil && !slices.ContainsFunc(settings, isExact) && !deletesPart(settings)
}

// repeatSign stands before the count in the label of a block that repeats another. No name can have it.
const repeatSign = " #"

// RepeatedLabel gives the label of the second, or a later, of the blocks that have the same keys.
func RepeatedLabel(label string, count int) string { return label + repeatSign + strconv.Itoa(count) }

// firstLabel gives the label of the first of the blocks that have the same keys as this one.
func (p PartWishes) firstLabel() string {
	if len(p.Part.Of) == 0 {
		return ""
	}
	label, _, _ := strings.Cut(p.Part.Of[0].Name, repeatSign)
	return label
}

// isAddressedBy reports whether a field is the part itself, one of its values, or a member of one of its sets.
func (p Part) isAddressedBy(field core.Field) bool {
	own := len(field.Part().Of)
	if own == 0 || field.Of[own-1].Kind != p.Of {
		return false
	}
	if inner := fieldAmong(p.Fields, field.Key); inner != nil {
		if set, isSet := inner.Type.(Members); isSet {
			return len(field.Of) == own+1 && field.Of[own].Kind == set.Kind
		}
	}
	return len(field.Of) == own
}
