package storage

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// foreseeImage leaves the size of an image from a path at 0.
func foreseeImage(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	after := model.Image{Resource: account.NewResource(p, model.KindImage), State: model.ImageReady}
	if now != nil {
		after = *imageOf(now)
	} else if source := sourceOf(p, change.Steps[0]); source != nil {
		after.Settings = source.Settings
		after.Type = source.Type
		after.Size = source.Size
		after.Format = source.Format
		after.Persistent = source.Persistent
	}
	after.Resource = after.After(change)
	for _, edit := range change.Net() {
		text := edit.After.Reveal()
		switch field := edit.Field; {
		case field.Is(model.KeyDatastore):
			after.Datastore = edit.Names.StandIn()
		case field.Is(model.KeyType):
			after.Type = model.ImageType(strings.ToUpper(text))
		case field.Is(model.KeySize):
			after.Size = value.MB(core.ParseNumber(text))
		case field.Is(model.KeyFormat):
			after.Format = text
		case field.Is(model.KeyFileSystem):
			after.FileSystem = text
		case field.Is(model.KeyPersistent):
			after.Persistent = edit.After.IsTrue()
		case field.Is(model.KeyDevPrefix):
			after.Tags[field.Key.ServerName()] = text
		case field.Is(model.KeyEnabled) && edit.After.IsTrue():
			after.State = model.ImageReady
		case field.Is(model.KeyEnabled):
			after.State = model.ImageDisabled
		}
	}
	if now == nil {
		foreseeDriver(p, &after, change)
	}
	return &after
}

// driverTag is dropped from each new image. An empty one gets that of its datastore, which is then its format too.
var driverTag = core.Field{Section: core.SectionTags, Key: "DRIVER"}

func foreseeDriver(p *kind.Planning, image *model.Image, creation plan.Change) {
	forced := ""
	if !creation.Steps[0].Edit(model.KeySize).After.IsAbsent() && p.HasAll(model.KindDatastore) {
		if datastore, status := kind.Foreseen(p, model.Datastores, image.Datastore.ID); status == core.Seen {
			forced = datastore.Value(driverTag).Reveal()
		}
	}
	image.Format = cmp.Or(forced, image.Format)
	delete(image.Tags, string(driverTag.Key))
	if driver := kind.EditedTo(creation.Net(), driverTag).Or(value.Optional(forced)); !driver.IsAbsent() {
		image.Tags[string(driverTag.Key)] = driver.Reveal()
	}
}

// sourceOf gives the image that a creation copies, or nil.
func sourceOf(p *kind.Planning, creation plan.Step) *model.Image {
	named := creation.Edit(model.KeyCloneFrom).Names
	if named == nil || !p.HasAll(model.KindImage) {
		return nil
	}
	source, _ := kind.Foreseen(p, model.Images, named.StandIn().ID)
	return source
}

func createImage(s *kind.Subject) core.Object {
	var edits []plan.Edit
	var ok bool
	switch {
	case s.Want.Get(model.KeyCloneFrom).Given:
		edits, ok = copyEdits(s)
	case s.Want.Get(model.KeyDatastore).Given:
		edits, ok = freshEdits(s)
	default:
		s.Block(s.Origin, s.Missing(s.Ref.Kind, s.Ref.Name, msgHowToCreateImage.With()))
	}
	if !ok {
		return nil
	}
	return startImage(s, edits)
}

// startImage adds the creation, and gives the image as that leaves it.
func startImage(s *kind.Subject, edits []plan.Edit) *model.Image {
	account.CreateOwned(s, edits...)
	s.AwaitLast(plan.AwaitSettled, value.Duration(kind.AsTime(s.Want.Get(keyTimeout)).Or(copyTimeout)))
	image := imageOf(foreseeImage(s.Planning, nil, plan.Change{Object: s.Ref, Steps: s.Steps}))
	checkPlace(s, image)
	if format := s.Steps[0].Edit(model.KeyFormat).After.Reveal(); format != "" && format != image.Format {
		s.Block(s.Want.Get(model.KeyFormat).Origin, msgFormatOfDatastore.With(image.Datastore.Name, image.Format))
	}
	checkFirstPersistence(s, image)
	if source := sourceOf(s.Planning, s.Steps[0]); source != nil {
		checkCopyStaysWithDriver(s, source, image)
	}
	return image
}

