package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/internal/panics"
)

// signalsEvery is how often the history is asked whether somebody has paused, continued or cancelled the run.
const signalsEvery = 250 * time.Millisecond

// brake holds back the changes that have not begun.
type brake struct {
	mu sync.Mutex
	// released is nil unless the run is paused, and is closed when it continues.
	released chan struct{}
}

// followSignals obeys what is said to the run through the history, until stop is called.
func (r *run) followSignals(cancel context.CancelCauseFunc) (stop func()) {
	following, end := context.WithCancel(r.ctx)
	ended := make(chan struct{})
	heard := len(r.record.LastAttempt().Signals)
	go func() {
		defer close(ended)
		_ = panics.Catch(func() error {
			for sleepUntil(following, time.Now().Add(signalsEvery)) {
				// A history that cannot be read stops the run at its next write.
				signals, _ := r.journal.Signals(following, r.record.ID)
				for ; heard < len(signals); heard++ {
					r.obey(signals[heard], cancel)
				}
			}
			return nil
		})
	}()
	return func() {
		end()
		<-ended
	}
}

func (r *run) obey(signal history.Signal, cancel context.CancelCauseFunc) {
	r.mu.Lock()
	attempt := r.record.LastAttempt()
	attempt.Signals = append(attempt.Signals, signal)
	r.mu.Unlock()
	switch signal.Kind {
	case history.SignalCancel:
		cancel(history.Cancellation{By: signal.Actor})
	case history.SignalPause:
		r.hold(msgPausedBy.With(signal.User))
	case history.SignalContinue:
		r.release()
	case history.SignalDismiss, history.SignalTakeOver:
	}
}

// hold pauses the run until somebody continues it.
func (r *run) hold(why core.Message) {
	r.brake.mu.Lock()
	defer r.brake.mu.Unlock()
	if r.brake.released == nil {
		r.brake.released = make(chan struct{})
	}
	r.move(history.MovePause, why)
}

func (r *run) release() {
	r.brake.mu.Lock()
	defer r.brake.mu.Unlock()
	if r.brake.released != nil {
		r.move(history.MoveContinue, core.Message{})
		close(r.brake.released)
		r.brake.released = nil
	}
}

// awaitRelease is false if the run is cancelled, or its window ends, while it is paused.
func (r *run) awaitRelease() bool {
	r.brake.mu.Lock()
	released := r.brake.released
	r.brake.mu.Unlock()
	if released == nil {
		return true
	}
	select {
	case <-released:
		return true
	case <-r.inWindow.Done():
		return false
	}
}

// awaitPerson pauses the run after some changes, and reports whether somebody has continued it.
func (r *run) awaitPerson(why core.Message, after ...plan.Change) bool {
	if r.wasContinuedAfter(after) {
		return true
	}
	if r.inWindow.Err() != nil {
		return false
	}
	r.hold(why)
	return r.awaitRelease()
}

// move takes the run to its next status. why says what it waits for, or why it ends where its steps do not tell.
// A status that ends the run is recorded by finish.
func (r *run) move(move history.Move, why core.Message) {
	r.mu.Lock()
	attempt := r.record.LastAttempt()
	attempt.Status = attempt.Status.After(move)
	status := attempt.Status
	if !status.IsLive() {
		attempt.Why = cmp.Or(attempt.Why, why)
	}
	r.mu.Unlock()
	if status.IsLive() {
		r.announce(status, why)
	}
}

// announce records and tells what a live run is waiting for.
func (r *run) announce(status history.RunStatus, why core.Message) {
	wait := history.Wait{Run: r.record.ID, Status: status, Why: why}
	r.mu.Lock()
	isNews := wait != r.announced
	r.announced = wait
	r.mu.Unlock()
	if !isNews {
		return
	}
	err := r.journal.RecordWait(r.ctx, r.record.ID, status, why)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.journalErr = cmp.Or(r.journalErr, err)
	if r.options.Waits != nil {
		r.options.Waits(wait)
	}
}

// whyStopped says why nothing new is begun.
func (r *run) whyStopped() core.Message {
	if r.wanted.Err() != nil {
		return cancelled
	}
	if r.hasExpired() {
		return expired
	}
	return windowEnded
}

