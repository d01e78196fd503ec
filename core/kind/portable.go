package kind

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Exported is one object's part of an export.
type Exported struct {
	Block plan.Block
	// LeftOut lists the secrets, and the values that no spec can say.
	LeftOut []plan.Setting
	// Variables are the fields whose values the spec asks for, each with its description.
	Variables []Variable
	// Comments say in sentences what the block goes without.
	Comments []string
	// IsOmitted says that there is to be no block, but only the comments.
	IsOmitted bool
}

// Variable stands for a value that an export cannot hold.
type Variable struct {
	Field       core.Field
	Description string
	IsSecret    bool
}

// Ask has a field's value come from a variable.
func (e *Exported) Ask(field core.Field, isSecret bool, description string) {
	e.Block.Set(field, value.Sealed())
	e.Variables = append(e.Variables, Variable{field, description, isSecret})
}

// Comment adds a sentence.
func (e *Exported) Comment(format string, args ...any) {
	e.Comments = append(e.Comments, fmt.Sprintf(format, args...))
}

// Remove takes out the settings that pass the test.
func (e *Exported) Remove(test func(plan.Setting) bool) {
	e.Block.Settings = slices.DeleteFunc(e.Block.Settings, test)
}

// MakePortable turns an exact export into one that builds the object on another cloud: it has no id, and a variable for
// each secret. The pools of the snapshot must name owners.
func (l Listed) MakePortable(e *Exported) {
	e.Remove(func(s plan.Setting) bool { return s.Field.Is(core.KeyID) })
	if l.Def.Portable != nil {
		l.Def.Portable(l, e)
	}
	whole := slices.Clone(e.Block.Settings)
	l.leaveOutIDsInTexts(e)
	e.LeftOut = slices.DeleteFunc(e.LeftOut, func(s plan.Setting) bool {
		isAsked := s.Value.IsSecret() && s.Field.HoldsText()
		if isAsked && !isInSectionLeftOut(s.Field, whole, e.Block.Settings) {
			e.Ask(s.Field, true, fmt.Sprintf("%s of %s", s.Field, l.Ref))
			// The description of an input stays around its secret default.
			e.Block.Set(s.Field, s.Value)
		}
		return isAsked
	})
	l.nameParts(e)
	l.keepWhatIsLeftOut(&e.Block, whole)
}

// keepWhatIsLeftOut narrows what a block calls complete, so that it removes nothing that the export has gone without.
// whole are the settings that it had before.
func (l Listed) keepWhatIsLeftOut(block *plan.Block, whole []plan.Setting) {
	missing := map[core.Section]int{}
	for _, setting := range whole {
		missing[setting.Field.Section]++
	}
	for _, setting := range block.Settings {
		missing[setting.Field.Section]--
	}
	parts := l.Def.completeParts()
	lacksSome := func(name string) bool { return slices.Contains(parts, name) && missing[core.Section(name)] > 0 }
	names := strings.Split(block.Get(core.Key(Complete.Name)).Value.Reveal(), ",")
	if slices.ContainsFunc(names, lacksSome) {
		names = slices.DeleteFunc(names, func(name string) bool { return lacksSome(name) || name == string(PartKeys) })
		block.Set(Complete.Address(), value.Plain(strings.Join(names, ",")))
	}
	l.setExceptions(block)
}

// isInSectionLeftOut reports whether a field is in a section of which some settings had a key, and others have none.
func isInSectionLeftOut(field core.Field, some, others []plan.Setting) bool {
	key, _ := core.ParseSectionKey(field.Key)
	isInIt := func(s plan.Setting) bool {
		own, isText := core.ParseSectionKey(s.Field.Key)
		return s.Field.Section == core.SectionOther && isText && own.Name == key.Name && own.Place == key.Place
	}
	return field.Section == core.SectionOther && slices.ContainsFunc(some, isInIt) &&
		!slices.ContainsFunc(others, isInIt)
}

