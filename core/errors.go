package core

import "errors"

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
