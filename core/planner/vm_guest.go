package planner

import (
	"cmp"
	"slices"
	"time"

	"oneplan/core"
)

// addWaits adds to the VM's steps those that tell when its guest is up. RUNNING says only that it has been started.
func (j *vmJob) addWaits() {
	boot := j.bootStep()
	waitsForReady := j.want.WaitReady.Or(boot >= 0 && j.reportsReady() && j.needsToBeUp())
	asked := core.GuestWait{Ready: j.want.WaitReady.Value, Delay: core.Duration(j.want.WaitDelay.Value)}
	lastLive := lastIndexFunc(j.steps, core.Step.IsLive)
	clearAt := -1
	if boot >= 0 && waitsForReady && (j.vm.ShowsReady() || j.vm.Placement.Starts > 0) {
		// A guest that is restored on the way does not report, so it keeps its READY until it is shut down.
		clearAt = max(slices.IndexFunc(j.steps[:boot], core.Step.ShutsDownGuest), slices.IndexFunc(j.steps, core.Step.IsMove))
	}

	var steps []core.Step
	for i, step := range j.steps {
		if i == clearAt {
			steps = append(steps, j.clearReady(step))
		}
		var wait core.GuestWait
		if step.StartsGuest() || i == lastLive {
			wait = asked
		}
		if i <= boot {
			wait.Ready = waitsForReady && i == boot
		}
		if i == boot && !waitsForReady && !j.want.WaitDelay.Given {
			// A guest that is still booting misses a request to shut down.
			if slices.ContainsFunc(j.steps[i:], core.Step.ShutsDownGuest) {
				wait.Delay = core.Duration(j.site.BootDelay)
			} else {
				step.BootDelay = core.Duration(j.site.BootDelay)
			}
		}
		steps = append(steps, step)
		if wait != (core.GuestWait{}) {
			steps = append(steps, core.Step{
				Op: core.OpWaitForGuest, Sets: []core.Edit{}, Guest: &wait, When: core.AfterStep, Await: core.AwaitGuest,
				Timeout: core.Duration(j.want.WaitTimeout.Or(j.timeout())),
			})
		}
	}
	if slices.ContainsFunc(steps, func(step core.Step) bool { return step.Guest != nil && step.Guest.Ready }) {
		j.checkWaitForReady(boot >= 0)
	}
	j.steps = steps
}

func lastIndexFunc[T any](items []T, test func(T) bool) int {
	for i, item := range slices.Backward(items) {
		if test(item) {
			return i
		}
	}
	return -1
}

// bootStep gives the index of the step that boots the guest, or -1. One that restores its memory is no boot.
func (j *vmJob) bootStep() int {
	return slices.IndexFunc(j.steps, func(step core.Step) bool {
		from, _, _ := step.Transition()
		restores := from.HoldsMemory() || j.vm.Placement.Saved && (from == core.Hold || from == core.Pending)
		return step.StartsGuest() && !restores
	})
}

// needsToBeUp reports whether the boot ends a restart, or something goes after it.
func (j *vmJob) needsToBeUp() bool {
	hasShutdown := slices.ContainsFunc(j.steps, core.Step.ShutsDownGuest)
	return hasShutdown || j.planner.plan.Rollout != nil || len(j.fleetNames()) > 0
}

// reportsReady reports whether the guest has said READY before, and the plan leaves it able to say so again.
func (j *vmJob) reportsReady() bool {
	silences := slices.ContainsFunc(j.context, func(edit core.Edit) bool {
		isNeeded := edit.Field.Key == "REPORT_READY" || edit.Field.Key == "TOKEN"
		return isNeeded && !j.sectionAfter(core.SectionContext).IsYes(string(edit.Field.Key))
	})
	return !j.isNew && j.vm.ShowsReady() && !silences && !editedTo(j.tags, core.ReadyField).Given
}

func (j *vmJob) clearReady(next core.Step) core.Step {
	step := core.Step{
		Op: core.OpClearReady, Sets: []core.Edit{}, When: core.OnSuccess, Await: core.AwaitSettled, Timeout: core.Duration(j.timeout()),
	}
	// A pending VM boots by itself, and a report from that boot must not be cleared.
	if next.Op == core.OpWait {
		step.Expects = []core.Condition{{Field: core.Field{Key: core.KeyState}, Value: core.Pending.Value()}}
	}
	return step
}

