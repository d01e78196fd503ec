package core

import "time"

// VMTerm selects the VMs of a name (KindVM), of an owner (KindUserQuotas) or of a group (KindGroupQuotas).
type VMTerm struct {
	Kind Kind
	Name string
}

// VMSearch selects the VMs that any of its terms does.
type VMSearch map[VMTerm]bool

// Selects reports whether the search wants a VM of that name, owner and group.
func (s VMSearch) Selects(name, owner, group string) bool {
	return s[VMTerm{KindVM, name}] || s[VMTerm{KindUserQuotas, owner}] || s[VMTerm{KindGroupQuotas, group}]
}

// Read asks for one object or, with NoID, for all of its kind.
type Read struct {
	Kind Kind
	ID   ID
}

// Needs is what the planner lacked. Its plan is whole only when there is nothing left to read.
type Needs struct {
	Reads   map[Read]bool
	VMs     VMSearch
	Lookups map[Lookup]bool
	// Unsettled are objects that can be planned only once they are at rest, with how long to wait.
	Unsettled map[Ref]time.Duration
	// Named holds every VM that was asked about, whether or not it is to change, with its state.
	Named map[Ref]VMState
}

// NewNeeds gives an empty set of needs.
func NewNeeds() Needs {
	return Needs{Reads: map[Read]bool{}, VMs: VMSearch{}, Lookups: map[Lookup]bool{}, Unsettled: map[Ref]time.Duration{}, Named: map[Ref]VMState{}}
}

// NothingToRead reports whether the snapshot held all that the planner asked for.
func (n Needs) NothingToRead() bool { return len(n.Reads)+len(n.VMs)+len(n.Lookups) == 0 }
