package engine

import (
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// MissingSecret is a value that a stored plan is to write and does not hold, or a part of one.
type MissingSecret struct {
	Object core.Ref   `json:"object,omitzero"`
	Field  core.Field `json:"field,omitzero"`
	// Env is the environment variable that it came from, if it did.
	Env string `json:"env,omitzero"`
	// Part says which secret within the value is meant. It is empty for a value that is secret as a whole.
	Part string `json:"part,omitzero"`
	// IsGenerated says that nobody is asked for it.
	IsGenerated bool `json:"is_generated,omitzero"`
}

// Name tells the secret from the others of its object.
func (m MissingSecret) Name() string {
	if m.Part == "" {
		return m.Field.String()
	}
	return fmt.Sprintf("%s (%s)", m.Field, m.Part)
}

func (m MissingSecret) String() string { return fmt.Sprintf("%s of %s", m.Name(), m.Object) }

// Key is the same for the secrets that come from one variable, and differs for all others.
func (m MissingSecret) Key() string {
	if m.Env != "" {
		return "$" + m.Env
	}
	return m.Object.Key() + " " + m.Name()
}

// Question asks for the secret.
func (m MissingSecret) Question() string {
	if m.Env != "" {
		return "Value of $" + m.Env + ", for " + m.String()
	}
	return "Secret for " + m.String()
}

// missingIn lists what a person has to supply for an edit. Secrets that it keeps are read from the cloud.
func missingIn(object core.Ref, edit plan.Edit) []MissingSecret {
	if edit.KeepsSecrets {
		return nil
	}
	return MissingIn(object, edit.Field, edit.After)
}

// MissingIn lists what a person has to supply for a value that was stored without its secrets.
func MissingIn(object core.Ref, field core.Field, value value.Value) (missing []MissingSecret) {
	if !value.IsSealed() {
		return nil
	}
	whole := MissingSecret{Object: object, Field: field, Env: value.Source().Env, IsGenerated: value.Source().Generated}
	outline := value.Outline()
	if outline.IsZero() {
		return []MissingSecret{whole}
	}
	for i := range outline.Gaps() {
		part := whole
		part.Env = ""
		part.Part = fmt.Sprintf("only masked part %d, after %q", i+1, outline.Before(i))
		missing = append(missing, part)
	}
	return missing
}

// MissingSecrets lists what must be supplied before the job can run.
func (j *Job) MissingSecrets() (missing []MissingSecret) {
	for _, change := range j.Plan.Changes {
		for _, step := range change.Steps {
			for _, edit := range step.Sets {
				missing = append(missing, missingIn(change.Object, edit)...)
			}
			if step.Guest != nil {
				step.Guest.EachText(func(field core.Field, value *value.Value) {
					missing = append(missing, MissingIn(change.Object, field, *value)...)
				})
			}
		}
	}
	return missing
}

// WithSecrets gives the job with each missing secret filled in by textOf. For one with an Env,
// that is the variable's text, even if the plan writes it encoded.
func (j *Job) WithSecrets(textOf func(MissingSecret) string) (*Job, error) {
	if len(j.MissingSecrets()) == 0 {
		return j, nil
	}
	filled := *j
	plan := *j.Plan
	filled.Plan = &plan
	plan.Changes = slices.Clone(plan.Changes)
	for c := range plan.Changes {
		change := &plan.Changes[c]
		change.Steps = slices.Clone(change.Steps)
		for s, step := range change.Steps {
			if step.Guest != nil {
				wait := *step.Guest
				change.Steps[s].Guest = &wait
				if err := supplyChecks(change.Object, &wait.Checks, textOf); err != nil {
					return nil, err
				}
			}
			edits := slices.Clone(change.Steps[s].Sets)
			change.Steps[s].Sets = edits
			for i, edit := range edits {
				var err error
				edits[i], err = supplied(change.Object, edit, textOf)
				if err != nil {
					return nil, err
				}
			}
		}
	}
	return &filled, nil
}

func supplied(object core.Ref, edit plan.Edit, textOf func(MissingSecret) string) (plan.Edit, error) {
	var secrets []string
	for _, missing := range missingIn(object, edit) {
		secrets = append(secrets, textOf(missing))
	}
	if secrets == nil {
		return edit, nil
	}
	edit, err := supply(edit, secrets)
	if err != nil {
		return edit, fmt.Errorf("%s: %w", object, err)
	}
	return edit, nil
}

func supplyChecks(object core.Ref, checks *plan.Checks, textOf func(MissingSecret) string) (err error) {
	checks.EachText(func(field core.Field, value *value.Value) {
		var secrets []string
		for _, missing := range MissingIn(object, field, *value) {
			secrets = append(secrets, textOf(missing))
		}
		if secrets != nil && err == nil {
			*value, err = Unseal(field, *value, secrets)
		}
	})
	if err != nil {
		return fmt.Errorf("%s: %w", object, err)
	}
	if checks.HTTP != 0 && !plan.IsHTTPPath(checks.Path.Reveal()) {
		return fmt.Errorf("%s: the path of its http check must start with / and have no blank", object)
	}
	if _, err := plan.GuestCommand(checks.Exec.Reveal()); err != nil && !checks.Exec.IsAbsent() {
		return fmt.Errorf("%s: the command of its exec check %w", object, err)
	}
	return nil
}

// TakeCheckSecrets gives a new plan's health checks the secrets that an earlier plan has for the same VMs.
func TakeCheckSecrets(p, from *plan.Plan) {
	known := map[core.ID]*plan.Checks{}
	for _, change := range from.Changes {
		for _, step := range change.Steps {
			if step.Guest != nil && step.Guest.HasSecrets() {
				known[change.Object.ID] = &step.Guest.Checks
			}
		}
	}
	for _, change := range p.Changes {
		for _, checks := range change.AllChecks() {
			if earlier := known[change.Object.ID]; earlier != nil && checks.HasSecrets() {
				*checks = *earlier
			}
		}
	}
}

// keepSecrets completes the step's edits that leave the secrets within a value as the object has them.
func (a *attempt) keepSecrets(object core.Object) (err error) {
	for i, edit := range a.step.Sets {
		if edit.KeepsSecrets && edit.After.IsSealed() {
			a.step.Sets[i], err = keepSecretsOf(edit, object.Value(edit.Field))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// WithOnly gives the job with these secrets in place of all that it has. Generated ones are left to be supplied.
func (j *Job) WithOnly(secrets Secrets) *Job {
	sealed := *j
	sealed.Plan = j.Plan.WithoutSecrets()
	secrets.PutInto(sealed.Plan)
	return &sealed
}
