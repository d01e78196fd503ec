// Package storage holds the tables and the rules of datastores and images.
package storage

import (
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/kinds/host"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// firstFreeID is where the ids of datastores start; lower ones are the server's own.
const firstFreeID = 100

// monitorTimeout is how long a new datastore's room is waited for.
const monitorTimeout = value.Duration(time.Minute)

// noDriver stands for a driver that a type of datastore does not have.
const noDriver = "-"

var settingSteps = kind.Ops(plan.OpCreate, plan.OpUpdate)

// Datastore is the table of datastores.
var Datastore = &kind.Def{
	Kind: model.KindDatastore,
	Doc:  "A place for images, files, backups or the disks of VMs. With its drivers, it is created if it is missing.",
	Fields: []kind.Field{
		kind.Renamable, kind.Delete, kind.Contents, kind.RenamedFrom, kind.NewName,
		{
			Name:  string(model.KeyType),
			Type:  kind.OneOf(model.DatastoreTypes...),
			Write: kind.Ops(plan.OpCreate),
			Doc:   "What it holds. The default for a new one is `image`.",
		},
		kind.Setting(model.KeyDSDriver, "DS_MAD", kind.Driver, "Stores its images. A system datastore has none."),
		kind.Setting(model.KeyTMDriver, "TM_MAD", kind.Driver, "Takes them to the hosts. A backup datastore has none."),
		kind.Setting("bridge_list", "BRIDGE_LIST", kind.ListOf("hosts"),
			"Those that the front end reaches it through."),
		kind.Setting("safe_directories", "SAFE_DIRS", kind.ListOf("paths"), "Images may come from these."),
		kind.Setting("restricted_directories", "RESTRICTED_DIRS", kind.ListOf("paths"),
			"Images may not come from these."),
		datastoreTags(),
		{
			Name:  string(model.KeyEnabled),
			Type:  kind.Boolean,
			Write: kind.Ops(plan.OpSetStatus),
			Doc:   "Whether a system datastore takes new VMs.",
		},
		host.Clusters(model.SectionDatastores), account.Owner, account.OwningGroup, account.Permissions,
	},
	Hints:       map[string]string{"ceph": "Give its keys as tags.", "custom": "Give ds_driver and tm_driver."},
	CarriesMark: kind.AnyCreation,
	Deletion: &kind.Deletion{
		Loses: kind.Always("its settings and tags; its folder stays on the storage"),
		Holds: core.DefineText("storage.datastore-in-use",
			"Delete or change those first; they can be in this plan."),
		FirstFreeID: firstFreeID,
		OnlyAdmins:  true,
	},
	List: &kind.List{
		Name:    "Datastores",
		Example: "type:image",
		Reads:   []core.Kind{model.KindUser, model.KindGroup, model.KindCluster},
		Facets:  []string{"type"},
		Creation: kind.CreationForm{
			ForAdmins:  true,
			Attributes: []string{"type", "ds_driver", "tm_driver", "clusters.add"},
		},
		Gauges: roomFacts,
		Details: func(l kind.Listed) []kind.FactGroup {
			return []kind.FactGroup{{Heading: "Datastore", Facts: append(roomFacts(l), l.Facts()...)}}
		},
		Columns: account.Columns(
			kind.FieldColumn("TYPE", model.KeyType, 0),
			kind.FieldColumn("DRIVER", model.KeyTMDriver, 4),
			kind.FieldColumn("ENABLED", model.KeyEnabled, 5),
			kind.NumberColumn("IMAGES", 3, func(d *model.Datastore) int { return len(d.Images) }),
			kind.Column{Heading: "USED", Cell: roomCell},
		),
		Forms: []kind.EditForm{{
			Name:    "settings",
			Key:     "e",
			Heading: "Settings",
			Stages:  "the settings and the clusters",
			Fields:  strings.Fields("enabled bridge_list safe_directories restricted_directories clusters"),
		}, account.AccessForm()},
	},
	Watch: kind.Watch{AsFirstSeen: withoutDiskType, Problems: datastoreProblems},
	Rules: kind.Rules{
		Create:    createDatastore,
		Update:    updateDatastore,
		Check:     checkDatastore,
		Foresee:   foreseeDatastore,
		Exports:   datastoreExports,
		AlsoExact: diskTypeOf,
		Portable:  portableDatastore,
	},
}

// derivedKeys are those that the server sets by the drivers.
var derivedKeys = strings.Fields(`ALLOW_ORPHANS CLONE_TARGET LN_TARGET DISK_TYPE SHARED PERSISTENT_SNAPSHOTS DS_MIGRATE
	DS_LIVE_MIGRATE DS_MIGRATE_SNAP TM_MAD_SYSTEM`)

func datastoreTags() kind.Field {
	reserved := map[core.Key]core.Message{"TYPE": msgUseAttribute.With(model.KeyType)}
	isDerived := func(key core.Key) bool {
		return slices.ContainsFunc(derivedKeys, func(start string) bool {
			return strings.HasPrefix(string(key), start)
		})
	}
	field := kind.Tags(nil)
	field.Type = kind.Texts{Reserved: reserved, Generated: isDerived}
	field.Write = settingSteps
	return field
}

func datastoreOf(object core.Object) *model.Datastore { return object.(*model.Datastore) }

func roomCell(l kind.Listed) kind.Cell {
	room := datastoreOf(l.Object).Room
	if room.Total == 0 {
		return kind.Cell{}
	}
	return kind.BarCell(kind.Brief(value.UnitMB, room.Used)+"/"+kind.Brief(value.UnitMB, room.Total),
		room.Used/room.Total)
}

func roomFacts(l kind.Listed) []kind.Fact {
	return []kind.Fact{{Label: "used", Text: roomCell(l).Text, Usage: roomCell(l)}}
}

func blankDatastore(p *kind.Planning) *model.Datastore {
	return &model.Datastore{
		Resource: account.NewResource(p, model.KindDatastore),
		Type:     model.HoldsImages,
		Enabled:  true,
		Clusters: []core.ID{host.DefaultCluster},
	}
}

func foreseeDatastore(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	isNew := now == nil
	if isNew {
		now = blankDatastore(p)
	}
	after := *datastoreOf(now)
	after.Resource = after.After(change)
	after.Clusters = model.MembersAfter(after.Clusters, model.SectionClusters, change)
	for _, edit := range change.Net() {
		if edit.Field.Is(model.KeyType) {
			after.Type = model.DatastoreType(edit.After.Reveal())
		}
	}
	// The server restricts a new datastore for which neither list is given.
	isGiven := func(key core.Key) bool { return kind.EditedTo(change.Net(), core.Field{Key: key}).Given }
	if isNew && !isGiven("safe_directories") && !isGiven("restricted_directories") {
		after.Tags["SAFE_DIRS"] = "/var/tmp"
		after.Tags["RESTRICTED_DIRS"] = "/"
	}
	return &after
}

// needsDriver reports whether a datastore of that type has the driver. The server drops one that it has not.
func needsDriver(holds model.DatastoreType, driver core.Key) bool {
	if driver == model.KeyDSDriver {
		return holds != model.HoldsVMs
	}
	return holds != model.HoldsBackups
}

func createDatastore(s *kind.Subject) core.Object {
	holds := kind.AsWord[model.DatastoreType](s.Want.Get(model.KeyType)).Or(model.HoldsImages)
	for _, key := range []core.Key{model.KeyDSDriver, model.KeyTMDriver} {
		if needsDriver(holds, key) && !s.Want.Get(key).Given {
			s.Block(s.Origin, s.Missing(s.Ref.Kind, s.Ref.Name, msgHowToCreateDatastore.With(holds, key)))
			return nil
		}
	}
	s.SetObject(blankDatastore(s.Planning))
	edits := s.CreationEdits()
	if s.Want.Get(model.KeyType).Given {
		edits = slices.Insert(edits, 0, kind.WordEdit(model.KeyType, "", holds))
	}
	s.Create(edits...)
	s.CheckName(s.Ref.Name, true)
	s.AwaitLast(plan.AwaitMonitored, monitorTimeout)
	return foreseeDatastore(s.Planning, nil, plan.Change{Object: s.Ref, Steps: s.Steps})
}

func updateDatastore(s *kind.Subject) {
	account.UpdateOwnedBy(s, func() {
		s.CheckFixed(model.KeyType)
		account.WriteOwn(s, string(model.SectionClusters))
		host.WriteClusters(s, model.SectionDatastores)
	})
}

func checkDatastore(s *kind.Subject) {
	now := datastoreOf(s.Object)
	for _, edit := range (plan.Change{Steps: s.Steps}).Net() {
		origin := s.Want.Value(edit.Field).Origin
		known := s.Site.StorageDrivers[s.Ref.Kind.ServerKey(edit.Field).Name]
		isDriver := edit.Field.Is(model.KeyDSDriver) || edit.Field.Is(model.KeyTMDriver)
		switch driver := edit.After.Reveal(); {
		case edit.Field.Is(model.KeyEnabled) && now.Type != model.HoldsVMs:
			s.Block(origin, msgOnlySystemIsDisabled.With())
		case edit.Field.Address() == diskType.Address() && diskTypes[now.Type] == nil:
			s.Block(origin, msgHasNoSuchDriver.With(now.Type, diskType.Key))
		case edit.Field.Address() == diskType.Address() && !slices.Contains(diskTypes[now.Type], driver):
			s.Block(origin, msgOtherDiskType.With(now.Type, core.List(diskTypes[now.Type], "or")))
		case isDriver && s.IsNew() && driver == noDriver && !needsDriver(now.Type, edit.Field.Key):
		case isDriver && !needsDriver(now.Type, edit.Field.Key):
			s.Block(origin, msgHasNoSuchDriver.With(now.Type, edit.Field.Key))
		case isDriver && len(known) > 0 && !slices.Contains(known, driver):
			s.Block(origin, msgUnknownDriver.With(edit.Field, driver).Fix(core.OneOfThese(driver, known)))
		case isDriver && !s.IsNew() && (len(now.Images) > 0 || now.Type == model.HoldsVMs):
			s.Warn(origin, msgDriverChanges.With(edit.Field))
		}
	}
	checkRequiredKeys(s)
	s.WarnUnlessAdmin()
}

// checkRequiredKeys requires what the datastore's driver needs. The server checks that at every update too.
func checkRequiredKeys(s *kind.Subject) {
	writesTemplate := func(step plan.Step) bool { return step.Op == plan.OpCreate || step.Op == plan.OpUpdate }
	if !slices.ContainsFunc(s.Steps, writesTemplate) {
		return
	}
	after := datastoreOf(foreseeDatastore(s.Planning, s.Object, plan.Change{Object: s.Ref, Steps: s.Steps}))
	driver := after.Tags["DS_MAD"]

	var missing []string
	for _, key := range s.Site.DatastoreDrivers[driver].RequiredKeys {

		isThere := after.Tags[key] != "" || slices.Contains(after.Sealed, core.Key(key))
		if key == "BRIDGE_LIST" && !isThere {
			missing = append(missing, "bridge_list")
		} else if !isThere {
			missing = append(missing, "the tag "+key)
		}
	}
	if len(missing) > 0 {
		s.Block(s.Origin, msgDriverNeedsKeys.With(driver, core.List(missing, "and")))
	}
}

// diskType is derived for most datastores, but one such as Ceph's has to be given it.
var diskType = core.Field{Section: core.SectionTags, Key: "DISK_TYPE"}

// diskTypes are those that each type of datastore with a choice can have, as the server spells them.
var diskTypes = map[model.DatastoreType][]string{
	model.HoldsImages: strings.Fields("FILE BLOCK RBD ISCSI GLUSTER SHEEPDOG FILESYSTEM"),
	model.HoldsVMs:    strings.Fields("FILE BLOCK RBD FILESYSTEM"),
}

// withoutDiskType implements kind.Watch.AsFirstSeen.
func withoutDiskType(fact history.Fact) history.Fact {
	if fact.Address() == diskType.Address() {
		return history.Fact{}
	}
	return fact
}

// diskTypeOf gives that field for a datastore that has a choice.
func diskTypeOf(l kind.Listed) []core.Field {
	if diskTypes[datastoreOf(l.Object).Type] == nil || l.Object.Value(diskType).IsAbsent() {
		return nil
	}
	return []core.Field{diskType}
}

func datastoreExports(l kind.Listed) []core.Field {
	fields := l.Def.StatedFields(l)
	if l.Object.Value(diskType).Reveal() != "FILE" {
		fields = append(fields, diskTypeOf(l)...)
	}
	return slices.DeleteFunc(fields, func(f core.Field) bool {
		holds := datastoreOf(l.Object).Type
		// The server ignores such a driver, and no block can give one.
		isIgnored := (f.Is(model.KeyTMDriver) || f.Is(model.KeyDSDriver)) && !needsDriver(holds, f.Key)
		return isIgnored || f.Is(model.KeyEnabled) && holds != model.HoldsVMs ||
			f.Section == "" && l.Object.Value(f) == value.Plain(noDriver)
	})
}

// portableDatastore has the other cloud store the same keys, also where a key only says what holds anyway.
func portableDatastore(l kind.Listed, e *kind.Exported) {
	l.ListAll(e, model.SectionClusters)
	store := datastoreOf(l.Object)
	if store.Type == model.HoldsImages && store.Tags["TYPE"] == "" {
		e.Remove(func(s plan.Setting) bool { return s.Field.Is(model.KeyType) })
	}
	if store.Type == model.HoldsBackups && store.Tags["TM_MAD"] == noDriver {
		e.Block.Set(core.Field{Key: model.KeyTMDriver}, value.Plain(noDriver))
	}
}

var (
	msgUseAttribute         = core.DefineMessage("storage.use-attribute", "Use %s.")
	msgHowToCreateDatastore = core.DefineMessage("storage.how-to-create-datastore",
		"To create one of the type %s, give its %s.")
	msgHasNoSuchDriver = core.DefineFinding(core.CodeInvalidValue, "storage.has-no-such-driver",
		"a datastore of the type %s has no %s.", "Remove it.")
	msgOtherDiskType = core.DefineFinding(core.CodeInvalidValue, "storage.other-disk-type",
		"a datastore of the type %s always has one of a few words in capitals as its DISK_TYPE.", "Give %s.")
	msgDriverNeedsKeys = core.DefineFinding(core.CodeInvalidValue, "storage.driver-needs-keys",
		"a datastore with the driver %s needs %s.", "Give that.")
	msgOnlySystemIsDisabled = core.DefineFinding(core.CodeInvalidValue, "storage.only-system-is-disabled",
		"only a system datastore can be disabled.", "Remove enabled.")
	msgUnknownDriver = core.DefineFinding(core.CodeInvalidValue, "storage.unknown-driver",
		"the server has no %s %q.", "")
	msgDriverChanges = core.DefineFinding(core.CodeSideEffect, "storage.driver-changes",
		"what the datastore holds is not converted for the new %s, which may be unable to use it.",
		"To move data, make a new datastore.")
)
