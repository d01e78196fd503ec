package core

import (
	"slices"
	"time"
)

// Problem is something about the cloud, or about a run, that needs attention.
type Problem struct {
	// Object has the kind KindRun and the run's id for a name, if it is about a run.
	Object Ref         `json:"object,omitzero"`
	Code   ProblemCode `json:"code,omitzero"`
	// Text says what is wrong, and Advice what to do.
	Text   string `json:"text,omitzero"`
	Advice string `json:"advice,omitzero"`
	// Remedy is the change that does so, as the ATTRIBUTE=VALUE words of onetui set. It is nil if there is none.
	Remedy []string `json:"remedy,omitzero"`
}

// ProblemCode is the stable name of a sort of problem.
type ProblemCode string

// The sorts of problem, the most urgent first.
const (
	ProblemFailed     ProblemCode = "failed"
	ProblemRun        ProblemCode = "unfinished-run"
	ProblemTask       ProblemCode = "task-fails"
	ProblemStuck      ProblemCode = "stuck"
	ProblemPending    ProblemCode = "pending"
	ProblemUnreached  ProblemCode = "not-reached"
	ProblemSchedule   ProblemCode = "schedule-fails"
	ProblemMiscounted ProblemCode = "miscounted"
	ProblemFull       ProblemCode = "nearly-full"
)

// Urgency is 0 for the most urgent sort.
func (c ProblemCode) Urgency() int {
	return slices.Index([]ProblemCode{
		ProblemFailed, ProblemRun, ProblemTask, ProblemStuck, ProblemPending, ProblemUnreached, ProblemSchedule,
		ProblemMiscounted, ProblemFull,
	}, c)
}

// Tone is Bad for what is broken now, and Careful for the rest.
func (c ProblemCode) Tone() Tone {
	if c.Urgency() <= ProblemStuck.Urgency() {
		return Bad
	}
	return Careful
}

// StuckAfter is how long the server may be at one piece of work before that counts as problem.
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
