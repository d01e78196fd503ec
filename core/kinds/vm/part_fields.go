package vm

import (
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// The attributes of snapshots and scheduled actions.
const (
	keyDisk     core.Key = "disk"
	keyRole     core.Key = "role"
	keyAction   core.Key = "action"
	keyDays     core.Key = "days"
	keyAt       core.Key = "at"
	keyTimeZone core.Key = "time_zone"
	keyArgs     core.Key = "args"

	sectionSchedule core.Section = "schedule"
	sectionVMGroup  core.Section = "vm_group"
)

var (
	nicSteps      = kind.Ops(plan.OpCreate, model.OpAttachNIC, model.OpDetachNIC)
	diskSteps     = kind.Ops(plan.OpCreate, model.OpAttachDisk, model.OpDetachDisk, model.OpDeleteDisk)
	snapshotSteps = kind.Ops(model.OpTakeSnapshot, model.OpDeleteSnapshot)
	memberSteps   = kind.Ops(plan.OpAddMember, plan.OpRemoveMember)
)

func partFields() []kind.Field {
	return []kind.Field{
		{
			Name:         string(model.SectionDisk),
			Write:        append(slices.Clone(diskSteps), model.OpGrowDisk),
			Irreversible: diskCannotShrink,
			Leaves:       leavesSource,
			Type: kind.Part{
				Of:            model.KindDisk,
				Identity:      deviceIdentity,
				By:            kind.ByKeys,
				Keys:          []core.Key{model.KeyImage, model.KeyTarget},
				Vague:         []core.Key{model.KeyImage},
				Keyless:       []core.Key{model.KeyVolatileType, model.KeyVolatileFormat},
				Fields:        slices.Concat(diskFields, diskOptions),
				Extra:         diskExtra,
				MayBeComplete: true,
			},
			Doc: "A disk. It is attached if it is missing.",
		},
		{
			Name:   string(model.SectionNIC),
			Leaves: leavesSource,
			Write:  slices.Concat(nicSteps, memberSteps, kind.Ops(model.OpUpdateNIC)),
			Type: kind.Part{
				Of:            model.KindNIC,
				Identity:      deviceIdentity,
				By:            kind.ByKeys,
				Keys:          nicKeys,
				Vague:         []core.Key{model.KeyNetwork},
				Fields:        nicFields(),
				Extra:         nicExtra,
				MayBeComplete: true,
			},
			Doc: "A network interface. It is attached if it is missing.",
		},
		{
			Name:   string(model.SectionAlias),
			Leaves: leavesSource,
			Write:  nicSteps,
			Type: kind.Part{
				Of:            model.KindNIC,
				Identity:      deviceIdentity,
				By:            kind.ByKeys,
				Keys:          append(slices.Clone(nicKeys), model.KeyParent),
				Vague:         []core.Key{model.KeyNetwork, model.KeyParent},
				Fields:        aliasFields,
				Extra:         nicExtra,
				MayBeComplete: true,
			},
			Doc: "A further address on a NIC.",
		},
		{
			Name:  string(model.SectionSnapshot),
			Write: snapshotSteps,
			Type: kind.Part{
				Of:            model.KindSnapshot,
				By:            kind.ByKeys,
				Keys:          snapshotKeys,
				IsLabelled:    true,
				MayBeComplete: true,
				Identity:      snapshotIdentity,
				Proof:         model.KeyTaken,
				Fields:        snapshotFields,
			},
			Doc: "It is taken if it is missing, before the plan's other edits.",
		},
		{
			Name:     string(model.SectionDiskSnapshot),
			Write:    snapshotSteps,
			Internal: true,
			Type:     kind.Part{Of: model.KindSnapshot, By: kind.ByKeys, Fields: snapshotFields, Proof: model.KeyTaken},
		},
		{
			Name: string(sectionSchedule),
			Type: kind.Part{
				Of:              model.KindSchedule,
				TakesExceptions: true,
				By:              kind.ByKeys,
				Keys:            scheduleKeys,
				Fields:          scheduleFields,
				MayBeComplete:   true,
			},
			Doc: "An action that the server does by itself. It is added if it is missing.",
		},
		{
			Name: string(model.SectionScheduled),
			Type: kind.Entries{
				Accepts: func(key core.Key) bool { return core.Unstorable(string(key)).IsZero() },
				Refers:  model.KindDatastore,
			},
			Write:    kind.Ops(model.OpSchedule, model.OpScheduleLoss, model.OpUnschedule),
			Label:    "action",
			Internal: true,
		},
		{
			Name: string(sectionVMGroup),
			Type: kind.Part{IsMap: true,
				Fields: []kind.Field{
					{
						Name: string(core.KeyName),
						Type: kind.OrNull(kind.NameOrIDOf(model.KindVMGroup)),
						Doc:  "The VM group.",
					},
					{Name: string(keyRole), Type: kind.Word, Doc: "The VM's role in it."},
				}},
			Doc: "The rules by which the VM is placed beside others. A VM that exists can get or lose them from " +
				"7.4 on.",
		},
		{
			Name:     string(model.SectionInVMGroup),
			Type:     kind.Members{Kind: model.KindVMGroup, HasRoles: true},
			Write:    append(slices.Clone(memberSteps), plan.OpCreate),
			Label:    "VM group",
			Internal: true,
		},
		{Name: string(model.KeyWithout), Type: kind.Word, Write: kind.Ops(plan.OpCreate), Internal: true},
	}
}

var diskFields = []kind.Field{
	{
		Name:  string(model.KeyImage),
		Type:  kind.NameOrIDOf(model.KindImage),
		Write: diskSteps,
		Doc:   "What it is made from. Without an image, it is empty and lasts as long as the VM has it.",
	},
	{
		Name:  string(model.KeyTarget),
		Type:  kind.Matching(`(vd|sd|hd|xvd)[a-z]{1,3}`, "a device's name", "vdb"),
		Write: diskSteps,
		Doc:   "The device's name in the guest. Without it, the server chooses.",
	},
	{
		Name:  string(model.KeySize),
		Type:  kind.Size,
		Write: append(slices.Clone(diskSteps), model.OpGrowDisk),
		Doc:   "It can only grow.",
	},
	{
		Name:  string(model.KeyVolatileType),
		Type:  kind.OneOf("fs", "swap"),
		Write: diskSteps,
		Doc:   "For an empty disk. The default is `fs`.",
	},
	{
		Name:  string(model.KeyVolatileFormat),
		Type:  kind.OneOf("raw", "qcow2"),
		Write: diskSteps,
		Doc:   "For an empty disk. The default is the datastore's.",
	},
	{Name: string(model.KeyKeepsData), Type: kind.Boolean, Write: diskSteps[2:], Internal: true, Unshown: true},
	{Name: string(model.KeyMark), Type: kind.Word, Write: diskSteps[2:], Internal: true, Unshown: true},
	{
		Name: kind.Delete.Name,
		Type: kind.Boolean,
		Doc:  "Detaches it. Unless its image is persistent, that is a deletion.",
	},
}

// nicKeys are what a NIC or an alias can be found by.
var nicKeys = []core.Key{model.KeyNetwork, model.KeyIP, core.KeyName, model.KeyMAC}

var addressFields = []kind.Field{
	{
		Name:  string(model.KeyNetwork),
		Type:  kind.NameOrIDOf(model.KindNetwork),
		Write: nicSteps,
		Doc:   "The network that it is on. A new NIC needs one.",
	},
	{Name: string(model.KeyIP), Type: kind.Address, Write: nicSteps, Doc: "The default is any free one."},
	{Name: string(core.KeyName), Type: kind.Word, Write: nicSteps, Doc: "Tells it from others on the same network."},
	{
		Name:  string(model.KeyMAC),
		Type:  kind.HardwareAddress,
		Write: nicSteps,
		Doc:   "In place of `ip`, one of the network's hardware addresses.",
	},
	{Name: kind.Delete.Name, Type: kind.Boolean, Doc: "Detaches it."},
}

var aliasFields = append(slices.Clone(addressFields), kind.Field{
	Name:  string(model.KeyParent),
	Type:  kind.Word,
	Write: nicSteps,
	Doc:   "The NIC that it is on: its name, such as `NIC0`, or its network. The default is the VM's only NIC.",
})

func nicFields() []kind.Field {
	fields := append(slices.Clone(addressFields),
		kind.Field{
			Name:  string(model.KeyModel),
			Type:  kind.Driver,
			Write: nicSteps,
			Doc:   "The hardware that the guest sees, such as `virtio`.",
		},
		kind.Field{
			Name:  string(model.KeySecurityGroups),
			Type:  kind.Members{Kind: model.KindSecurityGroup},
			Write: slices.Concat(nicSteps, memberSteps),
			Label: "security group",
			Doc:   "A new NIC also has those of its network.",
		},
	)
	for _, key := range model.BandwidthKeys {
		doc := "A limit in KB a second."
		if strings.HasSuffix(string(key), "_kb") {
			doc = "How many KB may pass at the peak rate."
		}
		fields = append(fields, kind.Field{
			Name:  string(key),
			Type:  kind.OrNull(kind.Whole(0)),
			Write: append(slices.Clone(nicSteps), model.OpUpdateNIC),
			Doc:   doc,
		})
	}
	return fields
}

var snapshotFields = []kind.Field{
	{Name: string(core.KeyName), Type: kind.Word, Write: snapshotSteps, Doc: "The block's label."},
	{
		Name: string(keyDisk),
		Type: kind.ObjectID,
		Doc:  "The id of the disk that it is of. Without one, it is of the whole running VM.",
	},
	{Name: string(model.KeyTaken), Type: kind.Word, Write: kind.Ops(model.OpDeleteSnapshot), Internal: true},
	{Name: kind.Delete.Name, Type: kind.Boolean, Doc: "Deletes it. Applying that needs a consent of its own."},
}

var scheduleFields = []kind.Field{
	{
		Name: string(keyAction),
		Type: kind.OneOf(slices.Sorted(maps.Keys(model.ScheduledActions))...),
		Doc:  "One that deletes or reverts needs the consent that a deletion does.",
	},
	{
		Name: string(keyDays),
		Type: kind.Scalar{
			Doc:    "a list of weekdays or of days of the month, or `\"daily\"`",
			Parse:  parseDays,
			IsList: true,
		},
		Doc: "Without days, it is done once.",
	},
	{
		Name: string(keyAt),
		Type: kind.Scalar{
			Doc:    "a time such as `\"19:00\"`; without days, a date and a time",
			Parse:  parseAt,
			Quoted: true,
		},
		Doc: "Required.",
	},
	{
		Name: string(keyTimeZone),
		Type: kind.Scalar{Doc: "a name such as `\"Europe/Madrid\"`", Parse: parseTimeZone, Quoted: true},
		Doc:  "The default is UTC.",
	},
	{
		Name: string(keyArgs),
		Type: kind.Word,

		Doc: "What the action needs, between commas: a disk's id, a snapshot's name or id, or a backup's datastore.",
	},
	{Name: kind.Delete.Name, Type: kind.Boolean, Doc: "Removes it."},
}

// deviceIdentity has the size of a disk only for its deletion, because other plans may grow the disk.
func deviceIdentity(object core.Object, field core.Field) []string {
	device := object.(*model.VM).Device(field)
	if device.Attrs == nil {
		return nil
	}
	values := []string{device.Attrs["IMAGE_ID"], device.Attrs["NETWORK_ID"]}
	for _, key := range []core.Key{model.KeyTarget, model.KeyMAC, model.KeyMark} {
		values = append(values, device.Text(key))
	}
	if field.Key == core.KeyDelete {
		values = append(values, device.Text(model.KeySize))
	}
	return values
}

// snapshotIdentity covers the snapshots of the whole VM and of each disk, which all have ids of their own.
func snapshotIdentity(object core.Object, field core.Field) (values []string) {
	for _, snapshot := range object.(*model.VM).Snapshots {
		if snapshot.ID == field.Of[0].ID {
			values = append(values, snapshot.String(), snapshot.Value(model.KeyTaken).Reveal())
		}
	}
	return values
}
