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

// findCreated looks for objects of one numerous kind that the plan creates. See kind.FindAmongMany.
func (r *reader) findCreated(ctx context.Context, refs []core.Ref) (map[core.Ref]core.Object, error) {
	site, err := r.cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	find := func(snapshot *core.Snapshot) (map[core.Ref]core.Object, core.Needs) {
		lookingAt := kind.NewReader(snapshot)
		found := kind.FindAmongMany(lookingAt, r.plan, refs, r.leaving)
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
		found, err := r.reader.findCreated(r.ctx, refs)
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
	kind.Listing
	began time.Time
}

// findListed is findCreated for one object of a kind that can be listed. All who ask share a listing, if it began at
// or after since.
func (r *reader) findListed(ctx context.Context, ref core.Ref, since time.Time) (core.ID, error) {
	r.listing <- struct{}{}
	defer func() { <-r.listing }()
	if known, has := r.listings[ref.Kind]; !has || known.began.Before(since) {
		began := time.Now()
		snapshot, err := readSnapshot(ctx, r.cloud, core.NeedLists(ref.Kind))
		if err != nil {
			return core.NoID, err
		}
		r.listings[ref.Kind] = listing{kind.NewListing(snapshot, ref.Kind), began}
	}
	found := r.listings[ref.Kind].Find(r.plan, ref, r.leaving)
	if found == nil {
		return core.NoID, core.ErrAbsent
	}
	return found.Identity().ID, nil
}

// recognise reports whether an object that was found after a lost reply is the one that the step has created.
func (a *attempt) recognise(object core.Object) (isOwn bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.result.Creation, isOwn = kinds.Of(a.object.Kind).Recognise(a.record, a.change.Change, object)
	if a.result.IsAssumed {
		a.result.Warning = assumed
	}
	return isOwn
}

// keepID writes the id from the server's reply down at once, because the step may wait for long.
func (a *attempt) keepID() {
	a.result.Made = new(a.target.ID)
	// If this fails, so does the step's last result, and that stops the run.
	_ = a.journal.Record(a.ctx, a.record.ID, a.result)
}

// FindCreations gives a run with the ids of the objects that it has created without learning their ids. doubtful are
// the creations for which there is an object that cannot be proven to be the run's.
func (e *Engine) FindCreations(
	ctx context.Context, cloud Cloud, run *history.Run, listen Listener,
) (_ *history.Run, doubtful []plan.Change, _ error) {
	unknown := *run
	unknown.Plan = run.Plan.Copy()
	unknown.Plan.Changes = slices.DeleteFunc(unknown.Plan.Changes, func(change plan.Change) bool {
		return !run.HasOpenCreation(change) || run.Resolve(change.Object).ID != core.NoID
	})
	objects, err := e.survey(ctx, cloud, &unknown, kind.LeavingIn(run.Plan), listen)
	if err != nil {
		return nil, nil, err
	}
	known := *run
	known.Results = maps.Clone(run.Results)
	for i, change := range unknown.Plan.Changes {
		if objects[i] == nil {
			continue
		}
		def := kinds.Of(change.Object.Kind)
		result := known.Results[change.Object.CreatedBy]
		var isOwn bool
		result.Creation, isOwn = def.Recognise(run, change, objects[i])
		known.Results[change.Object.CreatedBy] = result
		// One that lacks a mark which it would have is known to be another's.
		if mark := def.MarkOf(run.Plan.ID, change); !isOwn && objects[i].Value(core.MarkField).Reveal() == mark {
			// It may have another name by now.
			change.Object.ID = objects[i].Identity().ID
			change.Object.Name = objects[i].Identity().Name
			change.Object.CreatedBy = 0
			doubtful = append(doubtful, change)
		}
	}
	return &known, doubtful, nil
}

var (
	assumed = core.DefineText("engine.assumed",
		"it was found by its name alone, so somebody else may have made it; onetui destroy leaves it")
	msgAssumed = core.DefineFinding(core.CodeUnproven, "engine.assumed-at-resume",
		"the run never heard whether it had created it. One of this name exists, and somebody else may have made that.",
		"If you go on, the run uses it. onetui destroy will not delete it.")
)
