package kind

import (
	"cmp"
	"slices"

	"oneplan/core"
)

// Watch are the rules by which the objects of a kind are observed. Each may be nil.
type Watch struct {
	// Fields takes the place of those of an export. With none, the object is not observed.
	Fields func(Listed) []core.Field
	// Reads are the kinds that Complete looks at, beside those of the list.
	Reads []core.Kind
	// Complete adds what is no plain field of the object, such as its parts.
	Complete func(Listed, *core.ObjectState)
	// IsImplied reports whether an edit only follows from the others, and so is not worth a line.
	IsImplied func(edit core.Edit, all []core.Edit) bool
	// ComesWith reports whether the server may make an edit by itself upon a step. The step is one for the object, or
	// for another that the edit mentions.
	ComesWith func(edit core.Edit, step core.Step) bool
	// MadeBy gives the step for another object along with which the server adds or deletes one of this kind.
	// Its Op is empty if there is none.
	MadeBy func(core.Difference) (core.Read, core.Op)
	// DeletedBy is for a kind whose deleted objects can still be read. It names the user whom their record shows.
	DeletedBy func(deleted Listed, had []core.Edit) string

	// WrittenOnMember gives, for a set of the object, the section of a member in which a run writes the same.
	WrittenOnMember map[core.Section]core.Section
	// HasAll reports whether a set holds every object of its kind, so that no list can stand for it.
	HasAll func(Listed, core.Section) bool
	// TakesNew reports whether the server puts each new object into a set, so that such a member is no drift.
	TakesNew func(Listed, core.Section) bool
	// Revert takes back the edits that need more than their old values, and gives the others.
	Revert func(*Reversal, []core.Edit) []core.Edit
	// Troubles tells what needs attention about one object.
	Troubles func(Listed) []core.Trouble
	// Audit gives something that is shown every object of the kind, and then tells what does not add up.
	Audit func(*core.Site) Auditor
}

// Auditor checks the server's own sums.
type Auditor interface {
	// Count may be called from several goroutines.
	Count(Listed)
	// Troubles compares the counts with a snapshot, in which Reads have been listed.
	Troubles(*core.Snapshot) []core.Trouble
	Reads() []core.Kind
}

// Observe gives what an observation keeps of an object, or nil if it keeps nothing.
func (l Listed) Observe() *core.ObjectState {
	def := l.Def
	fields := def.exportedFields
	if def.Watch.Fields != nil {
		fields = def.Watch.Fields
	}
	own := fields(l)
	if len(own) == 0 && def.HasNoName {
		return nil
	}
	state := &core.ObjectState{Name: l.Ref.Name, Owner: core.OwnerOf(l.Object), Facts: make([]core.Fact, 0, len(own))}
	if status := l.Object.Status(); status.Phase == core.Busy || status.Phase == core.Queued {
		state.Busy = status.State
	}
	masker := l.Masker()
	for _, field := range append(own, l.keyedFields(state)...) {
		fact := core.Fact{Field: field, Value: masker.Stored(field)}
		if field.HoldsText() {
			state.Add(fact)
		} else if !fact.Value.IsSecret() {
			fact.Value = l.withoutSecrets(fact.Value)
			fact.Names = l.idNamedBy(fact)
			state.Add(fact)
		}
	}
	// Maps give their keys in any order.
	slices.SortStableFunc(state.Facts, func(a, b core.Fact) int { return cmp.Compare(textOrder(a), textOrder(b)) })
	if def.Watch.Complete != nil {
		def.Watch.Complete(l, state)
	}
	return state
}

// textOrder puts the keys of maps after all other facts.
func textOrder(fact core.Fact) string {
	if !fact.HoldsText() {
		return ""
	}
	return fact.String()
}

// keyedFields gives those of the lines that a spec speaks of in another form. It notes those that were not read.
func (l Listed) keyedFields(state *core.ObjectState) (fields []core.Field) {
	for _, line := range l.Def.Fields {
		section := core.Section(line.Name)
		_, isKeyed := line.Type.(Keyed)
		_, isEntries := line.Type.(Entries)
		switch {
		case !isKeyed && !isEntries:
		case core.Lacks(l.Object, core.Field{Section: section}):
			state.Unread = append(state.Unread, section)
		case !line.Internal:
			fields = append(fields, l.Object.FieldsIn(section)...)
		}
	}
	return fields
}

// withoutSecrets masks those within a record.
func (l Listed) withoutSecrets(value core.Value) core.Value {
	records := value.Records()
	if records == nil {
		return value
	}
	for _, record := range records {
		for key, text := range record {
			field := core.Field{Section: core.SectionTags, Key: core.Key(key.ServerName())}
			if l.Masker().Mask(field, core.Plain(text)).IsSecret() {
				record[key] = core.Masked
			}
		}
	}
	return core.Records(records)
}