func wishedDatastore(s *kind.Subject) (core.Ref, bool) {
	wish, _ := s.Want.Find(core.Field{Key: model.KeyDatastore})
	return s.Resolve(model.KindDatastore, wish.Names())
}

// freshEdits are for an image that is empty, or made from a path.
func freshEdits(s *kind.Subject) (edits []plan.Edit, ok bool) {
	datastore, ok := wishedDatastore(s)
	path := s.Want.Get(model.KeyPath)
	usualType := "os"
	if !path.Given {
		usualType = "datablock"
	}
	wantedType := kind.AsWord[string](s.Want.Get(model.KeyType)).Or(usualType)
	switch address, _ := url.Parse(path.Value.Reveal()); {
	case !path.Given && (!s.Want.Get(model.KeySize).Given || wantedType != "datablock" && wantedType != "os"):
		s.Block(s.Origin, msgImageNeedsData.With())
	case path.Given && address != nil && address.User != nil:
		s.Block(path.Origin, msgPasswordInPath.With())
		return nil, false
	case path.Given && s.Want.Get(model.KeyFormat).Given:
		s.Block(path.Origin, msgFormatOfPath.With())
	}
	s.WarnIfTiny(core.Field{Key: model.KeySize}, kind.AsNumber[float64](s.Want.Get(model.KeySize)).Value,
		s.Want.Get(model.KeySize).Origin)
	edits = []plan.Edit{kind.RefEdit(model.KeyDatastore, "", datastore), kind.WordEdit(model.KeyType, "", wantedType)}
	keys := []core.Key{model.KeyPath, model.KeySize, model.KeyFormat, model.KeyFileSystem}
	// For the other types the server drops the prefix at the creation, so a later step sets it.
	if wantedType == "os" || wantedType == "datablock" {
		keys = append(keys, model.KeyDevPrefix)
	}
	for _, key := range keys {
		if wish := s.Want.Get(key); wish.Given {
			edits = append(edits, kind.WordEdit(key, "", wish.Value.Reveal()))
		}
	}
	// A user's or a group's own setting may make new images persistent.
	return append(edits, plan.Edit{
		Field: core.Field{Key: model.KeyPersistent},
		After: s.Want.Get(model.KeyPersistent).Or(value.Bool(false)),
	}), ok
}

func copyEdits(s *kind.Subject) ([]plan.Edit, bool) {
	wish, _ := s.Want.Find(core.Field{Key: model.KeyCloneFrom})
	named, ok := s.Resolve(model.KindImage, wish.Names())
	source, status := kind.Foreseen(s.Planning, model.Images, named.StandIn().ID)
	if !ok || status != core.Seen || !s.HasAll(model.KindDatastore) {
		return nil, false
	}
	datastore := s.RefTo(model.KindDatastore, source.Datastore.ID)
	if s.Want.Get(model.KeyDatastore).Given {
		datastore, ok = wishedDatastore(s)
	}
	checkSource(s, source)
	if format := s.Want.Get(model.KeyFormat); format.Given && format.Value.Reveal() != source.Format {
		s.Block(format.Origin, msgFormatOfCopy.With())
	}
	if system := s.Want.Get(model.KeyFileSystem); system.Given {
		s.Block(system.Origin, msgFileSystemOfCopy.With())
	}
	return []plan.Edit{kind.RefEdit(model.KeyDatastore, "", datastore), kind.RefEdit(model.KeyCloneFrom, "", named)}, ok
}

func checkSource(s *kind.Subject, source *model.Image) {
	account.CheckUsable(s, model.KindImage, &source.Resource)
	switch {
	case source.Type.IsFile() || source.Type == model.ImageBackup:
		s.Block(s.Origin, msgCannotCopyType.With(source.Name, source.Type))
	case source.Lock.Level != model.Unlocked && source.Lock.Level != model.LockUse:
		s.Block(s.Origin, msgCopyWouldUnlock.With(source.Name, source.ID))
	case source.HasSnapshots:
		s.Block(s.Origin, msgImageHasSnapshots.With(source.Name, msgBeCopied.With()))
	case source.Persistent && len(source.VMs) > 0:
		s.Block(s.Origin, msgCannotCopyInUse.With(source.Name))
	case !slices.Contains([]model.ImageState{model.ImageReady, "USED", "CLONE"}, source.State):
		s.Block(s.Origin, msgCannotCopyState.With(source.Name, source.State))
	}
}

