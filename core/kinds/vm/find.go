package vm

import (
	"cmp"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// identity is what a block says of which VM it means.
type identity struct {
	kind.Naming
	id        core.Wish[core.ID]
	owner     core.Wish[string]
	mayCreate bool
}

func identityOf(block plan.Block) identity {
	return identity{
		Naming: kind.NamingOf(block),
		id:     kind.AsNumber[core.ID](block.Get(core.KeyID)),
		owner:  kind.AsWord[string](block.Get(core.KeyOwner)),

		mayCreate: mayCreate(&block),
	}
}

// finder tells which VM each vm block means.
type finder struct {
	*kind.Planning
	// newOwners are those that blocks with an id give. newVMs are stand-ins, by name,
	// for the VMs that are to be created.
	newOwners   map[core.ID]string
	newVMs      map[string][]*model.VM
	suggestions int
	renames     *kind.Renames
}

func newFinder(p *kind.Planning, blocks []plan.Block) *finder {
	f := &finder{Planning: p, newOwners: map[core.ID]string{}, newVMs: map[string][]*model.VM{}}
	for _, block := range blocks {
		if which := identityOf(block); which.id.Given && which.owner.Given {
			f.newOwners[which.id.Value] = which.owner.Value
		}
	}
	f.renames = kind.RenamesIn(blocks, f.existing)
	for i, block := range blocks {
		which := identityOf(block)
		if !which.mayCreate || which.id.Given || !f.hasSearched(which) {
			continue
		}
		if len(f.candidates(which)) == 0 {
			standIn := &model.VM{Named: core.Named{ID: core.NoID - 1 - core.ID(i), Name: block.Name}, State: model.Hold}
			standIn.Owner = core.Unresolved(which.owner.Or(p.Site.Caller.Name))
			f.newVMs[block.Name] = append(f.newVMs[block.Name], standIn)

		}
	}
	return f
}

func isTerminated(vm *model.VM) bool { return vm.State == model.Done }

func (f *finder) hasSearched(which identity) bool {
	hasOld := which.OldName == "" || f.HasNamed(model.KindVM, which.OldName)
	return f.HasNamed(model.KindVM, which.Name) && hasOld
}

// existing gives the VM that a block means, for kind.RenamesIn.
func (f *finder) existing(naming kind.Naming, renames *kind.Renames) (core.Named, bool) {
	f.renames = renames
	which := identityOf(naming.Block)
	found := f.candidates(which)
	if vm, status := model.VMs.Get(f.Cloud, which.id.Value); which.id.Given && status == core.Seen {
		found = []*model.VM{vm}
	}
	if len(found) != 1 {
		return core.Named{}, false
	}
	return found[0].Named, true
}

// candidates gives the VMs of the block's owner that it can mean.
func (f *finder) candidates(which identity) []*model.VM {
	return kind.Candidates(which.Naming, f.renames, f.Site.Caller.Name, func(name string) []*model.VM {
		// A VM that is yet to be created has no old name.
		return slices.DeleteFunc(f.called(name, which), func(vm *model.VM) bool {
			return vm.ID < 0 && name != which.Name
		})
	})
}

// named includes new VMs.
func (f *finder) named(name string) []*model.VM {
	return slices.DeleteFunc(slices.Concat(model.VMs.Called(f.Cloud, name), f.newVMs[name]), isTerminated)
}

// called gives those of the block's owner. For a block that may create a VM, the owner is by default the caller.
func (f *finder) called(name string, which identity) []*model.VM {
	if !which.owner.Given && !which.mayCreate {
		return f.named(name)
	}
	owner := which.owner.Or(f.Site.Caller.Name)
	return slices.DeleteFunc(f.named(name), func(vm *model.VM) bool {
		isOwners := cmp.Or(f.newOwners[vm.ID], vm.Owner.Name) == owner
		return !isOwners && (!which.mayCreate || !vm.IsToBeHandedTo(owner, f.Cloud))
	})
}

// find gives the VM that a block speaks of, or reports why there is not exactly one.
func (f *finder) find(block plan.Block) (*model.VM, bool) {
	s := f.About(model.KindVM, core.Unresolved(block.Name), block.Origin)
	which := identityOf(block)
	if which.id.Given {
		return findByID(s, which)
	}
	if !f.hasSearched(which) {
		return nil, false
	}
	named := f.named(block.Name)
	isRenamed := func(vm *model.VM) bool { return f.renames.Has(vm.ID) }
	switch owned := f.candidates(which); {
	case len(owned) == 1:
		return owned[0], true
	case len(owned) > 1:
		s.Block(block.Origin, msgAmbiguousName.With(len(owned), owned[0].Name, describeVMs(owned)))
	case slices.ContainsFunc(named, isRenamed):
		s.Block(block.Origin, msgNameIsGivenUp.With(block.Name))
	case len(named) > 0:
		s.Block(which.owner.Origin, msgOwnerHasNone.With(which.owner.Value, block.Name, describeVMs(named)))
	case f.Site.Caller.IsAdmin():
		s.Block(block.Origin, msgNoSuchName.With(block.Name).Fix(f.suggest(block.Name)))
	default:
		s.Block(block.Origin, msgHiddenName.With(f.Site.Caller.Name, block.Name).Fix(f.suggest(block.Name)))
	}
	return nil, false
}

// suggest gives up after a few: each suggestion passes over every name in the cloud.
func (f *finder) suggest(name string) core.Message {
	const most = 20
	fallback := msgCheckNameOrCreate.With()
	f.suggestions++
	if f.suggestions > most {
		return fallback
	}
	return core.DidYouMean(name, f.Cloud.Pool(model.KindVM).Passed, fallback)
}

func findByID(s *kind.Subject, which identity) (*model.VM, bool) {
	id := which.id.Value
	vm, status := kind.Get(s.Reader, model.VMs, id)
	isGone := status == core.Absent || status == core.Seen && isTerminated(vm)
	switch {
	case status == core.Unread, isGone && which.Deletes():
	case status == core.Forbidden:
		s.Block(which.id.Origin, msgHiddenID.With(s.Site.Caller.Name, id))
	case status == core.Absent:
		s.Block(which.id.Origin, msgNoSuchID.With(id))
	case isGone:
		s.Block(which.id.Origin, msgTerminated.With(id))
	case value.Composed(vm.Name) != value.Composed(which.Name) &&
		value.Composed(vm.Name) != value.Composed(which.OldName):
		s.Block(which.id.Origin, kind.OtherName(model.KindVM, vm.Named, which.Name))
	case which.Deletes() && which.owner.Or(vm.Owner.Name) != vm.Owner.Name:
		s.Block(which.owner.Origin, msgOtherOwner.With(id, vm.Owner.Name, which.owner.Value))
	default:
		return vm, true
	}
	return nil, false
}

func describeVMs(vms []*model.VM) string {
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

var (
	msgAmbiguousName = core.DefineFinding(core.CodeAmbiguousName, "vm.ambiguous-name",
		"%s VMs are called %q: %s.",
		"Say which, with id or owner.")
	msgOwnerHasNone = core.DefineFinding(core.CodeNotFound, "vm.owner-has-none",
		"%s owns no VM called %q.",
		"Check owner: of that name there is only %s.")
	msgNameIsGivenUp = core.DefineFinding(core.CodeConflict, "vm.name-is-given-up",
		"this plan renames the VM %q, and this block has its old name.",
		"To change that VM, use its new name. To create another, give a template, or create = true.")
	msgNoSuchName = core.DefineFinding(core.CodeNotFound, "vm.no-such-name",
		"there is no VM called %q.",
		"")
	msgHiddenName = core.DefineFinding(core.CodeNotFound, "vm.hidden-name",
		"%s can see no VM called %q.",
		"")
	msgCheckNameOrCreate = core.DefineMessage("vm.check-name-or-create",
		"Check the name with onetui list vm. To create it, give a template, or create = true.")
	msgHiddenID = core.DefineFinding(core.CodeNotVisible, "vm.hidden-id",
		"%s may not see VM %s.",
		"Check the id, or run this as its owner.")
	msgNoSuchID = core.DefineFinding(core.CodeNotFound, "vm.no-such-id",
		"there is no VM with id %s.",
		"Check the id with onetui list vm.")
	msgTerminated = core.DefineFinding(core.CodeNotFound, "vm.terminated",
		"VM %s has been terminated.",
		"Remove this block, or give the id of its successor.")
	msgOtherOwner = core.DefineFinding(core.CodeNotFound, "vm.other-owner",
		"VM %s belongs to %s, not to %s.",
		"Correct the id or the owner.")
)
