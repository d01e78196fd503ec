package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

// survey reads the objects that the run has not finished with, each once it is at rest.
func (e *Engine) survey(
	ctx context.Context, cloud Cloud, run *history.Run, leaving kind.Leaving, listen Listener,
) ([]core.Object, error) {
	var telling sync.Mutex
	objects := make([]core.Object, len(run.Plan.Changes))
	began := time.Now()
	group, ctx := panics.NewGroup(ctx, objectsPerRound)
	reader := newReader(cloud, run.Plan.ID, leaving)
	for i, change := range run.Plan.Changes {
		if run.Outcome(change).Status.IsGood() {
			continue
		}
		change.Object = run.Resolve(change.Object)
		patience := value.Duration(e.Grace)
		for _, step := range change.Steps {
			patience = max(patience, step.Timeout)
		}
		group.Go(func() (err error) {
			var told string
			since := began
			poll(ctx, patience.From(began), func() bool {
				objects[i], err = reader.readOrNil(ctx, change, since)
				if err != nil {
					return true
				}
				since = time.Now()
				state := e.unsettledState(run, change, objects[i], began)
				if state != told && state != "" {
					telling.Lock()
					defer telling.Unlock()
					listen(history.Event{Object: change.Object, State: state})
				}
				told = state
				return state == ""
			})
			return errors.Join(err, context.Cause(ctx))
		})
	}
	return objects, group.Wait()
}

// unsettledState says what an object is still being waited for in, if anything.
func (e *Engine) unsettledState(run *history.Run, change plan.Change, object core.Object, began time.Time) string {
	if object != nil && object.Status().Phase == core.Busy {
		return object.Status().State
	}
	for _, step := range change.Steps {
		result := run.Results[step.ID]
		isRecent := time.Since(began) < e.Grace && began.Sub(result.Sent) < LongestCall
		if result.Status == history.StepUnknown && isRecent && showsNoEffect(change, step, object) {
			return history.InDoubt
		}
	}
	return ""
}

// showsNoEffect reports whether an object is as it was before a step's write.
func showsNoEffect(change plan.Change, step plan.Step, object core.Object) bool {
	switch {
	case !step.Op.Writes() || step.IsAboutGuest() || step.Await == plan.AwaitRest:
		return false
	case object == nil:
		return !change.Deletes()
	}
	return step.Op != plan.OpCreate && mismatch(change.Object.Kind, object, step.Sets, valueBefore).IsZero()
}
