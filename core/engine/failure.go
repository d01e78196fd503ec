package engine

import (
	"cmp"
	"fmt"
	"strings"

	"oneplan/core"
)

// whereIs says in a sentence how a VM stands, and on which host.
func whereIs(vm *core.VM) string {
	state := map[core.VMState]string{core.Poweroff: "powered off", core.Hold: "on hold", core.Done: "deleted"}[vm.State]
	if vm.State == core.Failed || vm.State == core.Unknown || vm.State == core.Transient {
		state = "in " + vm.ServerState
	}
	if vm.Host() == "" {
		return fmt.Sprintf("The VM is %s.", cmp.Or(state, string(vm.State)))
	}
	return fmt.Sprintf("The VM is %s on %s.", cmp.Or(state, string(vm.State)), vm.Host())
}

// logAdvice points to the VM's log: the server cuts a driver's message short.
func (a *attempt) logAdvice() string {
	if a.site.VMLog == "" {
		return "Its whole log is on the front end."
	}
	return fmt.Sprintf("Its whole log is on the front end, in %s.", fmt.Sprintf(a.site.VMLog, a.target.ID))
}

// driverFailure tells of a step that the hypervisor has not carried out: what failed, where the VM is now,
// where the reason can be read, and how to go on.
func (w *watch) driverFailure(vm *core.VM, difference, complaint string) string {
	sentences := []string{w.whatFailed() + " failed.", whereIs(vm)}
	if difference != "" && !w.step.IsMove() && w.step.Op != core.OpMigrate {
		sentences[0] = fmt.Sprintf("%s failed (%s).", w.whatFailed(), difference)
	}
	if vm.State == core.Running && w.step.Op == core.OpMigrate {
		sentences[1] = fmt.Sprintf("The VM is still running on %s.", vm.Host())
	}
	if complaint != "" {
		sentences = append(sentences, "The server says: "+strings.TrimRight(complaint, ". \n")+".")
	}
	return strings.Join(append(sentences, w.logAdvice(), w.wayOn(vm)), " ")
}

func (w *watch) whatFailed() string {
	switch from, _, _ := w.step.Transition(); {
	case w.step.Op == core.OpMigrate:
		return "the migration to " + w.step.Sets[0].After.Reveal()
	case w.step.StartsGuest() && from.HoldsMemory():
		return "waking the guest"
	case w.step.StartsGuest():
		return "the boot"
	}
	return fmt.Sprintf("%q", w.step.Op)
}

// wayOn names only what works from the VM's state: resume and undo take no VM that is in a failure state.
func (w *watch) wayOn(vm *core.VM) string {
	switch {
	case vm.State == core.Done:
		return "Someone has terminated it."
	case vm.State == core.Unknown:
		return "Check its host. When the VM is running or off again, use onetui resume."
	case vm.State == core.Failed:
		return fmt.Sprintf("Remove the cause, run onevm recover --retry %d, and then use onetui resume.", vm.ID)
	case w.step.Op == core.OpMigrate:
		return "Remove the cause and use onetui resume, or plan again with another host."
	case w.step.When == core.Always && w.step.StartsGuest():
		return "Remove the cause and use onetui resume, or use onetui undo to start it with its old values."
	}
	return "Remove the cause, and use onetui resume."
}

// shortfall tells of an object that is at rest and lacks the step's values.
func (w *watch) shortfall(difference, complaint string) string {
	vm, isVM := objectAs[*core.VM](w.last)
	switch {
	case w.isGracefulShutdown() && vm.State == core.Running:
		return "the guest did not shut down and is still running" + serverSays(complaint)
	case w.step.Op == core.OpCheckEmpty && w.object.Kind == core.KindDrain:
		return "the host still holds " + w.last.Value(w.step.Sets[0].Field).String()
	case w.step.Op == core.OpCheckEmpty:
		return "it still has " + w.last.Value(w.step.Sets[0].Field).String()
	case isVM && (w.moved || complaint != ""):
		return w.driverFailure(vm, difference, complaint)
	}
	return "accepted, but not carried out: " + difference + serverSays(complaint)
}

// serverSays gives a complaint, if there is one, as the end of a message.
func serverSays(complaint string) string {
	if complaint == "" {
		return ""
	}
	return ". The server says: " + complaint
}

// timeOut ends a step whose time has run out.
func (w *watch) timeOut() {
	after := w.step.Timeout
	if w.last == nil || w.state == unavailable {
		w.end(core.StepUnknown, "sent, but the cloud has become unavailable; when it is back, use onetui resume")
		return
	}
	status := w.last.Status()
	w.missed = true
	w.stillBusy = status.Phase == core.Busy
	switch {
	case w.step.Await != core.AwaitSettled, status.Phase == core.Settled:
		w.end(core.StepFailed, "%s", w.shortfall(mismatch(w.last, w.step.Sets, valueAfter), ""))
	case status.Phase == core.Queued:
		reason := cmp.Or(w.quote(status.Refusal.Reason), "nothing; check its cluster quotas")
		w.end(core.StepFailed, "the VM is still pending after %s. The scheduler says: %s", after, reason)
	case w.step.Op == core.OpMigrate:
		w.end(core.StepUnknown, "the migration to %s is still going on. Let it finish, and then use onetui resume. %s",
			w.step.Sets[0].After, w.logAdvice())
	case w.isGracefulShutdown() && !strings.HasPrefix(status.State, "EPILOG"):
		w.end(core.StepFailed, "the guest is still running after %s (%s) and may yet shut down; "+
			"if it stays so, as after a restart of oned, use onevm poweroff --hard or onevm recover", after, status.State)
	default:
		w.end(core.StepFailed, "still in %s after %s; %s", status.State, after, core.AdviceWhileIn(status.State))
	}
}
