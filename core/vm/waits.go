package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
)

// waiter adds the steps that tell when a guest is up, and tells what the guest goes through.
type waiter struct{ *target }

// addWaits adds to the VM's steps those that tell when its guest is up. RUNNING says only that it has been started.
func (w waiter) addWaits() {
	boot := w.bootStep()
	waitsForReady := w.want.WaitReady.Or(boot >= 0 && w.reportsReady() && w.needsToBeUp())
	asked := core.GuestWait{
		Ready:  w.want.WaitReady.Value,
		Delay:  core.Duration(w.want.WaitDelay.Value),
		Checks: w.want.Checks,
	}
	lastLive := core.Change{Steps: w.Steps}.LastIndex(core.Step.IsLive)
	clearAt := -1
	if boot >= 0 && waitsForReady && (core.ShowsReady(w.vm) || w.vm.Placement.Starts > 0) {
		// A guest that is restored on the way does not report, so it keeps its READY until it is shut down.
		clearAt = max(slices.IndexFunc(w.Steps[:boot], core.Step.ShutsDownGuest),
			slices.IndexFunc(w.Steps, core.Step.IsMove))
	}

	var steps []core.Step
	for i, step := range w.Steps {
		if i == clearAt {
			steps = append(steps, w.clearReady(step))
		}
		var wait core.GuestWait
		if step.StartsGuest() || i == lastLive {
			wait = asked
		}
		if i <= boot {
			wait.Ready = waitsForReady && i == boot
		}
		// The service need be healthy only once the guest has all that it gets.
		if slices.ContainsFunc(w.Steps[i+1:], core.Step.StartsGuest) {
			wait.Checks = core.Checks{}
		}
		if i == boot && !waitsForReady && !w.want.WaitDelay.Given && wait.Checks == (core.Checks{}) {
			// A guest that is still booting misses a request to shut down.
			if slices.ContainsFunc(w.Steps[i:], core.Step.ShutsDownGuest) {
				wait.Delay = core.Duration(w.Site.BootDelay)
			} else {
				step.BootDelay = core.Duration(w.Site.BootDelay)
			}
		}
		steps = append(steps, step)
		if wait != (core.GuestWait{}) {
			steps = append(steps, core.Step{
				Op:      core.OpWaitForGuest,
				Sets:    []core.Edit{},
				Guest:   &wait,
				When:    core.AfterStep,
				Await:   core.AwaitGuest,
				Timeout: core.Duration(w.want.WaitTimeout.Or(w.timeout())),
			})
		}
	}
	if slices.ContainsFunc(steps, func(step core.Step) bool { return step.Guest != nil && step.Guest.Ready }) {
		w.checkWaitForReady(boot >= 0)
	}
	w.Steps = steps
	w.addFirstCheck()
}

// bootStep gives the index of the step that boots the guest, or -1. One that restores its memory is no boot.
func (w waiter) bootStep() int {
	return slices.IndexFunc(w.Steps, func(step core.Step) bool {
		from, _, _ := step.Transition()
		restores := from.HoldsMemory() || w.vm.Placement.Saved && (from == core.Hold || from == core.Pending)
		return step.StartsGuest() && !restores
	})
}

// needsToBeUp reports whether the boot ends a restart, or something goes after it.
func (w waiter) needsToBeUp() bool {
	hasShutdown := slices.ContainsFunc(w.Steps, core.Step.ShutsDownGuest)
	return hasShutdown || w.Plan.Rollout != nil || len(w.fleetNames()) > 0
}

// reportsReady reports whether the guest has said READY before, and the plan leaves it able to say so again.
func (w waiter) reportsReady() bool {
	silences := slices.ContainsFunc(w.context, func(edit core.Edit) bool {
		return isNeededForReady(edit.Field) && !w.sectionAfter(core.SectionContext).IsYes(string(edit.Field.Key))
	})
	return !w.isNew && core.ShowsReady(w.vm) && !silences && !kind.EditedTo(w.tags, core.ReadyField).Given
}

