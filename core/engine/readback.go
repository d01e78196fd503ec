package engine

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const (
	// forcedShutdown is when a stock KVM host stops waiting for the guest and cuts its power.
	forcedShutdown  = 180 * time.Second
	longestShutdown = forcedShutdown + 30*time.Second
	// fallBackGrace covers the instant in which oned has stored a part of a state change.
	fallBackGrace = 300 * time.Millisecond
	// followerGrace is two of a stock leader's heartbeats, with which a follower learns that it may apply the last
	// record.
	followerGrace = time.Second
)

// watch follows an object from a write until the step has succeeded or failed.
type watch struct {
	*attempt
	began time.Time
	last  core.Object
	// moved says that the server has been seen to act, and restSince when the object was last at work.
	moved, placed        bool
	restSince, busyUntil time.Time
	// shownSince is when the planned values were first seen.
	shownSince time.Time
	scheduler  schedulerWatch
	// driverProgress is the turn's progress as it was last seen.
	driverProgress int
}

// readBack ends the attempt, and gives what it saw.
func (a *attempt) readBack() *watch {
	w := &watch{attempt: a, began: time.Now(), restSince: time.Now()}
	w.scheduler = schedulerWatch{
		seen:     a.before.Refusal,
		shifts:   a.shifts.Load(),
		outdated: a.before.Phase == core.Queued,
	}
	if !a.await(a.ctx, w.check) {
		w.timeOut()
	}
	if a.result.Status == history.StepSucceeded && a.step.Await == plan.AwaitMonitored {
		w.awaitMonitor()
	}
	return w
}

func (w *watch) check() (ended bool) {
	object, err := w.look()
	switch {
	case errors.Is(err, core.ErrAbsent) && w.step.Op == plan.OpDelete:
		w.succeed()
	case errors.Is(err, core.ErrAbsent) && w.lookedAt.Sub(w.began) < w.Grace:
	case err != nil:
		w.fail(msgNotReadBack.With(w.quote(err.Error())))
	case object == nil:
		w.restSince = time.Now()
	default:
		w.last = object
		w.target.ID = object.Identity().ID
		w.judge(object.Status())
	}
	return w.result.Status != history.StepStarted
}

func (w *watch) judge(status core.Status) {
	if status.Starts > w.before.Starts && !w.placed {
		w.placed = true
		w.shifts.Add(1)
	}
	difference := w.difference()
	if !w.step.Await.IncludesRest() {
		status = core.Status{Error: w.before.Error}
	}
	complaint := w.newError(status)
	active := status.Phase == core.Busy || status.Phase == core.Queued
	if active && status.State != w.before.State || !w.moved && (w.placed || complaint != "") {
		w.moved = true
		w.restSince = time.Now()
	}
	switch {
	case difference.IsZero() && w.step.Deletes(), w.step.Op.Traits().Effect == plan.IsRecovered &&
		status.Power.IsGone():
		w.succeed()
	case status.Phase == core.Busy:
		w.restSince = time.Now()
		w.busyUntil = w.lookedAt
		w.followWork(status)
	case status.Phase == core.Broken && status.State == w.before.State && !w.moved && w.lookedAt.Sub(w.began) < w.Grace:
	// It was so before the write, which may be yet to take effect.
	case status.Phase == core.Broken:
		w.fail(w.brokenMessage(status, complaint))
	case difference.IsZero() && complaint != "":
		w.fail(withComplaint(msgMayNotBeInEffect.With(), complaint))
	case difference.IsZero() && w.mayBeHalfShown():
	case difference.IsZero():
		w.succeed()
	case status.Phase == core.Queued && !w.step.Op.Traits().EndsQueuing:
		w.followScheduler(status.Refusal)
	case w.moved && w.lookedAt.Sub(w.restSince) > fallBackGrace, w.lookedAt.Sub(w.restSince) > w.Grace:
		w.missed = true
		w.result.Void = w.moved && w.step.IsMove()
		w.fail(w.shortfall(difference, complaint))
	}
}

// difference tells what the object lacks of the step's outcome.
func (w *watch) difference() core.Message {
	hasLeft := func() bool { return !mismatch(w.object.Kind, w.last, w.step.Sets, valueBefore).IsZero() }
	switch await := w.step.Await; {
	case await == plan.AwaitChanged && w.last.Status().Phase == core.Queued:
		return msgNotPlaced.With()
	case await == plan.AwaitRest, (await == plan.AwaitLeft || await == plan.AwaitChanged) && hasLeft():
		return core.Message{}
	case await == plan.AwaitChanged:
		return msgAsBefore.With()
	}
	return mismatch(w.object.Kind, w.last, w.step.Sets, valueAfter)
}

// restartClock gives the step its whole timeout from now.
func (w *watch) restartClock() { w.deadline = w.step.Timeout.From(time.Now()) }

// followWork keeps the driver's queue and the deadline in step with what the server is doing.
func (w *watch) followWork(status core.Status) {
	switch {
	case !w.object.Kind.RunsGuests():
	case w.change.turn.hasWaited():
		// The guest's time counts from when it is asked.
		w.began = time.Now()
		w.restartClock()
	case w.step.Op.Traits().Migrates:
		// A migration goes on whoever waits for it. Only one that a restart of oned has cut off never ends.
		if !w.hadOutage && w.wanted.Err() == nil && time.Until(w.deadline) < longestPause {
			w.deadline = time.Now().Add(2 * longestPause)
		}
	case status.Work == core.CleaningUp:
		// The guest is down. Its disks are another driver's work.
		w.change.turn.end()
	case usesDriver(w.step) || status.Work != core.Booting:
	case w.change.turn == nil:
		// The scheduler has sent this boot, perhaps with more than the driver works on at once.
		w.change.turn = w.drivers.occupy(driverLimits(&w.site, status))
		w.restartClock()
	default:
		if progress := w.change.turn.progress(); progress > w.driverProgress {
			w.driverProgress = progress
			w.restartClock()
		}
	}
}

