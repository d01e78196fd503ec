package core

import "errors"

// What can go wrong with a call to the cloud, for errors.Is. Any other error from a write means
// that it was refused.
var (
	ErrAbsent    = errors.New("no such object")
	ErrForbidden = errors.New("not permitted")
	// ErrUnavailable is a failure that may pass. A write that gives it was not carried out.
	ErrUnavailable = errors.New("cloud unavailable")
	// ErrReplyLost is a write that may or may not have been carried out.
	ErrReplyLost = errors.New("reply lost")
)

// ErrPlanUsed refuses a second run of one plan.
var ErrPlanUsed = errors.New("this plan has already been applied")
