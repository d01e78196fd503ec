// Package core holds the plain data that every other package shares: what users want (Request), what
// the cloud has (Snapshot), what will be done (Plan) and what was done (Run). It knows no kind of object,
// and does no I/O.
package core

import (
	"cmp"
	"strings"
)

// Kind is a kind of object, spelled as in spec files.
type Kind string

// Identity says how the objects of a kind are told apart.
type Identity uint8

// The identities.
const (
	// ByName is for a kind in which no two objects have the same name.
	ByName Identity = iota
	// ByID is for a kind in which names can repeat. A spec gives the owner or the id where they do.
	ByID
	// Single is for a kind that has one object, without a name.
	Single
)

// Traits are what is needed to refer to the objects of a kind.
type Traits struct {
	// Noun is the word for one object. By default it is the kind's name, with blanks for its underscores.
	Noun     string
	Identity Identity
	// Federated says that an object is the same in every zone.
	Federated bool
	// RunsGuests says that its objects have power states, so that their changes are paced and have routes.
	RunsGuests bool
	// StageOf is set for a kind that is only a later stage in the change of an object of another kind.
	StageOf Kind
	// RefersTo lists the kinds that its objects can name; see HasReferences.
	RefersTo []Kind
	// IsPattern says that objects of another kind are made from it, and get its texts.
	IsPattern bool
	// IsPart says that it exists only within another object, which may give its id to another later.
	IsPart bool
}

var traits = map[Kind]Traits{}

// DefineKind declares a kind. It is for package-level variables.
func DefineKind(name Kind, given Traits) Kind {
	traits[name] = given
	return name
}

// These stand in a Ref for what is no object of the cloud.
const (
	KindRun     Kind = "run"
	KindRollout Kind = "rollout"
	KindTask    Kind = "task"
)

// Noun gives the word for one object of the kind.
func (k Kind) Noun() string {
	if noun := traits[k].Noun; noun != "" {
		return noun
	}
	return strings.ReplaceAll(string(k), "_", " ")
}

// NamesRepeat reports whether two objects of the kind can have the same name.
func (k Kind) NamesRepeat() bool { return traits[k].Identity == ByID }

// IsSingle reports whether the kind has one object, without a name.
func (k Kind) IsSingle() bool { return traits[k].Identity == Single }

// IsFederated reports whether an object of the kind is the same in every zone.
func (k Kind) IsFederated() bool { return traits[k].Federated }

// RunsGuests reports whether the objects of the kind have power states.
func (k Kind) RunsGuests() bool { return traits[k].RunsGuests }

// IsPart reports whether the objects of the kind exist only within another.
func (k Kind) IsPart() bool { return traits[k].IsPart }

// IsPattern reports whether objects of another kind are made from those of this one.
func (k Kind) IsPattern() bool { return traits[k].IsPattern }

// Main gives the kind that this one is a stage of, or else the kind itself.
func (k Kind) Main() Kind { return cmp.Or(traits[k].StageOf, k) }

// WithStages gives the kind, and those that are a stage of it.
func (k Kind) WithStages() []Kind {
	kinds := []Kind{k}
	for other, given := range Sorted(traits) {
		if given.StageOf == k {
			kinds = append(kinds, other)
		}
	}
	return kinds
}

// The kinds of a Caller, and of its groups.
const (
	KindOfUsers  Kind = "user"
	KindOfGroups Kind = "group"
)
