package browse

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/spec"
)

// attributeEntries gives one for each attribute that onetui set takes and that passes the test, section by section.
// The maps of free keys have editors of their own.
func (f *Form) attributeEntries(test func(line *kind.Field, field core.Field) bool) (entries []*Entry) {
	elsewhere := []string{kind.Delete.Name, kind.Complete.Name, kind.CompleteExcept.Name}
	for _, attribute := range spec.Attributes(f.def) {
		field, fault := spec.ParseAttribute(f.def, attribute)
		if fault != nil || slices.Contains(elsewhere, attribute) || !test(f.def.Field(field), field) {
			continue
		}
		entry := f.valueEntry(field)
		entry.Section = Title(cmp.Or(string(field.Section), "other settings"))
		entries = append(entries, entry)
	}
	hasSection := func(e *Entry) int { return min(len(e.Field.Section), 1) }
	slices.SortStableFunc(entries, func(a, b *Entry) int { return hasSection(a) - hasSection(b) })
	return entries
}

// changesExisting is false for what only a creation takes, and for what a form does by itself.
func changesExisting(line *kind.Field, field core.Field) bool {
	isOfCreation := len(line.Write) > 0 && line.Usual() == "" || line.Identifies && len(line.Write) == 0
	return !isOfCreation && !field.Is(core.KeyChangePassword)
}

// suitsCreation is false for what takes something away, or speaks of what was there before.
func suitsCreation(line *kind.Field, field core.Field) bool {
	takesAway := slices.Contains([]core.Key{spec.KeyRemove, spec.KeyReplace, core.KeyDelete}, spec.SetKeyOf(field))
	return !takesAway && !line.Command && !field.Is(core.KeyChangePassword) && (!line.Identifies || len(line.Write) > 0)
}

// NamesObjects reports whether Suggest has anything to offer for.
func (f *Form) NamesObjects() bool {
	return slices.ContainsFunc(f.Entries, func(e *Entry) bool { return e.refers != "" && e.Choices == nil })
}

// Suggest offers the objects of a snapshot for the entries that name some, and have no choices yet.
func (f *Form) Suggest(known *core.Snapshot, draft *spec.Draft) { f.offer(known, draft, false) }

// offer gives the entries the names of the objects that have been read, and of those that the draft creates.
// An entry for one object gets them as its choices, if that is asked for.
func (f *Form) offer(known *core.Snapshot, draft *spec.Draft, asChoices bool) {
	created := draft.NewObjects()
	for _, entry := range f.Entries {
		pool := known.Pool(entry.refers)
		if pool.Unlisted == core.Unread || entry.Choices != nil {
			continue
		}
		var names []string
		for _, item := range pool.All() {
			names = append(names, pool.NameOf(item.Identity().ID))
		}
		for _, object := range created {
			if object.Kind == entry.refers {
				names = append(names, object.Name)
			}
		}
		names = core.Distinct(names)
		switch {
		case entry.IsSet || !asChoices || names == nil:
			entry.Suggestions = names
		case entry.takesNull:
			entry.Choices = slices.Concat(names, []string{null})
		default:
			entry.Choices = names
		}
	}
}
