package kind

import (
	"oneplan/core"
	"oneplan/core/value"
)

// EditForm is one form for the objects of a list.
type EditForm struct {
	// Name is in lower case, and fit for an address. Key opens it in the terminal UI.
	Name, Key string
	// Label is the word for its button, where that is not its name. Stages completes "stage ...".
	Label, Heading, Stages, Advice string
	// Rare keeps its key out of the terminal UI's footer.
	Rare bool
	// Fields name lines of the table. Entries takes their place where the entries depend on more than that.
	Fields  []string
	Entries func([]Listed) []FormEntry
	// Refuses, unless it is nil, finds an entry whose text would not do what the form says. typed gives the texts.
	Refuses func(objects []Listed, typed func(core.Field) string) (entry core.Field, why string)
}

// CreationForm says what the form for a new object asks first, after the name. All other attributes follow.
type CreationForm struct {
	Advice string
	// ForAdmins keeps the form from being offered to others, who could use it only with an ACL rule of their own.
	ForAdmins bool
	// Attributes are named as on a command line.
	Attributes []string
	// Entries gives further ones, which depend on the text that the first attribute has been given.
	Entries func(cloud *core.Snapshot, first string) []FormEntry
	// Refuses, unless it is nil, finds an entry whose text would not do what the form says. typed gives the texts.
	Refuses func(cloud *core.Snapshot, typed func(core.Field) string) (entry core.Field, why string)
}

// FormEntry is one field of a form. Without Now, it tells of the objects' value.
type FormEntry struct {
	Field core.Field
	Now   string
	// Choices, if there are any, take the place of those of the field's type.
	Choices []string
	// Usage has a bar if the field is a limit that is in force.
	Usage Cell
	// Text is what stands in the field at first.
	Text string
	// IsSecret hides what is typed. IsEncoded has that stored in base64.
	IsSecret, IsEncoded bool
}

// PartEntry is for an attribute of a part that is known by what is typed.
func PartEntry(section core.Section, key core.Key, hint string) FormEntry {
	return FormEntry{Field: core.Field{Section: section, Key: key}, Now: hint}
}

// Ask is for what is done if it is chosen.
func Ask(field core.Field, hint string) FormEntry {
	return FormEntry{Field: field, Now: hint, Choices: []string{value.Bool(true).Reveal()}}
}
