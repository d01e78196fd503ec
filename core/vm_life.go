package core

import (
	"cmp"
	"fmt"
	"strings"
)

// The fields of a VM that its creation, its handing over and its deletion are about.
const (
	KeyTemplate  Key = "template"
	KeyOwner     Key = "owner"
	KeyGroup     Key = "group"
	KeyDisks     Key = "disks"
	KeyNetworks  Key = "networks"
	KeySnapshots Key = "snapshots"
)

// LostWithVM are the fields that the deletion of a VM shows and relies on.
var LostWithVM = []Key{KeyOwner, KeyDisks, KeySnapshots, KeyNetworks}

// MarkField is the tag by which a new VM is found again when the reply to its creation is lost.
var MarkField = Field{Section: SectionTags, Key: "ONEPLAN_STEP"}

// MarkOf gives the mark of a VM that a plan creates.
func MarkOf(plan PlanID, vm Ref) string { return fmt.Sprintf("%s/%d/%s", plan, vm.CreatedBy, vm.Owner) }

// Mark gives the mark that the VM was created with, if it has one.
func (vm *VM) Mark() string { return vm.Tags[string(MarkField.Key)] }

// IsWaitingFor reports whether the VM was created for that owner, has never run, and is not hers.
func (vm *VM) IsWaitingFor(owner string) bool {
	return vm.Owner.Name != owner && vm.Placement.Starts == 0 && strings.HasSuffix(vm.Mark(), "/"+owner)
}

// OpenCreations are the objects that a run may have created, and has not finished with: VMs by their marks, others by Ref.Key.
type OpenCreations map[string]bool

// Add takes in those of a run.
func (o OpenCreations) Add(run *Run) {
	for _, change := range run.Plan.Changes {
		if change.Creates() && run.WasSent(change.Steps[0]) && !run.Outcome(change).Status.IsGood() {
			o[change.Object.Key()], o[MarkOf(run.Plan.ID, change.Object)] = true, true
		}
	}
}

// IsToBeHandedTo reports whether a VM's creation for that owner has stopped short of handing it over.
func (s *Snapshot) IsToBeHandedTo(vm *VM, owner string) bool {
	return vm.IsWaitingFor(owner) && (vm.Owner.ID == s.Site.Caller.ID || s.OpenCreations[vm.Mark()])
}

func (vm *VM) listed(vector string, describe func(Attrs) string) Value {
	var items []string
	for _, attrs := range vm.Vectors[vector] {
		items = append(items, describe(attrs))
	}
	return Optional(strings.Join(items, "; "))
}

func describeDisk(disk Attrs) string {
	text := cmp.Or(disk["IMAGE"], "volatile") + ", " + UnitMB.Show(disk.Value("SIZE"))
	if disk.IsYes("PERSISTENT") {
		text += " (persistent: its image stays)"
	}
	return text
}

func describeNIC(nic Attrs) string {
	return strings.Join(append([]string{cmp.Or(nic["NETWORK"], "network "+cmp.Or(nic["NETWORK_ID"], "of the scheduler's choice"))}, AddressesOf(nic)...), " ")
}

// lifeValue gives the fields above; it is false for any other.
func (vm *VM) lifeValue(key Key) (Value, bool) {
	switch key {
	case KeyName:
		return Optional(vm.Name), true
	case KeyTemplate:
		// A VM has only its template's id.
		return Sealed(), true
	case KeyOwner:
		return Optional(vm.Owner.Name), true
	case KeyGroup:
		return Optional(vm.Group.Name), true
	case KeyDisks:
		return vm.listed("DISK", describeDisk), true
	case KeyNetworks:
		return vm.listed("NIC", describeNIC), true
	case KeySnapshots:
		return Optional(strings.Join(vm.Snapshots, "; ")), true
	}
	return Value{}, false
}
