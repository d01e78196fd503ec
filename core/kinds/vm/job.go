package vm

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// planVM adds the steps of one VM to its Subject.
func planVM(t *target) draft {
	d := unchanged(t)
	switch {
	case t.isNew:
		d = planCreation(t)
	case t.want.Delete.Value:
		planDeletion(d)
	case t.Want.Get(model.KeyRecover).Given:
		liftLock(t)
		planRecovery(t, kind.AsWord[way](t.Want.Get(model.KeyRecover)))
		checkAccess(t)
	default:
		d = compareExisting(t)
		planChange(d)
	}
	t.CheckKeptOldName()
	if len(t.Steps) > 0 {
		checkManager(t)
		t.checkAbilities()
		t.warnOfActionsAfterMove()
		markReruns(d)
		addWaits(d)
	}
	if t.want.ShutdownGrace.Given && t.want.Shutdown.Value != core.ShutdownGracefulThenHard && len(t.Steps) > 0 {
		t.Warn(t.want.ShutdownGrace.Origin, msgGraceWithoutEffect.With())
	}
	return d
}

// planDeletion never sends terminate in a failure state, where the server would not write persistent disks back.
func planDeletion(d draft) {
	t := d.target
	if !canMove(d) {
		return
	}
	liftLock(t)
	first := len(t.Steps)
	planRoute(d)
	checkPersistentDisks(t)
	t.Steps[first].Expects = t.lostWithVM()
	account.CheckRightToDelete(t.Subject)
	checkAccess(t)
}

// compareExisting settles the wishes for a VM that exists, and finds its edits.
func compareExisting(t *target) draft {
	t.resolveHolders(t.want.Owner, t.want.Group)
	t.CheckFingerprints()
	checkTemplate(t)
	finishCreation(t)
	wishSets(t, t.Stored)
	t.wishRequirements()

	d := compare(t, deviceEdits(t), sectionEdits(t))
	if len(d.devices.attaches) > 0 {
		resourceCheck{draft: d}.checkNewDevices()
	}
	checkEdits(d)
	warnOfRemovedKeys(d)
	warnOfFilledContext(d)
	checkKeptFiles(d)
	return d
}

// planChange adds the steps that make the edits of a VM that exists.
func planChange(d draft) {
	t := d.target
	if t.drain != nil && t.want.Host.Value == t.drain.Host.Name {
		t.Block(t.want.Host.Origin, msgHostIsDrained.With(t.drain.Host.Name, t.drain.Origin))
	}
	if end := t.want.State; end.Given && !end.Value.HoldsHost() && t.want.Host.Given && !t.mustMove() {
		t.Block(t.want.Host.Origin, msgNoHostToLeave.With(end.Value))
	}
	liftLock(t)
	isMovable := canMove(d)
	if isMovable {
		d.planBackup()
		d.snapshots.takes = takeSnapshotsFirst(d)
	}
	t.handOver()
	t.Store(model.OpUpdateTags, d.tags...)
	t.Store(model.OpUpdateTags, slices.DeleteFunc(slices.Clone(d.sections), isBackupSetting)...)
	changeVMGroup(d)
	if isMovable {
		planRoute(d)
		if t.mustMove() {
			addMigration(t)
		}
	}
	addLastSteps(d)
	if len(t.Steps) > 0 {
		checkDiscards(t)
		checkDiskSteps(t)
		guardUnmarkedDisks(t)
		checkAccess(t)
	}
}

// addLastSteps adds what follows the route. The permissions and the lock can take away the right to do the rest.
func addLastSteps(d draft) {
	d.Store(model.OpUpdateTags, d.restart.tag...)
	planSchedules(d)
	if name := d.name(); !d.isNew && name != d.vm.Name {
		d.Rename(name)
	}
	d.Store(plan.OpSetPermissions, d.Diff(account.Permissions.Name)...)
	account.WarnIfLockedOut(d.Subject, d.vm.Ownership)
	setLock(d.target)
}

