package kind

import (
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// ObservedChange gives the differences of one object as the change that would have made them, so that Undo can take
// them back. A part that has come or gone is one step with all its values. Each other edit is a step by itself.
func ObservedChange(differences []history.Difference) plan.Change {
	change := plan.Change{Object: differences[0].Object}
	add := func(op plan.Op, edits ...plan.Edit) {
		change.Steps = append(change.Steps, plan.Step{Op: op, Sets: edits, Await: plan.AwaitStored})
	}
	var edits []plan.Edit
	for _, difference := range differences {
		switch difference.Outcome {
		case history.Added:
			add(plan.OpCreate)
			return change
		case history.Deleted:
			add(plan.OpDelete)
			return change
		case history.Changed:
			edits = append(edits, difference.Edits...)
		}
	}

	for _, edit := range edits {
		if edit.Field.IsPart() {
			add(plan.OpUpdate, edit)
		}
	}
	parts := len(change.Steps)
	for _, edit := range edits {
		isOfPart := func(step plan.Step) bool { return edit.Field.IsIn(step.Sets[0].Field) }
		if at := slices.IndexFunc(change.Steps[:parts], isOfPart); at < 0 {
			add(plan.OpUpdate, edit)
		} else if !edit.Field.IsPart() {
			change.Steps[at].Sets = append(change.Steps[at].Sets, edit)
		}
	}
	return change
}

// deleteIfAsked is for an object that has been seen to come or to go.
func (u *Undo) deleteIfAsked() []plan.Block {
	switch {
	case u.Change.Deletes():
		u.Warn(u.Origin, msgStaysDeleted.With())
	case !u.Consent.Deleting || u.Def.Deletion == nil:
		u.Warn(u.Origin, msgStaysAdded.With())
	default:
		block := u.BlockFor(nil)
		block.Set(Delete.Address(), value.Bool(true))
		return []plan.Block{block}
	}
	return nil
}

// canBeAskedFor is false for an old value that no block can state. A run has written only values that one can.
func (u *Undo) canBeAskedFor(edit plan.Edit) bool {
	if edit.Field.Is(core.KeyName) {
		return u.Def.Field(NewName.Address()) != nil
	}
	line := u.Def.Field(edit.Field)
	scalar, isScalar := u.Def.Scalar(edit.Field)
	return !line.Internal && (line.Usual() != "" || line.Exported) &&
		(!isScalar || !edit.Before.IsAbsent() || scalar.TakesNull())
}

var (
	msgStaysDeleted = core.DefineFinding(core.CodeIrreversible, "kind.stays-deleted",
		"it was deleted, and a revert creates nothing.", "")
	msgStaysAdded = core.DefineFinding(core.CodeIrreversible, "kind.stays-added",
		"it is new, and stays.", "To delete it, use onetui changes --revert --allow-delete.")
	msgCannotGoBack = core.DefineFinding(core.CodeIrreversible, "kind.cannot-go-back",
		"%s cannot go back to how it was.", "")
)
