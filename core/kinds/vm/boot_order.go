package vm

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var bootField = core.Field{Section: core.SectionOS, Key: "boot"}

func bootOrderOf(vm *model.VM) []string { return devicesIn(vm.Value(bootField)) }

func devicesIn(order value.Value) []string {
	return strings.FieldsFunc(strings.ToLower(order.Reveal()), func(r rune) bool { return r == ',' })
}

// wishBootOrder asks for a boot order in which each device has its name from after the change, unless the request
// gives one. The server leaves a device that is gone in there, and then refuses every update of the VM's configuration.
func (t *target) wishBootOrder(renamed func(name string) string) {
	before := bootOrderOf(t.vm)
	var after []string
	for _, name := range before {
		if renamed(name) != "" {
			after = append(after, renamed(name))
		}
	}
	if slices.Equal(before, after) || t.want.Hardware[bootField.Section][bootField.Key].Given {
		return
	}
	if t.want.Hardware[bootField.Section] == nil {
		t.want.Hardware[bootField.Section] = core.AttrWishes{}
	}
	t.want.Hardware[bootField.Section][bootField.Key] = core.Want(value.Optional(strings.Join(after, ",")), t.Origin)
}

// dropDetachedFromBootOrder is wishBootOrder for a VM that exists.
func (t *target) dropDetachedFromBootOrder() {
	if len(t.devices.detaches) == 0 {
		return
	}
	t.wishBootOrder(func(name string) string {
		isNamed := func(device model.Device) bool { return device.BootName() == name }
		if slices.ContainsFunc(t.after.Devices(model.DeviceSections...), isNamed) {
			return name
		}
		return ""
	})
}

// leaveOutOfTemplate has a new VM go without the devices of its template that its blocks delete. The others move up.
func (t *target) leaveOutOfTemplate(sections []core.Section) {
	var names []string

	var shown []core.Message
	for _, section := range sections {
		for _, pair := range (deviceEditor{t, section}).pair() {
			if !pair.Deletes() || pair.device.Attrs == nil {
				continue
			}

			// The next plan would find another device under that id.
			if pair.ID() != core.NoID {
				t.Block(pair.Origin, msgTemplateDeviceByID.With(pair.Part))
			}
			names = append(names, pair.device.BootName())
			shown = append(shown, core.Quote(deviceSummary(pair.device)))
		}
	}
	if len(names) == 0 {
		return
	}
	oldNames := map[string]model.Device{}
	for _, device := range t.after.Devices(model.DeviceSections...) {
		oldNames[device.BootName()] = device
	}
	edit := kind.WordEdit(model.KeyWithout, "", strings.Join(names, ","))
	edit.Remark = core.Clauses(shown...)
	t.ownAfter().EditDevices([]plan.Edit{edit})
	t.devices.atCreation = append(t.devices.atCreation, edit)
	t.wishBootOrder(func(name string) string {
		if device, isKnown := oldNames[name]; isKnown && !slices.Contains(names, name) {
			return device.BootName()
		}
		return ""
	})
}

var msgTemplateDeviceByID = core.DefineFinding(core.CodeInvalidValue, "vm.template-device-by-id",
	"a new VM cannot go without its template's %s by id: the next device would get that id.",
	"Give its network or its image.")
