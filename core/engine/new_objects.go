package engine

import (
	"context"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

// isMarked reports whether the new objects of a kind carry core.MarkField.
func isMarked(of core.Kind) bool { return kinds.Of(of).FindCreated != nil }

// isMadeBy reports whether an object that was found for a creation can be its result.
func isMadeBy(plan core.PlanID, ref core.Ref, object core.Object) bool {
	return !isMarked(ref.Kind) || object.Value(core.MarkField).Reveal() == core.MarkOf(plan, ref)
}

// findMarked looks for objects of one kind that the plan creates. See kind.Rules.FindCreated.
func (r *reader) findMarked(ctx context.Context, refs []core.Ref) (map[core.Ref]core.Object, error) {
	site, err := r.cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	find := func(snapshot *core.Snapshot) (map[core.Ref]core.Object, core.Needs) {
		lookingAt := kind.NewReader(snapshot)
		found := kinds.Of(refs[0].Kind).FindCreated(lookingAt, r.plan, refs)
		return found, lookingAt.Needs
	}
	found, _, err := Observe(ctx, r.cloud, core.NewSnapshot(site), find)
	return found, err
}

// search is one look for all the objects of a kind that a run creates.
type search struct {
	found map[core.Ref]core.Object
	// until is when it is too old. A search can read the whole cloud, so only a small share of a run's time goes to it.
	until time.Time
}

// findInTheWay gives what stands in the way of a creation that has not been sent, by a recent search.
func (r *run) findInTheWay(ref core.Ref) (core.Object, error) {
	const restPerWork = 20
	r.reader.listing <- struct{}{}
	defer func() { <-r.reader.listing }()
	if began := time.Now(); began.After(r.searches[ref.Kind].until) {
		var refs []core.Ref
		for _, change := range r.record.Plan.Changes {
			if change.Creates() && change.Object.Kind == ref.Kind && !r.wasSent(change.Steps[0]) {
				refs = append(refs, change.Object)
			}
		}
		found, err := r.reader.findMarked(r.ctx, refs)
		if err != nil {
			return nil, err
		}
		r.searches[ref.Kind] = search{found, time.Now().Add(restPerWork * time.Since(began))}
	}
	if object := r.searches[ref.Kind].found[ref]; object != nil {
		return object, nil
	}
	return nil, core.ErrAbsent
}

// listing is all objects of a kind, from a call that began at a known time.
type listing struct {
	began    time.Time
	snapshot *core.Snapshot
}

// findByName gives the id of the object that has the name of one which the plan creates.
// All who ask share a listing, if it began at or after since.
func (r *reader) findByName(ctx context.Context, ref core.Ref, since time.Time) (core.ID, error) {
	r.listing <- struct{}{}
	defer func() { <-r.listing }()
	if known, has := r.listings[ref.Kind]; !has || known.began.Before(since) {
		began := time.Now()
		snapshot, err := readSnapshot(ctx, r.cloud, core.NeedLists(ref.Kind))
		if err != nil {
			return core.NoID, err
		}
		r.listings[ref.Kind] = listing{began, snapshot}
	}
	found := kind.FindNew(r.listings[ref.Kind].snapshot, ref)
	if found == nil {
		return core.NoID, core.ErrAbsent
	}
	return found.Identity().ID, nil
}
