package planner

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

// refuse blocks a creation that the server would refuse because of the template.
func (j *vmJob) refuse(remedy, format string, args ...any) {
	j.block(j.origin, problemf(core.CodeTemplateRefused, "%s cannot be used: %s.", j.template, fmt.Sprintf(format, args...)).fix("%s", remedy))
}

const fixTemplate = "Correct the template, or choose another."

// referredTo finds the image or network that a device names with keys such as IMAGE_ID, IMAGE and IMAGE_UNAME.
// A name means one of the caller's own, unless the device names another owner.
func referredTo[T core.Identified](p *planner, pool *core.Pool[T], device core.Attrs, key string, ownerOf func(T) core.Named) (T, bool) {
	if id := device[key+"_ID"]; id != "" {
		found, readStatus := pool.Get(core.ID(whole(id)))
		return found, readStatus == core.Seen
	}
	for _, candidate := range pool.Called(device[key]) {
		owner, id, name := ownerOf(candidate), device[key+"_UID"], device[key+"_UNAME"]
		if id == owner.ID.String() || id == "" && cmp.Or(name, p.site.Caller.Name) == owner.Name {
			return candidate, true
		}
	}
	var none T
	return none, false
}

// refuseMissing tells of an image or network that referredTo has not found.
func (j *vmJob) refuseMissing(kind core.Kind, device core.Attrs) {
	key, caller := strings.ToUpper(string(kind)), j.site.Caller.Name
	if id := device[key+"_ID"]; id != "" {
		j.refuse("Have its owner share it, or correct the template.", "%s can use no %s with id %s", caller, kind, id)
		return
	}
	owner := cmp.Or(device[key+"_UID"], device[key+"_UNAME"], caller)
	j.refuse(fmt.Sprintf("If it is another user's, the template must say so with %s_UNAME.", key),
		"user %s has no %s %q that %s can use", owner, kind, device[key], caller)
}

// imageFor gives the image that a disk or a $FILE names. It is nil if that is unread, or missing and reported.
func (j *vmJob) imageFor(device core.Attrs) *core.Image {
	if !j.has(core.KindImage, core.NoID) {
		return nil
	}
	image, found := referredTo(j.planner, &j.cloud.Images, device, "IMAGE", func(image *core.Image) core.Named { return image.Owner })
	if !found {
		j.refuseMissing(core.KindImage, device)
		return nil
	}
	return image
}

var (
	diskTypes = []core.ImageType{core.ImageOS, core.ImageDatablock, core.ImageCDROM, core.ImageFilesystem}
	// A VM waits for an image that is LOCKED, which means that it is still being copied.
	unusableStates = []core.ImageState{"INIT", "DISABLED", "ERROR", "CLONE", "DELETE"}
)

// checkDisks foresees what the server checks of a new VM's disks. It gives the datastores that they are in.
func (j *vmJob) checkDisks() (datastores []core.ID) {
	targets, onIDE := map[string]bool{}, 0
	for _, disk := range j.vm.Vectors["DISK"] {
		if target := disk["TARGET"]; target != "" && targets[target] {
			j.refuse(fixTemplate, "two of its disks have the target %s", target)
		}
		targets[disk["TARGET"]] = true
		if disk["DEV_PREFIX"] == "hd" {
			onIDE++
		}
		if disk["IMAGE_ID"]+disk["IMAGE"] == "" {
			j.checkVolatile(disk)
		} else if image := j.imageFor(disk); image != nil {
			j.checkImage(disk, image)
			datastores = append(datastores, image.Datastore)
		}
	}
	const mostOnIDE = 4
	if onIDE > mostOnIDE && !strings.Contains(j.sectionAfter(core.SectionOS)["MACHINE"], "q35") {
		j.refuse(fixTemplate, "it has %d disks on the IDE bus, which takes %d", onIDE, mostOnIDE)
	}
	return datastores
}

func (j *vmJob) sizeOf(disk core.Attrs) core.MB {
	return j.want.Disks[core.ID(whole(disk["DISK_ID"]))].Or(core.MB(number(disk["SIZE"])))
}

func (j *vmJob) checkVolatile(disk core.Attrs) {
	if kind := strings.ToUpper(disk["TYPE"]); kind != "FS" && kind != "SWAP" || j.sizeOf(disk) <= 0 {
		j.refuse(fixTemplate, "disk %s has no image, so it needs a SIZE and the TYPE fs or swap", disk["DISK_ID"])
	}
}

