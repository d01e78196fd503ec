// Package backupjob holds the table and the rules of backup jobs.
package backupjob

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/kinds/vm"
	"oneplan/core/model"
	"oneplan/core/plan"
)

const (
	keyKeepLast      core.Key = "keep_last"
	keyIncrementMode core.Key = "increment_mode"
	// usualPriority is a new job's. It takes an admin to give one that is not below it.
	usualPriority   = 50
	highestPriority = 99
)

func word(name core.Key, doc string, choices kind.Scalar) kind.Field {
	field := kind.Setting(name, name.ServerName(), choices, doc)
	field.Key.IsUpperCase = true
	return field
}

// BackupJob is the table of backup jobs.
var BackupJob = &kind.Def{
	Kind: model.KindBackupJob,
	Doc:  "Backs up some VMs at set times. With a datastore, it is created if it is missing.",
	Fields: []kind.Field{
		kind.Renamable, kind.Delete, kind.ID, kind.RenamedFrom, kind.NewName,
		{
			Name:  string(model.KeyDatastore),
			Type:  kind.OrNull(kind.NameOrIDOf(model.KindDatastore)),
			Write: kind.Ops(plan.OpCreate, plan.OpUpdate),
			Doc:   "Where the backups go.",
		},
		keepLast(),
		word("mode", "Whether each backup is whole.", kind.OneOf("full", "increment")),
		word(keyIncrementMode, "How an incremental backup finds what has changed.",
			kind.OrNull(kind.OneOf("cbt", "snapshot"))),
		word("fs_freeze", "How the guest's file systems are kept still.", kind.OneOf("none", "agent", "suspend")),
		word("execution", "Whether its VMs are backed up one after the other.", kind.OneOf("sequential", "parallel")),
		tags(),
		{
			Name:  string(model.SectionVMs),
			Type:  kind.Members{Kind: model.KindVM},
			Write: kind.Ops(plan.OpAddMember, plan.OpRemoveMember),
			Label: "VM",
			Doc:   "Those that it backs up. A VM can be in only one job.",
		},
		{
			Name:  string(model.KeyPriority),
			Type:  kind.Whole(0),
			Write: kind.Ops(model.OpSetPriority),
			Doc:   "Jobs with a higher one go first. It is at most 99, and the default is 50.",
		},
		scheduleBlock, scheduled,
		account.Owner, account.OwningGroup, account.Permissions, account.Lock,
	},
	CarriesMark: kind.AnyCreation,
	NotPortable: "Backup jobs are left out, because their VMs are.",
	Deletion: &kind.Deletion{
		Check:  account.CheckRightToDelete,
		Loses:  kind.Always("its settings and its schedule; the backups stay"),
		Before: account.UnlockForDeletion,
	},
	List: &kind.List{
		Name:     "Backup jobs",
		Example:  "owner:alice",
		Reads:    []core.Kind{model.KindUser, model.KindGroup, model.KindDatastore},
		Facets:   []string{"owner"},
		Creation: kind.CreationForm{Attributes: []string{"datastore", "vms.add", "keep_last"}},
		Details: func(l kind.Listed) []kind.FactGroup {
			return []kind.FactGroup{
				{Heading: "Backup job", Facts: l.Facts()},
				{Heading: "Schedule", Facts: vm.ScheduleFacts(l, jobOf(l.Object).Schedules)},
			}
		},
		Columns: account.Columns(
			kind.FieldColumn("DATASTORE", model.KeyDatastore, 3),
			kind.CountColumn("VMS", model.SectionVMs, 0),
			kind.FieldColumn("KEEPS", keyKeepLast, 4),
		),
		Forms: []kind.EditForm{{
			Name:    "settings",
			Key:     "e",
			Heading: "Settings",
			Stages:  "its VMs and its settings",
			Fields:  strings.Fields("vms datastore keep_last mode fs_freeze execution priority"),
		}, account.AccessForm(account.Lock.Name)},
	},
	Watch: kind.Watch{
		// The server sets it when the mode becomes increment.
		ComesWith: func(edit plan.Edit, step plan.Step) bool {
			return edit.Field.Is(keyIncrementMode) && !step.Edit("mode").After.IsAbsent()
		},
	},
	Rules: kind.Rules{
		Create:       create,
		Update:       update,
		Check:        check,
		Foresee:      foresee,
		ExportsParts: exportSchedules,
		Affects:      affectedVMs,
		PartsLeftOut: schedulesLeftOut,
	},
}

