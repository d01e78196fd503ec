package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/planner"
	"oneplan/internal/panics"
)

// Plan works out what it takes to make the intents true. It writes nothing. Objects that are between states
// are waited for, unless the plan is blocked whatever becomes of them, or there is no listener to tell of that.
func (e *Engine) Plan(ctx context.Context, cloud Cloud, intents core.Intents, listen Listener) (*core.Plan, error) {
	return e.settle(ctx, cloud, listen, intents.SkipBlocked, func(snapshot *core.Snapshot) (*core.Plan, core.Needs) { return planner.Plan(intents, snapshot) })
}

// settle plans again until no object is worth waiting for and then, with skipBlocked, until none is blocked.
func (e *Engine) settle(ctx context.Context, cloud Cloud, listen Listener, skipBlocked bool, plan func(*core.Snapshot) (*core.Plan, core.Needs)) (*core.Plan, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	// Without them, the plan could show a secret.
	secret, err := e.store.SecretFields(ctx, site.Cloud, site.Zone)
	if err != nil {
		return nil, err
	}
	for began := time.Now(); ; {
		snapshot := core.NewSnapshot(site)
		snapshot.WrittenSecrets, snapshot.OpenCreations = secret, core.OpenCreations{}
		unfinished, err := e.unfinishedRuns(ctx, site.Cloud)
		if err != nil {
			return nil, err
		}
		for _, run := range unfinished {
			snapshot.OpenCreations.Add(run)
		}
		draft, needs, err := e.draft(ctx, cloud, snapshot, plan)
		if err != nil {
			return nil, err
		}
		hopeless := !skipBlocked && slices.ContainsFunc(draft.Findings, func(f core.Finding) bool { return f.Severity == core.Blocker && f.Code != core.CodeVMBusy })
		if len(needs.Unsettled) == 0 || hopeless || listen == nil || time.Since(began) >= slices.Min(slices.Collect(maps.Values(needs.Unsettled))) {
			for skipBlocked && snapshot.LeftOut.Add(draft.Findings) {
				if draft, _, err = e.draft(ctx, cloud, snapshot, plan); err != nil {
					return nil, err
				}
			}
			draft.ID, draft.Created = core.PlanID(randomID(16)), time.Now().UTC().Truncate(time.Second)
			return draft, nil
		}
		if err := awaitRest(ctx, cloud, needs.Unsettled, began, listen); err != nil {
			return nil, err
		}
	}
}

// draft plans once, and adds what other runs have to do with it.
func (e *Engine) draft(ctx context.Context, cloud Cloud, snapshot *core.Snapshot, plan func(*core.Snapshot) (*core.Plan, core.Needs)) (*core.Plan, core.Needs, error) {
	draft, needs, err := observing(ctx, cloud, snapshot, plan)
	if err != nil {
		return nil, needs, err
	}
	others, err := e.otherRuns(ctx, draft, needs)
	others = append(others, tokenBlockers(snapshot.Site.Caller, draft)...)
	draft.Findings = append(draft.Findings, slices.DeleteFunc(others, func(f core.Finding) bool { return snapshot.LeftOut.Has(f.Object) })...)
	return draft, needs, err
}

// Check gives the faults in intents that are incomplete, such as a name that nothing has.
func (e *Engine) Check(ctx context.Context, cloud Cloud, intents core.Intents) ([]core.Finding, error) {
	if intents.IsEmpty() {
		return nil, nil
	}
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	plan, _, err := observing(ctx, cloud, core.NewSnapshot(site), func(snapshot *core.Snapshot) (*core.Plan, core.Needs) { return planner.Plan(intents, snapshot) })
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(plan.Findings, func(f core.Finding) bool { return f.Severity != core.Blocker || !f.Code.IsAboutInput() }), nil
}

// unlessCancelled gives the result of a pure function, or returns at once when ctx ends.
func unlessCancelled[T any](ctx context.Context, work func() (T, core.Needs)) (T, core.Needs, error) {
	type outcome struct {
		result T
		needs  core.Needs
	}
	got, err := panics.Await(ctx, func() (outcome, error) {
		result, needs := work()
		return outcome{result, needs}, nil
	})
	return got.result, got.needs, err
}

// observing reads what a pure function asks for until it asks for no more.
func observing[T any](ctx context.Context, cloud Cloud, snapshot *core.Snapshot, work func(*core.Snapshot) (T, core.Needs)) (T, core.Needs, error) {
	for {
		result, needs, err := unlessCancelled(ctx, func() (T, core.Needs) { return work(snapshot) })
		if err != nil {
			return result, needs, err
		}
		if needs.NothingToRead() {
			return result, needs, nil
		}
		if err := cloud.Observe(ctx, needs, snapshot); err != nil {
			return result, needs, err
		}
	}
}

// awaitRest returns when every object is at rest, or the first has run out of time.
func awaitRest(ctx context.Context, cloud Cloud, unsettled map[core.Ref]time.Duration, began time.Time, listen Listener) (err error) {
	for _, ref := range slices.SortedFunc(maps.Keys(unsettled), func(a, b core.Ref) int { return int(a.ID - b.ID) }) {
		var state string
		rested := poll(ctx, began.Add(unsettled[ref]), func() bool {
			var object core.Object
			if object, err = cloud.Read(ctx, ref); err != nil || object.Status().Phase != core.Busy {
				return true
			}
			if now := object.Status().State; now != state {
				state = now
				listen(core.Event{Object: ref, State: state})
			}
			return false
		})
		if err != nil || !rested {
			return errors.Join(err, context.Cause(ctx))
		}
	}
	return nil
}
