package core

import "slices"

// Rollout paces VM changes. Those of one batch go side by side, restarts too.
type Rollout struct {
	// Canary is how many go first. Any failure among them ends the rollout.
	Canary int `json:"canary,omitempty"`
	// Batch is how many go together after those. 0 stands for all, or for one if any of them restarts.
	Batch int      `json:"batch,omitempty"`
	Pause Duration `json:"pause,omitempty"`
	// MaxFailures is how many VMs may fail. After a batch that makes it more, no other starts.
	MaxFailures int `json:"max_failures,omitempty"`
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
	// Batches hold indexes into the plan's changes, in order. The canaries are the first.
	Batches [][]int
}

// Schedules derives the batches from the changes. A VM goes by the rollout of its first fleet that has one, or else by
// the plan's.
func (p *Plan) Schedules() (schedules []Schedule) {
	rollouts := map[string]*Rollout{"": p.Rollout}
	members := map[string][]int{}
	for _, fleet := range p.Fleets {
		rollouts[fleet.Name] = fleet.Rollout
	}
	var order []string
	for i, change := range p.Changes {
		var name string
		if at := slices.IndexFunc(change.Fleets, func(fleet string) bool { return rollouts[fleet] != nil }); at >= 0 {
			name = change.Fleets[at]
		}
		if !change.Object.Kind.RunsGuests() || rollouts[name] == nil {
			continue
		}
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
		s.Canary = min(s.Canary, len(rest))
		if s.Canary > 0 {
			s.Batches = [][]int{rest[:s.Canary]}
			rest = rest[s.Canary:]
		}
		if s.Batch == 0 {
			s.Batch = max(len(rest), 1)
		}
		s.Batches = slices.AppendSeq(s.Batches, slices.Chunk(rest, s.Batch))
		schedules = append(schedules, s)
	}
	return schedules
}
