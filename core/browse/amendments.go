package browse

import (
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/spec"
)

// Amendments are what a person adds to a spec from its preview. The zero Amendments add nothing.
type Amendments struct {
	Consents    map[core.Code][]core.Ref
	SkipBlocked bool
	// Rollout, once it is Given, takes the place of the spec's own. Its Value is nil for none.
	Rollout core.Wish[*core.Rollout]
}

// Consenting gives the amendments with one more consent.
func (a Amendments) Consenting(code core.Code, vms ...core.Ref) Amendments {
	consents := map[core.Code][]core.Ref{}
	maps.Copy(consents, a.Consents)
	consents[code] = slices.Concat(consents[code], vms)
	a.Consents = consents
	return a
}

// Amend gives the intents as amended.
func (a Amendments) Amend(intents core.Intents) core.Intents {
	for code, vms := range a.Consents {
		intents = intents.WithConsent(code, vms...)
	}
	if intents.SkipBlocked = a.SkipBlocked; a.Rollout.Given {
		intents.Rollouts = nil
	}
	if a.Rollout.Value != nil {
		intents.Rollouts = []core.Wish[core.Rollout]{core.Want(*a.Rollout.Value, core.Origin{})}
	}
	return intents
}

// ForUndo gives the amendments as an undo takes them: a consent is for all its VMs, and the pace is its run's.
func (a Amendments) ForUndo() engine.Consent {
	return engine.Consent{Stopping: a.Consents[core.CodeNeedsStop] != nil, Starting: a.Consents[core.CodeNeedsStart] != nil, Skipping: a.SkipBlocked}
}

// CanSkip reports whether a plan is blocked by nothing but objects that it could go without.
func CanSkip(plan *core.Plan) bool {
	return plan.Blocked() && !slices.ContainsFunc(plan.Findings, func(f core.Finding) bool { return f.Severity == core.Blocker && f.Object.Kind == "" })
}

// CanPace reports whether a rollout would make a difference to a plan.
func CanPace(plan *core.Plan) bool {
	vms := 0
	for _, change := range plan.Changes {
		if change.Object.Kind == core.KindVM {
			vms++
		}
	}
	return vms > 1 && plan.Undoes == ""
}

// RolloutForm is the form for a plan's rollout, filled in with the one that it has.
func RolloutForm(current *core.Rollout) *Form {
	var draft spec.Draft
	f := &Form{
		Heading: "Rollout", Rows: []*Row{{Ref: spec.RolloutRef}},
		Advice: "With every field empty there is none: restarts go one at a time, and all else side by side.",
	}
	for key, means := range map[core.Key]string{
		spec.KeyCanary: "VMs that go first; any failure of theirs ends it", spec.KeyBatch: "VMs that go at once, restarts too",
		spec.KeyPause: "between batches, as in 30s", spec.KeyMaxFailures: "it goes on through so many",
	} {
		f.Entries = append(f.Entries, &Entry{Field: fieldOf(key), Now: means})
	}
	slices.SortFunc(f.Entries, func(a, b *Entry) int {
		return slices.Index(spec.RolloutKeys, a.Field.Key) - slices.Index(spec.RolloutKeys, b.Field.Key)
	})
	draft.PutRollout(current)
	f.Fill(&draft)
	return f
}

// Rollout reads a RolloutForm. It is not Given if the form has a problem.
func (f *Form) Rollout() core.Wish[*core.Rollout] {
	var draft spec.Draft
	if _, ok := f.Stage(&draft); !ok {
		return core.Wish[*core.Rollout]{}
	}
	intents, _ := draft.Intents(nil)
	if len(intents.Rollouts) == 0 {
		return core.Want[*core.Rollout](nil, core.Origin{})
	}
	return core.Want(&intents.Rollouts[0].Value, core.Origin{})
}
