package one

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

var backupJobs = tagged[*model.BackupJob]{model.KindBackupJob, "backupjob", "BACKUPJOB", decodeBackupJob}

func init() {
	kinds[model.KindBackupJob] = calls{
		name:           backupJobs.name,
		write:          writeBackupJob,
		writesSections: true,
		list:           listBackupJobs,
		read: func(ctx context.Context, z zone, id core.ID, fields []core.Field) (core.Identified, error) {
			job, err := readBackupJob(ctx, z, id)
			if err != nil {
				return nil, err
			}
			return job, nameInBackupJobs(ctx, z, fields == nil, job)
		},
	}
}

func decodeBackupJob(n *node, settings model.Settings) *model.BackupJob {
	job := &model.BackupJob{
		Resource:  n.resource(settings),
		Datastore: core.Named{ID: n.id("TEMPLATE", "DATASTORE_ID")},
		Priority:  int(n.number("PRIORITY")),
	}
	for _, id := range model.IDsIn(settings.Tags["BACKUP_VMS"]) {
		job.VMs = append(job.VMs, core.Named{ID: id, Name: "#" + id.String()})
	}
	for action := range n.at("TEMPLATE").children("SCHED_ACTION") {
		job.Schedules = append(job.Schedules, decodeSchedule(action))
	}
	for _, key := range []string{"BACKUP_VMS", "DATASTORE_ID", "SCHED_ACTION"} {
		job.Forget(key)
	}
	return job
}

func readBackupJob(ctx context.Context, z zone, id core.ID) (*model.BackupJob, error) {
	job, err := backupJobs.read(ctx, z, id)
	if err == nil {
		z.turnToUTC(job.Schedules)
	}
	return job, err
}

// listBackupJobs reads each job by itself too, because a pool has only the ids of their schedules.
func listBackupJobs(ctx context.Context, z zone) ([]core.Identified, error) {
	jobs, err := backupJobs.list(ctx, z)
	if err != nil {
		return nil, err
	}
	group, reading := panics.NewGroup(ctx, z.settings.MaxCalls)
	for _, job := range jobs {
		group.Go(func() error {
			whole, err := readBackupJob(reading, z, job.ID)
			if err == nil {
				job.Schedules = whole.Schedules
			}
			if errors.Is(err, core.ErrAbsent) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil || len(jobs) == 0 {
		return nil, err
	}
	return identified(jobs, nameInBackupJobs(ctx, z, true, jobs...))
}

// nameInBackupJobs looks up the names of the jobs' datastores and, if asked to, of their VMs.
func nameInBackupJobs(ctx context.Context, z zone, withVMs bool, jobs ...*model.BackupJob) error {
	var stores, vms core.Pool
	err := z.each(ctx, func(n *node) { stores.Put(n.named()) }, "one.datastorepool.info")
	if err == nil && withVMs {
		err = z.each(ctx, func(n *node) { vms.Put(n.named()) }, "one.vmpool.info", allVisible, noBound, noBound,
			notDone)
	}
	for _, job := range jobs {
		if job.Datastore.ID != core.NoID {
			job.Datastore.Name = stores.NameOf(job.Datastore.ID)
		}
		for i, vm := range job.VMs {
			job.VMs[i].Name = vms.NameOf(vm.ID)
		}
	}
	return err
}

func writeBackupJob(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	switch first := step.Sets[0]; step.Op {
	case plan.OpCreate:
		return z.write(ctx, "one.backupjob.allocate", backupJobTemplate(step.Sets))
	case plan.OpUpdate, model.OpKeepFewerBackups:
		return updateBackupJob(ctx, z, id, step.Sets)
	case model.OpSetPriority:
		return z.write(ctx, "one.backupjob.priority", id, int(core.ParseNumber(first.After.Reveal())))
	case model.OpSchedule:
		return z.addSchedule(ctx, "one.backupjob.schedadd", id, first.Field.Key)
	case plan.OpAddMember, plan.OpRemoveMember, model.OpUnschedule:
		return rewriteBackupJob(ctx, z, target.ID, step)
	}
	return core.NoID, errUsual
}

func backupJobTemplate(edits []plan.Edit) string {
	var t template
	for _, edit := range edits {
		if edit.Field.Is(model.KeyDatastore) {
			t.value("DATASTORE_ID", edit.Names.ID.String())
		} else {
			t.merge(model.KindBackupJob, []plan.Edit{edit})
		}
	}
	return t.String()
}

// updateBackupJob replaces the whole template, because the server removes no key of a job in a merge.
func updateBackupJob(ctx context.Context, z zone, id int, edits []plan.Edit) (core.ID, error) {
	decode := func(n *node) model.Settings { return n.at("TEMPLATE").settings() }
	stored, err := object(ctx, z.Client, decode, "one.backupjob.info", id)
	if err != nil {
		return core.NoID, err
	}
	stored.Forget("SCHED_ACTION")
	singles := value.Attrs{}
	sections := model.Sections{}
	maps.Copy(singles, stored.Tags)
	maps.Copy(sections, stored.Sections)
	maps.DeleteFunc(singles, func(name, _ string) bool { return sections[name] != nil })
	for _, edit := range edits {
		key := model.KindBackupJob.ServerKey(edit.Field)
		switch name := cmp.Or(key.Name, edit.Field.Key.ServerName()); {
		case edit.Field.Section == core.SectionOther:
			sections.Edit(edit)
		case edit.Field.Is(model.KeyDatastore):
			singles["DATASTORE_ID"] = edit.Names.ID.String()
		case edit.After.IsAbsent():
			delete(singles, name)
			delete(sections, name)
		default:
			singles[name] = key.Text(edit.After)
			delete(sections, name)
		}
	}
	result, err := z.write(ctx, "one.backupjob.update", id, wholeTemplate(singles, sections), replaceTemplate)
	return result, withoutSecretsOf(z.site, &model.Resource{Settings: stored}, err)
}

// rewriteBackupJob sends the steps that go by a fresh read.
func rewriteBackupJob(ctx context.Context, z zone, id core.ID, step plan.Step) (core.ID, error) {
	job, err := readBackupJob(ctx, z, id)
	if err != nil {
		return core.NoID, err
	}
	if step.Op != model.OpUnschedule {
		vms := model.MembersAfter(job.VMIDs(), model.SectionVMs, plan.Change{Steps: []plan.Step{step}})
		template := wholeTemplate(value.Attrs{"BACKUP_VMS": model.JoinIDs(vms)}, nil)
		return z.write(ctx, "one.backupjob.update", int(id), template, mergeTemplate)
	}
	for _, schedule := range job.Schedules {
		if schedule.Key() == step.Sets[0].Field.Key && err == nil {
			_, err = z.write(ctx, "one.backupjob.scheddelete", int(id), int(schedule.ID))
		}
	}
	return id, err
}