func tags() kind.Field {
	field := kind.Tags(map[core.Key]core.Message{
		"BACKUP_VMS":   kind.UseAttribute(string(model.SectionVMs)),
		"DATASTORE_ID": kind.UseAttribute(string(model.KeyDatastore)),
		"PRIORITY":     kind.UseAttribute(string(model.KeyPriority)),
		"SCHED_ACTION": kind.UseAttribute(scheduleBlock.Name),
		"NAME":         kind.UseAttribute(kind.NewName.Name),
		"ERROR":        core.DefineText("backup-job.error-tag", "Choose another key: the server writes there."),
	})
	field.Write = kind.Ops(plan.OpCreate, plan.OpUpdate)
	return field
}

func jobOf(object core.Object) *model.BackupJob { return object.(*model.BackupJob) }

func blank(p *kind.Planning) *model.BackupJob {
	return &model.BackupJob{
		Resource:  account.NewResource(p, model.KindBackupJob),
		Datastore: core.Unresolved(""),
		Priority:  usualPriority,
	}
}

func foresee(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	after := *blank(p)
	if now != nil {
		after = *jobOf(now)
	}
	after.Resource = after.After(change)
	vms := model.MembersAfter(after.VMIDs(), model.SectionVMs, change)
	after.VMs = nil
	for _, id := range vms {
		after.VMs = append(after.VMs, core.Named{ID: id})
	}
	for _, edit := range change.Net() {
		if edit.Field.Is(model.KeyDatastore) {
			after.Datastore = edit.Names.StandIn()
		}
	}
	return &after
}

func create(s *kind.Subject) core.Object {
	if !s.Want.Get(model.KeyDatastore).Given {
		s.Block(s.Origin, s.Missing(s.Ref.Kind, s.Ref.Name, msgHowToCreate.With()))
		return nil
	}
	s.SetObject(blank(s.Planning))
	account.CreateOwned(s, append(s.Diff(string(model.KeyDatastore)), s.CreationEdits()...)...)
	return foresee(s.Planning, nil, plan.Change{Object: s.Ref, Steps: s.Steps})
}

func update(s *kind.Subject) {
	account.UpdateOwnedBy(s, func() {
		account.WriteOwn(s)
		writeSchedules(s)
	})
}

func check(s *kind.Subject) {
	for _, edit := range (plan.Change{Steps: s.Steps}).Net() {
		origin := s.Want.Value(edit.Field).Origin
		before := core.ParseNumber(edit.Before.Reveal())
		after := core.ParseNumber(edit.After.Reveal())
		switch field := edit.Field; {
		case field.Is(model.KeyDatastore) && edit.After.IsAbsent():
			s.Block(origin, msgNeedsDatastore.With())
		case field.Is(model.KeyDatastore):
			checkDatastore(s, *edit.Names, origin)
		case field.Is(model.KeyPriority) && after > highestPriority:
			s.Block(origin, msgPriorityTooHigh.With(highestPriority))
		case field.Is(model.KeyPriority) && after >= usualPriority:
			s.WarnUnlessAdmin()
		case field.Is(keyIncrementMode) && edit.After.IsAbsent() && isIncremental(s):
			s.Block(origin, msgNeedsIncrementMode.With())
		case field.Is(keyKeepLast) && after > 0 && (before == 0 || after < before):
			s.Warn(origin, msgKeepsFewer.With(edit.After))
			askToKeepFewer(s, edit)
		case field.Section == model.SectionVMs && !edit.After.IsAbsent():
			checkIsInNoOtherJob(s, field.Of[0])
		}
	}
}

func keepLast() kind.Field {
	line := kind.Setting(keyKeepLast, "KEEP_LAST", kind.Whole(0), "How many backups of each VM stay. 0 keeps all.")
	line.Write = append(line.Write, model.OpKeepFewerBackups)
	return line
}

