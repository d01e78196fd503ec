package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

const (
	// unavailable is told in place of an object's state while the cloud cannot be reached.
	unavailable = "cloud unavailable"
	// longestOutage is how long that is waited out, whatever a step's own timeout.
	longestOutage = 10 * time.Minute
	// namesKept is how long one list of names serves the checks before creations.
	namesKept = 5 * time.Minute
)

// attempt is one step being run: look, journal, write, read back.
type attempt struct {
	*run
	// change is what the step belongs to, and index its place there.
	change *progress
	index  int
	// object is as the plan names it, target as the server does.
	object, target core.Ref
	step           plan.Step

	// precedesAlways says that a later step takes back what this one does.
	precedesAlways bool
	// deadline ends the current wait. It moves on while time passes that is not the VM's own.
	deadline time.Time
	// lookedAt is when the last read began. What that read shows is no older, even if the process was paused since.
	lookedAt time.Time

	// before is how the object was doing ahead of the write; state is the last one told of, and since when.
	before     core.Status
	state      string
	stateSince time.Time
	// secrets are those that the write replaces, as they were just read.
	secrets []string

	result history.StepResult
	// sent says that the write may have been carried out, missed that it was and did not get there,
	// and stale that it was not sent because the object had changed.
	sent, missed, stale bool
	// stillBusy says that the server was at work on the object when the step's time ran out.
	stillBusy bool
	// hadOutage says that the cloud was unavailable at some time during the step.
	hadOutage bool
	// lost counts the writes that had no reply and no effect.
	lost int
}

// attempt runs a step of a change. A panic fails only the step, so that a VM which is stopped is still started.
func (r *run) attempt(p *progress, i int) *attempt {
	a := &attempt{
		run:    r,
		change: p,
		index:  i,
		object: p.Object,
		target: r.resolve(p.Object),
		step:   p.Steps[i].Resolved(r.resolve),
	}
	a.result.Step = a.step.ID
	a.precedesAlways = slices.ContainsFunc(p.Steps[i+1:], func(later plan.Step) bool {
		return later.When == plan.Always
	})
	err := panics.Catch(func() error {
		switch a.step.Op {
		case plan.OpWaitForGuest:
			a.waitForGuest()
		case plan.OpCheckGuest:
			a.checkGuest()
		default:
			a.write()
		}
		return nil
	})
	if err != nil {
		a.sent = a.sent || r.wasSent(a.step)
		a.end(history.StepUnknown, core.Quote(err.Error()))
	}
	return a
}

// write carries out any step but a wait for the guest.
func (a *attempt) write() {
	r := a.run
	step := a.change.Steps[a.index]
	a.step.Mark = core.MarkOfStep(r.reader.plan, step.ID)
	switch mark := kinds.Of(a.object.Kind).MarkOf(r.reader.plan, a.change.Change); {
	case step.Op == plan.OpCreate && mark != "":
		a.step.Sets = append(a.step.Sets, plan.Edit{Field: core.MarkField, After: value.Plain(mark)})
	case step.Op == plan.OpClearReady:
		a.step.Sets = []plan.Edit{clearReady}
	}
	if _, to, _ := step.Transition(); to.Traits().IsOff && !to.HoldsHost() {
		r.vacating.Add(1)
		defer r.vacating.Add(-1)
		defer r.shifts.Add(1)
	}
	for began := time.Now(); a.ready() && a.takeTurn(); {
		// A VM that was stopped is started again even if the journal is failing.
		if err := r.report(a.object, step, a.result); err != nil && step.When != plan.Always {
			a.result.Void = !a.sent
			a.fail(msgJournalFailed.With(err))
			break
		}
		if again := a.send(); !again || time.Since(began) > longestOutage {
			break
		}
	}
}

