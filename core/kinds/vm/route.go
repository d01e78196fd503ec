package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// router finds the states that a VM must pass for its edits, and adds the steps.
type router struct{ *target }

func (r router) planRoute() {
	start := r.vm.State
	end := r.want.State.Or(start)
	if end == core.Hold && start != core.Hold && r.vm.Placement.Starts > 0 {
		r.Block(r.want.State.Origin, msgCannotHoldAgain.With())
		return
	}
	calls := r.calls(end)
	if end == start && len(calls) == 0 {
		return
	}
	route, found := r.route(start, end, calls)
	if !found {
		r.Block(r.Origin,
			msgNotOnHold.With(fieldsOf(calls, func(c plannedCall) bool {
				return !slices.Contains(c.states,
					core.Hold)
			})))
		return
	}
	r.checkConsent(route, calls, end)
	r.addSteps(route, calls, end)
}

func (r router) route(start, end core.PowerState, calls []plannedCall) ([]move, bool) {
	var lead []move
	var stops [][]core.PowerState
	for _, c := range calls {
		if !slices.ContainsFunc(stops, func(states []core.PowerState) bool { return slices.Equal(states, c.states) }) {
			stops = append(stops, c.states)
		}
		// A pending VM may be placed at any moment, or never: hold it for what can be done there.
		if start == core.Pending && slices.Contains(c.states, core.Hold) {
			start = core.Hold
			lead = []move{holdPending}
		}
	}
	if end == core.Pending {
		end = core.Running
	}
	route, found := cheapestRoute(start, end, stops)
	return append(lead, route...), found
}

func fieldsOf(calls []plannedCall, pick func(plannedCall) bool) string {
	var names []string
	for _, c := range calls {
		for _, edit := range c.edits {
			isShown := edit.Field.IsPart() || !c.edits[0].Field.IsPart()
			if pick(c) && isShown {
				names = append(names, edit.Field.String())
			}
		}
	}
	return cmp.Or(core.List(names, "and"), string(keyRestartOnce))
}

// checkConsent blocks the disruption that the edits add to what the desired state asks for.
func (r router) checkConsent(route []move, calls []plannedCall, end core.PowerState) {
	needsConsent := func(c plannedCall) bool {
		// restart_on_change is a consent of its own, unless stopping is expressly refused.
		return !c.whyOff.IsZero() && !c.isAskedFor && (c.op != model.OpUpdateContext || r.want.AllowStopping.Given)
	}
	if at := slices.IndexFunc(calls, needsConsent); at >= 0 && slices.ContainsFunc(route, move.shutsDown) &&
		(end.HoldsMemory() || end == core.Pending) && !r.want.AllowStopping.Value && !r.restarts {
		r.Block(r.Origin, msgNeedsStop.With(fieldsOf(calls, needsConsent), calls[at].whyOff))
	}
	direct, _ := cheapestRoute(r.vm.State, end, nil)
	if r.vm.State != core.Running && end != core.Running && end != core.Pending && !r.want.AllowStarting.Value &&
		slices.ContainsFunc(route, move.starts) && !slices.ContainsFunc(direct, move.starts) {
		r.Block(r.Origin, msgNeedsStart.With(fieldsOf(calls, func(plannedCall) bool { return true }), r.vm.State))
	}
}

// stationOf gives the point of the route at which a call is done: 0 is before the first move.
// While the guest is off is best, and of those the last before it starts, when the least can still go wrong.
func stationOf(c plannedCall, states []core.PowerState) int {
	best := -1
	for i, state := range states {
		switch {
		case !slices.Contains(c.states, state):
		case best < 0, states[best] == core.Running && state != core.Running:
			best = i
		case state != core.Running && !slices.Contains(states[:i], core.Running):
			best = i
		}
	}
	return best
}

func (r router) addSteps(route []move, calls []plannedCall, end core.PowerState) {
	states := []core.PowerState{r.vm.State}
	for _, m := range route {
		states = append(states, m.to)
	}
	for i, state := range states {
		for _, c := range calls {
			if stationOf(c, states) == i && len(c.edits) > 0 {
				r.addCall(c, state, route[i:])
			}
		}
		if i == len(route) {
			break
		}
		m := route[i]
		isLast := i == len(route)-1
		when := plan.OnSuccess
		// These take back a disruption: the start after a stop, and the stop after a start.
		if m.starts() && slices.ContainsFunc(route[:i], move.shutsDown) ||
			isLast && m.from == core.Running && r.vm.State != core.Running ||
			m.op == model.OpRelease && r.vm.State == core.Pending {
			when = plan.Always
		}
		if m.op == model.OpRelease && end == core.Pending && isLast &&
			!slices.ContainsFunc(calls, func(c plannedCall) bool { return stationOf(c, states) > i }) {
			m.to = core.Pending
		}
		r.addMove(m, when)
	}
}