// DeletionOf gives the part of an export that deletes one of the Stock.
func (d *Def) DeletionOf(stock string) (e Exported) {
	e.Block = plan.Block{Kind: d.Kind, Name: stock}
	e.Block.Set(Delete.Address(), value.Bool(true))
	if d.Read != nil {
		_ = d.Read(&e.Block) // a test holds the tables' own names to be sound
	}
	e.Comment("A new cloud has this %s, and the exported one does not.", d.Kind.Noun())
	return e
}

// leaveOutIDsInTexts removes each value that has an id within it. Another cloud gives that id to another object.
func (l Listed) leaveOutIDsInTexts(e *Exported) {
	object, hasReferences := l.Object.(core.HasReferences)
	if !hasReferences {
		return
	}
	for _, reference := range object.References() {
		field := reference.Field
		if !reference.IsInText || reference.To.ID == core.NoID {
			continue
		}
		text := value.Plain(reference.Text)
		if reference.Text == "" {
			text = l.Object.Value(field)
		}
		goes := func(s plan.Setting) bool {
			return s.Field.Section == field.Section && s.Field.Key == field.Key && s.Value.Equal(text)
		}
		if !slices.ContainsFunc(e.Block.Settings, goes) {
			continue
		}
		what := field.String() + " is"
		if field.Section == core.SectionOther {
			key, _ := core.ParseSectionKey(field.Key)
			what = fmt.Sprintf("Section %d called %s, and any later one of that name, is", key.Place+1, key.Name)
			goes = isFromSectionOn(key)
		}
		e.Comment("%s left out, because it has the id of the %s %s: %q.", what, reference.Kind.Noun(),
			l.Cloud.Pool(reference.Kind).NameOf(reference.To.ID), text)
		e.Remove(goes)
	}
}

// isFromSectionOn gives the test for the settings of one section and of the later ones of its name. The rest of
// that section would mean something else, and the later ones would take its place.
func isFromSectionOn(first core.SectionKey) func(plan.Setting) bool {
	return func(s plan.Setting) bool {
		own, _ := core.ParseSectionKey(s.Field.Key)
		return s.Field.Section == core.SectionOther && own.Name == first.Name && own.Place >= first.Place
	}
}

// nameParts gives names to the objects that parts and sets are about, and leaves out those that have none.
func (l Listed) nameParts(e *Exported) {
	var kept []plan.Setting
	for _, setting := range e.Block.Settings {
		setting.Field.Of = slices.Clone(setting.Field.Of)
		isNameless := setting.IsID
		for i, ref := range setting.Field.Of {
			if !ref.Kind.IsPart() && ref.ID != core.NoID {
				setting.Field.Of[i] = core.Ref{Kind: ref.Kind, ID: core.NoID,
					Name: l.Cloud.Pool(ref.Kind).NameOf(ref.ID)}
				isNameless = isNameless || strings.Contains(setting.Field.Of[i].Name, "#")
			}
		}
		if l.Def.IsOnly(setting.Field) {
			members := MembersOfOnly(setting.Value)
			named := slices.DeleteFunc(slices.Clone(members), func(m core.NameOrID) bool { return m.Name == "" })
			if len(named) < len(members) {
				e.Comment("%s of %s goes without the objects that you cannot see.", setting.Field, l.Ref)
				setting.Value = OnlyMembers(named)
			}
		}
		if isNameless {
			e.Comment("%s is left out, because what it names cannot be found.", setting.Field)
		} else {
			kept = append(kept, setting)
		}
	}
	e.Block.Settings = kept
}

// HasSealedTexts reports whether the object has encrypted texts that were not decrypted.
func (l Listed) HasSealedTexts() bool {
	return slices.ContainsFunc(core.TextFields(l.Object),
		func(f core.Field) bool { return l.Object.Value(f).IsSealed() })
}

// ListAll has an exported block give all members of one of the object's sets.
func (l Listed) ListAll(e *Exported, set core.Section) {
	var members []core.NameOrID
	for _, field := range l.FieldsIn(l.Def.Line(string(set))) {
		members = append(members, NameOrIDIn(field.Of[0].Name))
	}
	e.Remove(func(s plan.Setting) bool { return s.Field.Section == set })
	e.Block.Set(core.Field{Section: set}, OnlyMembers(members))
}
