package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// checkInputsGiven requires what the official tools would ask for: the server takes a missing input as empty.
func checkInputsGiven(d draft) {
	for name, input := range core.Sorted(d.vm.Inputs) {
		field := model.InputField(name)
		value := kind.EditedTo(d.tags, field).Or(d.Stored(field))
		isGiven := value.Reveal() != "" || value.IsSealed() || d.want.Context[name].Given
		if input.Mandatory && field.Section == core.SectionTags && !isGiven {
			d.Block(d.Origin, msgInputMissing.With(d.template, name, name))
		}
	}
}

// defaultEdits shows the defaults of the inputs that the spec leaves out. One that is a secret stays out of the plan,
// so that nobody is asked for it; the client sends it all the same.
func defaultEdits(t *target) (edits []plan.Edit) {
	for name, input := range core.Sorted(t.vm.Inputs) {
		field := model.InputField(name)
		if input.Default == "" || field.Section != core.SectionTags || t.want.Tags[name].Given {
			continue
		}
		edit := plan.Edit{
			Field:  field,
			After:  t.Masker.Mask(field, value.Plain(input.Default)),
			Remark: msgInputDefault.With(),
		}
		if !edit.After.IsSecret() && isTagOfNewVM(name) && core.Unstorable(input.Default).IsZero() {
			edits = append(edits, edit)
		}
	}
	return edits
}

// checkInputValues holds edits to what the VM's template allows. Only the official tools do; the server does not.
func checkInputValues(d draft) {
	for name, input := range core.Sorted(d.vm.Inputs) {
		field := model.InputField(name)
		value := kind.EditedTo(slices.Concat(d.size, d.tags), field).Value
		if field.Section == core.SectionTags && value.IsAbsent() {
			value = kind.EditedTo(d.context, core.Field{Section: core.SectionContext, Key: name}).Value
		}
		if value.Reveal() == "" || input.Allows(value.Reveal()) {
			continue
		}
		shown := d.Def.Show(field, value)
		allowed := allowedBy(d.target, input, field)
		if d.Site.Caller.IsAdmin() {
			d.Warn(d.Origin, msgAdminBeyondInput.With(field, shown, allowed))
		} else {
			d.Block(d.Origin, msgInputNotAllowed.With(field, shown, allowed))
		}
	}
}

func allowedBy(t *target, input model.Input, field core.Field) core.Message {
	show := func(text string) string { return t.Def.Show(field, t.Masker.Mask(field, value.Plain(text))) }
	var choices []string
	for _, choice := range input.Choices() {
		choices = append(choices, show(choice))
	}
	switch input.Type {
	case model.InputRange, model.InputRangeFloat:
		ends := input.Choices()
		if t.Def.Unit(field) == value.UnitMB {
			ends[len(ends)-1] += " MB"
		}
		return msgInputRange.With(ends[0], ends[len(ends)-1])
	case model.InputList:
		return core.Quote(core.List(choices, "or"))
	case model.InputListMultiple:
		return msgInputAnyOf.With(core.List(choices, "and"))
	case model.InputFixed:
		return msgInputOnly.With(show(input.Default))
	case model.InputBoolean:
		return msgInputYesOrNo.With()
	case model.InputNumber:
		return msgInputWholeNumber.With()
	default:
		return msgInputNumber.With()
	}
}

// warnOfFilledContext tells that a context key does not follow the input that it was filled from.
func warnOfFilledContext(d draft) {
	for _, edit := range d.tags {
		if _, isInput := d.vm.Inputs[edit.Field.Key]; !isInput {
			continue
		}
		for key, text := range core.Sorted(d.vm.Section(core.SectionContext)) {
			if d.want.Context[core.Key(key)].Given || !isFilledFrom(d.target, core.Key(key), text, edit) {
				continue
			}
			d.Warn(d.want.Tags[edit.Field.Key].Origin, msgInputKeepsContext.With(key, key, edit.Field.Key))
		}
	}
}

// isFilledFrom goes by the name, or by a value that is too long to be the same by chance.
func isFilledFrom(t *target, key core.Key, text string, tag plan.Edit) bool {
	const shortest = 4
	if key == tag.Field.Key {
		return text != tag.After.Reveal()
	}
	_, isOtherInput := t.vm.Inputs[key]
	return !isOtherInput && len(text) >= shortest && text == tag.Before.Reveal() && !isGeneratedContext(key)
}

var (
	msgInputMissing = core.DefineFinding(core.CodeInvalidValue, "vm.input-missing",
		"%s needs the input %s.",
		"Give it as a tag: tags = { %s = ... }.")
	msgInputDefault     = core.DefineMessage("vm.input-default", "the template's default")
	msgAdminBeyondInput = core.DefineFinding(core.CodeInputNotAllowed, "vm.admin-beyond-input",
		"%s is to be %s: the VM's template allows %s.",
		"As an admin, you may go beyond that.")
	msgInputNotAllowed = core.DefineFinding(core.CodeInputNotAllowed, "vm.input-not-allowed",
		"%s cannot be %s: the VM's template allows %s.",
		"Choose such a value, or ask an admin.")
	msgInputRange        = core.DefineMessage("vm.input-range", "%s to %s")
	msgInputAnyOf        = core.DefineMessage("vm.input-any-of", "any of %s, between commas")
	msgInputOnly         = core.DefineMessage("vm.input-only", "only %s")
	msgInputYesOrNo      = core.DefineMessage("vm.input-yes-or-no", `"YES" or "NO"`)
	msgInputWholeNumber  = core.DefineMessage("vm.input-whole-number", "a whole number")
	msgInputNumber       = core.DefineMessage("vm.input-number", "a number")
	msgInputKeepsContext = core.DefineFinding(core.CodeTakesEffect, "vm.input-keeps-context",
		"context.%s keeps its value, so the guest sees no change: it was filled from this input only when "+
			"the VM was created.",
		`To change it too, add context = { %s = "$%s" }.`)
)
