package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// shared is what the VMs of one plan have in common.
type shared struct {
	platform capacity.Platform
	moves    *capacity.Moves
	limits   *capacity.Limits
	ledger   *capacity.Ledger
	// platformSteps end the changes of hosts and clusters, and addsHosts says that one of those is a new host.
	platformSteps []core.StepID
	addsHosts     bool

	// takesAddresses says that the plan needs free addresses, so that those which it gives back count too.
	takesAddresses bool
	// fixedOn holds, for each network, the ends of the changes that take addresses of their own choice there.
	fixedOn     map[core.ID][]core.StepID
	takenImages map[core.ID]bool
	takenLeases map[lease]bool
	// unplaced is what the VMs so far take that the scheduler is to find hosts for.
	unplaced map[capacity.Resource]float64
}

func newShared(p *kind.Planning) *shared {
	platform := capacity.PlatformOf(p)
	takesAddress := func(change plan.Change) bool {
		attaches := func(step plan.Step) bool { return step.Op == model.OpAttachNIC }
		return change.Object.Kind == model.KindVM && (change.Creates() || slices.ContainsFunc(change.Steps, attaches))
	}
	return &shared{
		platform:       platform,
		moves:          capacity.MovesOf(p),
		limits:         capacity.LimitsOf(p),
		ledger:         capacity.LedgerOf(p),
		platformSteps:  platform.Steps(),
		addsHosts:      slices.ContainsFunc(p.ChangesOf(model.KindHost), plan.Change.Creates),
		takesAddresses: slices.ContainsFunc(p.Older, takesAddress),
		fixedOn:        map[core.ID][]core.StepID{},
		takenImages:    map[core.ID]bool{},
		takenLeases:    map[lease]bool{},
		unplaced:       map[capacity.Resource]float64{},
	}
}
