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
type Pool[T Identified] struct {
	items   map[ID]T
	byName  map[string][]ID
	missing map[ID]ReadStatus
	// Unlisted is what an object that is not in the pool counts as: Unread until the pool is listed.
	Unlisted ReadStatus
}

// Put adds an object, or replaces the one with its id.
func (p *Pool[T]) Put(item T) {
	if p.items == nil {
		p.items, p.byName = map[ID]T{}, map[string][]ID{}
	}
	named := item.Identity()
	if _, known := p.items[named.ID]; !known {
		p.byName[named.Name] = append(p.byName[named.Name], named.ID)
	}
	p.items[named.ID] = item
}

// Miss records why an object could not be read.
func (p *Pool[T]) Miss(id ID, why ReadStatus) {
	if p.missing == nil {
		p.missing = map[ID]ReadStatus{}
	}
	p.missing[id] = why
}

// Get finds an object by id.
func (p *Pool[T]) Get(id ID) (T, ReadStatus) {
	item, ok := p.items[id]
	if ok && p.missing[id] == Unread {
		return item, Seen
	}
	return item, cmp.Or(p.missing[id], p.Unlisted)
}

// NameOf gives an object's name or, if it has not been read, its id after a #.
func (p *Pool[T]) NameOf(id ID) string {
	if item, readStatus := p.Get(id); readStatus == Seen {
		return item.Identity().Name
	}
	return "#" + id.String()
}

// Lacks reports whether the pool is whole, and has nothing of that name.
func (p *Pool[T]) Lacks(name string) bool { return p.Unlisted == Absent && len(p.byName[name]) == 0 }

// Called gives the objects of that name, by id.
func (p *Pool[T]) Called(name string) []T {
	return p.pick(slices.Sorted(slices.Values(p.byName[name])))
}

// All gives every object, by id.
func (p *Pool[T]) All() []T { return p.pick(slices.Sorted(maps.Keys(p.items))) }

// Names gives every name, in no order.
func (p *Pool[T]) Names() []string { return slices.Collect(maps.Keys(p.byName)) }

func (p *Pool[T]) pick(ids []ID) []T {
	items := make([]T, len(ids))
	for i, id := range ids {
		items[i] = p.items[id]
	}
	return items
}

// Lookup is a key in the template of a user, network or image that a context variable names.
type Lookup struct {
	Kind  Kind
	ID    ID
	Range string // a network's address range, whose values come first
	Key   string
}

// Snapshot is as much of the cloud as one plan needs.
type Snapshot struct {
	Site           Site
	WrittenSecrets SecretFields
	OpenCreations  OpenCreations
	LeftOut        LeftOut
	// Made holds the reads that have been made. Reading one object decrypts what the caller may.
	Made map[Read]bool

	VMs Pool[*VM]
	// Searched says which VMs have been looked for; VMNames holds the names of all that were passed.
	Searched VMSearch
	VMNames  []string

	Hosts      Pool[*Host]
	Clusters   Pool[*Cluster]
	VMGroups   Pool[*VMGroup]
	Users      Pool[*User]
	Groups     Pool[*Group]
	Images     Pool[*Image]
	Networks   Pool[*Network]
	Datastores Pool[*Datastore]
	// Templates holds, under each one's id and name, the VM that it would make.
	Templates Pool[*VM]
	// Holdings go by Ref.Key.
	Holdings map[string]*Holdings
	// Zones holds what has been read of other zones, and Unreachable why one could not be.
	Zones       map[ID]*Snapshot
	Unreachable map[ID]error

	UserQuotas, GroupQuotas Pool[*Quotas]
	// Defaults holds the quotas of the two default kinds.
	Defaults map[Kind]*Quotas

	// Referred holds the names of the datastores, networks, images, templates and security groups.
	Referred map[Kind]*Pool[Named]
	// Lookups holds a sealed value where the caller may not read the object.
	Lookups map[Lookup]Value
}

// NewSnapshot gives a snapshot in which nothing has been read.
func NewSnapshot(site Site) *Snapshot {
	return &Snapshot{
		Site: site, LeftOut: LeftOut{}, Searched: VMSearch{}, Made: map[Read]bool{},
		Defaults: map[Kind]*Quotas{}, Lookups: map[Lookup]Value{},
		Referred: map[Kind]*Pool[Named]{KindDatastore: {}, KindNetwork: {}, KindImage: {}, KindTemplate: {}, KindSecurityGroup: {}},
		Holdings: map[string]*Holdings{}, Zones: map[ID]*Snapshot{}, Unreachable: map[ID]error{},
	}
}

// IDsByName gives the ids of the users, groups, hosts or clusters that have been read.
func (s *Snapshot) IDsByName(kind Kind) map[string]ID {
	pools := map[Kind]map[string][]ID{
		KindUser: s.Users.byName, KindGroup: s.Groups.byName, KindHost: s.Hosts.byName, KindCluster: s.Clusters.byName,
	}
	ids := map[string]ID{}
	for name, all := range pools[kind] {
		ids[name] = all[0]
	}
	return ids
}

// Owners gives the pool for KindUserQuotas or KindGroupQuotas.
func (s *Snapshot) Owners(kind Kind) *Pool[*Quotas] {
	if kind == KindUserQuotas {
		return &s.UserQuotas
	}
	return &s.GroupQuotas
}
