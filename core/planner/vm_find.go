package planner

import (
	"cmp"
	"fmt"
	"slices"

	"oneplan/core"
)

// vmsFor gives the VMs of a block's name, new ones too, and those of them that its owner has. With a template, that is by default the caller.
func (p *planner) vmsFor(block core.VMIntent) (named, owned []*core.VM) {
	named = slices.DeleteFunc(slices.Concat(p.cloud.VMs.Called(block.Name), p.newVMs[block.Name]), func(vm *core.VM) bool { return vm.State == core.Done })
	owner := block.Owner.Or(p.site.Caller.Name)
	return named, slices.DeleteFunc(slices.Clone(named), func(vm *core.VM) bool {
		isHers := cmp.Or(p.newOwners[vm.ID], vm.Owner.Name) == owner || block.Template.Given && p.cloud.IsToBeHandedTo(vm, owner)
		return !isHers && (block.Owner.Given || block.Template.Given)
	})
}

// addNewVMs makes a stand-in for each VM that is to be created, so that other blocks can find it.
func (p *planner) addNewVMs(blocks []core.VMIntent) {
	for _, block := range blocks {
		if block.ID.Given && block.Owner.Given {
			p.newOwners[block.ID.Value] = block.Owner.Value
		}
	}
	for i, block := range blocks {
		if !block.Template.Given || block.ID.Given || !p.hasSearched(core.VMTerm{Kind: core.KindVM, Name: block.Name}) {
			continue
		}
		if _, owned := p.vmsFor(block); len(owned) == 0 {
			p.createsVMs = true
			p.newVMs[block.Name] = append(p.newVMs[block.Name], &core.VM{
				Named: core.Named{ID: core.NoID - 1 - core.ID(i), Name: block.Name}, Owner: unresolved(block.Owner.Or(p.site.Caller.Name)), State: core.Hold,
			})
		}
	}
}

// findVM gives the VM that a block speaks of, or reports why there is not exactly one.
func (p *planner) findVM(block core.VMIntent) (*core.VM, bool) {
	s := p.about(core.KindVM, unresolved(block.Name), block.Origin)
	if block.ID.Given {
		return s.findVMByID(block)
	}
	if !p.hasSearched(core.VMTerm{Kind: core.KindVM, Name: block.Name}) {
		return nil, false
	}
	named, owned := p.vmsFor(block)
	switch {
	case len(owned) == 1:
		return owned[0], true
	case len(owned) > 1:
		s.block(block.Origin, problemf(core.CodeAmbiguousName, "%d VMs are called %q: %s.", len(owned), block.Name, describeVMs(owned)).
			fix("Say which, with id or owner."))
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
	const most, fallback = 20, "Check the name with onevm list. To create it, give a template."
	if p.suggestions++; p.suggestions > most {
		return fallback
	}
	return core.DidYouMean(name, p.cloud.VMNames, fallback)
}

func (s *subject) findVMByID(block core.VMIntent) (*core.VM, bool) {
	id := block.ID.Value
	switch vm, readStatus := byID(s.planner, &s.cloud.VMs, core.KindVM, id); {
	case readStatus == core.Unread, block.Delete.Value && (readStatus == core.Absent || readStatus == core.Seen && vm.State == core.Done):
	case readStatus == core.Forbidden:
		s.block(block.ID.Origin, problemf(core.CodeNotVisible, "%s may not see VM %d.", s.site.Caller.Name, id).fix("Check the id, or run this as its owner."))
	case readStatus == core.Absent:
		s.block(block.ID.Origin, problemf(core.CodeNotFound, "there is no VM with id %d.", id).fix("Check the id with onevm list."))
	case vm.State == core.Done:
		s.block(block.ID.Origin, problemf(core.CodeNotFound, "VM %d has been terminated.", id).fix("Remove this block, or give the id of its successor."))
	case core.Composed(vm.Name) != core.Composed(block.Name):
		s.block(block.ID.Origin, problemf(core.CodeNotFound, "VM %d is called %q, not %q.", id, vm.Name, block.Name).fix("Correct the id or the name."))
	case block.Delete.Value && block.Owner.Or(vm.Owner.Name) != vm.Owner.Name:
		s.block(block.Owner.Origin, problemf(core.CodeNotFound, "VM %d belongs to %s, not to %s.", id, vm.Owner.Name, block.Owner.Value).fix("Correct the id or the owner."))
	default:
		return vm, true
	}
	return nil, false
}

func describeVMs(vms []*core.VM) string {
	var descriptions []string
	for _, vm := range vms {
		which := "id " + vm.ID.String()
		if vm.ID < 0 {
			which = "a new one"
		}
		descriptions = append(descriptions, fmt.Sprintf("%s (owner %s)", which, vm.Owner.Name))
	}
	return core.Some(descriptions)
}
