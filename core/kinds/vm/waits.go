package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// waiter adds the steps that tell when a guest is up, and tells what the guest goes through.
type waiter struct{ *target }

// addWaits adds to the VM's steps those that tell when its guest is up. RUNNING says only that it has been started.
func (w waiter) addWaits() {
	w.maskChecks()
	boot := w.bootStep()
	waitsForReady := w.want.WaitReady.Or(boot >= 0 && w.reportsReady() && w.needsToBeUp())
	lastLive := plan.Change{Steps: w.Steps}.LastIndex(plan.Step.IsLive)
	// A guest reports READY when it boots, and when its context agent runs again. No other report is news.
	rerun := plan.Change{Steps: w.Steps}.LastIndex(w.rerunsAgent)
	reportsAgain := w.want.WaitReady.Value && rerun > boot
	hasOldReady := plan.ShowsReady(w.vm) || boot >= 0

	var clears []int
	if boot >= 0 && waitsForReady && (plan.ShowsReady(w.vm) || w.vm.Placement.Starts > 0) {
		// A guest that is restored on the way does not report, so it keeps its READY until it is shut down.
		clears = append(clears, max(slices.IndexFunc(w.Steps[:boot], plan.Step.ShutsDownGuest),
			slices.IndexFunc(w.Steps, plan.Step.IsMove)))
	}
	if reportsAgain && hasOldReady {
		clears = append(clears, rerun)
	}

	var steps []plan.Step
	for i, step := range w.Steps {
		if slices.Contains(clears, i) {
			steps = append(steps, w.clearReady(step))
		}
		var wait plan.GuestWait
		if step.StartsGuest() || i == lastLive {
			wait = w.askedWait(i)
			wait.Ready = i > boot && w.want.WaitReady.Value && (!hasOldReady || reportsAgain && i == lastLive)
		}
		wait.Ready = wait.Ready || i == boot && waitsForReady
		if i == boot && !waitsForReady && !w.want.WaitDelay.Given && wait.Checks == (plan.Checks{}) {
			// A guest that is still booting misses a request to shut down.
			if slices.ContainsFunc(w.Steps[i:], plan.Step.ShutsDownGuest) {
				wait.Delay = value.Duration(w.Site.BootDelay)
			} else {
				step.BootDelay = value.Duration(w.Site.BootDelay)
			}
		}
		steps = append(steps, step)
		if wait != (plan.GuestWait{}) {
			steps = append(steps, plan.Step{
				Op:      plan.OpWaitForGuest,
				Sets:    []plan.Edit{},
				Guest:   &wait,
				When:    plan.AfterStep,
				Await:   plan.AwaitGuest,
				Timeout: value.Duration(w.want.WaitTimeout.Or(w.timeout())),
			})
		}
	}
	w.Steps = steps
	w.checkWaits()
	w.addFirstCheck()
}

// askedWait gives the delay and the checks for the wait after step i.
func (w waiter) askedWait(i int) plan.GuestWait {
	wait := plan.GuestWait{Delay: value.Duration(w.want.WaitDelay.Value)}
	// The service need be healthy only once the guest has all that it gets.
	if w.want.Checks != (plan.Checks{}) && !slices.ContainsFunc(w.Steps[i+1:], plan.Step.StartsGuest) {
		wait.Checks = w.want.Checks
		wait.StableFor = value.Duration(w.want.StableFor.Or(plan.DefaultStableFor))
	}
	return wait
}

// bootStep gives the index of the step that boots the guest, or -1. One that restores its memory is no boot.
func (w waiter) bootStep() int {
	return slices.IndexFunc(w.Steps, func(step plan.Step) bool {
		from, _, _ := step.Transition()
		restores := from.HoldsMemory() || w.vm.Placement.Saved && (from == core.Hold || from == core.Pending)
		return step.StartsGuest() && !restores
	})
}

// needsToBeUp reports whether the boot ends a restart, or something goes after it.
func (w waiter) needsToBeUp() bool {
	hasShutdown := slices.ContainsFunc(w.Steps, plan.Step.ShutsDownGuest)
	return hasShutdown || w.Plan.Rollout != nil || len(w.fleetNames()) > 0
}

// reportsReady reports whether the guest has said READY before, and the plan leaves it able to say so again.
func (w waiter) reportsReady() bool {
	silences := slices.ContainsFunc(w.context, func(edit plan.Edit) bool {
		return isNeededForReady(edit.Field) && !w.sectionAfter(core.SectionContext).IsYes(string(edit.Field.Key))
	})
	return !w.isNew && plan.ShowsReady(w.vm) && !silences && !kind.EditedTo(w.tags, plan.ReadyField).Given
}

