package kind

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// SectionBlock is a block of a spec that stands for sections of one name, as pci does.
type SectionBlock struct {
	// Name is the block's, and Section the server's.
	Name, Section, Doc string
	// Keys are those that have an attribute, in lower case. Any other goes into extra.
	Keys []core.Key
	// Repeats says that the blocks give all such sections. Otherwise there is one, and keys that are left out stay.
	Repeats bool
}

// OtherSections gives the line for the sections of a template that have no line of their own. Its Reserved goes by
// their names.
func OtherSections(t Texts, steps ...plan.Op) Field {
	t.HasPaths = true
	return Field{
		Name:  string(core.SectionOther),
		Type:  t,
		Write: steps,
		Doc:   "Any other section of its template. The blocks of one `name` give all sections of that name.",
	}
}

// BlockFor gives the block of its own that the sections of a name have, or nil.
func (t Texts) BlockFor(name string) *SectionBlock {
	if at := slices.IndexFunc(t.Blocks, func(block SectionBlock) bool { return block.Section == name }); at >= 0 {
		return &t.Blocks[at]
	}
	return nil
}

// WriteSections adds the step that makes the sections as they are wanted.
func (s *Subject) WriteSections() { s.Store(plan.OpUpdate, s.SectionEdits()...) }

// SectionEdits compares the texts of core.SectionOther. Of a name that is given whole, all others are removed.
func (s *Subject) SectionEdits() []plan.Edit {
	wishes := s.Want.Texts(core.SectionOther)
	if wishes == nil {
		return nil
	}
	t := s.Def.Line(string(core.SectionOther)).Type.(Texts)
	for _, field := range s.Object.FieldsIn(core.SectionOther) {
		key, _ := core.ParseSectionKey(field.Key)
		whole := wishes[core.Key(key.Name)]
		if whole.Given && !wishes[field.Key].Given && t.isFree(field.Key) && !s.isKept(field) {
			wishes[field.Key] = core.Want(value.Value{}, whole.Origin)
		}
	}
	maps.DeleteFunc(wishes, func(key core.Key, _ core.Wish[value.Value]) bool { return key.IsStorable() })
	s.completeInputs(wishes)
	edits := s.TextEdits(core.SectionOther, wishes)
	s.checkSections(t, edits)
	s.checkSecretsStayInPlace(edits)
	return edits
}

// completeInputs has what a user_input block leaves out stay as it is, unless the sections are given in full.
func (s *Subject) completeInputs(wishes core.AttrWishes) {
	complete := strings.Split(s.Want.Get(core.Key(Complete.Name)).Value.Reveal(), ",")
	for key, wish := range wishes {
		if !strings.Contains(wish.Value.Reveal(), core.UnsaidPart) {
			continue
		}
		var kept value.Value
		if !slices.Contains(complete, string(core.SectionOther)) {
			kept = s.Stored(core.Field{Section: core.SectionOther, Key: key})
		}
		wish.Value = core.CompleteInput(wish.Value, kept)
		wishes[key] = wish
	}
}

// removeSectionsBeforeTags orders the steps where a tag takes the place of the sections of its name. Writing the tag
// would remove them too, and the step that removes them would then find its object changed.
func (s *Subject) removeSectionsBeforeTags() {
	for i := 0; i < len(s.Steps); i++ {
		var removals []plan.Edit
		for n, tag := range s.Steps[i].Sets {
			if tag.Field.Section != core.SectionTags || !tag.Before.IsOpaque() {
				continue
			}
			if own := s.takeRemovals(string(tag.Field.Key), i+1); own != nil {
				removals = append(removals, own...)
				s.Steps[i].Sets[n].Before = value.Value{}
			}
		}
		if removals != nil {
			first := s.Steps[i]
			first.Op = s.Def.Line(string(core.SectionOther)).Usual()
			first.Sets = removals
			s.Steps = slices.Insert(s.Steps, i, first)
		}
	}
}

// takeRemovals takes the edits that remove the sections of a name out of the steps from one on.
func (s *Subject) takeRemovals(name string, from int) (removals []plan.Edit) {
	for i := len(s.Steps) - 1; i >= from; i-- {
		step := &s.Steps[i]
		earlier := len(removals)
		step.Sets = slices.DeleteFunc(step.Sets, func(edit plan.Edit) bool {
			key, _ := core.ParseSectionKey(edit.Field.Key)
			isRemoval := edit.Field.Section == core.SectionOther && key.Name == name && edit.After.IsAbsent()
			if isRemoval {
				removals = append(removals, edit)
			}
			return isRemoval
		})
		if len(step.Sets) == 0 && len(removals) > earlier {
			s.Steps = slices.Delete(s.Steps, i, i+1)
		}
	}
	return removals
}

