package model

import (
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// KindBackupJob is the kind of BackupJob.
var KindBackupJob = core.DefineKind("backup_job",
	core.Traits{Identity: core.ByID, RefersTo: []core.Kind{"vm", "datastore"}})

// BackupJobs are those of a snapshot.
var BackupJobs = core.Objects[*BackupJob]{Kind: KindBackupJob}

// The fields of a backup job, beside KeyDatastore, SectionScheduled and those that have a server key.
const (
	SectionVMs  core.Section = "vms"
	KeyPriority core.Key     = "priority"
)

// OpSetPriority is the step for KeyPriority.
const OpSetPriority plan.Op = "set priority"

// BackupJob backs up some VMs at set times.
type BackupJob struct {
	Resource
	// VMs are in the order in which they are backed up. A name that is unknown or repeats has the id after a #.
	VMs       []core.Named
	Datastore core.Named
	Priority  int
	Schedules []Schedule
}

// VMIDs gives the ids of the VMs.
func (j *BackupJob) VMIDs() (ids []core.ID) {
	for _, vm := range j.VMs {
		ids = append(ids, vm.ID)
	}
	return ids
}

// Value implements core.Object.
func (j *BackupJob) Value(f core.Field) value.Value {
	switch {
	case f.Is(KeyDatastore):
		return value.Optional(j.Datastore.Name)
	case f.Is(KeyPriority):
		return value.Plain(strconv.Itoa(j.Priority))
	case f.Section == SectionVMs:
		return membership(j.VMIDs(), f.Of[0].StandIn().ID)
	case f.Section == SectionScheduled:
		return value.Membership(slices.ContainsFunc(j.Schedules, func(s Schedule) bool { return s.Key() == f.Key }))
	}
	return j.Resource.Value(f)
}

// FieldsIn implements core.Object.
func (j *BackupJob) FieldsIn(section core.Section) (fields []core.Field) {
	switch section {
	case SectionVMs:
		for _, vm := range j.VMs {
			fields = append(fields, core.Field{Section: section}.Member(core.Ref{Kind: KindVM, ID: vm.ID,
				Name: vm.Name}))
		}
	case SectionScheduled:
		for _, schedule := range j.Schedules {
			fields = append(fields, core.Field{Section: section, Key: schedule.Key()})
		}
	default:
		return j.Settings.FieldsIn(section)
	}
	return fields
}

// References implements core.HasReferences. The server drops a VM that is gone at the job's next run.
func (j *BackupJob) References() []core.Reference {
	return append(core.RefersByID(core.Field{Section: SectionVMs}, KindVM, core.Lists, j.VMIDs()...),
		core.RefersByID(core.Field{Key: KeyDatastore}, KindDatastore, core.Requires, j.Datastore.ID)...)
}
