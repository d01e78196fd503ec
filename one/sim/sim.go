// Package sim is a simulated oned that speaks XML-RPC, for the demo and the tests. It follows the
// real server's rules, its traps included, and shares none of them with the planner or the client.
package sim

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Releases lists the releases that can be simulated; the first is the default.
var Releases = []string{"7.4.0", "6.10.4"}

// AdminSession holds the credentials of a fresh installation.
const AdminSession = "oneadmin:oneadmin"

// Options say which server to simulate.
type Options struct {
	// Release is one of Releases.
	Release string
	// Latency is how long each asynchronous stage takes, unless sim.driver says otherwise.
	Latency time.Duration
	// LivedIn gives it the demo's objects.
	LivedIn bool
}

// Server is one simulated zone. It is an http.Handler.
type Server struct {
	*federation
	zone    int
	release string
	seven   bool
	latency time.Duration

	closed bool
	// hasCrashed is set by a call that a real oned dies of.
	hasCrashed bool

	config    template
	plaintext map[string]string // by ciphertext
	scripts   map[scriptKey]script
	scheduler scheduler
	actions   []*driverAction
	// nextSchedule is the id of the next scheduled action, of whichever VM.
	nextSchedule int

	clusters   table[*cluster]
	hosts      table[*host]
	datastores table[*datastore]
	networks   table[*network]
	images     table[*image]
	templates  table[*vmTemplate]
	vmGroups   table[*vmGroup]
	vms        table[*vm]
	// more holds the tables of the kinds that stand in a file of their own; see tableOf.
	more map[reflect.Type]any

	userDefaults, groupDefaults quotas
	// owners holds the quotas of each user and group in this zone.
	owners map[*identity]quotas
}

// New gives a server, by default a freshly installed one.
func New(options Options) (*Server, error) {
	if !slices.Contains(Releases, options.Release) {
		return nil, fmt.Errorf("cannot simulate release %q: choose %s", options.Release, strings.Join(Releases, " or "))
	}
	shared := &federation{}
	shared.users.noun = "user"
	shared.groups.noun = "group"
	shared.addGroup("oneadmin")
	shared.addGroup("users")
	shared.addUser("oneadmin", "oneadmin", "core", []int{0})
	shared.addUser("serveradmin", randomText(), "server_cipher", []int{0})
	shared.addStockRules()
	shared.addDefaultVDC()
	s := newZone(shared, options, "OpenNebula")
	shared.groups.next = firstFreeID
	shared.zones.next = firstFreeID
	if options.LivedIn {
		return s, s.populate()
	}
	return s, nil
}

func newZone(shared *federation, options Options, name string) *Server {
	s := &Server{
		federation:    shared,
		zone:          shared.zones.add(name, &identity{}).id,
		release:       options.Release,
		seven:         options.Release[0] == '7',
		latency:       options.Latency,
		config:        stockConfig(),
		plaintext:     map[string]string{},
		scripts:       map[scriptKey]script{},
		scheduler:     scheduler{queue: map[int]*vm{}},
		userDefaults:  quotas{},
		groupDefaults: quotas{},
		owners:        map[*identity]quotas{},
		more:          map[reflect.Type]any{},
	}
	s.clusters.noun = "cluster"
	s.hosts.noun = "host"
	s.datastores.noun = "datastore"
	s.networks.noun = "virtual network"
	s.images.noun = "image"
	s.templates.noun = "virtual machine template"
	s.vms.noun = "virtual machine"
	s.vmGroups.noun = "vm group"
	s.addCluster("default")
	s.addStockDatastores()
	s.clusters.next = firstFreeID
	s.datastores.next = firstFreeID
	return s
}

// firstFreeID is where the ids of zones, groups, clusters and datastores start; lower ones are the system's.
const firstFreeID = 100

// Close stops all background work.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}

// after runs work later, under the server's lock.
func (s *Server) after(delay time.Duration, work func()) {
	time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.closed {
			work()
		}
	})
}

func stamp(message string) string { return time.Now().Format(time.ANSIC) + ": " + message }

type identity struct {
	id   int
	name string
}

func (i *identity) self() *identity { return i }

// table holds the objects of one kind. Ids are never used twice.
type table[T interface{ self() *identity }] struct {
	noun  string
	next  int
	items map[int]T
	// lastNamed has the id that each name was last given with. The object may be gone, or renamed.
	lastNamed map[string]int
}

// tableOf gives the zone's table of a kind. install gives it what a fresh installation has.
func tableOf[T interface{ self() *identity }](s *Server, install func(*table[T])) *table[T] {
	key := reflect.TypeFor[T]()
	if s.more[key] == nil {
		fresh := &table[T]{}
		install(fresh)
		s.more[key] = fresh
	}
	return s.more[key].(*table[T])
}

func (t *table[T]) add(name string, item T) T {
	if t.items == nil {
		t.items = map[int]T{}
		t.lastNamed = map[string]int{}
	}
	t.lastNamed[name] = t.next
	*item.self() = identity{t.next, name}
	t.items[t.next] = item
	t.next++
	return item
}

func (t *table[T]) get(id int) (T, error) {
	item, ok := t.items[id]
	if !ok {
		return item, refuse(codeNoExists, "Error getting %s [%d].", t.noun, id)
	}
	return item, nil
}

// newestFirst gives the objects in the order of a pool.
func (t *table[T]) newestFirst() []T {
	return slices.SortedFunc(maps.Values(t.items), func(a, b T) int { return b.self().id - a.self().id })
}

func (t *table[T]) named(name string) (found T, ok bool) {
	if item, exists := t.items[t.lastNamed[name]]; exists && item.self().name == name {
		return item, true
	}
	for _, item := range t.items {
		if item.self().name == name {
			return item, true
		}
	}
	return found, false
}

// checkNewName gives the reason why no further object can have that name, if there is one.
func (t *table[T]) checkNewName(name string) error {
	if twin, taken := t.named(name); taken {
		return fmt.Errorf("NAME is already taken by %s %d.", strings.ToUpper(t.noun), twin.self().id)
	}
	return checkName(name)
}

func checkName(name string) error {
	if at := strings.IndexAny(name, "&|:\\\";/'#{}$<>\t\n\r"); at >= 0 {
		return fmt.Errorf("Invalid NAME, char '%c' is not allowed", name[at])
	}
	if name == "" || len(name) > 128 {
		return fmt.Errorf("Invalid NAME, it must have 1 to %d chars", 128)
	}
	return nil
}
