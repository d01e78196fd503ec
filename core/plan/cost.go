package plan

import (
	"slices"

	"oneplan/core"
)

// Effect is something that happens to a guest.
type Effect string

// The effects.
const (
	Boots        Effect = "boots"
	BootsOnce    Effect = "boots once"
	IsDeleted    Effect = "is deleted"
	Wakes        Effect = "wakes"
	Restarts     Effect = "restarts"
	ShutsDown    Effect = "shuts down"
	Pauses       Effect = "pauses"
	LosesState   Effect = "loses its saved memory"
	MovesLive    Effect = "moves live"
	PausesToMove Effect = "is paused at the end of its move"
	StopsHard    Effect = "is stopped hard"
	MayStopHard  Effect = "may be stopped hard"
	RerunsScript Effect = "runs its start script and network setup again"
	LosesData    Effect = "loses data"
	WillLoseData Effect = "will lose data on a schedule"
	LosesNIC     Effect = "loses an address"
	LosesDisk    Effect = "loses a disk"
	IsRecovered  Effect = "is recovered"
)

// Cost lists what a change does to its guest, in order. It is derived from the steps alone.
func (c Change) Cost() []Effect {
	var effects []Effect
	startedSaved := false
	losesState := false
	for _, step := range c.Steps {
		from, to, ok := step.Transition()
		if !ok || step.When == OnTimeout {
			continue
		}
		switch last := len(effects) - 1; {
		case to == core.Done:
			effects = append(effects, IsDeleted)
		case from == core.Running && c.Creates():
			effects = []Effect{BootsOnce}
		case to == core.Running && last >= 0 && effects[last] == ShutsDown:
			effects[last] = Restarts
		case to == core.Running && from.HoldsMemory():
			effects = append(effects, Wakes)
			startedSaved = true
		case to == core.Running:
			effects = append(effects, Boots)
		case from == core.Running && to.HoldsMemory():
			effects = append(effects, Pauses)
		case from == core.Running:
			effects = append(effects, ShutsDown)
			losesState = startedSaved
		}
	}
	if slices.ContainsFunc(c.Steps, func(s Step) bool {
		return s.Op.Traits().Migrates &&
			s.ExpectedState() == core.Running
	}) {
		effects = append(effects, MovesLive)
	}
	if slices.ContainsFunc(c.Steps, func(s Step) bool { return s.PausesGuest }) {
		effects = append(effects, PausesToMove)
	}
	if slices.ContainsFunc(c.Steps, func(s Step) bool { return s.RerunsScript }) {
		effects = append(effects, RerunsScript)
	}
	for _, step := range c.Steps {
		if effect := step.Op.Traits().Effect; effect != "" && !slices.Contains(effects, effect) {
			effects = append(effects, effect)
		}
	}
	if losesState {
		effects = append(effects, LosesState)
	}
	if at := slices.IndexFunc(c.Steps, Step.IsHardStop); at >= 0 && c.Steps[at].When == OnTimeout {
		effects = append(effects, MayStopHard)
	} else if at >= 0 {
		effects = append(effects, StopsHard)
	}
	return effects
}

// Starts reports whether the change boots or wakes a guest that was not running.
func (c Change) Starts() bool {
	return slices.ContainsFunc(c.Cost(), func(effect Effect) bool { return effect == Boots || effect == Wakes })
}

// Restarts reports whether the change shuts a guest down and boots it again. Such changes run one at a time.
func (c Change) Restarts() bool { return slices.Contains(c.Cost(), Restarts) }

// InterruptsGuest reports whether the change stops a guest, or reverts it to a snapshot.
func (c Change) InterruptsGuest() bool {
	return c.StopsGuest() || slices.ContainsFunc(c.Steps,
		func(step Step) bool { return step.Op.Traits().InterruptsGuest })
}

// Disruption is what a change puts its guest through. A higher one disrupts more.
type Disruption uint8

const (
	changesLive Disruption = 1 << iota
	awaitsGuest
	startsGuest
	stopsGuest
)

// Disruption is derived from the steps alone. It is 0 for a change that the guest does not notice.
func (c Change) Disruption() (sum Disruption) {
	if c.StopsGuest() {
		sum = stopsGuest
	}
	for _, step := range c.Steps {
		switch {
		case step.StartsGuest():
			sum |= startsGuest
		case step.Guest != nil:
			sum |= awaitsGuest
		case step.IsLive():
			sum |= changesLive
		}
	}
	// A change that starts or stops the guest proves more than any live edit beside that.
	if sum >= startsGuest {
		sum &^= changesLive
	}
	return sum
}
