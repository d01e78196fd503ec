package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/planfile"
)

// DefaultParallelism is how many objects are changed side by side. Most of that time is waiting;
// the client limits the calls. More is not safe: 200 VMs that were released at once have hung the scheduler of 7.4.
const DefaultParallelism = 50

// Options say how a job is run, and what the history is to say of it.
type Options struct {
	Parallelism int
	// SkipStale leaves out the objects that have changed, where otherwise the whole plan is refused.
	SkipStale bool
	// From is the front end's account and machine. A resumed run keeps its name and message.
	From, Name, Message string
	// Check, if set, can refuse the run once no other can have its objects. It is asked before the cloud is
	// compared with the plan and again afterwards, because that takes a while. It is given the run with this attempt.
	Check func(*history.Run) error
	// Permit, if set, can refuse the steps that are left once the cloud has been compared with the plan.
	Permit func(*plan.Plan) error
	// Prepare, if set, is given the steps that will run, after the last check. It can refuse the run too.
	Prepare func(*plan.Plan) error
	// Outputs, if set, is asked for what is kept with the attempt, once its steps have ended.
	Outputs func(context.Context) plan.OutputValues
	// Begun, if set, is told once the run is in the history, before its first write.
	Begun  func(core.RunID)
	Listen Listener
	// Window is when changes may be begun. Waits, if set, is told when the run waits for that or for a person,
	// and goes on.
	Window plan.Window
	Waits  func(history.Wait)

	// The rest is for a server's queue. Queue is the id of the run's entry there.
	Queue string
	// Expires, unless it is zero, ends the run as the end of a window would.
	Expires time.Time
	// AwaitsApproval, if set, keeps the run waiting for as long as it is true.
	AwaitsApproval func() bool
	// Serving, if set, suspends the run when it ends: changes that have begun are seen through, and no other begins.
	Serving context.Context
}

// Why Run has left an attempt unfinished in the history, so that it can be continued.
var (
	ErrSuspended  = errors.New("the server is stopping, and the run goes on when it is back")
	ErrUnrecorded = errors.New("the run could not be recorded")
)

var runsUnderWay atomic.Int64

// RunsUnderWay counts the runs of this process that have begun and not ended.
func RunsUnderWay() int { return int(runsUnderWay.Load()) }

