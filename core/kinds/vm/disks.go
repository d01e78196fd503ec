package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func (ed deviceEditor) editDisk(pair pairing) {
	if target, isGiven := pair.Find(model.KeyTarget); isGiven && ed.isNew && pair.device.Attrs != nil {
		field := pair.device.Field().With(model.KeyTarget)
		if pair.device.Text(model.KeyTarget) == "" && ed.maySet(field, target) {
			ed.setAtCreation(plan.Edit{Field: field, After: target.Value})
		}
	}
	if ed.isNew && pair.device.Attrs != nil && pair.device.IsVolatile() {
		ed.checkFormatOfEmpty(pair.PartWishes, pair.device)
	} else if ed.isNew && pair.device.Attrs != nil {
		ed.checkDriver(pair.PartWishes, pair.device.IDUnder("IMAGE_ID"))
	}
	size, hasSize := pair.Find(model.KeySize)
	switch {
	case pair.device.Attrs != nil && hasSize:
		ed.diskSizes[pair.device.ID()] = kind.AsNumber[value.MB](core.Want(size.Value, size.Origin))
	case pair.device.Attrs != nil:
	case pair.Text(model.KeyImage) != "", hasSize && (pair.Text(model.KeyTarget) != "" || pair.ID() == core.NoID):
		ed.attachDisk(pair.PartWishes)
	case pair.ID() != core.NoID:
		ed.Block(pair.Origin, msgNoSuchDisk.With(pair.ID(), describeDevices(ed.vm.Devices(ed.section))))
	default:
		ed.Block(pair.Origin, msgEmptyDiskIncomplete.With(describeDevices(ed.vm.Devices(ed.section))))
	}
}

func (ed deviceEditor) attachDisk(part kind.PartWishes) {
	keys := []core.Key{model.KeyTarget, model.KeySize}
	isEmpty := part.Text(model.KeyImage) == ""
	if isEmpty {
		keys = append(keys, model.KeyVolatileFormat)
	} else if part.Text(model.KeyVolatileType)+part.Text(model.KeyVolatileFormat) != "" {
		ed.Block(part.Origin, msgVolatileWithImage.With())
	}
	edits, ok := ed.newDevice(part, keys...)
	if !ok || !ed.HasAll(model.KindDatastore) {
		return
	}
	ed.checkFreeTargets(part)
	if !isEmpty {
		ed.checkDriver(part, edits[1].Names.StandIn().ID)
	}
	if isEmpty {
		ed.checkFormatOfEmpty(part, model.Device{})
		use := cmp.Or(part.Text(model.KeyVolatileType), "fs")
		edits = append(edits, plan.Edit{Field: edits[0].Field.With(model.KeyVolatileType), After: value.Plain(use)})
		ed.WarnIfTiny(edits[0].Field.With(model.KeySize), core.ParseNumber(part.Text(model.KeySize)), part.Origin)
	}
	ed.attach(model.OpAttachDisk, edits, model.KeyNextDisk, part.Origin)
}

// checkFreeTargets blocks a new disk to which the server could give the target that another block deletes.
// The next apply would then delete the new disk.
func (ed deviceEditor) checkFreeTargets(added kind.PartWishes) {
	for _, other := range ed.Want.Parts(ed.section) {
		target := other.Text(model.KeyTarget)
		goesByTarget := other.Deletes() && target != "" && other.ID() == core.NoID && other.Text(model.KeyImage) == ""
		hasIt := func(disk model.Device) bool { return disk.Text(model.KeyTarget) == target }
		isFree := ed.isNew || !slices.ContainsFunc(ed.vm.Devices(ed.section), hasIt)
		if goesByTarget && isFree && added.Text(model.KeyTarget) == "" {
			ed.Block(added.Origin, msgMayGetDeletedTarget.With(target, other.Origin))
		}
	}
}

// checkDriver blocks a driver that the server would replace with the format of the disk's image.
func (ed deviceEditor) checkDriver(part kind.PartWishes, image core.ID) {
	if _, isGiven := part.Find("driver"); !isGiven || !ed.HasAll(model.KindImage) {
		return
	}
	driver := part.Text("driver")
	source, status := kind.Foreseen(ed.Planning, model.Images, image)
	if status == core.Seen && !strings.EqualFold(source.Format, driver) && (source.Format != "" || image < core.NoID) {
		ed.Block(part.Origin, msgDriverFromImage.With(source.Name, cmp.Or(driver, "none")))
	}
}

// checkFormatOfEmpty blocks a format or a driver that the server would replace when it makes an empty disk. The disk
// is what a template says of it, if any does.
func (ed deviceEditor) checkFormatOfEmpty(part kind.PartWishes, disk model.Device) {
	format := cmp.Or(part.Text(model.KeyVolatileFormat), disk.Attrs["FORMAT"], "raw")
	datastore, status := kind.Foreseen(ed.Planning, model.Datastores, ed.vm.Placement.Datastore)
	if status == core.Seen {
		format = cmp.Or(datastore.Tags["DRIVER"], format)
	}
	if strings.EqualFold(cmp.Or(part.Text(model.KeyVolatileType), disk.Attrs["TYPE"]), "swap") {
		format = "raw"
	}
	for _, key := range []core.Key{model.KeyVolatileFormat, "driver"} {
		if _, isGiven := part.Find(key); isGiven && !strings.EqualFold(part.Text(key), format) {
			ed.Block(part.Origin, msgFormatOfEmpty.With(key, format, key))
		}
	}
}

