package one

import (
	"context"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func decodeSnapshots(vm *model.VM, n *node) {
	for snapshot := range n.at("TEMPLATE").children("SNAPSHOT") {
		vm.Snapshots = append(vm.Snapshots, model.VMSnapshot{
			Named: core.Named{ID: snapshot.id("SNAPSHOT_ID"), Name: snapshot.text("NAME")},
			Disk:  core.NoID,
			Taken: snapshot.time("TIME"),
		})
		// A VM that is off keeps its state while a snapshot is deleted.
		if snapshot.yes("ACTIVE") && vm.State == model.Poweroff {
			markBusy(vm, "SNAPSHOT_DELETE_POWEROFF")
		}
	}
	vm.HasStaleState = vm.State == model.Poweroff && n.id("LCM_STATE") > 0
	for all := range n.children("SNAPSHOTS") {
		disk := all.id("DISK_ID")
		if vm.DiskSnapshots == nil {
			vm.DiskSnapshots = map[core.ID]model.DiskSnapshots{}
		}
		vm.DiskSnapshots[disk] = model.DiskSnapshots{
			NextID:  max(all.id("NEXT_SNAPSHOT"), 0),
			Orphans: all.text("ALLOW_ORPHANS"),
		}
		for snapshot := range all.children("SNAPSHOT") {
			vm.Snapshots = append(vm.Snapshots, model.VMSnapshot{
				Named:    snapshot.named(),
				Disk:     disk,
				Taken:    snapshot.time("DATE"),
				IsActive: snapshot.yes("ACTIVE"),
				Parent:   snapshot.id("PARENT"),
				Children: model.IDsIn(snapshot.text("CHILDREN")),
			})
		}
	}
}

func decodeBackups(vm *model.VM, backups *node) {
	settings := backups.at("BACKUP_CONFIG")
	own := value.Attrs{}
	for key, usual := range model.BackupDefaults {
		if text := settings.text(key); text != "" && text != usual {
			own[key] = text
		}
	}
	if len(own) > 0 {
		vm.Vectors[model.BackupSection] = []value.Attrs{own}
	}
	vm.HasIncrementalBackups = strings.EqualFold(settings.text("MODE"), "increment")
	if vm.HasIncrementalBackups && settings.id("LAST_INCREMENT_ID") != core.NoID {
		vm.BackupChain = settings.text("INCREMENTAL_BACKUP_ID")
	}
	if job := settings.id("BACKUP_JOB_ID"); job != core.NoID {
		vm.BackupJob = job.String()
	}
	if images := backups.ids("BACKUP_IDS"); len(images) > 0 {
		vm.LastBackup = "image " + slices.Max(images).String()
	}
	if increment := settings.id("LAST_INCREMENT_ID"); increment > 0 {
		vm.LastBackup += ", increment " + increment.String()
	}
}

// writeSnapshot takes or deletes a snapshot, or reverts to one.
func (z zone) writeSnapshot(ctx context.Context, vm int, step plan.Step) (core.ID, error) {
	var snapshot model.VMSnapshot
	verb := "delete"
	if step.Op == model.OpRevert {
		verb = "revert"
		snapshot, _ = model.RevertedTo(step)
	} else {
		snapshot = model.SnapshotAt(step.Sets[0].Field)
	}
	var which any = int(snapshot.ID)
	if step.Op == model.OpTakeSnapshot {
		verb = "create"
		which = step.Sets[1].After.Reveal()
	}
	if snapshot.Disk == core.NoID {
		return z.write(ctx, "one.vm.snapshot"+verb, vm, which)
	}
	return z.write(ctx, "one.vm.disksnapshot"+verb, vm, int(snapshot.Disk), which)
}
