package planner

import (
	"fmt"
	"slices"

	"oneplan/core"
)

// findVM gives the VM that a block speaks of, or reports why there is not exactly one.
func (p *planner) findVM(block core.VMIntent) (*core.VM, bool) {
	s := p.about(core.KindVM, unresolved(block.Name), block.Origin)
	if block.ID.Given {
		return s.findVMByID(block)
	}
	if !p.hasSearched(core.VMTerm{Kind: core.KindVM, Name: block.Name}) {
		return nil, false
	}
	named := slices.DeleteFunc(p.cloud.VMs.Called(block.Name), func(vm *core.VM) bool { return vm.State == core.Done })
	owned := slices.DeleteFunc(slices.Clone(named), func(vm *core.VM) bool { return block.Owner.Or(vm.Owner.Name) != vm.Owner.Name })
	switch {
	case len(owned) == 1:
		return owned[0], true
	case len(owned) > 1:
		s.block(block.Origin, problemf(core.CodeAmbiguousName, "%d VMs are called %q: %s.", len(owned), block.Name, describeVMs(owned)).
			fix("Say which, as in id = %d.", owned[0].ID))
	case len(named) > 0:
		s.block(block.Owner.Origin, problemf(core.CodeNotFound, "%s owns no VM called %q.", block.Owner.Value, block.Name).
			fix("Check owner: of that name there is only %s.", describeVMs(named)))
	case p.site.Caller.IsAdmin():
		s.block(block.Origin, problemf(core.CodeNotFound, "there is no VM called %q.", block.Name).fix("%s", p.suggestVM(block.Name)))
	default:
		s.block(block.Origin, problemf(core.CodeNotFound, "%s can see no VM called %q.", p.site.Caller.Name, block.Name).fix("%s", p.suggestVM(block.Name)))
	}
	return nil, false
}

// suggestVM gives up after a few: each suggestion passes over every name in the cloud.
func (p *planner) suggestVM(name string) string {
	const most, fallback = 20, "Check the name with onevm list."
	if p.suggestions++; p.suggestions > most {
		return fallback
	}
	return core.DidYouMean(name, p.cloud.VMNames, fallback)
}

func (s *subject) findVMByID(block core.VMIntent) (*core.VM, bool) {
	id := block.ID.Value
	switch vm, sight := byID(s.planner, &s.cloud.VMs, core.KindVM, id); {
	case sight == core.Unread:
	case sight == core.Forbidden:
		s.block(block.ID.Origin, problemf(core.CodeNotVisible, "%s may not see VM %d.", s.site.Caller.Name, id).fix("Check the id, or run this as its owner."))
	case sight == core.Absent:
		s.block(block.ID.Origin, problemf(core.CodeNotFound, "there is no VM with id %d.", id).fix("Check the id with onevm list."))
	case vm.State == core.Done:
		s.block(block.ID.Origin, problemf(core.CodeNotFound, "VM %d has been terminated.", id).fix("Remove this block, or give the id of its successor."))
	case core.Composed(vm.Name) != core.Composed(block.Name):
		s.block(block.ID.Origin, problemf(core.CodeNotFound, "VM %d is called %q, not %q.", id, vm.Name, block.Name).fix("Correct the id or the name."))
	case block.Owner.Or(vm.Owner.Name) != vm.Owner.Name:
		s.block(block.Owner.Origin, problemf(core.CodeNotSupported, "VM %d belongs to %s, and handing a VM over is not supported yet.", id, vm.Owner.Name).
			fix("Correct owner, or use onevm chown."))
	default:
		return vm, true
	}
	return nil, false
}

func describeVMs(vms []*core.VM) string {
	const named = 5
	var descriptions []string
	for _, vm := range vms[:min(len(vms), named)] {
		descriptions = append(descriptions, fmt.Sprintf("id %d (owner %s)", vm.ID, vm.Owner.Name))
	}
	if len(vms) > named {
		descriptions = append(descriptions, fmt.Sprintf("%d more", len(vms)-named))
	}
	return core.List(descriptions, "and")
}
