package plan

import (
	"slices"
	"time"

	"oneplan/core"
)

// Work is a sort of step.
type Work struct {
	Kind core.Kind
	Op   Op
}

// Timings holds how long each sort of step has lately taken on one cloud.
type Timings map[Work]time.Duration

// Estimate is how long a plan is likely to take, without any wait for a person.
type Estimate struct {
	Length time.Duration
	// Unknown lists the steps that have no timing, and so count for nothing.
	Unknown []Op
}

// Estimate lays the timings over the plan's batches. parallelism is how many other changes go side by side.
func (p *Plan) Estimate(timings Timings, parallelism int) (estimate Estimate) {
	lengths := make([]time.Duration, len(p.Changes))
	for i, change := range p.Changes {
		for _, step := range change.Steps {
			length, isKnown := timings[Work{change.Object.Kind, step.Op}]
			if step.When == OnTimeout {
				continue
			}
			if step.Guest != nil {
				length = max(length, time.Duration(step.Guest.Delay+step.Guest.StableFor))
			}
			if !isKnown {
				estimate.Unknown = append(estimate.Unknown, step.Op)
			}
			lengths[i] += length + time.Duration(step.BootDelay)
		}
	}
	estimate.Unknown = core.Distinct(estimate.Unknown)
	for _, schedule := range p.Schedules() {
		estimate.Length += time.Duration(schedule.Pause) * time.Duration(len(schedule.Batches)-1)
		for _, batch := range schedule.Batches {
			var own []time.Duration
			for _, i := range batch {
				own = append(own, lengths[i])
				lengths[i] = 0
			}
			estimate.Length += sideBySide(own, parallelism)
		}
	}
	for i, change := range p.Changes {
		if change.Restarts() {
			estimate.Length += lengths[i]
			lengths[i] = 0
		}
	}
	estimate.Length += sideBySide(lengths, parallelism)
	return estimate
}

// sideBySide gives how long jobs take when so many go at once.
func sideBySide(lengths []time.Duration, atOnce int) time.Duration {
	var total time.Duration
	for _, length := range lengths {
		total += length
	}
	return max(slices.Max(append(lengths, 0)), total/time.Duration(atOnce))
}
