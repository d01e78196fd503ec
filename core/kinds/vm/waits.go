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

// addWaits adds to the VM's steps those that tell when its guest is up. RUNNING says only that it has been started.
func addWaits(d draft) {
	maskChecks(d.target)
	boot := bootStep(d.target)
	waitsForReady := d.want.WaitReady.Or(boot >= 0 && reportsReady(d) && needsToBeUp(d.target))
	lastLive := plan.Change{Steps: d.Steps}.LastIndex(plan.Step.IsLive)
	// A guest reports READY when it boots, and when its context agent runs again. No other report is news.
	rerun := plan.Change{Steps: d.Steps}.LastIndex(func(step plan.Step) bool { return rerunsAgent(d, step) })
	reportsAgain := d.want.WaitReady.Value && rerun > boot
	hasOldReady := plan.ShowsReady(d.vm) || boot >= 0

	var clears []int
	if boot >= 0 && waitsForReady && (plan.ShowsReady(d.vm) || d.vm.Placement.Starts > 0) {
		// A guest that is restored on the way does not report, so it keeps its READY until it is shut down.
		clears = append(clears, max(slices.IndexFunc(d.Steps[:boot], plan.Step.ShutsDownGuest),
			slices.IndexFunc(d.Steps, plan.Step.IsMove)))
	}
	if reportsAgain && hasOldReady {
		clears = append(clears, rerun)
	}

	var steps []plan.Step
	for i, step := range d.Steps {
		if slices.Contains(clears, i) {
			steps = append(steps, clearReady(d.target, step))
		}
		var wait plan.GuestWait
		if step.StartsGuest() || i == lastLive {
			wait = askedWait(d.target, i)
			wait.Ready = i > boot && d.want.WaitReady.Value && (!hasOldReady || reportsAgain && i == lastLive)
		}
		wait.Ready = wait.Ready || i == boot && waitsForReady
		if i == boot && !waitsForReady && !d.want.WaitDelay.Given && wait.Checks == (plan.Checks{}) {
			// A guest that is still booting misses a request to shut down.
			if slices.ContainsFunc(d.Steps[i:], plan.Step.ShutsDownGuest) {
				wait.Delay = value.Duration(d.Site.BootDelay)
			} else {
				step.BootDelay = value.Duration(d.Site.BootDelay)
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
				Timeout: value.Duration(d.want.WaitTimeout.Or(d.timeout())),
			})
		}
	}
	d.Steps = steps
	checkWaits(d)
	addFirstCheck(d)
}

// askedWait gives the delay and the checks for the wait after step i.
func askedWait(t *target, i int) plan.GuestWait {
	wait := plan.GuestWait{Delay: value.Duration(t.want.WaitDelay.Value)}
	// The service need be healthy only once the guest has all that it gets.
	if t.want.Checks != (plan.Checks{}) && !slices.ContainsFunc(t.Steps[i+1:], plan.Step.StartsGuest) {
		wait.Checks = t.want.Checks
		wait.StableFor = value.Duration(t.want.StableFor.Or(plan.DefaultStableFor))
	}
	return wait
}

// bootStep gives the index of the step that boots the guest, or -1. One that restores its memory is no boot.
func bootStep(t *target) int {
	return slices.IndexFunc(t.Steps, func(step plan.Step) bool {
		from, _, _ := step.Transition()
		restores := from.HoldsMemory() || t.vm.Placement.Saved && (from == model.Hold || from == model.Pending)
		return step.StartsGuest() && !restores
	})
}

// needsToBeUp reports whether the boot ends a restart, or something goes after it.
func needsToBeUp(t *target) bool {
	hasShutdown := slices.ContainsFunc(t.Steps, plan.Step.ShutsDownGuest)
	return hasShutdown || t.Plan.Rollout != nil || len(t.fleetNames()) > 0
}

