package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"oneplan/core"
)

// DefaultParallelism is how many objects are changed side by side. Most of that time is waiting;
// the client limits the calls.
const DefaultParallelism = 50

// Options say how a plan is run.
type Options struct {
	Parallelism int
	Listen      Listener
}

// run is a plan being carried out.
type run struct {
	*Engine
	cloud   Cloud
	options Options
	// ctx outlives a cancel, so that what has begun is seen through; wanted ends with it.
	ctx, wanted context.Context
	scrubber    *strings.Replacer
	slots       *semaphore.Weighted
	// shifts counts the VMs of this run that have taken or left a host, vacating those leaving one now.
	shifts, vacating atomic.Int64

	mu      sync.Mutex
	record  *core.Run
	created map[core.StepID]core.ID
	// ownerOf gives the change that each step belongs to.
	ownerOf    map[core.StepID]*progress
	journalErr error
}

// progress is one change within a run.
type progress struct {
	core.Change
	finished  chan struct{}
	succeeded bool
}

// Apply carries out a plan and gives the finished run. When ctx ends it starts nothing new, but
// still brings back what it has stopped. If the run is nil, nothing was written.
func (e *Engine) Apply(ctx context.Context, cloud Cloud, plan *core.Plan, options Options) (*core.Run, error) {
	site, err := cloud.Site(ctx)
	switch {
	case err != nil:
		return nil, err
	case plan.Blocked():
		return nil, errors.New("the plan is blocked")
	case len(plan.Changes) == 0:
		return nil, errors.New("the plan has no changes")
	case plan.Cloud != site.Cloud || plan.Zone != site.Zone:
		return nil, fmt.Errorf("the plan is for zone %d of %s, and this is zone %d of %s", plan.Zone, plan.Cloud, site.Zone, site.Cloud)
	}
	if err := preflight(ctx, cloud, plan); err != nil {
		return nil, err
	}
	r := &run{
		Engine: e, cloud: cloud, options: options, ctx: context.WithoutCancel(ctx), wanted: ctx,
		scrubber: core.Scrubber(plan.Secrets()), slots: semaphore.NewWeighted(int64(cmp.Or(options.Parallelism, DefaultParallelism))),
		created: map[core.StepID]core.ID{}, ownerOf: map[core.StepID]*progress{},
		record: &core.Run{
			ID: core.RunID(randomID(6)), Plan: plan, User: site.Caller.Name, Status: core.RunRunning,
			Started: time.Now().UTC(), Results: map[core.StepID]core.StepResult{},
		},
	}
	if err := e.store.Begin(ctx, r.record); err != nil {
		return nil, err
	}
	r.record.Status, r.record.Finished = r.changeAll(), time.Now().UTC()
	return r.record, cmp.Or(e.store.Finish(r.ctx, r.record), r.journalErr)
}

func (r *run) changeAll() core.RunStatus {
	var all []*progress
	for _, change := range r.record.Plan.Changes {
		all = append(all, &progress{Change: change, finished: make(chan struct{})})
		for _, step := range change.Steps {
			r.ownerOf[step.ID] = all[len(all)-1]
		}
	}
	for _, p := range all {
		// Changes that wait for nothing take their turns in the plan's order.
		free := len(p.Steps[0].After) == 0
		if free {
			r.takeSlot()
		}
		go func() {
			defer close(p.finished)
			obstacle := r.awaitEarlier(p)
			if !free {
				r.takeSlot()
			}
			defer r.slots.Release(1)
			p.succeeded = r.change(p.Change, obstacle)
		}()
	}
	status := core.RunSucceeded
	for _, p := range all {
		if <-p.finished; !p.succeeded {
			status = core.RunFailed
		}
	}
	if status == core.RunFailed && r.wanted.Err() != nil {
		return core.RunCancelled
	}
	return status
}

// takeSlot cannot fail: its context never ends.
func (r *run) takeSlot() { _ = r.slots.Acquire(r.ctx, 1) }

// awaitEarlier waits for the changes that this one follows, and names the first that did not succeed.
func (r *run) awaitEarlier(p *progress) (obstacle string) {
	for _, id := range p.Steps[0].After {
		earlier := r.ownerOf[id]
		if <-earlier.finished; !earlier.succeeded {
			return fmt.Sprintf("it follows %s, which did not succeed", earlier.Object)
		}
	}
	return ""
}

// change runs one object's steps. After an obstacle, only those run that take back a disruption.
func (r *run) change(change core.Change, obstacle string) (succeeded bool) {
	var disrupted, handedOver bool
	succeeded = true
	for i, step := range change.Steps {
		if r.wanted.Err() != nil {
			obstacle = "the run was cancelled"
		}
		result := core.StepResult{Step: step.ID, Status: core.StepSkipped, Message: obstacle}
		switch {
		case step.When == core.OnTimeout && !handedOver:
			result = core.StepResult{Step: step.ID, Status: core.StepUnneeded}
		case obstacle == "", step.When == core.OnTimeout, step.When == core.Always && disrupted:
			a := r.attempt(change.Object, step)
			_, _, moves := step.Transition()
			result, disrupted = a.result, disrupted || moves && a.sent
			if handedOver = a.missed && r.wanted.Err() == nil && i+1 < len(change.Steps) && change.Steps[i+1].When == core.OnTimeout; handedOver {
				result.Status = core.StepSuperseded
			}
		}
		if result.Finished = time.Now().UTC(); !result.Status.IsGood() {
			succeeded, obstacle = false, cmp.Or(obstacle, "an earlier step did not succeed")
		}
		// A failure to journal is kept, and stops the next write.
		_ = r.report(change.Object, step, result)
	}
	return succeeded
}

// report journals a result and then tells of it.
func (r *run) report(object core.Ref, step core.Step, result core.StepResult) error {
	err := r.store.Record(r.ctx, r.record.ID, result)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.Results[step.ID], r.journalErr = result, cmp.Or(r.journalErr, err)
	r.options.Listen(core.Event{Object: object, Step: step, Result: &result})
	return r.journalErr
}

func (r *run) tell(event core.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.options.Listen(event)
}

// resolve gives an object of this run's making its id.
func (r *run) resolve(ref core.Ref) core.Ref {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id, made := r.created[ref.CreatedBy]; made {
		ref.ID = id
	}
	return ref
}
