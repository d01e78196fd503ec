package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
)

const (
	// unavailable is told in place of an object's state while the cloud cannot be reached.
	unavailable = "cloud unavailable"
	// longestOutage is how long that is waited out, whatever a step's own timeout.
	longestOutage = 10 * time.Minute
)

// attempt is one step being run: look, journal, write, read back.
type attempt struct {
	*run
	// object is as the plan names it, target as the server does.
	object, target core.Ref
	step           core.Step
	// opens is the whole change, if this is its first step.
	opens *core.Change
	// precedesAlways says that a later step takes back what this one does.
	precedesAlways  bool
	comparesSecrets bool
	deadline        time.Time
	// before is how the object was doing ahead of the write; state is the last one told of, and since when.
	before     core.Status
	state      string
	stateSince time.Time
	// secrets are those that the write replaces, as they were just read.
	secrets []string

	result core.StepResult
	// sent says that the write may have been carried out, missed that it was and did not get there,
	// and stale that it was not sent because the object had changed.
	sent, missed, stale bool
	// lost counts the writes that had no reply and no effect.
	lost int
}

func (r *run) attempt(change core.Change, i int) *attempt {
	step := change.Steps[i]
	a := &attempt{run: r, object: change.Object, target: r.resolve(change.Object), step: step.Resolved(r.resolve)}
	a.precedesAlways = slices.ContainsFunc(change.Steps[i+1:], func(later core.Step) bool { return later.When == core.Always })
	if step.Op == core.OpCreate && change.Object.Kind == core.KindVM {
		a.step.Sets = append(a.step.Sets, core.Edit{Field: core.MarkField, After: core.Plain(core.MarkOf(r.reader.plan, change.Object))})
	}
	a.comparesSecrets = hasSecrets(change)
	if step.Op == core.OpMigrate {
		defer r.leave(step.Sets[0].Before.Reveal())()
	}
	if i == 0 && step.When == core.OnSuccess {
		a.opens = &change
	}
	if _, to, _ := step.Transition(); to == core.Stopped || to == core.Undeployed {
		r.vacating.Add(1)
		defer r.vacating.Add(-1)
		defer r.shifts.Add(1)
	}
	for began := time.Now(); a.ready(); {
		// A VM that was stopped is started again even if the journal is failing.
		if err := r.report(a.object, step, a.result); err != nil && step.When != core.Always {
			a.result.Void = !a.sent
			a.end(core.StepFailed, "not sent, because the history cannot be written: %v", err)
			break
		}
		if again := a.send(); !again || time.Since(began) > longestOutage {
			break
		}
	}
	return a
}

func (a *attempt) end(status core.StepStatus, format string, args ...any) {
	a.result.Status, a.result.Message = status, fmt.Sprintf(format, args...)
}

// quote makes the server's words safe to keep: they can repeat what was sent, and what it replaces.
func (a *attempt) quote(text string) string {
	if text == "" {
		return ""
	}
	return core.Scrubber(slices.Concat(a.run.secrets, a.secrets)).Replace(text)
}

// read gives what the step is about. Once it has been sent, that is for a check what the object holds,
// and for a creation nothing that was there before.
func (a *attempt) read() (core.Object, error) {
	if a.sent && a.step.Sets[0].Field.Is(core.KeyContents) {
		return readHoldings(a.ctx, a.cloud, a.target)
	}
	object, err := a.reader.read(a.ctx, a.target, a.comparesSecrets)
	if err == nil && a.sent && a.target.ID == core.NoID && a.step.Op == core.OpCreate && !isMadeBy(a.reader.plan, a.object, object) {
		return nil, core.ErrAbsent
	}
	return object, err
}

// look reads the object. It is nil, with no error, while the cloud is unavailable.
func (a *attempt) look() (core.Object, error) {
	object, err := a.read()
	state := unavailable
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
	if state != a.state {
		if a.state, a.stateSince = state, time.Now(); state != "" {
			a.tell(core.Event{Object: a.object, Step: a.step, State: state})
		}
	}
	return discreetly(object, a.object, a.secretFields), nil
}

// await is poll, but time does not run out during an outage, nor in the moment after one.
func (a *attempt) await(ctx context.Context, deadline time.Time, done func() bool) bool {
	for !poll(ctx, deadline, done) {
		if ctx.Err() != nil || a.state != unavailable || time.Since(a.stateSince) > longestOutage {
			return false
		}
		deadline = time.Now().Add(a.Grace)
	}
	return true
}