// reportsReady reports whether the guest has said READY before, and the plan leaves it able to say so again.
func reportsReady(d draft) bool {
	silences := slices.ContainsFunc(d.context, func(edit plan.Edit) bool {
		return isNeededForReady(edit.Field) && !d.sectionAfter(core.SectionContext).IsYes(string(edit.Field.Key))
	})
	return !d.isNew && plan.ShowsReady(d.vm) && !silences && !kind.EditedTo(d.tags, plan.ReadyField).Given
}

func isNeededForReady(field core.Field) bool {
	return field.Section == core.SectionContext && (field.Key == "REPORT_READY" || field.Key == "TOKEN")
}

func clearReady(t *target, next plan.Step) plan.Step {
	step := plan.Step{
		Op:      plan.OpClearReady,
		Sets:    []plan.Edit{},
		When:    plan.OnSuccess,
		Await:   plan.AwaitSettled,
		Timeout: value.Duration(t.timeout()),
	}
	// A pending VM boots by itself, and a report from that boot must not be cleared.
	if next.Op == plan.OpWait {
		step.Expects = []plan.Condition{{Field: core.Field{Key: core.KeyState}, Value: model.Pending.Value()}}
	}
	return step
}

// checkWaits tells of a wait that may never end, and of one that was asked for and would prove nothing.
func checkWaits(d draft) {
	context := d.sectionAfter(core.SectionContext)
	origin := cmp.Or(d.want.WaitReady.Origin, d.Origin)
	timeout := value.Duration(d.want.WaitTimeout.Or(d.timeout()))
	remedy := msgAskForReadyOrDelay.With()
	waitsForReady := slices.ContainsFunc(d.Steps, func(s plan.Step) bool { return s.Guest != nil && s.Guest.Ready })
	reachesGuest := slices.ContainsFunc(d.Steps, func(s plan.Step) bool { return s.IsLive() || s.StartsGuest() })
	switch isAsked := context.IsYes("REPORT_READY"); {
	case !waitsForReady && reachesGuest && d.want.WaitReady.Value:
		d.Warn(origin, msgReadyIsOld.With())
	case !waitsForReady:
	case !plan.ShowsReady(d.vm) && (!isAsked || !context.IsYes("TOKEN")):
		d.Warn(origin, msgNeverReady.With(timeout).Fix(remedy))
	case !isAsked:
		d.Warn(origin, msgReadyNoLongerAsked.With(timeout).Fix(remedy))
	}
	if d.want.StableFor.Value > 0 && d.want.Checks == (plan.Checks{}) {
		d.Warn(d.want.StableFor.Origin, msgStableWithoutCheck.With())
	}
}

// rerunsAgent reports whether the guest's context agent runs again upon a step.
func rerunsAgent(d draft, step plan.Step) bool {
	if step.Op == model.OpUpdateContext {
		return step.IsLive() && reachesGuest(d)
	}
	return step.IsLive() && slices.Contains([]plan.Op{model.OpGrowDisk, model.OpAttachNIC, model.OpDetachNIC}, step.Op)
}

// scriptKeys are the context keys that the guest's agent runs whenever it runs.
var scriptKeys = []string{"START_SCRIPT", "START_SCRIPT_BASE64", "INIT_SCRIPTS"}

// markReruns marks the live steps upon which the guest's context agent runs again, if it has a script to run.
func markReruns(d draft) {
	var causes []string
	for i, step := range d.Steps {
		if !rerunsAgent(d, step) {
			continue
		}
		context := d.vm.Section(core.SectionContext)
		if step.Op == model.OpUpdateContext {
			context = d.sectionAfter(core.SectionContext)
		}
		if slices.ContainsFunc(scriptKeys, func(key string) bool { return context[key] != "" }) {
			d.Steps[i].RerunsScript = true
			causes = append(causes, string(step.Op))
		}
	}
	if len(causes) > 0 {
		d.Warn(d.Origin, msgRerunsScript.With(causes[0]))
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
