package vm

import (
	"cmp"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// checkRoute requires that power steps do what they say and join up, and that edits are made where they take effect.
func checkRoute(steps []plan.Step) error {
	var state core.PowerState
	shutDown := false
	for i, step := range steps {
		from, to, isMove := step.Transition()
		if !isMove {
			from = cmp.Or(core.PowerState(step.Edit(core.KeyState).After.Reveal()), step.ExpectedState())
			to = from
		}
		var wrong string
		switch {
		case step.BootDelay < 0, step.BootDelay > 0 && !step.StartsGuest(),
			(step.RerunsScript || step.PausesGuest) && !step.IsLive():
			wrong = "it tells of a guest that it neither boots nor changes"
		case step.Op == plan.OpWaitForGuest && (i == 0 || !steps[i-1].StartsGuest() && !steps[i-1].IsLive()):
			wrong = "it waits for a guest that has been neither started nor changed"
		case step.Op == plan.OpClearReady && i == len(steps)-1:
			wrong = "it clears READY, and nothing follows"
		case step.Op == plan.OpCheckGuest && i > 0:
			wrong = "it checks the guest in the middle of its change"
		case step.Guest != nil && validateChecks(step.Guest.Checks) != nil:
			wrong = validateChecks(step.Guest.Checks).Error()
		case step.IsAboutGuest(), step.Op.Recovers(), !isMove && !step.Await.IncludesRest():
			continue
		case isMove && !isKnownMove(step.Op, from, to):
			wrong = fmt.Sprintf("%.50q does not take a VM from %.50s to %.50s", step.Op, from, to)
		case step.When == plan.OnTimeout:
			if i == 0 || hardTwins[steps[i-1].Op] != step.Op || from != model.Running {
				return fmt.Errorf("step %d: it is not the hard form of the step before it", step.ID)
			}
		case step.When != plan.OnSuccess && step.When != plan.Always:
			wrong = "it runs on an unknown condition"
		case from == "" || state != "" && from != state:
			wrong = "it does not start where the step before it ends"
		case step.Op == model.OpMigrate && !from.HoldsHost():
			wrong = "it moves a VM that has no host"
		case step.Op == model.OpUpdateHardware && from.HoldsMemory():
			wrong = "it writes hardware while the VM is not off"
		case isMove && to == model.Running && shutDown && step.When != plan.Always:
			wrong = "a failure would leave the VM off"
		}
		if wrong != "" {
			return fmt.Errorf("step %d: %s", step.ID, wrong)
		}
		state = to
		shutDown = shutDown || move{from: from, to: to}.shutsDown()
	}
	return nil
}

func isKnownMove(op plan.Op, from, to core.PowerState) bool {
	return slices.ContainsFunc(moves, func(m move) bool {
		sameOp := m.op == op || m.shutsDown() && hardTwins[m.op] == op
		return sameOp && m.from == from && (m.to == to || op == model.OpRelease && to == model.Pending)
	})
}
