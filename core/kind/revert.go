package kind

import (
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Reversal is the way back for one object that has been changed.
type Reversal struct {
	Def   *Def
	Cloud *core.Snapshot
	// MayDelete is the consent to lose the data of what has been added.
	MayDelete bool
	Block     plan.Block
	Warnings  []core.Finding

	object core.Ref
}

// Reverse asks for the values that an object had before its differences, and tells of those that cannot come back.
func (r *Reversal) Reverse(differences []history.Difference) {
	r.object = differences[0].Object
	r.Block = plan.Block{Kind: r.Def.Kind, Name: r.object.Name, Origin: core.Origin{Source: "changes"}}
	if !r.Def.Kind.IsSingle() {
		r.Block.Chosen = &r.object.ID
	}
	var edits []plan.Edit
	outcome := history.Changed
	for _, difference := range differences {
		edits = append(edits, difference.Edits...)
		if difference.Outcome != history.Changed {
			outcome = difference.Outcome
		}
	}
	switch {
	case outcome == history.Deleted:
		r.Warn(msgStaysDeleted.With())
		return
	case outcome == history.Added && r.MayDelete && r.Def.Deletion != nil:
		r.Block.Set(Delete.Address(), value.Bool(true))
		return
	case outcome == history.Added:
		r.Warn(msgStaysAdded.With())
		return
	case r.Def.Watch.Revert != nil:
		edits = r.Def.Watch.Revert(r, edits)
	}
	for _, edit := range edits {
		r.takeBack(edit)
	}
}

// Warn tells of something that stays as it is now.
func (r *Reversal) Warn(problem *core.FindingText) {
	r.Warnings = append(r.Warnings, problem.About(r.object, core.Warning))
}

// Stays is Warn for a field.
func (r *Reversal) Stays(field core.Field) { r.Warn(msgCannotGoBack.With(field)) }

func (r *Reversal) takeBack(edit plan.Edit) {
	field := edit.Field
	line := r.Def.Field(field)
	scalar, isScalar := r.Def.Scalar(field)
	if edit.Was != nil {
		if was, status := r.Cloud.Pool(scalar.Refers).Get(*edit.Was); status == core.Seen {
			edit.Before = value.Plain(was.Identity().Name)
		}
	}
	switch {
	case field.Is(core.KeyName) && r.Def.Field(NewName.Address()) != nil:
		r.Block.Set(NewName.Address(), edit.Before)
	case edit.Before.IsSecret(), strings.Contains(edit.Before.Reveal(), value.Masked):
		r.Warn(msgOldValueWasSecret.With(field))
	case line.Internal, line.Usual() == "" && !line.Exported, !isWritable(line, edit), r.isMemberGone(line, field),
		isScalar && edit.Before.IsAbsent() && !scalar.TakesNull():
		r.Stays(field)
	default:
		r.Block.Set(field, edit.Before)
	}
}

func (r *Reversal) isMemberGone(line *Field, field core.Field) bool {
	members, isSet := line.Type.(Members)
	if !isSet {
		return false
	}
	_, status := r.Cloud.Pool(members.Kind).Get(field.Of[0].ID)
	return status == core.Absent
}

var (
	msgStaysDeleted = core.DefineFinding(core.CodeIrreversible, "kind.stays-deleted",
		"it was deleted, and the way back creates nothing.", "")
	msgStaysAdded = core.DefineFinding(core.CodeIrreversible, "kind.stays-added",
		"it is new, and stays.", "To delete it, use onetui changes --revert --allow-delete.")
	msgCannotGoBack = core.DefineFinding(core.CodeIrreversible, "kind.cannot-go-back",
		"%s cannot go back to how it was.", "")
)
