package vm

import (
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// fleet is a vms block, with the VMs that it has matched.
type fleet struct {
	plan.Block
	vms []*model.VM
	// after names all the fleets that go first. It is whole once ordered is set.
	after            map[string]bool
	ordered, waiting bool
}

// matchFleets also matches the VMs that are coming, so that the next plan finds nothing to add.
func matchFleets(p *kind.Planning, blocks []plan.Block, coming []*model.VM) (fleets []*fleet) {
	byName := map[string]*fleet{}
	for _, block := range blocks {
		s := p.WholePlan(block.Origin)
		if earlier := byName[block.Name]; earlier != nil {
			s.Block(block.Origin, msgFleetNamedTwice.With(earlier.Origin, block.Name))
			continue
		}
		f := &fleet{Block: block, after: map[string]bool{}}
		f.match(s, coming)
		fleets = append(fleets, f)
		byName[f.Name] = f
	}
	followed := map[string]bool{}
	for _, f := range fleets {
		f.order(p, byName)
		maps.Copy(followed, f.after)
	}
	for _, f := range fleets {
		kept := plan.Fleet{Name: f.Name, After: slices.Sorted(maps.Keys(f.after))}
		if f.Rollout.Given {
			kept.Rollout = &f.Rollout.Value
		}
		if f.Rollout.Given || len(f.after) > 0 || followed[f.Name] {
			p.Plan.Fleets = append(p.Plan.Fleets, kept)
		}
	}
	return fleets
}

func (f *fleet) order(p *kind.Planning, byName map[string]*fleet) {
	if f.ordered {
		return
	}
	f.waiting = true
	for _, named := range f.After {
		s := p.WholePlan(named.Origin)
		switch first := byName[named.Name]; {
		case first == nil:
			s.Block(named.Origin, msgNoSuchFleet.With(named.Name, f.Name).
				Fix(core.DidYouMean(named.Name, slices.Sorted(maps.Keys(byName)), msgNameAnotherFleet.With())))
		case first.waiting:
			s.Block(named.Origin, msgFleetsFollowEachOther.With(f.Name, first.Name))
		default:
			first.order(p, byName)
			f.after[first.Name] = true
			maps.Copy(f.after, first.after)
		}
	}
	f.waiting = false
	f.ordered = true
}

func (f *fleet) match(s *kind.Subject, coming []*model.VM) {
	var candidates []*model.VM
	if f.Match.OnlyIDs() {
		candidates = f.named(s)
	} else if s.HasSelected(model.KindVM, f.Match.Without(model.PropertyCluster)) {
		selects := selection(s, f.Match)
		candidates = slices.DeleteFunc(append(model.VMs.All(s.Cloud), coming...), func(vm *model.VM) bool {
			return !selects(vm)
		})
	}
	f.vms = candidates
	if f.Except != nil {
		f.vms = slices.DeleteFunc(slices.Clone(candidates), selection(s, f.Except))
	}
	switch {
	case len(f.vms) == 0 && (len(candidates) > 0 || !f.Match.OnlyIDs()):
		s.Warn(f.Match.Origin, msgFleetMatchesNone.With(f.Name, s.Site.Caller.Name))
	case f.Except != nil && len(f.vms) == len(candidates):
		s.Warn(f.Except.Origin, msgExceptMatchesNone.With(f.Name))
	}
	if f.Within != nil {
		f.keepToFormerPlan(s)
	}
}

// keepToFormerPlan leaves out the VMs that match now, and were not in the plan that this one is made in place of.
func (f *fleet) keepToFormerPlan(s *kind.Subject) {
	former := f.Within.IDs()
	var others []string
	f.vms = slices.DeleteFunc(f.vms, func(vm *model.VM) bool {
		_, wasThere := slices.BinarySearch(former, vm.ID)
		isOther := !wasThere && vm.ID >= 0
		if isOther {
			others = append(others, vm.Name)
		}
		return isOther
	})
	if others != nil {
		s.Note(msgFleetKeepsItsVMs.With(f.Name, core.ListOf(others)))
	}
}

// named gives the VMs of a match that has only ids.
func (f *fleet) named(s *kind.Subject) (vms []*model.VM) {
	for _, id := range f.Match.IDs() {
		vm, status := kind.Get(s.Reader, model.VMs, id)
		if status == core.Seen && !isTerminated(vm) {
			vms = append(vms, vm)
		} else if status == core.Forbidden || status != core.Unread && !f.Deletes() {
			s.Warn(f.Match.Origin, msgFleetNamesHiddenVM.With(f.Name, id, s.Site.Caller.Name))
		}
	}
	return vms
}

// selection gives a selector's test, once it has made sure that the clusters which it names are there.
func selection(s *kind.Subject, selector *core.Selector) func(*model.VM) bool {
	for _, term := range selector.Terms {
		if term.Name != model.PropertyCluster {
			continue
		}
		s.HasAll(model.KindHost)
		for _, name := range term.Values {
			s.Existing(model.KindCluster, name, selector.Origin)
		}
	}
	return func(vm *model.VM) bool { return !isTerminated(vm) && selector.Matches(vm.PropertiesIn(s.Cloud)) }
}

// take makes a VM one of the fleet's, as far as order and pace go.
func (f *fleet) take(t *target) {
	remedy := msgLeaveOutOfOneFleet.With()
	for _, other := range t.fleets {
		if f.after[other.Name] || other.after[f.Name] {
			t.Block(f.Origin, msgInOrderedFleets.With(other.Name, f.Name).Fix(remedy))
		}
		if f.Rollout.Given && other.Rollout.Given {
			t.Block(f.Origin, msgInTwoRollouts.With(other.Name, f.Name).Fix(remedy))
		}
	}
	t.fleets = append(t.fleets, f)
}

// turns number the fleets, by name.
type turns map[string]int

// of gives a turn that is higher than that of every VM which this one goes after.
func (all turns) of(t *target) (turn int) {
	for _, f := range t.fleets {
		turn = max(turn, all[f.Name])
	}
	return turn
}

// takeTurns numbers the fleets. One that shares a VM with a later one is as late as that, for those that follow it.
func takeTurns(p *kind.Planning, drafts []draft) turns {
	all := turns{}
	latest := turns{}
	for range len(p.Plan.Fleets) + 2 {
		for _, t := range drafts {
			for _, f := range t.fleets {
				latest[f.Name] = max(latest[f.Name], all.of(t.target))
			}
		}
		changed := false
		for _, f := range p.Plan.Fleets {
			for _, first := range f.After {
				if all[f.Name] <= latest[first] {
					all[f.Name] = latest[first] + 1
					changed = true
				}
			}
		}
		if !changed {
			return all
		}
	}
	p.WholePlan(core.Origin{}).Block(core.Origin{}, msgFleetsShareVMs.With())
	return all
}

var (
	msgFleetNamedTwice = core.DefineFinding(core.CodeConflict, "vm.fleet-named-twice",
		"the vms block at %s is called %q too.",
		"Rename one.")
	msgFleetKeepsItsVMs = core.DefineFinding(core.CodeOtherObjects, "vm.fleet-keeps-its-vms",
		"vms %q also matches %s. The former plan did not change those, so this one leaves them alone too.",
		"To include them, plan again from the spec.")
	msgNoSuchFleet = core.DefineFinding(core.CodeNotFound, "vm.no-such-fleet",
		"there is no vms block %q for %q to go after.",
		"")
	msgNameAnotherFleet = core.DefineMessage("vm.name-another-fleet",
		"Name another vms block of these specs.")
	msgFleetsFollowEachOther = core.DefineFinding(core.CodeConflict, "vm.fleets-follow-each-other",
		"the vms blocks %q and %q each go after the other.",
		"Remove one after.")
	msgFleetMatchesNone = core.DefineFinding(core.CodeNoMatch, "vm.fleet-matches-none",
		"vms %q matches no VM that %s can see.",
		"Check match and except: all keys of one must hold.")
	msgExceptMatchesNone = core.DefineFinding(core.CodeNoMatch, "vm.except-matches-none",
		"the except of vms %q leaves out none of its VMs.",
		"Check it: all its keys must hold.")
	msgFleetNamesHiddenVM = core.DefineFinding(core.CodeNoMatch, "vm.fleet-names-hidden-vm",
		"vms %q names VM %s, and %s can see no such VM.",
		"")
	msgLeaveOutOfOneFleet = core.DefineMessage("vm.leave-out-of-one-fleet",
		"Leave it out of one, with except.")
	msgInOrderedFleets = core.DefineFinding(core.CodeConflict, "vm.in-ordered-fleets",
		"the VM is in the vms blocks %q and %q, and one of them goes after the other.",
		"")
	msgInTwoRollouts = core.DefineFinding(core.CodeConflict, "vm.in-two-rollouts",
		"the VM is in the vms blocks %q and %q, and each has a rollout.",
		"")
	msgFleetsShareVMs = core.DefineFinding(core.CodeConflict, "vm.fleets-share-vms",
		"vms blocks share VMs so that each has to go after another.",
		"Leave those VMs out of all blocks but one, with except.")
)