// checkSections blocks the edits after which the server would hold something else than they say.
func (s *Subject) checkSections(t Texts, edits []plan.Edit) {
	has := map[core.Key]bool{}
	for _, field := range s.Object.FieldsIn(core.SectionOther) {
		has[field.Key] = true
	}
	touched := map[string]bool{}
	for _, edit := range edits {
		has[edit.Field.Key] = !edit.After.IsAbsent()
		key, _ := core.ParseSectionKey(edit.Field.Key)
		touched[key.Name] = true
	}
	// For each name and place, isSingle tells whether that holds one value or keys.
	isSingle := map[string]map[int]bool{}
	for path, isThere := range core.Sorted(has) {
		key, _ := core.ParseSectionKey(path)
		if !isThere || !touched[key.Name] {
			continue
		}
		if isSingle[key.Name] == nil {
			isSingle[key.Name] = map[int]bool{}
		}
		if other, isMet := isSingle[key.Name][key.Place]; isMet && other != (key.Key == "") {
			s.Block(s.Origin, msgValueAndKeys.With(key.Name))
		}
		isSingle[key.Name][key.Place] = key.Key == ""
	}
	for name, places := range core.Sorted(isSingle) {
		tag := core.Field{Section: core.SectionTags, Key: core.Key(name)}
		if t.FirstIsMap[name] != "" {
			// The kind's own rules see to the first.
			places[0] = false
		}
		switch stored := s.Object.Value(tag); {
		case slices.Max(slices.Collect(maps.Keys(places))) >= len(places):
			s.Block(s.Origin, msgSectionsHaveGap.With(name))
		case len(places) == 1 && places[0]:
			s.Block(s.Origin, msgOneValueIsTag.With(name, name))
		case !stored.IsOpaque() && !s.Want.Value(tag).Or(stored).IsAbsent():
			s.Block(s.Origin, msgSectionIsTag.With(name))
		}
	}
}

// checkSecretsStayInPlace blocks edits that move the sections of a name, if one has a secret that the blocks do not
// give. Sections are told apart only by their places, so the secret would end up in another, or be lost.
func (s *Subject) checkSecretsStayInPlace(edits []plan.Edit) {
	edited := map[string]map[int]bool{}
	for _, edit := range edits {
		key, _ := core.ParseSectionKey(edit.Field.Key)
		if edited[key.Name] == nil {
			edited[key.Name] = map[int]bool{}
		}
		edited[key.Name][key.Place] = true
	}
	fields := s.Object.FieldsIn(core.SectionOther)
	slices.SortFunc(fields, func(a, b core.Field) int { return cmp.Compare(a.Key, b.Key) })
	for _, field := range fields {
		key, _ := core.ParseSectionKey(field.Key)
		places := edited[key.Name]
		isGiven := !s.Want.Value(field).Value.IsAbsent()
		if len(places) < 2 || !places[key.Place] || isGiven || !s.Masker.Stored(field).IsSecret() {
			continue
		}
		isMeantToStay := !EditedTo(edits, field).Given
		for place := range places {
			isMeantToStay = isMeantToStay || s.isKept(core.SectionKey{Name: key.Name, Place: place,
				Key: key.Key}.Field())
		}
		if isMeantToStay {
			s.Block(s.Origin, msgSecretWouldMove.With(key.Name, field))
		}
	}
}

// wholeSections says of each section among an export's settings that it is given whole. What is left out of those
// is to stay.
func (t Texts) wholeSections(block *plan.Block, leftOut []plan.Setting) {
	names := map[string]bool{}
	for _, setting := range block.Settings {
		if key, _ := core.ParseSectionKey(setting.Field.Key); setting.Field.Section == core.SectionOther {
			own := t.BlockFor(key.Name)
			names[key.Name] = own == nil || own.Repeats
		}
	}
	for name, isWhole := range core.Sorted(names) {
		if isWhole {
			block.Settings = append(block.Settings, plan.Setting{Field: core.WholeSection(name), Value: value.Member})
		}
	}
	var kept []string
	for _, setting := range leftOut {
		if key, _ := core.ParseSectionKey(setting.Field.Key); setting.Field.Section == core.SectionOther &&
			names[key.Name] {
			kept = append(kept, setting.Field.String())
		}
	}
	if kept != nil {
		block.Set(CompleteExcept.Address(), value.Plain(strings.Join(core.Distinct(kept), ",")))
	}
}

var (
	msgSectionsHaveGap = core.DefineFinding(core.CodeInvalidValue, "kind.sections-have-gap",
		"one of the sections called %s would be empty, and the server would number those after it anew.",
		"Give all of that name in a spec, each with at least one element.")
	msgSecretWouldMove = core.DefineFinding(core.CodeConflict, "kind.secret-would-move",
		"several sections called %s change, so it is not clear which of them is to have the secret %s.",
		"Give the secret in each section that is to have one, or change one section at a time.")
	msgValueAndKeys = core.DefineFinding(core.CodeInvalidValue, "kind.value-and-keys",
		"one of the sections called %s would have both a value and elements.", "Give it only one of those.")
	msgOneValueIsTag = core.DefineFinding(core.CodeInvalidValue, "kind.one-value-is-tag",
		"%s would have only one value, which makes it a tag.", "Set tags.%s instead.")
	msgSectionIsTag = core.DefineFinding(core.CodeConflict, "kind.section-is-tag",
		"%s is a tag, and the section would take its place.", "Remove the tag first, or choose another name.")
)
