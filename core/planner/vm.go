package planner

import (
	"fmt"
	"slices"
	"time"

	"oneplan/core"
)

const (
	defaultVMTimeout     = 10 * time.Minute
	defaultShutdownGrace = 2 * time.Minute
)

var reservedVMTags = map[core.Key]string{
	"ERROR":         "Choose another key: the server writes its last error there.",
	"SCHED_MESSAGE": "Choose another key: the scheduler writes there.",
	"SCHED_ACTION":  "Schedule actions with onevm sched-update.",
	"CPU":           "Use cpu: as a tag it would have no effect.",
	"VCPU":          "Use vcpu: as a tag it would have no effect.",
	"MEMORY":        "Use memory: as a tag it would have no effect.",
}

// vmJob plans one VM.
type vmJob struct {
	*subject
	vm     *core.VM
	stored func(core.Field) core.Value
	want   core.VMIntent

	tags, size, hardware, disks, context []core.Edit
}

func (p *planner) planVMs(intents []core.VMIntent) {
	var jobs []*vmJob
	for vm, blocks := range grouped(intents, p.findVM) {
		j := &vmJob{subject: p.about(core.KindVM, vm.Named, blocks[0].Origin), vm: vm}
		p.needs.Named[j.ref] = vm.State
		j.stored = j.decrypting(vm.Value)
		for _, block := range blocks {
			j.merge(block)
		}
		if j.plan(); len(j.steps) > 0 {
			jobs = append(jobs, j)
		}
	}
	// What gives quota or room back goes first, so that the others can count on it.
	var giving, taking []*vmJob
	for _, j := range jobs {
		if j.onlyGivesBack() {
			giving = append(giving, j)
		} else {
			taking = append(taking, j)
		}
	}
	for _, j := range append(giving, taking...) {
		after, drawn := j.draw()
		if j.dependsOnPlatform() {
			after = append(after, p.platform...)
		}
		last := j.commit("owner "+j.vm.Owner.Name, after)
		for _, m := range drawn {
			m.changes = append(m.changes, last)
		}
	}
}

func (j *vmJob) merge(block core.VMIntent) {
	s, want := j.subject, &j.want
	mergeWish(s, "desired_state", &want.State, block.State)
	mergeWish(s, "allow_stopping_for_update", &want.AllowStopping, block.AllowStopping)
	mergeWish(s, "allow_starting_for_update", &want.AllowStarting, block.AllowStarting)
	mergeWish(s, "restart_on_change", &want.RestartOnChange, block.RestartOnChange)
	mergeWish(s, "shutdown", &want.Shutdown, block.Shutdown)
	mergeWish(s, "shutdown_grace", &want.ShutdownGrace, block.ShutdownGrace)
	mergeWish(s, "timeout", &want.Timeout, block.Timeout)
	mergeWish(s, "cpu", &want.CPU, block.CPU)
	mergeWish(s, "vcpu", &want.VCPU, block.VCPU)
	mergeWish(s, "memory", &want.Memory, block.Memory)
	mergeAttrs(s, core.SectionContext, &want.Context, block.Context)
	mergeAttrs(s, core.SectionTags, &want.Tags, block.Tags)
	if want.Disks == nil {
		want.Disks, want.Hardware = map[core.ID]core.Wish[core.MB]{}, map[core.Section]core.AttrWishes{}
	}
	for id, size := range sorted(block.Disks) {
		merged := want.Disks[id]
		mergeWish(s, fmt.Sprintf("disk[%d].size", id), &merged, size)
		want.Disks[id] = merged
	}
	for section, wishes := range sorted(block.Hardware) {
		merged := want.Hardware[section]
		mergeAttrs(s, section, &merged, wishes)
		want.Hardware[section] = merged
	}
}

func (j *vmJob) timeout() time.Duration { return j.want.Timeout.Or(defaultVMTimeout) }

func (j *vmJob) plan() {
	j.tags = j.tagEdits(j.want.Tags, j.stored, reservedVMTags)
	j.size, j.disks, j.hardware = j.sizeEdits(), j.diskEdits(), j.hardwareEdits()
	j.context = j.contextEdits()
	j.checkConfiguration()
	j.store(core.OpUpdateTags, j.tags...)
	if j.canMove() {
		j.planRoute()
	}
	if len(j.steps) == 0 {
		return
	}
	j.steps[0].Expects = append(j.steps[0].Expects, core.Condition{Field: core.Field{Key: core.KeyLock}})
	j.checkLock()
	j.checkVMRights(j.vm)
	j.checkPlacement()
	if j.want.ShutdownGrace.Given && j.want.Shutdown.Value != core.ShutdownGracefulThenHard {
		j.warn(j.want.ShutdownGrace.Origin, problemf(core.CodeSideEffect, "shutdown_grace has no effect.").fix(`Set shutdown = "graceful-then-hard", or use timeout.`))
	}
}

func (j *vmJob) hasEdits() bool { return len(j.size)+len(j.hardware)+len(j.disks)+len(j.context) > 0 }

// canMove reports whether the VM is in a state that a route can start from, and says why not if one is needed.
func (j *vmJob) canMove() bool {
	vm, want := j.vm, j.want
	switch vm.State {
	case core.Failed, core.Unknown:
		if want.State.Given || j.hasEdits() {
			found := problemf(core.CodeVMFailed, "the VM is in %s, where only its tags can be changed.", vm.ServerState)
			if vm.Error != "" {
				found.message += " Its last error: " + vm.Error
			}
			j.block(j.origin, found.fix("Look at its host and its log, then use onevm recover; oneplan never does."))
		}
	case core.Transient:
		// Mid-action, a VM can show values that it is about to lose again.
		readsValues := want.CPU.Given || want.VCPU.Given || want.Memory.Given || len(want.Disks)+len(want.Hardware)+len(want.Context) > 0
		harmless := vm.Resting != "" && !j.hasEdits() && want.State.Or(vm.Resting) == vm.Resting
		if (want.State.Given || readsValues) && !harmless {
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
	s.block(s.origin, problemf(core.CodeVMBusy, "the VM is still in %s.", vm.ServerState).fix("Wait, or raise timeout. If it is stuck, see onevm recover."))
}

func (j *vmJob) checkLock() {
	lock := j.vm.Lock
	// The scheduler's deploy is refused at every level, which would leave the VM pending.
	if !lock.Blocks() && (lock.Level == core.Unlocked || !j.needsScheduler()) {
		return
	}
	holder := "user " + lock.Owner.String()
	if lock.Owner == j.vm.Owner.ID {
		holder = j.vm.Owner.Name
	} else if lock.Owner == core.AdminID {
		holder = "oneadmin"
	} else if user, sight := byID(j.planner, &j.cloud.Users, core.KindUserQuotas, lock.Owner); sight == core.Seen {
		holder = user.Name
	}
	j.block(j.origin, problemf(core.CodeLocked, "the VM is locked at level %s by %s.", lock.Level, holder).
		fix("Ask %s to run onevm unlock %d; oneplan never unlocks.", holder, j.vm.ID))
}

// dependsOnPlatform reports whether hosts and clusters have a say in the steps.
func (j *vmJob) dependsOnPlatform() bool {
	return slices.ContainsFunc(j.steps, func(step core.Step) bool {
		_, to, _ := step.Transition()
		return step.Op == core.OpResize || to == core.Running || to == core.Pending
	})
}