// takeTurn waits until the hypervisor driver can begin the step. It reports whether the step can still be sent then.
func (a *attempt) takeTurn() bool {
	limits := limitsOf(&a.site, a.step, a.before)
	if a.change.turn != nil || len(limits) == 0 {
		return true
	}
	// Bringing a VM back comes before stopping another.
	a.change.turn = a.drivers.join(limits, a.step.When != plan.OnSuccess, isQuick(a.step))
	if a.change.turn.hasBegun() {
		return true
	}
	a.tell(history.Event{Object: a.object, Step: a.step, State: history.AwaitingDriver})
	if !a.change.turn.await(a.patience()) {
		a.end(history.StepSkipped, a.whyStopped())
		return false
	}
	return a.ready()
}

// leaveDriver ends the step's turn, but only once the driver has finished with the VM.
func (a *attempt) leaveDriver() {
	turn := a.change.turn
	a.change.turn = nil
	if turn == nil || !a.stillBusy {
		turn.end()
		return
	}
	a.overdue.Go(func() {
		defer turn.end()
		_ = panics.Catch(func() error {
			poll(a.ending, time.Now().Add(max(time.Duration(a.step.Timeout), longestShutdown)), func() bool {
				vm, err := a.reader.read(a.ctx, a.target, query{})
				return err == nil && vm.Status().Phase != core.Busy
			})
			return nil
		})
	})
}

// patience ends when the step is no longer wanted. One that takes back a disruption always is.
func (a *attempt) patience() context.Context {
	switch {
	case a.step.When != plan.OnSuccess:
		return a.ctx
	case a.change.hasBegun || a.change.midway || a.sent:
		return a.wanted
	}
	return a.inWindow
}

func (a *attempt) end(status history.StepStatus, message core.Message) {
	a.result.Status = status
	a.result.Message = message
}

func (a *attempt) fail(message core.Message) { a.end(history.StepFailed, message) }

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
	if a.step.Op == plan.OpCreate && kinds.Of(a.object.Kind).Numerous && !a.sent && !a.wasSent(a.step) {
		return a.findInTheWay(a.object)
	}
	if shown := a.change.shown; shown != nil && !a.sent {
		a.change.shown = nil
		return shown, nil
	}
	since := a.lookedAt
	if !a.sent {
		// The server itself refuses a name that has been taken meanwhile.
		since = since.Add(-namesKept)
	}
	object, err := a.reader.read(a.ctx, a.target, queryFor(a.change.Change, since))
	if err == nil && a.sent && a.target.ID == core.NoID && a.step.Op == plan.OpCreate && !a.recognise(object) {
		return nil, core.ErrAbsent
	}
	return object, err
}

// look reads the object. It is nil, with no error, while the cloud is unavailable.
func (a *attempt) look() (core.Object, error) {
	a.lookedAt = time.Now()
	object, err := a.read()
	state := unavailable
	switch {
	case errors.Is(err, core.ErrUnavailable):
		object = nil
		a.hadOutage = true
	case err != nil:
		return nil, err
	case object.Status().Phase == core.Busy, object.Status().Phase == core.Queued:
		state = object.Status().State
	default:
		state = ""
	}
	if state != a.state {
		a.state = state
		a.stateSince = time.Now()
		if state != "" {
			a.tell(history.Event{Object: a.object, Step: a.step, State: state})
		}
	}
	return masked(object, a.object, &a.site, a.secretFields), nil
}

// await is poll until the attempt's deadline, but time does not run out during an outage, nor in the moment after one.
func (a *attempt) await(ctx context.Context, done func() bool) bool {
	for !poll(ctx, a.deadline, done) {
		switch {
		case ctx.Err() != nil:
			return false
		case a.lookedAt.Before(a.deadline):
		case a.state == unavailable && time.Since(a.stateSince) <= longestOutage:
			a.deadline = time.Now().Add(a.Grace)
		default:
			return false
		}
	}
	return true
}

