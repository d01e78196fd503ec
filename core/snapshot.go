package core

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"oneplan/core/value"
)

// Snapshot is as much of the cloud as one plan or one list needs.
type Snapshot struct {
	Site Site
	// Now is when the reading began.
	Now time.Time
	// WrittenSecrets has the places that held a secret at any time of the reading; see TrackSecrets.
	WrittenSecrets SecretFields
	readSecrets    func() (SecretFields, error)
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

// TrackSecrets takes the function that tells where runs have written secrets, and asks it before anything is read.
func (s *Snapshot) TrackSecrets(read func() (SecretFields, error)) (err error) {
	s.readSecrets = read
	s.WrittenSecrets, err = read()
	return err
}

// WithNewSecrets gives a snapshot that also knows the secrets which runs have written since TrackSecrets. Call it
// after each read of the cloud, since that may have met one. It does not change s, and shares the pools of s.
func (s *Snapshot) WithNewSecrets() (*Snapshot, error) {
	if s.readSecrets == nil {
		return s, nil
	}
	written, err := s.readSecrets()
	if err != nil {
		return s, err
	}
	maps.Copy(written, s.WrittenSecrets)
	if len(written) == len(s.WrittenSecrets) {
		return s, nil
	}
	later := *s
	later.WrittenSecrets = written
	return &later, nil
}

// Lister hands over the objects of a kind in pages, perhaps from several goroutines.
type Lister interface {
	List(ctx context.Context, kind Kind, page func([]Object)) error
}

// EachPage lists a kind, and gives each page with a snapshot that knows the secrets in it.
func (s *Snapshot) EachPage(ctx context.Context, cloud Lister, kind Kind, page func(*Snapshot, []Object)) error {
	var failure atomic.Pointer[error]
	err := cloud.List(ctx, kind, func(objects []Object) {
		later, err := s.WithNewSecrets()
		if err != nil {
			failure.Store(&err)
			return
		}
		page(later, objects)
	})
	if failed := failure.Load(); failed != nil {
		return *failed
	}
	return err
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
