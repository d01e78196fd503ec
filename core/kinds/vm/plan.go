package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

func planVMs(p *kind.Planning, blocks []plan.Block) {
	// A target takes much memory, so one that has nothing to do is let go at once.
	var drafts []draft
	all := gather(p, blocks)
	for i, t := range all {
		// Lists that one VM needs, most others do too. So it is cheaper to read those and to begin again.
		const enoughToTell = 100
		if i == enoughToTell && p.Needs.HasLists() {
			return
		}
		all[i] = nil
		t.merge()
		if t.IsLeftOut() || t.isUnforeseen || !t.CheckIsNew(t.own) {
			continue
		}
		if d := planVM(t); len(t.Steps) > 0 {
			drafts = append(drafts, d)
		}
	}
	checkNewNames(drafts)
	putInOrder(p, drafts)
	var order sequence
	for _, d := range drafts {
		order.holdBack(d.target)
		book(d)
		order.add(d.target)
	}
}

// gathering holds a target for each VM that has been met.
type gathering struct {
	p    *kind.Planning
	all  []*target
	byID map[core.ID]*target
}

func (g *gathering) targetFor(vm *model.VM, origin core.Origin) *target {
	if g.byID[vm.ID] == nil {
		s := g.p.About(model.KindVM, vm.Named, origin)
		if vm.ID < 0 {
			s.Ref.ID = core.NoID
			s.Ref.Owner = vm.Owner.Name
		}
		g.p.Needs.Named[s.Ref] = vm.State
		g.byID[vm.ID] = newTarget(s, vm)
		g.all = append(g.all, g.byID[vm.ID])
	}
	return g.byID[vm.ID]
}

// gather gives a target for each VM that a block names or matches, or that is on a host which is drained.
func gather(p *kind.Planning, blocks []plan.Block) []*target {
	var fleets []plan.Block
	own := make([]plan.Block, 0, len(blocks))
	for _, block := range blocks {
		if block.IsFleet() {
			fleets = append(fleets, block)
		} else {
			own = append(own, block)
		}
	}
	g := &gathering{p: p, byID: map[core.ID]*target{}}
	var coming []*model.VM

	for vm, blocks := range core.Grouped(own, newFinder(p, own).find) {
		t := g.targetFor(vm, blocks[0].Origin)
		t.own = blocks
		if !t.isNew || t.IsLeftOut() {
			continue
		}
		// Fleets match a new VM by what its own blocks make of it.
		t.Merge(withOneState(blocks)...)
		if likeness := foreseeNewVM(t); likeness != nil {
			coming = append(coming, likeness)
		} else {
			t.isUnforeseen = true
		}
	}
	for _, f := range matchFleets(p, fleets, coming) {
		for _, vm := range f.vms {
			f.take(g.targetFor(vm, f.Origin))
		}
	}
	for _, drain := range capacity.MovesOf(p).Drains {
		for _, vm := range drain.VMs {
			g.targetFor(vm, drain.Origin).drain = drain
		}
	}
	return g.all
}

// withOneState gives a VM's own blocks without "ignore", if another of them gives a state.
func withOneState(blocks []plan.Block) []plan.Block {
	isIgnore := func(s plan.Setting) bool { return s.Field.Is(core.KeyState) && s.Value == ignore.Value() }
	givesState := func(b plan.Block) bool { return b.Get(core.KeyState).Or(ignore.Value()) != ignore.Value() }
	if len(blocks) == 1 || !slices.ContainsFunc(blocks, givesState) {
		return blocks
	}
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].Settings = slices.DeleteFunc(slices.Clone(blocks[i].Settings), isIgnore)
	}
	return blocks
}

// book counts the VM's steps against the quotas and hosts, and adds them to the plan.
func book(d draft) {
	if d.migration() != nil && !chooseDestination(d) {
		return
	}
	drawn := demandsOf(d).Book(d.Subject)
	checkPlacement(d)
	noteUnseenHost(d)
	if slices.ContainsFunc(d.Steps, dependsOnPlatform) {
		d.After = append(d.After, d.platformSteps...)
	}
	// The server would give one of these addresses to a NIC that asks for any.
	for _, nic := range slices.DeleteFunc(d.newNICs(), hasFixedAddress) {
		d.After = append(d.After, d.fixedOn[nic.IDUnder("NETWORK_ID")]...)
	}
	d.After = append(d.After, stepsSentToNICs(d.target)...)
	change := d.Commit()
	for _, nic := range d.newNICs() {
		if network := nic.IDUnder("NETWORK_ID"); hasFixedAddress(nic) {
			d.fixedOn[network] = append(d.fixedOn[network], change.Last())
		}
	}
	change.Fleets = d.fleetNames()
	change.WaitFor = d.want.waitFor()
	d.checkTakingBack(change)
	drawn.Until(change.Last())
	if d.drain != nil {
		d.drain.After = append(d.drain.After, change.Last())
	}
	end := d.want.State.Or(d.vm.State)
	if !end.HoldsHost() && end != model.Failed && end != model.Unknown && end != model.Transient {
		d.moves.Placed[d.vm.ID] = core.NoID
	}
}

// dependsOnPlatform reports whether hosts and clusters have a say in a step.
func dependsOnPlatform(step plan.Step) bool {
	_, to, _ := step.Transition()
	ops := []plan.Op{plan.OpCreate, model.OpResize, model.OpMigrate, model.OpAttachNIC, model.OpAttachDisk}
	return slices.Contains(ops, step.Op) || to == model.Running || to == model.Pending
}

// stepsSentToNICs gives the ends of the plan's changes to the networks and security groups that a VM has. The server
// fails to send those to a VM that is busy with a change of its own.
func stepsSentToNICs(t *target) (steps []core.StepID) {
	for _, nic := range t.vm.Devices(model.SectionNIC) {
		used := []core.Ref{t.Site.RefTo(model.KindNetwork, core.Named{ID: nic.IDUnder("NETWORK_ID")})}
		for _, group := range nic.SecurityGroups() {
			used = append(used, t.Site.RefTo(model.KindSecurityGroup, core.Named{ID: group}))
		}
		for _, ref := range used {
			if last := t.Planned(ref).Last; last != 0 && !t.isNew {
				steps = append(steps, last)
			}
		}
	}
	return steps
}
