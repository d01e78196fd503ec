package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"oneplan/core"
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
}

func newReader(cloud Cloud, plan core.PlanID) *reader {
	return &reader{cloud: cloud, plan: plan, calling: make(chan struct{}, 1)}
}

type round struct {
	ids []core.ID
	// sought are VMs without an id, and found what seekNew gives for them.
	sought []core.Ref
	found  map[core.Ref]*core.VM
	done   chan struct{}
	vms    map[core.ID]*core.VM
	err    error
}

func hasSecrets(change core.Change) bool {
	return slices.ContainsFunc(change.Steps, func(step core.Step) bool {
		return slices.ContainsFunc(step.Sets, func(edit core.Edit) bool { return edit.Before.IsSecret() || edit.After.IsSecret() })
	})
}

// read is Cloud.Read. A VM is decrypted only if that is asked for, and it is at rest.
func (r *reader) read(ctx context.Context, ref core.Ref, decrypted bool) (core.Object, error) {
	if ref.Kind != core.KindVM {
		return r.cloud.Read(ctx, ref)
	}
	own := r.join(ctx, ref)
	<-own.done
	switch {
	case own.err != nil:
		return nil, own.err
	case own.found[ref] != nil:
		return own.found[ref], nil
	case ref.ID == core.NoID:
		return nil, core.ErrAbsent
	}
	if vm := own.vms[ref.ID]; vm != nil && (!decrypted || len(vm.Sealed) == 0 || vm.State == core.Transient) {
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
		own.sought = append(own.sought, ref)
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
	time.Sleep(gathering)
	r.calling <- struct{}{}
	defer func() { <-r.calling }()
	r.mu.Lock()
	if r.next == own {
		r.next = nil
	}
	r.mu.Unlock()
	if len(own.sought) > 0 {
		own.found, own.err = seekNew(ctx, r.cloud, r.plan, own.sought)
	}
	if len(own.ids) > 0 && own.err == nil {
		var vms []*core.VM
		vms, own.err = r.cloud.ReadVMs(ctx, own.ids)
		for _, vm := range vms {
			own.vms[vm.ID] = vm
		}
	}
}
