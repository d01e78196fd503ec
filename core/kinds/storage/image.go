package storage

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const keyTimeout core.Key = "timeout"

// copyTimeout is how long the server may take to make or delete an image, unless its block says otherwise.
const copyTimeout = time.Hour

func atCreation(key core.Key, t kind.Scalar, doc string) kind.Field {
	return kind.Field{Name: string(key), Type: t, Write: kind.Ops(plan.OpCreate), Doc: doc}
}

func fromDisk(key core.Key) kind.Field {
	return kind.Field{Name: string(key), Type: kind.ObjectID, Write: kind.Ops(plan.OpCreate), Internal: true}
}

var imageTypes = []string{"os", "cdrom", "datablock", "kernel", "ramdisk", "context", "filesystem"}

// Image is the table of images.
var Image = &kind.Def{
	Kind: model.KindImage,
	Doc:  "A disk or a file for VMs. With a datastore or `clone_from_image`, it is created if it is missing.",
	Fields: []kind.Field{
		kind.Renamable, kind.Delete, kind.Contents, kind.ID, kind.RenamedFrom, kind.NewName,
		atCreation(model.KeyDatastore, kind.NameOrIDOf(model.KindDatastore), "Where it is kept. It cannot move."),
		atCreation(model.KeyPath, kind.Word, "A file on the front end, or a URL, that a new one is made from."),
		atCreation(model.KeyCloneFrom, kind.NameOrIDOf(model.KindImage), "The image that a new one is a copy of."),
		atCreation(model.KeySize, kind.Size, "Without a path, it is made empty with this size. It cannot change."),
		atCreation(model.KeyFormat, kind.OneOf("raw", "qcow2"), "For an empty one."),
		atCreation(model.KeyFileSystem, kind.Driver, "The file system that an empty one is made with, such as `ext4`."),
		fromDisk(model.KeySavedVM), fromDisk(model.KeySavedDisk), fromDisk(model.KeySavedImage),
		{
			Name:  string(model.KeyType),
			Type:  kind.OneOf(imageTypes...),
			Write: kind.Ops(plan.OpCreate, model.OpSetType),
			Doc:   "The default is `datablock` for an empty one, and else `os`.",
		},
		{
			Name:             string(model.KeyPersistent),
			Type:             kind.Boolean,
			Write:            kind.Ops(plan.OpCreate, model.OpSetPersistence),
			HasServerDefault: true,
			Doc:              "Whether it keeps what a VM writes. Only one VM can have it then.",
		},
		{
			Name:  string(model.KeyDevPrefix),
			Type:  kind.OneOf("vd", "sd", "hd", "xvd"),
			Write: settingSteps,
			Doc:   "The bus that its disks are on.",
		},
		imageTags(),
		{
			Name:  string(model.KeyEnabled),
			Type:  kind.Boolean,
			Write: kind.Ops(plan.OpSetStatus),
			Doc:   "Whether new VMs may have it.",
		},
		account.Owner, account.OwningGroup, account.Permissions, account.Lock,
		{
			Name:   string(keyTimeout),
			Type:   kind.Time,
			Option: true,
			Doc:    "How long its creation may take. The default is 1h.",
		},
	},
	Hints: map[string]string{"description": kind.DescriptionHint},
	// The calls that copy an image or save a disk take no template.
	CarriesMark: func(creation plan.Step) bool {
		return creation.Edit(model.KeyCloneFrom).After.IsAbsent() && creation.Edit(model.KeySavedVM).After.IsAbsent()
	},
	Deletion: &kind.Deletion{
		Check: account.CheckRightToDelete,
		Loses: kind.Always("all its data, and its snapshots"),
		Holds: core.DefineText("storage.image-in-use",
			"Detach those disks, change those templates, or delete them; all that can be in this plan."),
		Takes:  value.Duration(copyTimeout),
		Before: account.UnlockForDeletion,
	},
	List: &kind.List{
		Name:    "Images",
		Example: "type:os owner:alice",
		Reads:   []core.Kind{model.KindUser, model.KindGroup, model.KindDatastore},
		Facets:  []string{"owner", "type", "datastore"},
		Creation: kind.CreationForm{
			Attributes: []string{"datastore", "size", "path", "clone_from_image", "type", "persistent"},
			Advice:     "Give a size for an empty image, or a path, or an image to copy.",
		},
		Columns: account.Columns(
			kind.StatusColumn(`init|ready|disabled|error|clone|delete|locked|(locked_)?used(_pers)?`),
			typeColumn(),
			kind.FieldColumn("SIZE", model.KeySize, 0),
			kind.FieldColumn("PERSISTENT", model.KeyPersistent, 5),
			kind.FieldColumn("DATASTORE", model.KeyDatastore, 3),
			kind.NumberColumn("VMS", 0, func(i *model.Image) int { return len(i.VMs) }),
		),
		Forms: []kind.EditForm{{
			Name:    "settings",
			Key:     "e",
			Heading: "Settings",
			Stages:  "the type, and whether it is persistent and enabled",
			Fields:  strings.Fields("persistent enabled type dev_prefix"),
		}, account.AccessForm(account.Lock.Name)},
	},
	Watch: kind.Watch{AsFirstSeen: withoutFileSystem, Problems: imageProblems},
	Rules: kind.Rules{
		Read:     checkImageBlock,
		Plan:     planImages,
		Prepare:  takeDisksToSave,
		IsReady:  func(object core.Object) bool { return object.(*model.Image).State.IsReady() },
		Create:   createImage,
		Update:   updateImage,
		Check:    checkImage,
		Recheck:  recheckImage,
		Foresee:  foreseeImage,
		Exports:  imageExports,
		Portable: portableImage,
	},
}

