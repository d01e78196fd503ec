package core

import (
	"errors"
	"fmt"
	"time"
)

// What can go wrong with a call to the cloud, for errors.Is. Any other error from a write means
// that it was refused.
var (
	ErrAbsent    = errors.New("no such object")
	ErrForbidden = errors.New("not permitted")
	// ErrUnauthenticated is a wrong password, an expired token or a disabled user.
	ErrUnauthenticated = errors.New("credentials refused")
	// ErrUnavailable is a failure that may pass. A write that gives it was not carried out.
	ErrUnavailable = errors.New("cloud unavailable")
	// ErrReplyLost is a write that may or may not have been carried out.
	ErrReplyLost = errors.New("reply lost")
)

// PlanUsedError refuses a second run of one plan.
type PlanUsedError struct{ Run RunID }

func (e *PlanUsedError) Error() string {
	return fmt.Sprintf("this plan has already been applied, by run %s; a plan runs once", e.Run)
}

// HeldError refuses a run because another that is alive has one of its objects.
type HeldError struct {
	Object Ref
	Run    RunID
	By     Actor
}

func (e *HeldError) Error() string {
	return fmt.Sprintf("%s is held by run %s of %s (%s), since %s", e.Object, e.Run, e.By.User, e.By.From,
		e.By.At.UTC().Format(time.DateTime+" MST"))
}