func (j *vmJob) checkImage(disk core.Attrs, image *core.Image) {
	size := j.sizeOf(disk)
	switch {
	case !slices.Contains(diskTypes, image.Type):
		j.refuse(fixTemplate, "the image %s is of the type %s, which cannot be a disk", image.Name, image.Type)
	case image.State == "DISABLED":
		j.refuse(fmt.Sprintf("Have its owner run oneimage enable %d.", image.ID), "the image %s is disabled", image.Name)
	case slices.Contains(unusableStates, image.State):
		j.refuse(fmt.Sprintf("See oneimage show %d.", image.ID), "the image %s is in the state %s", image.Name, image.State)
	case image.Lock == core.LockUse:
		j.refuse(fmt.Sprintf("Have its owner run oneimage unlock %d.", image.ID), "the image %s is locked", image.Name)
	case size != 0 && size < image.Size:
		j.refuse("Give the disk a larger size.", "disk %s has %s, and its image %s has %s", disk["DISK_ID"], size, image.Name, image.Size)
	case size > image.Size && (image.Persistent || image.Type == core.ImageCDROM):
		j.block(j.origin, problemf(core.CodeInvalidValue, "disk %s is a persistent image or a CD, which cannot grow as a VM is created.", disk["DISK_ID"]).
			fix("Give its size once the VM runs."))
	}
	if !image.Persistent || image.Shareable {
		return
	}
	if image.VMs > 0 || j.takenImages[image.ID] {
		j.block(j.origin, problemf(core.CodeInvalidValue, "the image %s is persistent, and another VM has it.", image.Name).
			fix("Use a template with an image of its own."))
	}
	j.takenImages[image.ID] = true
}

var (
	fileUse       = regexp.MustCompile(`(?i)\$FILE\[([^\]]*)\]`)
	fileAttribute = regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|(\w+))`)
)

// checkFiles foresees what the server checks of a value such as $FILE[IMAGE_ID=7]. It gives the images' datastores.
func (j *vmJob) checkFiles(name, text string, wanted core.ImageType) (datastores []core.ID) {
	if strings.TrimSpace(fileUse.ReplaceAllString(text, "")) != "" {
		j.refuse(fixTemplate, "%s must hold nothing but $FILE[...]", name)
	}
	for _, use := range fileUse.FindAllStringSubmatch(text, -1) {
		file := core.Attrs{}
		for _, attribute := range fileAttribute.FindAllStringSubmatch(use[1], -1) {
			file[strings.ToUpper(attribute[1])] = attribute[2] + attribute[3]
		}
		image := j.imageFor(file)
		switch {
		case image == nil:
		case image.Type != wanted:
			j.refuse(fixTemplate, "%s needs an image of the type %s, and %s is of the type %s", name, wanted, image.Name, image.Type)
		case image.State != core.ImageReady:
			j.refuse(fmt.Sprintf("See oneimage show %d.", image.ID), "the image %s of %s is in the state %s", image.Name, name, image.State)
		default:
			datastores = append(datastores, image.Datastore)
		}
	}
	return datastores
}

// keepsFiles reports whether a key is removed from a context that has files. Those are then named to the server again.
func (j *vmJob) keepsFiles() bool {
	return !j.isNew && removes(j.context) && j.sectionAfter(core.SectionContext)[string(core.KeyFiles)] != ""
}

// checkKeptFiles requires that the server can still find the context's files, with the rights of the VM's owner.
func (j *vmJob) checkKeptFiles() {
	if !j.keepsFiles() || !j.has(core.KindImage, core.NoID) {
		return
	}
	for _, file := range core.ContextFilesIn(j.vm.Section(core.SectionContext)[string(core.KeyFiles)]) {
		var cause string
		switch image := file.Among(j.cloud.Images.Called(file.Name)); {
		case image == nil:
			cause = "has been renamed or deleted, or is hidden from " + j.site.Caller.Name
		case image.State != core.ImageReady:
			cause = "is in the state " + string(image.State)
		case !j.ownerMayUse(image):
			cause = "is not shared with the VM's owner"
		default:
			continue
		}
		j.block(j.origin, problemf(core.CodeWouldErase, "removing a key makes the server look the context's files up again, and the image %s %s.", file.Name, cause).
			fix(`Correct that, or set the key to "" in place of null.`))
	}
}

func (j *vmJob) ownerMayUse(image *core.Image) bool {
	if image.OthersUse || j.owner.ID == image.Owner.ID || j.owner.ID == j.site.Caller.ID {
		return true
	}
	owner, readStatus := byID(j.planner, &j.cloud.Users, core.KindUser, j.owner.ID)
	return readStatus != core.Seen || slices.Contains(owner.Groups, core.AdminID) || image.GroupUses && slices.Contains(owner.Groups, image.Group)
}
