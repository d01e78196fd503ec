package vm

import (
	"errors"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// validate holds a change from a file to what the planner could have made for a VM.
func validate(change plan.Change) error {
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
func hasDeletionChecks(change plan.Change) bool {
	first := deletingStep(change)
	for _, key := range model.LostWithVM {
		if !slices.ContainsFunc(first.Expects, func(c plan.Condition) bool {
			return c.Field.Is(key) && !c.Value.IsSecret()
		}) {
			return false
		}
	}
	return first.Deletes()
}

func isUnknownCondition(c plan.Condition) bool {
	keys := []core.Key{
		core.KeyState, core.KeyLocked, model.KeyRecover, model.KeyHistory, model.KeyNextNIC, model.KeyNextDisk,
		model.KeyNextSnapshot,
	}
	if slices.Contains(model.DeviceSections, c.Field.Section) {
		return len(c.Field.Of) != 1
	}
	isOfSnapshot := c.Field.Section == model.SectionSnapshot || c.Field.Section == model.SectionDiskSnapshot
	return !isOfSnapshot && !slices.ContainsFunc(append(keys, model.LostWithVM...), c.Field.Is)
}

func checkStep(step plan.Step) error {
	switch {
	case slices.ContainsFunc(step.Expects, isUnknownCondition):
		return errors.New("it expects what no step does")
	case step.IsAboutGuest() || step.Guest != nil:
		return checkGuestStep(step)
	case step.Await != awaitFor(step), !step.IsMove() && step.When != plan.OnSuccess:
		return errors.New("it runs or waits in a way that such a step does not")
	case !isAsItsNameSays(step):
		return fmt.Errorf("%.50q is not as such a step is", step.Op)
	}
	for _, edit := range step.Sets {
		isWrongForNew := edit.Field.Section == core.SectionTags && !isTagOfNewVM(edit.Field.Key) ||
			edit.Field.Is(core.KeyState) && edit.After != model.Hold.Value()
		if step.Op == plan.OpCreate && isWrongForNew {
			return fmt.Errorf("%.50q cannot set %.200s so", step.Op, edit.Field)
		}
	}
	return nil
}

// isAsItsNameSays holds a step to what its name tells a reader, and to the consent that goes by that name.
func isAsItsNameSays(step plan.Step) bool {
	first := step.Sets[0]
	switch step.Op {
	case model.OpAttachNIC, model.OpAttachDisk, model.OpTakeSnapshot:
		return first.Field.IsPart() && first.Before.IsAbsent() && len(step.Sets) > 1
	case model.OpDetachNIC, model.OpDeleteDisk, model.OpDeleteSnapshot:
		return first.Field.IsPart() && first.After.IsAbsent()
	case model.OpDetachDisk:
		keepsData := func(edit plan.Edit) bool { return edit.Field.Key == model.KeyKeepsData && edit.Before.IsTrue() }
		return first.Field.IsPart() && first.After.IsAbsent() && slices.ContainsFunc(step.Sets, keepsData)
	case plan.OpAddMember, plan.OpRemoveMember:
		return len(step.Sets) == 1 && first.Field.Key != "" &&
			first.After.IsAbsent() == (step.Op == plan.OpRemoveMember)
	case model.OpUpdateBackups, model.OpKeepFewerBackups:
		return step.Op == backupOpFor(step.Sets) && !slices.ContainsFunc(step.Sets, isNoBackupSetting)
	case model.OpUpdateTags:
		return !slices.ContainsFunc(step.Sets, isBackupSetting)
	case model.OpSetBootOrder:
		return len(step.Sets) == 1 && first.Field.Address() == bootField.Address()
	case model.OpSchedule, model.OpScheduleLoss:
		schedule, isSound := scheduleOf(first)
		return isSound && step.Op == schedulingOf(schedule) && first.Before.IsAbsent()
	case model.OpUnschedule:
		return first.After.IsAbsent()
	case model.OpRevert:
		snapshot, isNamed := model.RevertedTo(step)
		return isNamed && first.After.Reveal() == snapshot.String()
	case model.OpRecover, model.OpRecreate:
		return step.Op == way(first.After.Reveal()).op()
	default:
		return true
	}
}

var storingSteps = []plan.Op{
	model.OpUpdateTags, plan.OpHandOver, plan.OpRename, plan.OpSetPermissions, plan.OpLock, plan.OpUnlock,
	model.OpSchedule, model.OpScheduleLoss, model.OpUnschedule,
}

func awaitFor(step plan.Step) plan.Await {
	switch _, to, _ := step.Transition(); {
	case to == model.Pending:
		return plan.AwaitLeft
	case slices.Contains(storingSteps, step.Op),
		step.Sets[0].Field.Section == model.SectionInVMGroup && step.Op != plan.OpCreate:
		return plan.AwaitStored
	case step.Op == model.OpRecover, step.Op == model.OpRecreate, step.Op == model.OpBackUp:
		return plan.AwaitChanged
	case step.Op == model.OpRevert:
		return plan.AwaitRest
	}
	return plan.AwaitSettled
}

// checkGuestStep is for the steps that tell when a guest is up.
func checkGuestStep(step plan.Step) error {
	isSound := step.When == plan.OnSuccess && step.Await == plan.AwaitSettled && step.Guest == nil
	if step.Op == plan.OpWaitForGuest {
		isSound = step.When == plan.AfterStep && step.Await == plan.AwaitGuest && step.Guest != nil &&
			step.Guest.Delay >= 0 && step.Guest.StableFor >= 0
	}
	if step.Op == plan.OpCheckGuest {
		isSound = step.When == plan.OnSuccess && step.Await == plan.AwaitGuest && step.Guest != nil &&
			*step.Guest == plan.GuestWait{Checks: step.Guest.Checks}
	}
	if !isSound {
		return fmt.Errorf("%.50q is not as such a step is", step.Op)
	}
	return nil
}
