package engine

import (
	"sync"
	"time"

	"oneplan/core"
	"oneplan/internal/panics"
)

// gateFleets has each VM wait for the fleets that its own go after. An object that was left out holds nobody up.
func (r *run) gateFleets(plan *core.Plan, changes []*progress) {
	members := map[string][]*progress{}
	gates := map[string]func() obstacle{}
	for _, p := range changes {
		for _, name := range p.Fleets {
			members[name] = append(members[name], p)
		}
	}
	for name, all := range members {
		gates[name] = shared(func() (found obstacle) {
			for _, p := range all {
				<-p.finished
				if p.ended != (obstacle{}) && p.ended.status != core.StepLeftOut && found == (obstacle{}) {
					found = obstacle{core.StepSkipped, msgFleetNotChanged.With(name, p.Object)}
				}
			}
			return found
		})
	}
	for _, fleet := range plan.Fleets {
		for _, first := range fleet.After {
			for _, p := range members[fleet.Name] {
				if gates[first] != nil {
					p.gates = append(p.gates, gates[first])
				}
			}
		}
	}
}

// gateBatches has each batch of a rollout wait for the one before it. It gives the changes that are in a rollout.
func (r *run) gateBatches(plan *core.Plan, changes []*progress) map[*progress]bool {
	paced := map[*progress]bool{}
	for _, schedule := range plan.Schedules() {
		// Each gate waits for a batch that has passed the gate before it, so they use these in turn.
		failures := 0
		ended := obstacle{}
		for n, batch := range schedule.Batches {
			gate := shared(func() obstacle {
				for _, i := range schedule.Batches[n-1] {
					<-changes[i].finished
					if changes[i].failed {
						failures++
					}
				}
				switch {
				case ended != obstacle{}:
				case n == 1 && schedule.Canary > 0 && !allChanged(changes, schedule.Batches[0]):
					ended = obstacle{core.StepSkipped, msgCanaryNotChanged.With()}
				case failures > schedule.MaxFailures:
					ended = obstacle{core.StepSkipped, msgTooManyFailures.With(core.Count(failures, "failure"))}
				default:
					r.pause(time.Duration(schedule.Pause), changes[batch[0]])
				}
				return ended
			})
			for _, i := range batch {
				paced[changes[i]] = true
				if n > 0 {
					changes[i].gates = append(changes[i].gates, gate)
				}
			}
		}
	}
	return paced
}

func allChanged(changes []*progress, batch []int) bool {
	for _, i := range batch {
		if changes[i].ended != (obstacle{}) {
			return false
		}
	}
	return true
}

// shared is sync.OnceValue, but those who wait block on a channel, which lets the clock of a test move on.
func shared(work func() obstacle) func() obstacle {
	var once sync.Once
	var result obstacle
	done := make(chan struct{})
	return func() obstacle {
		once.Do(func() {
			go func() {
				defer close(done)
				err := panics.Catch(func() error {
					result = work()
					return nil
				})
				if err != nil {
					result = obstacle{core.StepSkipped, core.Quote(err.Error())}
				}
			}()
		})
		<-done
		return result
	}
}

func (r *run) pause(length time.Duration, next *progress) {
	if length == 0 {
		return
	}
	r.tell(core.Event{Object: next.Object, Step: next.Steps[0], State: core.Pausing})
	sleepUntil(r.wanted, time.Now().Add(length))
}

var (
	msgFleetNotChanged = core.DefineMessage("engine.fleet-not-changed",
		"it goes after vms %s, and %s of those was not changed")
	msgCanaryNotChanged = core.DefineMessage("engine.canary-not-changed",
		"the rollout has ended, because a canary was not changed")
	msgTooManyFailures = core.DefineMessage("engine.too-many-failures",
		"the rollout has ended after %s")
)