// roomTaken holds, for each datastore, the sizes of the images that the plan has put there.
type roomTaken map[core.ID]float64

// checkPlace requires that a new image suits its datastore, and has room there.
func checkPlace(s *kind.Subject, image *model.Image) {
	datastore, status := kind.Foreseen(s.Planning, model.Datastores, image.Datastore.ID)
	if !s.HasAll(model.KindDatastore) || status != core.Seen {
		return
	}
	wanted := model.HoldsImages
	if image.Type.IsFile() {
		wanted = model.HoldsFiles
	}
	taken := kind.Shared(s.Planning, func(*kind.Planning) roomTaken { return roomTaken{} })
	taken[datastore.ID] += float64(image.Size)
	free := datastore.Room.Total - datastore.Room.Used
	switch {
	case datastore.Type != wanted:
		s.Block(s.Origin, msgTypeNeedsOtherDatastore.With(lower(image.Type), datastore.Name))
	case datastore.Room.Total > 0 && taken[datastore.ID] > free &&
		!strings.EqualFold(datastore.Tags["DATASTORE_CAPACITY_CHECK"], "no"):
		s.Block(s.Origin, msgDatastoreFull.With(datastore.Name, value.MB(free), value.MB(taken[datastore.ID])))
	}
}

func recheckImage(s *kind.Subject) {
	if !s.IsNew() {
		return
	}
	if source := sourceOf(s.Planning, s.Steps[0]); source != nil {
		checkSource(s, source)
	}
	recheckSavedDisk(s)
	checkPlace(s, imageOf(foreseeImage(s.Planning, nil, plan.Change{Object: s.Ref, Steps: s.Steps[:1]})))
}

var (
	msgHowToCreateImage = core.DefineMessage("storage.how-to-create-image",
		"To create it, give its datastore, or clone_from_image.")
	msgImageNeedsData = core.DefineFinding(core.CodeInvalidValue, "storage.image-needs-data",
		"there is no such image, and a new one needs a path or, for an empty datablock, a size.",
		"Give one of the two.")
	msgPasswordInPath = core.DefineFinding(core.CodeInvalidValue, "storage.password-in-path",
		"the path has a login in it, which the server would show to every user of the image.",
		"Download the file to the front end, and give its path there.")
	msgFormatOfPath = core.DefineFinding(core.CodeInvalidValue, "storage.format-of-path",
		"the server finds the format of a file by itself.", "Remove format.")
	msgFormatOfDatastore = core.DefineFinding(core.CodeInvalidValue, "storage.format-of-datastore",
		"the datastore %s gives each empty image the format %s.", "Remove format, or choose another datastore.")
	msgFileSystemOfCopy = core.DefineFinding(core.CodeInvalidValue, "storage.file-system-of-copy",
		"a copy has the data of its original, so no file system is made.", "Remove fs.")
	msgFormatOfCopy = core.DefineFinding(core.CodeInvalidValue, "storage.format-of-copy",
		"a copy has the format of its original.", "Remove format.")
	msgCopyWouldUnlock = core.DefineFinding(core.CodeLocked, "storage.copy-would-unlock",
		"the image %s is locked, and the server would remove that lock when it copies the image.",
		"Unlock it with onetui set image %d lock=null, and lock it again after the copy.")
	msgCannotCopyType = core.DefineFinding(core.CodeInvalidValue, "storage.cannot-copy-type",
		"the image %s is of the type %s, which the server cannot copy.", "Give a path instead.")
	msgCannotCopyInUse = core.DefineFinding(core.CodeInUse, "storage.cannot-copy-in-use",
		"the image %s is persistent and a VM has it, so it cannot be copied.", "Use onetui do save-disk on that VM.")
	msgCannotCopyState = core.DefineFinding(core.CodeInUse, "storage.cannot-copy-state",
		"the image %s is in the state %s, so it cannot be copied.", "Plan again when it is ready.")
	msgDatastoreFull = core.DefineFinding(core.CodeDatastoreFull, "storage.datastore-full",
		"the datastore %s has %s free, and the plan's images need %s.", "Choose another datastore, or a smaller size.")
)
