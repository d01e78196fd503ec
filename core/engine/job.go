package engine

import (
	"context"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Job is the steps that would run now: a plan, or the part of one that is left.
type Job struct {
	// Plan holds those steps, and is what a user confirms.
	Plan    *plan.Plan
	whole   *plan.Plan
	resumed *history.Run
	// settled are the results of the steps that will not run: they are done, or left out.
	settled []history.Event
	// midway holds, by Ref.Key, the VMs that an earlier part of the run has disrupted.
	midway map[string]bool
	// found holds the objects that a resume has recognised, by the steps that create them.
	found map[core.StepID]history.Creation
	// continues says that the job goes on with the last attempt of resumed, and begins no new one.
	continues bool
	// wasWaiting says that that attempt has not begun its changes.
	wasWaiting bool
	// failed holds the changes that had failed in that attempt, by their first steps.
	failed map[core.StepID]bool
	// stop, if set, is why the job only starts the VMs that the attempt has stopped.
	stop core.Message
}

// NewJob gives the job of a whole plan.
func NewJob(plan *plan.Plan) *Job { return &Job{Plan: plan, whole: plan} }

// Whole gives the plan that the job is all or a part of, as the history keeps it.
func (j *Job) Whole() *plan.Plan { return j.whole }

// Recording gives the job with the same whole plan in a fuller form, for the history.
func (j *Job) Recording(whole *plan.Plan) *Job {
	recording := *j
	recording.whole = whole
	return &recording
}

// NeedsRun reports whether there is anything to send or to record. An undo is recorded even if it
// sends nothing, so that it is not done again later.
func (j *Job) NeedsRun() bool { return len(j.whole.Changes) > 0 || j.whole.Undoes != "" }

// IsPart reports whether the job is only the rest of a plan, and so cannot be stored as one.
func (j *Job) IsPart() bool { return j.resumed != nil || len(j.settled) > 0 }

// Resumes gives the run that the job continues, or nil.
func (j *Job) Resumes() *history.Run { return j.resumed }

// BringsBack reports whether a VM is waiting for this job to start it again.
func (j *Job) BringsBack() bool {
	return j.resumed != nil && slices.ContainsFunc(j.whole.Changes, j.resumed.MayHaveStranded)
}

// Narrow refuses a job with a StaleError if the cloud has changed under it. With skipStale it gives what is left.
func (e *Engine) Narrow(ctx context.Context, cloud Cloud, job *Job, skipStale bool) (*Job, error) {
	found, err := e.drifts(ctx, cloud, job.Plan)
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0 && !skipStale:
		return nil, &StaleError{found}
	}
	return job.without(found, history.StepLeftOut), nil
}

// OnlyBringingBack gives the part of a resume that starts the VMs which its run has stopped.
func (j *Job) OnlyBringingBack(why core.Message) *Job {
	var all []Drift
	for _, change := range j.Plan.Changes {
		all = append(all, Drift{change.Object, why})
	}
	return j.without(all, history.StepSkipped)
}

// without leaves objects out, but for the steps that bring back a VM which the run has disrupted.
func (j *Job) without(drifts []Drift, status history.StepStatus) *Job {
	if len(drifts) == 0 {
		return j
	}
	narrowed := *j
	narrowed.settled = slices.Clip(j.settled)
	p := j.Plan.Copy()
	p.Changes = []plan.Change{}
	narrowed.Plan = p
	reasons := map[core.Ref]core.Message{}
	for _, drift := range drifts {
		reasons[drift.Object] = drift.Detail
	}
	for _, change := range j.Plan.Changes {
		if reason, hasDrifted := reasons[change.Object]; hasDrifted {
			kept := narrowed.leaveOut(change, history.StepResult{Status: status, Message: reason})
			if len(kept) < len(change.Steps) {
				problem := msgLeftOut.With(reason)
				p.Findings = append(p.Findings, problem.About(change.Object, core.Warning))
			}
			change.Steps = kept
		}
		if len(change.Steps) > 0 {
			p.Changes = append(p.Changes, change)
		}
	}
	return &narrowed
}

func (j *Job) leaveOut(change plan.Change, result history.StepResult) (kept []plan.Step) {
	shutdownLeftOut := false
	for _, step := range change.Steps {
		from, to, _ := step.Transition()
		// Without the shutdown, the start after it has nothing to take back.
		needed := j.midway[change.Object.Key()] && step.When == plan.Always && (!shutdownLeftOut || !to.Runs())
		followsKept := len(kept) > 0 &&
			(step.When == plan.OnTimeout || step.When == plan.AfterStep && kept[len(kept)-1].ID == step.ID-1)
		step.After = nil
		if needed || followsKept {
			kept = append(kept, step)
			continue
		}
		shutdownLeftOut = shutdownLeftOut || from.Runs()
		if j.hasOutcome(step) {
			continue
		}
		j.settle(change.Object, step, result)
		result = history.StepResult{Status: history.StepLeftOut}
	}
	return kept
}

// hasOutcome reports whether the resumed run has seen a step succeed or fail. Leaving it out now does not change that.
func (j *Job) hasOutcome(step plan.Step) bool {
	if j.resumed == nil {
		return false
	}
	status := j.resumed.Results[step.ID].Status
	return status.IsGood() && status != history.StepUnneeded || status == history.StepFailed
}

func (j *Job) settle(object core.Ref, step plan.Step, result history.StepResult) {
	result.Step = step.ID
	if step.Op == plan.OpCreate && result.Status == history.StepSucceeded {
		result.Creation = j.found[step.ID]
	}
	if step.Op == plan.OpCreate && result.IsAssumed {
		result.Warning = assumed
	}
	j.settled = append(j.settled, history.Event{Object: object, Step: step, Result: &result})
}

var msgLeftOut = core.DefineFinding(core.CodeLeftOut, "engine.left-out",
	"%s.",
	"")
