package vm

import (
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// wishes are what is wanted of one VM, by type.
type wishes struct {
	Delete       core.Wish[bool]
	Owner, Group core.Wish[string]
	// Template is what the VM is created from if its owner has none of the name; Pending then leaves it on hold.
	Template core.Wish[core.NameOrID]
	Pending  core.Wish[bool]
	// Without State, the VM ends where it began.
	State core.Wish[core.PowerState]

	AllowStopping, AllowStarting, RestartOnChange core.Wish[bool]
	Shutdown                                      core.Wish[core.Shutdown]
	ShutdownGrace, Timeout                        core.Wish[time.Duration]
	WaitReady                                     core.Wish[bool]
	WaitDelay, WaitTimeout                        core.Wish[time.Duration]
	StableFor                                     core.Wish[time.Duration]
	Checks                                        plan.Checks

	CPU           core.Wish[value.CPU]
	VCPU          core.Wish[int]
	Memory        core.Wish[value.MB]
	Hardware      map[core.Section]core.AttrWishes
	Context, Tags core.AttrWishes
	// Labels go by model.LabelKey, and SSHKeys by fingerprint.
	Labels, SSHKeys core.AttrWishes
	Host            core.Wish[string]
}

func waitField(key core.Key) core.Field { return core.Field{Section: core.SectionWaitFor, Key: key} }

func wishesOf(all *kind.Wishes) *wishes {
	w := &wishes{
		Delete:          kind.AsBool(all.Get(core.KeyDelete)),
		Owner:           kind.AsWord[string](all.Get(core.KeyOwner)),
		Group:           kind.AsWord[string](all.Get(model.KeyGroup)),
		Pending:         kind.AsBool(all.Get(keyPending)),
		State:           kind.AsWord[core.PowerState](all.Get(core.KeyState)),
		AllowStopping:   kind.AsBool(all.Get(core.KeyAllowStopping)),
		AllowStarting:   kind.AsBool(all.Get(core.KeyAllowStarting)),
		RestartOnChange: kind.AsBool(all.Get(keyRestart)),
		Shutdown:        kind.AsWord[core.Shutdown](all.Get(core.KeyShutdown)),
		ShutdownGrace:   kind.AsTime(all.Get(keyShutdownGrace)),
		Timeout:         kind.AsTime(all.Get(keyTimeout)),
		WaitReady:       kind.AsBool(all.Value(waitField(keyReady))),
		WaitDelay:       kind.AsTime(all.Value(waitField(keyDelay))),
		WaitTimeout:     kind.AsTime(all.Value(waitField(keyTimeout))),
		StableFor:       kind.AsTime(all.Value(waitField(keyStableFor))),
		Checks:          checksIn(all),
		CPU:             kind.AsNumber[value.CPU](all.Get(model.KeyCPU)),
		VCPU:            kind.AsNumber[int](all.Get(model.KeyVCPU)),
		Memory:          kind.AsNumber[value.MB](all.Get(model.KeyMemory)),
		Hardware:        map[core.Section]core.AttrWishes{},
		Context:         all.Texts(core.SectionContext),
		Tags:            all.Texts(core.SectionTags),
		Labels:          all.Texts(model.SectionLabels),
		SSHKeys:         all.Texts(model.SectionSSHKeys),
		Host:            kind.AsWord[string](all.Get(model.KeyHost)),
	}
	if w.State.Value == ignore {
		w.State = core.Wish[core.PowerState]{}
	}
	if template, isGiven := all.Find(core.Field{Key: model.KeyTemplate}); isGiven {
		w.Template = core.Want(template.Names(), template.Origin)
	}

	for _, section := range model.HardwareSections {
		if texts := all.Texts(section); texts != nil {
			w.Hardware[section] = texts
		}
	}
	return w
}

// forDeletion keeps only what a deletion goes by.
func (w *wishes) forDeletion() *wishes {
	return &wishes{
		Delete:        w.Delete,
		State:         core.Want(model.Done, w.Delete.Origin),
		Shutdown:      w.Shutdown,
		ShutdownGrace: w.ShutdownGrace,
		Timeout:       w.Timeout,
	}
}

// waitFor gives the wait_for block as a plan keeps it, or nil if there is none.
func (w *wishes) waitFor() *plan.WaitFor {
	block := plan.WaitFor{Checks: w.Checks}
	if w.WaitReady.Given {
		block.Ready = new(w.WaitReady.Value)
	}
	if w.WaitDelay.Given {
		block.Delay = new(value.Duration(w.WaitDelay.Value))
	}
	if w.WaitTimeout.Given {
		block.Timeout = new(value.Duration(w.WaitTimeout.Value))
	}
	if w.StableFor.Given {
		block.StableFor = new(value.Duration(w.StableFor.Value))
	}
	if block == (plan.WaitFor{}) {
		return nil
	}
	return &block
}
