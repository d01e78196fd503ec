package planner

import (
	"slices"
	"strings"
	"time"

	"oneplan/core"
)

var reservedVMTags = map[core.Key]string{
	"ERROR":            "Choose another key: the server writes its last error there.",
	"SCHED_MESSAGE":    "Choose another key: the scheduler writes there.",
	"SCHED_ACTION":     "Schedule actions with onevm sched-update.",
	core.MarkField.Key: "Choose another key: oneplan finds the VMs that it has created by this one.",
	"CPU":              "Use cpu: as a tag it would have no effect.",
	"VCPU":             "Use vcpu: as a tag it would have no effect.",
	"MEMORY":           "Use memory: as a tag it would have no effect.",
}

// vmJob plans one VM.
type vmJob struct {
	*subject
	vm     *core.VM
	stored func(core.Field) core.Value
	want   core.VMIntent
	fleets []*fleet
	// drain is that of its host, if there is one.
	drain *drain
	// isNew marks a VM that is to be created from template; vm is then as that would make it.
	isNew    bool
	template core.Ref
	// owner and group are whose it is to be.
	owner, group core.Ref

	tags, size, hardware, disks, context []core.Edit
}

func (j *vmJob) timeout() time.Duration { return j.want.Timeout.Or(core.DefaultVMTimeout) }

func (j *vmJob) plan() {
	switch {
	case j.isNew:
		j.planCreation()
	case j.want.Delete.Value:
		j.planDeletion()
	default:
		j.planChange()
	}
	if len(j.steps) > 0 {
		j.checkManager()
		j.markReruns()
		j.addWaits()
	}
	if j.want.ShutdownGrace.Given && j.want.Shutdown.Value != core.ShutdownGracefulThenHard && len(j.steps) > 0 {
		j.warn(j.want.ShutdownGrace.Origin, problemf(core.CodeSideEffect, "shutdown_grace has no effect.").fix(`Set shutdown = "graceful-then-hard", or use timeout.`))
	}
}

func (j *vmJob) wishSets() {
	j.wishWhole(labels, j.want.Labels, &j.want.Tags)
	j.wishWhole(sshKeys, j.want.SSHKeys, &j.want.Context)
}

func (j *vmJob) findEdits() {
	j.learn(core.SectionContext, j.want.Context)
	j.tags = j.tagEdits(j.want.Tags, j.stored, reservedVMTags)
	j.size, j.disks, j.hardware = j.sizeEdits(), j.diskEdits(), j.hardwareEdits()
	j.context = j.contextEdits()
	j.checkConfiguration()
	j.checkTopology()
	j.checkInputValues()
}

// planDeletion never sends terminate in a failure state, where the server would not write persistent disks back.
func (j *vmJob) planDeletion() {
	if j.want.State = core.Want(core.Done, j.want.Delete.Origin); !j.canMove() {
		return
	}
	j.planRoute()
	j.checkPersistentDisks()
	for _, key := range core.LostWithVM {
		j.steps[0].Expects = append(j.steps[0].Expects, core.Condition{Field: core.Field{Key: key}, Value: j.vm.Value(core.Field{Key: key})})
	}
	j.checkAccess()
}

func (j *vmJob) planChange() {
	j.resolveHolders(j.want.Owner, j.want.Group)
	j.checkTemplate()
	j.finishCreation()
	j.wishSets()
	j.findEdits()
	j.warnOfRemovedKeys()
	j.warnOfFilledContext()
	j.checkKeptFiles()
	if j.drain != nil && j.want.Host.Value == j.drain.host.Name {
		j.block(j.want.Host.Origin, problemf(core.CodeConflict, "the VM is to be on host %s, which is drained at %s.", j.drain.host.Name, j.drain.origin).fix("Remove one of the two."))
	}
	j.handOver()
	j.store(core.OpUpdateTags, j.tags...)
	if j.canMove() {
		if j.planRoute(); j.mustMove() {
			j.addMigration()
		}
	}
	if len(j.steps) > 0 {
		j.steps[0].Conceals = j.holdersOfOldSecrets()
		j.checkAccess()
	}
}

