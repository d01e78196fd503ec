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

func planRoute(d draft) {
	start := d.vm.State
	end := d.want.State.Or(start)
	if end == model.Hold && start != model.Hold && d.vm.Placement.Starts > 0 {
		d.Block(d.want.State.Origin, msgCannotHoldAgain.With())
		return
	}
	calls := callsInOrder(d, end)
	if end == start && len(calls) == 0 {
		return
	}
	route, found := findRoute(start, end, calls)
	if !found {
		d.Block(d.Origin,
			msgNotOnHold.With(fieldsOf(calls, func(c plannedCall) bool {
				return !slices.Contains(c.states,
					model.Hold)
			})))
		return
	}
	checkConsent(d, route, calls, end)
	addSteps(d, route, calls, end)
}

func findRoute(start, end core.PowerState, calls []plannedCall) ([]move, bool) {
	var lead []move
	var stops [][]core.PowerState
	for _, c := range calls {
		if !slices.ContainsFunc(stops, func(states []core.PowerState) bool { return slices.Equal(states, c.states) }) {
			stops = append(stops, c.states)
		}
		// A pending VM may be placed at any moment, or never: hold it for what can be done there.
		if start == model.Pending && slices.Contains(c.states, model.Hold) {
			start = model.Hold
			lead = []move{holdPending}
		}
	}
	if end == model.Pending {
		end = model.Running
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
func checkConsent(d draft, route []move, calls []plannedCall, end core.PowerState) {
	needsConsent := func(c plannedCall) bool {
		// restart_on_change is a consent of its own, unless stopping is expressly refused.
		return !c.whyOff.IsZero() && !c.isAskedFor && (c.op != model.OpUpdateContext || d.want.AllowStopping.Given)
	}
	if at := slices.IndexFunc(calls, needsConsent); at >= 0 && slices.ContainsFunc(route, move.shutsDown) &&
		(end.HoldsMemory() || end == model.Pending) && !d.want.AllowStopping.Value && !d.restart.stopsGuest {
		d.Block(d.Origin, msgNeedsStop.With(fieldsOf(calls, needsConsent), calls[at].whyOff))
	}
	direct, _ := cheapestRoute(d.vm.State, end, nil)
	if d.vm.State != model.Running && end != model.Running && end != model.Pending && !d.want.AllowStarting.Value &&
		slices.ContainsFunc(route, move.starts) && !slices.ContainsFunc(direct, move.starts) {
		d.Block(d.Origin, msgNeedsStart.With(fieldsOf(calls, func(plannedCall) bool { return true }), d.vm.State))
	}
}

// stationOf gives the point of the route at which a call is done: 0 is before the first move.
// While the guest is off is best, and of those the last before it starts, when the least can still go wrong.
func stationOf(c plannedCall, states []core.PowerState) int {
	best := -1
	for i, state := range states {
		switch {
		case !slices.Contains(c.states, state):
		case best < 0, states[best] == model.Running && state != model.Running:
			best = i
		case state != model.Running && !slices.Contains(states[:i], model.Running):
			best = i
		}
	}
	return best
}

func addSteps(d draft, route []move, calls []plannedCall, end core.PowerState) {
	states := []core.PowerState{d.vm.State}
	for _, m := range route {
		states = append(states, m.to)
	}
	for i, state := range states {
		for _, c := range calls {
			if stationOf(c, states) == i && len(c.edits) > 0 {
				addCall(d, c, state, route[i:])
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
			isLast && m.from == model.Running && d.vm.State != model.Running ||
			m.op == model.OpRelease && d.vm.State == model.Pending {
			when = plan.Always
		}
		if m.op == model.OpRelease && end == model.Pending && isLast &&
			!slices.ContainsFunc(calls, func(c plannedCall) bool { return stationOf(c, states) > i }) {
			m.to = model.Pending
		}
		addMove(d.target, m, when)
	}
}

func addCall(d draft, c plannedCall, state core.PowerState, ahead []move) {
	step := plan.Step{
		Op:      c.op,
		Sets:    c.edits,
		When:    plan.OnSuccess,
		Await:   cmp.Or(c.await, plan.AwaitSettled),
		Timeout: value.Duration(d.timeout()),
		Expects: append([]plan.Condition{{Field: core.StateField, Value: state.Value()}}, c.expects...),
	}
	stored := func(whenSeen core.Message) core.Message { return msgStored.With(whenSeen) }
	switch {
	case c.op == model.OpUpdateContext && state == model.Running:
		whenSeen := whenGuestSees(d)
		step.Note = stored(whenSeen)
		d.Note(msgTakesEffect.With(whenSeen))
	case c.op == model.OpUpdateContext && len(ahead) == 0:
		step.Note = stored(nextBoot)
	case c.op == model.OpUpdateContext:
		step.Note = stored(msgSeenAtStart.With())
	case c.op == model.OpResize && state == model.Running && c.edits[0].Field.Is(model.KeyCPU):
		d.Note(msgCPUAtNextBoot.With())
	}
	d.Steps = append(d.Steps, step)
}

var hardTwins = map[plan.Op]plan.Op{
	model.OpPoweroff:  model.OpPoweroffHard,
	model.OpUndeploy:  model.OpUndeployHard,
	model.OpTerminate: model.OpTerminateHard,
}

func addMove(t *target, m move, when plan.When) {
	step := plan.Step{
		Op:      m.op,
		Sets:    []plan.Edit{kind.WordEdit(core.KeyState, m.from, m.to)},
		When:    when,
		Await:   plan.AwaitSettled,
		Timeout: value.Duration(t.timeout()),
	}
	if m.to == model.Pending {
		step.Await = plan.AwaitLeft
	}
	way := t.want.Shutdown.Or(core.ShutdownGraceful)
	if !m.shutsDown() || way == core.ShutdownGraceful {
		t.Steps = append(t.Steps, step)
		return
	}
	hard := step
	loss := msgPowerIsCut.With()
	hard.Op = hardTwins[m.op]
	if way == core.ShutdownGracefulThenHard {
		step.Timeout = value.Duration(t.want.ShutdownGrace.Or(defaultShutdownGrace))
		hard.When = plan.OnTimeout
		loss.Message = msgIfNotOff.With(step.Timeout, loss.Message)
		t.Steps = append(t.Steps, step)
	}
	t.Steps = append(t.Steps, hard)
	t.Warn(t.want.Shutdown.Origin, loss)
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