// idNamedBy lets a fact outlast the renaming of the object that it names.
func (l Listed) idNamedBy(fact core.Fact) *core.ID {
	scalar, _ := l.Def.Scalar(fact.Field)
	if scalar.Refers == "" {
		return nil
	}
	if referrer, hasIDs := l.Object.(core.Referrer); hasIDs {
		if named, isKnown := referrer.NamedIn(fact.Field); isKnown {
			return &named.ID
		}
	}
	if named := l.Cloud.Pool(scalar.Refers).Called(fact.Value.Reveal()); len(named) == 1 {
		return new(named[0].Identity().ID)
	}
	return nil
}

// Comparison is what differs between two states of one object.
type Comparison struct {
	core.Difference
	// SetBy names, for some of the edits, the user whom the server's records show.
	SetBy map[core.Address]string
}

// Compare gives the edits that lead from one state of an object to another. Either may be nil.
// It is false if there is nothing to tell. secrets are the places that are known to hold one by now.
func (d *Def) Compare(object core.Ref, before, after *core.ObjectState, secrets core.SecretFields) (Comparison, bool) {
	known := cmp.Or(after, before)
	object.Name = known.Name
	c := Comparison{SetBy: map[core.Address]string{}}
	c.Difference = core.Difference{Object: object, Owner: known.Owner, Outcome: core.Changed}
	switch {
	case after == nil && d.BelongsTo != "":
		return c, false
	case after == nil:
		c.Outcome = core.Deleted
	case before == nil && d.BelongsTo == "":
		c.Outcome = core.Added
	case before != nil && before.Name != after.Name && !d.HasNoName && d.BelongsTo == "":
		c.Edits = []core.Edit{WordEdit(core.KeyName, before.Name, after.Name)}
	}
	c.compareFacts(cmp.Or(before, &core.ObjectState{}), cmp.Or(after, &core.ObjectState{}))
	for i, edit := range c.Edits {
		c.Edits[i].After = secrets.Mask(object, edit.Field, edit.After)
		if c.Edits[i].After.IsWhollySecret() {
			c.Edits[i].Before = edit.Before.Concealed()
		}
	}
	if d.Watch.IsImplied != nil && c.Outcome == core.Changed {
		all := slices.Clone(c.Edits)
		c.Edits = slices.DeleteFunc(c.Edits, func(edit core.Edit) bool { return d.Watch.IsImplied(edit, all) })
	}
	return c, len(c.Edits) > 0 || c.Outcome != core.Changed
}

func (c *Comparison) compareFacts(before, after *core.ObjectState) {
	old := map[core.Address]core.Fact{}
	for _, fact := range before.All() {
		old[fact.Address()] = fact
	}
	add := func(field core.Field, was, is core.Fact) {
		isUnread := slices.Contains(before.Unread, field.Section) || slices.Contains(after.Unread, field.Section)
		if isUnread || isSame(was, is) {
			return
		}
		c.Edits = append(c.Edits, core.Edit{Field: field, Before: was.Value, After: is.Value, Was: was.Names})
		if is.By != "" {
			c.SetBy[field.Address()] = is.By
		}
	}
	for _, fact := range after.All() {
		add(fact.Field, old[fact.Address()], fact)
		delete(old, fact.Address())
	}
	for _, fact := range before.All() {
		if _, isGone := old[fact.Address()]; isGone {
			add(fact.Field, fact, core.Fact{})
		}
	}
}

// isSame takes two secrets for the same, and also a text and the secret that it has been declared to be since.
func isSame(was, is core.Fact) bool {
	switch {
	case was.Names != nil && is.Names != nil:
		return *was.Names == *is.Names
	case was.Value.IsPartlySecret() && is.Value.IsPartlySecret():
		return was.Value.Outline() == is.Value.Outline()
	case was.Value.IsSecret() && is.Value.IsSecret():
		return true
	}
	return was.Value.Equal(is.Value)
}

// Mentioned gives the other objects that an edit is about.
func (d *Def) Mentioned(edit core.Edit) []core.Ref {
	refs := slices.Clone(edit.Field.Of[len(edit.Field.Part().Of):])
	if keyed, isKeyed := d.Field(edit.Field).Type.(Keyed); isKeyed {
		byID := func(of core.Kind, id core.ID) core.Ref { return core.Ref{Kind: of, ID: id} }
		for _, mentioned := range core.Sorted(keyed.mentionsIn(cmp.Or(edit.After, edit.Before).Record(), byID)) {
			refs = append(refs, mentioned...)
		}
	}
	return refs
}

// WithNames gives an edit of a record the names of the objects that the record has the ids of.
func (d *Def) WithNames(edit core.Edit, cloud *core.Snapshot) core.Edit {
	if keyed, isKeyed := d.Field(edit.Field).Type.(Keyed); isKeyed {
		edit.Mentions = keyed.mentionsIn(edit.After.Record(), cloud.RefTo)
	}
	return edit
}
