package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
)

// attempt is one step being run: look, journal, write, read back.
type attempt struct {
	*run
	// object is as the plan names it, target as the server does.
	object, target core.Ref
	step           core.Step
	deadline       time.Time
	// before is how the object was doing ahead of the write; state is the last one told of.
	before core.Status
	state  string

	result core.StepResult
	// sent says that the write may have been carried out, missed that it was and did not get there.
	sent, missed bool
}

func (r *run) attempt(object core.Ref, step core.Step) *attempt {
	a := &attempt{
		run: r, object: object, target: r.resolve(object), step: step.Resolved(r.resolve),
		result: core.StepResult{Step: step.ID, Status: core.StepStarted, Started: time.Now().UTC()},
	}
	if _, to, _ := step.Transition(); to == core.Stopped || to == core.Undeployed {
		r.vacating.Add(1)
		defer r.vacating.Add(-1)
		defer r.shifts.Add(1)
	}
	if !a.ready() {
		return a
	}
	// A VM that was stopped is started again even if the journal is failing.
	if err := r.report(object, step, a.result); err != nil && step.When != core.Always {
		a.end(core.StepFailed, "not sent, because the history cannot be written: %v", err)
		return a
	}
	a.deadline = time.Now().Add(step.Timeout)
	a.send()
	return a
}

func (a *attempt) end(status core.StepStatus, format string, args ...any) {
	a.result.Status, a.result.Message = status, fmt.Sprintf(format, args...)
}

// quote makes the server's words safe to keep: they can repeat what was sent.
func (a *attempt) quote(text string) string { return a.scrubber.Replace(text) }

// look reads the object. It is nil, with no error, while the cloud is unavailable.
func (a *attempt) look() (core.Object, error) {
	object, err := a.cloud.Read(a.ctx, a.target)
	state := "cloud unavailable"
	switch {
	case errors.Is(err, core.ErrUnavailable):
		object = nil
	case err != nil:
		return nil, err
	case object.Status().Phase == core.Busy, object.Status().Phase == core.Queued:
		state = object.Status().State
	default:
		state = ""
	}
	if state != a.state && state != "" {
		a.tell(core.Event{Object: a.object, Step: a.step, State: state})
	}
	a.state = state
	return object, nil
}

// ready waits until the step can be sent, and ends the attempt if it must not or need not be.
func (a *attempt) ready() bool {
	var object core.Object
	var err error
	patience, needsRest := a.wanted, a.step.Await == core.AwaitSettled && a.step.When != core.OnTimeout && a.step.Op != core.OpWait
	limit := a.step.Timeout
	if a.step.When != core.OnSuccess {
		// A shutdown that outlasted its step may still end, and the VM must not be left off then.
		patience, limit = a.ctx, max(limit, forcedShutdown+30*time.Second)
	}
	inTime := poll(patience, time.Now().Add(limit), func() bool {
		object, err = a.look()
		return err != nil || object != nil && (!needsRest || object.Status().Phase != core.Busy)
	})
	switch creates := a.step.Op == core.OpCreate; {
	case patience.Err() != nil:
		a.end(core.StepSkipped, "the run was cancelled")
	case !inTime:
		a.end(core.StepFailed, "not sent: still %s after %s", a.state, core.Duration(limit))
	case creates && errors.Is(err, core.ErrAbsent):
	case err != nil:
		a.end(core.StepFailed, "not sent: %s", a.quote(err.Error()))
	case creates:
		a.end(core.StepFailed, "not sent, because the plan is stale: %s", alreadyExists)
	default:
		a.before = object.Status()
		a.checkPreconditions(object)
	}
	return a.result.Status == core.StepStarted
}

func (a *attempt) checkPreconditions(object core.Object) {
	if a.step.When != core.OnSuccess && mismatch(object, a.step.Sets, valueAfter) == "" {
		a.end(core.StepUnneeded, "already %s", a.step.Sets[0].After)
		return
	}
	if a.step.When == core.OnTimeout && a.before.Phase == core.Busy {
		return
	}
	if drift := mismatch(object, preconditions(a.step), valueBefore); drift != "" && a.step.When == core.Always {
		a.end(core.StepSkipped, "the VM is in %s", a.before.State)
	} else if drift != "" {
		a.end(core.StepFailed, "not sent, because the object has changed: %s", drift)
	}
}

func (a *attempt) send() {
	var err error
	if a.step.Op != core.OpWait {
		a.target.ID, err = a.cloud.Write(a.ctx, a.target, a.step)
	}
	lost := errors.Is(err, core.ErrReplyLost)
	// A hard stop is refused if the guest has just gone down by itself, which is as good.
	if a.sent = err == nil || lost; !a.sent && a.step.When != core.OnTimeout {
		a.end(core.StepFailed, "the server refused: %s", a.quote(err.Error()))
		return
	}
	moved := a.readBack()
	unverifiable := slices.ContainsFunc(a.step.Sets, func(edit core.Edit) bool { return edit.Before.IsSealed() })
	switch succeeded := a.result.Status == core.StepSucceeded; {
	case lost && (succeeded && unverifiable || !succeeded && !moved):
		a.end(core.StepUnknown, "%s. No effect can be seen, and it was not sent again", a.quote(err.Error()))
		a.missed = false
	case !a.sent && !succeeded:
		a.end(core.StepFailed, "the server refused: %s", a.quote(err.Error()))
	case succeeded && a.step.Op == core.OpCreate:
		a.mu.Lock()
		defer a.mu.Unlock()
		a.created[a.step.ID] = a.target.ID
	}
}