// holdersOfOldSecrets lists the fields that are masked only because they hold a secret which the plan replaces.
// Afterwards nothing in the cloud would tell.
func (j *vmJob) holdersOfOldSecrets() (fields []core.Field) {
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
	alone := core.NewMasker(j.site, nil, j.ref, nil)
	for _, field := range core.TextFields(j.vm) {
		secrets := j.masker.Stored(field).Secrets()
		holdsOne := slices.ContainsFunc(secrets, func(text string) bool { return slices.Contains(replaced, text) })
		if holdsOne && !editedTo(edits, field).Given && !slices.Equal(secrets, alone.Mask(field, j.vm.Value(field)).Secrets()) {
			fields = append(fields, field)
		}
	}
	slices.SortFunc(fields, func(a, b core.Field) int { return strings.Compare(a.String(), b.String()) })
	return fields
}

func (j *vmJob) checkAccess() {
	j.steps[0].Expects = append(j.steps[0].Expects, core.Condition{Field: core.Field{Key: core.KeyLock}})
	j.checkLock()
	if j.migration() != nil {
		j.warnUnlessAdmin()
	} else {
		j.checkVMRights(j.vm)
	}
}

func (j *vmJob) hasEdits() bool { return len(j.size)+len(j.hardware)+len(j.disks)+len(j.context) > 0 }

// canMove reports whether the VM is in a state that a route can start from, and says why not if one is needed.
func (j *vmJob) canMove() bool {
	vm, want := j.vm, j.want
	switch vm.State {
	case core.Failed, core.Unknown:
		if want.State.Given || j.hasEdits() || j.mustMove() || j.changesHands() {
			found := problemf(core.CodeVMFailed, "the VM is in %s, where only its tags can be changed.", vm.ServerState)
			if want.Delete.Value {
				found.message = "the VM is in " + vm.ServerState + ", where deleting it would be forced: its guest may live on, and persistent disks would not be written back."
			}
			if vm.Error != "" {
				found.message += " Its last error: " + j.masker.Scrub(vm.Error)
			}
			j.block(j.origin, found.fix("Look at its host and its log, then use onevm recover; oneplan never does."))
		}
	case core.Transient:
		// Mid-action, a VM can show values that it is about to lose again.
		readsValues := want.CPU.Given || want.VCPU.Given || want.Memory.Given || len(want.Disks)+len(want.Hardware)+len(want.Context) > 0
		harmless := vm.Resting != "" && !j.hasEdits() && want.State.Or(vm.Resting) == vm.Resting
		if (want.State.Given || readsValues) && !harmless || want.Host.Given || j.drain != nil {
			j.awaitRest(vm, j.timeout())
		}
	default:
		return true
	}
	return false
}

// awaitRest asks for the plan to be made anew when the VM is at rest, and blocks this one.
func (s *subject) awaitRest(vm *core.VM, patience time.Duration) {
	s.needs.Unsettled[s.ref] = patience
	s.block(s.origin, problemf(core.CodeVMBusy, "the VM is still in %s.", vm.ServerState).
		fix("Wait, or raise timeout; %s.", core.AdviceWhileIn(vm.ServerState)))
}

func (j *vmJob) checkLock() {
	lock := j.vm.Lock
	// A migration and the scheduler's deploy are refused at every level.
	if !lock.Blocks() && (lock.Level == core.Unlocked || !j.needsScheduler() && j.migration() == nil) {
		return
	}
	holder := "user " + lock.Owner.String()
	if lock.Owner == j.vm.Owner.ID {
		holder = j.vm.Owner.Name
	} else if lock.Owner == core.AdminID {
		holder = "oneadmin"
	} else if user, readStatus := byID(j.planner, &j.cloud.UserQuotas, core.KindUserQuotas, lock.Owner); readStatus == core.Seen {
		holder = user.Name
	}
	j.block(j.origin, problemf(core.CodeLocked, "the VM is locked at level %s by %s.", lock.Level, holder).
		fix("Ask %s to run onevm unlock %d; oneplan never unlocks.", holder, j.vm.ID))
}

// dependsOnPlatform reports whether hosts and clusters have a say in the steps.
func (j *vmJob) dependsOnPlatform() bool {
	return slices.ContainsFunc(j.steps, func(step core.Step) bool {
		_, to, _ := step.Transition()
		return step.Op == core.OpCreate || step.Op == core.OpResize || step.Op == core.OpMigrate || to == core.Running || to == core.Pending
	})
}