// checkWaitForReady tells of a wait that may never end, or that ends at once.
func (j *vmJob) checkWaitForReady(boots bool) {
	context := j.sectionAfter(core.SectionContext)
	origin := cmp.Or(j.want.WaitReady.Origin, j.origin)
	timeout := core.Duration(j.want.WaitTimeout.Or(j.timeout()))
	const remedy = `Set context = { TOKEN = "YES", REPORT_READY = "YES" }, or give wait_for a delay and ready = false.`
	switch isAsked := context.IsYes("REPORT_READY"); {
	case !j.vm.ShowsReady() && (!isAsked || !context.IsYes("TOKEN")):
		j.warn(origin, problemf(core.CodeSideEffect,
			"the guest has never reported READY, and its context does not ask it to. The wait would fail after %s.", timeout).fix(remedy))
	case boots && !isAsked:
		j.warn(origin, problemf(core.CodeSideEffect,
			"the guest has reported READY, but its context does not ask it to any more. Unless it reports by itself, the wait fails after %s.",
			timeout).fix(remedy))
	case !boots && j.vm.ShowsReady() && j.want.WaitDelay.Value == 0:
		j.warn(origin, problemf(core.CodeSideEffect, "the guest does not boot, so the READY that it shows already ends the wait at once.").
			fix("Give wait_for a delay too."))
	}
}

// scriptKeys are the context keys that the guest's agent runs whenever it runs.
var scriptKeys = []string{"START_SCRIPT", "START_SCRIPT_BASE64", "INIT_SCRIPTS"}

// markReruns marks the live steps upon which the guest's context agent runs again, if it has a script to run.
func (j *vmJob) markReruns() {
	var causes []string
	for i, step := range j.steps {
		context := j.vm.Section(core.SectionContext)
		switch {
		case !step.IsLive():
			continue
		case step.Op == core.OpUpdateContext && j.reachesGuest():
			context = j.sectionAfter(core.SectionContext)
		case step.Op != core.OpGrowDisk:
			continue
		}
		if slices.ContainsFunc(scriptKeys, func(key string) bool { return context[key] != "" }) {
			j.steps[i].RerunsScript = true
			causes = append(causes, string(step.Op))
		}
	}
	if len(causes) > 0 {
		j.warn(j.origin, problemf(core.CodeRerunsScript, "the guest's start script and network setup run again, now: its context agent runs after %q.",
			causes[0]).fix("If the script must not run twice, change it first, or make this change while the VM is off."))
	}
}

// checkManager tells of a VM that a service or a virtual router looks after. That may replace it, or miss it.
func (j *vmJob) checkManager() {
	var manager, remedy string
	switch service, router := j.vm.Tags["SERVICE_ID"], j.vm.Template["VROUTER_ID"]; {
	case service != "":
		manager = "OneFlow service " + service
		if role := j.vm.Tags["ROLE_NAME"]; role != "" {
			manager += " (role " + role + ")"
		}
		remedy = "Use oneflow scale or oneflow delete. If the service is gone, first remove the VM's tag SERVICE_ID."
	case router != "":
		manager = "virtual router " + router
		remedy = "Use onevrouter delete " + router + "."
	default:
		return
	}
	change := core.Change{Steps: j.steps}
	switch {
	case change.Deletes():
		j.block(j.origin, problemf(core.CodeManaged, "the VM belongs to %s, which would miss it or replace it.", manager).fix("%s", remedy))
	case change.StopsGuest():
		j.warn(j.origin, problemf(core.CodeManaged, "the VM belongs to %s, which may take its stop for a failure.", manager))
	}
}

// checkPersistentDisks blocks a deletion that would drop what the guest has written to a persistent image.
// The server writes such a disk back when it terminates a VM, but not one that is pending or on hold.
func (j *vmJob) checkPersistentDisks() {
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
		j.block(j.origin, problemf(core.CodeLosesData,
			"the VM has run, and is %s now. Deleting it in this state drops its changes to the persistent image %s.", j.vm.State, core.List(images, "and")).
			fix(`First apply desired_state = "running" to it, and delete it then.`))
	}
}

// restoreMargin covers a shutdown that outlasts its step, and the calls around the steps.
const restoreMargin = 4 * time.Minute

// TimeToRestore gives how long it can take from a change's step i until the VM has been told to go back to
// how it was. It is 0 if the step disrupts nothing that a later one takes back.
func TimeToRestore(change core.Change, i int) time.Duration {
	last := lastIndexFunc(change.Steps, func(step core.Step) bool { return step.When == core.Always })
	step := change.Steps[i]
	if last <= i || step.When != core.OnSuccess || !step.IsMove() && step.Op != core.OpClearReady {
		return 0
	}
	total := restoreMargin
	for _, step := range change.Steps[i:last] {
		if step.Guest != nil {
			total += time.Duration(step.Guest.Delay)
		}
		if step.Op != core.OpClearReady && (step.Guest == nil || step.Guest.Ready) {
			total += time.Duration(step.Timeout)
		}
	}
	return total
}
