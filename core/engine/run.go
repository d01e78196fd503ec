package engine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/internal/panics"
)

var (
	cancelled = core.DefineText("engine.cancelled", "the run was cancelled")
	foundDone = core.DefineText("engine.found-done", "found done")
)

// run is a job being carried out.
type run struct {
	*Engine
	cloud   Cloud
	reader  *reader
	options Options
	site    core.Site
	// ctx outlives a cancel, so that what has begun is seen through; wanted ends with it.
	ctx, wanted context.Context
	// inWindow also ends with the window. A change that has begun by then is seen through.
	inWindow     context.Context
	brake        brake
	secrets      []string
	secretFields core.SecretFields
	slots        *semaphore.Weighted
	// searches are guarded by the reader's listing.
	searches map[core.Kind]search
	// shifts counts the VMs of this run that have taken or left a host, vacating those leaving one now.
	shifts, vacating atomic.Int64

	mu         sync.Mutex
	record     *history.Run
	journalErr error
	// announced is what the run was last said to wait for.
	announced history.Wait
	// guestsUp is when the last guest that the run has booted, and that reports nothing, counts as up.
	guestsUp time.Time

	// ending is done when all changes are. overdue are the goroutines that follow an action beyond its step's timeout.
	ending  context.Context
	overdue sync.WaitGroup
}

// obstacle is why a change goes no further, with the status that its remaining steps get. The zero obstacle is none.
type obstacle struct {
	status history.StepStatus
	reason core.Message
}

// progress is one change within a run.
type progress struct {
	plan.Change
	// paced is the change as the order and the pace of the run go by it. After a takeover it has the steps that are
	// done
	// too, and isFromBefore says that there are such steps.
	paced        plan.Change
	isFromBefore bool
	// midway says that an earlier part of the run has disrupted the VM.
	midway bool
	// follows are the changes that it needs, and lastRestart the restart before it.
	follows     []*progress
	lastRestart *progress
	// gates are the fleets and the batch that go first.
	gates []func() obstacle

	finished chan struct{}
	ended    obstacle
	// hasBegun says that a write of this change may have been sent.
	hasBegun bool
	// failed says that a step of its own did not succeed.
	failed bool
	// endsRestarts is set if no restart may follow this one.
	endsRestarts obstacle
	// turn is its place in the driver's queue. A hard stop takes over that of the shutdown before it.
	turn *turn
	// shown is the object as the step before has just read it back, or nil.
	shown core.Object
}

func (r *run) carryOut(job *Job) {
	var end context.CancelFunc
	r.ending, end = context.WithCancel(r.ctx)
	defer r.overdue.Wait()
	defer end()
	for _, settled := range job.settled {
		// A failure to journal is kept, and stops the next write.
		_ = r.report(settled.Object, settled.Step, *settled.Result)
	}
	// What is left of a restart, after a crash, is still one.
	restarts := map[string]bool{}
	for _, change := range job.whole.Changes {
		restarts[change.Object.Key()] = change.Restarts()
		for _, step := range change.Steps {
			r.noteBoot(step, r.record.Results[step.ID])
		}
	}
	upFromBefore := r.guestsUp
	var lastRestart *progress
	paced, changes := r.progressOf(job)
	all, _ := panics.NewGroup(r.ctx, len(changes))
	ownerOf := map[core.StepID]*progress{}
	r.gateFleets(paced, changes)
	inRollout, awaitRollouts := r.paceRollouts(paced, changes)
	defer awaitRollouts()
	for _, p := range changes {
		change := p.paced
		for _, id := range change.Steps[0].After {
			if earlier := ownerOf[id]; earlier != nil {
				p.follows = append(p.follows, earlier)
			}
		}
		for _, step := range change.Steps {
			ownerOf[step.ID] = p
		}
		if restarts[change.Object.Key()] && !inRollout[p] {
			p.lastRestart = lastRestart
			lastRestart = p
		}
		// Changes that wait for nothing take their turns in the plan's order.
		free := len(p.follows)+len(p.gates) == 0 && p.lastRestart == nil
		if free {
			r.takeSlot()
		}
		all.Go(func() error {
			defer close(p.finished)
			// This stands if the change is cut short by a panic.
			p.ended = obstacle{history.StepSkipped, core.Quote(panics.ErrInternal.Error())}
			p.failed = true
			defer func() { p.turn.end() }()
			found := p.awaitEarlier()
			up := upFromBefore
			if p.lastRestart != nil || len(p.gates) > 0 {
				up = r.whenGuestsAreUp()
			}
			if found == (obstacle{}) && len(p.Steps) > 0 {
				r.awaitGuests(p, up)
			}
			if !free {
				r.takeSlot()
			}
			defer r.slots.Release(1)
			defer p.endRestartsUnlessChanged()
			p.ended, p.failed = r.change(p, found)
			if job.keepsPace() {
				p.ended, p.failed = r.outcomeOf(p.paced, job)
			}
			return nil
		})
	}
	// The steps that a panic has kept from running have no result, so the run has failed.
	_ = all.Wait()
}

func (p *progress) endRestartsUnlessChanged() {
	if p.ended != (obstacle{}) && p.ended.status != history.StepLeftOut {
		reason := msgRestartsEnd.With(p.Object)
		p.endsRestarts = cmp.Or(p.endsRestarts, obstacle{history.StepSkipped, reason})
	}
}

