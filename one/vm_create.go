package one

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// createVM makes a VM on hold.
func (c *Client) createVM(ctx context.Context, site *core.Site, name string, step plan.Step) (core.ID, error) {
	const onHold = true
	if step.Edit(model.KeyTemplate).Names == nil {
		vm := model.BlankVM()
		singles := value.Attrs{"NAME": name}
		layOver(vm, singles, step.Sets)
		return c.write(ctx, "one.vm.allocate", wholeTemplate(singles, vm.Vectors), onHold)
	}
	id := step.Edit(model.KeyTemplate).Names.ID
	stored, err := object(ctx, c, decodeTemplate, "one.template.info", int(id))
	if err != nil {
		return core.NoID, err
	}
	vm := stored.VM()
	singles := maps.Clone(vm.Tags)
	maps.Copy(singles, vm.Template)
	touched := layOver(vm, singles, step.Sets)
	for input := range vm.Inputs {
		if singles[string(input)] != "" {
			touched[string(input)] = true
		}
	}
	extra := attributesOf(singles, vm.Vectors, slices.Collect(maps.Keys(touched)))
	created, err := c.write(ctx, "one.template.instantiate", int(id), name, onHold, extra)

	// To instantiate with extra attributes, one must have the right to create templates. To create a VM that
	// is described in full, one need not.
	refusal, refused := errors.AsType[*Refusal](err)
	if refused && strings.Contains(refusal.Message, "CREATE TEMPLATE") {
		singles["NAME"] = name
		singles["TEMPLATE_ID"] = id.String()
		created, err = c.write(ctx, "one.vm.allocate", wholeTemplate(singles, vm.Vectors), onHold)
		second, refused := errors.AsType[*Refusal](err)
		if refused && strings.Contains(second.Message, "restricted attribute") {
			second.Message += " With such a template, values of your own need the right to create templates (CREATE " +
				"TEMPLATE)."
		}
	}
	return created, withoutSecretsOf(site, vm, err)
}

// layDevices makes the edits of devices and of the VM group, and gives the names of the sections that differ then.
func layDevices(vm *model.VM, edits []plan.Edit) (touched map[string]bool) {
	vm.NumberDevices()
	before := vm.Clone()
	vm.EditNewDevices(edits)
	touched = map[string]bool{}
	for name, all := range vm.Vectors {
		if !slices.EqualFunc(all, before.Vectors[name], maps.Equal) {
			touched[name] = true
		}
	}
	for _, device := range vm.Devices(model.DeviceSections...) {
		prepareDevice(device)
	}
	return touched
}

// layOver makes the edits in a template's sections and single values, and gives the names that they touch.
func layOver(vm *model.VM, singles value.Attrs, edits []plan.Edit) (touched map[string]bool) {
	touched = layDevices(vm, edits)
	for _, edit := range edits {
		field := edit.Field
		key := edit.Field.Key.ServerName()
		name := field.Section.ServerName()
		attrs := singles
		switch {
		case field.Section == "" && !slices.Contains(model.SizeKeys, key):
			continue
		case field.Section == "", field.Section == core.SectionTags, field.Section == core.SectionExtra:
			name = key
		case field.Section == core.SectionOther:
			touched[vm.Vectors.Edit(edit)] = true
			continue
		case field.HoldsText():
			if vm.Vectors[name] == nil {
				vm.Vectors[name] = []value.Attrs{{}}
			}
			attrs = vm.Vectors[name][0]
		default:
			continue
		}
		touched[name] = true
		attrs[key] = cmp.Or(edit.Formula.Reveal(), edit.After.Reveal())
		if edit.After.IsAbsent() {
			delete(attrs, key)
		}
	}
	return touched
}
