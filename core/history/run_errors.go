package history

import (
	"errors"
	"fmt"
	"time"

	"oneplan/core"
)

// PlanUsedError refuses a second run of one plan.
type PlanUsedError struct {
	Run core.RunID `json:"run"`
}

func (e *PlanUsedError) Error() string {
	return fmt.Sprintf("this plan has already been applied, by run %s; a plan runs once", e.Run)
}

// HeldError refuses a run because another that is alive has one of its objects.
type HeldError struct {
	Object core.Ref   `json:"object,omitzero"`
	Run    core.RunID `json:"run,omitzero"`
	By     Actor      `json:"by,omitzero"`
}

func (e *HeldError) Error() string {
	return fmt.Sprintf("%s is held by run %s of %s (%s), since %s", e.Object, e.Run, e.By.User, e.By.From,
		e.By.At.UTC().Format(time.DateTime+" MST"))
}

// ErrLeaseLost refuses a write to the history by a process that no longer holds the run.
var ErrLeaseLost = errors.New("this process no longer holds the run, and another server may have taken it over")