// askToKeepFewer gives an edit of a job that exists a step of its own, which needs the consent that a deletion does.
func askToKeepFewer(s *kind.Subject, edit plan.Edit) {
	if s.IsNew() {
		return
	}
	for i := range s.Steps {
		s.Steps[i].Sets = slices.DeleteFunc(s.Steps[i].Sets, func(e plan.Edit) bool { return e.Field.Is(keyKeepLast) })
	}
	s.Steps = slices.DeleteFunc(s.Steps, func(step plan.Step) bool { return len(step.Sets) == 0 })
	// A new lock has to come last, or it would refuse the step.
	var locks []plan.Step
	if last := len(s.Steps) - 1; last >= 0 && !s.Steps[last].Edit(core.KeyLock).After.IsAbsent() {
		locks = []plan.Step{s.Steps[last]}
		s.Steps = s.Steps[:last]
	}
	s.Store(model.OpKeepFewerBackups, edit)
	s.Steps = append(s.Steps, locks...)
}

func isIncremental(s *kind.Subject) bool {
	mode := core.Field{Key: "mode"}
	return s.Want.Value(mode).Or(s.Object.Value(mode)).Reveal() == "increment"
}

// checkDatastore requires one for backups. The server finds out only when the job runs.
func checkDatastore(s *kind.Subject, named core.Ref, origin core.Origin) {
	datastore, status := kind.Foreseen(s.Planning, model.Datastores, named.StandIn().ID)
	if status == core.Seen && datastore.Type != model.HoldsBackups {
		s.Block(origin, msgNoBackupDatastore.With(named.Name))
	}
}

// checkIsInNoHiddenJob asks the VM itself, because a plain user does not see the jobs of others.
func checkIsInNoHiddenJob(s *kind.Subject, ref core.Ref) {
	if ref.ID == core.NoID || s.Site.Caller.IsAdmin() || !s.HasAll(model.KindBackupJob) {
		return
	}
	object, status := s.Current(model.KindVM, ref.ID)
	if status != core.Seen || object.(*model.VM).BackupJob == "" {
		return
	}
	job := object.(*model.VM).BackupJob
	if _, status := model.BackupJobs.Get(s.Cloud, core.ID(core.ParseNumber(job))); status != core.Seen {
		s.Block(s.Origin, msgInHiddenJob.With(ref.Name, job))
	}
}

// checkIsInNoOtherJob has the subject follow the change that takes a VM out of another job, and blocks if none does.
func checkIsInNoOtherJob(s *kind.Subject, vm core.Ref) {
	checkIsInNoHiddenJob(s, vm)
	for _, other := range kind.AllForeseen(s.Planning, model.BackupJobs) {
		if other.ID != s.Ref.ID && slices.Contains(other.VMIDs(), vm.StandIn().ID) {
			s.Block(s.Origin, msgInOtherJob.With(vm.Name, other.Name))
		}
	}
	for _, other := range model.BackupJobs.All(s.Cloud) {
		if slices.Contains(other.VMIDs(), vm.ID) {
			s.After = append(s.After, s.Planned(s.Site.RefTo(model.KindBackupJob, other.Named)).Last)
		}
	}
}

var (
	msgHowToCreate       = core.DefineMessage("backup-job.how-to-create", "To create it, give its datastore.")
	msgNoBackupDatastore = core.DefineFinding(core.CodeInvalidValue, "backup-job.no-backup-datastore",
		"the datastore %s is not for backups.", `Name one that has type = "backup".`)
	msgNeedsIncrementMode = core.DefineFinding(core.CodeInvalidValue, "backup-job.needs-increment-mode",
		"an incremental job always has an increment_mode.", `Give "cbt" or "snapshot", or leave it out.`)
	msgPriorityTooHigh = core.DefineFinding(core.CodeInvalidValue, "backup-job.priority-too-high",
		"no priority is above %s.", "Give a lower one.")
	msgKeepsFewer = core.DefineFinding(core.CodeSideEffect, "backup-job.keeps-fewer",
		"each run of the job deletes all backups of its VMs but the last %s.", "")
	msgInHiddenJob = core.DefineFinding(core.CodeInUse, "backup-job.in-hidden-job",
		"the VM %s is in the backup job with the id %s, and can be in only one.",
		"Ask the owner of that job to take it out.")
	msgInOtherJob = core.DefineFinding(core.CodeInUse, "backup-job.in-other-job",
		"the VM %s is in the backup job %s, and can be in only one.",
		"Take it out of that one first, in a block that comes before this one.")
)

var msgNeedsDatastore = core.DefineFinding(core.CodeInvalidValue, "backupjob.needs-datastore",
	"without a datastore, the job would make no backups.", "Give its datastore, or delete the job.")
