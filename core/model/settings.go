package model

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// Settings are the template of an object that keeps only tags there, such as a host or a user.
type Settings struct {
	// Kind tells which of the keys hold attributes.
	Kind core.Kind
	Tags value.Attrs
	// Sections holds in full the tags that are more than one text.
	Sections Sections
	// Shapes holds the shape of each tag that is more than one text.
	Shapes map[core.Key]value.Shape
	// Sealed lists the encrypted keys that were not decrypted. Their texts are left empty.
	Sealed []core.Key
}

// Value gives a tag, a text of a section, or an attribute that has a server key.
func (s Settings) Value(f core.Field) value.Value {
	switch {
	case f.Section != core.SectionTags && f.Section != core.SectionOther:
		return s.Kind.ServerKey(f).Read(s.Tags)
	case slices.Contains(s.Sealed, f.Key):
		return value.Sealed()
	case f.Section == core.SectionOther:
		return s.Sections.Value(f)
	}
	return s.Tags.Value(string(f.Key)).Shaped(s.Shapes[f.Key])
}

// FieldsIn gives the fields of the tags, or of the sections.
func (s Settings) FieldsIn(section core.Section) []core.Field {
	switch section {
	case core.SectionTags:
		return tagFields(s.Tags, s.Shapes)
	case core.SectionOther:
		return s.Sections.Fields(nil)
	}
	return nil
}

// Forget takes a key out of the template, because the object holds it in another form.
func (s Settings) Forget(key string) {
	delete(s.Tags, key)
	delete(s.Sections, key)
}

// tagFields lists the tags that are one text.
func tagFields(tags value.Attrs, shapes map[core.Key]value.Shape) []core.Field {
	return slices.DeleteFunc(keyFields(core.SectionTags, tags), func(f core.Field) bool {
		return shapes[f.Key] != value.ShapeText
	})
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
