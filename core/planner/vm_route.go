package planner

import (
	"fmt"
	"slices"

	"oneplan/core"
)

// chore is the edits of one call, with the states in which they take effect.
type chore struct {
	op     core.Op
	edits  []core.Edit
	states []core.VMState
	// whyOff says why the chore cannot be done while the VM runs, if it cannot.
	whyOff string
}

// chores lists the edits in the order in which they are made. Context is last: it may refer to the rest.
func (j *vmJob) chores(end core.VMState) []chore {
	if j.isNew {
		return nil
	}
	off := []core.VMState{core.Poweroff, core.Undeployed}
	anywhere := append(slices.Clone(off), core.Running)
	// A held VM that was stopped will be restored, not booted.
	if !j.vm.Placement.Saved {
		off = append(off, core.Hold)
	}
	live := []core.VMState{core.Poweroff, core.Undeployed, core.Running, core.Hold}
	where := func(whyOff string, otherwise []core.VMState) []core.VMState {
		if whyOff != "" {
			return off
		}
		return otherwise
	}
	var whyRestart string
	if j.want.RestartOnChange.Value && j.vm.State.HoldsMemory() && end.HoldsMemory() {
		whyRestart = "restart_on_change is set"
	}
	notLive := j.whyNotLive()
	chores := []chore{
		{core.OpResize, j.size, where(notLive, append(slices.Clone(off), core.Running)), notLive},
		{core.OpUpdateHardware, j.hardware, off, "hardware takes effect only in a new boot"},
	}
	for _, disk := range j.disks {
		chores = append(chores, chore{op: core.OpGrowDisk, edits: []core.Edit{disk}, states: anywhere})
	}
	chores = append(chores, chore{core.OpUpdateContext, j.context, where(whyRestart, live), whyRestart})
	return slices.DeleteFunc(chores, func(c chore) bool { return len(c.edits) == 0 })
}

func (j *vmJob) planRoute() {
	start := j.vm.State
	end := j.want.State.Or(start)
	if end == core.Hold && start != core.Hold && j.vm.Placement.Starts > 0 {
		j.block(j.want.State.Origin, problemf(core.CodeNoRoute, "the VM has run, and only one that never has can be put on hold.").
			fix(`To keep it off and free its host, use desired_state = "undeployed".`))
		return
	}
	chores := j.chores(end)
	if end == start && len(chores) == 0 {
		return
	}
	route, found := j.route(start, end, chores)
	if !found {
		j.block(j.origin, problemf(core.CodeNoRoute, "%s cannot be changed while the VM is on hold.", fieldsOf(chores, func(c chore) bool { return !slices.Contains(c.states, core.Hold) })).
			fix(`Give a desired_state that releases it, such as "poweroff".`))
		return
	}
	j.checkConsent(route, chores, end)
	j.addSteps(route, chores, end)
}

func (j *vmJob) route(start, end core.VMState, chores []chore) ([]move, bool) {
	var lead []move
	var stops [][]core.VMState
	for _, c := range chores {
		stops = append(stops, c.states)
		// A pending VM may be placed at any moment, or never: hold it for what can be done there.
		if start == core.Pending && slices.Contains(c.states, core.Hold) {
			start, lead = core.Hold, []move{holdPending}
		}
	}
	if end == core.Pending {
		end = core.Running
	}
	route, found := cheapestRoute(start, end, stops)
	return append(lead, route...), found
}

func fieldsOf(chores []chore, pick func(chore) bool) string {
	var names []string
	for _, c := range chores {
		for _, edit := range c.edits {
			if pick(c) {
				names = append(names, edit.Field.String())
			}
		}
	}
	return core.List(names, "and")
}

// checkConsent blocks the disruption that the edits add to what the desired state asks for.
func (j *vmJob) checkConsent(route []move, chores []chore, end core.VMState) {
	needsConsent := func(c chore) bool {
		// restart_on_change is a consent of its own, unless stopping is expressly refused.
		return c.whyOff != "" && (c.op != core.OpUpdateContext || j.want.AllowStopping.Given)
	}
	if at := slices.IndexFunc(chores, needsConsent); at >= 0 && slices.ContainsFunc(route, move.shutsDown) &&
		(end.HoldsMemory() || end == core.Pending) && !j.want.AllowStopping.Value {
		j.block(j.origin, problemf(core.CodeNeedsStop, "changing %s needs the guest shut down: %s.", fieldsOf(chores, needsConsent), chores[at].whyOff).
			fix("Set allow_stopping_for_update = true."))
	}
	direct, _ := cheapestRoute(j.vm.State, end, nil)
	if j.vm.State != core.Running && end != core.Running && end != core.Pending && !j.want.AllowStarting.Value &&
		slices.ContainsFunc(route, move.starts) && !slices.ContainsFunc(direct, move.starts) {
		j.block(j.origin, problemf(core.CodeNeedsStart, "changing %s needs the guest woken: the server allows no such edit while it is %s.", fieldsOf(chores, func(chore) bool { return true }), j.vm.State).
			fix("Set allow_starting_for_update = true."))
	}
}

