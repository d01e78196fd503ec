package engine

import (
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/internal/panics"
)

// gateFleets has each VM wait for the fleets that its own go after. An object that was left out holds nobody up.
func (r *run) gateFleets(plan *plan.Plan, changes []*progress) {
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
				if p.ended != (obstacle{}) && p.ended.status != history.StepLeftOut && found == (obstacle{}) {
					found = obstacle{history.StepSkipped, msgFleetNotChanged.With(name, p.Object)}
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

// paceRollouts has each batch of a rollout wait for the one before it. It gives the changes that are in a rollout, and
// a function that waits until each rollout has been judged.
func (r *run) paceRollouts(plan *plan.Plan, changes []*progress) (paced map[*progress]bool, wait func()) {
	paced = map[*progress]bool{}
	var verdicts []func()
	for _, schedule := range plan.Schedules() {
		pacer := &pacer{run: r, Schedule: schedule, turns: map[*progress]chan obstacle{}}
		for n, batch := range schedule.Batches {
			for _, i := range batch {
				p := changes[i]
				paced[p] = true
				pacer.waiting = append(pacer.waiting, p)
				turn := make(chan obstacle, 1)
				pacer.turns[p] = turn
				if n > 0 {
					p.gates = append(p.gates, func() obstacle { return <-turn })
				}
			}
		}
		judged := make(chan struct{})
		verdicts = append(verdicts, func() { <-judged })
		go func() {
			defer close(judged)
			if err := panics.Catch(pacer.pace); err != nil {
				pacer.let(len(pacer.waiting), obstacle{history.StepSkipped, core.Quote(err.Error())})
			}
		}()
	}
	return paced, func() {
		for _, await := range verdicts {
			await()
		}
	}
}

// pacer lets the changes of one rollout go, batch by batch.
type pacer struct {
	*run
	plan.Schedule
	waiting []*progress
	turns   map[*progress]chan obstacle
}

// let gives the next changes their turn, or what ends them.
func (p *pacer) let(count int, found obstacle) (batch []*progress) {
	batch = p.waiting[:min(count, len(p.waiting))]
	p.waiting = p.waiting[len(batch):]
	for _, change := range batch {
		p.turns[change] <- found
	}
	return batch
}

// pace takes the next VM as a canary in place of one that is left out.
func (p *pacer) pace() error {
	batching := plan.NewBatching(p.Rollout)
	failures := 0
	disruptions := make([]plan.Disruption, len(p.waiting))
	for i, change := range p.waiting {
		disruptions[i] = change.paced.Disruption()
	}
	for len(p.waiting) > 0 {
		count, areCanaries := batching.Next(disruptions)
		disruptions = disruptions[count:]
		var ended obstacle
		hasCanaryPassed := false
		batch := p.let(count, obstacle{})
		for _, change := range batch {
			<-change.finished
			if change.failed {
				failures++
			}
			if areCanaries && change.ended == (obstacle{}) {
				batching.Pass(1)
				hasCanaryPassed = true
			} else if areCanaries && change.ended.status != history.StepLeftOut {
				ended = obstacle{history.StepSkipped, msgCanaryNotChanged.With()}
			}
		}
		if ended == (obstacle{}) && failures > p.MaxFailures {
			ended = obstacle{history.StepSkipped, msgTooManyFailures.With(core.Count(failures, "failure"))}
		}
		switch {
		case ended != obstacle{}:
			p.end(ended, failures)
		case len(p.waiting) == 0, p.waiting[0].isFromBefore:
		case hasCanaryPassed && p.ConfirmCanary && !batching.NeedsCanary(disruptions[0]):
			p.awaitPerson(msgCanaryIsDone.With(), batch[len(batch)-1].paced)
		default:
			p.pause(time.Duration(p.Pause), p.waiting[0])
		}
	}
	return nil
}

func (p *pacer) end(ended obstacle, failures int) {
	if failures == 0 && p.inWindow.Err() != nil {
		ended.reason = p.whyStopped()
	}
	if failures > 0 && p.Undoes() {
		p.mu.Lock()
		p.record.ToTakeBack = append(p.record.ToTakeBack, p.Fleet)
		p.mu.Unlock()
	}
	p.let(len(p.waiting), ended)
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
					result = obstacle{history.StepSkipped, core.Quote(err.Error())}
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
	r.tell(history.Event{Object: next.Object, Step: next.paced.Steps[0], State: history.Pausing})
	sleepUntil(r.inWindow, time.Now().Add(length))
}

var (
	msgFleetNotChanged = core.DefineMessage("engine.fleet-not-changed",
		"it goes after vms %s, and the change of %s was not completed")
	msgCanaryNotChanged = core.DefineMessage("engine.canary-not-changed",
		"the rollout has ended, because a canary did not succeed")
	msgCanaryIsDone = core.DefineMessage("engine.canary-is-done",
		"the canary has been changed; continue the run if it is well")
	msgTooManyFailures = core.DefineMessage("engine.too-many-failures",
		"the rollout has ended after %s")
)
