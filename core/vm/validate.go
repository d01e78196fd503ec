package vm

import (
	"errors"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
)

// validate holds a change from a file to what the planner could have made for a VM.
func validate(change core.Change) error {
	for _, step := range change.Steps {
		if err := checkStep(step); err != nil {
			return fmt.Errorf("step %d: %w", step.ID, err)
		}
	}
	if change.Deletes() && !hasDeletionChecks(change) {
		return errors.New("it is deleted without the checks for that")
	}
	return checkRoute(change.Steps)
}

// hasDeletionChecks requires that a deletion is all that the change does, and relies on all that it shows as lost.
func hasDeletionChecks(change core.Change) bool {
	first := change.Steps[0]
	for _, key := range model.LostWithVM {
		if !slices.ContainsFunc(first.Expects, func(c core.Condition) bool {
			return c.Field.Is(key) && !c.Value.IsSecret()
		}) {
			return false
		}
	}
	return first.Deletes()
}

func isUnknownCondition(c core.Condition) bool {
	return !slices.ContainsFunc(append([]core.Key{core.KeyState, core.KeyLock}, model.LostWithVM...), c.Field.Is)
}

func checkStep(step core.Step) error {
	switch {
	case slices.ContainsFunc(step.Expects, isUnknownCondition):
		return errors.New("it expects what no step does")
	case step.IsAboutGuest() || step.Guest != nil:
		return checkGuestStep(step)
	case step.Await != awaitFor(step), !step.IsMove() && step.When != core.OnSuccess:
		return errors.New("it runs or waits in a way that such a step does not")
	}
	for _, edit := range step.Sets {
		isWrongForNew := edit.Field.Section == core.SectionTags && !isTagOfNewVM(edit.Field.Key) ||
			edit.Field.Is(core.KeyState) && edit.After != core.Hold.Value()
		if step.Op == core.OpCreate && isWrongForNew {
			return fmt.Errorf("%.50q cannot set %.200s so", step.Op, edit.Field)
		}
	}
	return nil
}

func awaitFor(step core.Step) core.Await {
	switch _, to, _ := step.Transition(); {
	case to == core.Pending:
		return core.AwaitLeft
	case step.Op == core.OpUpdateTags, step.Op == core.OpHandOver:
		return core.AwaitStored
	}
	return core.AwaitSettled
}

// checkGuestStep is for the steps that tell when a guest is up.
func checkGuestStep(step core.Step) error {
	isSound := step.When == core.OnSuccess && step.Await == core.AwaitSettled && step.Guest == nil
	if step.Op == core.OpWaitForGuest {
		isSound = step.When == core.AfterStep && step.Await == core.AwaitGuest && step.Guest != nil &&
			step.Guest.Delay >= 0
	}
	if !isSound {
		return fmt.Errorf("%.50q is not as such a step is", step.Op)
	}
	return nil
}
