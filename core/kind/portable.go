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
	l.leaveOutIDsInTexts(e)
	l.nameParts(e)
	var asked []string
	e.LeftOut = slices.DeleteFunc(e.LeftOut, func(s plan.Setting) bool {
		if s.Value.IsSecret() && s.Field.HoldsText() {
			e.Ask(s.Field, true, fmt.Sprintf("%s of %s", s.Field, l.Ref))
			// The description of an input stays around its secret default.
			e.Block.Set(s.Field, s.Value)
			asked = append(asked, s.Field.String())
		}
		return s.Value.IsSecret() && s.Field.HoldsText()
	})
	except := slices.DeleteFunc(strings.Split(e.Block.Get(core.Key(CompleteExcept.Name)).Value.Reveal(), ","),
		func(name string) bool { return name == "" || slices.Contains(asked, name) })
	e.Remove(func(s plan.Setting) bool { return s.Field.Is(core.Key(CompleteExcept.Name)) })
	if len(except) > 0 {
		e.Block.Set(CompleteExcept.Address(), value.Plain(strings.Join(except, ",")))
	}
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
// A section goes with all of its name, because the rest of it would mean something else.
func (l Listed) leaveOutIDsInTexts(e *Exported) {
	object, hasReferences := l.Object.(core.HasReferences)
	if !hasReferences {
		return
	}
	for _, reference := range object.References() {
		field := reference.Field
		at := slices.IndexFunc(e.Block.Settings,
			func(s plan.Setting) bool { return s.Field.Address() == field.Address() })
		if !reference.IsInText || reference.To.ID == core.NoID || at < 0 ||
			!e.Block.Settings[at].Value.Equal(l.Object.Value(field)) {
			continue
		}
		name, _, _ := strings.Cut(string(field.Key), ".")
		e.Comment("%s is left out, because it has the id of the %s %s: %q.", core.Field{Section: field.Section,
			Key: core.Key(name)}, reference.Kind.Noun(), l.Cloud.Pool(reference.Kind).NameOf(reference.To.ID),
			e.Block.Settings[at].Value)
		e.Remove(func(s plan.Setting) bool {
			own, _, _ := strings.Cut(string(s.Field.Key), ".")
			return s.Field.Section == field.Section && own == name
		})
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
				e.Comment("%s goes without what cannot be found.", setting.Field)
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
