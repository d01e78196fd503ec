package kind

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Field is one line of a table: an attribute of a spec, a block within one, or a value that only plans have.
type Field struct {
	// Name is the key of a Scalar or of Records, and the section of any other type.
	Name string
	// Alias is its name in a spec, where that is another.
	Alias string
	Type  Type
	// Key is for a Scalar that the server keeps in the object's template. Reading, writing and comparing follow from
	// it, and tags refuse that key.
	Key core.ServerKey
	// Doc says what it means, for the reference.
	Doc string

	// Write lists the steps that can set it. The first that is no creation is the usual one.
	// A field without any says which object is meant, or how a change is made.
	Write []plan.Op
	// Required says that every creation sets it.
	Required bool
	// Identifies says that it is unclear which object a block means if this attribute has a fault.
	Identifies bool
	// Internal marks a value that plans have and specs do not. OwnOnly marks one that a fleet's block cannot have.
	Internal, OwnOnly bool
	// An export has the fields that a step can set. Unexported keeps one of those out, and Exported adds another.
	Unexported, Exported bool
	// HasServerDefault says that the server's settings decide a new object's value. A value that is asked for is
	// always planned for a new object, and sent if the run finds another.
	HasServerDefault bool
	// Option marks what says how a change is made, and is no change by itself.
	Option bool
	// Command marks what a command or a form can ask for once, and a spec cannot state.
	Command bool
	// Unshown marks a value of a part that tells it from others, and means nothing to people.
	Unshown bool
	// Label is how a step names an entry of the field, as the "group" in "add group physics".
	Label string
	// Show gives a value for people, where its unit does not do that.
	Show func(value.Value) string
	// Irreversible gives the reason why an edit cannot be undone, or nil.
	Irreversible func(*Undo, plan.Edit) *core.FindingText
	// Leaves reports whether an edit takes its object out of another that is to be deleted. By default that is so
	// if it names another of that kind, or removes it from a set.
	Leaves func(edit plan.Edit, holder core.Ref) bool
}

// Ops lists the steps for Field.Write.
func Ops(ops ...plan.Op) []plan.Op { return ops }

// SpecName gives the field's name in a spec.
func (f *Field) SpecName() string { return cmp.Or(f.Alias, f.Name) }

// Usual gives the step that changes the field of an object which exists, or "".
func (f *Field) Usual() plan.Op {
	for _, op := range f.Write {
		if op != plan.OpCreate {
			return op
		}
	}
	return ""
}

// HasSection reports whether the field is a section, and not a single key.
func (f *Field) HasSection() bool {
	switch f.Type.(type) {
	case Scalar, Records:
		return false
	}
	return true
}

// Address gives the field of an object for a Scalar or for Records.
func (f *Field) Address() core.Field { return core.Field{Key: core.Key(f.Name)} }

// Field gives the line of the table that a field of an object belongs to, or nil.
func (d *Def) Field(field core.Field) *Field {
	name := cmp.Or(string(field.Section), string(field.Key))
	for i := range d.Fields {
		if f := &d.Fields[i]; f.Name == name && f.HasSection() == (field.Section != "") {
			return f
		}
	}
	return nil
}

// Line gives the line of the table that has the name.
func (d *Def) Line(name string) *Field {
	return &d.Fields[slices.IndexFunc(d.Fields, func(f Field) bool { return f.Name == name })]
}

// Inner gives the line that a field has within its part. It is empty for the part itself, and for any other field.
func (d *Def) Inner(field core.Field) *Field {
	if line := d.Field(field); line != nil {
		part, _ := line.Type.(Part)
		if inner := fieldAmong(part.Fields, field.Key); inner != nil {
			return inner
		}
		if part.IsExtra(field.Key) {
			return &Field{Name: string(field.Key), Type: ExtraText, Write: line.Write}
		}
	}
	return &Field{}
}

// Scalar gives the type of a field that holds one value, also within a part.
func (d *Def) Scalar(field core.Field) (Scalar, bool) {
	line := d.Field(field)
	if line == nil {
		return Scalar{}, false
	}
	switch t := line.Type.(type) {
	case Scalar:
		return t, true
	case Part:
		return t.Scalar(field.Key)
	}
	return Scalar{}, false
}

// Refers gives the kind of the objects that a field names, or that it is a set of. It is "" for any other field.
func (f *Field) Refers() core.Kind {
	switch t := f.Type.(type) {
	case Scalar:
		return t.Refers
	case Members:
		return t.Kind
	}
	return ""
}

// Referred lists the kinds that the table's fields refer to, also within parts.
func (d *Def) Referred() (all []core.Kind) {
	for _, line := range d.Fields {
		all = append(all, line.Referred()...)
	}
	return core.Distinct(all)
}

// Referred lists the kinds that one line refers to, also within its parts.
func (f Field) Referred() (all []core.Kind) {
	part, _ := f.Type.(Part)
	for _, field := range append([]Field{f}, part.Fields...) {
		if of := field.Refers(); of != "" {
			all = append(all, of)
		}
	}
	return all
}

