package kind

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Watch are the rules by which the objects of a kind are observed. Each may be nil.
type Watch struct {
	// Fields takes the place of those of an export. With none, the object is not observed.
	Fields func(Listed) []core.Field
	// Reads are the kinds that Complete looks at, beside those of the list.
	Reads []core.Kind
	// Complete adds what is no plain field of the object, such as its parts.
	Complete func(Listed, *history.ObjectState)
	// AsFirstSeen gives a fact as release 0.2 would have observed it, or the zero Fact if that did not see it.
	AsFirstSeen func(history.Fact) history.Fact
	// IsImplied reports whether an edit only follows from the others, and so is not worth a line.
	IsImplied func(edit plan.Edit, all []plan.Edit) bool
	// ComesWith reports whether the server may make an edit by itself upon a step. The step is one for the object, or
	// for another that the edit mentions.
	ComesWith func(edit plan.Edit, step plan.Step) bool
	// Problems tells what needs attention about one object.
	Problems func(Listed) []core.Problem
}

// Audit compares a sum that the server keeps with the objects that it is the sum of.
type Audit struct {
	// Of is the kind of those objects.
	Of core.Kind
	// Begin gives nil if the caller cannot see them all.
	Begin func(*core.Site) Auditor
}

// Auditor checks the server's own sums.
type Auditor interface {
	// Count may be called from several goroutines.
	Count(Listed)
	// Problems compares the counts with a snapshot, in which Reads have been listed.
	Problems(*core.Snapshot) []core.Problem
	Reads() []core.Kind
}

// Observe gives what an observation keeps of an object, or nil if it keeps nothing.
func (l Listed) Observe() *history.ObjectState {
	def := l.Def
	fields := def.exportedFields
	if def.Watch.Fields != nil {
		fields = def.Watch.Fields
	}
	own := fields(l)
	if len(own) == 0 && def.HasNoName {
		return nil
	}
	// Complete adds some facts for each part.
	const usualOfParts = 8
	state := &history.ObjectState{Name: l.Ref.Name, Owner: core.OwnerOf(l.Object),
		Facts: make([]history.Fact, 0, len(own)+usualOfParts)}
	state.HasAllKeys = true
	if status := l.Object.Status(); status.Phase == core.Busy || status.Phase == core.Queued {
		state.Busy = status.State
	}
	masker := l.Masker()
	for _, field := range append(own, l.keyedFields(state)...) {
		fact := history.Fact{Field: field, Value: masker.Stored(field)}
		if field.HoldsText() {
			state.Add(fact)
		} else if !fact.Value.IsSecret() {
			fact.Value = fact.Value.Usual()
			fact.Names = l.idNamedBy(fact)
			state.Add(fact)
		}
	}
	// Maps give their keys in any order.
	slices.SortStableFunc(state.Facts, func(a, b history.Fact) int { return cmp.Compare(textOrder(a), textOrder(b)) })
	if def.Watch.Complete != nil {
		def.Watch.Complete(l, state)
	}
	return state
}

// textOrder puts the keys of maps after all other facts.
func textOrder(fact history.Fact) string {
	if !fact.HoldsText() {
		return ""
	}
	return fact.String()
}

// keyedFields gives those of the lines that a spec speaks of in another form. It notes those that were not read.
func (l Listed) keyedFields(state *history.ObjectState) (fields []core.Field) {
	for i := range l.Def.Fields {
		line := &l.Def.Fields[i]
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

// idNamedBy lets a fact outlast the renaming of the object that it names.
func (l Listed) idNamedBy(fact history.Fact) *core.ID {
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
	history.Difference
	// SetBy names, for some of the edits, the user whom the server's records show.
	SetBy map[core.Address]string
}

// Compare gives the edits that lead from one state of an object to another. Either may be nil.
// It is false if there is nothing to tell. secrets are the places that are known to hold one by now.
func (d *Def) Compare(
	object core.Ref, before, after *history.ObjectState, secrets core.SecretFields,
) (Comparison, bool) {
	known := cmp.Or(after, before)
	object.Name = known.Name
	c := Comparison{SetBy: map[core.Address]string{}}
	c.Difference = history.Difference{Object: object, Owner: known.Owner, Outcome: history.Changed}
	switch {
	case after == nil && d.BelongsTo != "":
		return c, false
	case after == nil:
		c.Outcome = history.Deleted
	case before == nil && d.BelongsTo == "":
		c.Outcome = history.Added
	case before != nil && before.Name != after.Name && !d.HasNoName && d.BelongsTo == "":
		c.Edits = []plan.Edit{WordEdit(core.KeyName, before.Name, after.Name)}
	}
	if before != nil && after != nil && before.HasAllKeys != after.HasAllKeys {
		before = d.asFirstSeen(before)
		after = d.asFirstSeen(after)
	}
	c.compareFacts(cmp.Or(before, &history.ObjectState{}), cmp.Or(after, &history.ObjectState{}))
	for i, edit := range c.Edits {
		c.Edits[i].After = secrets.Mask(object, edit.Field, edit.After)
		if c.Edits[i].After.IsWhollySecret() {
			c.Edits[i].Before = edit.Before.Concealed()
		}
	}
	if d.Watch.IsImplied != nil && c.Outcome == history.Changed {
		all := slices.Clone(c.Edits)
		c.Edits = slices.DeleteFunc(c.Edits, func(edit plan.Edit) bool { return d.Watch.IsImplied(edit, all) })
	}
	return c, len(c.Edits) > 0 || c.Outcome != history.Changed
}

// asFirstSeen leaves those facts of a state that every release has observed alike.
func (d *Def) asFirstSeen(state *history.ObjectState) *history.ObjectState {
	common := &history.ObjectState{Unread: state.Unread}
	for _, fact := range state.All() {
		texts, _ := d.Field(fact.Field).Type.(Texts)
		isUnusualKey := texts.Keys != nil && !slices.Contains(texts.Keys, fact.Key)
		if texts.HasPaths || fact.Section == core.SectionExtra || isUnusualKey || fact.Value.IsOpaque() {
			continue
		}
		if d.Watch.AsFirstSeen != nil {
			fact = d.Watch.AsFirstSeen(fact)
		}
		common.Add(fact)
	}
	return common
}

func (c *Comparison) compareFacts(before, after *history.ObjectState) {
	old := map[core.Address]history.Fact{}
	for _, fact := range before.All() {
		old[fact.Address()] = fact
	}
	add := func(field core.Field, was, is history.Fact) {
		isUnread := slices.Contains(before.Unread, field.Section) || slices.Contains(after.Unread, field.Section)
		if isUnread || isSame(was, is) {
			return
		}
		c.Edits = append(c.Edits, plan.Edit{Field: field, Before: was.Value, After: is.Value, Was: was.Names})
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
			add(fact.Field, fact, history.Fact{})
		}
	}
}

// isSame takes two secrets for the same, and also a text and the secret that it has been declared to be since.
func isSame(was, is history.Fact) bool {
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
func (d *Def) Mentioned(edit plan.Edit) []core.Ref {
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
func (d *Def) WithNames(edit plan.Edit, cloud *core.Snapshot) plan.Edit {
	if keyed, isKeyed := d.Field(edit.Field).Type.(Keyed); isKeyed {
		edit.Mentions = keyed.mentionsIn(edit.After.Record(), cloud.RefTo)
	}
	return edit
}
