package kind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// ValidateStep holds a step from a file to the table: it may set only the fields that list it,
// to values of their types.
func (d *Def) ValidateStep(step plan.Step) error {
	if slices.Contains(d.Actions, step.Op) {
		if len(step.Sets) > 0 {
			return fmt.Errorf("%.50q cannot set a value", step.Op)
		}
		return nil
	}
	isOwn := slices.ContainsFunc(d.Fields, func(f Field) bool { return slices.Contains(f.Write, step.Op) })
	if !isOwn || len(step.Sets) == 0 {
		return fmt.Errorf("%.50q is no such write", step.Op)
	}
	first := step.Sets[0].Field
	for _, edit := range step.Sets {
		// One call sets one member, or one part.
		isOfOneEntry := step.Op == plan.OpCreate || d.entryOf(edit.Field) == d.entryOf(first)
		if !isOfOneEntry || !d.allows(step.Op, edit) || !isShownWhole(edit) {
			return fmt.Errorf("%.50q cannot set %.200s so", step.Op, edit.Field)
		}
	}
	if d.Validate == nil &&
		(len(step.Expects) > 0 || step.Guest != nil || step.When != plan.OnSuccess || !isStoring(step.Await)) {
		return errors.New("it runs or waits in a way that such a step does not")
	}
	return nil
}

// entryOf is the same for the fields of one member or one part, and for all fields that are of neither.
func (d *Def) entryOf(field core.Field) core.Address {
	if field.Section == core.SectionOther {
		return core.Address{Section: field.Section}
	}
	if field.Section == "" || field.HoldsText() {
		return core.Address{}
	}
	if part := field.Part(); len(part.Of) > 0 {
		return part.Address()
	}
	field.Key = ""
	return field.Address()
}

func isStoring(await plan.Await) bool {
	return slices.Contains([]plan.Await{plan.AwaitStored, plan.AwaitSettled, plan.AwaitMonitored, plan.AwaitChanged},
		await)
}

func (d *Def) allows(op plan.Op, edit plan.Edit) bool {
	line := d.Field(edit.Field)
	if line == nil || !slices.Contains(line.Write, op) || !line.isAddressedBy(edit.Field) || !d.namesWhatItShows(edit) {
		return false
	}
	switch t := line.Type.(type) {
	case Texts:
		isWhole := t.NotLiteral(edit.Field, edit.After.Reveal()).IsZero() ||
			!edit.Formula.IsAbsent() && core.Unstorable(edit.Formula.Reveal()).IsZero()
		_, isReserved := t.reservedFor(edit.Field.Key)
		return t.Accepts(edit.Field.Key) && (!t.HasPaths || !isReserved) && isWhole &&
			edit.After.Shape() == value.ShapeText
	case Members:
		return edit.After == value.Membership(op != plan.OpRemoveMember)
	case Entries:
		return t.Accepts(edit.Field.Key) && edit.After == value.Membership(edit.Before.IsAbsent())
	case Keyed:
		return t.allows(edit.Field.Key, edit.After) && t.suits(op, edit)
	case Records:
		// A new object has a stand-in below 0, which no spec could give as an id.
		withID := func(ref core.Ref) core.Ref {
			ref.ID = max(ref.ID, Largest-core.ID(ref.CreatedBy))
			return ref
		}
		return t.Accepts(plan.Step{Sets: []plan.Edit{edit}}.Resolved(withID).Sets[0].After)
	case Part:
		if t.By == ByKeys {
			return d.allowsInPart(op, edit)
		}
		// The client makes an element of the key.
		key := edit.Field.Key.ServerName()
		if !core.Key(key).IsStorable() || strings.HasSuffix(key, "_IDS") || key == "ID" {
			return false
		}
	}
	if op == plan.OpCheckEmpty {
		// Recheck decides what may be left, whatever the step says.
		return !edit.After.IsSecret()
	}
	if op == plan.OpDelete || op == plan.OpUnlock {
		return edit.After.IsAbsent()
	}
	return d.accepts(line, edit.Field, edit.After)
}

// allowsInPart is for a part that is ByKeys.
func (d *Def) allowsInPart(op plan.Op, edit plan.Edit) bool {
	if slices.ContainsFunc(edit.Field.Part().Of, func(ref core.Ref) bool { return ref.Name != ref.ID.String() }) {
		return false
	}
	inner := d.Inner(edit.Field)
	if !edit.Field.IsPart() && !slices.Contains(inner.Write, op) {
		return false
	}
	if scalar, isScalar := inner.Type.(Scalar); isScalar {
		return edit.After.IsAbsent() || scalar.Accepts(edit.After) && core.Unstorable(edit.After.Reveal()).IsZero()
	}
	return edit.After == value.Membership(edit.Before.IsAbsent())
}

// accepts is for any field but a map of texts.
func (d *Def) accepts(line *Field, field core.Field, value value.Value) bool {
	if list, isList := line.Type.(Records); isList {
		return list.Accepts(value)
	}
	scalar, isScalar := d.Scalar(field)
	return isScalar && (scalar.Accepts(value) || value.IsAbsent() && scalar.TakesNull())
}

