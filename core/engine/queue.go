package engine

import (
	"time"

	"oneplan/core"
)

// queueWatch tells a VM that the scheduler cannot place from one that has to wait its turn.
type queueWatch struct {
	seen   core.Refusal
	shifts int64
	// outdated says that the next word may be from a pass that began before the run's last change.
	outdated bool
	// standing is the vague reason that has been given since the last shift, and repeated when it was given again.
	standing string
	repeated time.Time
}

// refused takes the scheduler's current word. That word is no verdict while the run itself is
// changing the room on the hosts: shifts counts such changes, and vacating says that one is under way.
func (q *queueWatch) refused(refusal core.Refusal, shifts int64, vacating bool) bool {
	isNews := refusal != q.seen && refusal.Reason != ""
	q.seen = refusal
	switch {
	case shifts != q.shifts || vacating:
		q.shifts, q.outdated, q.standing, q.repeated = shifts, true, "", time.Time{}
	case !isNews:
	case q.outdated:
		q.outdated = false
	case !refusal.Vague:
		return true
	case refusal.Reason != q.standing:
		q.standing = refusal.Reason
	case q.repeated.IsZero():
		q.repeated = time.Now()
	}
	// The pause lets the other steps notice a VM that the same pass has placed.
	return !q.repeated.IsZero() && time.Since(q.repeated) > 2*longestPause
}
