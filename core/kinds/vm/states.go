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
	{model.OpPoweroff, model.Running, model.Poweroff, costOfRebooting},
	{model.OpUndeploy, model.Running, model.Undeployed, costOfRebooting + costOfLeaving},
	{model.OpSuspend, model.Running, model.Suspended, costOfFreezing},
	{model.OpStop, model.Running, model.Stopped, costOfFreezing + costOfLeaving},
	{model.OpResume, model.Poweroff, model.Running, costOfRebooting},
	{model.OpUndeploy, model.Poweroff, model.Undeployed, costOfAction + costOfLeaving},
	{model.OpResume, model.Suspended, model.Running, costOfFreezing},
	{model.OpStop, model.Suspended, model.Stopped, costOfAction + costOfLeaving},
	{model.OpResume, model.Stopped, model.Running, costOfFreezing},
	{model.OpResume, model.Undeployed, model.Running, costOfRebooting},
	{model.OpRelease, model.Hold, model.Running, costOfRebooting},
	{plan.OpWait, model.Pending, model.Running, costOfRebooting},
	holdPending,
	{model.OpTerminate, model.Running, model.Done, costOfAction},
	{model.OpTerminate, model.Poweroff, model.Done, costOfAction},
	{model.OpTerminate, model.Suspended, model.Done, costOfAction},
	{model.OpTerminate, model.Stopped, model.Done, costOfAction},
	{model.OpTerminate, model.Undeployed, model.Done, costOfAction},
	{model.OpTerminate, model.Hold, model.Done, costOfAction},
	{model.OpTerminate, model.Pending, model.Done, costOfAction},
}

var holdPending = move{model.OpHold, model.Pending, model.Hold, costOfAction}

func (m move) shutsDown() bool { return m.from == model.Running && !m.to.HoldsMemory() }
func (m move) starts() bool    { return m.to == model.Running }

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
