package planner

import (
	"cmp"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Destruction asks for the deletion of the objects that the runs have created, each by its id. It lifts the locks
// that the runs have set on those, and takes out the members that the runs have put in.
// An object that cannot be proven to be a run's stays: one that it has found by its name, and one of those that are
// doubtful.
func Destruction(runs []*history.Run, doubtful []plan.Change) (request plan.Request) {
	for _, change := range doubtful {
		request.Warnings = append(request.Warnings, msgNotProven.With().About(change.Object, core.Warning))
	}
	blockOf := map[string]int{}
	for _, run := range runs {
		request.Destroys = append(request.Destroys, run.ID)
		for _, change := range run.Plan.Changes {
			made := run.Existing(change.Object)
			switch {
			case !change.Creates() || made.ID == core.NoID:
			case run.Results[change.Object.CreatedBy].IsAssumed:
				request.Warnings = append(request.Warnings, msgNotProven.With().About(made, core.Warning))
			default:
				block := plan.Block{
					Kind:   made.Kind,
					Name:   made.Name,
					Chosen: &made.ID,
					Origin: core.Origin{Source: "run " + string(run.ID)},
				}
				block.Set(kind.Delete.Address(), value.Bool(true))
				blockOf[idOf(made)] = len(request.Blocks)
				request.Blocks = append(request.Blocks, block)
			}
		}
	}
	var changed []string
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			object := run.Existing(change.Object)
			at, isMade := blockOf[idOf(object)]
			if isMade && request.Blocks[at].Kind == object.Kind {
				takeBack(&request.Blocks[at], run, change)
			} else if isAssumed := run.Results[change.Object.CreatedBy].IsAssumed; !isMade && !isAssumed &&
				object.ID != core.NoID && !change.Deletes() && run.WasSent(change.Steps[0]) {
				changed = append(changed, object.String())
			}
		}
	}
	if len(changed) > 0 {
		note := msgChangesStay.With(core.Some(core.Distinct(changed))).About(core.Ref{}, core.Note)
		request.Warnings = append(request.Warnings, note)
	}
	return request
}

// idOf is the same for an object and for what comes with it, as a user's quotas do.
func idOf(object core.Ref) string {
	return string(cmp.Or(kinds.Of(object.Kind).BelongsTo, object.Kind.Main())) + "/" + object.ID.String()
}

// takeBack adds to an object's deletion what must be undone first of a change to it.
func takeBack(block *plan.Block, run *history.Run, change plan.Change) {
	for _, step := range change.Steps {
		switch {
		case !run.WasSent(step):
		case step.Op == plan.OpLock:
			block.Set(core.Field{Key: core.KeyLock}, value.Value{})
		case step.Op == plan.OpAddMember && kinds.Of(block.Kind).Deletion.Removes(step.Sets[0].Field.Section):
			block.Set(step.Resolved(run.Existing).Sets[0].Field, value.Value{})
		}
	}
}

var (
	msgNotProven = core.DefineFinding(core.CodeLeftOut, "planner.not-proven",
		"it is not deleted: the run never heard whether it had created it, and somebody else may have made this one.",
		"If it is yours, delete it with delete = true, in a spec or with onetui set.")
	msgChangesStay = core.DefineFinding(core.CodeSideEffect, "planner.changes-stay",
		"what was changed of objects that were there before stays so: %s.", "onetui undo takes that back.")
)