// Unit gives the unit of a field's values.
func (d *Def) Unit(field core.Field) value.Unit {
	if field.HoldsText() {
		return value.UnitText
	}
	scalar, _ := d.Scalar(field)
	return scalar.Unit
}

// Show gives a field's value for people. It does not make control characters safe.
func (d *Def) Show(field core.Field, value value.Value) string {
	line := d.Field(field)
	if line == nil || value.IsAbsent() || value.IsSecret() {
		return d.Unit(field).Show(value)
	}
	if list, isList := line.Type.(Records); isList {
		return strings.Join(list.Lines(value), "; ")
	}
	if keyed, isKeyed := line.Type.(Keyed); isKeyed {
		return keyed.Line(value.Record(), nil)
	}
	if line.Show != nil {
		return line.Show(value)
	}
	return d.Unit(field).Show(value)
}

// Typed gives a value of the cloud's as a person would type it.
func (d *Def) Typed(field core.Field, val value.Value) value.Value {
	if _, isScalar := d.Scalar(field); !isScalar || val.IsAbsent() || field.HoldsText() {
		return val
	}
	return value.Plain(strings.TrimSuffix(d.Unit(field).Show(val), " CPU"))
}

// SpecName gives a field's name as a spec has it.
func (d *Def) SpecName(field core.Field) string {
	if line := d.Field(field); line != nil && line.Alias != "" {
		return line.Alias
	}
	return field.String()
}

// Lines gives the items of a value that is a set or a list, or false for any other value.
func (d *Def) Lines(field core.Field, value value.Value) ([]string, bool) {
	for _, line := range d.Fields {
		switch t := line.Type.(type) {
		case Records:
			if field.Is(core.Key(line.Name)) {
				return t.Lines(value), true
			}
		case Items:
			if t.Whole.Address() == field.Address() && !value.IsOpaque() {
				if value.IsAbsent() || value.IsWhollySecret() {
					return nil, true
				}
				return slices.DeleteFunc(t.Split(value.String()), func(item string) bool { return item == "" }), true
			}
		}
	}
	return nil, false
}

// The fields that most kinds have.
var (
	// Name is what a creation and a deletion set.
	Name = Field{
		Name:     string(core.KeyName),
		Type:     Word,
		Internal: true,
		Required: true,
		Write:    Ops(plan.OpCreate, plan.OpDelete),
	}
	// Renamable is Name for a kind that also has RenamedFrom.
	Renamable = Field{
		Name:     Name.Name,
		Type:     Word,
		Internal: true,
		Required: true,
		Write:    Ops(plan.OpCreate, plan.OpDelete, plan.OpRename),
	}
	// Delete asks for the deletion.
	Delete = Field{
		Name:       string(core.KeyDelete),
		Type:       Boolean,
		Identifies: true,
		Doc:        "Deletes it. Applying that needs a consent of its own.",
	}
	// Contents is what a deletion checks first.
	Contents = Field{Name: string(core.KeyContents), Type: Word, Internal: true, Write: Ops(plan.OpCheckEmpty)}
	// ID is for a kind whose names repeat.
	ID = Field{
		Name:       string(core.KeyID),
		Type:       ObjectID,
		Identifies: true,
		OwnOnly:    true,
		Doc:        "Says which one is meant, where several have the name.",
	}
	// NewName is RenamedFrom for an object that was picked from a list.
	NewName = Field{Name: "new_name", Alias: string(core.KeyName), Type: Word, Command: true, Doc: "A new name."}
	// RenamedFrom finds an object under its old name.
	RenamedFrom = Field{
		Name:       string(KeyRenamedFrom),
		Type:       Word,
		Identifies: true,
		OwnOnly:    true,
		Doc:        "Its old name. If there is none of the block's name, the one of this name is renamed.",
	}
)

// KeyRenamedFrom is the key of RenamedFrom.
const KeyRenamedFrom core.Key = "renamed_from"

// Tags gives the field of an object's tags. reserved gives the remedy for each key that is not a user's to set.
func Tags(reserved map[core.Key]core.Message) Field {
	return Field{
		Name:  string(core.SectionTags),
		Type:  Texts{Reserved: reserved},
		Write: Ops(plan.OpUpdate),
		Doc:   "Keys of its template. A key that is left out stays, and null removes one.",
	}
}

// DescriptionHint is among the Hints of the kinds for which Terraform's provider has a description.
const DescriptionHint = `Write tags = { DESCRIPTION = "..." }.`

// Setting gives the line for a plain attribute, which the server keeps under a key of the object's template.
func Setting(name core.Key, key string, t Scalar, doc string) Field {
	return Field{
		Name:  string(name),
		Key:   core.ServerKey{Name: key, IsList: t.IsList},
		Type:  t,
		Write: Ops(plan.OpCreate, plan.OpUpdate),
		Doc:   doc,
	}
}

// Sections gives a field for each line of the table, to ask whether a list leaves one out.
func (d *Def) Sections() (sections []core.Field) {
	for _, line := range d.Fields {
		sections = append(sections, core.Field{Section: core.Section(line.Name)})
	}
	return sections
}
