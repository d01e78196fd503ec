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

// reader makes one call for all the VMs that are asked for at about the same time. An answer is always
// from a call that began after the question.
type reader struct {
	cloud Cloud
	// calling lets one round be under way; the next gathers meanwhile.
	calling chan struct{}
	mu      sync.Mutex
	next    *round
}

func newReader(cloud Cloud) *reader { return &reader{cloud: cloud, calling: make(chan struct{}, 1)} }

type round struct {
	ids  []core.ID
	done chan struct{}
	vms  map[core.ID]*core.VM
	err  error
}

func hasSecrets(change core.Change) bool {
	return slices.ContainsFunc(change.Steps, func(step core.Step) bool {
		return slices.ContainsFunc(step.Sets, func(edit core.Edit) bool { return edit.Before.IsSecret() || edit.After.IsSecret() })
	})
}

// read is Cloud.Read. A VM is decrypted only if that is asked for, and it is at rest.
func (r *reader) read(ctx context.Context, ref core.Ref, decrypted bool) (core.Object, error) {
	if ref.Kind != core.KindVM || ref.ID == core.NoID {
		return r.cloud.Read(ctx, ref)
	}
	own := r.join(ctx, ref.ID)
	<-own.done
	if own.err != nil {
		return nil, own.err
	}
	if vm := own.vms[ref.ID]; vm != nil && (!decrypted || len(vm.Sealed) == 0 || vm.State == core.Transient) {
		return vm, nil
	}
	return r.cloud.Read(ctx, ref)
}

// join adds a VM to the next round. Whoever is first in a round makes its call.
func (r *reader) join(ctx context.Context, id core.ID) *round {
	r.mu.Lock()
	own, isFirst := r.next, r.next == nil || len(r.next.ids) == vmsPerRound
	if isFirst {
		own = &round{done: make(chan struct{}), vms: map[core.ID]*core.VM{}}
	}
	r.next, own.ids = own, append(own.ids, id)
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
	// One VM is as well read by itself.
	if len(own.ids) > 1 {
		var vms []*core.VM
		vms, own.err = r.cloud.ReadVMs(ctx, own.ids)
		for _, vm := range vms {
			own.vms[vm.ID] = vm
		}
	}
}
