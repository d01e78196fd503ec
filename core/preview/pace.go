package preview

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// paceOf tells of a plan's rollouts and of the order of its fleets, and gives each change's part in them.
func paceOf(plan *plan.Plan) (lines []string, turns map[int]string) {
	turns = map[int]string{}
	for i, change := range plan.Changes {
		var firsts []string
		for _, fleet := range plan.Fleets {
			if slices.Contains(change.Fleets, fleet.Name) {
				firsts = append(firsts, fleet.After...)
			}
		}
		if len(change.Fleets) > 0 {
			turns[i] = Safe(strings.TrimSuffix("in "+core.List(change.Fleets, "and")+", after "+
				core.List(slices.Compact(slices.Sorted(slices.Values(firsts))), "and"), ", after "))
		}
	}
	for _, s := range plan.Schedules() {
		var parts []string
		var canaries []string
		var batches [][]int
		largest := 0
		for n, batch := range s.Batches {
			if !s.AreCanaries[n] {
				batches = append(batches, batch)
				largest = max(largest, len(batch))
				continue
			}
			for _, i := range batch {
				canaries = append(canaries, plan.Changes[i].Object.Name)
				turns[i] = strings.TrimSuffix("canary, "+turns[i], ", ")
			}
		}
		if canaries != nil {
			parts = append(parts, fmt.Sprintf("%s first (%s)", core.Count(len(canaries), "VM"), core.Some(canaries)))
			if s.ConfirmCanary && len(s.Batches) > 1 {
				parts = append(parts, "then a wait for a person")
			}
		}
		if len(batches) > 0 {
			noun := "batches"
			if len(batches) == 1 {
				noun = "batch"
			}
			parts = append(parts,
				fmt.Sprintf("%d %s of up to %s at once", len(batches), noun, core.Count(largest, "VM")))
		}
		if s.Pause > 0 && len(s.Batches) > 1 {
			parts = append(parts, "with a pause of "+s.Pause.String())
		}
		end := "it ends at the first failure"
		if s.MaxFailures > 0 {
			end = "it goes on through " + core.Count(s.MaxFailures, "failure")
		}
		if s.Undoes() {
			end += ". If it fails, it takes back what it has changed, newest first and under the same checks"
		}
		if s.RevertTo != "" {
			end += fmt.Sprintf(", and reverts to the snapshot %q, which loses what those guests have written since",
				s.RevertTo)
		}
		lines = append(lines,
			Safe(strings.TrimSuffix("Rollout of "+s.Fleet, " of ")+": "+strings.Join(parts, ", ")+"; "+end+"."))
	}
	return lines, turns
}

// FollowUpHeading says why a plan follows a run by itself.
func FollowUpHeading(next *plan.Plan) string {
	if next.Undoes != "" {
		return Safe(fmt.Sprintf("Taking back run %s.", next.Undoes))
	}
	return Safe("The maintenance of " + next.Maintains + " is next.")
}

// timesOf tells of a plan's window, and of the maintenance that it is a part of.
func timesOf(p *plan.Plan) (lines []string) {
	var hosts []string
	for _, each := range append([]*plan.Plan{p}, p.Then...) {
		if each.Maintains != "" {
			hosts = append(hosts, each.Maintains)
		}
	}
	if hosts != nil {
		lines = append(lines, Safe("Maintenance of "+strings.Join(hosts, ", then of ")+
			": each is drained, waits for a person, is enabled, and gets its VMs back."))
	}
	if !p.Window.IsZero() {
		lines = append(lines, "Window: "+p.Window.String()+".")
	}
	return lines
}

// bootDelaysOf tells of the time that passes between one guest's boot and the next one's stop, if any does.
func bootDelaysOf(p *plan.Plan) []string {
	var delay value.Duration
	silent := 0
	isStopHeldBack := false
	restartsSoFar := 0
	inFirstBatch := map[int]bool{}
	inRollout := map[int]bool{}
	for _, schedule := range p.Schedules() {
		for n, batch := range schedule.Batches {
			for _, i := range batch {
				inRollout[i] = true
				inFirstBatch[i] = n == 0
			}
		}
	}
	for i, change := range p.Changes {
		followsFleet := slices.ContainsFunc(p.Fleets, func(f plan.Fleet) bool {
			return len(f.After) > 0 && slices.Contains(change.Fleets, f.Name)
		})
		followsRestart := !inRollout[i] && change.Restarts() && restartsSoFar > 0
		if silent > 0 && change.StopsGuest() && (followsFleet || followsRestart || inRollout[i] && !inFirstBatch[i]) {
			isStopHeldBack = true
		}
		if change.Restarts() && !inRollout[i] {
			restartsSoFar++
		}
		if at := slices.IndexFunc(change.Steps, func(step plan.Step) bool { return step.BootDelay > 0 }); at >= 0 {
			silent++
			delay = max(delay, change.Steps[at].BootDelay)
		}
	}
	if !isStopHeldBack {
		return nil
	}
	return []string{
		fmt.Sprintf("No READY is expected from %s, so %s pass between one's start and the next one's stop. wait_for "+
			"changes that.",
			core.Count(silent, "guest"), delay),
	}
}
