package browse

import (
	"cmp"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// RolloutForm is the form for a plan's rollout, filled in with the one that it has.
func RolloutForm(current *plan.Rollout) *Form {
	f := &Form{
		Heading: "Rollout",
		Subject: "the plan",
		Advice:  "With every field empty there is none: restarts go one at a time, and all else side by side.",
	}
	f.check = func() bool { return f.Rollout().Given }
	values := spec.RolloutValues(*cmp.Or(current, &plan.Rollout{}))
	for _, field := range spec.RolloutFields {
		f.Entries = append(f.Entries, &Entry{
			Field: field.Address(),
			Now:   field.Doc,
			Text:  values[core.Key(field.Name)],
		})
	}
	return f
}

// Rollout reads a RolloutForm. It is not Given if the form has a problem, and nil if the form is empty.
func (f *Form) Rollout() core.Wish[*plan.Rollout] {
	values := value.Record{}
	for i, e := range f.Entries {
		e.Problem = ""
		typed, given := e.value()
		if !given {
			continue
		}
		value, fault := spec.RolloutFields[i].Type.(kind.Scalar).Parse(kind.Typed(typed))
		if fault != nil {
			e.Problem = SpecErrorText(fault.Of(e.Field.String()))
		}
		values[e.Field.Key] = value.Reveal()
	}
	if fault := spec.CheckRollout(spec.RolloutOf(values)); fault != nil && !f.HasProblem() {
		f.Entries[len(f.Entries)-1].Problem = SpecErrorText(fault)
	}
	switch {
	case f.HasProblem():
		return core.Wish[*plan.Rollout]{}
	case len(values) == 0:
		return core.Want[*plan.Rollout](nil, core.Origin{})
	}
	return core.Want(new(spec.RolloutOf(values)), core.Origin{})
}
