package planner

import (
	"maps"
	"slices"

	"oneplan/core"
)

// fleet is a vms block, with the VMs that it has matched.
type fleet struct {
	core.FleetIntent
	vms []*core.VM
	// after names all the fleets that go first. It is whole once ordered is set.
	after            map[string]bool
	ordered, waiting bool
}

// wholePlan is the subject of findings that belong to no object, and so cannot be left out with one.
func (p *planner) wholePlan(origin core.Origin) *subject { return &subject{planner: p, origin: origin} }

func (p *planner) planRollouts(rollouts []core.Wish[core.Rollout]) {
	var merged core.Wish[core.Rollout]
	for _, rollout := range rollouts {
		mergeWish(p.wholePlan(rollout.Origin), "the rollout", &merged, rollout)
	}
	if merged.Given {
		p.plan.Rollout = &merged.Value
	}
}

// matchFleets also matches the VMs that are coming, so that the next plan finds nothing to add.
func (p *planner) matchFleets(intents []core.FleetIntent, coming []*core.VM) (fleets []*fleet) {
	byName := map[string]*fleet{}
	for _, intent := range intents {
		if earlier := byName[intent.Name]; earlier != nil {
			p.wholePlan(intent.Origin).block(intent.Origin, problemf(core.CodeConflict, "the vms block at %s is called %q too.", earlier.Origin, intent.Name).fix("Rename one."))
			continue
		}
		f := &fleet{FleetIntent: intent, after: map[string]bool{}}
		f.vms = p.wholePlan(intent.Origin).match(f, coming)
		fleets, byName[f.Name] = append(fleets, f), f
	}
	followed := map[string]bool{}
	for _, f := range fleets {
		p.order(f, byName)
		maps.Copy(followed, f.after)
	}
	for _, f := range fleets {
		if kept := (core.Fleet{Name: f.Name, After: slices.Sorted(maps.Keys(f.after))}); f.Rollout.Given || len(f.after) > 0 || followed[f.Name] {
			if f.Rollout.Given {
				kept.Rollout = &f.Rollout.Value
			}
			p.plan.Fleets = append(p.plan.Fleets, kept)
		}
	}
	return fleets
}

func (p *planner) order(f *fleet, byName map[string]*fleet) {
	if f.ordered {
		return
	}
	f.waiting = true
	for _, nameOrID := range f.After {
		switch s, first := p.wholePlan(nameOrID.Origin), byName[nameOrID.Name]; {
		case first == nil:
			s.block(nameOrID.Origin, problemf(core.CodeNotFound, "there is no vms block %q for %q to go after.", nameOrID.Name, f.Name).
				fix("%s", core.DidYouMean(nameOrID.Name, slices.Sorted(maps.Keys(byName)), "Name another vms block of these specs.")))
		case first.waiting:
			s.block(nameOrID.Origin, problemf(core.CodeConflict, "the vms blocks %q and %q each go after the other.", f.Name, first.Name).fix("Remove one after."))
		default:
			p.order(first, byName)
			f.after[first.Name] = true
			maps.Copy(f.after, first.after)
		}
	}
	f.waiting, f.ordered = false, true
}

func (s *subject) match(f *fleet, coming []*core.VM) (matched []*core.VM) {
	var candidates []*core.VM
	if f.Match.OnlyIDs() {
		for _, id := range distinctIDs(f.Match.IDs) {
			if vm, readStatus := byID(s.planner, &s.cloud.VMs, core.KindVM, id); readStatus == core.Seen && vm.State != core.Done {
				candidates = append(candidates, vm)
			} else if readStatus == core.Forbidden || readStatus != core.Unread && !f.Delete.Value {
				s.warn(f.Match.Origin, problemf(core.CodeNoMatch, "vms %q names VM %d, and %s can see no such VM.", f.Name, id, s.site.Caller.Name))
			}
		}
	} else if s.hasSearched(core.VMTerm{Match: f.Match}) {
		candidates = slices.DeleteFunc(append(s.cloud.VMs.All(), coming...), not(s.selects(f.Match)))
	}
	if matched = candidates; f.Except != nil {
		matched = slices.DeleteFunc(slices.Clone(candidates), s.selects(f.Except))
	}
	switch {
	case len(matched) == 0 && (len(candidates) > 0 || !f.Match.OnlyIDs()):
		s.warn(f.Match.Origin, problemf(core.CodeNoMatch, "vms %q matches no VM that %s can see.", f.Name, s.site.Caller.Name).fix("Check match and except: all keys of one must hold."))
	case f.Except != nil && len(matched) == len(candidates):
		s.warn(f.Except.Origin, problemf(core.CodeNoMatch, "the except of vms %q leaves out none of its VMs.", f.Name).fix("Check it: all its keys must hold."))
	}
	return matched
}

