package planner

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"oneplan/core"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

var planID = regexp.MustCompile(`^[\w-]{1,64}$`)

// Validate holds a plan from outside to what the planner could have made, so that a preview drawn
// from its steps tells all that they would do.
func Validate(p *plan.Plan) error {
	if !planID.MatchString(string(p.ID)) || p.Cloud == "" || p.Undoes != "" || p.IsAutomatic || p.Omitted != 0 {
		return errors.New("it has no proper id or no cloud, or claims to undo a run")
	}
	v := validator{zone: p.Zone, objects: map[string]bool{}, changeOf: map[core.StepID]core.Ref{}}
	for _, change := range p.Changes {
		if err := v.change(change); err != nil {
			return fmt.Errorf("%.200s: %w", change.Object, err)
		}
	}
	for _, later := range p.Then {
		if later == nil || later.Then != nil || later.Cloud != p.Cloud || later.Zone != p.Zone {
			return errors.New("a plan that is to follow it is empty, is nested or is for another cloud")
		}
		// The questions before a run are about the first plan only.
		isHarmless := later.Maintains != "" && later.Losses() == nil &&
			!slices.ContainsFunc(later.Changes, plan.Change.HasSecrets)
		if err := Validate(later); err != nil || !isHarmless {
			return cmp.Or(err, errors.New("a plan that is to follow it is no maintenance"))
		}
	}
	if err := checkPace(p); err != nil || p.Request == nil {
		return err
	}
	return ValidateRequest(p.Request)
}

// ValidateRequest holds a request from outside to what a spec or a form could have asked for.
func ValidateRequest(request *plan.Request) error {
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
	if slices.ContainsFunc(rollouts, func(r core.Wish[plan.Rollout]) bool { return isUnsound(&r.Value) }) {
		return errors.New("its request has a negative rollout")
	}
	return nil
}

func isUnsound(r *plan.Rollout) bool {
	return r != nil &&
		(min(r.Canary, r.Batch, r.MaxFailures, int(r.Pause)) < 0 || r.OnFailure+r.RevertTo != "" && !r.Undoes())
}

// checkPace requires sound rollouts, and that each fleet's changes stand after those of the fleets that it follows.
func checkPace(plan *plan.Plan) error {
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
