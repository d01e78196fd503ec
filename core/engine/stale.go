package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/planner"
	"oneplan/core/value"
)

// Drift is something that a plan relies on and that has moved since.
type Drift struct {
	Object core.Ref     `json:"object,omitzero"`
	Detail core.Message `json:"detail,omitzero"`
}

// StaleError refuses a plan before its first write.
type StaleError struct {
	Drifts []Drift `json:"drifts"`
}

func (e *StaleError) Error() string {
	var text strings.Builder
	text.WriteString("the cloud has changed since the plan was made, so nothing was written:")
	for _, drift := range e.Drifts {
		fmt.Fprintf(&text, "\n  %s: %s", drift.Object, drift.Detail)
	}
	return text.String()
}

// preconditions lists, as edits' Before values, what a step relies on and what it overwrites.
func preconditions(step plan.Step) []plan.Edit {
	var all []plan.Edit
	for _, condition := range step.Expects {
		all = append(all, plan.Edit{Field: condition.Field, Before: condition.Value})
	}
	if !step.Op.Writes() {
		// It may have got there already.
		return all
	}
	return append(all, step.Sets...)
}

// mismatch describes each field that does not hold the value which pick takes from its edit.
func mismatch(of core.Kind, object core.Object, edits []plan.Edit, pick func(plan.Edit) value.Value) core.Message {
	var details []core.Message
	def := kinds.Of(of)
	// Of a part that is missing, or is there and should not be, no more is said than that.
	var wrongParts []core.Field
	for _, edit := range edits {
		expected := pick(edit)
		found := object.Value(edit.Field)
		switch {
		case edit.Field.Is(core.KeyPassword) && !acceptsPassword(object, expected):
			details = append(details, msgOtherPassword.With())
		case expected.Admits(found), edit.Field.IsIn(wrongParts...), expected.IsAbsent() && hasServerDefault(of, edit):
		case expected == value.Member && found.IsAbsent():
			details = append(details, msgIsMissing.With(edit.Field))
			wrongParts = append(wrongParts, edit.Field)
		case found == value.Member && expected.IsAbsent():
			details = append(details, msgIsThere.With(edit.Field))
			wrongParts = append(wrongParts, edit.Field)
		default:
			details = append(details, msgOtherValue.With(edit.Field, def.Show(edit.Field, expected),
				def.Show(edit.Field, edit.MaskFound(found))))
		}
	}
	return core.Clauses(details...)
}

// hasServerDefault reports whether an edit replaces whatever the server has given a new object.
func hasServerDefault(of core.Kind, edit plan.Edit) bool {
	line := kinds.Of(of).Field(edit.Field)
	return line != nil && line.HasServerDefault && edit.Before.IsAbsent()
}

func valueBefore(edit plan.Edit) value.Value { return edit.Before }

func valueAfter(edit plan.Edit) value.Value { return edit.After }

// drifts checks, for each change, all that it relies on and the plan does not itself bring about.
// A change that follows one that has drifted has drifted too.
func (e *Engine) drifts(ctx context.Context, cloud Cloud, p *plan.Plan) ([]Drift, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := core.NewSnapshot(site)
	written := func() (core.SecretFields, error) { return e.journal.SecretFields(ctx, site.Cloud, site.Zone) }
	if err := snapshot.TrackSecrets(written); err != nil {
		return nil, err
	}
	objects, err := ReadAll(ctx, cloud, p)
	if err != nil {
		return nil, err
	}
	if snapshot, err = snapshot.WithNewSecrets(); err != nil {
		return nil, err
	}
	details := map[core.Ref]core.Message{}
	var intact []plan.Change
	for i, change := range p.Changes {
		details[change.Object] = driftOf(change, masked(objects[i], change.Object, &site, snapshot.WrittenSecrets))
		if details[change.Object].IsZero() {
			intact = append(intact, change)
		}
		if objects[i] != nil && kinds.Of(change.Object.Kind).Numerous {
			snapshot.Filling(change.Object.Kind).Put(objects[i])
		}
	}
	recheck := func(s *core.Snapshot) (map[core.Ref]core.Message, core.Needs) { return planner.Recheck(intact, s) }
	unfit, _, err := Observe(ctx, cloud, snapshot, recheck)
	maps.Copy(details, unfit)
	return withFollowers(p.Changes, details), err
}

// withFollowers lists the changes that have a detail, and those that follow one of them.
func withFollowers(changes []plan.Change, details map[core.Ref]core.Message) (all []Drift) {
	drifted := map[core.StepID]core.Ref{}
	for _, change := range changes {
		detail := details[change.Object]
		for _, id := range change.Steps[0].After {
			if earlier, gone := drifted[id]; gone && detail.IsZero() {
				detail = msgFollows.With(earlier)
			}
		}
		if detail.IsZero() {
			continue
		}
		all = append(all, Drift{change.Object, detail})
		for _, step := range change.Steps {
			drifted[step.ID] = change.Object
		}
	}
	return all
}

// driftOf describes what has moved among the values that a change finds, as opposed to makes.
func driftOf(change plan.Change, object core.Object) core.Message {
	switch {
	case change.Creates() && object != nil && object.Identity().Name != change.Object.Name:
		// It was found by the run's mark.
		return msgRenamed.With(change.Object.Name, object.Identity().Name)
	case change.Creates() && object != nil:
		return msgNameTaken.With()
	case change.Object.CreatedBy != 0:
		return core.Message{}
	case !core.Exists(object):
		return msgGone.With()
	case object.Identity().Name != change.Object.Name:
		return msgRenamed.With(change.Object.Name, object.Identity().Name)
	}
	// A busy object's state is checked once it has settled, just before its step.
	state := core.StateField.Address()
	seen := map[core.Address]bool{state: object.Status().Phase == core.Busy}
	var first []plan.Edit
	var newParts []core.Field
	for _, step := range change.Steps {
		if step.When != plan.OnSuccess || step.Op == plan.OpWait {
			seen[state] = true
		}
		for _, edit := range preconditions(step) {
			isOfNewObject := slices.Contains(edit.Field.IDs(), core.NoID) || edit.Field.IsIn(newParts...)
			if address := edit.Field.Address(); !seen[address] && !isOfNewObject {
				seen[address] = true
				first = append(first, edit)
			}
			if key, _ := core.ParseSectionKey(edit.Field.Key); edit.Field.Section == core.SectionOther {
				// The tag of a name stands for its sections, so the change itself brings about what it holds later.
				seen[core.Field{Section: core.SectionTags, Key: core.Key(key.Name)}.Address()] = true
			}
		}
		newParts = append(newParts, step.NewParts()...)
	}
	return mismatch(change.Object.Kind, object, first, valueBefore)
}

var (
	msgOtherPassword = core.DefineMessage("engine.other-password",
		"password: the server has another one")
	msgOtherValue = core.DefineMessage("engine.other-value", "%s: expected %s, found %s")
	msgIsMissing  = core.DefineMessage("engine.is-missing", "%s is missing")
	msgIsThere    = core.DefineMessage("engine.is-there", "%s is there")
	msgFollows    = core.DefineMessage("engine.follows", "it follows %s")
	msgNameTaken  = core.DefineMessage("engine.name-taken",
		"an object has this name by now, and this run did not make it")
	msgGone    = core.DefineMessage("engine.gone", "it no longer exists")
	msgRenamed = core.DefineMessage("engine.renamed", "name: expected %q, found %q")
)
