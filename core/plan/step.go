package plan

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// When says under which conditions a step runs.
type When string

// The conditions.
const (
	// OnSuccess runs if everything before it succeeded and the run is not cancelled.
	OnSuccess When = "on-success"
	// OnTimeout runs if the step just before it was accepted and did not get there.
	OnTimeout When = "on-timeout"
	// Always takes back a disruption that the run has caused. No failure or cancel holds it back.
	Always When = "always"
	// AfterStep runs if the step just before it succeeded, whatever failed earlier.
	AfterStep When = "after-step"
)

// Await says what a step waits for after its write.
type Await string

// What can be waited for.
const (
	// AwaitStored waits until the values read back.
	AwaitStored Await = "stored"
	// AwaitSettled also waits until the object is at rest, before the write and after it.
	AwaitSettled Await = "settled"
	// AwaitLeft waits until the values from before are gone, for an object that moves on by itself.
	AwaitLeft Await = "left"
	// AwaitMonitored is AwaitStored, and then warns unless the monitor reports well of the object.
	AwaitMonitored Await = "monitored"
	// AwaitGuest waits until the step's Guest holds.
	AwaitGuest Await = "guest"
	// AwaitChanged waits until the object is at rest and its field no longer holds the value from before.
	// The edit's After says what is asked for, and is never stored.
	AwaitChanged Await = "changed"
	// AwaitRest waits until the object is at rest, for a write that leaves no trace. Such a step ends as StepSent.
	AwaitRest Await = "rest"
)

// IncludesRest reports whether the step is done only when the server has stopped working on the object.
func (a Await) IncludesRest() bool { return a == AwaitSettled || a == AwaitChanged || a == AwaitRest }

// Edit is one field that a step sets.
type Edit struct {
	Field  core.Field  `json:"field"`
	Before value.Value `json:"before"`
	After  value.Value `json:"after"`
	// Names is the object that After is the name of, if it is one's.
	Names *core.Ref `json:"names,omitempty"`
	// Mentions gives, where After is a record, the objects whose ids it lists under each key.
	// One that the plan creates has its stand-in id there.
	Mentions map[core.Key][]core.Ref `json:"mentions,omitempty"`
	// Was is the id of the object that Before is the name of, where an undo needs that.
	Was *core.ID `json:"was,omitempty"`
	// Formula, if there is one, is sent in place of After, which the server works out from it.
	Formula value.Value `json:"formula,omitzero"`
	// CutAt is the number of bytes of a secret that the server keeps, if it does not keep all.
	CutAt int `json:"cut_at,omitempty"`
	// KeepsSecrets says that Before and After have the same secrets within them, so that the object can supply those.
	KeepsSecrets bool `json:"keeps_secrets,omitempty"`
	// LosesSecrets names the secret keys of a part that goes. Before has none of those.
	LosesSecrets []core.Field `json:"loses_secrets,omitempty"`
	// Default is what the word "default" stands for in this field.
	Default value.Value  `json:"default,omitzero"`
	Remark  core.Message `json:"remark,omitzero"`
}

// References lists the objects that After is about, beside those in the field.
func (e Edit) References() (refs []core.Ref) {
	if e.Names != nil {
		refs = append(refs, *e.Names)
	}
	for _, mentioned := range core.Sorted(e.Mentions) {
		refs = append(refs, mentioned...)
	}
	return refs
}

// KeyWithID is for an entry whose key has the name of an object that the plan creates. It gives the key with an id
// in the place of that name.
func (e Edit) KeyWithID(id core.ID) core.Key {
	key := string(e.Field.Key)
	at := strings.LastIndex(key, " "+e.Names.Name)
	if at < 0 {
		return e.Field.Key
	}
	return core.Key(key[:at] + " " + id.String() + key[at+len(" "+e.Names.Name):])
}

// resolveMentions gives the edit with the ids that resolve gives in place of stand-ins.
func (e Edit) resolveMentions(resolve func(core.Ref) core.Ref) Edit {
	records := e.After.AsWritten()
	if len(e.Mentions) == 0 || records == nil {
		return e
	}
	mentions := map[core.Key][]core.Ref{}
	for key, refs := range e.Mentions {
		for _, ref := range refs {
			resolved := resolve(ref)
			mentions[key] = append(mentions[key], resolved)
			for _, record := range records {
				ids := record.Items(key)
				if at := slices.Index(ids, ref.StandIn().ID.String()); at >= 0 && resolved.ID != ref.ID {
					ids[at] = resolved.ID.String()
					record[key] = strings.Join(ids, ",")
				}
			}
		}
	}
	e.Mentions = mentions
	e.After = value.WrittenRecords(records)
	return e
}

