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
)

// sizeKeys are the single values of a template that a VM does not get as tags.
var sizeKeys = []string{"CPU", "VCPU", "MEMORY", "VCPU_MAX", "MEMORY_MAX"}

// decodeTemplate gives the VM that a template would make, under the template's id and name, and with its lock.
// The defaults of its inputs are filled in, as the official tools do; the server would leave them empty.
func decodeTemplate(n *node) *model.VM {
	vm := &model.VM{
		Named:     n.named(),
		State:     core.Hold,
		Placement: model.Nowhere,
		Lock:      model.Lock{Level: n.lockLevel()},
	}
	decodeMachine(vm, n.at("TEMPLATE"))
	vm.Inputs = model.ParseInputs(vm.Vector("USER_INPUTS"))
	for name, input := range vm.Inputs {
		if input.Default != "" {
			vm.Template[string(name)] = input.Default
		}
	}
	vm.CPU = core.CPU(core.ParseNumber(vm.Template["CPU"]))
	vm.VCPU = int(core.ParseNumber(vm.Template["VCPU"]))
	vm.Memory = core.MB(core.ParseNumber(vm.Template["MEMORY"]))
	vm.Tags = maps.Clone(vm.Template)
	maps.DeleteFunc(vm.Tags, func(key, _ string) bool { return slices.Contains(sizeKeys, key) })
	maps.DeleteFunc(vm.Template, func(key, _ string) bool { return !slices.Contains(sizeKeys, key) })
	return vm
}

// readTemplate has the server add what the images say of each disk, and numbers the devices as it will.
// For an admin it is decrypted: an encrypted value can hold a variable.
func (c *Client) readTemplate(ctx context.Context, site *core.Site, id core.ID) (*model.VM, error) {
	const extended = true
	const decrypted = true
	vm, err := object(ctx, c, decodeTemplate, "one.template.info", int(id), extended)
	if err != nil {
		return nil, err
	}
	sealVM(site, vm)
	// The server decrypts only a reply that is not extended.
	if site.Caller.IsAdmin() && len(vm.Sealed) > 0 {
		disks := vm.Vectors["DISK"]
		vm, err = object(ctx, c, decodeTemplate, "one.template.info", int(id), !extended, decrypted)
		if err != nil {
			return nil, err
		}
		vm.Vectors["DISK"] = disks
	}
	vm.NumberDevices()
	return vm, nil
}

// createVM makes a VM on hold.
func (c *Client) createVM(ctx context.Context, site *core.Site, name string, step core.Step) (core.ID, error) {
	const onHold = true
	if step.Edit(model.KeyTemplate).Names == nil {
		vm := model.BlankVM()
		singles := core.Attrs{"NAME": name}
		layOver(vm, singles, step.Sets)
		return c.write(ctx, "one.vm.allocate", wholeTemplate(vm, singles), onHold)
	}
	id := step.Edit(model.KeyTemplate).Names.ID
	vm, err := object(ctx, c, decodeTemplate, "one.template.info", int(id))
	if err != nil {
		return core.NoID, err
	}
	singles := maps.Clone(vm.Tags)
	maps.Copy(singles, vm.Template)
	touched := layOver(vm, singles, step.Sets)
	for input := range vm.Inputs {
		if singles[string(input)] != "" {
			touched[string(input)] = true
		}
	}
	created, err := c.write(ctx, "one.template.instantiate", int(id), name, onHold,
		extraAttributes(vm, singles, touched))

	// To instantiate with extra attributes, one must have the right to create templates. To create a VM that
	// is described in full, one need not.
	refusal, refused := errors.AsType[*Refusal](err)
	if refused && strings.Contains(refusal.Message, "CREATE TEMPLATE") {
		singles["NAME"] = name
		singles["TEMPLATE_ID"] = id.String()
		created, err = c.write(ctx, "one.vm.allocate", wholeTemplate(vm, singles), onHold)
		second, refused := errors.AsType[*Refusal](err)
		if refused && strings.Contains(second.Message, "restricted attribute") {
			second.Message += " With such a template, values of your own need the right to create templates (CREATE " +
				"TEMPLATE)."
		}
	}
	return created, withoutSecretsOf(site, vm, err)
}

// layDevices makes the edits of devices and of the VM group, and gives the names of the sections that differ then.
func layDevices(vm *model.VM, edits []core.Edit) (touched map[string]bool) {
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
func layOver(vm *model.VM, singles core.Attrs, edits []core.Edit) (touched map[string]bool) {
	touched = layDevices(vm, edits)
	for _, edit := range edits {
		field := edit.Field
		key := edit.Field.Key.ServerName()
		name := field.Section.ServerName()
		attrs := singles
		switch {
		case field.Section == "" && !slices.Contains(sizeKeys, key):
			continue
		case field.Section == "", field.Section == core.SectionTags:
			name = key
		case field.HoldsText():
			if vm.Vectors[name] == nil {
				vm.Vectors[name] = []core.Attrs{{}}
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

// extraAttributes gives the attributes that are touched. Each replaces all of the template's of its name,
// so a section is sent whole, and so are all disks if one is.
func extraAttributes(vm *model.VM, singles core.Attrs, touched map[string]bool) string {
	var t template
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		text, isSingle := singles[name]
		switch {
		case isSingle:
			t.value(name, text)
		case len(vm.Vector(name)) == 0:
			t.remove(name)
		default:
			for _, section := range vm.Vectors[name] {
				t.section(name, section)
			}
		}
	}
	return t.String()
}

func wholeTemplate(vm *model.VM, singles core.Attrs) string {
	var t template
	for _, name := range slices.Sorted(maps.Keys(singles)) {
		t.value(name, singles[name])
	}
	for _, name := range slices.Sorted(maps.Keys(vm.Vectors)) {
		for _, section := range vm.Vectors[name] {
			if len(section) > 0 {
				t.section(name, section)
			}
		}
	}
	return t.String()
}
