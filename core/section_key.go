package core

import (
	"strconv"
	"strings"
)

// SectionKey addresses one text among the sections of a template that have no attribute of their own.
type SectionKey struct {
	// Name is the section's. Place counts those of that name, from 0 on.
	Name  string
	Place int
	// Key is empty where the name is that of a single value which occurs several times.
	Key string
}

// mostSections bounds the sections of one name.
const mostSections = 1000

// Field gives the field, whose key is NAME.KEY in the first section of a name and NAME.1.KEY in the second.
// That of a repeated value is NAME.0.
func (k SectionKey) Field() Field {
	path := k.Name
	if k.Place > 0 || k.Key == "" {
		path += "." + strconv.Itoa(k.Place)
	}
	if k.Key != "" {
		path += "." + k.Key
	}
	return Field{Section: SectionOther, Key: Key(path)}
}

// ParseSectionKey is the reverse of SectionKey.Field. It is false for any other key, and then gives only the Name.
func ParseSectionKey(key Key) (SectionKey, bool) {
	name, rest, _ := strings.Cut(string(key), ".")
	parsed := SectionKey{Name: name, Key: rest}
	digits, last, _ := strings.Cut(rest, ".")
	if place, err := strconv.ParseUint(digits, 10, 31); err == nil {
		parsed = SectionKey{name, int(place), last}
	}
	isStorable := Key(name).IsStorable() && (parsed.Key == "" || Key(parsed.Key).IsStorable())
	if !isStorable || parsed.Place >= mostSections || parsed.Field().Key != key {
		return SectionKey{Name: name}, false
	}
	return parsed, true
}

// WholeSection gives the field by which a block says that it gives all sections of a name.
func WholeSection(name string) Field { return Field{Section: SectionOther, Key: Key(name)} }

// secretName gives the name by which a field is told to be secret. Of an input's description, only the
// default can be one.
func secretName(f Field, text string) (name string, canBeSecret bool) {
	if f.Section != SectionOther {
		return string(f.Key), true
	}
	key, _ := ParseSectionKey(f.Key)
	if key.Name != UserInputs {
		return string(f.Key), true
	}
	const typeAt, defaultAt = 1, 4
	parts := strings.SplitN(text, "|", defaultAt+1)
	if len(parts) <= defaultAt || strings.TrimSpace(parts[defaultAt]) == "" || parts[defaultAt] == UnsaidPart {
		return key.Key, false
	}
	if parts[typeAt] == "password" {
		return "PASSWORD", true
	}
	return key.Key, parts[typeAt] != "boolean"
}
