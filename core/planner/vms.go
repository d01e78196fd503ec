package planner

import (
	"cmp"
	"slices"

	"oneplan/core"
)

// gatherVMs gives a job for each VM that a block names or matches, or that is on a host which is drained.
func (p *planner) gatherVMs(intents core.Intents) (jobs []*vmJob) {
	byID, own := map[core.ID]*vmJob{}, map[core.ID][]core.VMIntent{}
	jobFor := func(vm *core.VM, origin core.Origin) *vmJob {
		if byID[vm.ID] == nil {
			j := &vmJob{subject: p.about(core.KindVM, vm.Named, origin), vm: vm}
			if j.isNew = vm.ID < 0; j.isNew {
				j.ref.ID, j.ref.Owner = core.NoID, vm.Owner.Name
			}
			j.owner, j.group = p.refTo(core.KindUser, vm.Owner), p.refTo(core.KindGroup, vm.Group)
			j.stored = j.readsTextsOf(vm)
			p.needs.Named[j.ref] = vm.State
			jobs, byID[vm.ID] = append(jobs, j), j
		}
		return byID[vm.ID]
	}
	p.addNewVMs(intents.VMs)
	var coming []*core.VM
	unforeseen := map[*vmJob]bool{}
	for vm, blocks := range grouped(intents.VMs, p.findVM) {
		j := jobFor(vm, blocks[0].Origin)
		if own[vm.ID] = blocks; !j.isNew || j.isLeftOut() {
			continue
		}
		if likeness := j.foresee(blocks); likeness != nil {
			coming = append(coming, likeness)
		} else {
			unforeseen[j] = true
		}
	}
	for _, f := range p.matchFleets(intents.Fleets, coming) {
		for _, vm := range f.vms {
			jobFor(vm, f.Origin).join(f)
		}
	}
	for _, d := range p.drains {
		for _, vm := range d.vms {
			jobFor(vm, d.origin).drain = d
		}
	}
	for _, j := range jobs {
		j.merge(own[j.vm.ID])
	}
	return slices.DeleteFunc(jobs, func(j *vmJob) bool { return j.isLeftOut() || unforeseen[j] })
}

func (p *planner) planVMs(intents core.Intents) {
	jobs := p.gatherVMs(intents)
	for _, j := range jobs {
		j.plan()
	}
	jobs = slices.DeleteFunc(jobs, func(j *vmJob) bool { return len(j.steps) == 0 })
	p.takeTurns(jobs)
	// What gives quota or room back goes first, so that the others can count on it. Of the VMs that
	// move, the largest choose their hosts first.
	type rank struct{ turn, stage, size int }
	ranks := map[*vmJob]rank{}
	for _, j := range jobs {
		r := rank{turn: j.turn(), stage: 2}
		if j.migration() != nil {
			r.stage, r.size = 1, -int(j.vm.Memory)
		} else if j.onlyGivesBack() {
			r.stage = 0
		}
		ranks[j] = r
	}
	slices.SortStableFunc(jobs, func(a, b *vmJob) int {
		x, y := ranks[a], ranks[b]
		return cmp.Or(cmp.Compare(x.turn, y.turn), cmp.Compare(x.stage, y.stage), cmp.Compare(x.size, y.size))
	})
	for _, j := range jobs {
		j.book()
	}
}

// book counts the VM's steps against the quotas and hosts, and adds them to the plan.
func (j *vmJob) book() {
	if j.migration() != nil && !j.chooseDestination() {
		return
	}
	after, drawn := j.draw()
	j.checkPlacement()
	j.noteUnseenHost()
	if j.dependsOnPlatform() {
		after = append(after, j.platform...)
	}
	detail := j.vm.Detail()
	if j.isNew {
		detail = core.DetailOf(j.ref.Owner)
	}
	last := j.commit(detail, after)
	change := &j.planner.plan.Changes[len(j.planner.plan.Changes)-1]
	change.Fleets = j.fleetNames()
	change.WaitFor = j.want.WaitFor()
	for _, m := range drawn {
		m.changes = append(m.changes, last)
	}
	if j.drain != nil {
		j.drain.after = append(j.drain.after, last)
	}
	if end := j.want.State.Or(j.vm.State); !end.HoldsHost() && end != core.Failed && end != core.Unknown && end != core.Transient {
		j.placed[j.vm.ID] = core.NoID
	}
}