func isNeededForReady(field core.Field) bool {
	return field.Section == core.SectionContext && (field.Key == "REPORT_READY" || field.Key == "TOKEN")
}

func (w waiter) clearReady(next plan.Step) plan.Step {
	step := plan.Step{
		Op:      plan.OpClearReady,
		Sets:    []plan.Edit{},
		When:    plan.OnSuccess,
		Await:   plan.AwaitSettled,
		Timeout: value.Duration(w.timeout()),
	}
	// A pending VM boots by itself, and a report from that boot must not be cleared.
	if next.Op == plan.OpWait {
		step.Expects = []plan.Condition{{Field: core.Field{Key: core.KeyState}, Value: core.Pending.Value()}}
	}
	return step
}

// checkWaits tells of a wait that may never end, and of one that was asked for and would prove nothing.
func (w waiter) checkWaits() {
	context := w.sectionAfter(core.SectionContext)
	origin := cmp.Or(w.want.WaitReady.Origin, w.Origin)
	timeout := value.Duration(w.want.WaitTimeout.Or(w.timeout()))
	remedy := msgAskForReadyOrDelay.With()
	waitsForReady := slices.ContainsFunc(w.Steps, func(s plan.Step) bool { return s.Guest != nil && s.Guest.Ready })
	reachesGuest := slices.ContainsFunc(w.Steps, func(s plan.Step) bool { return s.IsLive() || s.StartsGuest() })
	switch isAsked := context.IsYes("REPORT_READY"); {
	case !waitsForReady && reachesGuest && w.want.WaitReady.Value:
		w.Warn(origin, msgReadyIsOld.With())
	case !waitsForReady:
	case !plan.ShowsReady(w.vm) && (!isAsked || !context.IsYes("TOKEN")):
		w.Warn(origin, msgNeverReady.With(timeout).Fix(remedy))
	case !isAsked:
		w.Warn(origin, msgReadyNoLongerAsked.With(timeout).Fix(remedy))
	}
	if w.want.StableFor.Value > 0 && w.want.Checks == (plan.Checks{}) {
		w.Warn(w.want.StableFor.Origin, msgStableWithoutCheck.With())
	}
}

// rerunsAgent reports whether the guest's context agent runs again upon a step.
func (w waiter) rerunsAgent(step plan.Step) bool {
	if step.Op == model.OpUpdateContext {
		return step.IsLive() && contextEditor(w).reachesGuest()
	}
	return step.IsLive() && slices.Contains([]plan.Op{model.OpGrowDisk, model.OpAttachNIC, model.OpDetachNIC}, step.Op)
}

// scriptKeys are the context keys that the guest's agent runs whenever it runs.
var scriptKeys = []string{"START_SCRIPT", "START_SCRIPT_BASE64", "INIT_SCRIPTS"}

// markReruns marks the live steps upon which the guest's context agent runs again, if it has a script to run.
func (w waiter) markReruns() {
	var causes []string
	for i, step := range w.Steps {
		if !w.rerunsAgent(step) {
			continue
		}
		context := w.vm.Section(core.SectionContext)
		if step.Op == model.OpUpdateContext {
			context = w.sectionAfter(core.SectionContext)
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
	msgNeverReady = core.DefineFinding(core.CodeSideEffect, "vm.never-ready",
		"the guest has never reported READY, and its context does not ask it to. The wait would fail after %s.",
		"")
	msgReadyNoLongerAsked = core.DefineFinding(core.CodeSideEffect, "vm.ready-no-longer-asked",
		"the guest has reported READY, but its context does not ask it to any more. Unless it reports by "+
			"itself, the wait fails after %s.",
		"")
	msgReadyIsOld = core.DefineFinding(core.CodeCannotCheck, "vm.ready-already-shown",
		"the guest does not report again after this change, so the READY that it shows proves nothing about it.",
		"Give wait_for a tcp, http or exec check.")
	msgStableWithoutCheck = core.DefineFinding(core.CodeSideEffect, "vm.stable-without-check",
		"stable_for has no effect.", "Give wait_for a tcp, http or exec check.")
	msgRerunsScript = core.DefineFinding(core.CodeRerunsScript, "vm.reruns-script",
		"the guest's start script and network setup run again, now: its context agent runs after %q.",
		"If the script must not run twice, change it first, or make this change while the VM is off.")
)
