// Package vm holds the table and the rules of VMs.
package vm

import (
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// The attributes that say how a change is made, beside those in package core.
const (
	keyPending       core.Key = "pending"
	keyCreate        core.Key = "create"
	keyRestartOnce   core.Key = "restart"
	keyRestart       core.Key = "restart_on_change"
	keyShutdownGrace core.Key = "shutdown_grace"
	keyTimeout       core.Key = "timeout"

	keyStableFor core.Key = "stable_for"
	keyReady     core.Key = "ready"
	keyDelay     core.Key = "delay"
)

// What holds where nothing else is said.
const (
	defaultTimeout       = 10 * time.Minute
	defaultShutdownGrace = 2 * time.Minute
)

// VM is the table of VMs.
var VM = &kind.Def{
	Kind: model.KindVM,
	Doc:  "A virtual machine. With a template or `create`, it is created if its owner has none of the name.",
	Fields: slices.Concat(identityFields, valueFields, partFields(), hardwareFields(),
		[]kind.Field{extraValues, otherSections()}, optionFields, commandFields),
	Hints:       map[string]string{"description": kind.DescriptionHint},
	Commands:    commands,
	Actions:     kind.Ops(plan.OpClearReady, plan.OpWaitForGuest, plan.OpCheckGuest),
	Deletion:    &kind.Deletion{Loses: losses},
	Fleet:       "vms",
	Selects:     selectables,
	Numerous:    true,
	NotPortable: "VMs are left out, because no spec can hold what is on their disks.",
	CarriesMark: kind.AnyCreation,
	List:        list,
	Outputs:     outputs,
	Watch:       watch,
	Rules: kind.Rules{
		Read:            checkBlock,
		Plan:            planVMs,
		Validate:        validate,
		Recheck:         recheck,
		Undo:            undo,
		Exports:         exports,
		ExportsParts:    exportParts,
		Additions:       withNewDevices,
		InterruptsLater: schedulesInterruption,
		AlsoExact:       lackOfVMGroup,
		PartsLeftOut:    partsLeftOut,
	},
}

var identityFields = []kind.Field{
	kind.Renamable, kind.Delete, kind.ID, kind.RenamedFrom, kind.NewName,
	account.Owner, account.OwningGroup, account.Permissions, account.Lock,
	{
		Name:       string(model.KeyTemplate),
		Type:       kind.NameOrIDOf(model.KindTemplate),
		Write:      kind.Ops(plan.OpCreate),
		Identifies: true,
		OwnOnly:    true,
		Doc:        "What it is created from.",
	},
	{
		Name:       string(keyCreate),
		Type:       kind.Boolean,
		Identifies: true,
		OwnOnly:    true,
		Doc:        "Creates it without a template. It then needs `cpu` and `memory`.",
	},
	{Name: string(keyPending), Type: kind.Boolean, OwnOnly: true, Doc: "Leaves a new VM on hold."},
}

var valueFields = []kind.Field{
	{
		Name:     string(core.KeyState),
		Alias:    "desired_state",
		Type:     stateType(),
		Write:    powerSteps,
		Required: true,
		Leaves:   leavesHost,
		Doc:      "The state to end in. Without it, the VM ends as it began.",
	},
	{
		Name:     string(model.KeyCPU),
		Type:     cpuType,
		Write:    kind.Ops(plan.OpCreate, model.OpResize),
		Required: true,
		Doc:      "Its share of a host's processors.",
	},
	{
		Name:  string(model.KeyVCPU),
		Type:  kind.Whole(1),
		Write: kind.Ops(plan.OpCreate, model.OpResize),
		Doc:   "The processors that the guest sees.",
	},
	{
		Name:     string(model.KeyMemory),
		Type:     kind.Size,
		Write:    kind.Ops(plan.OpCreate, model.OpResize),
		Required: true,
		Doc:      "The guest's memory.",
	},
	{
		Name:  string(model.KeyHost),
		Type:  kind.NameOf(model.KindHost),
		Write: kind.Ops(model.OpMigrate),
		Doc:   "The host to migrate it to.",
	},
	{
		Name:     string(model.KeyHostRequirements),
		Type:     expression,
		Exported: true,
		Doc:      "What a host must be like for the scheduler to choose it.",
	},
	{
		Name:     string(model.KeyDatastoreRequirements),
		Type:     expression,
		Exported: true,
		Doc:      "The same for the system datastore.",
	},
	{
		Name: string(keyRestartOnce),
		Type: restartText,
		Doc: "Powers the guest off and starts it, once for each new text. The tag `ONEPLAN_RESTART` remembers " +
			"the last.",
	},
	{
		Name:         string(core.SectionContext),
		Type:         kind.Texts{Generated: isGeneratedContext, Allows: allowsText},
		Write:        kind.Ops(plan.OpCreate, model.OpUpdateContext),
		Irreversible: filesCannotReturn,
		Leaves:       dropsFiles,
		Doc:          "What the guest's context agent reads. A key that is left out stays, and null removes one.",
	},
	{
		Name:  string(core.SectionTags),
		Write: kind.Ops(plan.OpCreate, model.OpUpdateTags),
		Type: kind.Texts{
			Reserved:  reservedTags,
			Generated: isGeneratedTag,
			OfOthers:  managerKeys,
			Allows:    allowsText,
		},
		Doc: "Keys of its user template. A key that is left out stays, and null removes one.",
	},
	{Name: string(model.SectionLabels), Type: labels, Doc: "Sunstone's labels. The others stay."},
	{Name: string(model.SectionSSHKeys), Type: sshKeys, Doc: "The public keys in its context. The others stay."},
}

func hardwareFields() (fields []kind.Field) {
	for _, section := range model.HardwareSections {
		steps := kind.Ops(plan.OpCreate, model.OpUpdateHardware)
		if section == bootField.Section {
			steps = append(steps, model.OpSetBootOrder)
		}
		fields = append(fields, kind.Field{
			Name:  string(section),
			Write: steps,
			Type: kind.Texts{
				Keys:      slices.Sorted(maps.Keys(model.HardwareKeys[section])),
				Allows:    allowsText,
				Generated: func(key core.Key) bool { return key == "uuid" || key == "port" },
			},
			Doc: "Takes effect in a new boot. null removes a key, or all of them.",
		})
	}
	return fields
}

var optionFields = []kind.Field{
	{
		Name:   string(core.KeyAllowStopping),
		Type:   kind.Boolean,
		Option: true,
		Doc:    "Lets the guest be shut down and started again for an edit.",
	},
	{
		Name:   string(core.KeyAllowStarting),
		Type:   kind.Boolean,
		Option: true,
		Doc:    "Lets the guest be woken for an edit.",
	},
	{Name: string(keyRestart), Type: kind.Boolean, Option: true, Doc: "Restarts the guest when its context changes."},
	{
		Name:   string(core.KeyShutdown),
		Type:   kind.OneOf(core.ShutdownGraceful, core.ShutdownHard, core.ShutdownGracefulThenHard),
		Option: true,
		Doc:    "How the guest is shut down.",
	},
	{
		Name:   string(keyShutdownGrace),
		Type:   kind.Time,
		Option: true,
		Doc:    "How long a graceful shutdown may take before the hard one. The default is 2m.",
	},
	{Name: string(keyTimeout), Type: kind.Time, Option: true, Doc: "How long each step may take. The default is 10m."},
	{
		Name:   string(core.SectionWaitFor),
		Option: true,
		Doc:    "What must hold before the guest counts as up.",
		Type: kind.Part{Fields: append([]kind.Field{
			{Name: string(keyReady), Type: kind.Boolean, Doc: "The guest has reported READY through OneGate."},
			{Name: string(keyDelay), Type: kind.TimeOrZero, Doc: "This much time has passed."},
			{Name: string(keyTimeout), Type: kind.Time, Doc: "How long to wait. The default is the VM's `timeout`."},
			{
				Name: string(keyStableFor),
				Type: kind.TimeOrZero,
				Doc:  "How long the checks must hold without a failure, on top of `timeout`. The default is 10s.",
			},
		}, checkFields...)},
	},
}

var reservedTags = map[core.Key]core.Message{
	"ERROR":          core.DefineText("vm.error-tag", "Choose another key: the server writes its last error there."),
	"SCHED_MESSAGE":  core.DefineText("vm.scheduler-tag", "Choose another key: the scheduler writes there."),
	"SCHED_ACTION":   core.DefineText("vm.schedule-tag", "Use a schedule block."),
	restartField.Key: core.DefineText("vm.restart-tag", "Use restart, which remembers its text there."),

	"CPU":    core.DefineText("vm.cpu-tag", "Use cpu: as a tag it would have no effect."),
	"VCPU":   core.DefineText("vm.vcpu-tag", "Use vcpu: as a tag it would have no effect."),
	"MEMORY": core.DefineText("vm.memory-tag", "Use memory: as a tag it would have no effect."),
}

var selectables = []kind.Selectable{
	{Name: core.PropertyID, Type: kind.ObjectID},
	{Name: core.PropertyName, Type: kind.Word, Patterns: true},
	{Name: model.PropertyOwner, Type: kind.Word},
	{Name: model.PropertyGroup, Type: kind.Word},
	{Name: model.PropertyHost, Type: kind.Word},
	{Name: model.PropertyCluster, Type: kind.Word},
	{Name: model.PropertyLabel, Type: labelType},
	{
		Name: model.PropertyState,

		Type: kind.OneOf(append(slices.Clone(core.DesiredStates()), model.Pending, model.Failed, model.Unknown)...),
	},
}
