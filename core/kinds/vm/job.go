package vm

import (
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// job adds the steps of one VM.
type job struct{ *target }

func (j job) plan() {
	switch {
	case j.isNew:
		creation(j).planCreation()
	case j.want.Delete.Value:
		j.planDeletion()
	case j.Want.Get(model.KeyRecover).Given:
		locker(j).lift()
		recovery(j).plan(kind.AsWord[way](j.Want.Get(model.KeyRecover)))
		j.checkAccess()
	default:
		j.planChange()
	}
	j.CheckKeptOldName()
	if len(j.Steps) > 0 {
		j.checkManager()
		j.checkAbilities()
		j.warnOfActionsAfterMove()
		waiter(j).markReruns()
		waiter(j).addWaits()
	}
	if j.want.ShutdownGrace.Given && j.want.Shutdown.Value != core.ShutdownGracefulThenHard && len(j.Steps) > 0 {
		j.Warn(j.want.ShutdownGrace.Origin, msgGraceWithoutEffect.With())
	}
}

// planDeletion never sends terminate in a failure state, where the server would not write persistent disks back.
func (j job) planDeletion() {
	j.want.State = core.Want(core.Done, j.want.Delete.Origin)
	if !j.canMove() {
		return
	}
	locker(j).lift()
	first := len(j.Steps)
	router(j).planRoute()
	j.checkPersistentDisks()
	j.Steps[first].Expects = j.lostWithVM()
	account.CheckRightToDelete(j.Subject)
	j.checkAccess()
}

func (j job) planChange() {
	j.resolveHolders(j.want.Owner, j.want.Group)
	j.CheckFingerprints()
	creation(j).checkTemplate()
	creation(j).finishCreation()
	setEditor(j).wishSets(j.Stored)
	j.editDevices()
	j.findEdits()
	setEditor(j).warnOfRemovedKeys()
	inputCheck(j).warnOfFilledContext()
	contextEditor(j).checkKeptFiles()
	if j.drain != nil && j.want.Host.Value == j.drain.Host.Name {
		j.Block(j.want.Host.Origin, msgHostIsDrained.With(j.drain.Host.Name, j.drain.Origin))
	}
	if end := j.want.State; end.Given && !end.Value.HoldsHost() && j.want.Host.Given && !j.mustMove() {
		j.Block(j.want.Host.Origin, msgNoHostToLeave.With(end.Value))
	}
	locker(j).lift()
	canMove := j.canMove()
	if canMove {
		j.planBackup()
		snapshotEditor(j).takeFirst()
	}
	j.handOver()
	j.Store(model.OpUpdateTags, j.tags...)
	j.Store(model.OpUpdateTags, j.sections...)
	j.changeVMGroup()
	if canMove {
		router(j).planRoute()
		if j.mustMove() {
			router(j).addMigration()
		}
	}
	j.addLastSteps()
	if len(j.Steps) > 0 {
		j.Steps[0].Conceals = j.holdersOfOldSecrets()
		snapshotEditor(j).checkDiscards()
		snapshotEditor(j).checkDiskSteps()
		j.guardUnmarkedDisks()
		j.checkAccess()
	}
}

// addLastSteps adds what follows the route. The permissions and the lock can take away the right to do the rest.
func (j job) addLastSteps() {
	j.Store(model.OpUpdateTags, j.restartTag...)
	scheduleEditor(j).edit()
	if name := j.name(); !j.isNew && name != j.vm.Name {
		j.Rename(name)
	}
	j.Store(plan.OpSetPermissions, j.Diff(account.Permissions.Name)...)
	account.WarnIfLockedOut(j.Subject, j.vm.Ownership)
	locker(j).set()
}

// guardUnmarkedDisks has the deletion of a disk without a mark rely on the VM's history. Nothing else would tell that
// disk from a like one that has since been attached in its place.
func (j job) guardUnmarkedDisks() {
	isUnguarded := func(step plan.Step) bool {
		return step.Op == model.OpDeleteDisk && j.vm.Device(step.Sets[0].Field).Text(model.KeyMark) == ""
	}
	if slices.ContainsFunc(j.Steps, isUnguarded) {
		field := core.Field{Key: model.KeyHistory}
		j.Steps[0].Expects = append(j.Steps[0].Expects, plan.Condition{Field: field, Value: j.vm.Value(field)})
	}
}

// holdersOfOldSecrets lists the fields that are masked only because they hold a secret which the plan replaces.
// Afterwards nothing in the cloud would tell.
func (j job) holdersOfOldSecrets() (fields []core.Field) {
	edits := slices.Concat(j.tags, j.context, j.hardware)
	var replaced []string
	for _, edit := range edits {
		if edit.Before.IsSecret() && !edit.KeepsSecrets {
			replaced = append(replaced, edit.Before.Secrets()...)
		}
	}
	if len(replaced) == 0 {
		return nil
	}
	alone := core.NewMasker(j.Site, nil, j.Ref, nil)
	for _, field := range core.TextFields(j.vm) {
		secrets := j.Masker.Stored(field).Secrets()
		holdsOne := slices.ContainsFunc(secrets, func(text string) bool { return slices.Contains(replaced, text) })
		if holdsOne && !kind.EditedTo(edits, field).Given &&
			!slices.Equal(secrets, alone.Mask(field, j.vm.Value(field)).Secrets()) {
			fields = append(fields, field)
		}
	}
	slices.SortFunc(fields, func(a, b core.Field) int { return strings.Compare(a.String(), b.String()) })
	return fields
}

func (j job) checkAccess() {
	locker(j).check()
	if j.needsAdmin() {
		j.WarnUnlessAdmin()
	} else {
		j.checkRights()
	}
}

func (j job) checkRights() {
	if !account.MayManage(j.Planning, j.vm.Ownership) {
		j.WarnUnlessAdmin()
	}
}

// canMove reports whether the VM is in a state that a route can start from, and says why not if one is needed.
func (j job) canMove() bool {
	vm := j.vm
	want := j.want
	hasWork := j.hasEdits() || len(j.snapshots.takes) > 0 || j.Want.Get(model.KeyBackup).Given
	switch vm.State {
	case core.Failed, core.Unknown:
		if want.State.Given || hasWork || j.mustMove() || j.changesHands() {
			found := msgFailedTakesOnlyTags.With(vm.ServerState)
			if want.Delete.Value {
				found.Message = msgFailedNotDeleted.With(vm.ServerState)
			}
			if vm.Error != "" {
				found.Message = core.Sentences(found.Message, msgLastError.With(j.Masker.Scrub(vm.Error)))
			}
			j.Block(j.Origin, found.Fix(msgUseRecover.With(vm.ID)))
		}
	case core.Transient:
		// Mid-action, a VM can show values that it is about to lose again.
		readsValues := want.CPU.Given || want.VCPU.Given || want.Memory.Given ||
			len(want.Hardware)+len(want.Context) > 0 || hasWork || j.wantsParts()
		harmless := vm.Resting != "" && !hasWork && want.State.Or(vm.Resting) == vm.Resting
		if (want.State.Given || readsValues) && !harmless || want.Host.Given || j.drain != nil {
			awaitRest(j.Subject, vm, j.timeout())
		}
	default:
		return true
	}
	return false
}

func (j job) wantsParts() bool {
	return j.Want.HasAny(model.SectionSnapshot) || slices.ContainsFunc(model.DeviceSections, j.Want.HasAny)
}

// awaitRest asks for the plan to be made anew when the VM is at rest, and blocks this one.
func awaitRest(s *kind.Subject, vm *model.VM, patience time.Duration) {
	s.Needs.Unsettled[s.Ref] = patience
	s.Block(s.Origin, msgStillBusy.With(vm.ServerState, plan.AdviceWhileIn(vm.ServerState)))
}

// checkManager tells of a VM that a service or a virtual router looks after. That may replace it, or miss it.
func (j job) checkManager() {
	manager, remedy := managerOf(j.vm)
	switch change := (plan.Change{Steps: j.Steps}); {
	case manager.IsZero():
	case change.Deletes():
		j.Block(j.Origin, msgManagedNotDeleted.With(manager).Fix(remedy))
	case change.StopsGuest():
		j.Warn(j.Origin, msgManagedMayFail.With(manager))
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
func (j job) checkPersistentDisks() {
	if j.vm.State != core.Pending && j.vm.State != core.Hold || j.vm.Placement.Starts == 0 {
		return
	}
	var images []string
	for _, disk := range j.vm.Vectors["DISK"] {
		if disk.IsYes("PERSISTENT") {
			images = append(images, disk["IMAGE"])
		}
	}
	if len(images) > 0 {
		j.Block(j.Origin, msgDeletionDropsChanges.With(j.vm.State, core.List(images, "and")))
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