// describeImage gives a new disk what the server takes from its image and that image's datastore.
func describeImage(p *kind.Planning, disk model.Device, image *model.Image) {
	disk.Attrs["SIZE"] = cmp.Or(disk.Attrs["SIZE"], image.Size.Value().Reveal())
	disk.Attrs["DATASTORE_ID"] = image.Datastore.ID.String()
	switch {
	case image.Persistent:
		disk.Attrs["PERSISTENT"] = "YES"
	case image.Type != model.ImageCDROM:
		disk.Attrs["CLONE"] = "YES"
	}
	if datastore, status := kind.Foreseen(p, model.Datastores, image.Datastore.ID); status == core.Seen {
		disk.Attrs["CLONE_TARGET"] = datastore.Tags["CLONE_TARGET"]
		disk.Attrs["LN_TARGET"] = datastore.Tags["LN_TARGET"]
	}
}

func (ed deviceEditor) detachDisk(disk model.Device, origin core.Origin) {
	// A copy's attributes may have been changed by now.
	disk = ed.vm.Device(disk.Field())
	edits := detachEdits(disk, model.KeyImage, model.KeyTarget, model.KeySize, model.KeyVolatileType,
		model.KeyKeepsData, model.KeyMark)
	edits[0].Remark = msgDataStays.With()
	detach := plannedCall{op: model.OpDetachDisk, edits: edits, states: pluggable}
	if disk.Text(model.KeyKeepsData) != value.Bool(true).Reveal() {
		detach.op = model.OpDeleteDisk
		edits[0].Remark = msgDataIsLost.With()
		ed.warnOfLostSnapshots(ed.vm.SnapshotsOf(disk.ID()), msgByDeletingDisk.With(disk.ID()))
	}
	for _, edit := range ed.keyEdits(disk) {
		// No undo brings back a disk whose data is lost.
		if detach.op == model.OpDetachDisk || edit.Before.IsSecret() {
			detach.edits = append(detach.edits, edit)
		}
	}
	if disk.ID() == bootDiskOf(ed.vm) {
		detach.states = []core.PowerState{model.Poweroff}
		ed.checkBootDisk(disk, origin)
	}
	if strings.HasPrefix(strings.ReplaceAll(disk.Attrs["TYPE"], "_", ""), "FILESYSTEM") {
		ed.Block(origin, msgSharedFileSystemStays.With(disk.ID()))
	}
	ed.ownAfter().EditDevices(edits[:1])
	ed.detaches = append(ed.detaches, detach)
}

// bootDiskOf gives the first disk of the boot order, or else the first that the VM has.
func bootDiskOf(vm *model.VM) core.ID {
	disks := vm.Devices(model.SectionDisk)
	for _, name := range bootOrderOf(vm) {
		if at := slices.IndexFunc(disks, func(disk model.Device) bool { return disk.BootName() == name }); at >= 0 {
			return disks[at].ID()
		}
	}
	return slices.MinFunc(disks, func(a, b model.Device) int { return cmp.Compare(a.ID(), b.ID()) }).ID()
}

// checkBootDisk blocks what the server would do: pull the system's disk from under a guest.
func (ed deviceEditor) checkBootDisk(disk model.Device, origin core.Origin) {
	if ed.vm.State.HoldsMemory() && ed.want.State.Or(ed.vm.State).HoldsMemory() {
		ed.Block(origin, msgBootDiskInUse.With(disk.ID()))
	} else {
		ed.Warn(origin, msgBootDiskGoes.With(disk.ID()))
	}
}

var (
	msgEmptyDiskIncomplete = core.DefineFinding(core.CodeNotFound, "vm.empty-disk-incomplete",
		"the VM has no such disk. Its disks: %s.",
		"To attach one, give an image or, for an empty disk, a size and its volatile_type.")
	msgMayGetDeletedTarget = core.DefineFinding(core.CodeConflict, "vm.may-get-deleted-target",
		"the server could give the new disk the target %s, and the next apply would delete it for the block at %s.",
		"Remove that block, or give the new disk another target.")
	msgFormatOfEmpty = core.DefineFinding(core.CodeInvalidValue, "vm.format-of-empty",
		"the server sets this empty disk's %s to %s. A swap disk is raw, and any other gets the DRIVER of the VM's "+
			"system datastore, or else its volatile_format.", "Remove %s.")
	msgDriverFromImage = core.DefineFinding(core.CodeInvalidValue, "vm.driver-from-image",
		"the server takes a disk's driver from the format of its image, and that of %s is not %s, or is not known yet.",
		"Remove driver.")
	msgVolatileWithImage = core.DefineFinding(core.CodeInvalidValue, "vm.volatile-with-image",
		"volatile_type and volatile_format are for a disk without an image.", "Remove them, or the image.")
	msgDataStays             = core.DefineMessage("vm.data-stays", "its data stays in the image")
	msgDataIsLost            = core.DefineMessage("vm.data-is-lost", "all that was written to it is lost")
	msgByDeletingDisk        = core.DefineMessage("vm.by-deleting-disk", "deleting disk %s")
	msgSharedFileSystemStays = core.DefineFinding(core.CodeDeviceRefused, "vm.shared-file-system-stays",
		"disk %s is a shared file system, which the server cannot detach.", "Remove delete.")
	msgBootDiskInUse = core.DefineFinding(core.CodeBootDisk, "vm.boot-disk-in-use",
		"disk %s is the one that the guest has booted from.", `To detach it, also give desired_state = "poweroff".`)
	msgBootDiskGoes = core.DefineFinding(core.CodeBootDisk, "vm.boot-disk-goes",
		"disk %s is the one that the guest boots from.", "")
)
