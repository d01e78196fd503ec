package core

import (
	"fmt"
	"time"
)

// Read asks for one object or, with NoID, for all of its kind.
type Read struct {
	Kind Kind `json:"kind,omitzero"`
	ID   ID   `json:"id"`
}

// Search asks for the objects of a name, or for those that a selector picks, where a kind has too many to keep all.
type Search struct {
	Kind Kind
	Name string
	// terms is the same for two selectors that pick the same objects.
	terms string
}

// SearchFor gives the search for what a selector picks.
func SearchFor(kind Kind, selector *Selector) Search {
	return Search{Kind: kind, terms: fmt.Sprintf("%#v", selector.Terms)}
}

// Lookup is one key in the template of an object that is not read as a whole.
type Lookup struct {
	Kind Kind
	ID   ID
	// Range is a network's address range, whose values come first.
	Range string
	Key   string
}

// Needs is what the planner lacked. Its plan is whole only when there is nothing left to read.
type Needs struct {
	Reads map[Read]bool
	// BatchReads need not be decrypted, and so can be read many at a time.
	BatchReads map[Read]bool
	// Searches have their selectors; that of a search by name is nil.
	Searches map[Search]*Selector
	Lookups  map[Lookup]bool
	// Holdings are asked for with true for what is to be deleted. With false, only the Uses are read that are quick to
	// find.
	Holdings map[Ref]bool
	// Zones holds what is needed of other zones.
	Zones map[ID]Needs
	// Unsettled are objects that can be planned only once they are at rest, with how long to wait.
	Unsettled map[Ref]time.Duration
	// Named holds the objects that were asked about, whether or not they are to change, each with its power state.
	Named map[Ref]PowerState
}

// NewNeeds gives an empty set of needs.
func NewNeeds() Needs {
	return Needs{
		Reads:      map[Read]bool{},
		BatchReads: map[Read]bool{},
		Searches:   map[Search]*Selector{},
		Lookups:    map[Lookup]bool{},
		Holdings:   map[Ref]bool{},
		Zones:      map[ID]Needs{},
		Unsettled:  map[Ref]time.Duration{},
		Named:      map[Ref]PowerState{},
	}
}

// NeedLists asks for every object of the kinds.
func NeedLists(kinds ...Kind) Needs {
	needs := NewNeeds()
	for _, kind := range kinds {
		needs.Reads[Read{Kind: kind, ID: NoID}] = true
	}
	return needs
}

// NothingToRead reports whether the snapshot held all that the planner asked for.
func (n Needs) NothingToRead() bool {
	return len(n.Reads)+len(n.BatchReads)+len(n.Searches)+len(n.Lookups)+len(n.Holdings)+len(n.Zones) == 0
}

// HasLists reports whether all objects of some kind are to be read.
func (n Needs) HasLists() bool {
	for read := range n.Reads {
		if read.ID == NoID {
			return true
		}
	}
	return false
}
