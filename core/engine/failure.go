package engine

import (
	"cmp"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// whereIs says in a sentence how a VM stands, and on which host.
func whereIs(status core.Status) core.Message {
	state := cmp.Or(status.Power.Traits().Words, msgInState.With(status.State))
	if status.Host == "" {
		return msgVMState.With(state)
	}
	return msgVMStateOnHost.With(state, status.Host)
}

// logAdvice points to the VM's log: the server cuts a driver's message short.
func (a *attempt) logAdvice() core.Message {
	if a.site.VMLog == "" {
		return msgLog.With()
	}
	return msgLogAt.With(fmt.Sprintf(a.site.VMLog, a.target.ID))
}

// driverFailure tells of a step that the hypervisor has not carried out: what failed, where the VM is now,
// where the reason can be read, and how to go on.
func (w *watch) driverFailure(difference core.Message, complaint string) core.Message {
	status := w.last.Status()
	what := msgFailed.With(w.whatFailed())
	if !difference.IsZero() && !w.step.IsMove() && !w.step.Op.Traits().Migrates {
		what = msgFailedWithValues.With(w.whatFailed(), difference)
	}
	where := whereIs(status)
	if status.Power.Runs() && w.step.Op.Traits().Migrates {
		where = msgStillRunningOn.With(status.Host)
	}
	var why core.Message
	if complaint != "" {
		why = msgServerSays.With(strings.TrimRight(complaint, ". \n"))
	}
	return core.Sentences(what, where, why, w.logAdvice(), w.wayOn(status.Power))
}

func (w *watch) whatFailed() core.Message {
	switch from, _, _ := w.step.Transition(); {
	case w.step.Op.Traits().Migrates:
		return msgMigration.With(w.step.Sets[0].After)
	case w.step.StartsGuest() && from.HoldsMemory():
		return msgWaking.With()
	case w.step.StartsGuest():
		return msgBoot.With()
	}
	return msgStep.With(w.step.Op)
}

// wayOn names only what works from the VM's state: resume and undo take no VM that is in a failure state.
func (w *watch) wayOn(state core.PowerState) core.Message {
	switch {
	case state.IsGone():
		return msgTerminated.With()
	case state.Traits().IsOutOfReach:
		return msgCheckHost.With()
	case state.Traits().NeedsRecovery && w.step.Op.Recovers():
		return msgRecoverAgain.With(w.target.ID)
	case state.Traits().NeedsRecovery:
		return msgRecoverThenResume.With(w.target.ID)
	case w.step.Op.Traits().Migrates:
		return msgResumeOrOtherHost.With()
	case w.step.When == plan.Always && w.step.StartsGuest():
		return msgResumeOrUndo.With()
	}
	return msgResume.With()
}

// shortfall tells of an object that is at rest and lacks the step's values.
func (w *watch) shortfall(difference core.Message, complaint string) core.Message {
	switch {
	case w.isGracefulShutdown() && w.last.Status().Power.Runs():
		return withComplaint(msgDidNotShutDown.With(), complaint)
	case w.step.Op == plan.OpCheckEmpty:
		return msgStillHolds.With(w.object.Kind.Main().Noun(), w.last.Value(w.step.Sets[0].Field))
	case w.object.Kind.RunsGuests() && (w.moved || complaint != ""):
		return w.driverFailure(difference, complaint)
	}
	return withComplaint(msgNotCarriedOut.With(difference), complaint)
}

func (w *watch) brokenMessage(status core.Status, complaint string) core.Message {
	if w.object.Kind.RunsGuests() {
		return w.driverFailure(core.Message{}, complaint)
	}
	return withComplaint(msgEndedIn.With(status.State), complaint)
}

// withComplaint adds the server's words, if there are any.
func withComplaint(message core.Message, complaint string) core.Message {
	if complaint == "" {
		return message
	}
	return msgWithComplaint.With(message, complaint)
}

// timeOut ends a step whose time has run out.
func (w *watch) timeOut() {
	after := w.step.Timeout
	if w.last == nil || w.state == unavailable {
		w.end(history.StepUnknown, msgOutageAfterSending.With())
		return
	}
	status := w.last.Status()
	w.missed = true
	w.stillBusy = status.Phase == core.Busy
	switch {
	case !w.step.Await.IncludesRest(), status.Phase == core.Settled:
		w.fail(w.shortfall(w.difference(), ""))
	case status.Phase == core.Queued:
		reason := cmp.Or(core.Quote(w.quote(status.Refusal.Reason)), msgSchedulerSilent.With())
		w.fail(msgStillPending.With(after, reason))
	case w.step.Op.Traits().Migrates:
		w.end(history.StepUnknown, msgStillMigrating.With(w.step.Sets[0].After, w.logAdvice()))
	case w.isGracefulShutdown() && status.Work != core.CleaningUp:
		w.fail(msgStillShuttingDown.With(after, status.State))
	default:
		w.fail(msgStillBusy.With(status.State, after, status.Advice()))
	}
}

var (
	msgInState          = core.DefineMessage("engine.in-state", "in %s")
	msgVMState          = core.DefineMessage("engine.vm-state", "The VM is %s.")
	msgVMStateOnHost    = core.DefineMessage("engine.vm-state-on-host", "The VM is %s on %s.")
	msgLog              = core.DefineMessage("engine.log", "Its whole log is on the front end.")
	msgLogAt            = core.DefineMessage("engine.log-at", "Its whole log is on the front end, in %s.")
	msgFailed           = core.DefineMessage("engine.failed", "%s failed.")
	msgFailedWithValues = core.DefineMessage("engine.failed-with-values", "%s failed (%s).")
	msgStillRunningOn   = core.DefineMessage("engine.still-running-on", "The VM is still running on %s.")
	msgServerSays       = core.DefineMessage("engine.server-says", "The server says: %s.")
	msgMigration        = core.DefineMessage("engine.migration", "the migration to %s")
	msgWaking           = core.DefineMessage("engine.waking", "waking the guest")
	msgBoot             = core.DefineMessage("engine.boot", "the boot")
	msgStep             = core.DefineMessage("engine.step", "the step %q")
	msgTerminated       = core.DefineMessage("engine.terminated", "Someone has terminated it.")
	msgCheckHost        = core.DefineMessage("engine.check-host",
		"Check its host. When the VM is running or off again, use onetui resume.")
	msgRecoverThenResume = core.DefineMessage("engine.recover-then-resume",
		"Remove the cause, run onetui do recover %s, and then use onetui resume.")
	msgRecoverAgain = core.DefineMessage("engine.recover-again",
		"Remove the cause, and run onetui do recover %s again.")
	msgResumeOrOtherHost = core.DefineMessage("engine.resume-or-other-host",
		"Remove the cause and use onetui resume, or plan again with another host.")
	msgResumeOrUndo = core.DefineMessage("engine.resume-or-undo",
		"Remove the cause and use onetui resume, or use onetui undo to start it with its old values.")
	msgResume         = core.DefineMessage("engine.resume", "Remove the cause, and use onetui resume.")
	msgDidNotShutDown = core.DefineMessage("engine.did-not-shut-down",
		"the guest did not shut down and is still running")
	msgStillHolds    = core.DefineMessage("engine.still-holds", "the %s still holds %s")
	msgNotCarriedOut = core.DefineMessage("engine.not-carried-out",
		"the server accepted the call, and did not make the change (%s)")
	msgEndedIn            = core.DefineMessage("engine.ended-in", "ended in %s")
	msgWithComplaint      = core.DefineMessage("engine.with-complaint", "%s. The server says: %s")
	msgOutageAfterSending = core.DefineMessage("engine.outage-after-sending",
		"sent, but the cloud has become unavailable; when it is back, use onetui resume")
	msgSchedulerSilent = core.DefineMessage("engine.scheduler-silent",
		"nothing; check its cluster quotas")
	msgStillPending = core.DefineMessage("engine.still-pending",
		"the VM is still pending after %s. The scheduler says: %s")
	msgStillMigrating = core.DefineMessage("engine.still-migrating",
		"the migration to %s is still going on. Let it finish, and then use onetui resume. %s")
	msgStillShuttingDown = core.DefineMessage("engine.still-shutting-down",
		"the guest is still running after %s (%s) and may yet shut down; if it stays so, as after a restart "+
			"of oned, use onetui do recover")
	msgStillBusy = core.DefineMessage("engine.still-busy", "still in %s after %s; %s")
)
