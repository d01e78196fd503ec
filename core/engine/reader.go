package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/internal/panics"
)

const (
	objectsPerRound = 500
	// gathering is how long a round waits for those who have woken at the same time.
	gathering = time.Millisecond
)

// reader reads together all the objects of a numerous kind that are asked for at about the same time.
// An answer is always from a call that began after the question.
type reader struct {
	cloud Cloud
	// plan is the one whose new objects may be asked for.
	plan    core.PlanID
	leaving kind.Leaving
	// calling lets one round be under way; the next gathers meanwhile.
	calling chan struct{}
	mu      sync.Mutex
	next    map[core.Kind]*round
	// listing lets one goroutine use the listings.
	listing  chan struct{}
	listings map[core.Kind]listing
}

func newReader(cloud Cloud, plan core.PlanID, leaving kind.Leaving) *reader {
	return &reader{
		leaving:  leaving,
		cloud:    cloud,
		plan:     plan,
		calling:  make(chan struct{}, 1),
		next:     map[core.Kind]*round{},
		listing:  make(chan struct{}, 1),
		listings: map[core.Kind]listing{},
	}
}

// round is one call for many objects. Its results may be read once done is closed.
type round struct {
	kind core.Kind
	ids  []core.ID
	// pendingCreates are objects that have no id yet.
	pendingCreates []core.Ref

	done    chan struct{}
	byID    map[core.ID]core.Object
	created map[core.Ref]core.Object
	err     error
}

// query says how an object is to be read.
type query struct {
	// fields are those that will be looked at.
	fields []core.Field
	// decrypted asks for a guest's encrypted values. They are read only while it is at rest.
	decrypted bool
	// since is how old the list of names may be in which an object without an id is looked up.
	since time.Time
}

// queryFor asks for all that a change looks at, as of since.
func queryFor(change plan.Change, since time.Time) query {
	q := query{decrypted: change.HasSecrets(), since: since}
	for _, step := range change.Steps {
		for _, edit := range step.Sets {
			q.fields = append(q.fields, edit.Field)
		}
	}
	return q
}

// read is Cloud.Read, also for an object that has no id yet.
func (r *reader) read(ctx context.Context, ref core.Ref, q query) (core.Object, error) {
	if kinds.Of(ref.Kind).Numerous {
		return r.readInRound(ctx, ref, q)
	}
	if ref.ID == core.NoID && !ref.Kind.IsSingle() {
		id, err := r.findListed(ctx, ref, q.since)
		if err != nil {
			return nil, err
		}
		ref.ID = id
	}
	return r.cloud.Read(ctx, ref, q.fields...)
}

func (r *reader) readInRound(ctx context.Context, ref core.Ref, q query) (core.Object, error) {
	own := r.join(ctx, ref)
	<-own.done
	if own.err != nil {
		return nil, own.err
	}
	object := own.byID[ref.ID]
	if ref.ID == core.NoID {
		object = own.created[ref]
		if object == nil {
			return nil, core.ErrAbsent
		}
		ref.ID = object.Identity().ID
	}
	// Only a read of its own tells why an object is missing, or decrypts it.
	if object == nil {
		return r.cloud.Read(ctx, ref, q.fields...)
	}
	status := object.Status()
	if status.Phase != core.Busy && (q.decrypted && status.IsSealed || core.Lacks(object, q.fields...)) {
		return r.cloud.Read(ctx, ref, q.fields...)
	}
	return object, nil
}

// join adds an object to the next round. Whoever is first in a round makes its call.
func (r *reader) join(ctx context.Context, ref core.Ref) *round {
	r.mu.Lock()
	own := r.next[ref.Kind]
	isFirst := own == nil || len(own.ids) == objectsPerRound
	if isFirst {
		own = &round{kind: ref.Kind, done: make(chan struct{}), byID: map[core.ID]core.Object{}}
		r.next[ref.Kind] = own
	}
	if ref.ID == core.NoID {
		own.pendingCreates = append(own.pendingCreates, ref)
	} else {
		own.ids = append(own.ids, ref.ID)
	}
	r.mu.Unlock()
	if isFirst {
		defer close(own.done)
		// Others wait for this round, and must hear of a panic in it too.
		own.err = panics.Catch(func() error { return r.readRound(ctx, own) })
	}
	return own
}

func (r *reader) readRound(ctx context.Context, own *round) (err error) {
	time.Sleep(gathering)
	r.calling <- struct{}{}
	defer func() { <-r.calling }()
	r.mu.Lock()
	if r.next[own.kind] == own {
		delete(r.next, own.kind)
	}
	r.mu.Unlock()
	if len(own.pendingCreates) > 0 {
		own.created, err = r.findCreated(ctx, own.pendingCreates)
	}
	if len(own.ids) == 0 || err != nil {
		return err
	}
	objects, err := r.cloud.ReadMany(ctx, own.kind, own.ids)
	for _, object := range objects {
		own.byID[object.Identity().ID] = object
	}
	return err
}

// ReadAll gives the object of each of a plan's changes, or nil where there is none.
func ReadAll(ctx context.Context, cloud Cloud, plan *plan.Plan) ([]core.Object, error) {
	objects := make([]core.Object, len(plan.Changes))
	group, ctx := panics.NewGroup(ctx, objectsPerRound)
	reader := newReader(cloud, plan.ID, kind.LeavingIn(plan))
	began := time.Now()
	for i, change := range plan.Changes {
		group.Go(func() (err error) {
			objects[i], err = reader.readOrNil(ctx, change, began)
			return err
		})
	}
	return objects, group.Wait()
}

func (r *reader) readOrNil(ctx context.Context, change plan.Change, since time.Time) (core.Object, error) {
	if change.Object.ID == core.NoID && change.Object.CreatedBy != 0 && !change.Creates() {
		return nil, nil
	}
	object, err := r.read(ctx, change.Object, queryFor(change, since))
	switch {
	case errors.Is(err, core.ErrAbsent):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", change.Object, err)
	}
	return object, nil
}
