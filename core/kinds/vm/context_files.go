package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// checkKeptFiles requires that the server can still find the context's files, with the rights of the VM's owner.
func checkKeptFiles(d draft) {
	if !d.keepsFiles() || !d.HasAll(model.KindImage) {
		return
	}
	for _, file := range model.ContextFilesIn(d.vm.Section(core.SectionContext)[string(model.KeyFiles)]) {
		var cause core.Message
		switch image := file.Among(model.Images.Called(d.Cloud, file.Name)); {
		case image == nil:
			cause = msgFileImageMissing.With(d.Site.Caller.Name)
		case image.State != model.ImageReady:
			cause = msgFileImageState.With(image.State)
		case !ownerMayUse(d.target, image):
			cause = msgFileImageNotShared.With()
		default:
			continue
		}
		d.Block(d.Origin, msgFilesLookedUpAgain.With(file.Name, cause))
	}
}

func ownerMayUse(t *target, image *model.Image) bool {
	if image.LetsUse(core.NoID, nil) || t.holders.Owner.ID == image.Owner.ID ||
		t.holders.Owner.ID == t.Site.Caller.ID {
		return true
	}
	owner, status := kind.Get(t.Reader, model.Users, t.holders.Owner.ID)
	return status != core.Seen || slices.Contains(owner.Groups, core.AdminID) ||
		image.LetsUse(owner.ID, owner.Groups)
}

var (
	msgFileImageMissing = core.DefineMessage("vm.file-image-missing",
		"has been renamed or deleted, or is hidden from %s")
	msgFileImageState     = core.DefineMessage("vm.file-image-state", "is in the state %s")
	msgFileImageNotShared = core.DefineMessage("vm.file-image-not-shared",
		"is not shared with the VM's owner")
	msgFilesLookedUpAgain = core.DefineFinding(core.CodeWouldErase, "vm.files-looked-up-again",
		"removing a key makes the server look the context's files up again, and the image %s %s.",
		`Correct that, or set the key to "" in place of null.`)
)

// dropsFiles is the Field.Leaves of the context.
func dropsFiles(edit plan.Edit, holder core.Ref) bool {
	return holder.Kind == model.KindImage && edit.Field.Key == model.KeyFiles && edit.After.IsAbsent()
}
