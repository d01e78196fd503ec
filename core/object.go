package core

// Object is something in the cloud, as far as running a step needs to know it.
type Object interface {
	Identified
	// Value gives what the field holds now, in the form that the planner writes into Edits.
	Value(Field) Value
	Status() Status
}

// Phase says whether an object is at rest.
type Phase uint8

// The phases.
const (
	Settled Phase = iota
	Busy          // the server is working on it
	Queued        // it waits for the scheduler or the monitor, perhaps for ever
	Broken        // it needs an operator
)

// Status is how an object is doing, apart from its values.
type Status struct {
	Phase Phase
	State string // the server's word for it
	// Error is the server's last complaint, with its time. It is never cleared, so only a change counts.
	Error string
	// Starts counts attempts to start, which is all that a failed boot may leave behind.
	Starts  int
	Refusal Refusal
}

// Refusal is the scheduler's reason for leaving a VM pending. Each of its passes renews the Time.
type Refusal struct {
	Reason, Time string
	// Vague marks a reason that is also given to a VM which merely has to wait its turn.
	Vague bool
	// InLine marks a reason that says just that.
	InLine bool
}
