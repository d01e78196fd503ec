package history

import (
	"cmp"
	"time"

	"oneplan/core/plan"
)

// RunStatus is how a run stands.
type RunStatus string

// The statuses.
const (
	// RunNew is a run that has not begun. It is never stored.
	RunNew RunStatus = ""

	// RunWaiting waits for its window, and RunPaused for a person. Both are live, as RunRunning is.
	RunWaiting RunStatus = "waiting"
	RunPaused  RunStatus = "paused"
	RunRunning RunStatus = "running"

	RunSucceeded RunStatus = "succeeded"
	// RunPartial went well, but left objects out.
	RunPartial   RunStatus = "partial"
	RunFailed    RunStatus = "failed"
	RunCancelled RunStatus = "cancelled"
	// RunInterrupted is a run whose process died after it had begun.
	RunInterrupted RunStatus = "interrupted"
	// RunMissed could not begin in its window.
	RunMissed RunStatus = "missed"
	// RunOutOfTime was not done when its window ended.
	RunOutOfTime RunStatus = "out-of-time"
)

// RunStatuses are all that a run in the history can have.
var RunStatuses = []RunStatus{
	RunWaiting, RunPaused, RunRunning, RunSucceeded, RunPartial, RunFailed, RunCancelled, RunInterrupted, RunMissed,
	RunOutOfTime,
}

// Move is something that happens in a run's life.
type Move string

// The moves.
const (
	// MoveStart begins an attempt at once, and MoveSchedule one whose window is ahead.
	MoveStart    Move = "start"
	MoveSchedule Move = "schedule"

	MoveOpenWindow Move = "open the window"
	MoveEndWindow  Move = "end the window"
	MovePause      Move = "pause"
	MoveContinue   Move = "continue"
	MoveCancel     Move = "cancel"
	MoveDie        Move = "lose the process"
	MoveSucceed    Move = "succeed"
	MoveLeaveOut   Move = "leave objects out"
	MoveFail       Move = "fail"
)

var newAttempt = map[Move]RunStatus{MoveStart: RunRunning, MoveSchedule: RunWaiting}

// runLife is the state machine of a run. Every change of a run's status is one of these moves.
// Before MoveStart, MoveSchedule and MoveOpenWindow, package app checks the window, the approval and the basis.
var runLife = map[RunStatus]map[Move]RunStatus{
	RunNew: newAttempt,
	RunWaiting: {
		MoveOpenWindow: RunRunning,
		MoveEndWindow:  RunMissed,
		MoveCancel:     RunCancelled,
		MoveDie:        RunMissed,
		MoveFail:       RunFailed,
	},
	RunRunning: {
		MovePause:     RunPaused,
		MoveEndWindow: RunOutOfTime,
		MoveCancel:    RunCancelled,
		MoveDie:       RunInterrupted,
		MoveSucceed:   RunSucceeded,
		MoveLeaveOut:  RunPartial,
		MoveFail:      RunFailed,
	},
	// The changes that are under way go on during a pause, and may be the last.
	RunPaused: {
		MoveContinue:  RunRunning,
		MoveEndWindow: RunOutOfTime,
		MoveCancel:    RunCancelled,
		MoveDie:       RunInterrupted,
		MoveSucceed:   RunSucceeded,
		MoveLeaveOut:  RunPartial,
		MoveFail:      RunFailed,
	},
	RunSucceeded:   nil,
	RunPartial:     newAttempt,
	RunFailed:      newAttempt,
	RunCancelled:   newAttempt,
	RunInterrupted: newAttempt,
	RunMissed:      newAttempt,
	RunOutOfTime:   newAttempt,
}

// After gives the status after a move. A move that is not possible leaves the status as it is.
func (s RunStatus) After(move Move) RunStatus {
	return cmp.Or(runLife[s][move], s)
}

// Allows reports whether a run with this status can make the move.
func (s RunStatus) Allows(move Move) bool { return s.After(move) != s }

// IsLive reports whether a process is seeing to the run.
func (s RunStatus) IsLive() bool { return s.Allows(MoveDie) }

// WentWell reports whether the run has ended with no failure, also if it has left objects out.
func (s RunStatus) WentWell() bool { return s == RunSucceeded || s == RunPartial }

// FirstMove gives the move with which an attempt in that window begins.
func FirstMove(window plan.Window, now time.Time) Move {
	if window.At.After(now) {
		return MoveSchedule
	}
	return MoveStart
}

// LastMove gives the move with which the last attempt ends, once its steps have.
func (r *Run) LastMove() Move {
	move := MoveSucceed
	if r.Plan.LeavesOut() {
		move = MoveLeaveOut
	}
	attempt := r.LastAttempt()
	for _, change := range r.Plan.Changes {
		switch outcome := r.Outcome(change).Status; {
		case outcome == StepSucceeded:
		case outcome == StepLeftOut:
			move = MoveLeaveOut
		case attempt.CancelledBy != nil:
			return MoveCancel
		case outcome == StepSkipped && attempt.Window.HasEnded() && !attempt.hasFailedStep():
			return MoveEndWindow
		default:
			return MoveFail
		}
	}
	return move
}

func (a *Attempt) hasFailedStep() bool {
	for _, result := range a.Results {
		if result.Status.IsBad() {
			return true
		}
	}
	return false
}