// guardUnmarkedDisks has the deletion of a disk without a mark rely on the VM's history. Nothing else would tell that
// disk from a like one that has since been attached in its place.
func guardUnmarkedDisks(t *target) {
	isUnguarded := func(step plan.Step) bool {
		return step.Op == model.OpDeleteDisk && t.vm.Device(step.Sets[0].Field).Text(model.KeyMark) == ""
	}
	if slices.ContainsFunc(t.Steps, isUnguarded) {
		field := core.Field{Key: model.KeyHistory}
		t.Steps[0].Expects = append(t.Steps[0].Expects, plan.Condition{Field: field, Value: t.vm.Value(field)})
	}
}

func checkAccess(t *target) {
	checkLock(t)
	if t.needsAdmin() {
		t.WarnUnlessAdmin()
	} else {
		checkRights(t)
	}
}

func checkRights(t *target) {
	if !account.MayManage(t.Planning, t.vm.Ownership) {
		t.WarnUnlessAdmin()
	}
}

// canMove reports whether the VM is in a state that a route can start from, and says why not if one is needed.
func canMove(d draft) bool {
	vm := d.vm
	want := d.want
	hasWork := d.hasEdits() || len(d.snapshots.takes) > 0 || d.Want.Get(model.KeyBackup).Given
	switch vm.State {
	case model.Failed, model.Unknown:
		if want.State.Given || hasWork || d.mustMove() || d.changesHands() {
			found := msgFailedTakesOnlyTags.With(vm.ServerState)
			if want.Delete.Value {
				found.Message = msgFailedNotDeleted.With(vm.ServerState)
			}
			if vm.Error != "" {
				found.Message = core.Sentences(found.Message, msgLastError.With(d.Masker.Scrub(vm.Error)))
			}
			d.Block(d.Origin, found.Fix(msgUseRecover.With(vm.ID)))
		}
	case model.Transient:
		// Mid-action, a VM can show values that it is about to lose again.
		readsValues := want.CPU.Given || want.VCPU.Given || want.Memory.Given ||
			len(want.Hardware)+len(want.Context) > 0 || hasWork || wantsParts(d.target)
		harmless := vm.Resting != "" && !hasWork && want.State.Or(vm.Resting) == vm.Resting
		if (want.State.Given || readsValues) && !harmless || want.Host.Given || d.drain != nil {
			awaitRest(d.Subject, vm, d.timeout())
		}
	default:
		return true
	}
	return false
}

func wantsParts(t *target) bool {
	return t.Want.HasAny(model.SectionSnapshot) || slices.ContainsFunc(model.DeviceSections, t.Want.HasAny)
}

// awaitRest asks for the plan to be made anew when the VM is at rest, and blocks this one.
func awaitRest(s *kind.Subject, vm *model.VM, patience time.Duration) {
	s.Needs.Unsettled[s.Ref] = patience
	s.Block(s.Origin, msgStillBusy.With(vm.ServerState, vm.Status().Advice()))
}

// checkManager tells of a VM that a service or a virtual router looks after. That may replace it, or miss it.
func checkManager(t *target) {
	manager, remedy := managerOf(t.vm)
	switch change := (plan.Change{Steps: t.Steps}); {
	case manager.IsZero():
	case change.Deletes():
		t.Block(t.Origin, msgManagedNotDeleted.With(manager).Fix(remedy))
	case change.StopsGuest():
		t.Warn(t.Origin, msgManagedMayFail.With(manager))
	}
}

// managerKeys are the tags by which OneFlow and OneKS know their VMs.
var managerKeys = []core.Key{"SERVICE_ID", "SERVICE_NAME", "ROLE_NAME", "ONEKS"}

var (
	msgKubernetes = core.DefineMessage("vm.kubernetes", "a Kubernetes cluster of OneKS")
	msgUseOneKS   = core.DefineMessage("vm.use-oneks",
		"Use oneks to scale or delete the cluster. If that is gone, first remove the VM's section ONEKS.")
)

