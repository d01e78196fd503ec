package core

import (
	"slices"
	"time"
)

// Trouble is something about the cloud, or about a run, that needs attention.
type Trouble struct {
	// Object has the kind KindRun and the run's id for a name, if it is about a run.
	Object Ref
	Code   TroubleCode
	// Text says what is wrong, and Advice what to do.
	Text, Advice string
	// Remedy is the change that does so, as the ATTRIBUTE=VALUE words of onetui set. It is nil if there is none.
	Remedy []string
}

// TroubleCode is the stable name of a sort of trouble.
type TroubleCode string

// The sorts of trouble, the most urgent first.
const (
	TroubleFailed     TroubleCode = "failed"
	TroubleRun        TroubleCode = "unfinished-run"
	TroubleTask       TroubleCode = "task-fails"
	TroubleStuck      TroubleCode = "stuck"
	TroublePending    TroubleCode = "pending"
	TroubleUnreached  TroubleCode = "not-reached"
	TroubleSchedule   TroubleCode = "schedule-fails"
	TroubleMiscounted TroubleCode = "miscounted"
	TroubleFull       TroubleCode = "nearly-full"
)

// Urgency is 0 for the most urgent sort.
func (c TroubleCode) Urgency() int {
	return slices.Index([]TroubleCode{
		TroubleFailed, TroubleRun, TroubleTask, TroubleStuck, TroublePending, TroubleUnreached, TroubleSchedule,
		TroubleMiscounted, TroubleFull,
	}, c)
}

// Tone is Bad for what is broken now, and Careful for the rest.
func (c TroubleCode) Tone() Tone {
	if c.Urgency() <= TroubleStuck.Urgency() {
		return Bad
	}
	return Careful
}

// StuckAfter is how long the server may be at one piece of work before that counts as trouble.
const StuckAfter = 30 * time.Minute

// Task is work that the dashboard does in the background.
type Task string

// The tasks.
const (
	TaskObserver      Task = "observer"
	TaskWatchedFolder Task = "watched-folder"
)

// Tasks lists them.
var Tasks = []Task{TaskObserver, TaskWatchedFolder}

// FailingTask is a task whose last try has failed.
type FailingTask struct {
	Task  Task
	Cause string
	// Since is the first of the failures in a row.
	Since time.Time
}