// Condition is a value that a step relies on and does not set.
type Condition struct {
	Field core.Field  `json:"field"`
	Value value.Value `json:"value"`
}

// Step is one write, as data.
type Step struct {
	ID      core.StepID `json:"id"`
	Op      Op          `json:"op"`
	Sets    []Edit      `json:"sets"`
	Expects []Condition `json:"expects,omitempty"`
	// Conceals lists other fields that hold a secret after the step, where only the history can tell that.
	Conceals []core.Field `json:"conceals,omitempty"`
	// After, on the first step of a change, names the earlier changes that must have succeeded, each by a step.
	After   []core.StepID  `json:"after,omitempty"`
	When    When           `json:"when"`
	Await   Await          `json:"await"`
	Timeout value.Duration `json:"timeout"`
	// Note says what success does not mean, such as when the guest will see a stored value.
	Note core.Message `json:"note,omitzero"`
	// Guest is what an OpWaitForGuest waits for, and an OpCheckGuest checks.
	Guest *GuestWait `json:"guest,omitempty"`
	// BootDelay, on a boot that no wait follows, is how long the stop of a VM that goes after this one is held back.
	BootDelay value.Duration `json:"boot_delay,omitempty"`
	// RerunsScript says that the guest's context agent runs again upon the step, and has a script to run.
	RerunsScript bool `json:"reruns_script,omitempty"`
	// PausesGuest, on a live migration, says that the guest stands still while the last of its disks' data is copied.
	PausesGuest bool `json:"pauses_guest,omitempty"`
	// Mark is set as the step is sent. A part that it adds keeps it, where the server allows that.
	Mark string `json:"-"`
}

// Transition gives the states that a step takes a VM from and to, if it is a power step.
func (s Step) Transition() (from, to core.PowerState, ok bool) {
	if len(s.Sets) != 1 || !s.Sets[0].Field.Is(core.KeyState) {
		return "", "", false
	}
	return core.PowerState(s.Sets[0].Before.Reveal()), core.PowerState(s.Sets[0].After.Reveal()), true
}

// ExpectedState gives the state that a step which sets none relies on, if it does.
func (s Step) ExpectedState() core.PowerState {
	for _, condition := range s.Expects {
		if condition.Field.Is(core.KeyState) {
			return core.PowerState(condition.Value.Reveal())
		}
	}
	return ""
}

// IsHardStop reports whether the step cuts a guest's power.
func (s Step) IsHardStop() bool {
	return s.Op.Traits().CutsPower
}

// Original gives the object whose texts a creation copies, or nil: a template, or another of the new object's kind.
func (s Step) Original(created core.Kind) *core.Ref {
	for _, edit := range s.Sets {
		if s.Op == OpCreate && edit.Names != nil && (edit.Names.Kind == created || edit.Names.Kind.IsPattern()) {
			return edit.Names
		}
	}
	return nil
}

// Deletes reports whether the step ends its object's existence.
func (s Step) Deletes() bool {
	return s.Op.Traits().Deletes
}

// NewParts gives the fields that stand for the parts which the step adds to its object, such as NICs.
func (s Step) NewParts() (parts []core.Field) {
	for _, edit := range s.Sets {
		if edit.Field.IsPart() && edit.Before.IsAbsent() {
			parts = append(parts, edit.Field)
		}
	}
	return parts
}

// Edit gives the step's edit of a field outside any section, or the zero Edit.
func (s Step) Edit(key core.Key) Edit {
	for _, edit := range s.Sets {
		if edit.Field.Is(key) {
			return edit
		}
	}
	return Edit{}
}

// Resolved gives a copy of the step with each reference passed through resolve.
func (s Step) Resolved(resolve func(core.Ref) core.Ref) Step {
	s.Sets = slices.Clone(s.Sets)
	for i := range s.Sets {
		of := slices.Clone(s.Sets[i].Field.Of)
		for j := range of {
			of[j] = resolve(of[j])
		}
		s.Sets[i].Field.Of = of
		s.Sets[i] = s.Sets[i].resolveMentions(resolve)
		if s.Sets[i].Names != nil {
			named := resolve(*s.Sets[i].Names)
			if s.Sets[i].After == value.Member && named.ID != s.Sets[i].Names.ID {
				s.Sets[i].Field.Key = s.Sets[i].KeyWithID(named.ID)
			}
			s.Sets[i].Names = &named
		}
	}
	return s
}
