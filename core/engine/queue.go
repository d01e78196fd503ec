package engine

import (
	"time"

	"oneplan/core"
)

// queueWatch tells a VM that the scheduler cannot place from one that has to wait its turn.
type queueWatch struct {
	seen string
	// passes counts the scheduler's refusals since a VM of this run was last placed.
	passes     int
	placements int64
	secondPass time.Time
}

// refused takes the scheduler's current word, and how many VMs of the run have been placed so far.
func (q *queueWatch) refused(refusal core.Refusal, placements int64) bool {
	if placements != q.placements {
		q.placements, q.passes = placements, 0
	}
	if refusal.Text != "" && refusal.Text != q.seen {
		if !refusal.Vague {
			return true
		}
		q.seen = refusal.Text
		if q.passes++; q.passes == 2 {
			q.secondPass = time.Now()
		}
	}
	// The pause lets the other steps notice a VM that the same pass has placed.
	return q.passes >= 2 && time.Since(q.secondPass) > 2*longestPause
}
