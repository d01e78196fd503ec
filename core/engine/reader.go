package engine

import (
	"context"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/internal/panics"
)

const (
	vmsPerRound = 500
	// gathering is how long a round waits for those who have woken at the same time.
	gathering = time.Millisecond
)

// reader reads together all the VMs that are asked for at about the same time. An answer is always
// from a call that began after the question.
type reader struct {
	cloud Cloud
	// plan is the one whose new VMs may be asked for.
	plan core.PlanID
	// calling lets one round be under way; the next gathers meanwhile.
	calling chan struct{}
	mu      sync.Mutex
	next    *round
	// listing lets one goroutine use the listings.
	listing  chan struct{}
	listings map[core.Kind]listing
}

func newReader(cloud Cloud, plan core.PlanID) *reader {
	return &reader{
		cloud: cloud, plan: plan, calling: make(chan struct{}, 1),
		listing: make(chan struct{}, 1), listings: map[core.Kind]listing{},
	}
}

type round struct {
	ids []core.ID
	// pendingCreates are VMs without an id, and found what seekNew gives for them.
	pendingCreates []core.Ref
	found          map[core.Ref]*core.VM
	done           chan struct{}
	vms            map[core.ID]*core.VM
	err            error
}

// query says how an object is to be read.
type query struct {
	// fields are those that will be looked at.
	fields []core.Field
	// decrypted asks for a VM's encrypted values. They are read only while it is at rest.
	decrypted bool
	// since is how old the list of names may be in which an object without an id is looked up.
	since time.Time
}

// queryFor asks for all that a change looks at, as of since.
func queryFor(change core.Change, since time.Time) query {
	q := query{decrypted: change.HasSecrets(), since: since}
	for _, step := range change.Steps {
		for _, edit := range step.Sets {
			q.fields = append(q.fields, edit.Field)
		}
	}
	return q
}

// read is Cloud.Read, also for an object that has no id yet.
func (r *reader) read(ctx context.Context, ref core.Ref, q query) (_ core.Object, err error) {
	if ref.Kind == core.KindVM {
		return r.readVM(ctx, ref, q.decrypted)
	}
	if ref.ID == core.NoID && !ref.Kind.IsDefaultQuotas() {
		if ref.ID, err = r.findByName(ctx, ref, q.since); err != nil {
			return nil, err
		}
	}
	return r.cloud.Read(ctx, ref, q.fields...)
}

func (r *reader) readVM(ctx context.Context, ref core.Ref, decrypted bool) (core.Object, error) {
	own := r.join(ctx, ref)
	<-own.done
	if own.err != nil {
		return nil, own.err
	}
	vm := own.vms[ref.ID]
	if ref.ID == core.NoID {
		if vm = own.found[ref]; vm == nil {
			return nil, core.ErrAbsent
		}
		ref.ID = vm.ID
	}
	if vm != nil && (!decrypted || len(vm.Sealed) == 0 || vm.State == core.Transient) {
		return vm, nil
	}
	return r.cloud.Read(ctx, ref)
}

// join adds a VM to the next round. Whoever is first in a round makes its call.
func (r *reader) join(ctx context.Context, ref core.Ref) *round {
	r.mu.Lock()
	own, isFirst := r.next, r.next == nil || len(r.next.ids) == vmsPerRound
	if isFirst {
		own = &round{done: make(chan struct{}), vms: map[core.ID]*core.VM{}}
	}
	if r.next = own; ref.ID == core.NoID {
		own.pendingCreates = append(own.pendingCreates, ref)
	} else {
		own.ids = append(own.ids, ref.ID)
	}
	r.mu.Unlock()
	if isFirst {
		r.call(ctx, own)
	}
	return own
}

func (r *reader) call(ctx context.Context, own *round) {
	defer close(own.done)
	// Others wait for this round, and must hear of a panic in it too.
	own.err = panics.Catch(func() error { return r.readRound(ctx, own) })
}

func (r *reader) readRound(ctx context.Context, own *round) (err error) {
	time.Sleep(gathering)
	r.calling <- struct{}{}
	defer func() { <-r.calling }()
	r.mu.Lock()
	if r.next == own {
		r.next = nil
	}
	r.mu.Unlock()
	if len(own.pendingCreates) > 0 {
		own.found, err = seekNew(ctx, r.cloud, r.plan, own.pendingCreates)
	}
	if len(own.ids) == 0 || err != nil {
		return err
	}
	vms, err := r.cloud.ReadVMs(ctx, own.ids)
	for _, vm := range vms {
		own.vms[vm.ID] = vm
	}
	return err
}
