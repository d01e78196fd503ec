package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// inputCheck holds a VM to the inputs that its template asks for.
type inputCheck struct{ *target }

// checkInputsGiven requires what the official tools would ask for: the server takes a missing input as empty.
func (c inputCheck) checkInputsGiven() {
	for name, input := range core.Sorted(c.vm.Inputs) {
		field := model.InputField(name)
		value := kind.EditedTo(c.tags, field).Or(c.Stored(field))
		isGiven := value.Reveal() != "" || value.IsSealed() || c.want.Context[name].Given
		if input.Mandatory && field.Section == core.SectionTags && !isGiven {
			c.Block(c.Origin, msgInputMissing.With(c.template, name, name))
		}
	}
}

// defaultEdits shows the defaults of the inputs that the spec leaves out. One that is a secret stays out of the plan,
// so that nobody is asked for it; the client sends it all the same.
func (c inputCheck) defaultEdits() (edits []plan.Edit) {
	for name, input := range core.Sorted(c.vm.Inputs) {
		field := model.InputField(name)
		if input.Default == "" || field.Section != core.SectionTags || c.want.Tags[name].Given {
			continue
		}
		edit := plan.Edit{
			Field:  field,
			After:  c.Masker.Mask(field, value.Plain(input.Default)),
			Remark: msgInputDefault.With(),
		}
		if !edit.After.IsSecret() && isTagOfNewVM(name) && core.Unstorable(input.Default).IsZero() {
			edits = append(edits, edit)
		}
	}
	return edits
}

// checkInputValues holds edits to what the VM's template allows. Only the official tools do; the server does not.
func (c inputCheck) checkInputValues() {
	for name, input := range core.Sorted(c.vm.Inputs) {
		field := model.InputField(name)
		value := kind.EditedTo(slices.Concat(c.size, c.tags), field).Value
		if field.Section == core.SectionTags && value.IsAbsent() {
			value = kind.EditedTo(c.context, core.Field{Section: core.SectionContext, Key: name}).Value
		}
		if value.Reveal() == "" || input.Allows(value.Reveal()) {
			continue
		}
		shown := c.Def.Show(field, value)
		allowed := c.allowedBy(input, field)
		if c.Site.Caller.IsAdmin() {
			c.Warn(c.Origin, msgAdminBeyondInput.With(field, shown, allowed))
		} else {
			c.Block(c.Origin, msgInputNotAllowed.With(field, shown, allowed))
		}
	}
}

func (c inputCheck) allowedBy(input model.Input, field core.Field) core.Message {
	show := func(text string) string { return c.Def.Show(field, c.Masker.Mask(field, value.Plain(text))) }
	var choices []string
	for _, choice := range input.Choices() {
		choices = append(choices, show(choice))
	}
	switch input.Type {
	case model.InputRange, model.InputRangeFloat:
		ends := input.Choices()
		if c.Def.Unit(field) == value.UnitMB {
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
func (c inputCheck) warnOfFilledContext() {
	for _, edit := range c.tags {
		if _, isInput := c.vm.Inputs[edit.Field.Key]; !isInput {
			continue
		}
		for key, text := range core.Sorted(c.vm.Section(core.SectionContext)) {
			if c.want.Context[core.Key(key)].Given || !c.isFilledFrom(core.Key(key), text, edit) {
				continue
			}
			c.Warn(c.want.Tags[edit.Field.Key].Origin, msgInputKeepsContext.With(key, key, edit.Field.Key))
		}
	}
}

// isFilledFrom goes by the name, or by a value that is too long to be the same by chance.
func (c inputCheck) isFilledFrom(key core.Key, text string, tag plan.Edit) bool {
	const shortest = 4
	if key == tag.Field.Key {
		return text != tag.After.Reveal()
	}
	_, isOtherInput := c.vm.Inputs[key]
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