// ready waits until the step can be sent, and ends the attempt if it must not or need not be.
func (a *attempt) ready() bool {
	a.result = history.StepResult{Step: a.step.ID, Status: history.StepStarted, Started: time.Now().UTC()}
	a.missed = false
	var object core.Object
	var err error
	needsRest := a.step.Await.IncludesRest() && a.step.When != plan.OnTimeout && a.step.Op != plan.OpWait &&
		!a.step.Op.Recovers()
	patience := a.patience()
	limit := a.step.Timeout
	if a.step.When != plan.OnSuccess {
		// A shutdown that outlasted its step may still end, and the VM must not be left off then.
		limit = max(limit, value.Duration(longestShutdown))
	}
	a.deadline = limit.From(time.Now())
	inTime := a.await(patience, func() bool {
		// Another zone gets its copy of a new user or group a moment later.
		object, err = a.look()
		if errors.Is(err, core.ErrAbsent) && a.object.CreatedBy != 0 && a.step.Op != plan.OpCreate {
			return a.lookedAt.Sub(a.result.Started) > a.Grace
		}
		return err != nil || object != nil && (!needsRest || object.Status().Phase != core.Busy)
	})
	switch {
	case patience.Err() != nil:
		a.end(history.StepSkipped, a.whyStopped())
	case !inTime && object == nil:
		a.fail(msgNotSentInOutage.With())
	case !inTime:
		a.fail(msgNotSentWhileBusy.With(a.state, limit, object.Status().Advice()))
	case a.step.Op == plan.OpCreate && errors.Is(err, core.ErrAbsent):
	case a.step.Op == plan.OpDelete && errors.Is(err, core.ErrAbsent):
		a.end(history.StepSucceeded, foundDone)
	case err != nil:
		a.fail(msgNotSent.With(a.quote(err.Error())))
	default:
		a.before = object.Status()

		a.checkPreconditions(object)
	}
	return a.result.Status == history.StepStarted
}

func (a *attempt) checkPreconditions(object core.Object) {
	for _, edit := range a.step.Sets {
		if edit.Before.IsSecret() && edit.Field.String() != plan.ReadyField.String() {
			a.secrets = append(a.secrets, object.Value(edit.Field).Concealed().Reveal())
		}
	}
	notKept := a.keepSecrets(object)
	isSo := !slices.ContainsFunc(a.step.Sets, func(edit plan.Edit) bool {
		if edit.Field.Is(core.KeyPassword) {
			return !acceptsPassword(object, edit.After)
		}
		return !edit.After.Equal(object.Value(edit.Field))
	})
	planned := a.change.Steps[a.index].Resolved(a.resolve)
	drift := mismatch(a.object.Kind, object, preconditions(planned), valueBefore)
	if drift.IsZero() && a.change.IsFirstWrite(a.index) && a.step.When == plan.OnSuccess {
		drift = driftOf(a.change.Change, object)
	}
	shortToken := tokenFallsShort(a.site.Caller, a.change.Change, a.index)
	switch {
	case drift.IsZero() && shortToken != nil:
		a.fail(msgNotSentForToken.With(shortToken.Message, shortToken.Remedy))
	case drift.IsZero() && notKept != nil:
		a.fail(msgNotSentBecause.With(notKept))

	case drift.IsZero() && isSo && a.step.Op == plan.OpClearReady:
		a.end(history.StepUnneeded, core.Message{})
	case !drift.IsZero() && a.step.Op == plan.OpClearReady:
		a.failAsStale(drift)
	case isSo && a.step.Op != plan.OpCheckEmpty && a.step.Op != plan.OpCreate && (a.sent || a.wasSent(a.step)):
		a.end(history.StepSucceeded, foundDone)
	case isSo && (a.step.When != plan.OnSuccess || hasServerDefault(a.object.Kind, a.step.Sets[0])):
		a.end(history.StepUnneeded, msgAlready.With(a.step.Sets[0].After))
	case drift.IsZero(), a.step.When == plan.OnTimeout && a.before.Phase == core.Busy:
	case a.step.When == plan.Always:
		a.end(history.StepSkipped, msgVMIsIn.With(a.before.State))
	default:
		a.failAsStale(drift)
	}
}

