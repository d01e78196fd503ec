package plan

import (
	"cmp"
	"slices"
)

// Effect is something that happens to a guest.
type Effect string

// EffectTraits say how an effect is told.
type EffectTraits struct {
	Effect Effect
	// Plural is its words for several guests.
	Plural string
	Harm   Harm
}

// Harm says how bad an effect is. A lower one is worse, and is told first.
type Harm uint8

// The degrees of harm.
const (
	Destroys Harm = iota
	TakesAway
	Interrupts
	Harmless
)

var declaredEffects []EffectTraits

// DefineEffect declares an effect. It is for package-level variables.
func DefineEffect(effect Effect, plural string, harm Harm) Effect {
	declaredEffects = append(declaredEffects, EffectTraits{effect, plural, harm})
	slices.SortStableFunc(declaredEffects, func(a, b EffectTraits) int { return cmp.Compare(a.Harm, b.Harm) })
	return effect
}

// Effects lists all that are declared, the worst first.
func Effects() []EffectTraits { return declaredEffects }

// The effects that any guest can meet. Those that concern a part are declared with the operations of its kind.
var (
	IsDeleted    = DefineEffect("is deleted", "are deleted", Destroys)
	LosesData    = DefineEffect("loses data", "lose data", Destroys)
	WillLoseData = DefineEffect("will lose data on a schedule", "will lose data on a schedule", Destroys)
	IsRecovered  = DefineEffect("is recovered", "are recovered", Interrupts)
	Restarts     = DefineEffect("restarts", "restart", Interrupts)
	ShutsDown    = DefineEffect("shuts down", "shut down", Interrupts)
	Pauses       = DefineEffect("pauses", "pause", Interrupts)
	PausesToMove = DefineEffect("is paused at the end of its move", "are paused at the end of their moves", Interrupts)
	LosesState   = DefineEffect("loses its saved memory", "lose their saved memory", Interrupts)
	StopsHard    = DefineEffect("is stopped hard", "are stopped hard", Interrupts)
	MayStopHard  = DefineEffect("may be stopped hard", "may be stopped hard", Interrupts)
	RerunsScript = DefineEffect("runs its start script and network setup again",
		"run their start scripts and network setup again", Interrupts)
	MovesLive = DefineEffect("moves live", "move live", Harmless)
	Boots     = DefineEffect("boots", "boot", Harmless)
	BootsOnce = DefineEffect("boots once", "boot once", Harmless)
	Wakes     = DefineEffect("wakes", "wake", Harmless)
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
		case to.IsGone():
			effects = append(effects, IsDeleted)
		case from.Runs() && c.Creates():
			effects = []Effect{BootsOnce}
		case to.Runs() && last >= 0 && effects[last] == ShutsDown:
			effects[last] = Restarts
		case to.Runs() && from.HoldsMemory():
			effects = append(effects, Wakes)
			startedSaved = true
		case to.Runs():
			effects = append(effects, Boots)
		case from.Runs() && to.HoldsMemory():
			effects = append(effects, Pauses)
		case from.Runs():
			effects = append(effects, ShutsDown)
			losesState = startedSaved
		}
	}
	if slices.ContainsFunc(c.Steps, func(s Step) bool {
		return s.Op.Traits().Migrates &&
			s.ExpectedState().Runs()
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
