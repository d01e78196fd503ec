package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

// putInOrder sorts the drafts by their fleets' turns. Within a turn, a VM that is down goes first, and then what gives
// a name, quota or room back, so that the others can count on it. Of the VMs that move, the largest choose their hosts
// first. Where there is a canary, the changes that disrupt most come first, so that it is one of those.
func putInOrder(p *kind.Planning, drafts []draft) {
	const (
		isDown = iota
		givesBack
		migrates
		takesFixedAddress
		takes
		takesName
	)
	type rank struct{ turn, stage, disruption, size int }
	turns := takeTurns(p, drafts)
	freed := map[string]bool{}
	for _, t := range drafts {
		freed[t.vm.Name] = freed[t.vm.Name] || t.isRenamed()
	}
	ranks := map[*target]rank{}
	for _, t := range drafts {
		r := rank{turn: turns.of(t.target), stage: takes}
		switch {
		case t.isDown():
			r.stage = isDown
		case t.isNew && freed[t.Ref.Name]:
			r.stage = takesName
		case t.migration() != nil:
			r.stage = migrates
			r.size = -int(t.vm.Memory)
		case demandsOf(t).OnlyGiveBack():
			r.stage = givesBack
		case slices.ContainsFunc(t.newNICs(), hasFixedAddress):
			r.stage = takesFixedAddress
		}
		change := plan.Change{Object: t.Ref, Fleets: t.fleetNames(), Steps: t.Steps}
		if rollout := p.Plan.RolloutOf(change); rollout != nil && rollout.Canary > 0 {
			r.disruption = -int(change.Disruption())
		}
		ranks[t.target] = r
	}
	slices.SortStableFunc(drafts, func(a, b draft) int {
		x := ranks[a.target]
		y := ranks[b.target]
		return cmp.Or(x.turn-y.turn, x.stage-y.stage, x.disruption-y.disruption, x.size-y.size)
	})
}

func (t *target) isRenamed() bool {
	return slices.ContainsFunc(t.Steps, func(step plan.Step) bool { return step.Op == plan.OpRename })
}

func (t *target) isDown() bool {
	return slices.ContainsFunc(t.own, func(block plan.Block) bool { return block.IsDown })
}

// sequence holds the last steps of the VMs so far that later ones have to wait for. The zero sequence is empty.
type sequence struct {
	down []core.StepID
	// renamed goes by the old names.
	renamed map[string][]core.StepID
}

// holdBack has a new VM wait for the one whose name it takes, and a healthy one for those that are down.
func (q *sequence) holdBack(t *target) {
	change := plan.Change{Steps: t.Steps}
	if !t.isDown() && change.InterruptsGuest() {
		t.After = append(t.After, q.down...)
	}
	if t.isNew {
		t.After = append(t.After, q.renamed[t.Ref.Name]...)
	}
}

func (q *sequence) add(t *target) {
	last := t.Planned(t.Ref).Last
	if t.isDown() {
		q.down = append(q.down, last)
	}
	if t.isRenamed() {
		if q.renamed == nil {
			q.renamed = map[string][]core.StepID{}
		}
		q.renamed[t.Ref.Name] = append(q.renamed[t.Ref.Name], last)
	}
}
