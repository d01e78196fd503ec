package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Continuation gives the job that goes on with the live attempt of a run whose process has ended. Unlike a resume, it
// tries no failed change again, and keeps the pace that the attempt had. If stop is set, it only starts the VMs that
// the attempt has stopped, and the run ends for that reason. The job takes the run for its record.
func (e *Engine) Continuation(
	ctx context.Context, cloud Cloud, run *history.Run, later Later, stop core.Message,
) (*Job, error) {
	if run.Status == history.RunWaiting && len(run.Attempts) == 1 {
		return &Job{Plan: run.Plan, whole: run.Plan, resumed: run, continues: true}, nil
	}
	failed := map[core.StepID]bool{}
	held := map[core.StepID]core.Message{}
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			if run.LastAttempt().Results[step.ID].Status.IsBad() {
				failed[change.Steps[0].ID] = true
			}
			if result := run.Results[step.ID]; result.Status == history.StepStarted {
				result.Status = history.StepUnknown
				run.Results[step.ID] = result
			}
		}
		for _, step := range change.Steps {
			held[step.ID] = stop
			if failed[change.Steps[0].ID] {
				held[step.ID] = msgEarlierStepFailed.With()
			}
		}
	}
	job, err := e.Rest(ctx, cloud, run, later, func(history.Event) {})
	if err != nil {
		return nil, err
	}
	var skipped []Drift
	for _, change := range job.Plan.Changes {
		if why := held[change.Steps[0].ID]; !why.IsZero() {
			skipped = append(skipped, Drift{change.Object, why})
		}
	}
	job = job.without(skipped, history.StepSkipped)
	job.continues = true
	job.failed = failed
	job.stop = stop
	job.wasWaiting = run.Status == history.RunWaiting
	return job, nil
}

// keepsPace reports whether the job goes on with an attempt that had begun its changes.
func (j *Job) keepsPace() bool { return j.failed != nil && !j.wasWaiting }

// progressOf gives the plan that sets the order and the pace of a job, and the progress of each of its changes.
// After a takeover that is the whole plan, so that no VM becomes a second canary and no failure is forgotten.
func (r *run) progressOf(job *Job) (paced *plan.Plan, all []*progress) {
	paced = job.Plan
	if job.keepsPace() {
		paced = job.whole
	}
	rests := job.Plan.Changes
	for _, change := range paced.Changes {
		p := &progress{Change: change, paced: change, finished: make(chan struct{})}
		p.Steps = nil
		if len(rests) > 0 && rests[0].Last() <= change.Last() {
			p.Change = rests[0]
			rests = rests[1:]
		}
		p.midway = job.midway[p.Object.Key()]
		p.isFromBefore = job.keepsPace() && slices.ContainsFunc(change.Steps, r.wasSent)
		p.hasBegun = p.isFromBefore
		all = append(all, p)
	}
	return paced, all
}

// outcomeOf sums up a change by the record, which also has what was done before a takeover.
func (r *run) outcomeOf(change plan.Change, job *Job) (ended obstacle, failed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	failed = job.failed[change.Steps[0].ID] || slices.ContainsFunc(change.Steps, func(step plan.Step) bool {
		return r.record.Results[step.ID].Status.IsBad()
	})
	switch status := r.record.Outcome(change).Status; {
	case status == history.StepLeftOut:
		ended.status = status
	case !status.IsGood():
		ended.status = history.StepSkipped
	}
	return ended, failed
}

// takeUpSignals obeys what was said to the attempt before the takeover, whether or not its process had heard it.
func (r *run) takeUpSignals(cancel context.CancelCauseFunc) {
	attempt := r.record.LastAttempt()
	var last history.Signal
	for _, signal := range attempt.Signals {
		switch signal.Kind {
		case history.SignalCancel:
			cancel(history.Cancellation{By: signal.Actor})
		case history.SignalPause, history.SignalContinue:
			last = signal
		case history.SignalDismiss, history.SignalTakeOver:
		}
	}
	switch {
	case last.Kind == history.SignalPause:
		r.hold(msgPausedBy.With(last.User))
	case attempt.Status != history.RunPaused:
	case r.wasContinuedAfter(r.record.Plan.Changes):
		r.move(history.MoveContinue, core.Message{})
	default:
		r.hold(r.announced.Why)
	}
}

// wasContinuedAfter reports whether somebody has continued the attempt since the last step of some changes ended.
func (r *run) wasContinuedAfter(changes []plan.Change) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	var ended time.Time
	for _, change := range changes {
		for _, step := range change.Steps {
			if finished := r.record.Results[step.ID].Finished; finished.After(ended) {
				ended = finished
			}
		}
	}
	return slices.ContainsFunc(r.record.LastAttempt().Signals, func(signal history.Signal) bool {
		return signal.Kind == history.SignalContinue && signal.At.After(ended)
	})
}

// stopFor records why a run that was taken over has gone no further, unless nothing was left to do.
func (r *run) stopFor(why core.Message) {
	r.mu.Lock()
	move := r.record.LastMove()
	r.mu.Unlock()
	switch {
	case r.isSuspended():
	case move == history.MoveFail, move == history.MoveEndWindow:
		r.move(move, why)
	case move != history.MoveCancel && r.record.Plan.Maintains != "":
		r.move(history.MoveFail, core.Clauses(why, msgHostStaysDrained.With(r.record.Plan.Maintains)))
	}
}

// Secrets are the texts that a job is to write or to check with, and that the history does not hold.
// They go by their steps and fields.
type Secrets map[string]string

// Secrets gives those of the job.
func (j *Job) Secrets() Secrets {
	secrets := Secrets{}
	eachNewValue(j.Plan, func(key string, val *value.Value) {
		if val.IsSecret() && !val.IsSealed() {
			secrets[key] = val.Reveal()
		}
	})
	return secrets
}

// PutInto gives a plan from the history its secrets back.
func (s Secrets) PutInto(p *plan.Plan) {
	eachNewValue(p, func(key string, val *value.Value) {
		if text, isKept := s[key]; isKept && val.IsSealed() {
			*val = val.Opened(text)
		}
	})
}

// eachNewValue visits the values that a plan writes, and the texts of its health checks.
func eachNewValue(p *plan.Plan, visit func(key string, val *value.Value)) {
	for _, change := range p.Changes {
		for _, step := range change.Steps {
			visitField := func(field core.Field, val *value.Value) { visit(fmt.Sprint(step.ID, " ", field), val) }
			for i := range step.Sets {
				visitField(step.Sets[i].Field, &step.Sets[i].After)
			}
			if step.Guest != nil {
				step.Guest.EachText(visitField)
			}
		}
	}
}