// stationOf gives the point of the route at which a chore is done: 0 is before the first move.
// While the guest is off is best, and of those the last before it starts, when the least can still go wrong.
func stationOf(c chore, states []core.VMState) int {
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

func (j *vmJob) addSteps(route []move, chores []chore, end core.VMState) {
	states := []core.VMState{j.vm.State}
	for _, m := range route {
		states = append(states, m.to)
	}
	for i, state := range states {
		for _, c := range chores {
			if stationOf(c, states) == i {
				j.addChore(c, state, route[i:])
			}
		}
		if i == len(route) {
			break
		}
		m, isLast := route[i], i == len(route)-1
		when := core.OnSuccess
		// These take back a disruption: the start after a stop, and the stop after a start.
		if m.starts() && slices.ContainsFunc(route[:i], move.shutsDown) ||
			isLast && m.from == core.Running && j.vm.State != core.Running ||
			m.op == core.OpRelease && j.vm.State == core.Pending {
			when = core.Always
		}
		if m.op == core.OpRelease && end == core.Pending && isLast && !slices.ContainsFunc(chores, func(c chore) bool { return stationOf(c, states) > i }) {
			m.to = core.Pending
		}
		j.addMove(m, when)
	}
}

func (j *vmJob) addChore(c chore, state core.VMState, ahead []move) {
	step := core.Step{
		Op: c.op, Sets: c.edits, When: core.OnSuccess, Await: core.AwaitSettled, Timeout: core.Duration(j.timeout()),
		Expects: []core.Condition{{Field: core.Field{Key: core.KeyState}, Value: state.Value()}},
	}
	switch {
	case c.op == core.OpUpdateContext && state == core.Running:
		step.Note = "stored; " + j.whenGuestSees()
		j.note(problemf(core.CodeTakesEffect, "%s.", j.whenGuestSees()))
	case c.op == core.OpUpdateContext && len(ahead) == 0:
		step.Note = "stored; " + nextBoot
	case c.op == core.OpUpdateContext:
		step.Note = "stored; the guest sees it when it starts"
	case c.op == core.OpResize && state == core.Running && c.edits[0].Field.Is(core.KeyCPU):
		j.note(problemf(core.CodeTakesEffect, "the new cpu share counts for quotas and scheduling at once, and for the guest from its next boot."))
	}
	j.steps = append(j.steps, step)
}

var hardTwins = map[core.Op]core.Op{core.OpPoweroff: core.OpPoweroffHard, core.OpUndeploy: core.OpUndeployHard, core.OpTerminate: core.OpTerminateHard}

func (j *vmJob) addMove(m move, when core.When) {
	step := core.Step{
		Op: m.op, Sets: []core.Edit{wordEdit(core.KeyState, m.from, m.to)},
		When: when, Await: core.AwaitSettled, Timeout: core.Duration(j.timeout()),
	}
	if m.to == core.Pending {
		step.Await = core.AwaitLeft
	}
	way := j.want.Shutdown.Or(core.ShutdownGraceful)
	if !m.shutsDown() || way == core.ShutdownGraceful {
		j.steps = append(j.steps, step)
		return
	}
	hard, condition := step, ""
	hard.Op = hardTwins[m.op]
	if way == core.ShutdownGracefulThenHard {
		step.Timeout, hard.When = core.Duration(j.want.ShutdownGrace.Or(core.DefaultShutdownGrace)), core.OnTimeout
		condition = fmt.Sprintf("if the guest is not off after %s, ", step.Timeout)
		j.steps = append(j.steps, step)
	}
	j.steps = append(j.steps, hard)
	j.warn(j.want.Shutdown.Origin, problemf(core.CodeHardStop, "%sits power is cut; what it has not written to disk is lost.", condition))
}
