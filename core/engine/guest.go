package engine

import (
	"cmp"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// clearReady is the edit of an OpClearReady. A plan does not hold it: READY is the guest's, so a change of it
// makes no plan stale, and is not undone.
var clearReady = plan.Edit{Field: plan.ReadyField, Before: value.Sealed()}

// waitForGuest carries out an OpWaitForGuest.
func (a *attempt) waitForGuest() {
	began := time.Now()
	wait := *a.step.Guest
	a.result = history.StepResult{Step: a.step.ID, Status: history.StepStarted, Started: began.UTC()}
	// A failure to journal is kept, and stops the next write.
	_ = a.report(a.object, a.step, a.result)

	// A guest that is still booting would miss the shutdown that puts it back, so a cancel does not end that wait.
	patience := a.wanted
	later := a.change.Steps[a.index+1:]
	next := slices.IndexFunc(later, func(step plan.Step) bool { return step.When == plan.Always })
	if next >= 0 && later[next].ShutsDownGuest() {
		patience = a.ctx
	}
	if !wait.Ready {
		sleepUntil(patience, wait.Delay.From(began))
	}
	a.deadline = (max(a.step.Timeout, wait.Delay) + wait.StableFor).From(began)
	// healthySince is when the checks began to hold, or zero. sickness is their last failure.
	var healthySince time.Time
	var vm core.Object
	var sickness core.Message
	a.await(patience, func() bool {
		var err error
		vm, err = a.look()
		if err != nil {
			a.fail(msgVMUnreadable.With(a.quote(err.Error())))
			return true
		}

		switch {
		case vm == nil:
		case !vm.Status().Power.Runs() && vm.Status().Phase != core.Busy:
			a.fail(msgGuestNotUp.With(whereIs(vm.Status()), a.logAdvice()))
		case (plan.ShowsReady(vm) || !wait.Ready) && !a.lookedAt.Before(wait.Delay.From(began)):
			checkedAt := a.lookedAt
			if found := a.sicknessOf(patience, vm); !found.IsZero() {
				sickness = found
				healthySince = time.Time{}
				return false
			}
			healthySince = cmp.Or(healthySince, checkedAt)
			if !checkedAt.Before(wait.StableFor.From(healthySince)) {
				a.end(history.StepSucceeded, core.Message{})
			}
		}
		return a.result.Status != history.StepStarted
	})
	switch {
	case a.result.Status != history.StepStarted:
	case patience.Err() != nil:
		a.end(history.StepSkipped, cancelled)
	case vm == nil:
		a.fail(msgOutage.With())
	case !healthySince.IsZero():
		a.fail(core.Clauses(msgNotStable.With(wait.StableFor, a.step.Timeout), sickness))
	case !sickness.IsZero():
		a.fail(msgNotHealthy.With(a.step.Timeout, sickness))
	default:
		a.fail(msgNotReady.With(a.step.Timeout, whereIs(vm.Status())))
	}
}

// noteBoot takes in a step that may have booted a guest which reports nothing.
func (r *run) noteBoot(step plan.Step, result history.StepResult) {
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
		r.tell(history.Event{Object: p.Object, Step: p.Steps[0], State: history.AwaitingBoot})
		sleepUntil(r.inWindow, up)
	}
}

var (
	msgVMUnreadable = core.DefineMessage("engine.vm-unreadable", "the VM cannot be read: %s")
	msgGuestNotUp   = core.DefineMessage("engine.guest-not-up", "the guest did not come up. %s %s")
	msgNotHealthy   = core.DefineMessage("engine.not-healthy", "the guest is not healthy after %s: %s")
	msgNotStable    = core.DefineMessage("engine.not-stable", "the guest has not stayed healthy for %s within %s")
	msgOutage       = core.DefineMessage("engine.outage",
		"the cloud is unavailable; when it is back, use onetui resume")
	msgNotReady = core.DefineMessage("engine.not-ready",
		"the guest has not reported READY within %s. %s Check its console, and that it reaches OneGate. When "+
			"it has reported, use onetui resume.")
)
