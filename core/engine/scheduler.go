package engine

import "oneplan/core"

// schedulerWatch tells a VM that the scheduler cannot place from one that has to wait its turn.
type schedulerWatch struct {
	seen   core.Refusal
	shifts int64
	// outdated says that the next word may be from a pass that began before the run's last change.
	outdated bool
}

// placementNews is what the scheduler's word means for a pending VM.
type placementNews int

const (
	noNews placementNews = iota
	// inLine says that the scheduler is placing other VMs first, which is no time lost.
	inLine
	refusedPlace
)

// hear takes the scheduler's current word. That word is no verdict while the run itself is
// changing the room on the hosts: shifts counts such changes, and vacating says that one is under way.
func (s *schedulerWatch) hear(refusal core.Refusal, shifts int64, vacating bool) placementNews {
	isNews := refusal != s.seen && refusal.Reason != ""
	hasShifted := shifts != s.shifts
	s.seen = refusal
	s.shifts = shifts
	switch {
	case isNews && refusal.InLine, hasShifted && refusal.Vague:
		s.outdated = s.outdated || hasShifted
		return inLine
	case hasShifted || vacating:
		s.outdated = true
	case !isNews:
	case s.outdated:
		s.outdated = false
	case !refusal.Vague:
		return refusedPlace
	}
	return noNews
}
