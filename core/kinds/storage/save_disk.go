package storage

import (
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// diskToSave is a VM's disk that is to become a new image.
type diskToSave struct {
	vm, disk core.ID
	name     string
	origin   core.Origin
}

func disksToSave(p *kind.Planning) *[]diskToSave {
	return kind.Shared(p, func(*kind.Planning) *[]diskToSave { return &[]diskToSave{} })
}

// takeDisksToSave finds the VMs' blocks that ask for that. It is the image that the plan makes.
func takeDisksToSave(p *kind.Planning, request plan.Request) plan.Request {
	for _, block := range request.Blocks {
		disk := kind.AsNumber[core.ID](block.Get(model.KeySaveDisk))
		name := kind.AsWord[string](block.Get(model.KeySaveAs))
		vm := kind.AsNumber[core.ID](block.Get(core.KeyID))
		if block.Kind == model.KindVM && vm.Given && (disk.Given || name.Given) {
			usual := fmt.Sprintf("%s-disk-%d", block.Name, disk.Value)
			*disksToSave(p) = append(*disksToSave(p), diskToSave{vm.Value, disk.Value, name.Or(usual), block.Origin})
		}
	}
	return request
}

func planImages(p *kind.Planning, blocks []plan.Block) {
	p.PlanEach(p.Kinds.Of(model.KindImage), blocks)
	for _, wanted := range *disksToSave(p) {
		s := p.About(model.KindImage, core.Unresolved(wanted.name), wanted.origin)
		s.Ref.Owner = p.Site.Caller.Name
		vm, status := kind.Get(p.Reader, model.VMs, wanted.vm)
		if p.HasAll(model.KindImage, model.KindDatastore) && status == core.Seen && !s.IsLeftOut() {
			saveDisk(s, vm, wanted.disk)
		}
	}
}

// savableStates are those in which the server saves a disk.
var savableStates = []core.PowerState{model.Running, model.Poweroff, model.Suspended, model.Stopped, model.Undeployed}

func saveDisk(s *kind.Subject, vm *model.VM, id core.ID) {
	disk := vm.Device(model.DeviceField(model.SectionDisk, id))
	switch {
	case disk.Attrs == nil || disk.IsVolatile():
		s.Block(s.Origin, msgNoDiskToSave.With(vm.Name, id))
	case !slices.Contains(savableStates, vm.State):
		s.Block(s.Origin, msgCannotSaveIn.With(vm.Name, vm.ServerState))
	case !s.IsNameFree(s.Ref.Name, s.Ref.Owner):
		s.Block(s.Origin, msgImageNameTaken.With())
	default:
		vmEdit := kind.WordEdit(model.KeySavedVM, "", vm.ID.String())
		vmEdit.Remark = core.Quote(vm.Name)
		imageEdit := kind.WordEdit(model.KeySavedImage, "", disk.IDUnder("IMAGE_ID").String())
		imageEdit.Remark = core.Quote(disk.Text(model.KeyImage))
		s.SetObject(startImage(s, []plan.Edit{
			kind.RefEdit(model.KeyDatastore, "", s.RefTo(model.KindDatastore, disk.IDUnder("DATASTORE_ID"))),
			vmEdit, kind.WordEdit(model.KeySavedDisk, "", id.String()), imageEdit,
		}))
		imageOf(s.Object).Size = value.MB(core.ParseNumber(disk.Attrs["SIZE"]))
		chargeImage(s)
		if vm.State.HoldsMemory() {
			s.Warn(s.Origin, msgSavedWhileInUse.With(vm.Name))
		}
		s.Commit()
	}
}

// recheckSavedDisk requires the disk that was planned: the server gives the id of one that is detached to the next.
func recheckSavedDisk(s *kind.Subject) {
	idOf := func(key core.Key) core.ID { return core.ID(core.ParseNumber(s.Steps[0].Edit(key).After.Reveal())) }
	if s.Steps[0].Edit(model.KeySavedVM).After.IsAbsent() {
		return
	}
	vm, status := kind.Get(s.Reader, model.VMs, idOf(model.KeySavedVM))
	disk := model.DeviceField(model.SectionDisk, idOf(model.KeySavedDisk))
	if status != core.Unread &&
		(status != core.Seen || vm.Device(disk).IDUnder("IMAGE_ID") != idOf(model.KeySavedImage)) {
		s.Block(s.Origin, msgOtherDisk.With())
	}
}

var (
	msgNoDiskToSave = core.DefineFinding(core.CodeInvalidValue, "storage.no-disk-to-save",
		"the VM %s has no disk %s that was made from an image, and only those can be saved.", "Choose another disk.")
	msgCannotSaveIn = core.DefineFinding(core.CodeVMBusy, "storage.cannot-save-in",
		"the VM %s is in %s, where no disk can be saved.", "Try again when it is running or off.")
	msgImageNameTaken = core.DefineFinding(core.CodeConflict, "storage.image-name-taken",
		"you have an image of this name.", "Choose another name. For several VMs, give none.")
	msgSavedWhileInUse = core.DefineFinding(core.CodeSideEffect, "storage.saved-while-in-use",
		"the guest of %s has not shut down, so the image is like a disk after a power cut.",
		"For a clean one, power the VM off first.")
	msgOtherDisk = core.DefineFinding(core.CodeNotFound, "storage.other-disk", "the VM no longer has that disk", "")
)