func not[T any](test func(T) bool) func(T) bool { return func(item T) bool { return !test(item) } }

func distinctIDs(ids []core.ID) []core.ID { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// selects gives a selector's whole test. A VM is in the cluster of its host, if it has one now.
func (s *subject) selects(selector *core.Selector) func(*core.VM) bool {
	var clusters []core.Ref
	for _, name := range selector.Clusters {
		if cluster, found := existing(s, &s.cloud.Clusters, core.KindCluster, name, selector.Origin); found && s.has(core.KindHost, core.NoID) {
			clusters = append(clusters, s.refTo(core.KindCluster, cluster.Named))
		}
	}
	return func(vm *core.VM) bool {
		cluster := vm.Placement.Cluster
		if host, readStatus := s.cloud.Hosts.Get(vm.Placement.Host); readStatus == core.Seen {
			cluster = host.Cluster.ID
		}
		return selector.Admits(vm) &&
			(len(selector.Clusters) == 0 || vm.Host() != "" && slices.ContainsFunc(clusters, func(c core.Ref) bool { return c.ID == cluster }))
	}
}

// join makes the VM one of a fleet's, as far as order and pace go.
func (j *vmJob) join(f *fleet) {
	for _, other := range j.fleets {
		if f.after[other.Name] || other.after[f.Name] {
			j.block(f.Origin, problemf(core.CodeConflict, "the VM is in the vms blocks %q and %q, and one of them goes after the other.", other.Name, f.Name).
				fix("Leave it out of one, with except."))
		}
		if f.Rollout.Given && other.Rollout.Given {
			j.block(f.Origin, problemf(core.CodeConflict, "the VM is in the vms blocks %q and %q, and each has a rollout.", other.Name, f.Name).
				fix("Leave it out of one, with except."))
		}
	}
	j.fleets = append(j.fleets, f)
}

// turn is higher than that of every VM which this one goes after.
func (j *vmJob) turn() (turn int) {
	for _, f := range j.fleets {
		turn = max(turn, j.turns[f.Name])
	}
	return turn
}

// takeTurns numbers the fleets. One that shares a VM with a later one is as late as that, for those that follow it.
func (p *planner) takeTurns(jobs []*vmJob) {
	p.turns = map[string]int{}
	latest := map[string]int{}
	for round, changed := 0, len(p.plan.Fleets) > 0; changed; round++ {
		if changed = false; round > len(p.plan.Fleets)+1 {
			p.wholePlan(core.Origin{}).block(core.Origin{}, problemf(core.CodeConflict, "vms blocks share VMs so that each has to go after another.").
				fix("Leave those VMs out of all blocks but one, with except."))
			return
		}
		for _, j := range jobs {
			for _, f := range j.fleets {
				latest[f.Name] = max(latest[f.Name], j.turn())
			}
		}
		for _, f := range p.plan.Fleets {
			for _, first := range f.After {
				if p.turns[f.Name] <= latest[first] {
					p.turns[f.Name], changed = latest[first]+1, true
				}
			}
		}
	}
}

// fleetNames gives those of the VM's fleets that the plan keeps.
func (j *vmJob) fleetNames() (names []string) {
	for _, kept := range j.planner.plan.Fleets {
		if slices.ContainsFunc(j.fleets, func(f *fleet) bool { return f.Name == kept.Name }) {
			names = append(names, kept.Name)
		}
	}
	return names
}

// leaveOff drops a fleet's wish for a state that the VM could reach only by booting on the way.
func (j *vmJob) leaveOff() {
	end := j.want.State.Value
	if direct, _ := cheapestRoute(j.vm.State, end, nil); end != core.Running && !j.want.AllowStarting.Value && slices.ContainsFunc(direct, move.starts) {
		j.note(problemf(core.CodeLeftOff, "it is left %s: the way to %s would boot it.", j.vm.State, end).fix("To take that way, set allow_starting_for_update = true."))
		j.want.State = core.Wish[core.VMState]{}
	}
}
