package planner

import (
	"cmp"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

// Destruction asks for the deletion of the objects that the runs have created, each by its id. It lifts the locks
// that the runs have set on those, and takes out the members that the runs have put in.
func Destruction(runs []*core.Run) (request core.Request) {
	blockOf := map[string]int{}
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			made := run.Existing(change.Object)
			switch {
			case !change.Creates() || !run.WasSent(change.Steps[0]):
			case made.ID == core.NoID:
				warning := msgUnknownID.With(run.ID, run.ID).About(change.Object, core.Warning)
				request.Warnings = append(request.Warnings, warning)
			default:
				block := core.Block{
					Kind:   made.Kind,
					Name:   made.Name,
					Chosen: &made.ID,
					Origin: core.Origin{Source: "run " + string(run.ID)},
				}
				block.Set(kind.Delete.Address(), core.Bool(true))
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
			} else if !isMade && object.ID != core.NoID && !change.Deletes() && run.WasSent(change.Steps[0]) {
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
func takeBack(block *core.Block, run *core.Run, change core.Change) {
	for _, step := range change.Steps {
		switch {
		case !run.WasSent(step):
		case step.Op == core.OpLock:
			block.Set(core.Field{Key: core.KeyLock}, core.Value{})
		case step.Op == core.OpAddMember && kinds.Of(block.Kind).Deletion.Removes(step.Sets[0].Field.Section):
			block.Set(step.Resolved(run.Existing).Sets[0].Field, core.Value{})
		}
	}
}

var (
	msgUnknownID = core.DefineProblem(core.CodeUnfinishedRun, "planner.unknown-id",
		"run %s may have created it, and never learnt its id, so it is not deleted.",
		"Use onetui resume %s first, which finds it.")
	msgChangesStay = core.DefineProblem(core.CodeSideEffect, "planner.changes-stay",
		"what was changed of objects that were there before stays so: %s.", "onetui undo takes that back.")
)
