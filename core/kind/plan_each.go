package kind

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// PlanEach plans the objects that the blocks name, one after the other. It is for a kind that can be listed.
func (p *Planning) PlanEach(def *Def, blocks []plan.Block) {
	for s, own := range p.Subjects(def, blocks) {
		s.PlanBlocks(own)
	}
}

// sourcesFirst puts each block after those that it names, as an image does the one that it is a copy of.
func (d *Def) sourcesFirst(blocks []plan.Block) []plan.Block {
	at := slices.IndexFunc(d.Fields, func(f Field) bool {
		scalar, _ := f.Type.(Scalar)
		return scalar.Refers == d.Kind
	})
	if at < 0 {
		return blocks
	}
	sourceOf := map[string]string{}
	for _, block := range blocks {
		source := core.BareName(block.Get(core.Key(d.Fields[at].Name)).Value.Reveal())
		sourceOf[block.Name] = cmp.Or(sourceOf[block.Name], source)
	}
	depthOf := func(name string) (depth int) {
		// The bound ends a circle.
		for ; sourceOf[name] != "" && depth < len(blocks); name = sourceOf[name] {
			depth++
		}
		return depth
	}
	return slices.SortedStableFunc(slices.Values(blocks), func(a, b plan.Block) int {
		return depthOf(a.Name) - depthOf(b.Name)
	})
}

// PlanBlocks finds the subject's object, and deletes, creates or changes it.
func (s *Subject) PlanBlocks(blocks []plan.Block) {
	s.Merge(blocks...)
	status := s.find()
	if !s.CheckIsNew(blocks) {
		return
	}
	if s.Deletes(blocks) {
		if status == core.Seen {
			s.MarkForDeletion()
		}
		return
	}
	if status == core.Absent {
		if object := s.Def.Create(s); object != nil {
			s.SetObject(object)
		}
	}
	if s.Object == nil {
		return
	}
	s.CheckFingerprints()
	s.RemoveUnlisted()
	if s.Def.Update != nil {
		s.Def.Update(s)
	} else {
		s.WriteAll()
	}
	s.Rename(s.WantedName())
	s.CheckKeptOldName()
	if s.Def.Check != nil {
		s.Def.Check(s)
	}
	s.Commit()
	s.Needs.Named[s.Ref] = ""
}

// find reads the subject's object. A subject that Planning.Subjects has not given has only a name.
func (s *Subject) find() core.ReadStatus {
	var found core.Identified
	status := core.Absent
	if s.Ref.ID != core.NoID {
		found, status = s.Cloud.Pool(s.Ref.Kind).Get(s.Ref.ID)
	} else if !s.Ref.Kind.NamesRepeat() {
		found, status = s.ByName(s.Ref.Kind, s.Ref.Name, s.Origin)
	}
	if status == core.Seen {
		s.Ref.ID = found.Identity().ID
		s.SetObject(found.(core.Object))
	}
	s.wantedName = s.NewNameIn(s.blocks)
	return status
}

// CheckKeptOldName tells of a block that means the object of its name, while another object has its old name. If those
// have different owners, the block may not be about that object at all, so it must not change it.
func (s *Subject) CheckKeptOldName() {
	old := s.Want.Get(KeyRenamedFrom)
	isRenamed := slices.ContainsFunc(s.Steps, func(step plan.Step) bool { return step.Op == plan.OpRename })
	if !old.Given || s.IsNew() || isRenamed || old.Value.Reveal() == s.Ref.Name {
		return
	}
	var owners []string
	for _, other := range (core.Objects[core.Object]{Kind: s.Ref.Kind}).Called(s.Cloud, old.Value.Reveal()) {
		if core.Exists(other) {
			owners = append(owners, core.OwnerOf(other))
		}
	}

	owner := core.OwnerOf(s.Object)
	isDoubtful := s.Ref.Kind.NamesRepeat() && !s.Want.Get(core.KeyOwner).Given && !s.Want.Get(core.KeyID).Given &&
		owner != s.Site.Caller.Name && !slices.Contains(owners, owner)
	switch {
	case owners == nil:
	case isDoubtful && len(s.Steps) > 0:
		s.Block(old.Origin, msgNamesOfTwoOwners.With(s.Ref.Name, owner, old.Value, owners[0]))
	case isDoubtful:
		s.Warn(old.Origin, msgNamesOfTwoOwners.With(s.Ref.Name, owner, old.Value, owners[0]))
	case len(s.Steps) > 0:
		s.Warn(old.Origin, msgBothNamesExist.With(s.Ref.Name, old.Value, s.Ref.Name))
	}
}

var (
	msgBothNamesExist = core.DefineFinding(core.CodeSideEffect, "kind.both-names-exist",
		"both %q and %q exist, so nothing is renamed. This block changes %q.", "")
	msgNamesOfTwoOwners = core.DefineFinding(core.CodeAmbiguousName, "kind.names-of-two-owners",
		"%q belongs to %s and %q to %s, so it is not clear whether the rename has been done. Nothing is renamed.",
		"Give the block an owner.")
)

