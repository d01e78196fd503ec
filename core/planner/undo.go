package planner

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

// Undo gives the plan back to the values from before a run, finished or not. later holds the writes of later runs.
func Undo(run *core.Run, later core.Writes, consent kind.Consent, cloud *core.Snapshot) (Draft, core.Needs) {
	p := kind.NewPlanning(kinds.All, cloud)
	p.Plan.Undoes = run.ID
	var request core.Request
	var undone []core.Change
	for _, change := range run.Plan.Changes {
		if !slices.ContainsFunc(change.Steps, run.WasSent) {
			continue
		}
		blocks := kind.Undo{Run: run, Change: change, Later: later, Consent: consent}.Blocks(p)
		if len(blocks) > 0 {
			request.Blocks = append(request.Blocks, blocks...)
			undone = append(undone, change)
		}
	}
	if run.Plan.Rollout != nil {
		request.Rollouts = []core.Wish[core.Rollout]{core.Want(*run.Plan.Rollout, core.Origin{})}
	}
	request.Blocks = append(request.Blocks, reversedFleets(run.Plan, undone)...)
	return plan(p, request)
}

// reversedFleets gives the blocks that pace the changes as the plan did, with the order of its fleets reversed.
func reversedFleets(plan *core.Plan, undone []core.Change) (blocks []core.Block) {
	at := slices.IndexFunc(plan.Changes, func(change core.Change) bool { return len(change.Fleets) > 0 })
	if at < 0 {
		return nil
	}
	for _, fleet := range plan.Fleets {
		var ids []core.ID
		for _, change := range undone {
			if slices.Contains(change.Fleets, fleet.Name) {
				ids = append(ids, change.Object.ID)
			}
		}
		block := core.Block{Kind: plan.Changes[at].Object.Kind, Name: fleet.Name, Match: core.SelectIDs(ids...)}
		for _, other := range plan.Fleets {
			if slices.Contains(other.After, fleet.Name) {
				block.After = append(block.After, core.NameOrID{Name: other.Name})
			}
		}
		if fleet.Rollout != nil {
			block.Rollout = core.Want(*fleet.Rollout, core.Origin{})
		}
		blocks = append(blocks, block)
	}
	return blocks
}
