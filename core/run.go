package core

import "time"

// RunID tells one run from every other.
type RunID string

// RunStatus is how a run stands.
type RunStatus string

// The statuses. RunInterrupted is a run whose process died.
const (
	RunRunning     RunStatus = "running"
	RunSucceeded   RunStatus = "succeeded"
	RunFailed      RunStatus = "failed"
	RunCancelled   RunStatus = "cancelled"
	RunInterrupted RunStatus = "interrupted"
)

// StepStatus is how a step stands.
type StepStatus string

// The statuses.
const (
	// StepStarted is journalled before the write is sent.
	StepStarted   StepStatus = "started"
	StepSucceeded StepStatus = "succeeded"
	StepFailed    StepStatus = "failed"
	// StepUnknown is a write whose reply was lost and whose effect could not be seen.
	StepUnknown StepStatus = "unknown"
	// StepSuperseded did not get there, and left the job to the step after it.
	StepSuperseded StepStatus = "superseded"
	// StepUnneeded is a step that runs only on a condition, which did not come about.
	StepUnneeded StepStatus = "unneeded"
	// StepSkipped was held back by a failure or a cancel.
	StepSkipped StepStatus = "skipped"
)

// IsGood reports whether the steps after this one may go on.
func (s StepStatus) IsGood() bool {
	return s == StepSucceeded || s == StepSuperseded || s == StepUnneeded
}

// StepResult is what became of a step.
type StepResult struct {
	Step     StepID
	Status   StepStatus
	Started  time.Time
	Finished time.Time
	// Message is why the step failed, or what is worth knowing of its success.
	Message string
	// Warning is trouble that does not make the step fail.
	Warning string
}

// Run is one attempt to carry out a plan.
type Run struct {
	ID       RunID
	Plan     *Plan
	User     string
	Status   RunStatus
	Started  time.Time
	Finished time.Time
	// Results lacks the steps that the run has not reached.
	Results map[StepID]StepResult
}

// Succeeded reports whether every change was made.
func (r *Run) Succeeded() bool { return r.Status == RunSucceeded }

// Outcome sums up a change: its first step that went wrong or is not done or, if none is, success.
// A step that was never reached has no status.
func (r *Run) Outcome(change Change) StepResult {
	for _, step := range change.Steps {
		if result := r.Results[step.ID]; !result.Status.IsGood() {
			return result
		}
	}
	return StepResult{Step: change.Last(), Status: StepSucceeded}
}

// RunFilter selects runs. The zero filter selects all.
type RunFilter struct {
	// IDPrefix is a run's id or the start of one.
	IDPrefix string
	// Kind and Name select the runs that planned to change that object; an empty Name, any of the kind.
	Kind Kind
	Name string
	// Limit keeps only so many of the newest, unless it is 0.
	Limit int
}

// Event is news of a plan or run in progress: a step's Result or, without one, the State waited in.
type Event struct {
	Object Ref
	Step   Step
	Result *StepResult
	State  string
}
