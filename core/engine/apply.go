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
	"oneplan/core/planfile"
)

// DefaultParallelism is how many objects are changed side by side. Most of that time is waiting;
// the client limits the calls.
const DefaultParallelism = 50

// Options say how a plan is run, and what the history is to say of it.
type Options struct {
	Parallelism int
	// SkipStale leaves out the objects that have changed, where otherwise the whole plan is refused.
	SkipStale bool
	// AllowDelete must be set for a proposal that deletes anything.
	AllowDelete bool
	Listen      Listener
	// Begun, if set, is told once the run is in the history, before its first write.
	Begun func(core.RunID)

	// From is the front end's account and machine. A resumed run keeps its name and message.
	From, Name, Message string
}

var runsUnderWay atomic.Int64

// RunsUnderWay counts the runs of this process that have begun and not ended.
func RunsUnderWay() int { return int(runsUnderWay.Load()) }

// Apply carries out a proposal and gives the finished run. When ctx ends it starts nothing new,
// but still brings back what it has stopped. If the run is nil, nothing was written.
func (e *Engine) Apply(ctx context.Context, cloud Cloud, proposal *Proposal, options Options) (_ *core.Run, err error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkSite(proposal.whole, site), proposal.checkRunnable(), proposal.CheckDeletions(options), CheckName(options.Name)); err != nil {
		return nil, err
	}
	record := proposal.record(options)
	record.Actors = append(slices.Clip(record.Actors), core.Actor{User: site.Caller.Name, UserID: site.Caller.ID, From: options.From, At: time.Now().UTC()})
	record.Federation = site.Federation
	if record.Digest, err = planfile.Digest(record.Plan); err != nil {
		return nil, err
	}
	if err := e.store.Claim(ctx, record); err != nil {
		return nil, err
	}
	lasting := context.WithoutCancel(ctx)
	defer func() { err = cmp.Or(err, e.store.Release(lasting, record.ID)) }()

	if err := e.checkBasis(ctx, proposal.basis); err != nil {
		return nil, err
	}
	options.SkipStale = options.SkipStale || proposal.resumed != nil
	if proposal, err = e.narrow(ctx, cloud, proposal, options.SkipStale); err != nil {
		return nil, err
	}
	secret, err := e.store.SecretFields(ctx, site.Cloud, site.Zone)
	if err != nil {
		return nil, err
	}
	// Last of all, because the checks take a while, and a rejection may come meanwhile.
	if err := e.CheckApproval(ctx, proposal); err != nil {
		return nil, err
	}
	if err := e.store.Begin(ctx, record); err != nil {
		return nil, err
	}
	runsUnderWay.Add(1)
	defer runsUnderWay.Add(-1)
	if options.Begun != nil {
		options.Begun(record.ID)
	}
	r := &run{
		Engine: e, cloud: cloud, reader: newReader(cloud, record.Plan.ID),
		options: options, site: site, ctx: lasting, wanted: ctx, record: record, secrets: proposal.Plan.Secrets(), secretFields: secret,
		slots: semaphore.NewWeighted(int64(cmp.Or(options.Parallelism, DefaultParallelism))),
	}
	r.carryOut(proposal)
	record.Status, record.Finished = statusOf(record, ctx.Err() != nil), time.Now().UTC()
	if r.journalErr != nil {
		// The run stays unfinished in a history that lacks some of its steps, so that it is resumed.
		return record, r.journalErr
	}
	return record, e.store.Finish(lasting, record)
}

func checkSite(plan *core.Plan, site core.Site) error {
	if plan.Cloud != site.Cloud || plan.Zone != site.Zone {
		return fmt.Errorf("it was made for another cloud or zone: zone %d of %s, and this is zone %d of %s", plan.Zone, plan.Cloud, site.Zone, site.Cloud)
	}
	return nil
}

func (p *Proposal) checkRunnable() error {
	switch {
	case p.Plan.Blocked():
		return errors.New("the plan is blocked")
	case !p.NeedsRun():
		return errors.New("the plan has no changes")
	case len(p.MissingSecrets()) > 0:
		return fmt.Errorf("the secret for %s is missing", p.MissingSecrets()[0])
	}
	return nil
}

// ErrDeletes refuses a plan that deletes, where nobody has said that it may.
var ErrDeletes = errors.New("the plan deletes, and that has not been allowed")

// CheckDeletions gives ErrDeletes if Apply would.
func (p *Proposal) CheckDeletions(options Options) error {
	if !options.AllowDelete && len(p.Plan.Deleted()) > 0 {
		return ErrDeletes
	}
	return nil
}

// record gives the run that the proposal begins or continues.
func (p *Proposal) record(options Options) *core.Run {
	if p.resumed == nil {
		return &core.Run{
			ID: core.RunID(randomID(6)), Plan: p.whole, Status: core.RunRunning, Results: map[core.StepID]core.StepResult{},
			Name: options.Name, Message: core.Scrubber(p.Plan.Secrets()).Replace(options.Message),
		}
	}
	record := *p.resumed
	record.Status, record.Finished, record.Results = core.RunRunning, time.Time{}, maps.Clone(record.Results)
	return &record
}

func statusOf(run *core.Run, wasCancelled bool) core.RunStatus {
	status := core.RunSucceeded
	if run.Plan.LeavesOut() {
		status = core.RunPartial
	}
	for _, change := range run.Plan.Changes {
		switch outcome := run.Outcome(change).Status; {
		case outcome == core.StepSucceeded:
		case outcome == core.StepLeftOut:
			status = core.RunPartial
		case wasCancelled:
			return core.RunCancelled
		default:
			return core.RunFailed
		}
	}
	return status
}
