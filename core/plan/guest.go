package plan

import (
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/value"
)

// ReadyField is the tag that a guest sets to YES through OneGate when it has booted. Nothing ever clears it.
var ReadyField = core.Field{Section: core.SectionTags, Key: "READY"}

// ShowsReady reports whether a guest has reported that it is up.
func ShowsReady(guest core.Object) bool {
	return strings.EqualFold(guest.Value(ReadyField).Reveal(), "yes")
}

// DefaultBootDelay is how long a guest that reports nothing is given to boot.
const DefaultBootDelay = 30 * time.Second

// DefaultStableFor is how long the health checks must keep holding, unless a spec says otherwise.
const DefaultStableFor = 10 * time.Second

// GuestWait is what must hold before a guest counts as up.
type GuestWait struct {
	Ready bool           `json:"ready,omitempty"`
	Delay value.Duration `json:"delay,omitempty"`
	// StableFor is how long the checks must hold without a failure. It comes on top of the step's timeout.
	StableFor value.Duration `json:"stable_for,omitempty"`
	Checks
}

// WaitFor is a wait_for block as it was written. What it leaves out is nil.
type WaitFor struct {
	Ready     *bool           `json:"ready,omitempty"`
	Delay     *value.Duration `json:"delay,omitempty"`
	Timeout   *value.Duration `json:"timeout,omitempty"`
	StableFor *value.Duration `json:"stable_for,omitempty"`
	Checks
}

// IsAboutGuest reports whether the step serves only to tell when a guest is up. Such a step has no edits.
func (s Step) IsAboutGuest() bool {
	return s.Op == OpClearReady || s.Op == OpWaitForGuest || s.Op == OpCheckGuest
}

// IsMove reports whether the step changes a VM's state.
func (s Step) IsMove() bool {
	_, _, moves := s.Transition()
	return moves
}

// StartsGuest reports whether the step boots or wakes a guest.
func (s Step) StartsGuest() bool {
	_, to, _ := s.Transition()
	return to.Runs()
}

// ShutsDownGuest reports whether the step ends a guest that is running.
func (s Step) ShutsDownGuest() bool {
	from, to, _ := s.Transition()
	return from.Runs() && !to.HoldsMemory()
}

// IsLive reports whether the step changes a guest while that runs.
func (s Step) IsLive() bool {
	return !s.IsMove() && !s.IsAboutGuest() && s.ExpectedState().Runs()
}

// StopsGuest reports whether the change takes a running guest out of service, for good or for a while.
func (c Change) StopsGuest() bool {
	for _, step := range c.Steps {
		if from, _, moves := step.Transition(); moves {
			return from.Runs()
		}
	}
	return false
}

// restoreMargin covers a shutdown that outlasts its step, and the calls around the steps.
const restoreMargin = 4 * time.Minute

// TimeToRestore gives how long it can take from step i until the guest has been told to go back to
// how it was. It is 0 if the step disrupts nothing that a later one takes back.
func (c Change) TimeToRestore(i int) time.Duration {
	last := c.LastIndex(func(step Step) bool { return step.When == Always })
	step := c.Steps[i]
	if last <= i || step.When != OnSuccess || !step.IsMove() && step.Op != OpClearReady {
		return 0
	}
	total := restoreMargin
	for _, step := range c.Steps[i:last] {
		if step.Guest != nil {
			total += time.Duration(step.Guest.Delay + step.Guest.StableFor)
		}
		if step.Op != OpClearReady && (step.Guest == nil || step.Guest.Ready || step.Guest.Checks != Checks{}) {
			total += time.Duration(step.Timeout)
		}
	}
	return total
}

// IsFirstWrite reports whether no step before step i has done more than check the guest.
func (c Change) IsFirstWrite(i int) bool { return i == 0 || i == 1 && c.Steps[0].Op == OpCheckGuest }

// LastIndex gives the index of the last step that passes the test, or -1.
func (c Change) LastIndex(test func(Step) bool) int {
	for i, step := range slices.Backward(c.Steps) {
		if test(step) {
			return i
		}
	}
	return -1
}
