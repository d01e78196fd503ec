package history

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
)

// Timings gives the mean time of each sort of step that has succeeded in the run's last attempt.
func (r *Run) Timings() plan.Timings { return r.timingsOf(r.LastAttempt().Results) }

func (r *Run) timingsOf(results map[core.StepID]StepResult) plan.Timings {
	totals := plan.Timings{}
	counts := map[plan.Work]int64{}
	for _, change := range r.Plan.Changes {
		for _, step := range change.Steps {
			result := results[step.ID]
			if result.Status != StepSucceeded || result.Started.IsZero() {
				continue
			}
			work := plan.Work{Kind: change.Object.Kind, Op: step.Op}
			totals[work] += result.Finished.Sub(result.Started)
			counts[work]++
		}
	}
	for work, count := range counts {
		totals[work] /= time.Duration(count)
	}
	return totals
}

// TimeLeft is how long the rest of a run is likely to take, by its own steps so far. It is false while that is
// unknown: until the run has done each sort of step once.
func (r *Run) TimeLeft(parallelism int) (time.Duration, bool) {
	rest := &plan.Plan{Rollout: r.Plan.Rollout, Fleets: r.Plan.Fleets}
	hasEnded := func(step plan.Step) bool { return r.Results[step.ID].HasEnded() }
	for _, change := range r.Plan.Changes {
		change.Steps = slices.DeleteFunc(slices.Clone(change.Steps), hasEnded)
		if len(change.Steps) > 0 {
			rest.Changes = append(rest.Changes, change)
		}
	}
	estimate := rest.Estimate(r.timingsOf(r.Results), parallelism)
	return estimate.Length, len(estimate.Unknown) == 0 && len(rest.Changes) > 0
}
