package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/internal/panics"
)

// ErrNothingToResume is for a run that has succeeded.
var ErrNothingToResume = errors.New("the run has succeeded, so there is nothing to resume")

// longestCall is how long a write may yet take effect: the server goes on with a call after its client has died, and queues actions besides.
const longestCall = time.Minute

// Resume looks at each object of an unfinished run, and offers the steps that are missing. Objects
// that have changed since are left out, but a VM that the run has stopped is started in any case.
func (e *Engine) Resume(ctx context.Context, cloud Cloud, run *core.Run, listen Listener) (*Proposal, error) {
	past, err := e.takeOver(ctx, cloud, run)
	switch {
	case err != nil:
		return nil, err
	case past.undo != nil:
		return nil, &UndoneError{run.ID, past.undo.ID}
	case run.Succeeded():
		return nil, ErrNothingToResume
	}
	objects, err := e.survey(ctx, cloud, run, listen)
	if err != nil {
		return nil, err
	}
	remaining := *run.Plan
	remaining.Changes, remaining.Findings = []core.Change{}, []core.Finding{}
	remaining.StoredDigest = ""
	proposal := &Proposal{Plan: &remaining, whole: run.Plan, resumed: run, basis: past, midway: map[string]bool{}}
	// known is the run with the ids of the objects that it turns out to have made.
	known := &core.Run{Results: maps.Clone(run.Results)}
	lastOf, stuck := map[core.StepID]core.StepID{}, map[core.Ref]string{}
	overtaken := map[core.Ref]string{}
	for i, change := range run.Plan.Changes {
		if change.Creates() && objects[i] != nil && run.WasSent(change.Steps[0]) && isMadeBy(run.Plan.ID, change.Object, objects[i]) {
			known.Results[change.Object.CreatedBy] = core.StepResult{Made: new(objects[i].Identity().ID)}
		}
		if run.Outcome(change).Status.IsGood() {
			continue
		}
		rest := proposal.remainder(withIDs(change, known), objects[i])
		if len(rest.Steps) == 0 {
			continue
		}
		// Of what it followed, only that matters which is still to come.
		rest.Steps[0].After = nil
		for _, id := range change.Steps[0].After {
			if lastOf[id] != 0 {
				rest.Steps[0].After = append(rest.Steps[0].After, lastOf[id])
			}
		}
		for _, step := range change.Steps {
			lastOf[step.ID] = rest.Last()
		}
		if by := past.writes.Since(run, change, stateField); by != "" && slices.ContainsFunc(rest.Steps, core.Step.IsMove) {
			overtaken[rest.Object], proposal.midway[rest.Object.Key()] = fmt.Sprintf("run %s has set its state since", by), false
		}
		if by := past.deleted[change.Object.ByName()]; by != "" && rest.Creates() && run.WasSent(change.Steps[0]) {
			overtaken[rest.Object] = fmt.Sprintf("run %s has deleted one of this name since", by)
		}
		if remaining.Changes = append(remaining.Changes, rest); objects[i] != nil && objects[i].Status().Phase == core.Busy {
			state := objects[i].Status().State
			stuck[rest.Object] = fmt.Sprintf("it is still in %s; %s, and resume again", state, core.AdviceWhileIn(state))
		}
	}
	proposal = proposal.without(withFollowers(proposal.Plan.Changes, overtaken), core.StepLeftOut)
	proposal = proposal.without(withFollowers(proposal.Plan.Changes, stuck), core.StepFailed)
	return e.narrow(ctx, cloud, proposal, true)
}

// withIDs gives a change in which the objects that the run has made are ordinary ones.
func withIDs(change core.Change, run *core.Run) core.Change {
	change.Object, change.Steps = run.Existing(change.Object), slices.Clone(change.Steps)
	for i, step := range change.Steps {
		change.Steps[i] = step.Resolved(run.Existing)
	}
	return change
}

// survey reads the objects that the run has not finished with, each once it is at rest.
func (e *Engine) survey(ctx context.Context, cloud Cloud, run *core.Run, listen Listener) ([]core.Object, error) {
	var telling sync.Mutex
	objects, began := make([]core.Object, len(run.Plan.Changes)), time.Now()
	group, ctx := panics.NewGroup(ctx, vmsPerRound)
	reader := newReader(cloud, run.Plan.ID)
	for i, change := range run.Plan.Changes {
		if run.Outcome(change).Status.IsGood() {
			continue
		}
		change.Object = run.Resolve(change.Object)
		group.Go(func() (err error) {
			patience, told, since := core.Duration(e.Grace), "", began
			for _, step := range change.Steps {
				patience = max(patience, step.Timeout)
			}
			poll(ctx, patience.From(began), func() bool {
				if objects[i], err = reader.readOrNil(ctx, change, since); err != nil {
					return true
				}
				since = time.Now()
				state := e.unsettledState(run, change, objects[i], began)
				if state != told && state != "" {
					telling.Lock()
					defer telling.Unlock()
					listen(core.Event{Object: change.Object, State: state})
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
func (e *Engine) unsettledState(run *core.Run, change core.Change, object core.Object, began time.Time) string {
	if object != nil && object.Status().Phase == core.Busy {
		return object.Status().State
	}
	for _, step := range change.Steps {
		result := run.Results[step.ID]
		recent := time.Since(began) < e.Grace && began.Sub(result.Sent) < longestCall
		if result.Status == core.StepUnknown && recent && step.Op.Writes() && !step.IsAboutGuest() && (object == nil && !change.Deletes() || object != nil && step.Op != core.OpCreate && mismatch(object, step.Sets, valueBefore) == "") {
			return core.InDoubt
		}
	}
	return ""
}
