package browse

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// Editor is one way to stage changes for the rows of a list: a form, the menu of states, or the keys of a section.
type Editor struct {
	kind.EditForm
	// IsStates marks the menu, and Section the keys.
	IsStates bool
	Section  core.Section
}

func editorsOf(def *kind.Def) (editors []Editor) {
	if def.Kind.RunsGuests() {
		editors = append(editors, Editor{
			EditForm: kind.EditForm{Name: "state", Key: "s", Stages: "a state"},
			IsStates: true,
		})
	}
	var rare []Editor
	for _, form := range def.List.Forms {
		if form.Rare {
			rare = append(rare, Editor{EditForm: form})
		} else {
			editors = append(editors, Editor{EditForm: form})
		}
	}
	for _, field := range def.Fields {
		if texts, isMap := field.Type.(kind.Texts); isMap && texts.Keys == nil {
			form := kind.EditForm{Name: field.Name, Key: field.Name[:1], Stages: "keys of the " + field.Name}
			editors = append(editors, Editor{EditForm: form, Section: core.Section(field.Name)})
		}
	}
	return append(editors, rare...)
}

// Editor gives the view's editor of that name.
func (v *View) Editor(name string) (Editor, bool) {
	for _, editor := range v.Editors {
		if editor.Name == name {
			return editor, true
		}
	}
	return Editor{}, false
}

// Form gives the editor's form for some rows, with what is staged for all of them filled in.
func (e Editor) Form(rows []*Row, draft *spec.Draft) *Form {
	f := &Form{
		Heading: e.Heading,
		Subject: SubjectOf(rows),
		Advice:  strings.TrimSpace("An empty field keeps what there is. " + e.Advice),
		Rows:    rows,
	}
	if e.Entries != nil {
		for _, given := range e.Entries(objectsOf(rows)) {
			entry := valueEntry(rows, given.Field)
			entry.Now = cmp.Or(preview.Safe(given.Now), entry.Now)
			entry.Usage = given.Usage
			f.Entries = append(f.Entries, entry)
		}
	}
	for _, name := range e.Fields {
		f.Entries = append(f.Entries, entriesFor(rows, rows[0].Def.Line(name))...)
	}
	f.fill(draft)
	return f
}

func entriesFor(rows []*Row, line *kind.Field) []*Entry {
	switch t := line.Type.(type) {
	case kind.Items:
		section := core.Section(line.Name)
		return []*Entry{
			{Field: core.Field{Section: section, Key: spec.KeyAdd}, Now: t.Adds, IsLong: true},
			{Field: core.Field{Section: section, Key: spec.KeyRemove}, Now: t.Removes, IsLong: true},
		}
	case kind.Records:
		entry := &Entry{Field: line.Address(), Now: "now differs", HasLines: true}
		if value, isCommon := commonValue(rows, entry.Field); isCommon {
			entry.Now = "now " + core.Count(len(value.Records()), "line")
			entry.held = strings.Join(t.Lines(value), "\n")
		}
		return []*Entry{entry}
	}
	entry := valueEntry(rows, line.Address())
	if len(line.Write) == 0 {
		// It asks for something to be done, and holds no value.
		entry.Now = line.Doc
	}
	return []*Entry{entry}
}

// valueEntry tells what the objects have now, if they agree.
func valueEntry(rows []*Row, field core.Field) *Entry {
	first := rows[0]
	scalar, _ := first.Def.Scalar(field)
	entry := &Entry{Field: field, Now: "now differs", Choices: scalar.Choices}
	if value, isCommon := commonValue(rows, field); isCommon {
		entry.Now = "now " + preview.Safe(first.Def.Show(field, value))
	}
	if names := first.Cloud.Pool(scalar.Refers).Names(); len(names) > 0 {
		entry.Choices = names
	}
	return entry
}

func commonValue(rows []*Row, field core.Field) (core.Value, bool) {
	first := rows[0].Object.Value(field)
	return first, !slices.ContainsFunc(rows, func(r *Row) bool { return r.Object.Value(field) != first })
}