func (r router) addCall(c plannedCall, state core.PowerState, ahead []move) {
	step := plan.Step{
		Op:      c.op,
		Sets:    c.edits,
		When:    plan.OnSuccess,
		Await:   cmp.Or(c.await, plan.AwaitSettled),
		Timeout: value.Duration(r.timeout()),
		Expects: append([]plan.Condition{{Field: core.StateField, Value: state.Value()}}, c.expects...),
	}
	stored := func(whenSeen core.Message) core.Message { return msgStored.With(whenSeen) }
	switch {
	case c.op == model.OpUpdateContext && state == core.Running:
		whenSeen := contextEditor(r).whenGuestSees()
		step.Note = stored(whenSeen)
		r.Note(msgTakesEffect.With(whenSeen))
	case c.op == model.OpUpdateContext && len(ahead) == 0:
		step.Note = stored(nextBoot)
	case c.op == model.OpUpdateContext:
		step.Note = stored(msgSeenAtStart.With())
	case c.op == model.OpResize && state == core.Running && c.edits[0].Field.Is(model.KeyCPU):
		r.Note(msgCPUAtNextBoot.With())
	}
	r.Steps = append(r.Steps, step)
}

var hardTwins = map[plan.Op]plan.Op{
	model.OpPoweroff:  model.OpPoweroffHard,
	model.OpUndeploy:  model.OpUndeployHard,
	model.OpTerminate: model.OpTerminateHard,
}

func (r router) addMove(m move, when plan.When) {
	step := plan.Step{
		Op:      m.op,
		Sets:    []plan.Edit{kind.WordEdit(core.KeyState, m.from, m.to)},
		When:    when,
		Await:   plan.AwaitSettled,
		Timeout: value.Duration(r.timeout()),
	}
	if m.to == core.Pending {
		step.Await = plan.AwaitLeft
	}
	way := r.want.Shutdown.Or(core.ShutdownGraceful)
	if !m.shutsDown() || way == core.ShutdownGraceful {
		r.Steps = append(r.Steps, step)
		return
	}
	hard := step
	loss := msgPowerIsCut.With()
	hard.Op = hardTwins[m.op]
	if way == core.ShutdownGracefulThenHard {
		step.Timeout = value.Duration(r.want.ShutdownGrace.Or(defaultShutdownGrace))
		hard.When = plan.OnTimeout
		loss.Message = msgIfNotOff.With(step.Timeout, loss.Message)
		r.Steps = append(r.Steps, step)
	}
	r.Steps = append(r.Steps, hard)
	r.Warn(r.want.Shutdown.Origin, loss)
}

var (
	msgCannotHoldAgain = core.DefineFinding(core.CodeNoRoute, "vm.cannot-hold-again",
		"the VM has run, and only one that never has can be put on hold.",
		`To keep it off and free its host, use desired_state = "undeployed".`)
	msgNotOnHold = core.DefineFinding(core.CodeNoRoute, "vm.not-on-hold",
		"%s cannot be changed while the VM is on hold.",
		`Give a desired_state that releases it, such as "poweroff".`)
	msgNeedsStop = core.DefineFinding(core.CodeNeedsStop, "vm.needs-stop",
		"changing %s needs the guest shut down: %s.",
		"Set allow_stopping_for_update = true.")
	msgNeedsStart = core.DefineFinding(core.CodeNeedsStart, "vm.needs-start",
		"changing %s needs the guest woken: the server allows no such edit while it is %s.",
		"Set allow_starting_for_update = true.")
	msgStored      = core.DefineMessage("vm.stored", "stored; %s")
	msgTakesEffect = core.DefineFinding(core.CodeTakesEffect, "vm.takes-effect",
		"%s.",
		"")
	msgSeenAtStart   = core.DefineMessage("vm.seen-at-start", "the guest sees it when it starts")
	msgCPUAtNextBoot = core.DefineFinding(core.CodeTakesEffect, "vm.cpuat-next-boot",
		"the new cpu share counts for quotas and scheduling at once, and for the guest from its next boot.",
		"")
	msgPowerIsCut = core.DefineFinding(core.CodeHardStop, "vm.power-is-cut",
		"its power is cut; what it has not written to disk is lost.",
		"")
	msgIfNotOff = core.DefineMessage("vm.if-not-off", "if the guest is not off after %s, %s")
)
