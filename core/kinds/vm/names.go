package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// checkNewNames blocks a rename, a hand-over or a creation after which one owner has two VMs of a name. The server
// allows that, but no block could tell the two apart by name. A rename to the name of another owner's VM is only
// warned of.
func checkNewNames(drafts []draft) {
	leaving := map[core.ID]bool{}
	ownerAfter := map[core.ID]string{}
	coming := map[string][]*target{}
	for _, t := range drafts {
		leaving[t.vm.ID] = t.claimsName() || plan.Change{Steps: t.Steps}.Deletes()
		ownerAfter[t.vm.ID] = t.holders.Owner.Name
		if t.claimsName() || t.isNew {
			coming[t.name()] = append(coming[t.name()], t.target)
		}
	}
	for name, claimants := range core.Sorted(coming) {
		if !slices.ContainsFunc(claimants, (*target).claimsName) || !claimants[0].HasNamed(model.KindVM, name) {
			continue
		}
		others := slices.DeleteFunc(model.VMs.Called(claimants[0].Cloud, name), func(vm *model.VM) bool {
			return isTerminated(vm) || leaving[vm.ID]
		})
		for _, t := range claimants {
			owner := t.holders.Owner.Name
			isOwners := func(vm *model.VM) bool { return cmp.Or(ownerAfter[vm.ID], vm.Owner.Name) == owner }
			switch {
			case slices.ContainsFunc(others, isOwners):
				t.Block(t.Origin, msgOwnerHasVM.With(owner, name))
			case len(others) == 0 || !t.isRenamed():
			case slices.ContainsFunc(t.own, hasOnlyName):
				t.Block(t.Origin, msgNameRepeats.With(name, describeVMs(others)).Fix(msgGiveOwner.With(owner)))
			default:
				t.Warn(t.Origin, msgNameRepeats.With(name, describeVMs(others)))
			}
			others = append(others, t.vm)
		}
	}
}

// claimsName reports whether a VM that exists gets a new name or a new owner.
func (t *target) claimsName() bool {
	return t.isRenamed() || !t.isNew && t.holders.Owner.ID != t.vm.Owner.ID
}

// hasOnlyName reports whether a block has nothing but its name to tell its VM from others.
func hasOnlyName(block plan.Block) bool {
	return !block.Get(core.KeyID).Given && !block.Get(core.KeyOwner).Given
}

var (
	msgGiveOwner = core.DefineMessage("vm.give-owner",
		"Add owner = %q to the block, so that the next plan knows which VM it means.")
	msgOwnerHasVM = core.DefineFinding(core.CodeNameTaken, "vm.owner-has-vm",
		"%s would have another VM called %q.",
		"Choose another name, or rename or delete the other one.")
	msgNameRepeats = core.DefineFinding(core.CodeAmbiguousName, "vm.name-repeats",
		"there is another VM called %q: %s.", "")
)
