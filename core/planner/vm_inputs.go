package planner

import (
	"slices"
	"strings"

	"oneplan/core"
)

// checkInputsGiven requires what the official tools would ask for: the server takes a missing input as empty.
func (j *vmJob) checkInputsGiven() {
	for name, input := range sorted(j.vm.Inputs) {
		field := core.InputField(name)
		value := editedTo(j.tags, field).Or(j.stored(field))
		isGiven := value.Reveal() != "" || value.IsSealed() || j.want.Context[name].Given
		if input.Mandatory && field.Section == core.SectionTags && !isGiven {
			j.block(j.origin, problemf(core.CodeInvalidValue, "%s needs the input %s.", j.template, name).
				fix("Give it as a tag: tags = { %s = ... }.", name))
		}
	}
}

// defaultEdits shows the defaults of the inputs that the spec leaves out. One that is a secret stays out of the plan,
// so that nobody is asked for it; the client sends it all the same.
func (j *vmJob) defaultEdits() (edits []core.Edit) {
	for name, input := range sorted(j.vm.Inputs) {
		field := core.InputField(name)
		if input.Default == "" || field.Section != core.SectionTags || j.want.Tags[name].Given {
			continue
		}
		edit := core.Edit{Field: field, After: j.masker.Mask(field, core.Plain(input.Default)), Remark: "the template's default"}
		if !edit.After.IsSecret() && keyForm.MatchString(string(name)) && setsTagOfNewVM(edit) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// checkInputValues holds edits to what the VM's template allows. Only the official tools do; the server does not.
func (j *vmJob) checkInputValues() {
	for name, input := range sorted(j.vm.Inputs) {
		field := core.InputField(name)
		value := editedTo(slices.Concat(j.size, j.tags), field).Value
		if field.Section == core.SectionTags && value.IsAbsent() {
			value = editedTo(j.context, core.Field{Section: core.SectionContext, Key: name}).Value
		}
		if value.Reveal() == "" || input.Allows(value.Reveal()) {
			continue
		}
		found := problemf(core.CodeInputNotAllowed, "%s cannot be %s: the VM's template allows %s.",
			field, field.Unit().Show(value), j.allowedBy(input, field))
		if j.site.Caller.IsAdmin() {
			found.message = strings.Replace(found.message, "cannot be", "is to be", 1)
			j.warn(j.origin, found.fix("As an admin, you may go beyond that."))
		} else {
			j.block(j.origin, found.fix("Choose such a value, or ask an admin."))
		}
	}
}

func (j *vmJob) allowedBy(input core.Input, field core.Field) string {
	show := func(text string) string { return field.Unit().Show(j.masker.Mask(field, core.Plain(text))) }
	var choices []string
	for _, choice := range input.Choices() {
		choices = append(choices, show(choice))
	}
	switch input.Type {
	case core.InputRange, core.InputRangeFloat:
		return strings.Join(input.Choices(), " to ") + map[core.Unit]string{core.UnitMB: " MB"}[field.Unit()]
	case core.InputList:
		return core.List(choices, "or")
	case core.InputListMultiple:
		return "any of " + core.List(choices, "and") + ", between commas"
	case core.InputFixed:
		return "only " + show(input.Default)
	case core.InputBoolean:
		return `"YES" or "NO"`
	case core.InputNumber:
		return "a whole number"
	default:
		return "a number"
	}
}

// warnOfFilledContext tells that a context key does not follow the input that it was filled from.
func (j *vmJob) warnOfFilledContext() {
	for _, edit := range j.tags {
		if _, isInput := j.vm.Inputs[edit.Field.Key]; !isInput {
			continue
		}
		for key, text := range sorted(j.vm.Section(core.SectionContext)) {
			if j.want.Context[core.Key(key)].Given || !j.isFilledFrom(core.Key(key), text, edit) {
				continue
			}
			j.warn(j.want.Tags[edit.Field.Key].Origin, problemf(core.CodeTakesEffect,
				"context.%s keeps its value, so the guest sees no change: it was filled from this input only when the VM was created.", key).
				fix(`To change it too, add context = { %s = "$%s" }.`, key, edit.Field.Key))
		}
	}
}

// isFilledFrom goes by the name, or by a value that is too long to be the same by chance.
func (j *vmJob) isFilledFrom(key core.Key, text string, tag core.Edit) bool {
	const shortest = 4
	if key == tag.Field.Key {
		return text != tag.After.Reveal()
	}
	_, isOtherInput := j.vm.Inputs[key]
	return !isOtherInput && len(text) >= shortest && text == tag.Before.Reveal() && !isGeneratedContext(key)
}
