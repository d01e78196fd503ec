package one

import (
	"context"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var images = tagged[*model.Image]{model.KindImage, "image", "IMAGE", decodeImage}

// These are in the order of the server's numbers.
var (
	imageTypes = []model.ImageType{
		model.ImageOS, model.ImageCDROM, model.ImageDatablock, model.ImageKernel, model.ImageRamdisk,
		model.ImageContext, model.ImageBackup, model.ImageFilesystem,
	}
	imageStates = []model.ImageState{
		"INIT", model.ImageReady, "USED", model.ImageDisabled, "LOCKED", model.ImageError, "CLONE", "DELETE",
		"USED_PERS", "LOCKED_USED", "LOCKED_USED_PERS",
	}
)

func init() {
	own := images.calls()
	own.write = writeImage
	own.holdings = usersOfImage
	kinds[model.KindImage] = own
}

func decodeImage(n *node, settings model.Settings) *model.Image {
	return &model.Image{
		Resource:     n.resource(settings),
		Type:         wordFor(imageTypes, n.id("TYPE")),
		State:        wordFor(imageStates, n.id("STATE")),
		Size:         value.MB(n.number("SIZE")),
		Persistent:   n.text("PERSISTENT") == "1",
		Shareable:    strings.EqualFold(settings.Tags["PERSISTENT_TYPE"], "shareable"),
		HasSnapshots: n.at("SNAPSHOTS", "SNAPSHOT") != nil,
		VMs:          n.ids("VMS"),
		Datastore:    core.Named{ID: n.id("DATASTORE_ID"), Name: n.text("DATASTORE")},
		Source:       n.text("SOURCE"),
		Path:         n.text("PATH"),
		Format:       n.text("FORMAT"),
		FileSystem:   n.text("FS"),
	}
}

func writeImage(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	switch value := step.Sets[0].After; step.Op {
	case plan.OpCreate:
		return createImage(ctx, z, target.Name, step)
	case model.OpSetType:
		return z.write(ctx, "one.image.chtype", id, strings.ToUpper(value.Reveal()))
	case model.OpSetPersistence:
		return z.write(ctx, "one.image.persistent", id, value.IsTrue())
	case plan.OpSetStatus:
		return z.write(ctx, "one.image.enable", id, value.IsTrue())
	}
	return core.NoID, errUsual
}

func createImage(ctx context.Context, z zone, name string, step plan.Step) (core.ID, error) {
	datastore := int(step.Edit(model.KeyDatastore).Names.ID)
	if source := step.Edit(model.KeyCloneFrom).Names; source != nil {
		return z.write(ctx, "one.image.clone", int(source.ID), name, datastore)
	}
	if vm := step.Edit(model.KeySavedVM).After; !vm.IsAbsent() {
		const sameType = ""
		const asItIsNow = -1
		disk := core.ParseNumber(step.Edit(model.KeySavedDisk).After.Reveal())
		return z.write(ctx, "one.vm.disksaveas", int(core.ParseNumber(vm.Reveal())), int(disk), name, sameType,
			asItIsNow)
	}
	attrs := value.Attrs{}
	for _, edit := range step.Sets {
		attrs[edit.Field.Key.ServerName()] = edit.After.Reveal()
	}
	delete(attrs, "DATASTORE")
	attrs["TYPE"] = strings.ToUpper(attrs["TYPE"])
	attrs["PERSISTENT"] = yesOrNo(step.Edit(model.KeyPersistent).After)
	const evenIfFull = false
	return z.write(ctx, "one.image.allocate", wholeTemplate(attrs, nil), datastore, evenIfFull)
}

func usersOfImage(ctx context.Context, z zone, holder core.Ref) ([]core.Ref, error) {
	image, err := images.read(ctx, z, holder.ID)
	if err != nil {
		return nil, err
	}
	if image.Type == model.ImageBackup {
		// The VM that a backup lists is the one that it was made of, which does not need it.
		return nil, nil
	}
	return z.refsToVMs(ctx, image.VMs)
}
