package one

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"oneplan/core"
)

// sizeKeys are the single values of a template that a VM does not get as tags.
var sizeKeys = []string{"CPU", "VCPU", "MEMORY", "VCPU_MAX", "MEMORY_MAX"}

// decodeTemplate gives the VM that a template would make, under the template's id and name.
func decodeTemplate(n *node) *core.VM {
	vm := &core.VM{Named: n.named(), State: core.Hold, Placement: decodePlacement(nil)}
	decodeMachine(vm, n.at("TEMPLATE"))
	vm.Tags = maps.Clone(vm.Template)
	maps.DeleteFunc(vm.Tags, func(key, _ string) bool { return slices.Contains(sizeKeys, key) })
	maps.DeleteFunc(vm.Template, func(key, _ string) bool { return !slices.Contains(sizeKeys, key) })
	return vm
}

// readTemplate has the server add what the images say of each disk, and numbers the devices as it will.
func (c *Client) readTemplate(ctx context.Context, site *core.Site, id core.ID) (*core.VM, error) {
	const extended = true
	vm, err := object(ctx, c, decodeTemplate, "one.template.info", int(id), extended)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"DISK", "NIC"} {
		for i, device := range vm.Vectors[name] {
			device[name+"_ID"] = strconv.Itoa(i)
		}
	}
	for _, disk := range vm.Vectors["DISK"] {
		if image, noImage := strconv.Atoi(disk["IMAGE_ID"]); noImage == nil && disk.IsYes("PERSISTENT") && err == nil {
			disk[core.ImageUsers], err = object(ctx, c, func(n *node) string { return n.text("RUNNING_VMS") }, "one.image.info", image)
		}
	}
	sealVM(site, vm)
	return vm, err
}

// createVM makes a VM on hold.
func (c *Client) createVM(ctx context.Context, name string, step core.Step) (core.ID, error) {
	const onHold = true
	id := int(step.Edit(core.KeyTemplate).Names.ID)
	base, err := object(ctx, c, decodeTemplate, "one.template.info", id)
	if err != nil {
		return core.NoID, err
	}
	created, err := c.write(ctx, "one.template.instantiate", id, name, onHold, overlay(base, step.Sets))
	return created, withoutSecretsOf(base, err)
}

// overlay gives the extra attributes that make the edits. Each replaces all of the template's of its name,
// so a section that is touched is sent whole, and so are all disks if one is.
func overlay(base *core.VM, edits []core.Edit) string {
	var singles []core.Edit
	touched := map[string]bool{}
	for _, edit := range edits {
		field, name := edit.Field, edit.Field.Section.ServerName()
		if field.Section == core.SectionTags || field.Section == "" {
			if field.Section != "" || slices.Contains(sizeKeys, field.Key.ServerName()) {
				singles = append(singles, edit)
			}
			continue
		}
		at := 0
		if field.Section == core.SectionDisk {
			at = int(field.Of[0].ID)
		} else if base.Vectors[name] == nil {
			base.Vectors[name] = []core.Attrs{{}}
		}
		// A disk that the template has lost shows in the read-back.
		if touched[name] = true; at >= len(base.Vectors[name]) {
			continue
		}
		if base.Vectors[name][at][field.Key.ServerName()] = cmp.Or(edit.Formula.Reveal(), edit.After.Reveal()); edit.After.IsAbsent() {
			delete(base.Vectors[name][at], field.Key.ServerName())
		}
	}
	var t template
	t.merge(singles)
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		for _, section := range base.Vectors[name] {
			if len(section) == 0 {
				t.remove(name)
			} else {
				t.section(name, section)
			}
		}
	}
	return t.String()
}