// takeSlot cannot fail: its context never ends.
func (r *run) takeSlot() { _ = r.slots.Acquire(r.ctx, 1) }

// awaitEarlier waits for the changes that this one follows.
func (p *progress) awaitEarlier() obstacle {
	if p.lastRestart != nil {
		<-p.lastRestart.finished
		p.endsRestarts = p.lastRestart.endsRestarts
	}
	// Every gate is waited for, so that a change ends after all that go before it.
	var shut obstacle
	for _, gate := range p.gates {
		shut = cmp.Or(shut, gate())
	}
	if shut != (obstacle{}) {
		return shut
	}
	for _, earlier := range p.follows {
		<-earlier.finished
		if earlier.ended != (obstacle{}) {
			return obstacle{earlier.ended.status, msgFollowsUnchanged.With(earlier.Object)}
		}
	}
	return p.endsRestarts
}

// change runs one object's steps. After an obstacle, only those run that take back a disruption.
func (r *run) change(p *progress, found obstacle) (ended obstacle, failed bool) {
	disrupted := p.midway
	handedOver := false
	// A resume may begin with the wait for a step that had succeeded.
	previous := cmp.Or(found.status, history.StepSucceeded)
	for i, step := range p.Steps {
		if !p.hasBegun && !p.midway && found == (obstacle{}) && (!r.awaitRelease() || r.inWindow.Err() != nil) ||
			r.wanted.Err() != nil {
			found = obstacle{history.StepSkipped, r.whyStopped()}
		}
		result := history.StepResult{Step: step.ID, Status: found.status, Message: found.reason}
		switch {
		case step.When == plan.OnTimeout && !handedOver:
			result = history.StepResult{Step: step.ID, Status: history.StepUnneeded}
		case step.When == plan.AfterStep && previous == history.StepUnneeded:
			result = history.StepResult{Step: step.ID, Status: history.StepUnneeded}
			if step.Guest.Ready {
				result.Warning = msgReadyStaysCleared.With()
			}
		case found == obstacle{}, step.When == plan.OnTimeout, step.When == plan.Always && disrupted,
			step.When == plan.AfterStep && (previous == history.StepSucceeded || previous == history.StepSent):
			a := r.attempt(p, i)
			result = a.result
			disrupted = disrupted || step.IsMove() && a.sent
			p.hasBegun = p.hasBegun || a.sent
			handedOver = a.missed && r.wanted.Err() == nil && i+1 < len(p.Steps) && p.Steps[i+1].When == plan.OnTimeout
			if handedOver {
				result.Status = history.StepSuperseded
				result.Message = msgNotOffInTime.With(step.Timeout)
			}
			if !handedOver || !a.stillBusy {
				a.leaveDriver()
			}
			if a.stale && p.IsFirstWrite(i) && r.options.SkipStale || result.Status == history.StepLeftOut {
				result.Status = history.StepLeftOut
				found = obstacle{status: history.StepLeftOut}
			}
			failed = failed || result.Status.IsBad()
		}
		previous = result.Status
		result.Finished = time.Now().UTC()
		switch {
		case result.Status == history.StepLeftOut:
			ended = cmp.Or(ended, found)
		case !result.Status.IsGood():
			found = cmp.Or(found, obstacle{history.StepSkipped, msgEarlierStepFailed.With()})
			ended.status = history.StepSkipped
		}
		// A failure to journal is kept, and stops the next write.
		_ = r.report(p.Object, step, result)
	}
	return ended, failed
}

// report journals a result and then tells of it. Once the journal has failed, so does every report.
func (r *run) report(object core.Ref, step plan.Step, result history.StepResult) error {
	if result.Status == history.StepSkipped && r.isSuspended() && !r.wasSent(step) {
		// Whoever goes on with the run decides anew.
		return nil
	}
	err := r.journal.Record(r.ctx, r.record.ID, result)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.Record(result)
	if result.Status == history.StepSucceeded {
		r.noteBoot(step, r.record.Results[step.ID])
	}
	r.journalErr = cmp.Or(r.journalErr, err)
	r.options.Listen(history.Event{Object: object, Step: step, Result: &result})
	return r.journalErr
}

func (r *run) tell(event history.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.options.Listen(event)
}

func (r *run) wasSent(step plan.Step) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.record.WasSent(step)
}

// resolve gives an object of this run's making its id.
func (r *run) resolve(ref core.Ref) core.Ref {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.record.Resolve(ref)
}

var (
	msgRestartsEnd = core.DefineMessage("engine.restarts-end",
		"the restarts end with %s, which did not succeed")
	msgFollowsUnchanged = core.DefineMessage("engine.follows-unchanged",
		"it follows %s, whose change was not completed")
	msgReadyStaysCleared = core.DefineMessage("engine.ready-stays-cleared",
		"the guest was not restarted, so its READY stays cleared until it reports again")
	msgNotOffInTime      = core.DefineMessage("engine.not-off-in-time", "the guest is not off after %s")
	msgEarlierStepFailed = core.DefineMessage("engine.earlier-step-failed",
		"an earlier step did not succeed")
)
