package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/planner"
)

// Plan works out what it takes to make the intents true. It writes nothing, anywhere. Objects that
// are between states are waited for, unless the plan is blocked whatever becomes of them.
func (e *Engine) Plan(ctx context.Context, cloud Cloud, intents core.Intents, listen Listener) (*core.Plan, error) {
	began := time.Now()
	for {
		plan, unsettled, err := planOnce(ctx, cloud, intents)
		if err != nil {
			return nil, err
		}
		hopeless := slices.ContainsFunc(plan.Findings, func(f core.Finding) bool { return f.Severity == core.Blocker && f.Code != core.CodeVMBusy })
		if len(unsettled) == 0 || hopeless || time.Since(began) >= slices.Min(slices.Collect(maps.Values(unsettled))) {
			plan.ID, plan.Created = core.PlanID(randomID(16)), time.Now().UTC()
			return plan, nil
		}
		if err := awaitRest(ctx, cloud, unsettled, began, listen); err != nil {
			return nil, err
		}
	}
}

// Check gives the faults in intents that are incomplete, such as a name that nothing has.
func (e *Engine) Check(ctx context.Context, cloud Cloud, intents core.Intents) ([]core.Finding, error) {
	if intents.IsEmpty() {
		return nil, nil
	}
	plan, _, err := planOnce(ctx, cloud, intents)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(plan.Findings, func(f core.Finding) bool { return f.Severity != core.Blocker || !f.Code.IsAboutInput() }), nil
}

// planOnce reads what the planner asks for until it asks for no more.
func planOnce(ctx context.Context, cloud Cloud, intents core.Intents) (*core.Plan, map[core.Ref]time.Duration, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, nil, err
	}
	for snapshot := core.NewSnapshot(site); ; {
		plan, needs := planner.Plan(intents, snapshot)
		if needs.NothingToRead() {
			return plan, needs.Unsettled, nil
		}
		if err := cloud.Observe(ctx, needs, snapshot); err != nil {
			return nil, nil, err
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
