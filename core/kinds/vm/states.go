package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// move is one power action, from the state that it is accepted in to the one that it ends in.
type move struct {
	op       plan.Op
	from, to core.PowerState
	cost     int
}

// What a move costs. Losing a guest's memory outweighs all else, and giving up a place on a host
// is worse than keeping it, because the scheduler may find no other.
const (
	costOfAction    = 1
	costOfLeaving   = 2
	costOfFreezing  = 10
	costOfRebooting = 100
)

// moves is the server's state graph. Hold cannot be reached dependably from any state but pending.
var moves = []move{
	{model.OpPoweroff, core.Running, core.Poweroff, costOfRebooting},
	{model.OpUndeploy, core.Running, core.Undeployed, costOfRebooting + costOfLeaving},
	{model.OpSuspend, core.Running, core.Suspended, costOfFreezing},
	{model.OpStop, core.Running, core.Stopped, costOfFreezing + costOfLeaving},
	{model.OpResume, core.Poweroff, core.Running, costOfRebooting},
	{model.OpUndeploy, core.Poweroff, core.Undeployed, costOfAction + costOfLeaving},
	{model.OpResume, core.Suspended, core.Running, costOfFreezing},
	{model.OpStop, core.Suspended, core.Stopped, costOfAction + costOfLeaving},
	{model.OpResume, core.Stopped, core.Running, costOfFreezing},
	{model.OpResume, core.Undeployed, core.Running, costOfRebooting},
	{model.OpRelease, core.Hold, core.Running, costOfRebooting},
	{plan.OpWait, core.Pending, core.Running, costOfRebooting},
	holdPending,
	{model.OpTerminate, core.Running, core.Done, costOfAction},
	{model.OpTerminate, core.Poweroff, core.Done, costOfAction},
	{model.OpTerminate, core.Suspended, core.Done, costOfAction},
	{model.OpTerminate, core.Stopped, core.Done, costOfAction},
	{model.OpTerminate, core.Undeployed, core.Done, costOfAction},
	{model.OpTerminate, core.Hold, core.Done, costOfAction},
	{model.OpTerminate, core.Pending, core.Done, costOfAction},
}

var holdPending = move{model.OpHold, core.Pending, core.Hold, costOfAction}

func (m move) shutsDown() bool { return m.from == core.Running && !m.to.HoldsMemory() }
func (m move) starts() bool    { return m.to == core.Running }

// cheapestRoute gives the moves that lead to a state and pass, for each of stops, one of its states.
func cheapestRoute(from, to core.PowerState, stops [][]core.PowerState) ([]move, bool) {
	type position struct {
		state  core.PowerState
		passed uint
	}
	type path struct {
		position
		moves []move
		cost  int
	}
	arrive := func(state core.PowerState, passed uint) position {
		for i, states := range stops {
			if slices.Contains(states, state) {
				passed |= 1 << i
			}
		}
		return position{state, passed}
	}
	goal := position{to, 1<<len(stops) - 1}
	seen := map[position]bool{}
	for open := []path{{position: arrive(from, 0)}}; len(open) > 0; {
		slices.SortStableFunc(open, func(a, b path) int { return cmp.Compare(a.cost, b.cost) })
		best := open[0]
		open = open[1:]
		if best.position == goal {
			return best.moves, true
		}
		if seen[best.position] {
			continue
		}
		seen[best.position] = true
		for _, m := range moves {
			if m.from == best.state {
				open = append(open, path{
					arrive(m.to, best.passed),
					append(slices.Clip(best.moves), m),
					best.cost + m.cost,
				})
			}
		}
	}
	return nil, false
}
