package model

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The sections of a VM's snapshots. The field of a disk's has that disk before the snapshot.
const (
	SectionSnapshot     core.Section = "snapshot"
	SectionDiskSnapshot core.Section = "disk_snapshot"
)

// The values of a snapshot beside its name, and the field of a VM or a disk that says which id the next one gets.
const (
	KeyTaken        core.Key = "taken"
	KeyNextSnapshot core.Key = "next_snapshot_id"
)

// VMSnapshot is a snapshot of a whole VM with its memory, or of one disk.
type VMSnapshot struct {
	core.Named
	// Disk is core.NoID for one of the whole VM.
	Disk  core.ID
	Taken time.Time
	// These are for one of a disk. IsActive marks the one that the disk was last at.
	IsActive bool
	Parent   core.ID
	Children []core.ID
}

// DiskSnapshots is what the server keeps about all the snapshots of one disk.
type DiskSnapshots struct {
	NextID core.ID
	// Orphans is the datastore's rule on deleting a snapshot that others build on, in the server's word.
	Orphans string
}

// Field gives the field that stands for the snapshot.
func (s VMSnapshot) Field() core.Field {
	own := partRef(KindSnapshot, s.ID)
	if s.Disk == core.NoID {
		return core.Field{Section: SectionSnapshot, Of: []core.Ref{own}}
	}
	return core.Field{Section: SectionDiskSnapshot, Of: []core.Ref{partRef(KindDisk, s.Disk), own}}
}

func (s VMSnapshot) String() string {
	if s.Disk == core.NoID {
		return s.Name
	}
	return s.Name + " of disk " + s.Disk.String()
}

// Value gives one of the snapshot's values or, without a key, that it is there.
func (s VMSnapshot) Value(key core.Key) value.Value {
	switch key {
	case core.KeyName:
		return value.Optional(s.Name)
	case KeyTaken:
		return value.Plain(s.Taken.UTC().Format(time.DateTime + " MST"))
	}
	return value.Membership(key == "")
}

// SnapshotsOf gives the snapshots of a disk or, for core.NoID, those of the whole VM.
func (vm *VM) SnapshotsOf(disk core.ID) []VMSnapshot {
	return slices.DeleteFunc(slices.Clone(vm.Snapshots), func(s VMSnapshot) bool { return s.Disk != disk })
}

// NextSnapshot gives the id that the next of SnapshotsOf gets.
func (vm *VM) NextSnapshot(disk core.ID) core.ID {
	next := vm.DiskSnapshots[disk].NextID
	for _, snapshot := range vm.SnapshotsOf(disk) {
		next = max(next, snapshot.ID+1)
	}
	return next
}

// RevertedTo gives the snapshot that a revert goes back to, which is the one whose name the step relies on.
func RevertedTo(step plan.Step) (VMSnapshot, bool) {
	for _, condition := range step.Expects {
		if len(condition.Field.Of) == 0 || condition.Field.Key != core.KeyName {
			continue
		}
		snapshot := SnapshotAt(condition.Field)
		snapshot.Name = condition.Value.Reveal()
		return snapshot, condition.Field.IsIn(snapshot.Field())
	}
	return VMSnapshot{}, false
}

// SnapshotAt gives the id and the disk of the snapshot that a field is about.
func SnapshotAt(field core.Field) VMSnapshot {
	snapshot := VMSnapshot{Named: core.Named{ID: field.Of[len(field.Of)-1].ID}, Disk: core.NoID}
	if field.Section == SectionDiskSnapshot {
		snapshot.Disk = field.Of[0].ID
	}
	return snapshot
}

func (vm *VM) snapshotValue(f core.Field) value.Value {
	for _, snapshot := range vm.Snapshots {
		if f.IsIn(snapshot.Field()) {
			return snapshot.Value(f.Key)
		}
	}
	return value.Value{}
}
