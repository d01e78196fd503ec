package engine

import (
	"context"
	"errors"
	"slices"

	"oneplan/core"
	"oneplan/core/planner"
)

// Browse reads every object of the kinds, but VMs, for a front end to list.
func (e *Engine) Browse(ctx context.Context, cloud Cloud, kinds ...core.Kind) (*core.Snapshot, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, needs := core.NewSnapshot(site), core.NewNeeds()
	if snapshot.WrittenSecrets, err = e.store.SecretFields(ctx, site.Cloud, site.Zone); err != nil {
		return nil, err
	}
	for _, kind := range kinds {
		needs.Reads[core.Read{Kind: kind, ID: core.NoID}] = true
	}
	return snapshot, cloud.Observe(ctx, needs, snapshot)
}

// Describe gives the values of an object that a spec can ask for: no secret, and nothing that the server generates.
func Describe(ref core.Ref, object core.Object, cloud *core.Snapshot) []core.Condition {
	return planner.Describe(ref, object, cloud)
}

// SnapshotOf holds some VMs, and nothing else.
func SnapshotOf(site core.Site, vms ...*core.VM) *core.Snapshot {
	snapshot := core.NewSnapshot(site)
	for _, vm := range vms {
		snapshot.VMs.Put(vm)
	}
	return snapshot
}

// Sketch plans for objects as they were last listed, at once and without the cloud. It lacks whatever
// else a plan would read, so only Plan has the last word.
func Sketch(snapshot *core.Snapshot, intents core.Intents) *core.Plan {
	plan, needs := planner.Plan(intents, snapshot)
	plan.Findings = slices.DeleteFunc(plan.Findings, func(f core.Finding) bool {
		// A variable that has not been looked up is not known to be empty.
		return f.Code == core.CodeInvalidValue && len(needs.Lookups) > 0
	})
	return plan
}

// Move is what asking for one state would do to some VMs.
type Move struct {
	State core.VMState
	// Changes are for the VMs that it would move; Busy are those whose route is known once they are at rest.
	Changes []core.Change
	Busy    []core.Ref
	// There counts the VMs that are in that state. LeftOff counts those that are off in another way:
	// asked of several VMs at once, no state but running boots anything.
	There, LeftOff int
	Blockers       []core.Finding
}

// Moves gives the move to each state that can be asked for.
func Moves(site core.Site, vms []*core.VM, shutdown core.Shutdown) (moves []Move) {
	snapshot := SnapshotOf(site, vms...)
	for _, state := range core.DesiredStates {
		var intents core.Intents
		for _, vm := range vms {
			var origin core.Origin
			intents.VMs = append(intents.VMs, core.VMIntent{
				Existence: core.Existence{Name: vm.Name}, ID: core.Want(vm.ID, origin), State: core.Want(state, origin), Shutdown: core.Want(shutdown, origin),
			})
		}
		moves = append(moves, moveOf(state, len(vms), Sketch(snapshot, intents)))
	}
	return moves
}

func moveOf(state core.VMState, vms int, plan *core.Plan) Move {
	move, accounted := Move{State: state}, map[core.Ref]bool{}
	for _, finding := range plan.Findings {
		switch {
		case finding.Severity != core.Blocker || accounted[finding.Object]:
			continue
		case finding.Code == core.CodeVMBusy:
			move.Busy = append(move.Busy, finding.Object)
		default:
			move.Blockers = append(move.Blockers, finding)
		}
		accounted[finding.Object] = true
	}
	for _, change := range plan.Changes {
		switch {
		case accounted[change.Object]:
		case vms > 1 && state != core.Running && change.Starts():
			move.LeftOff++
		default:
			move.Changes = append(move.Changes, change)
		}
		accounted[change.Object] = true
	}
	move.There = vms - len(accounted)
	return move
}

// ErrReadOnly refuses a write to a cloud that was opened for reading.
var ErrReadOnly = errors.New("this is a read-only session")

// ReadOnly gives a cloud to which no write gets through.
func ReadOnly(cloud Cloud) Cloud { return readOnly{cloud} }

type readOnly struct{ Cloud }

func (readOnly) Write(_ context.Context, target core.Ref, _ core.Step) (core.ID, error) {
	return target.ID, ErrReadOnly
}
