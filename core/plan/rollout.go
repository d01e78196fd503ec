package plan

import (
	"slices"

	"oneplan/core/value"
)

// Rollout paces VM changes. Those of one batch go side by side, restarts too.
type Rollout struct {
	// Canary is how many go first. Any failure among them ends the rollout.
	Canary int `json:"canary,omitempty"`
	// Batch is how many go together after those. 0 stands for all, or for one if any of them restarts.
	Batch int            `json:"batch,omitempty"`
	Pause value.Duration `json:"pause,omitempty"`
	// MaxFailures is how many VMs may fail. After a batch that makes it more, no other starts.
	MaxFailures int `json:"max_failures,omitempty"`
	// ConfirmCanary has the run wait for a person after the canaries.
	ConfirmCanary bool `json:"confirm_canary,omitempty"`
	// OnFailure is empty or OnFailureUndo. RevertTo names a snapshot of the same plan that the undo also goes back to.
	OnFailure string `json:"on_failure,omitempty"`
	RevertTo  string `json:"revert_to,omitempty"`
}

// OnFailureUndo has a rollout that fails take back what it has changed.
const OnFailureUndo = "undo"

// Undoes reports whether the rollout takes its changes back if it fails.
func (r Rollout) Undoes() bool { return r.OnFailure == OnFailureUndo }

// Pace gives the rollout without what it does about a failure, and without its wait for a person.
func (r Rollout) Pace() Rollout {
	return Rollout{Canary: r.Canary, Batch: r.Batch, Pause: r.Pause, MaxFailures: r.MaxFailures}
}

// RolloutOf gives the rollout of a change's first fleet that has one, or else the plan's. It is nil if there is none.
func (p *Plan) RolloutOf(change Change) *Rollout {
	_, rollout := p.pacerOf(change)
	return rollout
}

func (p *Plan) pacerOf(change Change) (fleet string, _ *Rollout) {
	if !change.Object.Kind.RunsGuests() {
		return "", nil
	}
	for _, name := range change.Fleets {
		for _, fleet := range p.Fleets {
			if fleet.Name == name && fleet.Rollout != nil {
				return name, fleet.Rollout
			}
		}
	}
	return "", p.Rollout
}

// Fleet is what a plan keeps of a block that selects objects, and orders or paces them.
type Fleet struct {
	Name string `json:"name"`
	// After names every fleet that goes first, also by way of another.
	After   []string `json:"after,omitempty"`
	Rollout *Rollout `json:"rollout,omitempty"`
}

// Schedule is one rollout, laid over a plan.
type Schedule struct {
	Rollout
	// Fleet is empty for the plan's own rollout.
	Fleet string
	// Batches hold indexes into the plan's changes, in order. AreCanaries has an entry for each batch.
	Batches     [][]int
	AreCanaries []bool
}

// Schedules derives the batches from the changes.
func (p *Plan) Schedules() (schedules []Schedule) {
	rollouts := map[string]*Rollout{}
	members := map[string][]int{}
	var order []string
	for i, change := range p.Changes {
		name, rollout := p.pacerOf(change)
		if rollout == nil {
			continue
		}
		rollouts[name] = rollout
		if members[name] == nil {
			order = append(order, name)
		}
		members[name] = append(members[name], i)
	}
	for _, name := range order {
		s := Schedule{Rollout: *rollouts[name], Fleet: name}
		rest := members[name]
		if s.Batch == 0 && slices.ContainsFunc(rest, func(i int) bool { return p.Changes[i].Restarts() }) {
			s.Batch = 1
		}
		if s.Batch == 0 {
			s.Batch = len(rest)
		}
		waiting := make([]Disruption, len(rest))
		for n, i := range rest {
			waiting[n] = p.Changes[i].Disruption()
		}
		for batching := NewBatching(s.Rollout); len(rest) > 0; {
			count, areCanaries := batching.Next(waiting)
			s.Batches = append(s.Batches, rest[:count])
			s.AreCanaries = append(s.AreCanaries, areCanaries)
			rest = rest[count:]
			waiting = waiting[count:]
			if areCanaries {
				batching.Pass(count)
			}
		}
		schedules = append(schedules, s)
	}
	return schedules
}

// Batching cuts a rollout's changes into batches. A canary stands only for the changes that disrupt no more than its
// own, so a change that disrupts more than all before it is a canary too.
type Batching struct {
	rollout Rollout
	// level is the most disruption so far, and owed how many canaries must still pass at that level.
	level Disruption
	owed  int
}

// NewBatching is for a rollout whose Batch is not 0.
func NewBatching(rollout Rollout) *Batching { return &Batching{rollout: rollout, owed: rollout.Canary} }

// Next gives how many of the waiting changes go together next. It is at least one.
func (b *Batching) Next(waiting []Disruption) (count int, areCanaries bool) {
	if waiting[0] > b.level {
		b.level = waiting[0]
		b.owed = b.rollout.Canary
	}
	isUnproven := func(d Disruption) bool { return b.rollout.Canary > 0 && d > b.level || b.owed > 0 && d == b.level }
	areCanaries = isUnproven(waiting[0])
	most := b.rollout.Batch
	isOther := isUnproven
	if areCanaries {
		most = b.owed
		isOther = func(d Disruption) bool { return d != b.level }
	}
	batch := waiting[:min(most, len(waiting))]
	if at := slices.IndexFunc(batch, isOther); at >= 0 {
		return at, areCanaries
	}
	return len(batch), areCanaries
}

// Pass takes note of canaries that have succeeded.
func (b *Batching) Pass(canaries int) { b.owed -= canaries }

// NeedsCanary reports whether the change that is next would be a canary beside those of the last batch.
func (b *Batching) NeedsCanary(next Disruption) bool { return b.owed > 0 && next == b.level }
