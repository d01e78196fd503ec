package engine

import (
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// remainder gives the steps of a change that are missing, judging by the object, and settles the
// others as done. Where the object fits no point of the change, the steps that it gives are stale.
func (j *Job) remainder(change plan.Change, object core.Object) plan.Change {
	if change.Deletes() && !core.Exists(object) {
		return j.settleDeleted(change)
	}
	if object == nil || change.Creates() {
		return change
	}
	steps := slices.Clone(change.Steps)
	missing := make([]bool, len(steps))
	var partsToCome []core.Field
	for i, step := range change.Steps {
		if step.IsMove() || step.Op == plan.OpCheckGuest {
			continue
		}
		isOfPartToCome := len(step.Sets) > 0 && step.Sets[0].Field.IsIn(partsToCome...)
		// What a deletion relies on is checked anew, whatever was found before.
		isCheck := change.Deletes() && step.Op == plan.OpCheckEmpty
		if !isOfPartToCome && !isCheck {
			steps[i].Sets = j.missingEdits(step, object)
		}
		missing[i] = len(steps[i].Sets) > 0
		partsToCome = append(partsToCome, steps[i].NewParts()...)
		if step.Op == plan.OpRename && !missing[i] {
			change.Object.Name = step.Sets[0].After.Reveal()
		}
	}
	start := 0
	if state := object.Status().Power; change.Object.Kind.RunsGuests() {
		start = j.pointOnRoute(change, missing, state)
		j.midway[change.Object.Key()] = slices.ContainsFunc(steps[:start], plan.Step.IsMove)
		if start < len(steps) && state.IsQueued() && j.isWaiting(steps[start]) {
			j.midway[change.Object.Key()] = true
			steps[start].Op = plan.OpWait
			_, end, _ := steps[start].Transition()
			steps[start].Sets = []plan.Edit{{Field: core.StateField, Before: state.Value(), After: end.Value()}}
		}
	}
	rest := change
	rest.Steps = nil
	for i, step := range steps {
		missing[i] = missing[i] || step.IsMove() && i >= start
	}
	for i, step := range change.Steps {
		switch result := j.resumed.Results[step.ID]; {
		case missing[i], step.IsAboutGuest() && j.needsGuestStep(steps, missing, i):
			rest.Steps = append(rest.Steps, steps[i])
		case result.Status.IsGood():
		case (step.Await == plan.AwaitRest || step.Op.Traits().IsUnproven) && j.resumed.WasSent(step):
			problem := msgNotSentTwice.With(step.Op)
			if step.Op.Traits().IsUnproven {
				problem = msgBackupUnproven.With()
			}
			j.Plan.Findings = append(j.Plan.Findings, problem.About(change.Object, core.Warning))
			j.settle(change.Object, step, history.StepResult{
				Status:  history.StepLeftOut,
				Message: core.Sentences(problem.Message, problem.Remedy).AsClause(),
			})
		case step.Await == plan.AwaitSettled && j.resumed.WasSent(step) && object.Status().Phase == core.Broken:
			problem := msgStoredButBroken.With(step.Op, object.Status().State)
			j.Plan.Findings = append(j.Plan.Findings, problem.About(change.Object, core.Warning))
			j.settle(change.Object, step, history.StepResult{
				Status:  history.StepFailed,
				Message: core.Sentences(problem.Message, problem.Remedy).AsClause(),
			})
		case !j.resumed.WasSent(step), step.Guest != nil:
			j.settle(change.Object, step, history.StepResult{Status: history.StepUnneeded})
		case result.Status == history.StepFailed && !step.IsMove():
			j.settle(change.Object, step, history.StepResult{
				Status:  history.StepSucceeded,
				Message: foundDone,
				Warning: msgHadFailed.With(result.Message),
			})
		default:
			// A part without a mark may be one that somebody else has added since.
			unproven := history.Creation{IsAssumed: step.Op.Traits().MakesUnmarkedPart}
			j.settle(change.Object, step,
				history.StepResult{Status: history.StepSucceeded, Message: foundDone, Creation: unproven})
		}
	}
	return rest
}

// needsGuestStep reports whether step i, which clears READY or waits, is still of use beside the steps that are
// missing.
func (j *Job) needsGuestStep(steps []plan.Step, missing []bool, i int) bool {
	var startsAgain, stopsAgain, hasMovedOn bool
	for n := i + 1; n < len(steps); n++ {
		startsAgain = startsAgain || missing[n] && steps[n].StartsGuest() && steps[n].Op != plan.OpWait
		stopsAgain = stopsAgain || missing[n] && steps[n].ShutsDownGuest()
		hasMovedOn = hasMovedOn || !missing[n] && steps[n].IsMove()
	}
	isDone := j.resumed.Results[steps[i].ID].Status.IsGood()
	if steps[i].Op == plan.OpCheckGuest {
		// Once the change has begun, a guest that is sick may be so because of it.
		return slices.Contains(missing, true) && !slices.ContainsFunc(steps[i+1:], j.resumed.WasSent)
	}
	if steps[i].Op == plan.OpClearReady && steps[i+1].IsLive() {
		return missing[i+1]
	}
	if steps[i].Op == plan.OpClearReady {
		return startsAgain && (stopsAgain || !isDone)
	}
	return missing[i-1] || !isDone && !hasMovedOn
}

// settleDeleted leaves no step of a deletion whose object is gone, by whomever.
func (j *Job) settleDeleted(change plan.Change) plan.Change {
	for _, step := range change.Steps {
		switch {
		case j.resumed.Results[step.ID].Status.IsGood():
		case j.resumed.WasSent(step):
			j.settle(change.Object, step, history.StepResult{Status: history.StepSucceeded, Message: foundDone})
		default:
			j.settle(change.Object, step, history.StepResult{Status: history.StepUnneeded})
		}
	}
	change.Steps = nil
	return change
}

// isWaiting reports whether a start has been sent, so that a pending VM needs only the scheduler.
func (j *Job) isWaiting(step plan.Step) bool {
	_, to, _ := step.Transition()
	return to.Runs() && j.resumed.WasSent(step)
}

// missingEdits gives the edits of a step that are not in place. A step that has succeeded is not
// made again, whatever has become of its values.
func (j *Job) missingEdits(step plan.Step, object core.Object) []plan.Edit {
	if j.resumed.Results[step.ID].Status.IsGood() || step.Op == plan.OpCreate {
		return nil
	}
	// A write that leaves no trace may have been carried out, and a second could lose what was written since.
	hasFailed := j.resumed.Results[step.ID].Status == history.StepFailed
	switch wasSent := j.resumed.WasSent(step); {
	case step.Await == plan.AwaitRest && wasSent && !hasFailed:
		return nil
	case step.Await == plan.AwaitChanged && wasSent && !hasFailed &&
		!step.Sets[0].Before.Admits(object.Value(step.Sets[0].Field)):
		return nil
	}
	// Where one secret replaces another, only the other edits of the same write can tell.
	isHidden := func(edit plan.Edit) bool {
		return edit.After.IsSealed() && (!edit.Before.IsAbsent() || !j.resumed.WasSent(step))
	}
	missing := slices.DeleteFunc(slices.Clone(step.Sets), func(edit plan.Edit) bool {
		return !isHidden(edit) && edit.After.Admits(object.Value(edit.Field))
	})
	if len(missing) > 0 && step.Sets[0].Field.IsPart() {
		// One call adds or removes a part with all its values.
		return step.Sets
	}
	if j.resumed.WasSent(step) && len(missing) < len(step.Sets) &&
		!slices.ContainsFunc(missing, func(e plan.Edit) bool { return !isHidden(e) }) {
		return nil
	}
	return missing
}

// pointOnRoute gives the index of the step to go on from: the latest that starts in the VM's state,
// with no missing edit and no unsent move before it. A state that is not the run's doing gives 0.
func (j *Job) pointOnRoute(change plan.Change, missing []bool, state core.PowerState) (point int) {
	first := slices.IndexFunc(change.Steps, plan.Step.IsMove)
	if first < 0 {
		return 0
	}
	at, _, _ := change.Steps[first].Transition()
	isOwnDoing := state == at || at.IsQueued() || slices.Contains(j.resumed.MayHaveLeft(change), state)
	reachable := isOwnDoing
	for i, step := range change.Steps {
		if reachable && step.When != plan.OnTimeout && (at == state || state.IsQueued() && j.isWaiting(step)) {
			point = i
		}
		if missing[i] {
			return point
		}
		if _, to, moves := step.Transition(); moves && step.When != plan.OnTimeout {
			at = to
			reachable = reachable && (step.Op == plan.OpWait || j.resumed.WasSent(step) ||
				j.resumed.Results[step.ID].Status == history.StepSuperseded)
		}
	}
	if j.isRestartAhead(change.Steps[first:]) {
		return point
	}
	// However it got there, a VM that has all its edits and its last state needs nothing.
	if at == state || at.IsQueued() && !state.Traits().IsHeld {
		return len(change.Steps)
	}
	return point
}

var msgHadFailed = core.DefineMessage("engine.had-failed", "it had failed: %s")

var msgStoredButBroken = core.DefineFinding(core.CodeLeftOut, "engine.stored-but-broken",
	"the server has the values of the step %q, and is still in %s with them.",
	"onetui problems has the remedy. Resume the run again afterwards.")

var msgNotSentTwice = core.DefineFinding(core.CodeLeftOut, "engine.not-sent-twice",
	"the step %q may or may not have reached the server, which keeps no record of it. It is not sent twice.",
	"Look at the guest. If it still needs that step, make a new plan for it.")

var msgBackupUnproven = core.DefineFinding(core.CodeLeftOut, "engine.backup-unproven",
	"the VM has a new backup, but the run never heard whether that is its own. It may be in another datastore.",
	"onetui list image type:backup shows the backups. If this one is missing, make a new plan for it.")

// isRestartAhead reports whether a route is only there to restart a guest, and the run has not seen that guest stop.
// Nothing in the VM tells whether it has been restarted, so only the journal can.
func (j *Job) isRestartAhead(route []plan.Step) bool {
	isEdit := func(step plan.Step) bool { return !step.IsMove() && !step.IsAboutGuest() }
	hasBegun := func(step plan.Step) bool {
		hasStopped := step.ShutsDownGuest() && j.resumed.Results[step.ID].Status == history.StepSucceeded
		return hasStopped || step.StartsGuest() && j.resumed.WasSent(step)
	}
	return route[0].ShutsDownGuest() && slices.ContainsFunc(route, plan.Step.StartsGuest) &&
		!slices.ContainsFunc(route, isEdit) && !slices.ContainsFunc(route, hasBegun)
}