// CheckFixed blocks each wish for another value of a field that cannot change once its object exists.
func (s *Subject) CheckFixed(keys ...core.Key) {
	for _, key := range keys {
		if wish := s.Want.Get(key); wish.Given && !wish.Value.Equal(s.Object.Value(core.Field{Key: key})) {
			s.Block(wish.Origin, s.Fixed(key))
		}
	}
}

// Fixed gives the problem of such a field.
func (s *Subject) Fixed(key core.Key) *core.FindingText {
	field := core.Field{Key: key}
	return msgFixed.With(key, s.Def.Show(field, s.Object.Value(field)), s.Ref.Kind.Noun())
}

var msgFixed = core.DefineFinding(core.CodeFixedValue, "kind.fixed", "%s is %s, and cannot change once the %s exists.",
	"Correct it, or give a new one another name.")

// WantedName gives the name that the subject's blocks have.
func (s *Subject) WantedName() string { return s.wantedName }

// Rename adds the step that gives the subject a name, unless it has that. It comes late, so that the steps before it
// find the object under the name that the plan shows.
func (s *Subject) Rename(name string) {
	isRenamed := func(step plan.Step) bool { return step.Op == plan.OpRename }
	if value.Composed(s.Ref.Name) != value.Composed(name) && !slices.ContainsFunc(s.Steps, isRenamed) {
		s.CheckName(name, true)
		s.ClaimName(name, s.ownerAfterSteps())
		s.Store(plan.OpRename, WordEdit(core.KeyName, s.Ref.Name, name))
	}
}

// WriteAll adds the steps for every field that differs from its wish, in the order of the table.
// Fields that follow each other and have the same step share one.
func (s *Subject) WriteAll(except ...string) {
	var op plan.Op
	var edits []plan.Edit
	for i := range s.Def.Fields {
		field := &s.Def.Fields[i]
		if field.Internal || field.Command || field.Usual() == "" || slices.Contains(except, field.Name) {
			continue
		}
		if field.Usual() != op {
			s.Store(op, edits...)
			op = field.Usual()
			edits = nil
		}
		if _, isSet := field.Type.(Members); isSet {
			s.WriteMembers(core.Section(field.Name))
		} else if field.Name == string(core.SectionOther) {
			// The call that writes sections takes nothing else.
			s.Store(op, edits...)
			edits = nil
			s.WriteSections()
		} else {
			edits = append(edits, s.Diff(field.Name)...)
		}
	}
	s.Store(op, edits...)
}

// Diff gives the edits that make the named fields as they are wanted. It is for the types Scalar, Records and Texts.
func (s *Subject) Diff(names ...string) (edits []plan.Edit) {
	for _, name := range names {
		field := s.Def.Line(name)
		if name == string(core.SectionOther) {
			edits = append(edits, s.SectionEdits()...)
		} else if _, isMap := field.Type.(Texts); isMap {
			edits = append(edits, s.TextEdits(core.Section(name), s.Want.Texts(core.Section(name)))...)
		} else if edit, differs := s.valueEdit(field); differs {
			edits = append(edits, edit)
		}
	}
	return edits
}

func (s *Subject) valueEdit(field *Field) (plan.Edit, bool) {
	wish, isWished := s.Want.Find(field.Address())
	stored := s.Object.Value(wish.Field)
	// Settings of the server, the group and the user decide what a new object gets. The run reads that.
	if field.HasServerDefault && s.IsNew() && s.Steps[0].Edit(wish.Field.Key).After.IsAbsent() {
		stored = value.Value{}
	}
	if !isWished || stored.Equal(wish.Value) {
		return plan.Edit{}, false
	}
	if scalar, _ := field.Type.(Scalar); scalar.Refers != "" {
		ref, ok := s.Resolve(scalar.Refers, wish.Names())
		// The plan may give that object a new name.
		isSame := ref.Name == stored.Reveal() || s.Cloud.Pool(scalar.Refers).NameOf(ref.ID) == stored.Reveal()
		return RefEdit(wish.Field.Key, stored.Reveal(), ref), ok && !isSame
	}
	return plan.Edit{Field: wish.Field, Before: stored, After: wish.Value}, true
}

// CreationEdits gives the wanted values of the plain attributes and the maps that a creation can set.
func (s *Subject) CreationEdits() (edits []plan.Edit) {
	for _, line := range s.Def.Fields {
		_, isMap := line.Type.(Texts)
		if slices.Contains(line.Write, plan.OpCreate) && (isMap || line.Key.Name != "") {
			edits = append(edits, s.Diff(line.Name)...)
		}
	}
	return edits
}
