package core

import (
	"slices"
	"strconv"
	"strings"
)

// VMState is where a VM stands, in the words of spec files.
type VMState string

// The states that can be asked for.
const (
	Running    VMState = "running"
	Poweroff   VMState = "poweroff"
	Suspended  VMState = "suspended"
	Stopped    VMState = "stopped"
	Undeployed VMState = "undeployed"
	Hold       VMState = "hold"
)

// DesiredStates lists the states above.
var DesiredStates = []VMState{Running, Poweroff, Suspended, Stopped, Undeployed, Hold}

// The states that can only be found.
const (
	Pending   VMState = "pending"
	Transient VMState = "transient"
	Failed    VMState = "failed"
	Unknown   VMState = "unknown"
	Done      VMState = "done"
)

// Value gives the state as a field holds it.
func (s VMState) Value() Value { return Plain(string(s)) }

// HoldsMemory reports whether a guest in this state has memory, live or saved, to lose.
func (s VMState) HoldsMemory() bool { return s == Running || s == Suspended || s == Stopped }

// HoldsHost reports whether a VM in this state takes up room on a host.
func (s VMState) HoldsHost() bool { return s == Running || s == Poweroff || s == Suspended }

// CountsAsRunning reports whether the RUNNING quotas count a VM in this state.
func (s VMState) CountsAsRunning() bool {
	return !slices.Contains([]VMState{Poweroff, Suspended, Stopped, Undeployed, Done}, s)
}

// LockLevel says which calls a lock refuses.
type LockLevel string

// The levels. LockAdmin lets power actions and edits through, but not the scheduler.
const (
	Unlocked   LockLevel = ""
	LockUse    LockLevel = "use"
	LockManage LockLevel = "manage"
	LockAdmin  LockLevel = "admin"
)

// Lock is a VM's lock.
type Lock struct {
	Level LockLevel
	Owner ID
}

// Blocks reports whether the lock refuses power actions and edits.
func (l Lock) Blocks() bool { return l.Level == LockUse || l.Level == LockManage }

// Placement is where a VM last was. Host and Cluster are NoID if it has never been anywhere.
type Placement struct {
	Host, Cluster ID
	HostName      string
	// Datastore is the system datastore.
	Datastore ID
	Driver    string
	Starts    int
	// Saved marks a VM that left its host by a stop: its next start restores its memory.
	Saved bool
}

// VM is a virtual machine.
type VM struct {
	Named
	Owner, Group Named
	// Which of owner, group and others have the MANAGE permission.
	OwnerManages, GroupManages, OthersManage bool

	State       VMState
	ServerState string
	// Resting is the state that a transient VM returns to whatever the outcome, if there is one.
	Resting   VMState
	Lock      Lock
	Placement Placement
	Error     string
	Refusal   Refusal

	CPU    CPU
	VCPU   int // 0 if not set, which gives the guest one
	Memory MB
	// HotCPU and HotMemory say whether the VM declares hot resize.
	HotCPU, HotMemory bool

	// Template holds the single values of the VM's template, Vectors its sections by their names there.
	Template Attrs
	Vectors  map[string][]Attrs
	Tags     Attrs
	// Inputs are what its template asked for.
	Inputs map[Key]Input
	// Snapshots names those of the VM and of its disks.
	Snapshots []string
	// Sealed lists the encrypted fields that were not decrypted. Their texts are left empty.
	Sealed []Field
}

// Detail tells the VM from others of its name.
func (vm *VM) Detail() string { return DetailOf(vm.Owner.Name) }

// DetailOf is Detail for a VM of that owner.
func DetailOf(owner string) string { return "owner " + owner }

// Section gives a section's keys, or nil if the VM lacks it.
func (vm *VM) Section(section Section) Attrs {
	if section == SectionTags {
		return vm.Tags
	}
	return vm.Vector(section.ServerName())
}

// Vector gives the first section of that name in the template, or nil.
func (vm *VM) Vector(name string) Attrs {
	if all := vm.Vectors[name]; len(all) > 0 {
		return all[0]
	}
	return nil
}

// VectorWith gives the first section of that name in which key holds text, or nil.
func (vm *VM) VectorWith(name, key, text string) Attrs {
	for _, vector := range vm.Vectors[name] {
		if vector[key] == text {
			return vector
		}
	}
	return nil
}

// Host gives the name of the host on which the VM has its place, if it has one now.
func (vm *VM) Host() string {
	if slices.Contains([]VMState{Stopped, Undeployed, Hold, Pending, Done}, vm.State) {
		return ""
	}
	return vm.Placement.HostName
}

// AddressesOf gives a NIC's IP addresses.
func AddressesOf(nic Attrs) []string {
	return slices.DeleteFunc([]string{nic["IP"], nic["IP6"], nic["IP6_GLOBAL"], nic["IP6_ULA"]}, func(address string) bool { return address == "" })
}

// Disk gives the disk of that id, or nil.
func (vm *VM) Disk(id ID) Attrs { return vm.VectorWith("DISK", "DISK_ID", id.String()) }

// Value implements Object.
func (vm *VM) Value(f Field) Value {
	if value, known := vm.lifeValue(f.Key); known && f.Section == "" {
		return value
	}
	switch {
	case f.Is(KeyState):
		return vm.State.Value()
	case f.Is(KeyLock) && vm.Lock.Blocks():
		return Plain(string(vm.Lock.Level))
	case f.Is(KeyHost):
		return Optional(vm.Host())
	case f.Is(KeyCPU):
		return vm.CPU.Value()
	case f.Is(KeyVCPU) && vm.VCPU > 0:
		return Plain(strconv.Itoa(vm.VCPU))
	case f.Is(KeyMemory):
		return vm.Memory.Value()
	case f.Section == SectionDisk:
		return vm.Disk(f.Of[0].ID).Value(f.Key.ServerName())
	case slices.ContainsFunc(vm.Sealed, func(s Field) bool {
		return s.Section == f.Section && strings.EqualFold(string(s.Key), string(f.Key))
	}):
		return Sealed()
	case slices.Contains(HardwareSections, f.Section):
		return Optional(vm.Section(f.Section)[f.Key.ServerName()])
	}
	return vm.Section(f.Section).Value(f.Key.ServerName())
}

// Status implements Object.
func (vm *VM) Status() Status {
	status := Status{State: vm.ServerState, Error: vm.Error, Starts: vm.Placement.Starts, Refusal: vm.Refusal}
	switch vm.State {
	case Transient:
		status.Phase = Busy
	case Pending:
		status.Phase = Queued
	case Failed, Unknown, Done:
		status.Phase = Broken
	}
	return status
}
