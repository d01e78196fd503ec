package app

import (
	"context"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
)

func isMaintenance(block plan.Block) bool { return block.Get(core.KeyMaintain).Value.IsTrue() }

// planMaintenance plans the drain of each host from the cloud as it is now. That is how each will find it, because the
// VMs of the one before have come back by then.
func (s Session) planMaintenance(
	ctx context.Context, request plan.Request, window plan.Window, listen Listener,
) (first *Proposal, _ error) {
	if at := slices.IndexFunc(request.Blocks, func(block plan.Block) bool { return !isMaintenance(block) }); at >= 0 {
		finding := msgMaintenanceAlone.With().About(core.Ref{}, core.Blocker)
		finding.Origin = request.Blocks[at].Origin
		return nil, SpecErrors{finding}
	}
	for i, block := range request.Blocks {
		own := request
		own.Blocks = request.Blocks[i : i+1]
		proposal, err := s.planAtOnce(ctx, own, listen)
		if err != nil {
			return nil, err
		}
		proposal.Plan.Maintains = block.Name
		if len(proposal.Plan.Changes) == 0 && !proposal.Plan.Blocked() {
			proposal.Plan.Findings = append(proposal.Plan.Findings,
				msgDrainedAlready.With(block.Name).About(core.Ref{}, core.Blocker))
		}
		if first == nil {
			first = proposal
			continue
		}
		first.Plan.Then = append(first.Plan.Then, proposal.Plan)
	}
	first.request = func() *plan.Request { return &request }
	return first, s.fitInto(ctx, first.Plan, window)
}

var (
	msgMaintenanceAlone = core.DefineFinding(core.CodeConflict, "app.maintenance-alone",
		"the maintenance of hosts takes back all that its plan does, so the plan can hold nothing else.",
		"Make two plans.")
	msgDrainedAlready = core.DefineFinding(core.CodeHostInUse, "app.drained-already",
		"the host %s is drained already, so no VM would come back to it.", "Leave it out.")
)
