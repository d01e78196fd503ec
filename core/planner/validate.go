package planner

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"oneplan/core"
)

var planID = regexp.MustCompile(`^[\w-]{1,64}$`)

// Validate holds a plan from outside to what the planner could have made, so that a preview drawn
// from its steps tells all that they would do.
func Validate(plan *core.Plan) error {
	if !planID.MatchString(string(plan.ID)) || plan.Cloud == "" || plan.Undoes != "" {
		return errors.New("it has no proper id or no cloud, or claims to undo a run")
	}
	v := validator{zone: plan.Zone, objects: map[string]bool{}, changeOf: map[core.StepID]core.Ref{}}
	for _, change := range plan.Changes {
		if err := v.change(change); err != nil {
			return fmt.Errorf("%.200s: %w", change.Object, err)
		}
	}
	return checkPace(plan)
}

// checkPace requires sound rollouts, and that each fleet's changes stand after those of the fleets that it follows.
func checkPace(plan *core.Plan) error {
	isUnsound := func(r *core.Rollout) bool { return r != nil && min(r.Canary, r.Batch, r.MaxFailures, int(r.Pause)) < 0 }
	after, last := map[string][]string{}, map[string]int{}
	for _, fleet := range plan.Fleets {
		if _, twice := after[fleet.Name]; twice || fleet.Name == "" || isUnsound(fleet.Rollout) {
			return errors.New("a fleet has no name of its own, or a negative rollout")
		}
		after[fleet.Name] = fleet.After
	}
	for i, change := range plan.Changes {
		for _, name := range change.Fleets {
			last[name] = i + 1
		}
	}
	for i, change := range plan.Changes {
		for _, name := range change.Fleets {
			if firsts, known := after[name]; !known || slices.ContainsFunc(firsts, func(first string) bool { return last[first] > i }) {
				return fmt.Errorf("%.200s: its fleet is unknown, or stands before one that it follows", change.Object)
			}
		}
	}
	if isUnsound(plan.Rollout) {
		return errors.New("its rollout is negative")
	}
	return nil
}

type validator struct {
	zone    core.ID
	objects map[string]bool
	// changeOf gives the object of each step of the changes so far.
	changeOf map[core.StepID]core.Ref
	lastStep core.StepID
}

func (v *validator) change(change core.Change) error {
	object := change.Object
	switch {
	case !slices.Contains(core.PlannedKinds, object.Kind) || len(change.Steps) == 0,
		object.ZoneName == "" && object.Zone != v.zone, object.ZoneName != "" && !slices.Contains(onQuotas, object.Kind):
		return errors.New("it is of an unknown kind or another zone, or has no steps")
	case v.objects[object.Key()]:
		return errors.New("it is changed twice")
	case (object.ID < 0) != (object.CreatedBy != 0 || object.Kind.IsDefaultQuotas()), object.ID < core.NoID, !v.followsItsOwner(change):
		return errors.New("its id is wrong")
	}
	if err := checkLife(change); err != nil {
		return err
	}
	v.objects[object.Key()] = true
	set := map[string]bool{}
	for i, step := range change.Steps {
		err := cmp.Or(v.order(change, i), checkShape(object.Kind, step))
		for _, edit := range step.Sets {
			// The preview shows a field once, so a value in between would pass unseen.
			name := edit.Field.String()
			if set[name] && !edit.Field.Is(core.KeyState) {
				err = fmt.Errorf("it sets %.200s a second time", name)
			}
			set[name] = true
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", step.ID, err)
		}
	}
	for _, step := range change.Steps {
		v.changeOf[step.ID] = object
	}
	return checkRoute(change.Steps)
}

// followsItsOwner requires that the quotas of a new user or group come after her creation.
func (v *validator) followsItsOwner(change core.Change) bool {
	object := change.Object
	owner := core.Ref{Zone: v.zone, Kind: core.AccountKinds[object.Kind], ID: core.NoID, Name: object.Name, CreatedBy: object.CreatedBy}
	return object.CreatedBy == 0 || change.Creates() || slices.ContainsFunc(change.Steps[0].After, func(id core.StepID) bool { return v.changeOf[id] == owner })
}

// checkLife requires that a creation makes what its title says, and that a deletion comes last, with its checks.
func checkLife(change core.Change) error {
	object, first := change.Object, change.Steps[0]
	lacks := func(key core.Key) bool { return first.Edit(key).After.IsAbsent() }
	isNewVM, deletion := change.Creates() && object.Kind == core.KindVM, slices.IndexFunc(change.Steps, core.Step.Deletes)
	switch {
	case change.Creates() && (first.Edit(core.KeyName).After.Reveal() != object.Name || slices.ContainsFunc(createdWith[object.Kind], lacks)),
		isNewVM != (object.Owner != ""), isNewVM && change.Detail != core.DetailOf(object.Owner):
		return errors.New("it is not created as it is shown")
	case deletion < 0:
		return nil
	case change.Creates() || !change.Deletes(),
		object.Kind != core.KindVM && (deletion == 0 || change.Steps[deletion-1].Op != core.OpCheckEmpty),
		object.Kind == core.KindVM && (deletion > 0 || slices.ContainsFunc(core.LostWithVM, func(key core.Key) bool {
			return !slices.ContainsFunc(first.Expects, func(c core.Condition) bool { return c.Field.Is(key) && !c.Value.IsSecret() })
		})):
		return errors.New("it is deleted without the checks for that")
	}
	return nil
}

func (v *validator) order(change core.Change, i int) error {
	step, follows := change.Steps[i], change.Steps[0].After
	if step.ID <= v.lastStep || step.Timeout <= 0 || (step.Op == core.OpCreate) != (i == 0 && change.Creates()) || i > 0 && len(step.After) > 0 {
		return errors.New("it is out of order, or has no timeout")
	}
	v.lastStep = step.ID
	for _, id := range step.After {
		if _, earlier := v.changeOf[id]; !earlier {
			return fmt.Errorf("it follows step %d, which is in no earlier change", id)
		}
	}
	var err error
	step.Resolved(func(ref core.Ref) core.Ref {
		if ref.CreatedBy == 0 && ref.ID < 0 || ref.CreatedBy != 0 && !slices.ContainsFunc(follows, func(id core.StepID) bool { return v.changeOf[id] == ref }) {
			err = fmt.Errorf("it does not follow the creation of %.200s", ref)
		}
		return ref
	})
	return err
}