// typeColumn also knows the type of backups, which only the server makes.
func typeColumn() kind.Column {
	column := kind.FieldColumn("TYPE", model.KeyType, 4)
	column.Words = regexp.MustCompile("^(" + strings.Join(imageTypes, "|") + "|backup)$")
	return column
}

func imageTags() kind.Field {
	reserved := map[core.Key]core.Message{
		"ERROR": core.DefineText("storage.error-tag", "Choose another key: the server writes there."),
	}
	for _, key := range []core.Key{
		model.KeyType, model.KeySize, model.KeyPersistent, model.KeyPath, model.KeyFormat, model.KeyDevPrefix,
		model.KeyFileSystem,
	} {
		reserved[core.Key(key.ServerName())] = msgUseAttribute.With(key)
	}
	for _, key := range []core.Key{"NAME", "SOURCE"} {
		reserved[key] = reserved["ERROR"]
	}
	field := kind.Tags(nil)
	field.Type = kind.Texts{
		Reserved:  reserved,
		Generated: func(key core.Key) bool { return strings.HasPrefix(string(key), "SAVED_") },
	}
	return field
}

// withoutFileSystem implements kind.Watch.AsFirstSeen.
func withoutFileSystem(fact history.Fact) history.Fact {
	if fact.Is(model.KeyFileSystem) {
		return history.Fact{}
	}
	return fact
}

func imageOf(object core.Object) *model.Image { return object.(*model.Image) }

func checkImageBlock(block *plan.Block) *kind.SpecError {
	var given []core.Key
	for _, key := range []core.Key{model.KeyPath, model.KeyCloneFrom, model.KeySize} {
		if block.Get(key).Given {
			given = append(given, key)
		}
	}
	if len(given) > 1 {
		return kind.SpecErrorf("an image has only one of %s.", core.List(given, "and")).
			Fix("One that is made from another has the size of that.")
	}
	return nil
}

func updateImage(s *kind.Subject) {
	account.UpdateOwnedBy(s, func() {
		if !s.IsNew() {
			s.CheckFixed(model.KeySize, model.KeyFormat, model.KeyFileSystem)
			checkDatastoreStays(s)
			path := s.Want.Get(model.KeyPath)
			if path.Given && !path.Value.Equal(s.Object.Value(core.Field{Key: model.KeyPath})) {
				s.Warn(path.Origin, msgOtherPath.With())
			}
		}
		account.WriteOwn(s)
	})
}

func checkDatastoreStays(s *kind.Subject) {
	wish, isGiven := s.Want.Find(core.Field{Key: model.KeyDatastore})
	own := imageOf(s.Object).Datastore
	if !isGiven || wish.Value.Reveal() == own.Name {
		return
	}
	if wanted, isFound := s.Resolve(model.KindDatastore, wish.Names(), own.ID); isFound && wanted.ID != own.ID {
		s.Block(wish.Origin, s.Fixed(model.KeyDatastore))
	}
}

