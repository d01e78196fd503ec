package planner

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"oneplan/core"
	"oneplan/core/kinds"
)

var planID = regexp.MustCompile(`^[\w-]{1,64}$`)

// Validate holds a plan from outside to what the planner could have made, so that a preview drawn
// from its steps tells all that they would do.
func Validate(plan *core.Plan) error {
	if !planID.MatchString(string(plan.ID)) || plan.Cloud == "" || plan.Undoes != "" || plan.IsAutomatic {
		return errors.New("it has no proper id or no cloud, or claims to undo a run")
	}
	v := validator{zone: plan.Zone, objects: map[string]bool{}, changeOf: map[core.StepID]core.Ref{}}
	for _, change := range plan.Changes {
		if err := v.change(change); err != nil {
			return fmt.Errorf("%.200s: %w", change.Object, err)
		}
	}
	for _, later := range plan.Then {
		if later == nil || later.Then != nil || later.Cloud != plan.Cloud || later.Zone != plan.Zone {
			return errors.New("a plan that is to follow it is empty, is nested or is for another cloud")
		}
		// The questions before a run are about the first plan only.
		isHarmless := later.Maintains != "" && later.Losses() == nil &&
			!slices.ContainsFunc(later.Changes, core.Change.HasSecrets)
		if err := Validate(later); err != nil || !isHarmless {
			return cmp.Or(err, errors.New("a plan that is to follow it is no maintenance"))
		}
	}
	if err := checkPace(plan); err != nil || plan.Request == nil {
		return err
	}
	return checkRequest(plan.Request)
}

func checkRequest(request *core.Request) error {
	rollouts := slices.Clone(request.Rollouts)
	for _, block := range request.Blocks {
		if !slices.Contains(kinds.All.Names(), block.Kind) {
			return fmt.Errorf("its request has a block of the unknown kind %.50q", block.Kind)
		}
		if err := kinds.Of(block.Kind).ValidateBlock(block); err != nil {
			return fmt.Errorf("its request, for %s %.200q: %w", block.Kind, block.Name, err)
		}
		rollouts = append(rollouts, block.Rollout)
	}
	if slices.ContainsFunc(rollouts, func(r core.Wish[core.Rollout]) bool { return isUnsound(&r.Value) }) {
		return errors.New("its request has a negative rollout")
	}
	return nil
}

func isUnsound(r *core.Rollout) bool {
	return r != nil &&
		(min(r.Canary, r.Batch, r.MaxFailures, int(r.Pause)) < 0 || r.OnFailure+r.RevertTo != "" && !r.Undoes())
}

// checkPace requires sound rollouts, and that each fleet's changes stand after those of the fleets that it follows.
func checkPace(plan *core.Plan) error {
	after := map[string][]string{}
	for _, fleet := range plan.Fleets {
		if _, twice := after[fleet.Name]; twice || fleet.Name == "" || isUnsound(fleet.Rollout) {
			return errors.New("a fleet has no name of its own, or a negative rollout")
		}
		after[fleet.Name] = fleet.After
	}
	last := map[string]int{}
	for i, change := range plan.Changes {
		for _, name := range change.Fleets {
			last[name] = i + 1
		}
	}
	for i, change := range plan.Changes {
		for _, name := range change.Fleets {
			firsts, known := after[name]
			if !known || slices.ContainsFunc(firsts, func(first string) bool { return last[first] > i }) {
				return fmt.Errorf("%.200s: its fleet is unknown, or stands before one that it follows", change.Object)
			}
		}
	}
	if isUnsound(plan.Rollout) {
		return errors.New("its rollout is negative")
	}
	return nil
}
