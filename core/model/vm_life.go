package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The fields of a VM that its creation, its handing over and its deletion are about.
const (
	KeyTemplate core.Key = "template"

	KeyDisks     core.Key = "disks"
	KeyNetworks  core.Key = "networks"
	KeySnapshots core.Key = "snapshots"
)

// The fields of a VM that commands set, and what else a step can rely on.
const (
	KeyRevert core.Key = "revert"
	// KeyRecover holds the server's state, and KeyBackup what tells the last backup from the next.
	KeyRecover core.Key = "recover"
	KeyBackup  core.Key = "backup"
	// KeyHistory counts the VM's history records. Each attach, detach, start and migration adds one.
	KeyHistory core.Key = "history_records"
)

// The attributes that stand for the scheduler's tags of the same names.
const (
	KeyHostRequirements      core.Key = "sched_requirements"
	KeyDatastoreRequirements core.Key = "sched_ds_requirements"
)

// LostWithVM are the fields that the deletion of a VM shows and relies on.
var LostWithVM = []core.Key{core.KeyOwner, KeyDisks, KeySnapshots, KeyNetworks}

// BlankVM gives the VM that no template has given anything.
func BlankVM() *VM {
	return &VM{
		Named:     core.Named{ID: core.NoID},
		State:     Hold,
		Placement: Nowhere,
		Template:  value.Attrs{},
		Tags:      value.Attrs{},
		Vectors:   map[string][]value.Attrs{},
	}
}

// Mark gives the mark that the VM was created with, if it has one.
func (vm *VM) Mark() string { return vm.Tags[string(core.MarkField.Key)] }

// IsWaitingFor reports whether the VM was created for that owner, has never run, and is not yet that owner's.
func (vm *VM) IsWaitingFor(owner string) bool {
	return vm.Owner.Name != owner && vm.Placement.Starts == 0 && strings.HasSuffix(vm.Mark(), "/"+owner)
}

// IsToBeHandedTo reports whether a VM's creation for that owner has stopped short of handing it over.
func (vm *VM) IsToBeHandedTo(owner string, s *core.Snapshot) bool {
	return vm.IsWaitingFor(owner) && (vm.Owner.ID == s.Site.Caller.ID || s.OpenCreations[vm.Mark()])
}

func (vm *VM) listed(vector string, describe func(value.Attrs) string) value.Value {
	var items []string
	for _, attrs := range vm.Vectors[vector] {
		items = append(items, describe(attrs))
	}
	return value.Optional(strings.Join(items, "; "))
}

func describeDisk(disk value.Attrs) string {
	text := cmp.Or(disk["IMAGE"], "volatile") + ", " + value.UnitMB.Show(disk.Value("SIZE"))
	if disk.IsYes("PERSISTENT") {
		text += " (persistent)"
	}
	return text
}

func describeNIC(nic value.Attrs) string {
	return strings.Join(append([]string{cmp.Or(nic["NETWORK"], "network "+cmp.Or(nic["NETWORK_ID"], "auto"))},
		AddressesOf(nic)...), " ")
}

// lifeValue gives the fields above; it is false for any other.
func (vm *VM) lifeValue(key core.Key) (value.Value, bool) {
	switch key {
	case core.KeyName:
		return value.Optional(vm.Name), true
	case KeyTemplate, KeyWithout:
		// A VM has only its template's id.
		return value.Sealed(), true
	case core.KeyOwner:
		return value.Optional(vm.Owner.Name), true
	case KeyGroup:
		return value.Optional(vm.Group.Name), true
	case KeyDisks:
		return vm.listed("DISK", describeDisk), true
	case KeyNetworks:
		return vm.listed("NIC", describeNIC), true
	case KeySnapshots:
		var names []string
		for _, snapshot := range vm.Snapshots {
			names = append(names, snapshot.String())
		}
		return value.Optional(strings.Join(names, "; ")), true
	case KeyPermissions:
		return value.Optional(vm.Permissions), true
	case KeyHostRequirements, KeyDatastoreRequirements:
		return value.Optional(vm.Tags[key.ServerName()]), true
	case KeyNextNIC:
		return value.Plain(vm.NextID(SectionNIC).String()), true
	case KeyNextDisk:
		return value.Plain(vm.NextID(SectionDisk).String()), true
	case KeyNextSnapshot:
		return value.Plain(vm.NextSnapshot(core.NoID).String()), true
	case KeyHistory:
		return value.Plain(strconv.Itoa(vm.Placement.Starts)), true
	case KeyRecover:
		return value.Plain(vm.ServerState), true
	case KeyBackup:
		return value.Optional(vm.LastBackup), true
	}
	return value.Value{}, false
}

// Devices gives what a plan shows of a template, and relies on: the texts of its KeyDisks and KeyNetworks.
func Devices(disks, networks string) core.Message {
	return msgDevices.With(disks, networks)
}

var msgDevices = core.DefineMessage("model.devices", "disks: %s; networks: %s")

// DeletedBy implements history.Remains. It names the first admin only for a VM that had no scheduled action, because
// those pass for that user's.
func (vm *VM) DeletedBy(cloud *core.Snapshot, had []plan.Edit) string {
	place := vm.Placement
	hadSchedule := slices.ContainsFunc(had, func(edit plan.Edit) bool { return edit.Field.Section == SectionScheduled })
	if place.EndedIn != Done || place.EndedBy == core.NoID || place.EndedBy == core.AdminID && hadSchedule {
		return ""
	}
	return NameOfUser(cloud, place.EndedBy)
}

// NameOfUser gives "user" and the id for one that has not been read.
func NameOfUser(cloud *core.Snapshot, id core.ID) string {
	if user, status := Users.Get(cloud, id); status == core.Seen {
		return user.Name
	}
	return "user " + id.String()
}

// WithSections gives a new VM as its creation leaves it, if that has those edits of core.SectionOther and
// core.SectionExtra.
func (vm *VM) WithSections(edits []plan.Edit) *VM {
	if len(edits) == 0 {
		return vm
	}
	after := vm.Clone()
	after.Template = maps.Clone(vm.Template)
	for _, edit := range edits {
		if edit.Field.Section == core.SectionExtra {
			after.Template[string(edit.Field.Key)] = edit.After.Reveal()
		} else {
			after.Vectors.Edit(edit)
		}
	}
	for name, all := range after.Vectors {
		if !slices.ContainsFunc(all, func(attrs value.Attrs) bool { return len(attrs) > 0 }) && name != "CONTEXT" {
			delete(after.Vectors, name)
		}
	}
	return after
}
