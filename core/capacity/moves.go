package capacity

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// Drain empties one host.
type Drain struct {
	Host   *model.Host
	Scope  model.DrainScope
	Origin core.Origin
	VMs    []*model.VM
	// Into is the cluster that the host joins once it is empty; After are the changes that empty it.
	Into  *core.Ref
	After []core.StepID
}

// Moves keeps track of the VMs that leave their hosts.
type Moves struct {
	cloud  *core.Snapshot
	Drains []*Drain
	// Leaving holds the VMs that migrate, and Placed the new host, or NoID, of those that have been booked.
	Leaving map[core.ID]bool
	Placed  map[core.ID]core.ID

	hostsByVM map[core.ID]core.ID
}

// MovesOf gives the moves of a planning.
func MovesOf(p *kind.Planning) *Moves { return kind.Shared(p, newMoves) }

func newMoves(p *kind.Planning) *Moves {
	m := &Moves{cloud: p.Cloud, Leaving: map[core.ID]bool{}, Placed: map[core.ID]core.ID{}}
	for _, change := range p.Older {
		if slices.ContainsFunc(change.Steps, func(step plan.Step) bool { return step.Op == model.OpMigrate }) {
			m.Leaving[change.Object.ID] = true
		}
	}
	return m
}

// Stays reports whether the plan leaves a VM on its host.
func (m *Moves) Stays(vm core.ID) bool {
	_, isPlaced := m.Placed[vm]
	return !isPlaced && !m.Leaving[vm]
}

// VMsOn gives the VMs that a host has.
func (m *Moves) VMsOn(host *model.Host) (vms []core.ID) {
	for _, id := range host.VMs {
		if _, isPlaced := m.Placed[id]; !isPlaced {
			vms = append(vms, id)
		}
	}
	for id, on := range m.Placed {
		if on == host.ID {
			vms = append(vms, id)
		}
	}
	return vms
}

// HostOf gives a VM's host. It is not decided if the VM has yet to be given its destination.
func (m *Moves) HostOf(vm core.ID) (host core.ID, decided bool) {
	if host, isPlaced := m.Placed[vm]; isPlaced {
		return host, true
	}
	if m.hostsByVM == nil {
		m.hostsByVM = map[core.ID]core.ID{}
		for _, host := range model.Hosts.All(m.cloud) {
			for _, id := range host.VMs {
				m.hostsByVM[id] = host.ID
			}
		}
	}
	if host, has := m.hostsByVM[vm]; has {
		return host, !m.Leaving[vm]
	}
	return core.NoID, true
}