// checkImage blocks what the server refuses of an image that is in use, and what it allows and should not.
func checkImage(s *kind.Subject) {
	image := imageOf(s.Object)
	// Any other level refuses the step itself.
	staysLocked := image.Lock.Level == model.LockAdmin &&
		!kind.EditedTo(plan.Change{Steps: s.Steps}.Net(), account.Lock.Address()).Given
	for _, step := range s.Steps {
		edit := step.Sets[0]
		origin := s.Want.Value(edit.Field).Origin
		switch {
		case !slices.Contains([]plan.Op{model.OpSetType, model.OpSetPersistence, plan.OpSetStatus}, step.Op):
		case len(image.VMs) > 0 && image.Type != model.ImageBackup:
			s.Block(origin, msgImageInUse.With(edit.Field, model.SomeIDs(image.VMs)))
		case image.Status().Phase == core.Busy:
			s.Block(origin, msgImageBusy.With(image.State, edit.Field))
		case step.Op == plan.OpSetStatus && staysLocked:
			s.Block(origin, msgStatusWouldUnlock.With())
		case step.Op == model.OpSetType:
			checkNewType(s, image, model.ImageType(strings.ToUpper(edit.After.Reveal())), origin)
		case step.Op == model.OpSetPersistence:
			// The type is set first.
			retyped := foreseeImage(s.Planning, image, plan.Change{Object: s.Ref, Steps: s.Steps})
			checkNewPersistence(s, imageOf(retyped), edit.After.IsTrue(), origin)
		}
	}
	if image.State == model.ImageError {
		s.Warn(s.Origin, msgImageFailed.With(s.Masker.Scrub(image.Status().Error)))
	}
	chargeImage(s)
}

// chargeImage counts an image that is new, or is handed over, against the quotas of those who get it.
func chargeImage(s *kind.Subject) {
	image := imageOf(s.Object)
	holders := capacity.HoldersAfter(s, image.Ownership)
	if !s.IsNew() {
		holders = holders[1:]
	}
	entry := core.Field{Section: model.FamilyDatastore}.Member(s.RefTo(model.KindDatastore, image.Datastore.ID))
	entry.Of[0].Name = image.Datastore.Name
	for _, own := range holders {
		capacity.ChargeAhead(s, own, entry.With("images"), 1)
		capacity.ChargeAhead(s, own, entry.With(model.KeySize), float64(image.Size))
	}
}

// imageExports has the size only of an image that was made empty, and not the path, which may hold a password.
func imageExports(l kind.Listed) []core.Field {
	image := imageOf(l.Object)
	return slices.DeleteFunc(l.Def.StatedFields(l), func(f core.Field) bool {
		isOfEmpty := f.Is(model.KeySize) || f.Is(model.KeyFormat)
		isOwn := f.Is(model.KeyType) && image.Type == model.ImageBackup
		return isOwn || f.Is(model.KeyPath) ||
			isOfEmpty && (image.Path != "" || image.Type != model.ImageDatablock || image.Tags["SAVED_VM_ID"] != "") ||
			f.Is(model.KeyDatastore) && image.Type != model.ImageDatablock
	})
}

var (
	msgStatusWouldUnlock = core.DefineFinding(core.CodeLocked, "storage.status-would-unlock",
		"the server would remove the image's lock when it enables or disables the image.",
		"Add lock = null, and lock it again with the next plan.")
	msgOtherPath = core.DefineFinding(core.CodeFixedValue, "storage.other-path",
		"the image exists, and was not made from this path. Its data stays as it is.",
		"For an image from this path, choose another name.")
	msgImageInUse = core.DefineFinding(core.CodeInUse, "storage.image-has-vms",
		"%s cannot change while VMs have the image: id %s.", "Detach it there first, in a plan of its own.")
	msgImageBusy = core.DefineFinding(core.CodeInUse, "storage.image-busy",
		"the image is %s, so %s cannot change.", "Wait until it is ready.")
	msgTypeNeedsOtherDatastore = core.DefineFinding(core.CodeInvalidValue, "storage.type-needs-other-datastore",
		"an image of the type %s cannot be in the datastore %s.",
		"Kernels, ramdisks and context files go into a datastore for files, and no others do.")
	msgImageFailed = core.DefineFinding(core.CodeSideEffect, "storage.image-failed",
		"the image is in error, and no VM can use it. The server says: %s",
		"Delete it, and create it anew with the next plan.")
)

// portableImage adds what it takes to create an image. Only one that was made empty needs no source.
func portableImage(l kind.Listed, e *kind.Exported) {
	image := imageOf(l.Object)
	if image.Type == model.ImageBackup {
		e.IsOmitted = true
		e.Comment("%s is left out: only the server makes backups.", l.Ref)
		return
	}
	e.Block.Set(core.Field{Key: model.KeyDatastore}, value.Plain(image.Datastore.Name))
	if e.Block.Get(model.KeySize).Given {
		e.Comment("%s is made empty: no spec can hold what has been written to it.", l.Ref)
		return
	}
	e.Ask(core.Field{Key: model.KeyPath}, false, "The file or the URL that "+l.Ref.String()+" is made from")
}
