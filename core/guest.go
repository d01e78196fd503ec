package core

import (
	"slices"
	"strings"
	"time"
)

// ReadyField is the tag that a guest sets to YES through OneGate when it has booted. Nothing ever clears it.
var ReadyField = Field{Section: SectionTags, Key: "READY"}

// DefaultBootDelay is how long a guest that reports nothing is given to boot.
const DefaultBootDelay = 30 * time.Second

// ShowsReady reports whether the guest has said that it is up, in this boot or an earlier one.
func (vm *VM) ShowsReady() bool { return vm.Tags.IsYes(string(ReadyField.Key)) }

// GuestWait is what must hold before a guest counts as up.
type GuestWait struct {
	Ready bool     `json:"ready,omitempty"`
	Delay Duration `json:"delay,omitempty"`
}

// WaitFor is a wait_for block as it was written. What it leaves out is nil.
type WaitFor struct {
	Ready   *bool     `json:"ready,omitempty"`
	Delay   *Duration `json:"delay,omitempty"`
	Timeout *Duration `json:"timeout,omitempty"`
}

// WaitFor gives the intent's wait_for block, or nil if it has none.
func (i *VMIntent) WaitFor() *WaitFor {
	var block WaitFor
	if i.WaitReady.Given {
		block.Ready = new(i.WaitReady.Value)
	}
	if i.WaitDelay.Given {
		block.Delay = new(Duration(i.WaitDelay.Value))
	}
	if i.WaitTimeout.Given {
		block.Timeout = new(Duration(i.WaitTimeout.Value))
	}
	if block == (WaitFor{}) {
		return nil
	}
	return &block
}

// SetWaitFor is the reverse of WaitFor.
func (i *VMIntent) SetWaitFor(block *WaitFor, origin Origin) {
	if block == nil {
		return
	}
	if block.Ready != nil {
		i.WaitReady = Want(*block.Ready, origin)
	}
	if block.Delay != nil {
		i.WaitDelay = Want(time.Duration(*block.Delay), origin)
	}
	if block.Timeout != nil {
		i.WaitTimeout = Want(time.Duration(*block.Timeout), origin)
	}
}

// IsAboutGuest reports whether the step serves only to tell when a guest is up. Such a step has no edits.
func (s Step) IsAboutGuest() bool { return s.Op == OpClearReady || s.Op == OpWaitForGuest }

// IsMove reports whether the step changes a VM's state.
func (s Step) IsMove() bool {
	_, _, moves := s.Transition()
	return moves
}

// StartsGuest reports whether the step boots or wakes a guest.
func (s Step) StartsGuest() bool {
	_, to, _ := s.Transition()
	return to == Running
}

// ShutsDownGuest reports whether the step ends a guest that is running.
func (s Step) ShutsDownGuest() bool {
	from, to, _ := s.Transition()
	return from == Running && !to.HoldsMemory()
}

// IsLive reports whether the step changes a guest while that runs.
func (s Step) IsLive() bool {
	return !s.IsMove() && !s.IsAboutGuest() && s.ExpectedState() == Running
}

// StopsGuest reports whether the change takes a running guest out of service, for good or for a while.
func (c Change) StopsGuest() bool {
	for _, step := range c.Steps {
		if from, _, moves := step.Transition(); moves {
			return from == Running
		}
	}
	return false
}

// longWork are parts of the names of the server's states that can rightly last for hours.
var longWork = []string{"MIGRATE", "BACKUP", "SAVEAS"}

// AdviceWhileIn says what to do about a VM that has been between states for too long. state is the server's word.
func AdviceWhileIn(state string) string {
	if slices.ContainsFunc(longWork, func(part string) bool { return strings.Contains(state, part) }) {
		return "this can take long for a large VM, so let it finish"
	}
	return "if it stays so, as after a restart of oned, use onevm recover"
}
