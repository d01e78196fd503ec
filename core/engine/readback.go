package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
)

const (
	// forcedShutdown is when a stock KVM host stops waiting for the guest and cuts its power.
	forcedShutdown = 180 * time.Second
	// fallBackGrace covers the instant in which oned has stored a part of a state change.
	fallBackGrace = 300 * time.Millisecond
	// followerGrace is two of a stock leader's heartbeats, with which a follower learns that it may apply the last record.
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
	queue      queueWatch
}

// readBack ends the attempt, and gives what it saw.
func (a *attempt) readBack() *watch {
	w := &watch{attempt: a, began: time.Now(), restSince: time.Now()}
	w.queue = queueWatch{seen: a.before.Refusal, shifts: a.shifts.Load(), outdated: a.before.Phase == core.Queued}
	if !a.await(a.ctx, a.deadline, w.check) {
		w.timeOut()
	}
	if a.result.Status == core.StepSucceeded && a.step.Await == core.AwaitMonitored {
		w.awaitMonitor()
	}
	return w
}

func (w *watch) check() (ended bool) {
	object, err := w.look()
	switch {
	case errors.Is(err, core.ErrAbsent) && w.step.Op == core.OpDelete:
		w.succeed()
	case errors.Is(err, core.ErrAbsent) && time.Since(w.began) < w.Grace:
	case err != nil:
		w.end(core.StepFailed, "cannot be read back: %s", w.quote(err.Error()))
	case object == nil:
		w.restSince = time.Now()
	default:
		w.last, w.target.ID = object, object.Identity().ID
		w.judge(object.Status())
	}
	return w.result.Status != core.StepStarted
}

func (w *watch) judge(status core.Status) {
	if status.Starts > w.before.Starts && !w.placed {
		w.placed = true
		w.shifts.Add(1)
	}
	difference := mismatch(w.last, w.step.Sets, valueAfter)
	if w.step.Await == core.AwaitLeft && mismatch(w.last, w.step.Sets, valueBefore) != "" {
		difference = ""
	}
	if w.step.Await != core.AwaitSettled {
		status = core.Status{Error: w.before.Error}
	}
	complaint := w.newError(status)
	if active := status.Phase == core.Busy || status.Phase == core.Queued; active && status.State != w.before.State || !w.moved && (w.placed || complaint != "") {
		w.moved, w.restSince = true, time.Now()
	}
	switch {
	case difference == "" && w.step.Deletes():
		w.succeed()
	case status.Phase == core.Busy:
		w.restSince, w.busyUntil = time.Now(), time.Now()
	case status.Phase == core.Broken:
		w.end(core.StepFailed, "ended in %s%s", status.State, complaint)
	case difference == "" && complaint != "":
		w.end(core.StepFailed, "the values are stored, but may not be in effect%s", complaint)
	case difference == "" && w.mayBeHalfShown():
	case difference == "":
		w.succeed()
	case status.Phase == core.Queued && w.step.Op != core.OpHold && w.wanted.Err() != nil && !w.precedesAlways:
		w.end(core.StepSkipped, "%s; the VM stays pending, and boots as soon as a host can take it", cancelled)
	case status.Phase == core.Queued && w.step.Op != core.OpHold:
		if w.queue.refused(status.Refusal, w.shifts.Load(), w.vacating.Load() > 0) {
			w.end(core.StepFailed, "the VM stays pending, and boots as soon as a host can take it. The scheduler says: %s", w.quote(status.Refusal.Reason))
		}
	case w.moved && time.Since(w.restSince) > fallBackGrace, time.Since(w.restSince) > w.Grace:
		w.missed, w.result.Void = true, w.moved && isMove(w.step)
		w.end(core.StepFailed, "%s%s", w.shortfall(difference), complaint)
	}
}

// mayBeHalfShown holds for a moment in which an HA follower may have an edit's values, but not yet the hotplug that follows them.
func (w *watch) mayBeHalfShown() bool {
	if !w.isHA || w.moved || w.step.Await != core.AwaitSettled || isMove(w.step) {
		return false
	}
	w.shownSince = cmp.Or(w.shownSince, time.Now())
	return time.Since(w.shownSince) < followerGrace && time.Now().Before(w.deadline)
}

// newError gives the server's complaint since the write, as the end of a sentence.
func (w *watch) newError(status core.Status) string {
	if status.Error == w.before.Error || status.Error == "" {
		return ""
	}
	return ". The server says: " + w.quote(status.Error)
}

func (w *watch) isGracefulShutdown() bool {
	from, _, _ := w.step.Transition()
	return from == core.Running && slices.Contains([]core.Op{core.OpPoweroff, core.OpUndeploy, core.OpTerminate}, w.step.Op)
}

func (w *watch) shortfall(difference string) string {
	if w.isGracefulShutdown() && w.last.Value(stateField).Equal(core.Running.Value()) {
		return "the guest did not shut down and is still running"
	}
	if w.step.Op == core.OpCheckEmpty {
		return map[bool]string{true: "the host still holds ", false: "it still has "}[w.object.Kind == core.KindDrain] + w.last.Value(w.step.Sets[0].Field).String()
	}
	return "accepted, but not carried out: " + difference
}

func (w *watch) succeed() {
	w.end(core.StepSucceeded, "%s", w.step.Note)
	if took := w.busyUntil.Sub(w.began) + longestPause; w.isGracefulShutdown() && took >= forcedShutdown {
		w.result.Warning = fmt.Sprintf("the shutdown took %s; after %s a stock KVM host cuts the power, and this one probably did",
			core.Duration(took.Round(time.Second)), core.Duration(forcedShutdown))
	}
}

func (w *watch) timeOut() {
	after := w.step.Timeout
	if w.last == nil || w.state == unavailable {
		w.end(core.StepUnknown, "sent, but the cloud has become unavailable; when it is back, use onetui resume")
		return
	}
	w.missed = true
	switch status := w.last.Status(); {
	case w.step.Await != core.AwaitSettled, status.Phase == core.Settled:
		w.end(core.StepFailed, "%s", w.shortfall(mismatch(w.last, w.step.Sets, valueAfter)))
	case status.Phase == core.Queued:
		w.end(core.StepFailed, "the VM is still pending after %s. The scheduler says: %s", after, cmp.Or(w.quote(status.Refusal.Reason), "nothing; check its cluster quotas"))
	case w.isGracefulShutdown() && !strings.HasPrefix(status.State, "EPILOG"):
		w.end(core.StepFailed, "the guest is still running after %s (%s) and may yet shut down; if it stays so, as after a restart of oned, use onevm poweroff --hard or onevm recover", after, status.State)
	default:
		w.end(core.StepFailed, "still in %s after %s; if it stays so, as after a restart of oned, use onevm recover", status.State, after)
	}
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
		w.result.Warning = "the host cannot be monitored: " + cmp.Or(w.quote(status.Error), "the monitor gave no reason")
	case core.Queued:
		w.result.Warning = "the host has not been monitored yet; check its drivers"
	default:
	}
}

// hidesOutcome reports whether the object would look the same had the write not been carried out.
func (w *watch) hidesOutcome() bool {
	return !w.step.Deletes() && !slices.ContainsFunc(w.step.Sets, func(edit core.Edit) bool { return edit.Before.IsAbsent() || !w.last.Value(edit.Field).IsSealed() })
}
