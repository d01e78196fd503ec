package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

// validator follows the changes of a plan from outside, in their order.
type validator struct {
	zone    core.ID
	objects map[string]bool
	// changeOf gives the object of each step of the changes so far.
	changeOf map[core.StepID]core.Ref
	lastStep core.StepID
}

func (v *validator) change(change plan.Change) error {
	object := change.Object
	def := kinds.Of(object.Kind)
	switch {
	case def == nil || len(change.Steps) == 0, object.ZoneName == "" && object.Zone != v.zone,
		object.ZoneName != "" && !def.Zoned:
		return errors.New("it is of an unknown kind or another zone, or has no steps")
	case v.objects[object.Key()]:
		return errors.New("it is changed twice")
	case (object.ID < 0) != (object.CreatedBy != 0 || object.Kind.IsSingle()), object.ID < core.NoID,
		!v.followsItsOwner(def, change):
		return errors.New("its id is wrong")
	}
	if err := checkLife(def, change); err != nil {
		return err
	}
	v.objects[object.Key()] = true
	set := map[core.Address]bool{}
	for i, step := range change.Steps {
		if err := cmp.Or(v.order(change, i), def.ValidateStep(step), setsEachOnce(step, set)); err != nil {
			return fmt.Errorf("step %d: %w", step.ID, err)
		}
	}
	for _, step := range change.Steps {
		v.changeOf[step.ID] = object
	}
	if def.Validate != nil {
		return def.Validate(change)
	}
	return nil
}

// setsEachOnce requires that no field is among those that have been set. The preview shows a field once,
// so a value in between would pass unseen.
func setsEachOnce(step plan.Step, set map[core.Address]bool) error {
	for _, edit := range step.Sets {
		isPartOfRoute := edit.Field.Is(core.KeyState) && (step.IsMove() || step.Op == plan.OpCreate)
		if set[edit.Field.Address()] && !isPartOfRoute {
			return fmt.Errorf("it sets %.200s a second time", edit.Field)
		}
		set[edit.Field.Address()] = true
	}
	return nil
}

// followsItsOwner requires that what comes with a new object, as its quotas do, follows that object's creation.
func (v *validator) followsItsOwner(def *kind.Def, change plan.Change) bool {
	object := change.Object
	owner := core.Ref{Zone: v.zone, Kind: def.BelongsTo, ID: core.NoID, Name: object.Name, CreatedBy: object.CreatedBy}
	if main := object.Kind.Main(); main != object.Kind {
		owner.Kind = main
		owner.Owner = object.Owner
	}
	return object.CreatedBy == 0 || change.Creates() ||
		slices.ContainsFunc(change.Steps[0].After, func(id core.StepID) bool { return v.changeOf[id] == owner })
}

// checkLife requires that a creation makes what its title says, and that a deletion comes last, after its check.
func checkLife(def *kind.Def, change plan.Change) error {
	object := change.Object
	hasOwner := change.Creates() && object.Kind.NamesRepeat()
	isAsShown := hasOwner == (object.Owner != "") && (!hasOwner || change.Owner == object.Owner)
	if change.Creates() {
		first := change.Steps[0]
		isAsShown = isAsShown && first.Edit(core.KeyName).After.Reveal() == object.Name &&
			def.ValidateCreation(first) == nil
	}
	if !isAsShown {
		return errors.New("it is not created as it is shown")
	}
	deletion := slices.IndexFunc(change.Steps, plan.Step.Deletes)
	if deletion < 0 {
		return nil
	}
	isChecked := def.Field(kind.Contents.Address()) == nil ||
		deletion > 0 && change.Steps[deletion-1].Op == plan.OpCheckEmpty
	if def.Deletion == nil || change.Creates() || !change.Deletes() || !isChecked {
		return errors.New("it is deleted without the checks for that")
	}
	return nil
}

func (v *validator) order(change plan.Change, i int) error {
	step := change.Steps[i]
	if step.ID <= v.lastStep || step.Timeout <= 0 || (step.Op == plan.OpCreate) != (i == 0 && change.Creates()) ||
		i > 0 && len(step.After) > 0 {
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
		isFollowed := slices.ContainsFunc(change.Steps[0].After, func(id core.StepID) bool {
			return v.changeOf[id] == ref
		})
		if ref.CreatedBy == 0 && ref.ID < 0 || ref.CreatedBy != 0 && !isFollowed {
			err = fmt.Errorf("it does not follow the creation of %.200s", ref)
		}
		return ref
	})
	return err
}
