package core

import (
	"slices"

	"oneplan/core/value"
)

// PowerState is how a guest stands, in the words of spec files. An object that runs no guest has none.
type PowerState string

// The states that can be asked for.
const (
	Running    PowerState = "running"
	Poweroff   PowerState = "poweroff"
	Suspended  PowerState = "suspended"
	Stopped    PowerState = "stopped"
	Undeployed PowerState = "undeployed"
	Hold       PowerState = "hold"
)

// DesiredStates lists the states above.
var DesiredStates = []PowerState{Running, Poweroff, Suspended, Stopped, Undeployed, Hold}

// The states that can only be found.
const (
	Pending   PowerState = "pending"
	Transient PowerState = "transient"
	Failed    PowerState = "failed"
	Unknown   PowerState = "unknown"
	Done      PowerState = "done"
)

// StateField is the field that holds the state.
var StateField = Field{Key: KeyState}

// Value gives the state as a field holds it.
func (s PowerState) Value() value.Value { return value.Plain(string(s)) }

// HoldsMemory reports whether a guest in this state has memory, live or saved, to lose.
func (s PowerState) HoldsMemory() bool { return s == Running || s == Suspended || s == Stopped }

// HoldsHost reports whether a guest in this state takes up room on a host.
func (s PowerState) HoldsHost() bool { return s == Running || s == Poweroff || s == Suspended }

// CountsAsRunning reports whether the RUNNING quotas count a guest in this state.
func (s PowerState) CountsAsRunning() bool {
	return !slices.Contains([]PowerState{Poweroff, Suspended, Stopped, Undeployed, Done}, s)
}

// Shutdown is the way in which a guest is shut down.
type Shutdown string

// The ways to shut down.
const (
	ShutdownGraceful         Shutdown = "graceful"
	ShutdownHard             Shutdown = "hard"
	ShutdownGracefulThenHard Shutdown = "graceful-then-hard"
)

// Shutdowns lists the ways, gentlest first.
var Shutdowns = []Shutdown{ShutdownGraceful, ShutdownGracefulThenHard, ShutdownHard}

// The attributes that say what a guest may be put through.
const (
	KeyAllowStopping Key = "allow_stopping_for_update"
	KeyAllowStarting Key = "allow_starting_for_update"
	KeyShutdown      Key = "shutdown"
)

// Consents gives the attribute that lifts each blocker which asks for consent.
var Consents = map[Code]Key{CodeNeedsStop: KeyAllowStopping, CodeNeedsStart: KeyAllowStarting}
