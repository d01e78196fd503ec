// Package core holds the model that every other package shares: what users want (Intents), what
// the cloud has (Snapshot), what will be done (Plan) and what was done (Run). It does no I/O.
package core

import (
	"strconv"
	"strings"
)

// Kind is a kind of object, spelled as in spec files.
type Kind string

// The kinds that a plan can change.
const (
	KindVM                 Kind = "vm"
	KindHost               Kind = "host"
	KindCluster            Kind = "cluster"
	KindUser               Kind = "user"
	KindGroup              Kind = "group"
	KindUserQuotas         Kind = "user_quotas"
	KindGroupQuotas        Kind = "group_quotas"
	KindDefaultUserQuotas  Kind = "default_user_quotas"
	KindDefaultGroupQuotas Kind = "default_group_quotas"
	// KindDrain is a host at the end of its drain; see Drain.
	KindDrain Kind = "drain"
)

// PlannedKinds lists the kinds above.
var PlannedKinds = []Kind{KindVM, KindHost, KindCluster, KindUser, KindGroup, KindUserQuotas, KindGroupQuotas, KindDefaultUserQuotas, KindDefaultGroupQuotas, KindDrain}

// The kinds that a plan only refers to.
const (
	KindTemplate  Kind = "template"
	KindDatastore Kind = "datastore"
	KindNetwork   Kind = "network"
	KindImage     Kind = "image"
	KindRun       Kind = "run"
	KindVMGroup   Kind = "vm_group"
	KindRollout   Kind = "rollout"
	KindDisk      Kind = "disk"

	KindSecurityGroup Kind = "security_group"
)

// IsDefaultQuotas reports whether the kind has a single, nameless object.
func (k Kind) IsDefaultQuotas() bool {
	return k == KindDefaultUserQuotas || k == KindDefaultGroupQuotas
}

// IsFederated reports whether an object of the kind is the same in every zone.
func (k Kind) IsFederated() bool { return k == KindUser || k == KindGroup }

// AccountKinds gives the kind of the owner for each kind of owners' quotas.
var AccountKinds = map[Kind]Kind{KindUserQuotas: KindUser, KindGroupQuotas: KindGroup}

// ID is the server's number for an object.
type ID int

// NoID stands where an object has no id, or has none yet.
const NoID ID = -1

func (id ID) String() string { return strconv.Itoa(int(id)) }

// Ref points to an object by its id or, if the plan creates it, by the step that does.
type Ref struct {
	Zone      ID     `json:"zone"`
	Kind      Kind   `json:"kind"`
	ID        ID     `json:"id"`
	Name      string `json:"name,omitempty"`
	CreatedBy StepID `json:"created_by,omitempty"`
	// Owner is whom a VM that the plan creates is for.
	Owner string `json:"owner,omitempty"`
	// ZoneName is set where a spec has named the zone.
	ZoneName string `json:"zone_name,omitempty"`
}

// Handle tells the object from all others of its kind and zone. It is its name, unless names of that kind repeat:
// an object may be yet to be created.
func (r Ref) Handle() string {
	switch {
	case r.Owner != "":
		return r.Owner + ":" + r.Name
	case r.Kind == KindVM && r.ID != NoID, r.Kind == KindDrain:
		return r.ID.String()
	}
	return r.Name
}

// Key tells the object from all others of its cloud.
func (r Ref) Key() string {
	if r.Zone == 0 || r.Kind.IsFederated() {
		return string(r.Kind) + "/" + r.Handle()
	}
	return string(r.Kind) + "@" + r.Zone.String() + "/" + r.Handle()
}

// ByName stands for any object of that kind, zone and name.
func (r Ref) ByName() Ref { return Ref{Zone: r.Zone, Kind: r.Kind, ID: NoID, Name: r.Name} }

// String gives kind and name, as in "vm web-1".
func (r Ref) String() string {
	text := strings.TrimSpace(string(r.Kind) + " " + r.Name)
	if r.ZoneName != "" {
		text += " in zone " + r.ZoneName
	}
	return text
}

// Named is an object of which only its identity matters.
type Named struct {
	ID   ID
	Name string
}

// Identified is any type that embeds Named.
type Identified interface{ Identity() Named }

// Identity implements Identified.
func (n Named) Identity() Named { return n }