// Run carries out a job and gives the finished run. When ctx ends it starts nothing new, but still brings back
// what it has stopped; see history.Cancellation. If the run is nil, nothing was written.
func (e *Engine) Run(ctx context.Context, cloud Cloud, job *Job, options Options) (_ *history.Run, err error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(CheckSite(job.whole, site), job.checkRunnable()); err != nil {
		return nil, err
	}
	record, err := job.nextAttempt(site, options)
	if err != nil {
		return nil, err
	}
	if job.continues {
		err = e.journal.Reclaim(ctx, record.ID)
	} else {
		err = e.journal.Claim(ctx, record)
	}
	if err != nil {
		return nil, err
	}
	lasting := context.WithoutCancel(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer func() { err = cmp.Or(err, e.journal.Release(lasting, record.ID)) }()

	options.SkipStale = options.SkipStale || len(record.Attempts) > 1
	if options.Serving == nil {
		options.Serving = lasting
	}
	r := &run{
		Engine:   e,
		cloud:    cloud,
		reader:   newReader(cloud, record.Plan.ID, kind.LeavingIn(record.Plan)),
		options:  options,
		site:     site,
		ctx:      lasting,
		wanted:   ctx,
		record:   record,
		secrets:  job.Plan.Secrets(),
		searches: map[core.Kind]search{},
		slots:    semaphore.NewWeighted(int64(cmp.Or(options.Parallelism, DefaultParallelism))),
	}
	job, err = r.begin(job)
	if err != nil {
		return nil, err
	}
	runsUnderWay.Add(1)
	defer runsUnderWay.Add(-1)
	if options.Begun != nil {
		options.Begun(record.ID)
	}
	stopWatching := r.watchForCancel()
	if job.continues {
		r.takeUpSignals(cancel)
	}
	stopFollowing := r.followSignals(cancel)
	defer r.limitToWindow()()
	if record.Status == history.RunWaiting {
		job = r.awaitWindow(job)
	}
	if job != nil {
		r.carryOutInWindow(job)
	}
	stopFollowing()
	stopWatching()
	return record, r.finish()
}

// limitToWindow sets inWindow, which lasts until end is called.
func (r *run) limitToWindow() (end func()) {
	inWindow, cancel := context.WithCancel(r.wanted)
	keepServing := context.AfterFunc(r.options.Serving, cancel)
	r.inWindow = inWindow
	endDeadline := cancel
	if until := cmp.Or(r.options.Window.Until, r.options.Expires); !until.IsZero() {
		r.inWindow, endDeadline = context.WithDeadline(inWindow, until)
	}
	return func() {
		keepServing()
		endDeadline()
		cancel()
	}
}

func (r *run) isSuspended() bool { return r.options.Serving.Err() != nil }

func (r *run) carryOutInWindow(job *Job) {
	r.carryOut(job)
	if !job.stop.IsZero() {
		r.stopFor(job.stop)
		return
	}
	if r.record.Plan.Maintains != "" {
		r.awaitMaintenance()
	}
}

// CheckSite refuses a plan that is for another cloud or zone.
func CheckSite(plan *plan.Plan, site core.Site) error {
	if plan.Cloud != site.Cloud || plan.Zone != site.Zone {
		return fmt.Errorf("it was made for another cloud or zone: zone %d of %s, and this is zone %d of %s", plan.Zone,
			plan.Cloud, site.Zone, site.Cloud)
	}
	return nil
}

func (j *Job) checkRunnable() error {
	switch {
	case j.Plan.Blocked():
		return errors.New("the plan is blocked")
	case !j.NeedsRun():
		return errors.New("the plan has no changes")
	case len(j.MissingSecrets()) > 0:
		return fmt.Errorf("the secret for %s is missing", j.MissingSecrets()[0])
	}
	return nil
}

// nextAttempt gives the run that the job begins or continues, with the attempt for that.
func (j *Job) nextAttempt(site core.Site, options Options) (_ *history.Run, err error) {
	if j.continues {
		return j.resumed, nil
	}
	record := history.Run{
		ID:      core.NewRunID(),
		Plan:    j.whole,
		Name:    options.Name,
		Message: core.Scrubber(j.Plan.Secrets()).Replace(options.Message),
		Results: map[core.StepID]history.StepResult{},
	}
	if j.resumed != nil {
		record = *j.resumed
		record.Results = maps.Clone(record.Results)
	}
	first := history.FirstMove(options.Window, time.Now())
	if options.AwaitsApproval != nil {
		first = history.MoveSchedule
	}
	record.Status = record.Status.After(first)
	record.ToTakeBack = nil
	record.Finished = time.Time{}
	record.Federation = site.Federation
	attempt := history.Attempt{By: history.ActorOf(site.Caller, options.From), Status: record.Status,
		Window: options.Window, Queue: options.Queue}
	record.Attempts = append(slices.Clip(record.Attempts), attempt)
	record.Digest, err = planfile.Digest(record.Plan)
	return &record, err
}

// begin makes the last checks and puts the attempt into the history. It gives what is left of the job.
func (r *run) begin(job *Job) (_ *Job, err error) {
	if job.continues {
		// Continuation has compared it with the cloud, or the start of the window will.
		r.record.Federation = r.site.Federation
		r.announced = history.Wait{Run: r.record.ID, Status: r.record.Status, Why: r.record.LastAttempt().Why}
		r.record.LastAttempt().Why = core.Message{}
		r.secretFields, err = r.journal.SecretFields(r.wanted, r.site.Cloud, r.site.Zone)
		return job, err
	}
	job, err = r.recheck(job)
	if err != nil {
		return nil, err
	}
	if r.options.Prepare != nil {
		if err := r.options.Prepare(job.Plan); err != nil {
			return nil, err
		}
	}
	return job, r.journal.Begin(r.wanted, r.record)
}

// recheck compares the plan with the cloud and the history as they are now. It gives what is left of the job.
func (r *run) recheck(job *Job) (*Job, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	job, err := r.Narrow(r.wanted, r.cloud, job, r.options.SkipStale)
	if err != nil {
		return nil, err
	}
	if r.options.Permit != nil {
		if err := r.options.Permit(job.Plan); err != nil {
			return nil, err
		}
	}
	r.secretFields, err = r.journal.SecretFields(r.wanted, r.site.Cloud, r.site.Zone)
	return job, cmp.Or(err, r.check())
}

func (r *run) check() error {
	if r.options.Check == nil {
		return nil
	}
	return r.options.Check(r.record)
}

// watchForCancel records a cancel when it comes, so that it is known even if the process dies before the run's end.
func (r *run) watchForCancel() (stop func()) {
	recorded := make(chan struct{})
	keepFromStarting := context.AfterFunc(r.wanted, func() {
		defer close(recorded)
		r.recordCancel()
	})
	return func() {
		if !keepFromStarting() {
			<-recorded
		} else if r.wanted.Err() != nil {
			r.recordCancel()
		}
	}
}

func (r *run) recordCancel() {
	by := history.ActorOf(r.site.Caller, r.options.From)
	if cause, isKnown := errors.AsType[history.Cancellation](context.Cause(r.wanted)); isKnown {
		by.User = cause.By.User
		by.UserID = cause.By.UserID
		by.From = cmp.Or(cause.By.From, by.From)
	}
	err := r.journal.RecordCancel(r.ctx, r.record.ID, by)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.LastAttempt().CancelledBy = &by
	r.journalErr = cmp.Or(r.journalErr, err)
}

func (r *run) finish() error {
	attempt := r.record.LastAttempt()
	if attempt.Status.IsLive() && r.isSuspended() {
		return ErrSuspended
	}
	if attempt.Status.IsLive() {
		attempt.Status = attempt.Status.After(r.record.LastMove())
	}
	if r.options.Outputs != nil {
		attempt.Outputs = r.options.Outputs(r.wanted)
	}
	attempt.Finished = time.Now().UTC()
	r.record.Status = attempt.Status
	r.record.Finished = attempt.Finished
	if r.journalErr != nil {
		// The run stays unfinished in a history that lacks some of its steps, so that it is resumed.
		return fmt.Errorf("%w: %w", ErrUnrecorded, r.journalErr)
	}
	if err := r.journal.Finish(r.ctx, r.record); err != nil {
		return fmt.Errorf("%w: %w", ErrUnrecorded, err)
	}
	return nil
}
