package engine

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Prober opens the connections of health checks.
type Prober interface {
	// Reaches reports whether it may connect to an address.
	Reaches(address netip.Addr) bool
	// Probe connects and, with a path, asks for that by HTTP. Its error holds nothing of the reply but the status.
	Probe(ctx context.Context, to netip.AddrPort, path string) error
}

// ProbeAddress gives the first of a guest's leased addresses that the engine may connect to.
func (e *Engine) ProbeAddress(guest core.Object) (netip.Addr, bool) {
	leases := plan.LeasesOf(guest)
	if e.Prober == nil {
		return netip.Addr{}, false
	}
	if at := slices.IndexFunc(leases, e.Prober.Reaches); at >= 0 {
		return leases[at], true
	}
	return netip.Addr{}, false
}

// checkGuest carries out an OpCheckGuest. A guest that is sick before its change is left out.
func (a *attempt) checkGuest() {
	a.result = history.StepResult{Step: a.step.ID, Status: history.StepStarted, Started: time.Now().UTC()}
	// A failure to journal is kept, and stops the next write.
	_ = a.report(a.object, a.step, a.result)
	a.deadline = a.step.Timeout.From(time.Now())
	var vm core.Object

	var err error
	a.await(a.patience(), func() bool {
		vm, err = a.look()
		return err != nil || vm != nil && vm.Status().Phase != core.Busy
	})
	var sickness core.Message
	if vm != nil && vm.Status().Power.Runs() {
		sickness = a.sicknessOf(a.patience(), vm)
	}
	switch {
	case a.patience().Err() != nil:
		a.end(history.StepSkipped, a.whyStopped())
	case err != nil:
		a.fail(msgVMUnreadable.With(a.quote(err.Error())))
	case vm == nil:
		a.fail(msgOutage.With())
	case !sickness.IsZero():
		a.end(history.StepLeftOut, msgSickBefore.With(sickness))
	default:
		// If it is no longer running, the next step finds that.
		a.end(history.StepSucceeded, core.Message{})
	}
}

// sicknessOf makes each of the step's checks once, and tells of the first that does not hold.
func (a *attempt) sicknessOf(ctx context.Context, vm core.Object) core.Message {
	checks := a.step.Guest.Checks
	address, mayConnect := a.ProbeAddress(vm)
	if checks.Connects() && !mayConnect {
		return msgNoAddressToCheck.With()
	}
	for _, probe := range []plan.Checks{{TCP: checks.TCP}, {HTTP: checks.HTTP, Path: checks.Path}} {
		if !probe.Connects() {
			continue
		}
		to := netip.AddrPortFrom(address, uint16(probe.TCP+probe.HTTP))
		if err := a.Prober.Probe(ctx, to, probe.Path.Reveal()); err != nil {
			return msgCheckFails.With(probe.Names()[0], address, err)
		}
	}
	if checks.Exec.IsAbsent() {
		return core.Message{}
	}
	command, err := plan.GuestCommand(checks.Exec.Reveal())
	if err != nil {
		return msgBadCommand.With(err)
	}
	return a.execute(ctx, command)
}

// execute has the guest's agent run a command. The server has one place for the result, and no timeout of its own.
func (a *attempt) execute(ctx context.Context, command string) core.Message {
	const executing = "EXECUTING"

	var vm core.Object
	val := func(field core.Field) string { return vm.Value(field).Reveal() }
	isFree := func() bool {
		seen, _ := a.look()
		if seen == nil {
			return false
		}
		vm = seen
		return vm.Status().Phase != core.Busy && val(plan.ExecStatus) != executing
	}
	if a.await(ctx, isFree) {
		step := plan.Step{Op: plan.OpExec, Sets: []plan.Edit{{Field: plan.ExecCommand, After: value.Plain(command)}}}
		if _, err := a.cloud.Write(a.ctx, a.target, step); errors.Is(err, core.ErrReplyLost) {
			return msgExecNotSent.With(a.quote(err.Error()))
		} else if err != nil {
			return msgExecRefused.With(a.quote(err.Error()))
		}

		// A command that is sent just before the deadline still gets the time for an answer. The step's own deadline
		// does not move, or a command that fails at once would be tried for ever.
		deadline := a.deadline
		if soonest := time.Now().Add(a.Grace); deadline.Before(soonest) {
			a.deadline = soonest
		}
		a.await(ctx, isFree)
		a.deadline = deadline
	}
	switch {
	case vm == nil || val(plan.ExecCommand) != command:
		return msgOtherCommand.With()
	case val(plan.ExecStatus) == executing || vm.Status().Phase == core.Busy:
		// If this fails, the next check waits for the command to end.
		_, _ = a.cloud.Write(a.ctx, a.target, plan.Step{
			Op:   plan.OpCancelExec,
			Sets: []plan.Edit{{Field: plan.ExecStatus}},
		})
		return msgExecUnanswered.With()
	case val(plan.ExecStatus) != "DONE":
		return msgExecFailed.With(val(plan.ExecStatus))
	case val(plan.ExecCode) != "0":
		return msgExecExits.With(val(plan.ExecCode))
	}
	return core.Message{}
}

var (
	msgSickBefore = core.DefineMessage("engine.sick-before",
		"it was not healthy before its change, so it is left out: %s")
	msgNoAddressToCheck = core.DefineMessage("engine.no-address-to-check",
		"it has no leased address that this program may connect to")
	msgCheckFails   = core.DefineMessage("engine.check-fails", "%s at %s: %s")
	msgBadCommand   = core.DefineMessage("engine.bad-command", "exec: the command %s")
	msgExecNotSent  = core.DefineMessage("engine.exec-not-sent", "exec: %s")
	msgExecRefused  = core.DefineMessage("engine.exec-refused", "exec: the server refused: %s")
	msgOtherCommand = core.DefineMessage("engine.other-command",
		"exec: the guest's agent is at work on another command")
	msgExecUnanswered = core.DefineMessage("engine.exec-unanswered", "exec: the command has not ended")
	msgExecFailed     = core.DefineMessage("engine.exec-failed",
		"exec: the status is %.20s; check that the QEMU guest agent runs and allows guest-exec")
	msgExecExits = core.DefineMessage("engine.exec-exits", "exec: the command exits with %.10s")
)
