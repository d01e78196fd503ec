package vm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

var fixTemplate = core.DefineText("vm.correct-template", "Correct the template, or choose another.")

// referredTo finds the image or network that a device names with keys such as IMAGE_ID, IMAGE and IMAGE_UNAME.
// A name means one of the caller's own, unless the device names another owner.
func referredTo[T interface {
	core.Identified
	Owned() model.Ownership
}](p *kind.Planning, among core.Objects[T], device value.Attrs, key string) (T, bool) {
	if id := device[key+"_ID"]; id != "" {
		found, status := kind.Foreseen(p, among, core.ID(core.ParseNumber(id)))
		return found, status == core.Seen
	}
	for _, candidate := range kind.CalledForeseen(p, among, device[key]) {
		owner := candidate.Owned().Owner
		id := device[key+"_UID"]
		name := device[key+"_UNAME"]
		if id == owner.ID.String() || id == "" && cmp.Or(name, p.Site.Caller.Name) == owner.Name {
			return candidate, true
		}
	}
	var none T
	return none, false
}

// follow has the VM's change come after that of an object which it is to use.
func (c resourceCheck) follow(of core.Kind, id core.ID) {
	used := c.RefTo(of, id)
	c.After = append(c.After, c.Planned(used).Last)
	if deletion := c.ToDelete(used); deletion != nil {
		deletion.ConflictWithDeletion(c.Origin)
	}
}

// refuseMissing tells of an image or network that referredTo has not found.
func (c resourceCheck) refuseMissing(of core.Kind, device value.Attrs) {
	key := strings.ToUpper(string(of))
	caller := c.Site.Caller.Name
	if id := device[key+"_ID"]; id != "" {
		c.refuse(msgShareOrCorrect.With(), msgNoUsableID.With(caller, of, id))
		return
	}
	owner := cmp.Or(device[key+"_UID"], device[key+"_UNAME"], caller)
	remedy := msgShareOrCorrect.With()
	if device[key+"_UID"]+device[key+"_UNAME"] == "" {
		remedy = msgTemplateMustNameOwner.With(key)
	}
	c.refuse(remedy, msgNoUsableName.With(owner, of, device[key], caller))
}

// imageFor gives the image that a disk or a $FILE names. It is nil if that is unread, or missing and reported.
func (c resourceCheck) imageFor(device value.Attrs) *model.Image {
	if !c.HasAll(model.KindImage) {
		return nil
	}
	image, found := referredTo(c.Planning, model.Images, device, "IMAGE")
	if !found {
		c.refuseMissing(model.KindImage, device)
		return nil
	}
	c.follow(model.KindImage, image.ID)
	return image
}

var (
	diskTypes = []model.ImageType{model.ImageOS, model.ImageDatablock, model.ImageCDROM, model.ImageFilesystem}
	// A VM waits for an image that is LOCKED, which means that it is still being copied.
	unusableStates = []model.ImageState{"INIT", "DISABLED", "ERROR", "CLONE", "DELETE"}
)

// checkDisks foresees what the server checks of the disks that are new. It gives the datastores that they are in.
func (c resourceCheck) checkDisks() (datastores []core.ID) {
	targets := map[string]bool{}
	if !c.isNew {
		for _, disk := range slices.Concat(c.vm.Vectors["DISK"], c.vm.Vectors["CONTEXT"]) {
			targets[disk["TARGET"]] = true
		}
	}
	onIDE := 0
	for _, device := range c.newDevices(model.SectionDisk) {
		c.device = device
		disk := device.Attrs
		if target := disk["TARGET"]; target != "" && targets[target] {
			c.refuse(fixTemplate, msgSameDiskTarget.With(target))
		}
		targets[disk["TARGET"]] = true
		if disk["DEV_PREFIX"] == "hd" {
			onIDE++
		}
		if disk["IMAGE_ID"]+disk["IMAGE"] == "" {
			c.checkVolatile(disk)
		} else if image := c.imageFor(disk); image != nil {
			c.checkImage(disk, image)
			datastores = append(datastores, image.Datastore.ID)
		}
	}
	const mostOnIDE = 4
	if onIDE > mostOnIDE && !strings.Contains(c.sectionAfter(core.SectionOS)["MACHINE"], "q35") {
		c.refuse(fixTemplate, msgTooManyIDEDisks.With(onIDE, mostOnIDE))
	}
	return datastores
}

func (c resourceCheck) sizeOf(disk value.Attrs) value.MB {
	return c.devices.diskSizes[core.ID(whole(disk["DISK_ID"]))].Or(value.MB(core.ParseNumber(disk["SIZE"])))
}

func (c resourceCheck) checkVolatile(disk value.Attrs) {
	if use := strings.ToUpper(disk["TYPE"]); use != "FS" && use != "SWAP" || c.sizeOf(disk) <= 0 {
		c.refuse(fixTemplate, msgVolatileDiskIncomplete.With(disk["DISK_ID"]))
	}
}

