package core

import (
	"fmt"
	"slices"
	"time"
)

// Origin is where a wish was made: a line of a file, or a form's field.
type Origin struct {
	Source string `json:"source"`
	Line   int    `json:"line,omitempty"`
}

func (o Origin) String() string {
	if o.Line == 0 {
		return o.Source
	}
	return fmt.Sprintf("%s:%d", o.Source, o.Line)
}

// Wish is one thing that a user asked for. The zero Wish asks for nothing.
type Wish[T comparable] struct {
	Value  T
	Origin Origin
	Given  bool
}

// Want makes a wish.
func Want[T comparable](value T, origin Origin) Wish[T] { return Wish[T]{value, origin, true} }

// Or gives the wished value, or fallback if there is none.
func (w Wish[T]) Or(fallback T) T {
	if w.Given {
		return w.Value
	}
	return fallback
}

// AttrWishes are wishes for the keys of a section. An absent Value removes its key.
type AttrWishes map[Key]Wish[Value]

// Intents are all that one plan is to achieve. Several may speak of the same object.
type Intents struct {
	Clusters []ClusterIntent
	Hosts    []HostIntent
	Groups   []GroupIntent
	Users    []UserIntent
	Quotas   []QuotaIntent
	VMs      []VMIntent
	Fleets   []FleetIntent
	// Rollouts must all be the same.
	Rollouts []Wish[Rollout]
	// Warnings are about the files that the intents were read from.
	Warnings []Finding
	// SkipBlocked asks for a plan without the objects that have a blocker.
	SkipBlocked bool
}

// IsEmpty reports whether no object is named.
func (i Intents) IsEmpty() bool {
	return len(i.Clusters)+len(i.Hosts)+len(i.Groups)+len(i.Users)+len(i.Quotas)+len(i.VMs)+len(i.Fleets) == 0
}

// WithConsent gives the intents with a VM allowed what a blocker of that code asks for.
func (i Intents) WithConsent(code Code, vms ...Ref) Intents {
	consent := func(intent *VMIntent) *Wish[bool] {
		if code == CodeNeedsStop {
			return &intent.AllowStopping
		}
		return &intent.AllowStarting
	}
	named, all := map[string]bool{}, slices.Clone(i.VMs)
	for _, vm := range vms {
		intent := VMIntent{Existence: Existence{Name: vm.Name}, ID: Want(vm.ID, Origin{})}
		*consent(&intent), named[vm.Name] = Want(true, Origin{}), true
		all = append(all, intent)
	}
	// An express "false" would conflict. Without it, a VM of the same name is still not allowed.
	for n := range i.VMs {
		if wish := consent(&all[n]); named[all[n].Name] && !wish.Value {
			*wish = Wish[bool]{}
		}
	}
	i.VMs = all
	return i
}

// Shutdown is the way in which a guest is shut down.
type Shutdown string

// The ways to shut down.
const (
	ShutdownGraceful         Shutdown = "graceful"
	ShutdownHard             Shutdown = "hard"
	ShutdownGracefulThenHard Shutdown = "graceful-then-hard"
)

// What holds for a VM where nothing else is said.
const (
	DefaultVMTimeout     = 10 * time.Minute
	DefaultShutdownGrace = 2 * time.Minute
)

// Existence is the object that a block speaks of, and whether it is to go.
type Existence struct {
	Name   string
	Origin Origin
	Delete Wish[bool]
}

// Subject gives the Existence of any intent that has one.
func (e Existence) Subject() Existence { return e }

// VMIntent is what is wanted of one VM.
type VMIntent struct {
	Existence
	ID           Wish[ID]
	Owner, Group Wish[string]
	// Template is what the VM is created from if its owner has none of the name; Pending then leaves it on hold.
	Template Wish[NameOrID]
	Pending  Wish[bool]

	State Wish[VMState] // not given: the VM ends where it began
	// KeepsState is an express "ignore", which no vms block overrides.
	KeepsState      bool
	AllowStopping   Wish[bool]
	AllowStarting   Wish[bool]
	RestartOnChange Wish[bool]
	Shutdown        Wish[Shutdown]
	ShutdownGrace   Wish[time.Duration]
	Timeout         Wish[time.Duration]
	WaitReady       Wish[bool]
	WaitDelay       Wish[time.Duration]
	WaitTimeout     Wish[time.Duration]

	CPU      Wish[CPU]
	VCPU     Wish[int]
	Memory   Wish[MB]
	Disks    map[ID]Wish[MB]
	Hardware map[Section]AttrWishes
	Context  AttrWishes
	Tags     AttrWishes
	// Labels go by LabelKey, and SSHKeys by fingerprint.
	Labels, SSHKeys AttrWishes
	Host            Wish[string]
}

// NameOrID names another object: by name or, where Name is empty, by id.
type NameOrID struct {
	Name   string
	ID     ID
	Origin Origin
	// AnyCase lets the name be in other letter case, if that leaves no doubt.
	AnyCase bool
}

// QuotaIntent is what is wanted of one owner's quotas, or of the defaults.
type QuotaIntent struct {
	Kind    Kind
	Owner   string
	Origin  Origin
	Entries []QuotaEntryIntent
	// Zones is empty for the zone of the connection.
	Zones []NameOrID
}

// QuotaEntryIntent sets limits in one entry. Of is empty for the global VM entry.
type QuotaEntryIntent struct {
	Family Family
	Of     []NameOrID
	Origin Origin
	Limits map[Key]Wish[Limit]
}

// SetIntent adds members to a set and removes others; the rest stay.
type SetIntent struct {
	Add, Remove []NameOrID
}

// CapacitySettings are what hosts and clusters have in common. Reservations are in the server's
// form: hundredths of a CPU, KB, or a percentage. An absent one is inherited.
type CapacitySettings struct {
	ReservedCPU    Wish[Value]
	ReservedMemory Wish[Value]
	Tags           AttrWishes
}

// ClusterIntent is what is wanted of one cluster, which is created if it is missing.
type ClusterIntent struct {
	Existence
	CapacitySettings
	Datastores SetIntent
	Networks   SetIntent
}

// HostIntent is what is wanted of one host, which is created if it is missing and has drivers.
type HostIntent struct {
	Existence
	CapacitySettings
	IMDriver Wish[string]
	VMDriver Wish[string]
	Cluster  Wish[string]
	Status   Wish[HostStatus]
	Drain    Wish[DrainScope]
}