func isNeededForReady(field core.Field) bool {
	return field.Section == core.SectionContext && (field.Key == "REPORT_READY" || field.Key == "TOKEN")
}

func (w waiter) clearReady(next core.Step) core.Step {
	step := core.Step{
		Op:      core.OpClearReady,
		Sets:    []core.Edit{},
		When:    core.OnSuccess,
		Await:   core.AwaitSettled,
		Timeout: core.Duration(w.timeout()),
	}
	// A pending VM boots by itself, and a report from that boot must not be cleared.
	if next.Op == core.OpWait {
		step.Expects = []core.Condition{{Field: core.Field{Key: core.KeyState}, Value: core.Pending.Value()}}
	}
	return step
}

// checkWaitForReady tells of a wait that may never end, or that ends at once.
func (w waiter) checkWaitForReady(boots bool) {
	context := w.sectionAfter(core.SectionContext)
	origin := cmp.Or(w.want.WaitReady.Origin, w.Origin)
	timeout := core.Duration(w.want.WaitTimeout.Or(w.timeout()))
	remedy := msgAskForReadyOrDelay.With()
	switch isAsked := context.IsYes("REPORT_READY"); {
	case !core.ShowsReady(w.vm) && (!isAsked || !context.IsYes("TOKEN")):
		w.Warn(origin, msgNeverReady.With(timeout).Fix(remedy))
	case boots && !isAsked:
		w.Warn(origin, msgReadyNoLongerAsked.With(timeout).Fix(remedy))
	case !boots && core.ShowsReady(w.vm) && w.want.WaitDelay.Value == 0:
		w.Warn(origin, msgReadyAlreadyShown.With())
	}
}

// scriptKeys are the context keys that the guest's agent runs whenever it runs.
var scriptKeys = []string{"START_SCRIPT", "START_SCRIPT_BASE64", "INIT_SCRIPTS"}

// markReruns marks the live steps upon which the guest's context agent runs again, if it has a script to run.
func (w waiter) markReruns() {
	var causes []string
	for i, step := range w.Steps {
		context := w.vm.Section(core.SectionContext)
		switch {
		case !step.IsLive():
			continue
		case step.Op == core.OpUpdateContext && contextEditor(w).reachesGuest():
			context = w.sectionAfter(core.SectionContext)
		case step.Op != core.OpGrowDisk && step.Op != core.OpAttachNIC && step.Op != core.OpDetachNIC:
			continue
		}
		if slices.ContainsFunc(scriptKeys, func(key string) bool { return context[key] != "" }) {
			w.Steps[i].RerunsScript = true
			causes = append(causes, string(step.Op))
		}
	}
	if len(causes) > 0 {
		w.Warn(w.Origin, msgRerunsScript.With(causes[0]))
	}
}

var (
	msgAskForReadyOrDelay = core.DefineMessage("vm.ask-for-ready-or-delay",
		`Set context = { TOKEN = "YES", REPORT_READY = "YES" }, or give wait_for a delay and ready = false.`)
	msgNeverReady = core.DefineProblem(core.CodeSideEffect, "vm.never-ready",
		"the guest has never reported READY, and its context does not ask it to. The wait would fail after %s.",
		"")
	msgReadyNoLongerAsked = core.DefineProblem(core.CodeSideEffect, "vm.ready-no-longer-asked",
		"the guest has reported READY, but its context does not ask it to any more. Unless it reports by "+
			"itself, the wait fails after %s.",
		"")
	msgReadyAlreadyShown = core.DefineProblem(core.CodeSideEffect, "vm.ready-already-shown",
		"the guest does not boot, so the READY that it shows already ends the wait at once.",
		"Give wait_for a delay too.")
	msgRerunsScript = core.DefineProblem(core.CodeRerunsScript, "vm.reruns-script",
		"the guest's start script and network setup run again, now: its context agent runs after %q.",
		"If the script must not run twice, change it first, or make this change while the VM is off.")
)
