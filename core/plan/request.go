package plan

import (
	"slices"

	"oneplan/core"
	"oneplan/core/value"
)

// Request is all that one plan is to achieve, as it was asked for. Several blocks may speak of the same object.
type Request struct {
	Blocks []Block `json:"blocks"`
	// Rollouts pace what no fleet does. They must all be the same.
	Rollouts []core.Wish[Rollout] `json:"rollouts,omitempty"`
	// Warnings are about the files that the request was read from.
	Warnings []core.Finding `json:"warnings,omitempty"`
	// SkipBlocked asks for a plan without the objects that have a blocker.
	SkipBlocked bool `json:"skip_blocked,omitempty"`
	// Destroys are the runs whose objects the blocks delete.
	Destroys []core.RunID `json:"destroys,omitempty"`
	// Outputs are what is shown once it has been applied.
	Outputs Outputs `json:"outputs,omitzero"`
}

// Block is what is wanted of one object or, with Match, of all that match.
type Block struct {
	Kind   core.Kind   `json:"kind"`
	Name   string      `json:"name,omitempty"`
	Origin core.Origin `json:"origin,omitzero"`
	// Chosen is set for an object that was picked from a list. It is followed by this id, whatever it is called
	// by then, and is never created.
	Chosen   *core.ID  `json:"chosen,omitempty"`
	Settings []Setting `json:"settings,omitempty"`
	// MustBeNew is set by a form that creates an object. If one of that name exists, the plan is blocked.
	MustBeNew bool `json:"must_be_new,omitempty"`
	// IsDown marks a VM that a failed run has left down or unhealthy. No other VM is stopped before it is up again.
	IsDown bool `json:"is_down,omitempty"`

	// These are a fleet's. Its Name is the block's own, and After names the fleets that go first.
	Match   *core.Selector     `json:"match,omitempty"`
	Except  *core.Selector     `json:"except,omitempty"`
	After   []core.NameOrID    `json:"after,omitempty"`
	Rollout core.Wish[Rollout] `json:"rollout,omitzero"`
	// Within, unless it is nil, narrows Match to the objects of a plan that is made anew.
	Within *core.Selector `json:"within,omitempty"`
}

// Setting is one wanted value, in the form that the server stores. An absent Value removes what is there.
// In its field, a Ref without an id is a name that has not been looked up.
type Setting struct {
	Field core.Field  `json:"field"`
	Value value.Value `json:"value"`
	// Line is in the block's source.
	Line int `json:"line,omitempty"`
	// IsID says that the value is the id of the object that the field names, not its name.
	IsID bool `json:"is_id,omitempty"`
	// Latest is the pattern of a value that means the newest ready object of such a name. The value is that pattern
	// too, until the planner has put the object's id in its place.
	Latest string `json:"latest,omitempty"`
	// Fingerprint is set if the field names a part by its id. The setting then holds for no other part with that id.
	Fingerprint string `json:"fingerprint,omitempty"`
	// AnyCase lets the names in the field be in other letter case, if that leaves no doubt.
	AnyCase bool `json:"any_case,omitempty"`
	// IsUnedited says that the value is a table's cell which is as it was downloaded.
	IsUnedited bool `json:"is_unedited,omitempty"`
}

// IsFleet reports whether the block selects its objects.
func (b *Block) IsFleet() bool { return b.Match != nil }

// OriginOf gives the place of one of the block's settings.
func (b *Block) OriginOf(setting Setting) core.Origin {
	origin := b.Origin
	origin.Line = setting.Line
	return origin
}

// Get gives the block's wish for a field that stands in no section.
func (b *Block) Get(key core.Key) core.Wish[value.Value] {
	for i := range b.Settings {
		if setting := &b.Settings[i]; setting.Field.Key == key && setting.Field.Section == "" {
			return core.Want(setting.Value, b.OriginOf(*setting))
		}
	}
	return core.Wish[value.Value]{}
}

// Set replaces the block's setting of a field, or adds it. It does not change the settings of a copy of the block.
func (b *Block) Set(field core.Field, value value.Value) {
	address := field.Address()
	others := slices.DeleteFunc(slices.Clone(b.Settings), func(s Setting) bool { return s.Field.Address() == address })
	others = append(others, Setting{Field: field, Value: value, Line: b.Origin.Line})
	b.Settings = others
}

// Deletes reports whether the block asks for its object's deletion.
func (b *Block) Deletes() bool { return b.Get(core.KeyDelete).Value.IsTrue() }

// Clone gives a request whose blocks and settings can be changed.
func (r Request) Clone() Request {
	r.Blocks = slices.Clone(r.Blocks)
	for i := range r.Blocks {
		r.Blocks[i].Settings = slices.Clone(r.Blocks[i].Settings)
	}
	return r
}

// StagedSource stands for the file in the origins of what forms have asked for.
const StagedSource = "staged"
