package core

import (
	"maps"
	"slices"
	"time"
)

// VMTerm selects the VMs of a name (KindVM), of an owner (KindUserQuotas) or of a group (KindGroupQuotas), or those that Match admits.
type VMTerm struct {
	Kind  Kind
	Name  string
	Match *Selector
}

// VMSearch selects the VMs that any of its terms does.
type VMSearch map[VMTerm]bool

// Test gives the search as a test. That looks at no more of a VM than its identity, owner, group, state and host, and those tags.
func (s VMSearch) Test() (selects func(*VM) bool, tags []Key) {
	var selectors []*Selector
	for term := range s {
		if term.Match != nil {
			selectors, tags = append(selectors, term.Match), slices.AppendSeq(append(tags, KeyLabels), maps.Keys(term.Match.Tags))
		}
	}
	return func(vm *VM) bool {
		return s[VMTerm{Kind: KindVM, Name: vm.Name}] || s[VMTerm{Kind: KindUserQuotas, Name: vm.Owner.Name}] || s[VMTerm{Kind: KindGroupQuotas, Name: vm.Group.Name}] ||
			slices.ContainsFunc(selectors, func(selector *Selector) bool { return selector.Admits(vm) })
	}, tags
}

// Read asks for one object or, with NoID, for all of its kind.
type Read struct {
	Kind Kind
	ID   ID
}

// Needs is what the planner lacked. Its plan is whole only when there is nothing left to read.
type Needs struct {
	Reads map[Read]bool
	VMs   VMSearch
	// VMsByID need not be decrypted, and so can be read many at a time.
	VMsByID map[ID]bool
	Lookups map[Lookup]bool
	// Holdings are asked for of what is to be deleted.
	Holdings map[Ref]bool
	// Zones holds what is needed of other zones.
	Zones map[ID]Needs
	// Unsettled are objects that can be planned only once they are at rest, with how long to wait.
	Unsettled map[Ref]time.Duration
	// Named holds every VM, user and group that was asked about, whether or not it is to change, each VM with its state.
	Named map[Ref]VMState
}

// NewNeeds gives an empty set of needs.
func NewNeeds() Needs {
	return Needs{Reads: map[Read]bool{}, VMs: VMSearch{}, VMsByID: map[ID]bool{},
		Lookups: map[Lookup]bool{}, Holdings: map[Ref]bool{}, Zones: map[ID]Needs{},
		Unsettled: map[Ref]time.Duration{}, Named: map[Ref]VMState{}}
}

// NothingToRead reports whether the snapshot held all that the planner asked for.
func (n Needs) NothingToRead() bool {
	return len(n.Reads)+len(n.VMs)+len(n.VMsByID)+len(n.Lookups)+len(n.Holdings)+len(n.Zones) == 0
}