func (c resourceCheck) checkImage(disk value.Attrs, image *model.Image) {
	size := c.sizeOf(disk)
	switch {
	case !slices.Contains(diskTypes, image.Type):
		c.refuse(fixTemplate, msgImageIsNoDisk.With(image.Name, image.Type))
	case image.State == "DISABLED":
		c.refuse(msgEnableImage.With(image.ID), msgImageDisabled.With(image.Name))
	case slices.Contains(unusableStates, image.State), !c.isNew && strings.HasPrefix(string(image.State), "LOCKED"):
		c.refuse(msgShowImage.With(image.ID), msgImageState.With(image.Name, image.State))
	case image.Lock.Level == model.LockUse:
		c.refuse(msgUnlockImage.With(image.ID), msgImageLocked.With(image.Name))
	case size != 0 && size < image.Size:
		c.refuse(msgEnlargeDisk.With(), msgDiskBelowImage.With(disk["DISK_ID"], size, image.Name, image.Size))
	case size > image.Size && (image.Persistent || image.Type == model.ImageCDROM):
		c.Block(c.Origin, msgCannotGrowAtCreation.With(disk["DISK_ID"]))
	}
	if image.Lock.Level != model.Unlocked && image.State == model.ImageReady && !c.isOnlyDescribed {
		c.Warn(c.Origin, msgUseUnlocksImage.With(image.Name))
	}
	if !image.Persistent || image.Shareable || c.isOnlyDescribed {
		return
	}
	if len(image.VMs) > 0 || c.takenImages[image.ID] {
		c.Block(c.Origin, msgPersistentImageTaken.With(image.Name))
	}
	c.takenImages[image.ID] = true
}

var (
	fileUse       = regexp.MustCompile(`(?i)\$FILE\[([^\]]*)\]`)
	fileAttribute = regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|(\w+))`)
)

// checkFiles foresees what the server checks of a value such as $FILE[IMAGE_ID=7]. It gives the images' datastores.
func (c resourceCheck) checkFiles(name, text string, wanted model.ImageType) (datastores []core.ID) {
	if strings.TrimSpace(fileUse.ReplaceAllString(text, "")) != "" {
		c.refuse(fixTemplate, msgOnlyFileVariables.With(name))
	}
	for _, use := range fileUse.FindAllStringSubmatch(text, -1) {
		file := value.Attrs{}
		for _, attribute := range fileAttribute.FindAllStringSubmatch(use[1], -1) {
			file[strings.ToUpper(attribute[1])] = attribute[2] + attribute[3]
		}
		image := c.imageFor(file)
		switch {
		case image == nil:
		case image.Type != wanted:
			c.refuse(fixTemplate, msgFileImageOfWrongType.With(name, wanted, image.Name, image.Type))
		case image.State != model.ImageReady:
			c.refuse(msgShowImage.With(image.ID), msgFileImageNotReady.With(image.Name, name, image.State))
		default:
			datastores = append(datastores, image.Datastore.ID)
		}
	}
	return datastores
}

var (
	msgUseUnlocksImage = core.DefineFinding(core.CodeSideEffect, "vm.use-unlocks-image",
		"the server removes the lock of the image %s when its first VM takes it.", "Lock it again afterwards.")
	msgShareOrCorrect = core.DefineMessage("vm.share-or-correct",
		"Have its owner share it, or correct the template.")
	msgNoUsableID            = core.DefineMessage("vm.no-usable-id", "%s can use no %s with id %s")
	msgTemplateMustNameOwner = core.DefineMessage("vm.template-must-name-owner",
		"If it is another user's, the template must say so with %s_UNAME.")
	msgNoUsableName    = core.DefineMessage("vm.no-usable-name", "user %s has no %s %q that %s can use")
	msgSameDiskTarget  = core.DefineMessage("vm.same-disk-target", "another disk has the target %s")
	msgTooManyIDEDisks = core.DefineMessage("vm.too-many-ide-disks",
		"it has %d disks on the IDE bus, which takes %d")
	msgVolatileDiskIncomplete = core.DefineMessage("vm.volatile-disk-incomplete",
		"disk %s has no image, so it needs a SIZE and the TYPE fs or swap")
	msgImageIsNoDisk = core.DefineMessage("vm.image-is-no-disk",
		"the image %s is of the type %s, which cannot be a disk")
	msgEnableImage   = core.DefineMessage("vm.enable-image", "Have its owner run onetui set image %d enabled=true.")
	msgImageDisabled = core.DefineMessage("vm.image-disabled", "the image %s is disabled")
	msgShowImage     = core.DefineMessage("vm.show-image",
		"Wait until it is ready, or use another. onetui list image id:%d shows its state.")
	msgImageState     = core.DefineMessage("vm.image-state", "the image %s is in the state %s")
	msgUnlockImage    = core.DefineMessage("vm.unlock-image", "Have its owner run onetui set image %d lock=null.")
	msgImageLocked    = core.DefineMessage("vm.image-locked", "the image %s is locked")
	msgEnlargeDisk    = core.DefineMessage("vm.enlarge-disk", "Give the disk a larger size.")
	msgDiskBelowImage = core.DefineMessage("vm.disk-below-image",
		"disk %s has %s, and its image %s has %s")
	msgCannotGrowAtCreation = core.DefineFinding(core.CodeInvalidValue, "vm.cannot-grow-at-creation",
		"disk %s is a persistent image or a CD, which cannot grow as a VM gets it.",
		"Give its size once the VM has it.")
	msgPersistentImageTaken = core.DefineFinding(core.CodeInvalidValue, "vm.persistent-image-taken",
		"the image %s is persistent, and another VM has it.",
		"Use an image of its own, or first detach it there, in a plan of its own.")
	msgOnlyFileVariables = core.DefineMessage("vm.only-file-variables",
		"%s must hold nothing but $FILE[...]")
	msgFileImageOfWrongType = core.DefineMessage("vm.file-image-of-wrong-type",
		"%s needs an image of the type %s, and %s is of the type %s")
	msgFileImageNotReady = core.DefineMessage("vm.file-image-not-ready",
		"the image %s of %s is in the state %s")
)
