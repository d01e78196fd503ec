package engine

import (
	"context"
	"slices"

	"oneplan/core"
)

// observe reads into a snapshot of its own.
func observe(ctx context.Context, cloud Cloud, ask func(core.Needs)) (*core.Snapshot, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, needs := core.NewSnapshot(site), core.NewNeeds()
	ask(needs)
	return snapshot, cloud.Observe(ctx, needs, snapshot)
}

// seekNew looks, in one pass over the pool, for VMs that a plan creates. For each it gives the VM
// with its mark, whatever that is called now, or else one of its name that its owner has.
func seekNew(ctx context.Context, cloud Cloud, plan core.PlanID, pendingCreates []core.Ref) (map[core.Ref]*core.VM, error) {
	var marks []string
	snapshot, err := observe(ctx, cloud, func(needs core.Needs) {
		for _, ref := range pendingCreates {
			needs.VMs[core.VMTerm{Kind: core.KindVM, Name: ref.Name}], marks = true, append(marks, core.MarkOf(plan, ref))
		}
		needs.VMs[core.VMTerm{Match: &core.Selector{Tags: map[core.Key][]string{core.MarkField.Key: marks}}}] = true
	})
	if err != nil {
		return nil, err
	}
	marked, found := map[string]*core.VM{}, map[core.Ref]*core.VM{}
	for _, vm := range snapshot.VMs.All() {
		marked[vm.Mark()] = vm
	}
	for i, ref := range pendingCreates {
		named := snapshot.VMs.Called(ref.Name)
		at := slices.IndexFunc(named, func(vm *core.VM) bool { return vm.Owner.Name == ref.Owner || snapshot.IsToBeHandedTo(vm, ref.Owner) })
		if found[ref] = marked[marks[i]]; found[ref] == nil && at >= 0 {
			found[ref] = named[at]
		}
	}
	return found, nil
}

// isMadeBy reports whether an object that was found for a creation can be its result. Of VMs, whose names repeat, only the mark tells.
func isMadeBy(plan core.PlanID, ref core.Ref, object core.Object) bool {
	return ref.Kind != core.KindVM || object.Value(core.MarkField).Reveal() == core.MarkOf(plan, ref)
}

func readHoldings(ctx context.Context, cloud Cloud, holder core.Ref) (core.Object, error) {
	snapshot, err := observe(ctx, cloud, func(needs core.Needs) { needs.Holdings[holder] = true })
	if err != nil {
		return nil, err
	}
	return snapshot.Holdings[holder.Key()], nil
}
