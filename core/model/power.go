package model

import (
	"slices"
	"strings"

	"oneplan/core"
)

// The states of a VM that can only be found.
var (
	Pending = core.DefinePowerState("pending", core.PowerTraits{
		IsQueued: true, Words: core.Quote("pending"), Tone: core.Careful,
	})
	Transient = core.DefinePowerState("transient", core.PowerTraits{Tone: core.Careful})
	Failed    = core.DefinePowerState("failed", core.PowerTraits{NeedsRecovery: true, Tone: core.Bad})
	Unknown   = core.DefinePowerState("unknown", core.PowerTraits{IsOutOfReach: true, Tone: core.Bad})
	Done      = core.DefinePowerState("done", core.PowerTraits{
		IsGone: true, Words: core.DefineText("engine.deleted", "deleted"),
	})
)

// The states that can be asked for, in the order in which they are offered.
var (
	Running = core.DefineDesiredState("running", core.PowerTraits{
		Runs: true, HoldsMemory: true, HoldsHost: true, Through: Pending, Words: core.Quote("running"), Tone: core.Good,
	})
	Poweroff = core.DefineDesiredState("poweroff", core.PowerTraits{
		IsOff: true, HoldsHost: true, Words: core.DefineText("engine.powered-off", "powered off"),
	})
	Suspended = core.DefineDesiredState("suspended", core.PowerTraits{
		IsOff: true, HoldsMemory: true, HoldsHost: true, Words: core.Quote("suspended"),
	})
	Stopped = core.DefineDesiredState("stopped", core.PowerTraits{
		IsOff: true, HoldsMemory: true, Words: core.Quote("stopped"),
	})
	Undeployed = core.DefineDesiredState("undeployed", core.PowerTraits{IsOff: true, Words: core.Quote("undeployed")})
	Hold       = core.DefineDesiredState("hold", core.PowerTraits{
		IsHeld: true, Words: core.DefineText("engine.on-hold", "on hold"),
	})
)

// workIn tells what the server is doing in a state that has that name there.
func workIn(state string) core.GuestWork {
	isPart := func(word string) bool { return strings.Contains(state, word) }
	switch {
	case slices.ContainsFunc([]string{"MIGRATE", "BACKUP", "SAVEAS"}, isPart):
		return core.Copying
	case strings.HasPrefix(state, "BOOT"):
		return core.Booting
	case strings.HasPrefix(state, "EPILOG"):
		return core.CleaningUp
	}
	return core.OtherWork
}
