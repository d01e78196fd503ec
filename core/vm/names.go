package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/model"
)

// checkNewNames blocks a rename to a name that another VM of the same owner has after the plan. The server allows that,
// but no block could tell the two apart by name. Another owner's VM of the name is only warned of.
func checkNewNames(targets []*target) {
	isRenamed := func(t *target) bool { return !t.isNew && t.name() != t.vm.Name }
	leaving := map[core.ID]bool{}
	coming := map[string][]*target{}
	for _, t := range targets {
		leaving[t.vm.ID] = isRenamed(t) || core.Change{Steps: t.Steps}.Deletes()
		if isRenamed(t) {
			coming[t.name()] = append(coming[t.name()], t)
		}
	}

	for name, renamed := range core.Sorted(coming) {
		others := slices.DeleteFunc(model.VMs.Called(renamed[0].Cloud, name), func(vm *model.VM) bool {
			return isTerminated(vm) || leaving[vm.ID]
		})
		for _, t := range renamed {
			owner := t.want.Owner.Or(t.vm.Owner.Name)
			switch {
			case slices.ContainsFunc(others, func(vm *model.VM) bool { return vm.Owner.Name == owner }):
				t.Block(t.Origin, msgOwnerHasVM.With(owner, name))
			case len(others) > 0:
				t.Warn(t.Origin, msgNameRepeats.With(name, describeVMs(others)))
			}
			others = append(others, t.vm)
		}
	}
}

var (
	msgOwnerHasVM = core.DefineProblem(core.CodeNameTaken, "vm.owner-has-vm", "%s has another VM called %q.",
		"Choose another name, or rename or delete the other one.")
	msgNameRepeats = core.DefineProblem(core.CodeAmbiguousName, "vm.name-repeats",
		"there is another VM called %q: %s.", "")
)
