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
func (ed deviceEditor) wishBootOrder(renamed func(name string) string) {
	before := bootOrderOf(ed.vm)
	var after []string
	for _, name := range before {
		if renamed(name) != "" {
			after = append(after, renamed(name))
		}
	}
	if !slices.Equal(before, after) {
		ed.bootOrder = core.Want(value.Optional(strings.Join(after, ",")), ed.Origin)
	}
}

// dropDetachedFromBootOrder is wishBootOrder for a VM that exists.
func (ed deviceEditor) dropDetachedFromBootOrder() {
	if ed.isNew || len(ed.detaches) == 0 {
		return
	}
	ed.wishBootOrder(func(name string) string {
		isNamed := func(device model.Device) bool { return device.BootName() == name }
		if slices.ContainsFunc(ed.after.Devices(model.DeviceSections...), isNamed) {
			return name
		}
		return ""
	})
}

// leaveOutOfTemplate has a new VM go without the devices of its template that its blocks delete. The others move up.
func (ed deviceEditor) leaveOutOfTemplate(sections []core.Section) {
	var names []string

	var shown []core.Message
	for _, section := range sections {
		ed.section = section
		pairs, _ := ed.pair()
		for _, pair := range pairs {
			if !pair.Deletes() || pair.device.Attrs == nil {
				continue
			}

			// The next plan would find another device under that id.
			if pair.ID() != core.NoID {
				ed.Block(pair.Origin, msgTemplateDeviceByID.With(pair.Part))
			}
			names = append(names, pair.device.BootName())
			shown = append(shown, core.Quote(deviceSummary(pair.device)))
		}
	}
	if len(names) == 0 {
		return
	}
	after := ed.ownAfter()
	oldNames := map[string]model.Device{}
	for _, device := range after.Devices(model.DeviceSections...) {
		oldNames[device.BootName()] = device
	}
	edit := kind.WordEdit(model.KeyWithout, "", strings.Join(names, ","))
	edit.Remark = core.Clauses(shown...)
	after.EditDevices([]plan.Edit{edit})
	ed.atCreation = append(ed.atCreation, edit)
	ed.wishBootOrder(func(name string) string {
		if device, isKnown := oldNames[name]; isKnown && !slices.Contains(names, name) {
			return device.BootName()
		}
		return ""
	})
}

var msgTemplateDeviceByID = core.DefineFinding(core.CodeInvalidValue, "vm.template-device-by-id",
	"a new VM cannot go without its template's %s by id: the next device would get that id.",
	"Give its network or its image.")
