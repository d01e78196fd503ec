package history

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
