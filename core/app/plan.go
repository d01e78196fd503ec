package app

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/plan"
	"oneplan/core/planner"
)

// planning is a pure function that plans, or says what it lacks for that.
type planning func(*core.Snapshot) (planner.Draft, core.Needs)

// planJob is the making of one new plan.
type planJob struct {
	Session
	plan planning
	// blocks are those that may ask for an object which an earlier run has half created.
	blocks      []plan.Block
	skipBlocked bool
	listen      Listener
}

func (s Session) plan(
	ctx context.Context, request plan.Request, window plan.Window, listen Listener,
) (*Proposal, error) {
	if slices.ContainsFunc(request.Blocks, isMaintenance) {
		return s.planMaintenance(ctx, request, window, listen)
	}
	proposal, err := s.planAtOnce(ctx, request, listen)
	if err != nil {
		return nil, err
	}
	return proposal, s.fitInto(ctx, proposal.Plan, window)
}

// planAtOnce makes one plan, which no other follows.
func (s Session) planAtOnce(ctx context.Context, request plan.Request, listen Listener) (*Proposal, error) {
	job := planJob{
		Session:     s,
		plan:        planningOf(request),
		blocks:      request.Blocks,
		skipBlocked: request.SkipBlocked,
		listen:      listen,
	}
	return job.settle(ctx)
}

func planningOf(request plan.Request) planning {
	return func(snapshot *core.Snapshot) (planner.Draft, core.Needs) { return planner.Plan(request, snapshot) }
}

// settle plans again until no object is worth waiting for and then, with skipBlocked, until none is blocked.
func (j planJob) settle(ctx context.Context) (*Proposal, error) {
	began := time.Now()
	for {
		snapshot, err := j.newSnapshot(ctx)
		if err != nil {
			return nil, err
		}
		maps.Copy(snapshot.LeftOut, j.denied)
		draft, needs, err := j.draft(ctx, snapshot)
		if err != nil {
			return nil, err
		}
		if j.isWorthWaiting(draft.Plan, needs.Unsettled, began) {
			if err := engine.AwaitRest(ctx, j.Cloud, needs.Unsettled, began, j.listen); err != nil {
				return nil, err
			}
			continue
		}
		for j.skipBlocked && snapshot.LeftOut.Add(draft.Plan.Findings) {
			draft, _, err = j.draft(ctx, snapshot)
			if err != nil {
				return nil, err
			}
		}
		draft.Plan.ID = core.NewPlanID()
		draft.Plan.Created = time.Now().UTC().Truncate(time.Second)
		proposal := proposalFor(engine.NewJob(draft.Plan))
		proposal.request = sync.OnceValue(draft.Request)
		proposal.named = needs.Named
		proposal.cloud = snapshot
		return proposal, nil
	}
}

func (j planJob) isWorthWaiting(plan *plan.Plan, busy map[core.Ref]time.Duration, began time.Time) bool {
	lasts := func(f core.Finding) bool { return f.Severity == core.Blocker && f.Code != core.CodeVMBusy }
	if len(busy) == 0 || j.listen == nil || !j.skipBlocked && slices.ContainsFunc(plan.Findings, lasts) {
		return false
	}
	return time.Since(began) < slices.Min(slices.Collect(maps.Values(busy)))
}

// newSnapshot has read nothing of the cloud yet. It knows where secrets were written, so that none is shown.
func (s Session) newSnapshot(ctx context.Context) (*core.Snapshot, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := core.NewSnapshot(site)
	return snapshot, snapshot.TrackSecrets(s.writtenSecrets(ctx, site))
}

// writtenSecrets gives the function that tells where runs have written secrets. It may outlive the request.
func (a *App) writtenSecrets(ctx context.Context, site core.Site) func() (core.SecretFields, error) {
	return func() (core.SecretFields, error) {
		return a.store.SecretFields(context.WithoutCancel(ctx), site.Cloud, site.Zone)
	}
}

// draft plans once, and adds what other runs and the caller's login have to do with it.
func (j planJob) draft(
	ctx context.Context, snapshot *core.Snapshot,
) (draft planner.Draft, needs core.Needs, err error) {
	open, err := j.openRuns(ctx, snapshot.Site.Cloud)
	if err != nil {
		return draft, needs, err
	}
	snapshot.OpenCreations, err = open.creations(ctx, j.blocks)
	if err != nil {
		return draft, needs, err
	}
	draft, needs, err = engine.Observe(ctx, j.Cloud, snapshot, j.plan)
	if err != nil {
		return draft, needs, err
	}
	// Reading the cloud takes a while, and a run may have begun meanwhile.
	open, err = j.openRuns(ctx, snapshot.Site.Cloud)
	if err != nil {
		return draft, needs, err
	}
	others, err := open.findings(ctx, draft.Plan, needs)
	others = append(others, j.probeBlockers(draft.Plan, snapshot)...)
	for _, finding := range append(others, engine.TokenBlockers(snapshot.Site.Caller, draft.Plan)...) {
		if !snapshot.LeftOut.Has(finding.Object) {
			draft.Plan.Findings = append(draft.Plan.Findings, finding)
		}
	}
	return draft, needs, err
}

// withFaultsInNames asks the cloud about a spec that has faults, so that all of them show at once.
// A cloud that is down or slow must not keep the user from those that are known.
func (s Session) withFaultsInNames(ctx context.Context, understood plan.Request, faults SpecErrors) SpecErrors {
	const patience = 5 * time.Second
	if len(understood.Blocks) == 0 {
		return core.InOrderOfPlace(faults)
	}
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return core.InOrderOfPlace(faults)
	}
	draft, _, err := engine.Observe(ctx, s.Cloud, core.NewSnapshot(site), planningOf(understood))
	if err != nil {
		return core.InOrderOfPlace(faults)
	}
	for _, finding := range draft.Plan.Findings {
		if finding.Severity == core.Blocker && finding.Code.IsAboutInput() {
			faults = append(faults, finding)
		}
	}
	return core.InOrderOfPlace(faults)
}
