package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/planner"
	"oneplan/internal/panics"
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
	text.WriteString("the cloud has changed since the plan was made, so nothing was written:")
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
	if !step.Op.Writes() {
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
		if edit.Field.Is(core.KeyPassword) && !acceptsPassword(object, expected) {
			details = append(details, "password: the server has another one")
			continue
		}
		if expected.Admits(found) {
			continue
		}
		if edit.Before.IsWhollySecret() || edit.After.IsSecret() && !found.IsSecret() {
			found = found.Concealed()
		}
		details = append(details, fmt.Sprintf("%s: expected %s, found %s", edit.Field, edit.Field.Unit().Show(expected), edit.Field.Unit().Show(found)))
	}
	return strings.Join(details, "; ")
}

func valueBefore(edit core.Edit) core.Value { return edit.Before }
func valueAfter(edit core.Edit) core.Value  { return edit.After }

const alreadyExists = "expected none of this name, found one"

// drifts checks, for each change, all that it relies on and the plan does not itself bring about.
// A change that follows one that has drifted has drifted too.
func (e *Engine) drifts(ctx context.Context, cloud Cloud, plan *core.Plan) ([]Drift, error) {
	changes := plan.Changes
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	objects, err := readAll(ctx, cloud, plan)
	if err != nil {
		return nil, err
	}
	secret, err := e.store.SecretFields(ctx, site.Cloud, site.Zone)
	if err != nil {
		return nil, err
	}
	snapshot, details := core.NewSnapshot(site), map[core.Ref]string{}
	var intact []core.Change
	for i, change := range changes {
		details[change.Object] = driftOf(change, masked(objects[i], change.Object, &site, secret))
		if details[change.Object] == "" {
			intact = append(intact, change)
		}
		if vm, isVM := objects[i].(*core.VM); isVM {
			snapshot.VMs.Put(vm)
		}
	}
	unfit, _, err := observing(ctx, cloud, snapshot, func(s *core.Snapshot) (map[core.Ref]string, core.Needs) { return planner.Recheck(intact, s) })
	maps.Copy(details, unfit)
	return withFollowers(changes, details), err
}

// withFollowers lists the changes that have a detail, and those that follow one of them.
func withFollowers(changes []core.Change, details map[core.Ref]string) (all []Drift) {
	drifted := map[core.StepID]core.Ref{}
	for _, change := range changes {
		detail := details[change.Object]
		for _, id := range change.Steps[0].After {
			if earlier, gone := drifted[id]; gone && detail == "" {
				detail = fmt.Sprintf("it follows %s", earlier)
			}
		}
		if detail == "" {
			continue
		}
		all = append(all, Drift{change.Object, detail})
		for _, step := range change.Steps {
			drifted[step.ID] = change.Object
		}
	}
	return all
}

// readAll gives each change's object, or nil where there is none.
func readAll(ctx context.Context, cloud Cloud, plan *core.Plan) ([]core.Object, error) {
	objects := make([]core.Object, len(plan.Changes))
	group, ctx := panics.NewGroup(ctx, vmsPerRound)
	reader, began := newReader(cloud, plan.ID), time.Now()
	for i, change := range plan.Changes {
		group.Go(func() (err error) {
			objects[i], err = reader.readOrNil(ctx, change, began)
			return err
		})
	}
	return objects, group.Wait()
}

func (r *reader) readOrNil(ctx context.Context, change core.Change, since time.Time) (core.Object, error) {
	if change.Object.ID == core.NoID && change.Object.CreatedBy != 0 && !change.Creates() {
		return nil, nil
	}
	object, err := r.read(ctx, change.Object, queryFor(change, since))
	switch {
	case errors.Is(err, core.ErrAbsent):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", change.Object, err)
	}
	return object, nil
}

// driftOf describes what has moved among the values that a change finds, as opposed to makes.
func driftOf(change core.Change, object core.Object) string {
	switch {
	case change.Creates() && object != nil:
		return alreadyExists
	case change.Object.CreatedBy != 0:
		return ""
	case !exists(object):
		return "it no longer exists"
	case object.Identity().Name != change.Object.Name:
		return fmt.Sprintf("name: expected %q, found %q", change.Object.Name, object.Identity().Name)
	}
	// A busy object's state is checked once it has settled, just before its step.
	seen := map[string]bool{stateField.String(): object.Status().Phase == core.Busy}
	var first []core.Edit
	for _, step := range change.Steps {
		if step.When != core.OnSuccess || step.Op == core.OpWait {
			seen[stateField.String()] = true
		}
		for _, edit := range preconditions(step) {
			ofNewObject := slices.ContainsFunc(edit.Field.Of, func(ref core.Ref) bool { return ref.ID == core.NoID })
			if name := edit.Field.String(); !seen[name] && !ofNewObject {
				seen[name], first = true, append(first, edit)
			}
		}
	}
	return mismatch(object, first, valueBefore)
}

// exists is false for a VM that has been terminated, which the server still shows.
func exists(object core.Object) bool {
	return object != nil && !object.Value(stateField).Equal(core.Done.Value())
}

var stateField = core.Field{Key: core.KeyState}
