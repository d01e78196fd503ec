// Package planner works out the steps that take a cloud from what it is to what was asked for, and all that would
// stop them. It asks each kind in turn. It is pure: what it lacks, it asks to have read.
package planner

import (
	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

// Draft is a plan that is whole only if nothing is left to read.
type Draft struct {
	Plan *plan.Plan
	// Request gives what was asked for without its secrets, to be stored beside the plan. That takes a pass over
	// every text, so it is done only for a plan that is kept.
	Request func() *plan.Request
}

// Plan gives the plan for a request.
func Plan(request plan.Request, cloud *core.Snapshot) (Draft, core.Needs) {
	return planRequest(kind.NewPlanning(kinds.All, cloud), request)
}

func planRequest(p *kind.Planning, asked plan.Request) (Draft, core.Needs) {
	p.Plan.Findings = append(p.Plan.Findings, asked.Warnings...)
	p.Plan.Destroys = asked.Destroys
	request := asked
	request.Blocks = p.FollowChosen(p.ResolveLatest(request.Blocks))
	for _, def := range p.Kinds {
		if def.Prepare != nil {
			request = def.Prepare(p, request)
		}
	}
	mergeRollouts(p, request.Rollouts)
	blocks := byKind(request.Blocks)
	for _, def := range p.Kinds {
		if def.Plan != nil {
			def.Plan(p, blocks[def.Kind])
		} else {
			p.PlanEach(def, blocks[def.Kind])
		}
	}
	for _, def := range p.Kinds {
		if def.Finish != nil {
			def.Finish(p)
		}
	}
	p.PlanDeletions()
	p.Close()
	return Draft{p.Plan, func() *plan.Request { return p.Masked(asked) }}, p.AllNeeds()
}

// byKind counts first, because blocks are large and can be many.
func byKind(all []plan.Block) map[core.Kind][]plan.Block {
	counts := map[core.Kind]int{}
	for i := range all {
		counts[all[i].Kind]++
	}
	blocks := map[core.Kind][]plan.Block{}
	for of, count := range counts {
		blocks[of] = make([]plan.Block, 0, count)
	}
	for _, block := range all {
		blocks[block.Kind] = append(blocks[block.Kind], block)
	}
	return blocks
}

func mergeRollouts(p *kind.Planning, rollouts []core.Wish[plan.Rollout]) {
	for _, rollout := range rollouts {
		if rollout.Value != rollouts[0].Value {
			p.WholePlan(rollout.Origin).Conflict("the rollout", rollouts[0].Origin, rollout.Origin)
		}
		p.Plan.Rollout = &rollouts[0].Value
	}
}

// Recheck says, for each change of an older plan that can no longer be made, why.
func Recheck(changes []plan.Change, cloud *core.Snapshot) (map[core.Ref]core.Message, core.Needs) {
	p := kind.NewPlanning(kinds.All, cloud)
	p.Recheck(changes)
	reasons := map[core.Ref]core.Message{}
	for _, finding := range p.Plan.Findings {
		if finding.Severity == core.Blocker {
			reasons[finding.Object] = finding.Message.AsClause()
		}
	}
	return reasons, p.AllNeeds()
}