var staysPending = core.DefineText("engine.stays-pending",
	"the VM stays pending, and boots as soon as a host can take it")

func (w *watch) followScheduler(refusal core.Refusal) {
	if w.wanted.Err() != nil && !w.precedesAlways {
		w.end(history.StepSkipped, core.Clauses(cancelled, staysPending))
		return
	}
	switch w.scheduler.hear(refusal, w.shifts.Load(), w.vacating.Load() > 0) {
	case inLine:
		w.restartClock()
	case refusedPlace:
		w.fail(msgSchedulerSays.With(staysPending, w.quote(refusal.Reason)))
	case noNews:
	}
}

// mayBeHalfShown holds for a moment in which an HA follower may have an edit's values, but not yet the hotplug that
// follows them.
func (w *watch) mayBeHalfShown() bool {
	if !w.site.IsHA || w.moved || !w.step.Await.IncludesRest() || w.step.IsMove() {
		return false
	}
	w.shownSince = cmp.Or(w.shownSince, time.Now())
	return time.Since(w.shownSince) < followerGrace && time.Now().Before(w.deadline)
}

// newError gives the server's complaint since the write, if it has one.
func (w *watch) newError(status core.Status) string {
	if status.Error == w.before.Error || status.Error == "" {
		return ""
	}
	return w.quote(status.Error)
}

func (w *watch) isGracefulShutdown() bool {
	from, _, _ := w.step.Transition()
	return from.Runs() && w.step.Op.Traits().AsksGuestToStop
}

func (w *watch) succeed() {
	w.end(history.StepSucceeded, w.step.Note)
	if w.step.Await == plan.AwaitRest {
		w.end(history.StepSent, msgOnlySent.With())
	}
	if unread := w.unreadSecrets(); len(unread) > 0 {
		w.end(history.StepSucceeded, msgSentEncrypted.With(core.List(unread, "and")))
	}
	if took := w.busyUntil.Sub(w.began); w.step.Op.Traits().Migrates && took > time.Duration(w.step.Timeout) {
		w.result.Warning = msgSlowMigration.With(value.Duration(took.Round(time.Second)), w.step.Timeout)
	}
	if took := w.busyUntil.Sub(w.began) + longestPause; w.isGracefulShutdown() && took >= forcedShutdown {
		w.result.Warning = msgProbablyForcedOff.With(value.Duration(took.Round(time.Second)),
			value.Duration(forcedShutdown))
	}
}

// unreadSecrets names the texts that the step has written and the caller cannot read.
func (w *watch) unreadSecrets() (names []string) {
	for _, edit := range w.step.Sets {
		if w.last != nil && edit.Field.HoldsText() && !edit.Field.Is(core.KeyPassword) &&
			w.last.Value(edit.Field).IsSealed() {
			names = append(names, edit.Field.String())
		}
	}
	return names
}

// awaitMonitor turns a host that cannot be monitored into a warning: it exists, as was asked.
func (w *watch) awaitMonitor() {
	poll(w.wanted, w.deadline, func() bool {
		if w.last.Status().Phase != core.Queued {
			return true
		}
		if object, _ := w.look(); object != nil {
			w.last = object
		}
		return w.last.Status().Phase != core.Queued
	})
	switch status := w.last.Status(); status.Phase {
	case core.Broken:
		w.result.Warning = msgNotMonitored.With(cmp.Or(core.Quote(w.quote(status.Error)), msgMonitorSilent.With()))
	case core.Queued:
		w.result.Warning = msgNotMonitoredYet.With()
	default:
	}
}

// hidesOutcome reports whether the object would look the same had the write not been carried out.
func (w *watch) hidesOutcome() bool {
	return !w.step.Deletes() && !slices.ContainsFunc(w.step.Sets, func(edit plan.Edit) bool {
		return edit.Before.IsAbsent() || edit.Field.Is(core.KeyPassword) || !w.last.Value(edit.Field).IsSealed()
	})
}

var (
	msgNotPlaced = core.DefineMessage("engine.not-placed", "it has no host yet")
	msgAsBefore  = core.DefineMessage("engine.as-before", "all is as it was before")
	msgOnlySent  = core.DefineMessage("engine.only-sent",
		"the server reports no error, and keeps no record of the outcome")
	msgNotReadBack      = core.DefineMessage("engine.not-read-back", "cannot be read back: %s")
	msgMayNotBeInEffect = core.DefineMessage("engine.may-not-be-in-effect",
		"the values are stored, but may not be in effect")
	msgSchedulerSays = core.DefineMessage("engine.scheduler-says", "%s. The scheduler says: %s")
	msgSentEncrypted = core.DefineMessage("engine.sent-encrypted",
		"sent; the server encrypts %s, so only an admin could read it back")
	msgSlowMigration = core.DefineMessage("engine.slow-migration",
		"the migration took %s, which is longer than its timeout of %s")
	msgProbablyForcedOff = core.DefineMessage("engine.probably-forced-off",
		"the shutdown took %s; after %s a stock KVM host cuts the power, and this one probably did")
	msgMonitorSilent   = core.DefineMessage("engine.monitor-silent", "the monitor gave no reason")
	msgNotMonitored    = core.DefineMessage("engine.not-monitored", "it cannot be monitored: %s")
	msgNotMonitoredYet = core.DefineMessage("engine.not-monitored-yet",
		"it has not been monitored yet; check its drivers")
)
