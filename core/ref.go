package core

import (
	"crypto/rand"
	"encoding/hex"
	"strconv"
	"strings"
)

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
	// Owner is whom an object that the plan creates is for, if names of its kind repeat.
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
	case r.Kind.NamesRepeat() && r.ID != NoID:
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

// StandIn gives the object's identity. One that a plan creates has an id below NoID, for the planner's own tables.
func (r Ref) StandIn() Named {
	if r.ID != NoID {
		return Named{ID: r.ID, Name: r.Name}
	}
	return Named{ID: NoID - ID(r.CreatedBy), Name: r.Name}
}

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
	ID   ID     `json:"id"`
	Name string `json:"name"`
}

// Unresolved gives the identity of an object of which only the name is known.
func Unresolved(name string) Named { return Named{ID: NoID, Name: name} }

// Identified is any type that embeds Named.
type Identified interface{ Identity() Named }

// Identity implements Identified.
func (n Named) Identity() Named { return n }

// RunID tells one run from every other.
type RunID string

// NewRunID gives an id that is short enough to type.
func NewRunID() RunID { return RunID(randomHex(6)) }

// StepID numbers the steps of a plan from 1.
type StepID int

// PlanID tells one plan from every other.
type PlanID string

// NewPlanID gives an id that no plan of any history has.
func NewPlanID() PlanID { return PlanID(randomHex(16)) }

func randomHex(bytes int) string {
	id := make([]byte, bytes)
	rand.Read(id)
	return hex.EncodeToString(id)
}

// BareName gives a name without the owner before it or the id after it, by which it may be told from another.
func BareName(name string) string {
	name, _, _ = strings.Cut(name[strings.LastIndex(name, "/")+1:], "#")
	return name
}
