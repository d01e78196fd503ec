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
			if given.Choices != nil {
				entry.Choices = given.Choices
			}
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
		return setEntries(line, t.Adds, t.Removes)
	case kind.Members:
		now := "between commas"
		if len(rows) == 1 {
			now = "now " + preview.Safe(rows[0].Fact(line).Text)
		}
		return setEntries(line, now, "between commas")
	case kind.Records:
		entry := &Entry{Field: line.Address(), Now: "now differs", HasLines: true}
		if value, isCommon := commonValue(rows, entry.Field); isCommon {
			entry.Now = "now " + core.Count(len(value.Records()), "line")
			entry.held = strings.Join(t.Lines(value), "\n")
		}
		return []*Entry{entry}
	}
	entry := valueEntry(rows, line.Address())
	if len(line.Write) == 0 && !line.Exported {
		// It asks for something to be done, and holds no value.
		entry.Now = line.Doc
	}
	return []*Entry{entry}
}

func setEntries(line *kind.Field, adds, removes string) (entries []*Entry) {
	hints := map[core.Key]string{
		spec.KeyAdd:     adds,
		spec.KeyRemove:  removes,
		spec.KeyOnly:    "exactly these; all others go",
		spec.KeyReplace: "a fingerprint, a blank and the new key",
	}
	for _, key := range spec.SetKeys(line.Type) {
		field := spec.SetPart(core.Field{Section: core.Section(line.Name)}, key)
		entries = append(entries, &Entry{Field: field, Now: hints[key], IsLong: true})
	}
	return entries
}

// valueEntry tells what the objects have now, if they agree.
func valueEntry(rows []*Row, field core.Field) *Entry {
	first := rows[0]
	scalar, _ := first.Def.Scalar(field)
	entry := &Entry{
		Field:     field,
		Now:       "now differs",
		Choices:   scalar.Choices,
		IsSecret:  scalar.Secret,
		takesNull: scalar.TakesNull(),
	}
	if entry.IsSecret {
		entry.Now = "a new one; it is never shown"
		return entry
	}
	if value, isCommon := commonValue(rows, field); isCommon {
		entry.Now = "now " + preview.Safe(first.Def.Show(field, value))
	}
	pool := first.Cloud.Pool(scalar.Refers)
	for _, item := range pool.All() {
		entry.Choices = append(entry.Choices, pool.NameOf(item.Identity().ID))
	}
	if scalar.Refers != "" && entry.Choices != nil {
		slices.Sort(entry.Choices)
		if entry.takesNull {
			entry.Choices = append(entry.Choices, null)
		}
	}
	return entry
}

func commonValue(rows []*Row, field core.Field) (core.Value, bool) {
	first := rows[0].Object.Value(field)
	return first, !slices.ContainsFunc(rows, func(r *Row) bool { return r.Object.Value(field) != first })
}
