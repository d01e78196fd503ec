package model

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// Settings are the template of an object that keeps only tags there, such as a host or a user.
type Settings struct {
	Tags value.Attrs
	// Shapes holds the shape of each tag that is more than one text.
	Shapes map[core.Key]value.Shape
	// Sealed lists the encrypted keys that were not decrypted. Their texts are left empty.
	Sealed []core.Key
}

// ReservationKeys gives the template key under which each reservation is stored.
var ReservationKeys = map[core.Key]string{KeyReservedCPU: "RESERVED_CPU", KeyReservedMemory: "RESERVED_MEM"}

// Value gives a tag or a reservation.
func (s Settings) Value(f core.Field) value.Value {
	switch {
	case f.Section != core.SectionTags:
		return value.Optional(s.Tags[ReservationKeys[f.Key]])
	case slices.Contains(s.Sealed, f.Key):
		return value.Sealed()
	}
	return s.Tags.Value(string(f.Key)).Shaped(s.Shapes[f.Key])
}

// FieldsIn gives the fields of the tags.
func (s Settings) FieldsIn(section core.Section) []core.Field {
	if section != core.SectionTags {
		return nil
	}
	return keyFields(section, s.Tags)
}

// Status is that of an object which is always at rest.
func (s Settings) Status() core.Status { return core.Status{} }

func keyFields(section core.Section, attrs value.Attrs) []core.Field {
	fields := make([]core.Field, 0, len(attrs))
	isHardware := slices.Contains(HardwareSections, section)
	for key := range attrs {
		if key == string(core.MarkField.Key) {
			continue
		}
		if isHardware {
			key = strings.ToLower(key)
		}
		fields = append(fields, core.Field{Section: section, Key: core.Key(key)})
	}
	return fields
}

func memberFields(section core.Section, ids []core.ID) (fields []core.Field) {
	for _, id := range ids {
		fields = append(fields, core.Field{Section: section, Of: []core.Ref{{Kind: MemberKinds[section], ID: id}}})
	}
	return fields
}

func membership(members []core.ID, id core.ID) value.Value {
	return value.Membership(slices.Contains(members, id))
}
