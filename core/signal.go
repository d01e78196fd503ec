package core

// SignalKind is what a person can tell a live run, from any front end that shares its history.
type SignalKind string

// The kinds of signal.
const (
	// SignalPause lets the changes that are under way end, and begins no other.
	SignalPause    SignalKind = "pause"
	SignalContinue SignalKind = "continue"
	SignalCancel   SignalKind = "cancel"
)

// Signal is one that somebody has given.
type Signal struct {
	Kind SignalKind `json:"signal"`
	Actor
}

// Takes reports whether a run with this status can be given the signal.
func (s RunStatus) Takes(signal SignalKind) bool {
	switch signal {
	case SignalPause:
		return s == RunRunning
	case SignalContinue:
		return s == RunPaused
	default:
		return signal == SignalCancel && s.IsLive()
	}
}