// isAddressedBy reports whether a field has the references and the key that the type calls for.
func (f *Field) isAddressedBy(field core.Field) bool {
	areOf := func(kind core.Kind) bool {
		return !slices.ContainsFunc(field.Of, func(ref core.Ref) bool { return ref.Kind != kind })
	}
	switch t := f.Type.(type) {
	case Members:
		return len(field.Of) == 1 && areOf(t.Kind) && (field.Key != "") == t.HasRoles
	case References:
		return len(field.Of) == 1 && areOf(t.Kind) && field.Key == ""
	case Part:
		if t.By == ByKeys {
			return t.isAddressedBy(field)
		}
		return areOf(t.Of) && (t.By == ByList || (len(field.Of) == 0) == (t.By == Once) && len(field.Of) <= 1)
	}
	return len(field.Of) == 0
}

// namesWhatItShows reports whether an edit refers to an object just if its field names one, and then to that one.
func (d *Def) namesWhatItShows(edit plan.Edit) bool {
	list, _ := d.Field(edit.Field).Type.(Records)
	_, isKeyed := d.Field(edit.Field).Type.(Keyed)
	for key, refs := range edit.Mentions {
		if !isKeyed && slices.ContainsFunc(refs, func(ref core.Ref) bool { return ref.Kind != list.Refers[key] }) {
			return false
		}
	}
	if entries, isEntry := d.Field(edit.Field).Type.(Entries); isEntry && edit.Names != nil {
		return edit.Names.Kind == entries.Refers && edit.Names.CreatedBy != 0 && edit.KeyWithID(0) != edit.Field.Key
	}
	scalar, _ := d.Scalar(edit.Field)
	if scalar.Refers == "" || edit.After.IsAbsent() {
		return edit.Names == nil
	}
	return edit.Names != nil && edit.Names.Kind == scalar.Refers && edit.Names.Name == edit.After.Reveal()
}

// isShownWhole reports whether the edit's row tells all that it does.
func isShownWhole(edit plan.Edit) bool {
	hidesValue := !edit.Field.HoldsText() && (edit.Before.IsSecret() || edit.After.IsSecret())
	hasOddFormula := !edit.Formula.IsAbsent() &&
		(edit.Field.Section != core.SectionContext || edit.Formula.IsSecret() != edit.After.IsSecret())
	after := edit.After.Outline()
	keepsOthers := edit.KeepsSecrets && (after.IsZero() || edit.Before.Outline().Gaps() != after.Gaps())
	isOddlyMade := edit.After.Source().Generated && (!edit.Field.Is(core.KeyPassword) || !edit.Before.IsAbsent())
	return !isOddlyMade && !hidesValue && !hasOddFormula && !keepsOthers && !edit.Before.Equal(edit.After)
}

// ValidateCreation requires that a creation sets all that the table says it must.
func (d *Def) ValidateCreation(step plan.Step) error {
	for _, field := range d.Fields {
		if field.Required && step.Edit(core.Key(field.Name)).After.IsAbsent() {
			return fmt.Errorf("it is created without its %s", field.Name)
		}
	}
	return nil
}

// ValidateBlock holds a block of a stored request to what a spec could have said.
func (d *Def) ValidateBlock(block plan.Block) error {
	if block.IsFleet() && d.Fleet == "" {
		return errors.New("it selects objects of a kind that cannot be selected")
	}
	for _, setting := range block.Settings {
		if !d.canAskFor(setting) {
			return fmt.Errorf("it cannot ask for %.200s so", setting.Field)
		}
	}
	if d.Read != nil {
		if fault := d.Read(&block); fault != nil {
			return fault
		}
	}
	return nil
}

func (d *Def) canAskFor(setting plan.Setting) bool {
	line := d.Field(setting.Field)
	if line == nil || line.Internal {
		return false
	}
	if d.IsOnly(setting.Field) {
		return setting.Value.Shape() == value.ShapeText && !setting.Value.IsSecret()
	}
	if !line.isAddressedBy(setting.Field) || d.Inner(setting.Field).Internal {
		return false
	}
	switch t := cmp.Or(d.Inner(setting.Field).Type, line.Type).(type) {
	case Keyed:
		return t.allows(setting.Field.Key, setting.Value)
	case Entries:
		return t.Accepts(setting.Field.Key) && setting.Value == value.Membership(!setting.Value.IsAbsent())
	case Texts, Items:
		return setting.Value.Shape() == value.ShapeText
	case Members, References:
		return setting.Value == value.Membership(!setting.Value.IsAbsent())
	}
	if scalar, isScalar := d.Scalar(setting.Field); isScalar && setting.Value.IsAbsent() && !scalar.Secret {
		return scalar.TakesNull()
	}
	return d.accepts(line, setting.Field, setting.Value)
}
