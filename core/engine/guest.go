package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/planner"
)

// clearReady is the edit of an OpClearReady. A plan does not hold it: READY is the guest's, so a change of it
// makes no plan stale, and is not undone.
var clearReady = core.Edit{Field: core.ReadyField, Before: core.Sealed()}

// waitForGuest carries out an OpWaitForGuest.
func (a *attempt) waitForGuest() {
	began, wait := time.Now(), *a.step.Guest
	a.result = core.StepResult{Step: a.step.ID, Status: core.StepStarted, Started: began.UTC()}
	// A failure to journal is kept, and stops the next write.
	_ = a.report(a.object, a.step, a.result)

	// A guest that is still booting would miss the shutdown that puts it back, so a cancel does not end that wait.
	patience := a.wanted
	later := a.change.Steps[a.index+1:]
	if next := slices.IndexFunc(later, func(step core.Step) bool { return step.When == core.Always }); next >= 0 && later[next].ShutsDownGuest() {
		patience = a.ctx
	}
	if !wait.Ready {
		sleepUntil(patience, wait.Delay.From(began))
	}
	a.deadline = max(a.step.Timeout, wait.Delay).From(began)
	var vm *core.VM
	a.await(patience, func() bool {
		object, err := a.look()
		if err != nil {
			a.end(core.StepFailed, "the VM cannot be read: %s", a.quote(err.Error()))
			return true
		}
		vm, _ = objectAs[*core.VM](object)
		switch {
		case vm == nil:
		case vm.State != core.Running && vm.State != core.Transient:
			a.end(core.StepFailed, "the guest did not come up. %s %s", whereIs(vm), a.logAdvice())
		case (vm.ShowsReady() || !wait.Ready) && !a.lookedAt.Before(wait.Delay.From(began)):
			a.end(core.StepSucceeded, "")
		}
		return a.result.Status != core.StepStarted
	})
	switch {
	case a.result.Status != core.StepStarted:
	case patience.Err() != nil:
		a.end(core.StepSkipped, cancelled)
	case vm == nil:
		a.end(core.StepFailed, "the cloud is unavailable; when it is back, use onetui resume")
	default:
		a.end(core.StepFailed, "the guest has not reported READY within %s. %s Check its console, and that it reaches OneGate. "+
			"When it has reported, use onetui resume.", a.step.Timeout, whereIs(vm))
	}
}

// noteBoot takes in a step that may have booted a guest which reports nothing.
func (r *run) noteBoot(step core.Step, result core.StepResult) {
	if step.BootDelay == 0 || result.Sent.IsZero() || result.Void {
		return
	}
	if up := step.BootDelay.From(cmp.Or(result.Finished, time.Now())); up.After(r.guestsUp) {
		r.guestsUp = up
	}
}

// whenGuestsAreUp gives the time from which all guests that the run has booted so far count as up.
func (r *run) whenGuestsAreUp() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.guestsUp
}

// awaitGuests holds a change that stops a guest back until the guests before it have had time to boot.
func (r *run) awaitGuests(p *progress, up time.Time) {
	if p.StopsGuest() && !p.midway && time.Now().Before(up) {
		r.tell(core.Event{Object: p.Object, Step: p.Steps[0], State: core.AwaitingBoot})
		sleepUntil(r.wanted, up)
	}
}

// tokenFallsShort says why the caller's login may end between a change's step i and the step that takes it back.
// It gives "" if the login will last.
func tokenFallsShort(caller core.Caller, change core.Change, i int) string {
	needed, left := planner.TimeToRestore(change, i), time.Until(caller.Expires)
	if caller.Expires.IsZero() || needed == 0 || left > needed {
		return ""
	}
	return fmt.Sprintf("your login token ends in %s, and it can take %s to bring the VM back",
		core.Duration(max(left, 0).Round(time.Second)), core.Duration(needed))
}

const tokenRemedy = "Sign in again, for example with oneuser login --force, or set a shorter timeout."

// tokenBlockers tells of the VMs that the caller's login may not last to bring back.
func tokenBlockers(caller core.Caller, plan *core.Plan) (findings []core.Finding) {
	if caller.Expires.IsZero() {
		return nil
	}
	for _, change := range plan.Changes {
		first := slices.IndexFunc(change.Steps, core.Step.IsMove)
		if first < 0 {
			continue
		}
		if cause := tokenFallsShort(caller, change, first); cause != "" {
			findings = append(findings, core.Finding{
				Code: core.CodeTokenExpires, Severity: core.Blocker, Object: change.Object, Message: cause + ".", Remedy: tokenRemedy,
			})
		}
	}
	return findings
}