// ready waits until the step can be sent, and ends the attempt if it must not or need not be.
func (a *attempt) ready() bool {
	a.result, a.missed = core.StepResult{Step: a.step.ID, Status: core.StepStarted, Started: time.Now().UTC()}, false
	var object core.Object
	var err error
	needsRest := a.step.Await == core.AwaitSettled && a.step.When != core.OnTimeout && a.step.Op != core.OpWait
	patience, limit := a.wanted, a.step.Timeout
	if a.step.When != core.OnSuccess {
		// A shutdown that outlasted its step may still end, and the VM must not be left off then.
		patience, limit = a.ctx, max(limit, core.Duration(forcedShutdown+30*time.Second))
	}
	inTime := a.await(patience, limit.From(time.Now()), func() bool {
		// Another zone gets its copy of a new user or group a moment later.
		if object, err = a.look(); errors.Is(err, core.ErrAbsent) && a.object.CreatedBy != 0 && a.step.Op != core.OpCreate {
			return time.Since(a.result.Started) > a.Grace
		}
		return err != nil || object != nil && (!needsRest || object.Status().Phase != core.Busy)
	})
	switch {
	case patience.Err() != nil:
		a.end(core.StepSkipped, cancelled)
	case !inTime && a.state == unavailable:
		a.end(core.StepFailed, "not sent: the cloud is unavailable; when it is back, use onetui resume")
	case !inTime:
		a.end(core.StepFailed, "not sent: still in %s after %s; if it stays so, use onevm recover", a.state, limit)
	case a.step.Op == core.OpCreate && errors.Is(err, core.ErrAbsent):
	case a.step.Op == core.OpDelete && errors.Is(err, core.ErrAbsent):
		a.end(core.StepSucceeded, foundDone)
	case err != nil:
		a.end(core.StepFailed, "not sent: %s", a.quote(err.Error()))
	default:
		a.before = object.Status()
		a.checkPreconditions(object)
	}
	return a.result.Status == core.StepStarted
}

func (a *attempt) checkPreconditions(object core.Object) {
	for _, edit := range a.step.Sets {
		if edit.Before.IsSecret() {
			a.secrets = append(a.secrets, object.Value(edit.Field).Reveal())
		}
	}
	isSo := !slices.ContainsFunc(a.step.Sets, func(edit core.Edit) bool { return !edit.After.Equal(object.Value(edit.Field)) })
	drift := mismatch(object, preconditions(a.step), valueBefore)
	if drift == "" && a.opens != nil {
		drift = driftOf(*a.opens, object)
	}
	switch {
	case isSo && a.step.Op != core.OpCheckEmpty && a.step.Op != core.OpCreate && (a.sent || a.wasSent(a.step)):
		a.end(core.StepSucceeded, foundDone)
	case isSo && a.step.When != core.OnSuccess:
		a.end(core.StepUnneeded, "already %s", a.step.Sets[0].After)
	case drift == "", a.step.When == core.OnTimeout && a.before.Phase == core.Busy:
	case a.step.When == core.Always:
		a.end(core.StepSkipped, "the VM is in %s", a.before.State)
	default:
		a.stale = true
		a.end(core.StepFailed, "not sent, because the object has changed: %s", drift)
	}
}

// send writes and reads back. It reports whether the step should be tried again, which is only so
// if the write is known not to have been carried out.
func (a *attempt) send() (again bool) {
	var err error
	if a.step.Op.Writes() {
		a.target.ID, err = a.cloud.Write(a.ctx, a.target, a.step)
	}
	lost := errors.Is(err, core.ErrReplyLost)
	refused := err != nil && !lost
	// A hard stop is refused if the guest has just gone down by itself, which is as good.
	if refused && (a.step.When != core.OnTimeout || errors.Is(err, core.ErrUnavailable)) {
		a.end(core.StepFailed, "the server refused: %s", a.quote(err.Error()))
		a.result.Void = !a.sent
		return errors.Is(err, core.ErrUnavailable)
	}
	if a.sent, a.deadline = a.sent || !refused, a.step.Timeout.From(time.Now()); lost {
		a.deadline = max(a.step.Timeout, core.Duration(a.Grace+2*longestPause)).From(time.Now())
	}
	seen := a.readBack()
	switch succeeded := a.result.Status == core.StepSucceeded; {
	case lost && succeeded && seen.hidesOutcome():
		a.end(core.StepUnknown, "%s. The value is encrypted, so its effect cannot be seen", a.quote(err.Error()))
	case lost && !succeeded && !seen.moved:
		// Having looked for the whole grace, it is safe to decide. A second create could make twins.
		a.lost++
		again, a.missed = a.missed && a.lost == 1 && a.step.Op != core.OpCreate, false
		a.end(core.StepUnknown, "%s. No effect can be seen; onetui resume looks again", a.quote(err.Error()))
	case refused && !succeeded:
		a.end(core.StepFailed, "the server refused: %s", a.quote(err.Error()))
	}
	if a.step.Op == core.OpCreate && a.target.ID != core.NoID {
		a.result.Made = &a.target.ID
	}
	return again
}
