package model

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Sections are the vectors of a template, by their names. A single value that occurs several times is among them,
// with each text under the empty key.
type Sections map[string][]value.Attrs

// Value gives a field of core.SectionOther.
func (s Sections) Value(f core.Field) value.Value {
	key, isText := core.ParseSectionKey(f.Key)
	if all := s[key.Name]; isText && key.Place < len(all) {
		return all[key.Place].Value(key.Key)
	}
	return value.Value{}
}

// Fields lists the texts, but for those of the sections that have an attribute. hasAttribute may be nil.
func (s Sections) Fields(hasAttribute func(name string, place int) bool) (fields []core.Field) {
	for name, all := range s {
		for place, attrs := range all {
			if hasAttribute != nil && hasAttribute(name, place) {
				continue
			}
			for key := range attrs {
				fields = append(fields, core.SectionKey{Name: name, Place: place, Key: key}.Field())
			}
		}
	}
	return fields
}

// Edit makes an edit of core.SectionOther, and gives the name that it touches. It leaves a section that is to go empty.
func (s Sections) Edit(edit plan.Edit) (touched string) {
	key, _ := core.ParseSectionKey(edit.Field.Key)
	for len(s[key.Name]) <= key.Place {
		s[key.Name] = append(s[key.Name], value.Attrs{})
	}
	s[key.Name][key.Place][key.Key] = edit.After.Reveal()
	if edit.After.IsAbsent() {
		delete(s[key.Name][key.Place], key.Key)
	}
	return key.Name
}

// Seal blanks the texts under the paths, as in "SECTION/KEY", and gives the fields that had one.
func (s Sections) Seal(paths []string) (sealed []core.Field) {
	for _, path := range paths {
		name, key, _ := strings.Cut(path, "/")
		for place, attrs := range s[name] {
			if attrs[key] != "" {
				attrs[key] = ""
				sealed = append(sealed, core.SectionKey{Name: name, Place: place, Key: key}.Field())
			}
		}
	}
	return sealed
}

// isDeviceOrMap reports whether a section of a VM or of a template has an attribute of its own.
func isDeviceOrMap(name string, place int) bool {
	isMap := func(section core.Section) bool { return section.ServerName() == name }
	return slices.Contains([]string{"DISK", "NIC", "NIC_ALIAS", "VMGROUP"}, name) ||
		place == 0 && (name == "CONTEXT" || slices.ContainsFunc(HardwareSections, isMap))
}
