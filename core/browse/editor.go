package browse

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// Editor is one way to stage changes for the rows of a list: a form, the menu of states, or the keys of a section.
type Editor struct {
	kind.EditForm
	// IsStates marks the menu, and Section the keys.
	IsStates bool
	Section  core.Section
	// hasAll marks the form with every attribute.
	hasAll bool
	// onlyAdmins marks one whose change is blocked for all others.
	onlyAdmins bool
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
		if texts, isMap := field.Type.(kind.Texts); isMap && texts.IsKeyValueList() && field.Usual() != "" {
			form := kind.EditForm{Name: field.Name, Key: field.Name[:1], Stages: "keys of the " + field.Name}
			editors = append(editors, Editor{EditForm: form, Section: core.Section(field.Name)})
		} else if texts.HasPaths {
			form := kind.EditForm{Name: field.Name, Key: "V", Label: "Sections", Stages: "keys of other sections"}
			rare = append(rare, Editor{EditForm: form, Section: core.Section(field.Name)})
		}
	}
	if def.Deletion == nil {
		return append(editors, rare...)
	}
	if !def.HasNoName {
		rare = append(rare, Editor{EditForm: allSettings, hasAll: true})
	}
	return slices.Concat(editors, rare, []Editor{{EditForm: deletion, onlyAdmins: def.Deletion.OnlyAdmins}})
}

var allSettings = kind.EditForm{
	Name:    "settings-all",
	Key:     "E",
	Label:   "All settings",
	Heading: "All settings",
	Stages:  "any attribute",
	Rare:    true,
}

var deletion = kind.EditForm{
	Name:    "delete",
	Key:     "D",
	Heading: "Deletion",
	Stages:  "the deletion",
	Entries: func([]kind.Listed) []kind.FormEntry {
		entry := kind.Ask(kind.Delete.Address(), "the preview says what is lost, and asks once more")
		entry.Text = entry.Choices[0]
		return []kind.FormEntry{entry}
	},
}

// EditorsFor gives the view's editors that are of use to the caller.
func (v *View) EditorsFor(caller core.Caller) []Editor {
	return slices.DeleteFunc(slices.Clone(v.Editors), func(e Editor) bool { return e.onlyAdmins && !caller.IsAdmin() })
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
	f := &Form{Heading: e.Heading, Subject: SubjectOf(rows), Rows: rows, def: rows[0].Def, cloud: rows[0].Cloud}
	f.refuses = e.Refuses
	if e.Name != deletion.Name {
		f.Advice = strings.TrimSpace("An empty field keeps what there is. " + e.Advice)
	}
	if e.Entries != nil {
		for _, given := range e.Entries(objectsOf(rows)) {
			f.Entries = append(f.Entries, f.entryOf(given))
		}
	}
	for _, name := range e.Fields {
		f.Entries = append(f.Entries, f.entriesFor(f.def.Line(name))...)
	}
	if e.hasAll {
		f.Entries = f.attributeEntries(changesExisting)
	}
	f.fill(draft)
	f.offer(f.cloud, draft, true)
	return f
}

func (f *Form) entryOf(given kind.FormEntry) *Entry {
	entry := f.valueEntry(given.Field)
	entry.Now = cmp.Or(preview.Safe(given.Now), entry.Now)
	entry.Usage = given.Usage
	entry.Text = given.Text
	entry.IsSecret = entry.IsSecret || given.IsSecret
	entry.isEncoded = given.IsEncoded
	entry.HasLines = given.IsEncoded && !entry.IsSecret
	if given.Choices != nil {
		entry.Choices = given.Choices
		entry.refers = ""
	}
	return entry
}

func (f *Form) entriesFor(line *kind.Field) (entries []*Entry) {
	for _, key := range spec.SetKeys(line.Type) {
		entries = append(entries, f.valueEntry(spec.SetPart(core.Field{Section: core.Section(line.Name)}, key)))
	}
	if entries == nil {
		return []*Entry{f.valueEntry(line.Address())}
	}
	return entries
}

// valueEntry gives the entry for any field that can be typed. It tells what the objects have now, if they agree.
func (f *Form) valueEntry(field core.Field) *Entry {
	line := f.def.Field(field)
	inner := spec.LineOf(f.def, field)
	scalar, _ := f.def.Scalar(field)
	entry := &Entry{
		Field:     field,
		Now:       hintOf(inner),
		Choices:   scalar.Choices,
		IsSecret:  scalar.Secret,
		label:     f.def.SpecName(field),
		refers:    inner.Refers(),
		takesNull: scalar.TakesNull(),
	}
	entry.None = "none"
	if len(f.Rows) > 0 {
		entry.None = "keep"
	}
	holdsValue := len(f.Rows) > 0 && (len(line.Write) > 0 || line.Exported)
	switch t := inner.Type.(type) {
	case kind.Items:
		f.describeSet(entry, t.Adds, t.Removes)
		return entry
	case kind.Members:
		f.describeMembers(entry, line)
		return entry
	case kind.Records:
		entry.HasLines = true
		if value, isCommon := f.commonValue(field); isCommon {
			entry.Now = "now " + core.Count(len(value.Records()), "line")
			entry.held = strings.Join(t.Lines(value), "\n")
		}
		return entry
	case kind.Texts:
		entry.Now = ""
		entry.IsLong = true
		entry.IsSecret = f.masker().IsSecretKey(field, "text")
	}
	switch {
	case entry.IsSecret && len(f.Rows) > 0:
		entry.Now = "a new one; it is never shown"
	case entry.IsSecret:
		entry.Now = "it is never shown"
	case holdsValue && !isOfNewPart(f.def, field):
		entry.Now = "now differs"
		if val, isCommon := f.commonValue(field); isCommon {
			entry.Now = "now " + InBrief(value.Plain(f.def.Show(field, val)))
		}
	}
	return entry
}

// hintOf gives the first sentence of what the reference says of a field.
func hintOf(line *kind.Field) string {
	sentence, _, _ := strings.Cut(line.Doc, ". ")
	return strings.TrimSuffix(strings.ReplaceAll(sentence, "`", ""), ".")
}

func (f *Form) describeSet(entry *Entry, adds, removes string) {
	entry.IsLong = true
	entry.Now = map[core.Key]string{
		spec.KeyAdd:     adds,
		spec.KeyRemove:  removes,
		spec.KeyOnly:    "exactly these; all others go",
		spec.KeyReplace: "a fingerprint, a blank and the new key",
	}[spec.SetKeyOf(entry.Field)]
}

// BetweenCommas is the hint of an entry that takes several names.
const BetweenCommas = "between commas"

func (f *Form) describeMembers(entry *Entry, line *kind.Field) {
	entry.IsSet = true
	now := BetweenCommas
	if _, isOwn := line.Type.(kind.Members); isOwn && len(f.Rows) == 1 {
		now = "now " + preview.Safe(f.Rows[0].Fact(line).Text)
	}
	f.describeSet(entry, now, BetweenCommas)
}

// commonValue is masked.
func (f *Form) commonValue(field core.Field) (value.Value, bool) {
	if len(f.Rows) == 0 {
		return value.Value{}, false
	}
	first := f.Rows[0].Object.Value(field)
	differs := func(r *Row) bool { return r.Object.Value(field) != first }
	return f.masker().Stored(field), !slices.ContainsFunc(f.Rows, differs)
}

// masker is that of the first object, or of one that does not exist yet.
func (f *Form) masker() *core.Masker {
	if len(f.Rows) > 0 {
		return f.Rows[0].Masker()
	}
	return f.cloud.Masker(core.Ref{Kind: f.def.Kind, ID: core.NoID}, nil)
}
