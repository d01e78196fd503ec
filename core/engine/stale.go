package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"oneplan/core"
)

// Drift is something that a plan relies on and that has moved since.
type Drift struct {
	Object core.Ref
	Detail string
}

// StaleError refuses a plan before its first write.
type StaleError struct{ Drifts []Drift }

func (e *StaleError) Error() string {
	var text strings.Builder
	text.WriteString("the cloud has changed since the plan was made, so nothing was written. Plan again.")
	for _, drift := range e.Drifts {
		fmt.Fprintf(&text, "\n  %s: %s", drift.Object, drift.Detail)
	}
	return text.String()
}

// preconditions lists, as edits' Before values, what a step relies on and what it overwrites.
func preconditions(step core.Step) []core.Edit {
	var all []core.Edit
	for _, condition := range step.Expects {
		all = append(all, core.Edit{Field: condition.Field, Before: condition.Value})
	}
	if step.Op == core.OpWait {
		// It may have got there already.
		return all
	}
	return append(all, step.Sets...)
}

// mismatch describes each field that does not hold the value which pick takes from its edit.
func mismatch(object core.Object, edits []core.Edit, pick func(core.Edit) core.Value) string {
	var details []string
	for _, edit := range edits {
		expected, found := pick(edit), object.Value(edit.Field)
		if expected.Admits(found) {
			continue
		}
		if edit.Before.IsSecret() || edit.After.IsSecret() {
			found = found.Concealed()
		}
		details = append(details, fmt.Sprintf("%s: expected %s, found %s", edit.Field, edit.Unit.Show(expected), edit.Unit.Show(found)))
	}
	return strings.Join(details, "; ")
}

func valueBefore(edit core.Edit) core.Value { return edit.Before }
func valueAfter(edit core.Edit) core.Value  { return edit.After }

const alreadyExists = "expected none of this name, found one"

// preflight checks all that the plan relies on and does not itself bring about.
func preflight(ctx context.Context, cloud Cloud, plan *core.Plan) error {
	drifts := make([]Drift, len(plan.Changes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(DefaultParallelism)
	for i, change := range plan.Changes {
		group.Go(func() (err error) {
			drifts[i].Object = change.Object
			drifts[i].Detail, err = driftOf(ctx, cloud, change)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if drifts = slices.DeleteFunc(drifts, func(d Drift) bool { return d.Detail == "" }); len(drifts) > 0 {
		return &StaleError{drifts}
	}
	return nil
}

func driftOf(ctx context.Context, cloud Cloud, change core.Change) (string, error) {
	object, err := cloud.Read(ctx, change.Object)
	switch absent := errors.Is(err, core.ErrAbsent); {
	case absent && change.Creates():
		return "", nil
	case absent:
		return "it no longer exists", nil
	case err != nil:
		return "", err
	case change.Creates():
		return alreadyExists, nil
	}
	// A busy object's state is checked once it has settled, just before its step.
	settled := map[string]bool{string(core.KeyState): object.Status().Phase == core.Busy}
	var first []core.Edit
	for _, step := range change.Steps {
		for _, edit := range preconditions(step) {
			ofNewObject := slices.ContainsFunc(edit.Field.Of, func(ref core.Ref) bool { return ref.CreatedBy != 0 })
			if name := edit.Field.String(); !settled[name] && !ofNewObject {
				settled[name], first = true, append(first, edit)
			}
		}
		if step.Op == core.OpWait {
			settled[string(core.KeyState)] = true
		}
	}
	return mismatch(object, first, valueBefore), nil
}