func (a *attempt) failAsStale(drift core.Message) {
	a.stale = true
	a.fail(msgObjectChanged.With(drift))
}

// keepForNextStep spares the next step its first read. That holds only for an object of this run's making, which
// nobody else knows of yet, and only between two steps that wait for nothing.
func (a *attempt) keepForNextStep(seen *watch) {
	steps := a.change.Steps
	waitsForNothing := a.index+1 < len(steps) && steps[a.index+1].Await == plan.AwaitStored
	if last, isRead := seen.last.(maskedObject); isRead && waitsForNothing && a.change.Creates() &&
		a.result.Status == history.StepSucceeded {
		a.change.shown = last.Object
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
	if refused && (a.step.When != plan.OnTimeout || errors.Is(err, core.ErrUnavailable)) {
		a.fail(msgRefused.With(a.quote(err.Error())))
		a.result.Void = !a.sent
		return errors.Is(err, core.ErrUnavailable)
	}
	a.sent = a.sent || !refused
	if a.step.Op == plan.OpCreate && err == nil {
		a.keepID()
	}
	a.deadline = a.step.Timeout.From(time.Now())
	if lost {
		a.deadline = max(a.step.Timeout, value.Duration(a.Grace+2*longestPause)).From(time.Now())
	}
	seen := a.readBack()
	a.keepForNextStep(seen)
	switch succeeded := a.result.Status == history.StepSucceeded; {
	case lost && a.result.Status == history.StepSent && !seen.moved:
		a.end(history.StepUnknown, msgNoTrace.With(a.quote(err.Error())))
	case a.result.Status == history.StepSent:
	case lost && succeeded && seen.hidesOutcome():
		a.end(history.StepUnknown, msgEffectEncrypted.With(a.quote(err.Error())))
	case lost && !succeeded && !seen.moved:
		// Having looked for the whole grace, it is safe to decide. A second create could make twins.
		a.lost++
		again = a.missed && a.lost == 1 && a.step.Op != plan.OpCreate
		a.missed = false
		a.end(history.StepUnknown, msgNoEffectSeen.With(a.quote(err.Error())))
	case refused && !succeeded:
		a.fail(msgRefused.With(a.quote(err.Error())))
	}
	if a.result.Status == history.StepSucceeded {
		for _, part := range a.step.NewParts() {
			a.result.Proof = kinds.Of(a.object.Kind).ProofOf(seen.last, part)
		}
	}
	return again
}

var (
	msgJournalFailed = core.DefineMessage("engine.journal-failed",
		"not sent, because the history cannot be written: %v")
	msgNotSentInOutage = core.DefineMessage("engine.not-sent-in-outage",
		"not sent: the cloud is unavailable; when it is back, use onetui resume")
	msgNotSentWhileBusy = core.DefineMessage("engine.not-sent-while-busy",
		"not sent: still in %s after %s; %s")
	msgNotSent         = core.DefineMessage("engine.not-sent", "not sent: %s")
	msgNotSentForToken = core.DefineMessage("engine.not-sent-for-token",
		"not sent, because %s %s Then use onetui resume.")
	msgNotSentBecause = core.DefineMessage("engine.not-sent-because", "not sent, because %s")
	msgAlready        = core.DefineMessage("engine.already", "already %s")
	msgVMIsIn         = core.DefineMessage("engine.vmis-in", "the VM is in %s")
	msgObjectChanged  = core.DefineMessage("engine.object-changed",
		"not sent, because the object has changed: %s")
	msgRefused         = core.DefineMessage("engine.refused", "the server refused: %s")
	msgEffectEncrypted = core.DefineMessage("engine.effect-encrypted",
		"%s. The value is encrypted, so its effect cannot be seen")
	msgNoTrace = core.DefineMessage("engine.no-trace",
		"%s. The server keeps no record of this step, so look at the guest; it is not sent again")
	msgNoEffectSeen = core.DefineMessage("engine.no-effect-seen",
		"%s. No effect can be seen; onetui resume looks again")
)
