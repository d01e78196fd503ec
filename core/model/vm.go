package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The fields of a VM's size and place.
const (
	KeyCPU    core.Key = "cpu"
	KeyVCPU   core.Key = "vcpu"
	KeyMemory core.Key = "memory"
	KeySize   core.Key = "size"
	KeyHost   core.Key = "host"

	SectionDisk core.Section = "disk"
)

// ExtraKeys are the single values that the server takes into a VM's own template when it creates the VM, beside the
// sizes that have attributes.
var ExtraKeys = []string{
	"VCPU_MAX", "MEMORY_MAX", "MEMORY_SLOTS", "MEMORY_RESIZE_MODE", "CPU_COST", "MEMORY_COST", "DISK_COST", "EMULATOR",
}

// BackupSection is the section that says how a VM is backed up.
const BackupSection = "BACKUP_CONFIG"

// BackupDefaults gives, for each key of BackupSection that a user can set, the value that means the same as none.
var BackupDefaults = value.Attrs{
	"MODE": "FULL", "INCREMENT_MODE": "CBT", "FS_FREEZE": "NONE", "KEEP_LAST": "0", "BACKUP_VOLATILE": "NO",
	"INTERACTIVE": "NO", "DISK_IDS": "",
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

// Lock is an object's lock.
type Lock struct {
	Level LockLevel
	Owner core.ID
}

// Blocks reports whether the lock refuses power actions and edits.
func (l Lock) Blocks() bool { return l.Level == LockUse || l.Level == LockManage }

// Placement is where a VM last was. Host and Cluster are NoID if it has never been anywhere.
type Placement struct {
	Host, Cluster core.ID
	HostName      string
	// Datastore is the system datastore.
	Datastore core.ID
	Driver    string
	Starts    int
	// Saved marks a VM that left its host by a stop: its next start restores its memory.
	Saved bool
	// Began is when it came there, or was last started.
	Began time.Time
	// EndedIn is the state into which the user EndedBy has taken it from there. It is empty if nobody has.
	EndedIn core.PowerState
	EndedBy core.ID
}

// Nowhere is the Placement of a VM that has never had a host.
var Nowhere = Placement{Host: core.NoID, Cluster: core.NoID, Datastore: core.NoID}

// VM is a virtual machine.
type VM struct {
	core.Named
	Ownership

	State       core.PowerState
	ServerState string
	Created     time.Time
	// Resting is the state that a transient VM returns to whatever the outcome, if there is one.
	Resting   core.PowerState
	Lock      Lock
	Placement Placement
	Error     string
	Refusal   core.Refusal

	CPU    value.CPU
	VCPU   int // 0 if not set, which gives the guest one
	Memory value.MB
	// HotCPU and HotMemory say whether the VM declares hot resize.
	HotCPU, HotMemory bool

	// Template holds the single values of the VM's template, Vectors its sections by their names there.
	Template value.Attrs
	Vectors  Sections
	Tags     value.Attrs
	// TagSections holds in full the tags that are more than one text.
	TagSections Sections
	// TagShapes holds the shape of each tag that is more than one text.
	TagShapes map[core.Key]value.Shape
	// Inputs are what its template asked for.
	Inputs map[core.Key]Input
	// Snapshots are those of the VM and of its disks.
	Snapshots     []VMSnapshot
	DiskSnapshots map[core.ID]DiskSnapshots
	// HasStaleState is so from the deletion of a snapshot while the VM is off, until its state next changes.
	// Meanwhile the server refuses to attach or detach a NIC, to grow a disk, and all work on the snapshots of a disk.
	HasStaleState bool
	// ScheduleCount is known of every VM, and Schedules only of one that was read by itself.
	ScheduleCount int
	Schedules     []Schedule
	// LastBackup is another after each backup. With incremental backups, the server takes no snapshot.
	LastBackup            string
	HasIncrementalBackups bool
	// BackupChain is the id of the image that its next incremental backup goes into, and BackupJob that of the job
	// which makes its backups. Each is empty if there is none.
	BackupChain, BackupJob string
	// Sealed lists the encrypted fields that were not decrypted. Their texts are left empty.
	Sealed []core.Field
}

// IsSecretKey implements core.HasSecretKeys: it goes by the inputs that the template asked for as passwords.
func (vm *VM) IsSecretKey(key core.Key) bool { return vm.Inputs[key].Type == InputPassword }

// Original implements core.Copy.
func (vm *VM) Original() (core.Kind, core.ID) {
	if id, err := strconv.Atoi(vm.Template["TEMPLATE_ID"]); err == nil {
		return KindTemplate, core.ID(id)
	}
	return KindTemplate, core.NoID
}

// Clone gives a VM whose tags and sections can be changed.
func (vm *VM) Clone() *VM {
	copied := *vm
	copied.Tags = maps.Clone(vm.Tags)
	copied.Vectors = cloneVectors(vm.Vectors)
	return &copied
}

// Section gives a section's keys, or nil if the VM lacks it.
func (vm *VM) Section(section core.Section) value.Attrs {
	if section == core.SectionTags {
		return vm.Tags
	}
	if section != core.SectionExtra {
		return vm.Vector(section.ServerName())
	}
	extra := value.Attrs{}
	for _, key := range ExtraKeys {
		if text := vm.Template[key]; text != "" {
			extra[key] = text
		}
	}
	return extra
}

// Vector gives the first section of that name in the template, or nil.
func (vm *VM) Vector(name string) value.Attrs {
	if all := vm.Vectors[name]; len(all) > 0 {
		return all[0]
	}
	return nil
}

// VectorWith gives the first section of that name in which key holds text, or nil.
func (vm *VM) VectorWith(name, key, text string) value.Attrs {
	for _, vector := range vm.Vectors[name] {
		if vector[key] == text {
			return vector
		}
	}
	return nil
}

// Host gives the name of the host on which the VM has its place, if it has one now.
func (vm *VM) Host() string {
	if slices.Contains([]core.PowerState{Stopped, Undeployed, Hold, Pending, Done}, vm.State) {
		return ""
	}
	return vm.Placement.HostName
}

// AddressesOf gives a NIC's IP addresses.
func AddressesOf(nic value.Attrs) []string {
	return slices.DeleteFunc([]string{nic["IP"], nic["IP6"], nic["IP6_GLOBAL"], nic["IP6_ULA"]},
		func(address string) bool { return address == "" })
}

// leasedAddresses leaves out a NIC without a network: the server stores whatever address such a one is given.
func (vm *VM) leasedAddresses() (addresses []string) {
	for _, nic := range vm.Vectors["NIC"] {
		if nic["NETWORK_ID"] != "" && nic["AR_ID"] != "" {
			addresses = append(addresses, AddressesOf(nic)...)
		}
	}
	return addresses
}

// Disk gives the disk of that id, or nil.
func (vm *VM) Disk(id core.ID) value.Attrs { return vm.VectorWith("DISK", "DISK_ID", id.String()) }

// Value implements core.Object.
func (vm *VM) Value(f core.Field) value.Value {
	if value, known := vm.lifeValue(f.Key); known && f.Section == "" {
		return value
	}
	switch {
	case f.Is(core.KeyState):
		return vm.State.Value()
	case f.Is(core.KeyLock), f.Is(core.KeyLocked) && vm.Lock.Blocks():
		return value.Optional(string(vm.Lock.Level))
	case f.Is(plan.LeasesField.Key):
		return value.Optional(strings.Join(vm.leasedAddresses(), " "))
	case f.Section == plan.SectionExec:
		return vm.Vector(f.Section.ServerName()).Value(string(f.Key))
	case f.Is(KeyHost):
		return value.Optional(vm.Host())
	case f.Is(KeyCPU):
		return vm.CPU.Value()
	case f.Is(KeyVCPU) && vm.VCPU > 0:
		return value.Plain(strconv.Itoa(vm.VCPU))
	case f.Is(KeyMemory):
		return vm.Memory.Value()
	case slices.Contains(DeviceSections, f.Section):
		return vm.deviceValue(f)
	case f.Section == SectionSnapshot, f.Section == SectionDiskSnapshot:
		return vm.snapshotValue(f)
	case f.Section == SectionScheduled:
		return value.Membership(len(vm.SchedulesLike(f.Key)) > 0)
	case f.Section == SectionInVMGroup:
		member := vm.Vector("VMGROUP")
		return value.Membership(member["VMGROUP_ID"] == f.Of[0].ID.String() && member["ROLE"] == string(f.Key))
	case slices.ContainsFunc(vm.Sealed, func(s core.Field) bool {
		return s.Section == f.Section && strings.EqualFold(string(s.Key), string(f.Key))
	}):
		return value.Sealed()
	case f.Section == core.SectionOther:
		return cmp.Or(vm.Vectors.Value(f), vm.TagSections.Value(f))
	case slices.Contains(HardwareSections, f.Section):
		return value.Optional(vm.Section(f.Section)[f.Key.ServerName()])
	case f.Section == core.SectionTags:
		return vm.Tags.Value(f.Key.ServerName()).Shaped(vm.TagShapes[f.Key])
	}
	return vm.Section(f.Section).Value(f.Key.ServerName())
}

// FieldsIn implements core.Object.
func (vm *VM) FieldsIn(section core.Section) (fields []core.Field) {
	switch {
	case section == core.SectionTags:
		return tagFields(vm.Tags, vm.TagShapes)
	case section == core.SectionOther:
		return append(vm.TagSections.Fields(nil), vm.Vectors.Fields(isShownElsewhere)...)
	case section != SectionDisk:
		return keyFields(section, vm.Section(section))
	}
	for _, disk := range vm.Devices(SectionDisk) {
		fields = append(fields, DiskSize(disk.ID()))
	}
	return fields
}

// FilledFieldsIn implements core.HasEmptyTexts. The server adds some twenty empty keys to the context for each NIC.
func (vm *VM) FilledFieldsIn(section core.Section) (fields []core.Field) {
	if section != core.SectionContext {
		return vm.FieldsIn(section)
	}
	for key, text := range vm.Section(section) {
		if text != "" {
			fields = append(fields, core.Field{Section: section, Key: core.Key(key)})
		}
	}
	return fields
}

// Lacks implements core.Partial. Only a security group tells whether its rules have reached a VM that runs.
func (vm *VM) Lacks(f core.Field) bool {
	return f.Section == SectionScheduled && len(vm.Schedules) < vm.ScheduleCount ||
		f.Key == KeySecurityGroups && vm.State == Running
}

// Status implements core.Object.
func (vm *VM) Status() core.Status {
	status := core.Status{
		State:    vm.ServerState,
		Error:    vm.Error,
		Starts:   vm.Placement.Starts,
		Refusal:  vm.Refusal,
		Power:    vm.State,
		Host:     vm.Host(),
		Driver:   vm.Placement.Driver,
		IsSealed: len(vm.Sealed) > 0,
	}
	switch vm.State {
	case Transient:
		status.Phase = core.Busy
		status.Work = workIn(vm.ServerState)
	case Pending:
		status.Phase = core.Queued
	case Failed, Unknown, Done:
		status.Phase = core.Broken
	}
	return status
}

// isShownElsewhere reports whether a section of a VM's own template has another field, or only records work.
func isShownElsewhere(name string, place int) bool {
	return isDeviceOrMap(name, place) || name == plan.SectionExec.ServerName() ||
		slices.Contains([]string{"SNAPSHOT", "SCHED_ACTION", "RESIZE"}, name)
}
