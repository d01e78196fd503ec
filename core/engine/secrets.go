package engine

import (
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/planner"
)

// MissingSecret is a value that a stored plan is to write and does not hold.
type MissingSecret struct {
	Object core.Ref
	Field  core.Field
	// Env is the environment variable that it came from, if it did.
	Env string
}

func (m MissingSecret) String() string { return fmt.Sprintf("%s of %s", m.Field, m.Object) }

// Key is the same for the secrets that come from one variable, and differs for all others.
func (m MissingSecret) Key() string {
	if m.Env != "" {
		return "$" + m.Env
	}
	return m.Object.Key() + " " + m.Field.String()
}

// Question asks for the secret.
func (m MissingSecret) Question() string {
	if m.Env != "" {
		return "Value of $" + m.Env + ", for " + m.String()
	}
	return "Secret for " + m.String()
}

// MissingSecrets lists what must be supplied before the proposal can run.
func (p *Proposal) MissingSecrets() (missing []MissingSecret) {
	for _, change := range p.Plan.Changes {
		for _, step := range change.Steps {
			for _, edit := range step.Sets {
				if edit.After.IsSealed() {
					missing = append(missing, MissingSecret{change.Object, edit.Field, edit.After.Source().Env})
				}
			}
		}
	}
	return missing
}

// WithSecrets gives the proposal with each missing secret filled in by textOf. For one with an Env,
// that is the variable's text, even if the plan writes it encoded.
func (p *Proposal) WithSecrets(textOf func(MissingSecret) (string, error)) (*Proposal, error) {
	filled, plan := *p, *p.Plan
	filled.Plan, plan.Changes = &plan, slices.Clone(plan.Changes)
	for c := range plan.Changes {
		change := &plan.Changes[c]
		change.Steps = slices.Clone(change.Steps)
		for s := range change.Steps {
			edits := slices.Clone(change.Steps[s].Sets)
			change.Steps[s].Sets = edits
			for i, edit := range edits {
				if !edit.After.IsSealed() {
					continue
				}
				text, err := textOf(MissingSecret{change.Object, edit.Field, edit.After.Source().Env})
				if err != nil {
					return nil, err
				}
				if edits[i], err = planner.Supply(edit, text); err != nil {
					return nil, fmt.Errorf("%s: %w", change.Object, err)
				}
			}
		}
	}
	return &filled, nil
}