// managerOf gives what looks after a VM, if anything does, and how to delete the VM through that.
func managerOf(vm *model.VM) (manager, remedy core.Message) {
	if service := vm.Tags["SERVICE_ID"]; service != "" {
		manager = msgService.With(service)
		if role := vm.Tags["ROLE_NAME"]; role != "" {
			manager = msgWithRole.With(manager, role)
		}
		return manager, msgUseOneFlow.With()
	}
	if _, isOfKubernetes := vm.Tags["ONEKS"]; isOfKubernetes {
		return msgKubernetes.With(), msgUseOneKS.With()
	}
	if router := vm.Template["VROUTER_ID"]; router != "" {
		return msgRouter.With(router), msgUseRouterDelete.With(router)
	}
	return manager, remedy
}

// checkPersistentDisks blocks a deletion that would drop what the guest has written to a persistent image.
// The server writes such a disk back when it terminates a VM, but not one that is pending or on hold.
func checkPersistentDisks(t *target) {
	if t.vm.State != model.Pending && t.vm.State != model.Hold || t.vm.Placement.Starts == 0 {
		return
	}
	var images []string
	for _, disk := range t.vm.Vectors["DISK"] {
		if disk.IsYes("PERSISTENT") {
			images = append(images, disk["IMAGE"])
		}
	}
	if len(images) > 0 {
		t.Block(t.Origin, msgDeletionDropsChanges.With(t.vm.State, core.List(images, "and")))
	}
}

var (
	msgGraceWithoutEffect = core.DefineFinding(core.CodeSideEffect, "vm.grace-without-effect",
		"shutdown_grace has no effect.",
		`Set shutdown = "graceful-then-hard", or use timeout.`)
	msgHostIsDrained = core.DefineFinding(core.CodeConflict, "vm.host-is-drained",
		"the VM is to be on host %s, which is drained at %s.",
		"Remove one of the two.")
	msgFailedTakesOnlyTags = core.DefineFinding(core.CodeVMFailed, "vm.failed-takes-only-tags",
		"the VM is in %s, where only its tags can be changed.",
		"")
	msgFailedNotDeleted = core.DefineMessage("vm.failed-not-deleted",
		"the VM is in %s, where deleting it would be forced: its guest may live on, and persistent disks "+
			"would not be written back.")
	msgLastError  = core.DefineMessage("vm.last-error", "Its last error: %s")
	msgUseRecover = core.DefineMessage("vm.use-recover",
		"Look at its host and its log. Then onetui do recover %s shows the ways out.")

	msgStillBusy = core.DefineFinding(core.CodeVMBusy, "vm.still-busy",
		"the VM is still in %s.",
		"Wait, or raise timeout; %s.")

	msgManagedNotDeleted = core.DefineFinding(core.CodeManaged, "vm.managed-not-deleted",
		"the VM belongs to %s, which would miss it or replace it.",
		"")
	msgManagedMayFail = core.DefineFinding(core.CodeManaged, "vm.managed-may-fail",
		"the VM belongs to %s, which may take its stop for a failure.",
		"")
	msgService    = core.DefineMessage("vm.service", "OneFlow service %s")
	msgWithRole   = core.DefineMessage("vm.with-role", "%s (role %s)")
	msgUseOneFlow = core.DefineMessage("vm.use-one-flow",
		"Use oneflow scale or oneflow delete. If the service is gone, first remove the VM's tag SERVICE_ID.")
	msgRouter               = core.DefineMessage("vm.router", "virtual router %s")
	msgUseRouterDelete      = core.DefineMessage("vm.use-router-delete", "Use onevrouter delete %s.")
	msgDeletionDropsChanges = core.DefineFinding(core.CodeLosesData, "vm.deletion-drops-changes",
		"the VM has run, and is %s now. Deleting it in this state drops its changes to the persistent image %s.",
		`First apply desired_state = "running" to it, and delete it then.`)
)
