package history

import "slices"

// SignalKind is what a person can tell a run, from any front end that shares its history.
type SignalKind string

// The kinds of signal.
const (
	// SignalPause lets the changes that are under way end, and begins no other.
	SignalPause    SignalKind = "pause"
	SignalContinue SignalKind = "continue"
	SignalCancel   SignalKind = "cancel"
	// SignalDismiss takes a run that has ended badly off the list of problems.
	SignalDismiss SignalKind = "dismiss"
	// SignalTakeOver is no person's. It records that a server has gone on with the run after its process had ended.
	SignalTakeOver SignalKind = "take-over"
)

// Signal is one that somebody has given.
type Signal struct {
	Kind SignalKind `json:"signal"`
	Actor
}

// Takes reports whether a run with this status can be given the signal.
func (s RunStatus) Takes(signal SignalKind) bool {
	moves := map[SignalKind]Move{
		SignalPause:    MovePause,
		SignalContinue: MoveContinue,
		SignalCancel:   MoveCancel,
		// Only a run that could be resumed can be a problem.
		SignalDismiss: MoveStart,
	}
	return s.Allows(moves[signal])
}

// IsToldToCancel reports whether somebody has cancelled the attempt, whether or not its process has heard that yet.
func (a *Attempt) IsToldToCancel() bool {
	return a.CancelledBy != nil || slices.ContainsFunc(a.Signals, func(s Signal) bool { return s.Kind == SignalCancel })
}
