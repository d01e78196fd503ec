package core

import (
	"regexp"
	"slices"
	"strings"
)

var secretKey = regexp.MustCompile(`(?i)PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|PRIVATE|API_?KEY`)

// LooksSecret reports whether a key's name marks its value as a secret.
func LooksSecret(key, text string) bool {
	isSwitch := strings.EqualFold(key, "TOKEN") && (strings.EqualFold(text, "yes") || strings.EqualFold(text, "no"))
	return !isSwitch && secretKey.MatchString(key)
}

// Scrubber masks known secrets in text that others wrote, such as the server's errors.
func Scrubber(secrets []string) *strings.Replacer {
	// Longest first, so that no secret is left half masked by a shorter one inside it.
	sorted := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range sorted {
		if secret != "" {
			pairs = append(pairs, secret, Masked)
		}
	}
	return strings.NewReplacer(pairs...)
}

// Place is a field of an object, in a form that can key a map.
type Place struct{ Object, Field string }

// PlaceOf gives the place of that field.
func PlaceOf(object Ref, field Field) Place { return Place{object.Key(), field.String()} }

// SecretPlaceOf is PlaceOf for a secret. That of a VM which has no id yet is the same for all VMs of its name.
func SecretPlaceOf(object Ref, field Field) Place {
	if object.Owner != "" {
		object = object.ByName()
	}
	return PlaceOf(object, field)
}

// SecretFields are the places where earlier runs have written secrets. Nothing in the cloud marks those.
type SecretFields map[Place]bool

// Mask gives a value that was found in the cloud, as a secret if one was written there.
func (s SecretFields) Mask(object Ref, field Field, found Value) Value {
	if len(s) > 0 && (s[PlaceOf(object, field)] || s[PlaceOf(object.ByName(), field)]) {
		return found.Concealed()
	}
	return found
}
