package core

import (
	"slices"
	"strings"

	"oneplan/core/secret"
	"oneplan/core/value"
)

// Scrubber masks known secrets in text that others wrote, such as the server's errors.
func Scrubber(secrets []string) *strings.Replacer {
	// Longest first, so that no secret is left half masked by a shorter one inside it.
	sorted := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, text := range slices.Compact(sorted) {
		if text != "" {
			pairs = append(pairs, text, value.Masked)
		}
	}
	return strings.NewReplacer(pairs...)
}

// Place is a field of an object, in a form that can key a map.
type Place struct{ Object, Field string }

// Former gives the place that remembers an overwritten secret. Objects that were made from this one may still have it.
func (p Place) Former() Place { return Place{"copies of " + p.Object, p.Field} }

// PlaceOf gives the place of that field.
func PlaceOf(object Ref, field Field) Place { return Place{object.Key(), field.String()} }

// SecretPlaceOf is PlaceOf for a secret. That of a new object whose name can repeat is the same for all of its name.
func SecretPlaceOf(object Ref, field Field) Place {
	if object.Owner != "" {
		object = object.ByName()
	}
	return PlaceOf(object, field)
}

// SecretFields are the places where earlier runs have written secrets. Nothing in the cloud marks those.
type SecretFields map[Place]bool

// Mask gives a value that was found in the cloud, as a secret if one was written there.
func (s SecretFields) Mask(object Ref, field Field, found value.Value) value.Value {
	if len(s) > 0 && (s[PlaceOf(object, field)] || s[PlaceOf(object.ByName(), field)]) {
		return found.Concealed()
	}
	return found
}

// Copy is an object that the server has made from another, with all the texts of that.
type Copy interface {
	// Original gives the kind and the id of the other. The id is NoID if there is none.
	Original() (Kind, ID)
}

// MaskOwn is Mask for what an object holds in a field. A copy has the secrets of its original too.
func (s SecretFields) MaskOwn(ref Ref, object Object, field Field) value.Value {
	value := s.Mask(ref, field, object.Value(field))
	copied, isCopy := object.(Copy)
	if len(s) == 0 || !isCopy {
		return value
	}
	kind, id := copied.Original()
	original := PlaceOf(Ref{Zone: ref.Zone, Kind: kind, ID: id}, field)
	if id != NoID && (s[original] || s[original.Former()]) {
		return value.Concealed()
	}
	return value
}

// MarkClones adds each place that has the same text as a secret in the same field of another of the objects.
// The server does not record which object was cloned from which.
func (s SecretFields) MarkClones(site *Site, kind Kind, objects []Identified) {
	type content struct{ field, text string }
	if len(s) == 0 {
		return
	}
	holders := map[content][]Place{}
	for _, item := range objects {
		object, hasValues := item.(Object)
		if !hasValues {
			return
		}
		for _, field := range TextFields(object) {
			if text := object.Value(field).Reveal(); text != "" {
				place := PlaceOf(site.RefTo(kind, item.Identity()), field)
				holders[content{place.Field, text}] = append(holders[content{place.Field, text}], place)
			}
		}
	}
	for _, places := range holders {
		if slices.ContainsFunc(places, func(place Place) bool { return s[place] }) {
			for _, place := range places {
				s[place] = true
			}
		}
	}
}

// MessageScrubber masks the known secrets in a message, and the values that it quotes of fields with secret keys.
func MessageScrubber(known *strings.Replacer, keys secret.Keys) func(message string) string {
	return func(message string) string { return keys.MaskQuoted(known.Replace(message), value.Masked) }
}
