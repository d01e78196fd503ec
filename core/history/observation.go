package history

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Series is the observations of one zone by those who see the same things.
type Series struct {
	Cloud string  `json:"cloud,omitzero"`
	Zone  core.ID `json:"zone"`
	// Viewer is NoID for the admins, who see all.
	Viewer core.ID `json:"viewer"`
}

// SeriesOf gives the one that the caller's observations go into.
func SeriesOf(site *core.Site) Series {
	if site.Actor().IsAdmin() {
		return Series{site.Cloud, site.Zone, core.NoID}
	}
	return Series{site.Cloud, site.Zone, site.Caller.ID}
}

// Observation is one look at all of a zone.
type Observation struct {
	Series
	// Number is higher for a later one.
	Number int64 `json:"number,omitzero"`
	// By.At is when the reading began.
	By Actor `json:"by,omitzero"`
	// Unread are the kinds that it could not read. It says nothing of those.
	Unread []core.Kind `json:"unread,omitzero"`
}

// ObjectState is what an observation keeps of one object. It has no secret, and no figure that changes by itself.
type ObjectState struct {
	// HasAllKeys is false for a state of release 0.2, which saw only the keys that had an attribute.
	HasAllKeys bool   `json:"all,omitempty"`
	Name       string `json:"name,omitempty"`
	Owner      string `json:"owner,omitempty"`
	// Busy is the server's word for the work that it is doing on the object, if there is any.
	Busy string `json:"busy,omitempty"`
	// Unread are the sections that the observer could not see.
	Unread []core.Section `json:"unread,omitempty"`
	// Texts holds the keys of its maps that have plain texts, and Facts all its other values.
	Texts map[core.Section]map[core.Key]string `json:"texts,omitempty"`
	Facts []Fact                               `json:"facts,omitempty"`
}

// Fact is one value of an object.
type Fact struct {
	core.Field
	Value value.Value `json:"value"`
	// Names is the id of the object that the value is the name of, if that is known.
	Names *core.ID `json:"names,omitempty"`
	// By is the user who has set the value, where the server's own records show that.
	By string `json:"by,omitempty"`
}

// Add takes in a fact, unless it has no value.
func (s *ObjectState) Add(fact Fact) {
	val := fact.Value
	switch {
	case val.IsAbsent():
	case val.IsSecret() || val.Shape() != value.ShapeText || fact.Section == "" || !fact.HoldsText():
		s.Facts = append(s.Facts, fact)
	default:
		if s.Texts == nil {
			s.Texts = map[core.Section]map[core.Key]string{}
		}
		if s.Texts[fact.Section] == nil {
			s.Texts[fact.Section] = map[core.Key]string{}
		}
		s.Texts[fact.Section][fact.Key] = val.Reveal()
	}
}

// All gives the Facts, and then the Texts.
func (s *ObjectState) All() []Fact { return s.AppendTexts(slices.Clone(s.Facts)) }

// AppendTexts adds the Texts to some facts.
func (s *ObjectState) AppendTexts(all []Fact) []Fact {
	for section, texts := range core.Sorted(s.Texts) {
		for key, text := range core.Sorted(texts) {
			all = append(all, Fact{Field: core.Field{Section: section, Key: key}, Value: value.Plain(text)})
		}
	}
	return all
}

// IsInGroup reports whether a user's state has the group, or another object's state has it as its own.
func (s *ObjectState) IsInGroup(group core.ID) bool {
	return slices.ContainsFunc(s.Facts, func(fact Fact) bool {
		isOwn := (fact.Is("group") || fact.Is("primary_group")) && fact.Names != nil && *fact.Names == group
		return isOwn || fact.Section == "groups" && slices.Contains(fact.IDs(), group)
	})
}

