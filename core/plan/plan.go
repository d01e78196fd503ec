package plan

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/value"
)

// Plan is everything that a run will do. It never changes.
type Plan struct {
	ID      core.PlanID `json:"id,omitempty"`
	Cloud   string      `json:"cloud,omitempty"`
	Zone    core.ID     `json:"zone"`
	Created time.Time   `json:"created,omitzero"`
	// Undoes is the run that the plan takes back, if it is an undo.
	Undoes core.RunID `json:"undoes,omitempty"`
	// IsAutomatic marks an undo that has followed its run without a question.
	IsAutomatic bool `json:"automatic,omitempty"`
	// Destroys are the runs whose objects the plan deletes.
	Destroys []core.RunID `json:"destroys,omitempty"`
	// Rollout paces the VM changes that no fleet does.
	Rollout *Rollout `json:"rollout,omitempty"`
	Fleets  []Fleet  `json:"fleets,omitempty"`
	// Window is when it may run. It is part of the digest, so an approval covers it.
	Window Window `json:"window,omitzero"`
	// Maintains names the host that the plan drains for a while: its run waits for a person, and is then taken back.
	Maintains string `json:"maintains,omitempty"`
	// Then are the plans that run after that, one after the other.
	Then []*Plan `json:"then,omitempty"`
	// Changes come after those that they depend on.
	Changes  []Change       `json:"changes"`
	Findings []core.Finding `json:"findings"`

	// Request is what the plan was made from, without its secrets. It is stored beside the plan.
	// A plan of format 1 has none.
	Request *Request `json:"-"`
	// Omitted counts the changes that an excerpt from the history lacks. Such a plan is only to be shown.
	Omitted int `json:"omitted,omitempty"`
	// StoredDigest is set for a plan that has been read from a file or the history. Reviews go by it, also if
	// the plan has been converted or masked since.
	StoredDigest string `json:"-"`
	// Format1 is the plan's JSON as release 0.1 wrote it, so that it can be passed on under the same digest.
	// It is nil if that holds a secret in clear.
	Format1 []byte `json:"-"`
}

// Copy gives a plan to be changed. It is no longer the one that was stored.
func (p *Plan) Copy() *Plan {
	copied := *p
	copied.Changes = slices.Clone(p.Changes)
	copied.Findings = slices.Clone(p.Findings)
	copied.StoredDigest = ""
	copied.Format1 = nil
	return &copied
}

// Blocked reports whether the plan must not run.
func (p *Plan) Blocked() bool {
	isBlocker := func(f core.Finding) bool { return f.Severity == core.Blocker }
	return slices.ContainsFunc(p.Findings, isBlocker) || slices.ContainsFunc(p.Then, (*Plan).Blocked)
}

// LeavesOut reports whether the plan goes without an object that was asked for.
func (p *Plan) LeavesOut() bool {
	return slices.ContainsFunc(p.Findings, func(f core.Finding) bool { return f.Code == core.CodeLeftOut })
}

// Losses gives the changes that delete their objects, or lose some of their data, also if only upon a failure.
func (p *Plan) Losses() (changes []Change) {
	for _, change := range p.Changes {
		rollout := p.RolloutOf(change)
		mayRevert := rollout != nil && rollout.RevertTo != ""
		if mayRevert || change.Deletes() ||
			slices.ContainsFunc(change.Steps, func(step Step) bool { return step.Op.LosesData() }) {
			changes = append(changes, change)
		}
	}
	return changes
}

// GeneratedFor gives the objects that the plan creates with a password which is made for them.
func (p *Plan) GeneratedFor() (objects []core.Ref) {
	for _, change := range p.Changes {
		if change.Steps[0].Edit(core.KeyPassword).After.Source().Generated {
			objects = append(objects, change.Object)
		}
	}
	return objects
}

// Secrets lists the text of every secret that the plan reads or writes.
func (p *Plan) Secrets() []string {
	var secrets []string
	for _, change := range p.Changes {
		for _, checks := range change.AllChecks() {
			secrets = slices.Concat(secrets, checks.Path.Secrets(), checks.Exec.Secrets())
		}
		for _, step := range change.Steps {
			for _, edit := range step.Sets {
				for _, value := range []value.Value{edit.Before, edit.After, edit.Formula} {
					secrets = append(secrets, value.Secrets()...)
					if value.Outline().Encoded {
						secrets = append(secrets, value.Reveal())
					}
				}
			}
		}
	}
	return secrets
}

// Change is the steps for one object, in the order in which they run.
type Change struct {
	Object core.Ref `json:"object"`
	// Owner tells the object from others of its name, if names of its kind repeat.
	Owner string `json:"owner,omitempty"`
	// Fleets names those of the plan's that the VM is in.
	Fleets []string `json:"fleets,omitempty"`
	// WaitFor is what the spec said of waiting for the guest.
	// An undo or a new plan goes by it; the run goes by the steps.
	WaitFor *WaitFor `json:"wait_for,omitempty"`
	Steps   []Step   `json:"steps"`
}

// HasSecrets reports whether the change writes or replaces a secret, or has one in a health check.
func (c Change) HasSecrets() bool {
	if c.ChecksGuest(Checks.HasSecrets) {
		return true
	}
	return slices.ContainsFunc(c.Steps, func(step Step) bool {
		return slices.ContainsFunc(step.Sets, func(edit Edit) bool {
			return edit.Before.IsSecret() || edit.After.IsSecret()
		})
	})
}

// Creates reports whether the change brings its object into being.
// What only comes with another, as a user's quotas do, is not created.
func (c Change) Creates() bool { return c.Object.CreatedBy != 0 && c.Object.CreatedBy == c.Steps[0].ID }

// Deletes reports whether the change ends its object's existence.
func (c Change) Deletes() bool { return c.Steps[len(c.Steps)-1].Deletes() }

// Last gives the step whose success means that the whole change has succeeded.
func (c Change) Last() core.StepID { return c.Steps[len(c.Steps)-1].ID }

// Net gives one edit for each field that ends up different: its first value and its last.
func (c Change) Net() []Edit {
	var edits []Edit
	index := map[core.Address]int{}
	for _, step := range c.Steps {
		for _, edit := range step.Sets {
			if at, seen := index[edit.Field.Address()]; seen {
				edits[at].After = edit.After
				continue
			}
			index[edit.Field.Address()] = len(edits)
			edits = append(edits, edit)
		}
	}
	return slices.DeleteFunc(edits, func(e Edit) bool { return e.Before.Equal(e.After) })
}
