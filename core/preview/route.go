package preview

import (
	"oneplan/core"
	"oneplan/core/plan"
)

// Stop is one state on a VM's route.
type Stop struct {
	// Via is the step that leads here; the first stop has none.
	Via   string
	State core.PowerState
	// Edits are the steps that are made while the VM is in this state.
	Edits []string
}

// routeOf gives the states that a change takes a VM through, or nil if it leaves the state alone. names are its steps'.
func routeOf(change plan.Change, names []string) []Stop {
	route := []Stop{{}}
	for i, step := range change.Steps {
		last := &route[len(route)-1]
		switch from, to, moves := step.Transition(); {
		case step.When == plan.OnTimeout:
			last.Via += ", or " + names[i]
		case moves:
			if len(route) == 1 {
				last.State = core.PowerState(Safe(string(from)))
			}
			route = append(route, Stop{Via: names[i], State: core.PowerState(Safe(string(to)))})
		default:
			last.Edits = append(last.Edits, names[i])
		}
	}
	if len(route) == 1 {
		return nil
	}
	return route
}