// awaitWindow waits for the start of the window, takes the run's objects, and compares the cloud with the plan again.
// It gives what is left of the job, and nil if the run ends here.
func (r *run) awaitWindow(job *Job) *Job {
	window := r.options.Window
	// A timer does not count the time that the machine sleeps, so the wall clock is asked again and again.
	why := r.whyWaiting()
	for ; !why.IsZero() && r.inWindow.Err() == nil && !window.HasEnded(); why = r.whyWaiting() {
		r.announce(history.RunWaiting, why)
		pause := longestPause
		if left := time.Until(window.At); left > 0 {
			pause = min(left, pause)
		}
		sleepUntil(r.inWindow, time.Now().Add(pause))
	}
	var err error
	isInTime := why.IsZero() && r.inWindow.Err() == nil && !window.HasEnded()
	if isInTime {
		job, err = r.enterWindow(job)
	}
	switch {
	case r.wanted.Err() != nil && history.IsEndOfProgram(r.wanted):
		r.move(history.MoveDie, msgMissed.With())
	case r.wanted.Err() != nil:
		r.move(history.MoveCancel, core.Message{})
	case r.isSuspended():
	case why == waitsForApproval:
		r.move(history.MoveEndWindow, notApprovedInTime)
	case !isInTime:
		r.move(history.MoveEndWindow, msgSleptThroughWindow.With())
	case errors.Is(err, core.ErrUnavailable):
		r.move(history.MoveEndWindow, msgCloudStayedAway.With())
	case err != nil:
		cause := core.Scrubber(r.secrets).Replace(err.Error())
		oneLine := strings.NewReplacer(":\n  ", ": ", "\n  ", "; ").Replace(cause)
		r.move(history.MoveFail, msgNotBegun.With(oneLine))
	default:
		r.move(history.MoveOpenWindow, core.Message{})
		return job
	}
	return nil
}

// whyWaiting gives the zero message once the run may begin.
func (r *run) whyWaiting() core.Message {
	switch at := r.options.Window.At; {
	case r.options.AwaitsApproval != nil && r.options.AwaitsApproval():
		return waitsForApproval
	case time.Now().Before(at):
		return msgWaitsForWindow.With(plan.Moment(at))
	}
	return core.Message{}
}

func (r *run) hasExpired() bool {
	return r.options.Window.Until.IsZero() && plan.Window{Until: r.options.Expires}.HasEnded()
}

// enterWindow makes the checks before the first write. While the cloud is unavailable, it tries until the window ends.
func (r *run) enterWindow(job *Job) (rest *Job, err error) {
	if err := r.journal.ClaimObjects(r.ctx, r.record); err != nil {
		return nil, err
	}
	end := cmp.Or(r.options.Window.Until, time.Now().Add(longestOutage))
	isAnnounced := false
	poll(r.wanted, end, func() bool {
		rest, err = r.recheck(job)
		isAway := errors.Is(err, core.ErrUnavailable) && !r.isSuspended()
		if isAway && !isAnnounced {
			isAnnounced = true
			r.announce(history.RunWaiting, msgWaitsForCloud.With(plan.Moment(end)))
		}
		return !isAway
	})
	return rest, err
}

// awaitMaintenance ends the run of a plan that ComesBack, once a person has said that the work on the host is done.
func (r *run) awaitMaintenance() {
	r.mu.Lock()
	isDrained := r.record.LastMove() == history.MoveSucceed
	r.mu.Unlock()
	host := r.record.Plan.Maintains
	switch {
	case !isDrained, r.awaitPerson(msgHostIsFree.With(host), r.record.Plan.Changes...), r.isSuspended():
	case r.wanted.Err() != nil:
		r.move(history.MoveCancel, msgHostStaysDrained.With(host))
	default:
		r.move(history.MoveEndWindow, msgHostStaysDrained.With(host))
	}
}

var (
	waitsForApproval  = core.DefineText("engine.waits-for-approval", "it waits for an approval")
	notApprovedInTime = core.DefineText("engine.not-approved-in-time",
		"nobody has approved it in time, so nothing was written")
	expired = core.DefineText("engine.expired",
		"the run had no end of its own, and has expired in the server's queue")
	windowEnded = core.DefineText("engine.window-ended", "the window has ended")

	msgPausedBy       = core.DefineMessage("engine.paused-by", "%s has paused it")
	msgWaitsForWindow = core.DefineMessage("engine.waits-for-window", "it waits for its window, which starts at %s")
	msgMissed         = core.DefineMessage("engine.missed",
		"its program has ended before the window, so nothing was written")
	msgSleptThroughWindow = core.DefineMessage("engine.slept-through-window",
		"its program was not running during the window, so nothing was written")
	msgWaitsForCloud = core.DefineMessage("engine.waits-for-cloud",
		"its window has started and the cloud is unavailable, so it tries again until %s")
	msgCloudStayedAway = core.DefineMessage("engine.cloud-stayed-away",
		"the cloud was unavailable for as long as the run could wait, so nothing was written")
	msgNotBegun   = core.DefineMessage("engine.not-begun", "when the window started, %s")
	msgHostIsFree = core.DefineMessage("engine.host-is-free",
		"the host %s is drained; continue the run when your work on it is done")
	msgHostStaysDrained = core.DefineMessage("engine.host-stays-drained", "the host %s stays drained")
)
