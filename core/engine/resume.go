package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

// LongestCall is how long a write may yet take effect: the server goes on with a call after its client has died,
// and queues actions besides.
const LongestCall = time.Minute

// Later is what other runs have done to the objects of a run since it began.
type Later struct {
	// Writes are those that still stand.
	Writes history.Writes
	// Deleted gives the run that has deleted an object, by Ref.ByName.
	Deleted map[core.Ref]core.RunID
}

// Rest looks at each object of an unfinished run, and gives the job of the steps that are missing. Objects
// that have changed since are left out, but a VM that the run has stopped is started in any case.
func (e *Engine) Rest(ctx context.Context, cloud Cloud, run *history.Run, later Later, listen Listener) (*Job, error) {
	objects, err := e.survey(ctx, cloud, run, kind.LeavingIn(run.Plan), listen)
	if err != nil {
		return nil, err
	}
	remaining := run.Plan.Copy()
	remaining.Changes = []plan.Change{}
	remaining.Findings = stillToDo(run.Plan)
	r := resumption{
		Job: &Job{
			Plan: remaining, whole: run.Plan, resumed: run, midway: map[string]bool{},
			found: map[core.StepID]history.Creation{},
		},
		later:     later,
		known:     &history.Run{Results: maps.Clone(run.Results)},
		lastOf:    map[core.StepID]core.StepID{},
		overtaken: map[core.Ref]core.Message{},
		stuck:     map[core.Ref]core.Message{},
	}
	for i, change := range run.Plan.Changes {
		r.take(change, objects[i])
	}
	job := r.without(withFollowers(remaining.Changes, r.overtaken), history.StepLeftOut)
	job = job.without(withFollowers(job.Plan.Changes, r.stuck), history.StepFailed)
	return e.Narrow(ctx, cloud, job, true)
}

// stillToDo names the objects that a plan went without. It has no steps for them, so no resume can change them.
func stillToDo(plan *plan.Plan) []core.Finding {
	findings := []core.Finding{}
	for _, finding := range plan.Findings {
		if finding.Code == core.CodeLeftOut {
			problem := msgStillToDo.With(finding.Message)
			findings = append(findings, problem.About(finding.Object, core.Warning))
		}
	}
	return findings
}

// resumption gathers the job that finishes a run.
type resumption struct {
	*Job
	later Later
	// known is the run with the ids of the objects that it turns out to have made.
	known *history.Run
	// lastOf gives, for each step of a change that has a rest, the last step of that rest.
	lastOf map[core.StepID]core.StepID
	// overtaken and stuck say why an object cannot go on: another run has changed it, or the server is at work on it.
	overtaken, stuck map[core.Ref]core.Message
}

// take adds what is missing of one change. object is nil if there is none.
func (r *resumption) take(change plan.Change, object core.Object) {
	run := r.resumed
	wasCreateSent := change.Creates() && run.WasSent(change.Steps[0])
	// A rule is nothing but its values, so one that is there will do, whoever has made it.
	if change.Creates() && object != nil && (wasCreateSent || kinds.Of(change.Object.Kind).HasNoName) {
		r.recognise(change, object)
	}
	if run.Outcome(change).Status.IsGood() {
		return
	}
	rest := r.remainder(withIDs(change, r.known), object)
	if len(rest.Steps) == 0 {
		return
	}
	// Of what it followed, only that matters which is still to come.
	rest.Steps[0].After = nil
	for _, id := range change.Steps[0].After {
		if r.lastOf[id] != 0 {
			rest.Steps[0].After = append(rest.Steps[0].After, r.lastOf[id])
		}
	}
	for _, step := range change.Steps {
		r.lastOf[step.ID] = rest.Last()
	}
	r.Plan.Changes = append(r.Plan.Changes, rest)

	by := r.later.Writes.Since(run, change, core.StateField)
	if by != "" && slices.ContainsFunc(rest.Steps, plan.Step.IsMove) {
		r.overtaken[rest.Object] = msgStateSetSince.With(by)
		r.midway[rest.Object.Key()] = false
	}
	if by := r.later.Deleted[change.Object.ByName()]; by != "" && rest.Creates() && wasCreateSent {
		r.overtaken[rest.Object] = msgDeletedSince.With(by)
	}
	if object != nil && object.Status().Phase == core.Busy {
		r.stuck[rest.Object] = msgBusyAtResume.With(object.Status().State, object.Status().Advice())
	}
}

// recognise gives a creation whose reply never came the id of an object, if that is the run's.
func (r *resumption) recognise(change plan.Change, object core.Object) {
	step := change.Object.CreatedBy
	if r.known.Results[step].Made != nil {
		return
	}
	creation, isOwn := kinds.Of(change.Object.Kind).Recognise(r.resumed, change, object)
	if !isOwn {
		return
	}
	r.found[step] = creation
	r.known.Results[step] = history.StepResult{Creation: creation}
	if creation.IsAssumed {
		r.Plan.Findings = append(r.Plan.Findings,
			msgAssumed.With().About(r.known.Existing(change.Object), core.Warning))
	}
}

// withIDs gives a change in which the objects that the run has made are ordinary ones.
func withIDs(change plan.Change, run *history.Run) plan.Change {
	change.Object = run.Existing(change.Object)
	change.Steps = slices.Clone(change.Steps)
	for i, step := range change.Steps {
		change.Steps[i] = step.Resolved(run.Existing)
	}
	return change
}

var (
	msgStillToDo = core.DefineFinding(core.CodeLeftOut, "engine.still-to-do",
		"it is still to do: the run's plan has no steps for it. That plan says: %s",
		"Make a new plan for it.")
	msgStateSetSince = core.DefineMessage("engine.state-set-since", "run %s has set its state since")
	msgDeletedSince  = core.DefineMessage("engine.deleted-since",
		"run %s has deleted one of this name since")
	msgBusyAtResume = core.DefineMessage("engine.busy-at-resume",
		"it is still in %s; %s, and resume again")
)
