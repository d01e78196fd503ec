package planner

import (
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

// Scope narrows an undo to the VMs of rollouts that have failed. The zero Scope is the whole run.
type Scope struct {
	// Rollouts go by the names of their fleets; the plan's own has none.
	Rollouts   []string
	OnlyFailed bool
	// StaysDown, with OnlyFailed, is the VM for whose sake the others are spared. It is zero at the end of a window.
	StaysDown core.Ref
}

// split gives the changes that may have been made: those to take back, in the order for that, and the others.
func (scope Scope) split(run *history.Run) (within, outside []plan.Change) {
	isWithin := map[int]bool{}
	for _, schedule := range run.Plan.Schedules() {
		for _, i := range slices.Concat(schedule.Batches...) {
			isSpared := scope.OnlyFailed && run.Outcome(run.Plan.Changes[i]).Status.IsGood()
			isWithin[i] = slices.Contains(scope.Rollouts, schedule.Fleet) && !isSpared
		}
	}
	for i, change := range run.Plan.Changes {
		wasChanged := slices.ContainsFunc(change.Steps, func(step plan.Step) bool {
			return step.Guest == nil && run.WasSent(step)
		})
		if wasChanged && (scope.Rollouts == nil || isWithin[i]) {
			within = append(within, change)
		} else if wasChanged {
			outside = append(outside, change)
		}
	}
	if scope.Rollouts != nil {
		slices.Reverse(within)
	}
	return within, outside
}

// pace gives the rollout of the way back. That of a failure has no canary: its first VM is the one that is sick.
func (scope Scope) pace(rollout plan.Rollout) core.Wish[plan.Rollout] {
	if scope.Rollouts != nil {
		rollout.Canary = 0
	}
	return core.Want(rollout.Pace(), core.Origin{})
}

// Undo gives the plan back to the values from before a run, finished or not. later holds the writes of later runs.
func Undo(
	run *history.Run, scope Scope, later history.Writes, consent kind.Consent, cloud *core.Snapshot,
) (Draft, core.Needs) {
	p := kind.NewPlanning(kinds.All, cloud)
	p.Plan.Undoes = run.ID
	if run.Succeeded() && run.Plan.Maintains != "" {
		p.Plan.Then = run.Plan.Then
	}
	var request plan.Request
	var undone []plan.Change
	within, outside := scope.split(run)
	for _, change := range within {
		if scope.Rollouts != nil {
			consent.IsOfRollout = true
			consent.RevertTo = run.Plan.RolloutOf(change).RevertTo
		}
		blocks := kind.Undo{Run: run, Change: change, Later: later, Consent: consent}.Blocks(p)
		if len(blocks) > 0 {
			blocks[0].IsDown = change.Object.Kind.RunsGuests() && run.HasFailedAt(change)
			request.Blocks = append(request.Blocks, blocks...)
			undone = append(undone, change)
		}
	}
	for _, change := range outside {
		problem := msgStaysChanged.With(run.ID)
		if scope.StaysDown != (core.Ref{}) {
			problem = msgSparedForDown.With(scope.StaysDown, run.ID)
		}
		request.Warnings = append(request.Warnings, problem.About(run.Existing(change.Object), core.Warning))
	}
	if run.Plan.Rollout != nil {
		request.Rollouts = []core.Wish[plan.Rollout]{scope.pace(*run.Plan.Rollout)}
	}
	request.Blocks = append(request.Blocks, reversedFleets(run.Plan, scope, undone)...)
	return planRequest(p, request)
}

// Revert gives the request for the values from before some differences. Those must be to the cloud as it is now.
func Revert(differences []history.Difference, consent kind.Consent, cloud *core.Snapshot) (plan.Request, core.Needs) {
	p := kind.NewPlanning(kinds.All, cloud)
	byObject := func(d history.Difference) (core.Read, bool) {
		return core.Read{Kind: d.Object.Kind, ID: d.Object.ID}, true
	}
	var request plan.Request
	for _, own := range core.Grouped(differences, byObject) {
		blocks := kind.Undo{Change: kind.ObservedChange(own), Consent: consent}.Blocks(p)
		isEmpty := func(block plan.Block) bool { return len(block.Settings) == 0 }
		request.Blocks = append(request.Blocks, slices.DeleteFunc(blocks, isEmpty)...)
	}
	request.Warnings = p.Plan.Findings
	return request, p.AllNeeds()
}

// reversedFleets gives the blocks that pace the changes as the plan did, with the order of its fleets reversed.
func reversedFleets(p *plan.Plan, scope Scope, undone []plan.Change) (blocks []plan.Block) {
	at := slices.IndexFunc(p.Changes, func(change plan.Change) bool { return len(change.Fleets) > 0 })
	if at < 0 {
		return nil
	}
	for _, fleet := range p.Fleets {
		var ids []core.ID
		for _, change := range undone {
			if slices.Contains(change.Fleets, fleet.Name) {
				ids = append(ids, change.Object.ID)
			}
		}
		block := plan.Block{Kind: p.Changes[at].Object.Kind, Name: fleet.Name, Match: core.SelectIDs(ids...)}
		for _, other := range p.Fleets {
			if slices.Contains(other.After, fleet.Name) {
				block.After = append(block.After, core.NameOrID{Name: other.Name})
			}
		}
		if fleet.Rollout != nil {
			block.Rollout = scope.pace(*fleet.Rollout)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

var msgStaysChanged = core.DefineFinding(core.CodeLeftOut, "planner.stays-changed",
	"it stays changed: only a rollout that has failed takes back its VMs, and only within its window.",
	"onetui undo %s takes it back too.")

var msgSparedForDown = core.DefineFinding(core.CodeLeftOut, "planner.spared-for-down",
	"it stays changed: %s is down, so no healthy VM is stopped.",
	"Bring that VM back, and then use onetui undo %s.")