// LetsUse reports whether an object's owner and permissions let a user of those groups read it.
func (s *ObjectState) LetsUse(user string, groups []core.ID) bool {
	at := slices.IndexFunc(s.Facts, func(fact Fact) bool { return fact.Is("permissions") })
	if at < 0 {
		return false
	}
	const ownerUse, groupUse, otherUse = 0o400, 0o040, 0o004
	bits, _ := strconv.ParseUint(s.Facts[at].Value.Reveal(), 8, 16) // a text that is no number allows nothing
	return bits&otherUse != 0 || bits&ownerUse != 0 && s.Owner == user ||
		bits&groupUse != 0 && slices.ContainsFunc(groups, s.IsInGroup)
}

// EncodedState is an ObjectState in JSON. Equal states have equal texts, so most need never be decoded.
// It is empty for an object that is not there.
type EncodedState string

// Encode masks every secret.
func (s *ObjectState) Encode() EncodedState {
	encoded, _ := json.Marshal(s) // texts and values always encode
	return EncodedState(encoded)
}

// Decode gives nil for an object that is not there.
func (e EncodedState) Decode() (state *ObjectState, err error) {
	if e != "" {
		err = json.Unmarshal([]byte(e), &state)
	}
	return state, err
}

// States are those of the objects of one kind.
type States map[core.ID]EncodedState

// Revision is how an object was from one observation on.
type Revision struct {
	// Seen is the time of that observation, and Before that of the one before it. Before is zero for the first.
	Seen, Before time.Time
	State        EncodedState
	// IsCurrent says that the object has just been read in this state.
	IsCurrent bool
}

// Outcome is what has become of an object between two moments.
type Outcome string

// The outcomes.
const (
	Added   Outcome = "added"
	Changed Outcome = "changed"
	Deleted Outcome = "deleted"
)

// Cause is who has made a change. The zero Cause is that of one from outside, by nobody knows whom.
type Cause struct {
	Run  core.RunID `json:"run,omitzero"`
	User string     `json:"user,omitzero"`
	// IsGuess says that the run has no step for the change, but that the server makes such a one along with its steps.
	IsGuess bool `json:"is_guess,omitzero"`
}

// Difference is what one cause has changed of one object.
type Difference struct {
	Object  core.Ref `json:"object,omitzero"`
	Owner   string   `json:"owner,omitzero"`
	Outcome Outcome  `json:"outcome,omitzero"`
	// Edits are all the values of an object that was added, and all those that a deleted one had.
	Edits []plan.Edit `json:"edits,omitzero"`
	Cause Cause       `json:"cause,omitzero"`
	// It was made after the observation at After, and before that at Seen. Seen is zero if none has seen it yet.
	After time.Time `json:"after,omitzero"`
	Seen  time.Time `json:"seen,omitzero"`
}

// ParseSince reads a moment in the past as people type it: a length such as 24h or 7d, a date, or a date and a time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	count, isInDays := strings.CutSuffix(text, "D")
	if days, err := strconv.ParseUint(count, 10, 16); err == nil && isInDays {
		return now.AddDate(0, 0, -int(days)), nil
	}
	if length, err := time.ParseDuration(strings.ToLower(text)); err == nil && length >= 0 {
		return now.Add(-length), nil
	}
	for _, layout := range append([]string{time.DateOnly}, core.MomentLayouts...) {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, nil
		}
	}
	if text == "LAST" {
		return now, nil
	}
	return now, fmt.Errorf("%.60q is no time; give a length such as 24h or 7d, a date such as 2027-01-31, or last",
		strings.ToLower(text))
}

// Deed is a run's work on one object, as far as the object's owner may know it without seeing the run.
type Deed struct {
	By Actor `json:"by,omitzero"`
	// Ops are the steps that were sent.
	Ops []plan.Op `json:"ops,omitzero"`
}

// Remains is what the server still shows of a deleted guest.
type Remains interface {
	// DeletedBy names the user whom its record shows, or gives "". had are the values that went with it.
	DeletedBy(cloud *core.Snapshot, had []plan.Edit) string
}
