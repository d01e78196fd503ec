package core

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Selector picks objects: all its terms must hold. A spec's match and a list's filter are both one.
type Selector struct {
	Origin Origin `json:"origin,omitzero"`
	Terms  []Term `json:"terms"`
}

// Property is something about an object that a term can test, such as its owner.
type Property struct {
	Name string `json:"name"`
	// Key says which tag is meant.
	Key Key `json:"key,omitempty"`
}

// The names of the properties that mean the same for every kind.
const (
	PropertyID   = "id"
	PropertyName = "name"
	PropertyTag  = "tag"
)

// Term holds if the object has any of the values for the property.
type Term struct {
	Property
	Values []string `json:"values"`
	// Patterns lets * in a value stand for any characters, and ? for one.
	Patterns bool `json:"patterns,omitempty"`
	Negated  bool `json:"negated,omitempty"`
	// Withheld marks a term of a stored request whose values were secrets. Such a request cannot be planned again.
	Withheld bool `json:"withheld,omitempty"`
}

// Properties gives the values that an object has for a property.
type Properties func(Property) []string

// Holds tests one object.
func (t Term) Holds(properties Properties) bool {
	for _, has := range properties(t.Property) {
		for _, wanted := range t.Values {
			if wanted == has || t.Patterns && Glob(wanted, has) {
				return !t.Negated
			}
		}
	}
	return t.Negated
}

// Matches reports whether every term holds.
func (s *Selector) Matches(properties Properties) bool {
	for _, term := range s.Terms {
		if !term.Holds(properties) {
			return false
		}
	}
	return true
}

// SelectIDs gives the selector for exactly those objects.
func SelectIDs(ids ...ID) *Selector {
	term := Term{Property: Property{Name: PropertyID}}
	for _, id := range ids {
		term.Values = append(term.Values, id.String())
	}
	return &Selector{Terms: []Term{term}}
}

// IDs gives the ids that the selector is limited to, sorted and each once.
func (s *Selector) IDs() (ids []ID) {
	for _, term := range s.Terms {
		if term.Name != PropertyID || term.Negated {
			continue
		}
		for _, text := range term.Values {
			if id, err := strconv.Atoi(text); err == nil {
				ids = append(ids, ID(id))
			}
		}
	}
	return Distinct(ids)
}

// OnlyIDs reports whether the selector names its objects, so that none need be searched for.
func (s *Selector) OnlyIDs() bool {
	return len(s.Terms) == 1 && s.Terms[0].Name == PropertyID && !s.Terms[0].Negated
}

// Without gives the selector without the terms of one property.
func (s *Selector) Without(name string) *Selector {
	terms := slices.DeleteFunc(slices.Clone(s.Terms), func(term Term) bool { return term.Name == name })
	return &Selector{Origin: s.Origin, Terms: terms}
}

// Glob reports whether a text fits a pattern in which * stands for any characters, and ? for one.
func Glob(pattern, text string) bool {
	// After a mismatch, the last * takes one more character and the rest is tried again.
	var afterStar, retry string
	hasStar := false
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		switch {
		case strings.HasPrefix(pattern, "*"):
			pattern = pattern[1:]
			afterStar = pattern
			retry = text
			hasStar = true
		case strings.HasPrefix(pattern, "?"):
			pattern = pattern[1:]
			text = text[size:]
		case strings.HasPrefix(pattern, text[:size]):
			pattern = pattern[size:]
			text = text[size:]
		case hasStar:
			_, size = utf8.DecodeRuneInString(retry)
			retry = retry[size:]
			pattern = afterStar
			text = retry
		default:
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}
