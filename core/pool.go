package core

import (
	"cmp"
	"maps"
	"slices"
)

// ReadStatus says what is known of an object.
type ReadStatus uint8

// Forbidden also covers what is missing from a list that the server filtered for the caller.
const (
	Unread ReadStatus = iota
	Seen
	Absent
	Forbidden
)

// Pool holds what has been read of the objects of one kind. The zero Pool is empty and usable.
type Pool struct {
	items   map[ID]Identified
	byName  map[string][]ID
	missing map[ID]ReadStatus
	// clean is where maskers note that an object has no secret, so that the next one need not look again.
	clean map[ID]*cleanMark
	// Unlisted is what an object that is not in the pool counts as: Unread until the pool is listed.
	Unlisted ReadStatus
	// NamesOwners has NameOf tell objects of one name apart by their owners, as in alice/lan, and not by their ids.
	NamesOwners bool
	// Passed holds the names of all objects that a search has passed over.
	Passed []string
}

// Put adds an object, or replaces the one with its id.
func (p *Pool) Put(item Identified) {
	if p.items == nil {
		p.items = map[ID]Identified{}
		p.byName = map[string][]ID{}
		p.clean = map[ID]*cleanMark{}
	}
	named := item.Identity()
	if _, known := p.items[named.ID]; !known {
		p.byName[named.Name] = append(p.byName[named.Name], named.ID)
	}
	p.items[named.ID] = item
	p.clean[named.ID] = &cleanMark{}
}

// Miss records why an object could not be read.
func (p *Pool) Miss(id ID, why ReadStatus) {
	if p.missing == nil {
		p.missing = map[ID]ReadStatus{}
	}
	p.missing[id] = why
}

// Misses gives all that Miss has recorded. It must not be changed.
func (p *Pool) Misses() map[ID]ReadStatus { return p.missing }

// Get finds an object by id.
func (p *Pool) Get(id ID) (Identified, ReadStatus) {
	item, ok := p.items[id]
	if ok && p.missing[id] == Unread {
		return item, Seen
	}
	return item, cmp.Or(p.missing[id], p.Unlisted)
}

// NameOf gives a name that tells an object from all others. Its id follows a # if the name is unread, or repeats.
func (p *Pool) NameOf(id ID) string {
	item, status := p.Get(id)
	if status != Seen {
		return "#" + id.String()
	}
	name := item.Identity().Name
	if object, hasValues := item.(Object); p.NamesOwners && hasValues && len(p.byName[name]) > 1 {
		return OwnerOf(object) + "/" + name
	}
	if len(p.byName[name]) > 1 {
		return name + "#" + id.String()
	}
	return name
}

// Lacks reports whether the pool is whole, and has nothing of that name.
func (p *Pool) Lacks(name string) bool { return p.Unlisted == Absent && len(p.byName[name]) == 0 }

// Called gives the objects of that name, by id.
func (p *Pool) Called(name string) []Identified {
	return pick[Identified](p, slices.Clone(p.byName[name]))
}

// All gives every object, by id.
func (p *Pool) All() []Identified { return pick[Identified](p, slices.Collect(maps.Keys(p.items))) }

// Names gives every name, sorted.
func (p *Pool) Names() []string { return slices.Sorted(maps.Keys(p.byName)) }

func pick[T Identified](p *Pool, ids []ID) []T {
	slices.Sort(ids)
	items := make([]T, len(ids))
	for i, id := range ids {
		items[i] = p.items[id].(T)
	}
	return items
}

// Objects is the way to a snapshot's objects of one kind, which have the type T.
type Objects[T Identified] struct{ Kind Kind }

// Get finds an object by id.
func (o Objects[T]) Get(in *Snapshot, id ID) (T, ReadStatus) {
	item, status := in.Pool(o.Kind).Get(id)
	found, _ := item.(T)
	return found, status
}

// Called gives the objects of that name, by id.
func (o Objects[T]) Called(in *Snapshot, name string) []T {
	pool := in.Pool(o.Kind)
	return pick[T](pool, slices.Clone(pool.byName[name]))
}

// All gives every object, by id.
func (o Objects[T]) All(in *Snapshot) []T {
	pool := in.Pool(o.Kind)
	return pick[T](pool, slices.Collect(maps.Keys(pool.items)))
}
