package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// checkTakingBack tells what a rollout that fails could not take back of the VM's change.
func (t *target) checkTakingBack(change *plan.Change) {
	rollout := t.Plan.RolloutOf(*change)
	if rollout == nil || !rollout.Undoes() {
		return
	}
	if rollout.RevertTo != "" && snapshotStep(*change, rollout.RevertTo) == nil {
		t.Block(t.Origin, msgNoSnapshotToRevertTo.With(rollout.RevertTo, rollout.RevertTo))
	}

	var lasting []string
	for _, step := range change.Steps {
		if step.Op == plan.OpCreate || step.Deletes() || step.Op == model.OpGrowDisk || step.Op.LosesData() ||
			step.Op.Recovers() {
			lasting = append(lasting, "the step "+string(step.Op))
		}
		if step.Op == model.OpAttachDisk &&
			!kind.EditedTo(step.Sets, step.Sets[0].Field.With(model.KeyKeepsData)).Value.IsTrue() {
			lasting = append(lasting, "the new "+step.Sets[0].Field.String())
		}
		for _, edit := range step.Sets {
			if edit.Before.IsSecret() && !edit.KeepsSecrets {
				lasting = append(lasting, "the old secret in "+edit.Field.String())
			}
		}
	}
	if len(lasting) > 0 {
		t.Warn(t.Origin, msgCannotTakeBack.With(core.ListOf(slices.Compact(lasting))))
	}
}

// snapshotStep gives the step of a change that takes a snapshot of that name, or nil.
func snapshotStep(change plan.Change, name string) *plan.Step {
	for i, step := range change.Steps {
		if step.Op == model.OpTakeSnapshot && step.Sets[1].After.Reveal() == name {
			return &change.Steps[i]
		}
	}
	return nil
}

// revertIfAsked goes back to the snapshot that the run has taken, if the run has changed the VM after that.
func (u undoing) revertIfAsked(block *plan.Block) {
	taking := snapshotStep(u.Change, u.Consent.RevertTo)
	if taking == nil || u.Run.Results[taking.ID].Status != history.StepSucceeded {
		return
	}
	isLater := func(step plan.Step) bool { return step.ID > taking.ID && step.Op.Writes() && u.Run.WasSent(step) }
	if !slices.ContainsFunc(u.Change.Steps, isLater) {
		return
	}
	if !slices.ContainsFunc(u.vm.Snapshots, func(own model.VMSnapshot) bool { return u.hasTaken(*taking, own) }) {
		u.Warn(u.Origin, msgSnapshotIsGone.With(u.Consent.RevertTo))
		return
	}
	// The guest is as it was before its restart, so the next plan must restart it again.
	for _, edit := range u.Change.Net() {
		if edit.Field.Address() == restartField.Address() && u.vm.Value(restartField).Equal(edit.After) {
			block.Set(restartField, edit.Before)
		}
	}
	of := taking.Sets[0].Field.Of
	block.Set(core.Field{Key: model.KeyRevert}, value.Plain("#"+of[len(of)-1].ID.String()))
	if len(of) > 1 {
		block.Set(core.Field{Key: keyRevertDisk}, value.Plain(of[0].ID.String()))
	}
}

var (
	msgNoSnapshotToRevertTo = core.DefineFinding(core.CodeInvalidValue, "vm.no-snapshot-to-revert-to",
		"the rollout would revert to %q, and this plan does not take that snapshot. An older one would lose more.",
		"Give the VM a block snapshot %q {}, with a name that it does not have yet.")
	msgSnapshotIsGone = core.DefineFinding(core.CodeLeftOut, "vm.snapshot-is-gone",
		"it is not reverted, and its guest keeps the change: the snapshot %q that the run took has been deleted.", "")
	msgCannotTakeBack = core.DefineFinding(core.CodeIrreversible, "vm.cannot-take-back",
		"if the rollout fails, this cannot be taken back: %s.", "")
)
