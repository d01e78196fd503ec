package core

import (
	"slices"

	"oneplan/core/value"
)

// PowerState is how a guest stands, in the words of spec files. An object that runs no guest has none.
type PowerState string

// PowerTraits say what a power state means. The engine and the previews go by these, and not by its name.
type PowerTraits struct {
	// Runs says that the guest is up. HoldsMemory says that it has memory to lose, live or saved.
	Runs, HoldsMemory bool
	// HoldsHost says that it takes up room on a host.
	HoldsHost bool
	// IsOff says that it stays down until somebody starts it.
	IsOff bool
	// IsQueued says that it waits for the scheduler, and IsHeld that it is kept from the scheduler.
	IsQueued, IsHeld bool
	// NeedsRecovery says that only a recovery leads on, and IsOutOfReach that its host does not answer.
	NeedsRecovery, IsOutOfReach bool
	// IsGone says that it is deleted, although the server still shows it.
	IsGone bool
	// Through is a state in which a guest can wait on its way to this one.
	Through PowerState
	// Words complete "The VM is ...". They are zero where the server's own word for the state says more.
	Words Message
	Tone  Tone
}

var powerTraits = map[PowerState]*PowerTraits{}

// DefinePowerState declares a state. It is for package-level variables.
func DefinePowerState(state PowerState, traits PowerTraits) PowerState {
	powerTraits[state] = &traits
	if !traits.IsGone && !slices.Contains(desiredStates, state) {
		foundStates = append(foundStates, state)
	}
	return state
}

var desiredStates, foundStates []PowerState

// DefineDesiredState is DefinePowerState for a state that a spec can ask for.
func DefineDesiredState(state PowerState, traits PowerTraits) PowerState {
	desiredStates = append(desiredStates, state)
	return DefinePowerState(state, traits)
}

// DesiredStates lists those, in the order of their declaration. The result must not be changed.
func DesiredStates() []PowerState { return slices.Clip(desiredStates) }

// PowerStates lists those of the guests that exist, the desired ones first.
func PowerStates() []PowerState { return slices.Concat(desiredStates, foundStates) }

// Traits gives the state's. Those of the empty state are all zero.
func (s PowerState) Traits() PowerTraits {
	if traits := powerTraits[s]; traits != nil {
		return *traits
	}
	return PowerTraits{}
}

// StateField is the field that holds the state.
var StateField = Field{Key: KeyState}

// Value gives the state as a field holds it.
func (s PowerState) Value() value.Value { return value.Plain(string(s)) }

// Runs reports whether a guest in this state is up.
func (s PowerState) Runs() bool { return s.Traits().Runs }

// HoldsMemory reports whether a guest in this state has memory, live or saved, to lose.
func (s PowerState) HoldsMemory() bool { return s.Traits().HoldsMemory }

// HoldsHost reports whether a guest in this state takes up room on a host.
func (s PowerState) HoldsHost() bool { return s.Traits().HoldsHost }

// IsQueued reports whether a guest in this state waits for the scheduler.
func (s PowerState) IsQueued() bool { return s.Traits().IsQueued }

// IsGone reports whether a guest in this state is deleted.
func (s PowerState) IsGone() bool { return s.Traits().IsGone }

// CountsAsRunning reports whether the RUNNING quotas count a guest in this state.
func (s PowerState) CountsAsRunning() bool { return !s.Traits().IsOff && !s.IsGone() }

// Tone gives the state's.
func (s PowerState) Tone() Tone { return s.Traits().Tone }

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
