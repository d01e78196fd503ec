package core

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"oneplan/core/value"
)

// Snapshot is as much of the cloud as one plan or one list needs.
type Snapshot struct {
	Site Site
	// Now is when the reading began.
	Now            time.Time
	WrittenSecrets SecretFields
	OpenCreations  OpenCreations
	LeftOut        LeftOut

	pools map[Kind]*Pool
	// Made holds the reads that have been made. Reading one object decrypts what the caller may.
	Made     map[Read]bool
	Searched map[Search]bool
	// Holdings go by Ref.Key.
	Holdings map[string]*Holdings
	// Lookups holds a sealed value where the caller may not read the object.
	Lookups map[Lookup]value.Value
	// Zones holds what has been read of other zones, and Unreachable why one could not be.
	Zones       map[ID]*Snapshot
	Unreachable map[ID]error
}

// NewSnapshot gives a snapshot in which nothing has been read. Its caller is the site's Actor, so it says what
// OpenNebula allows, and not who is asking.
func NewSnapshot(site Site) *Snapshot {
	site.Caller = site.Actor()
	return &Snapshot{
		Site:        site,
		Now:         time.Now(),
		LeftOut:     LeftOut{},
		pools:       map[Kind]*Pool{},
		Made:        map[Read]bool{},
		Searched:    map[Search]bool{},
		Holdings:    map[string]*Holdings{},
		Lookups:     map[Lookup]value.Value{},
		Zones:       map[ID]*Snapshot{},
		Unreachable: map[ID]error{},
	}
}

var emptyPool Pool

// Pool gives what has been read of a kind. It must not be changed; see Filling.
func (s *Snapshot) Pool(kind Kind) *Pool { return cmp.Or(s.pools[kind], &emptyPool) }

// Filling gives the pool of a kind, to add to it.
func (s *Snapshot) Filling(kind Kind) *Pool {
	if s.pools[kind] == nil {
		s.pools[kind] = &Pool{}
	}
	return s.pools[kind]
}

// RefTo refers to an object of the snapshot's zone, under the name that Pool.NameOf gives.
func (s *Snapshot) RefTo(kind Kind, id ID) Ref {
	return s.Site.RefTo(kind, Named{ID: id, Name: s.Pool(kind).NameOf(id)})
}

// Kinds lists those of which anything has been read.
func (s *Snapshot) Kinds() []Kind { return slices.Sorted(maps.Keys(s.pools)) }
