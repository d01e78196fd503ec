package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// planBackup adds the step that makes a backup, before the plan's other edits.
func (d draft) planBackup() {
	wish, isAsked := d.Want.Find(core.Field{Key: model.KeyBackup})
	if !isAsked {
		return
	}
	ref, isFound := d.Resolve(model.KindDatastore, wish.Names())
	switch {
	case !isFound || !d.canBackUpTo(ref, false, wish.Origin):
	case !slices.Contains(pluggable, d.vm.State):
		d.Block(wish.Origin, msgBackupState.With(d.vm.State))
	default:
		edit := kind.RefEdit(model.KeyBackup, d.vm.LastBackup, ref)
		backup := plannedCall{op: model.OpBackUp, edits: []plan.Edit{edit}, await: plan.AwaitChanged}
		addCall(d, backup, d.vm.State, nil)
	}
}

// canBackUpTo blocks a backup that the server would refuse, or would put into another datastore.
func (t *target) canBackUpTo(ref core.Ref, startsChain bool, origin core.Origin) bool {
	datastore, _ := kind.Foreseen(t.Planning, model.Datastores, ref.StandIn().ID)
	chain := t.backupChain()

	var problem *core.FindingText
	switch {
	case datastore == nil || datastore.Type != model.HoldsBackups:
		problem = msgNoBackupDatastore.With(ref.Name)
	case t.vm.BackupJob != "":
		problem = msgInBackupJob.With(t.vm.BackupJob, t.vm.BackupJob)
	case t.sharesFileSystem():
		problem = msgBackupOfFileSystem.With()
	case chain != nil && chain.Datastore.ID != datastore.ID && !startsChain:
		problem = msgChainIsElsewhere.With(chain.Datastore.Name, ref.Name, chain.Datastore.Name)
	}
	if problem != nil {
		t.Block(origin, problem)
	}
	return problem == nil
}

// backupChain gives the image that the VM's next backup is added to. It is nil if there is none, or while it is unread.
func (t *target) backupChain() *model.Image {
	id := core.ID(whole(t.vm.BackupChain))
	if t.vm.BackupChain == "" || !t.Has(model.KindImage, id) {
		return nil
	}
	image, _ := model.Images.Get(t.Cloud, id)
	return image
}

var (
	msgNoBackupDatastore = core.DefineFinding(core.CodeInvalidValue, "vm.no-backup-datastore",
		"the datastore %s is not for backups.", "Give one of the type backup.")
	msgBackupState = core.DefineFinding(core.CodeNoRoute, "vm.backup-state",
		"a backup needs the VM running or powered off, and it is %s.", "Start it first.")
	msgInBackupJob = core.DefineFinding(core.CodeManaged, "vm.in-backup-job",
		"the VM is in the backup job %s, and the server makes its backups only through that.",
		"Run onebackupjob backup %s, or take the VM out of the job.")
	msgBackupOfFileSystem = core.DefineFinding(core.CodeDeviceRefused, "vm.backup-of-file-system",
		"the server makes no backup of a VM that has a disk of the type filesystem.", "Detach that disk first.")
	msgChainIsElsewhere = core.DefineFinding(core.CodeInvalidValue, "vm.chain-is-elsewhere",
		"the VM's incremental backups are in the datastore %s. The server would add this one there, and not to %s.",
		"Give the datastore %s. Or start a new chain in the other one, with onevm backup --reset.")
)
