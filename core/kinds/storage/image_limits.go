package storage

import (
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// checkNewType blocks a change of type that the server refuses.
func checkNewType(s *kind.Subject, image *model.Image, wanted model.ImageType, origin core.Origin) {
	isFixed := func(t model.ImageType) bool { return t == model.ImageBackup || t == model.ImageFilesystem }
	switch {
	case isFixed(image.Type) || isFixed(wanted):
		s.Block(origin, msgTypeIsFixed.With(lower(image.Type), lower(wanted)))
	case wanted.IsFile() != image.Type.IsFile():
		s.Block(origin, msgTypeNeedsOtherDatastore.With(lower(wanted), image.Datastore.Name))
	case image.HasSnapshots && wanted == model.ImageCDROM:
		s.Block(origin, msgImageHasSnapshots.With(image.Name, msgBecomeCD.With()))
	}
}

func lower(t model.ImageType) string { return strings.ToLower(string(t)) }

// checkNewPersistence blocks a change of persistence that the server refuses.
func checkNewPersistence(s *kind.Subject, image *model.Image, wanted bool, origin core.Origin) {
	driver := driverOf(s, image)
	switch {
	case image.Type.IsFile(), image.Type == model.ImageBackup, image.Type == model.ImageCDROM && wanted:
		s.Block(origin, msgPersistenceOfType.With(lower(image.Type)))
	case driver == "lvm":
		s.Block(origin, msgPersistenceOfLVM.With(image.Datastore.Name))
	case !wanted && s.Site.DatastoreDrivers[driver].PersistentOnly:
		s.Block(origin, msgPersistentOnly.With(image.Datastore.Name))
	case !wanted && image.HasSnapshots:
		s.Block(origin, msgImageHasSnapshots.With(image.Name, msgStopBeingPersistent.With()))
	}
}

// checkFirstPersistence is checkNewPersistence for an image that is being created.
func checkFirstPersistence(s *kind.Subject, image *model.Image) {
	switch {
	case image.Persistent && (image.Type.IsFile() || image.Type == model.ImageCDROM):
		s.Block(s.Origin, msgPersistenceOfType.With(lower(image.Type)))
	case !image.Persistent && s.Site.DatastoreDrivers[driverOf(s, image)].PersistentOnly:
		s.Block(s.Origin, msgPersistentOnly.With(image.Datastore.Name))
	}
}

// driverOf gives the DS_MAD of the image's datastore. It is empty while that is unread, or cannot be seen.
func driverOf(s *kind.Subject, image *model.Image) string {
	datastore, status := kind.Foreseen(s.Planning, model.Datastores, image.Datastore.ID)
	if !s.HasAll(model.KindDatastore) || status != core.Seen {
		return ""
	}
	return datastore.Tags["DS_MAD"]
}

// checkCopyStaysWithDriver blocks a copy into a datastore of another driver.
func checkCopyStaysWithDriver(s *kind.Subject, source, copied *model.Image) {
	from := driverOf(s, source)
	to := driverOf(s, copied)
	if from != "" && to != "" && from != to {
		s.Block(s.Origin, msgCopyToOtherDriver.With(source.Name, from, copied.Datastore.Name, to))
	}
}

var (
	msgTypeIsFixed = core.DefineFinding(core.CodeFixedValue, "storage.type-is-fixed",
		"the server cannot change an image from the type %s to %s.", "Remove type, or make a new image.")
	msgImageHasSnapshots = core.DefineFinding(core.CodeInUse, "storage.image-has-snapshots",
		"the image %s has snapshots, so it cannot %s.",
		"First remove them, with oneimage snapshot-flatten.")
	msgBecomeCD            = core.DefineMessage("storage.become-cd", "become a CD-ROM")
	msgBeCopied            = core.DefineMessage("storage.be-copied", "be copied")
	msgStopBeingPersistent = core.DefineMessage("storage.stop-being-persistent", "stop being persistent")
	msgPersistenceOfType   = core.DefineFinding(core.CodeInvalidValue, "storage.persistence-of-type",
		"persistent cannot be chosen for an image of the type %s.", "Remove persistent.")
	msgPersistenceOfLVM = core.DefineFinding(core.CodeFixedValue, "storage.persistence-of-lvm",
		"persistent cannot change in the LVM datastore %s.", "Remove persistent, or make a new image.")
	msgPersistentOnly = core.DefineFinding(core.CodeInvalidValue, "storage.persistent-only",
		"the datastore %s takes only persistent images.", "Give persistent = true, or choose another datastore.")
	msgCopyToOtherDriver = core.DefineFinding(core.CodeInvalidValue, "storage.copy-to-other-driver",
		"the image %s is stored by the driver %s, and the datastore %s has the driver %s.",
		"The server copies only between datastores of one driver. Choose such a datastore.")
)
