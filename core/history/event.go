package history

import (
	"cmp"
	"context"
	"errors"

	"oneplan/core"
	"oneplan/core/plan"
)

// InDoubt is told in place of a state while a write that may have been sent has not shown yet.
const InDoubt = "doubt"

// Pausing is told in place of a state, of the first VM of a batch, while a rollout pauses before it.
const Pausing = "the rollout pauses"

// AwaitingBoot is told in place of a state, of a VM whose stop waits until the guests before it have had time to boot.
const AwaitingBoot = "waiting for the guests before it to boot"

// AwaitingDriver is told in place of a state, of a VM whose step waits until the hypervisor driver can begin it.
const AwaitingDriver = "waiting for its turn on the hypervisor"

// Cancellation is the cause with which the context of a run is cancelled for someone else than whoever began the
// attempt. Without a user, it says that the program is being stopped.
type Cancellation struct{ By Actor }

func (c Cancellation) Error() string {
	return "cancelled by " + cmp.Or(c.By.User, "the end of the program")
}

// Unwrap lets it pass for any other cancel.
func (c Cancellation) Unwrap() error { return context.Canceled }

// Wait is news of a live run's status. Why says what it waits for, unless it is running again.
type Wait struct {
	Run    core.RunID   `json:"run,omitzero"`
	Status RunStatus    `json:"status,omitzero"`
	Why    core.Message `json:"why,omitzero"`
}

// Event is news of a plan or run in progress: a step's Result or, without one, the State waited in.
type Event struct {
	Object core.Ref    `json:"object,omitzero"`
	Step   plan.Step   `json:"step,omitzero"`
	Result *StepResult `json:"result,omitzero"`
	State  string      `json:"state,omitzero"`
}

// IsEndOfProgram reports whether a context has ended because the program is being stopped, and not by a person's
// cancel.
func IsEndOfProgram(ctx context.Context) bool {
	cause, isKnown := errors.AsType[Cancellation](context.Cause(ctx))
	return isKnown && cause.By.User == ""
}
