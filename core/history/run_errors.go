package history

import (
	"fmt"
	"time"

	"oneplan/core"
)

// PlanUsedError refuses a second run of one plan.
type PlanUsedError struct{ Run core.RunID }

func (e *PlanUsedError) Error() string {
	return fmt.Sprintf("this plan has already been applied, by run %s; a plan runs once", e.Run)
}

// HeldError refuses a run because another that is alive has one of its objects.
type HeldError struct {
	Object core.Ref
	Run    core.RunID
	By     Actor
}

func (e *HeldError) Error() string {
	return fmt.Sprintf("%s is held by run %s of %s (%s), since %s", e.Object, e.Run, e.By.User, e.By.From,
		e.By.At.UTC().Format(time.DateTime+" MST"))
}
