package planner

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
)

// mustMove reports whether the VM is to end up on another host than it has.
func (j *vmJob) mustMove() bool {
	if j.want.Host.Given {
		return j.want.Host.Value != j.vm.Host()
	}
	end := j.want.State.Or(cmp.Or(j.vm.Resting, j.vm.State))
	return j.drain != nil && (end.CountsAsRunning() || j.drain.scope == core.DrainAll && end.HoldsHost())
}

func (j *vmJob) migration() *core.Step {
	if at := slices.IndexFunc(j.steps, func(step core.Step) bool { return step.Op == core.OpMigrate }); at >= 0 {
		return &j.steps[at]
	}
	return nil
}

// addMigration adds the step, still without a destination. The VM moves while it runs, if it ever does.
func (j *vmJob) addMigration() {
	start, end, origin := j.vm.State, j.want.State.Or(j.vm.State), j.want.Host.Origin
	if !start.HoldsHost() || !end.HoldsHost() {
		j.block(origin, problemf(core.CodeNoRoute, "only a VM that has a host, and keeps it, can be moved; where one starts from %s, the scheduler decides.",
			map[bool]core.VMState{true: end, false: start}[start.HoldsHost()]).fix("Remove host, or give it once the VM runs."))
		return
	}
	state, at := start, 0
	if start != core.Running && end == core.Running {
		state, at = end, len(j.steps)
	}
	// Its tags may be what lets it go there.
	for at < len(j.steps) && j.steps[at].Await == core.AwaitStored {
		at++
	}
	if bound := j.boundToHost(state); bound != "" {
		j.block(origin, problemf(core.CodeNoDestination, "the VM cannot be moved as it is: %s.", bound).fix(`Give it desired_state = "undeployed", and start it again afterwards.`))
		return
	}
	if state != core.Running {
		j.warn(origin, problemf(core.CodeCorruptsUsage, "moving a VM that is off makes the server count too little running usage for its owner and group, which lets them exceed their limits.").
			fix("Run onedb fsck afterwards, or move it while it runs."))
	}
	j.leaving[j.vm.ID] = true
	j.steps = slices.Insert(j.steps, at, core.Step{
		Op: core.OpMigrate, Sets: []core.Edit{wordEdit(core.KeyHost, j.vm.Host(), "")}, When: core.OnSuccess, Await: core.AwaitSettled, Timeout: core.Duration(j.timeout()),
		Expects: []core.Condition{{Field: core.Field{Key: core.KeyState}, Value: state.Value()}},
	})
}

func (j *vmJob) boundToHost(state core.VMState) string {
	switch {
	case len(j.vm.Vectors["PCI"]) > 0:
		return "it has a passthrough device of its host"
	case j.isPinned():
		return "it is pinned to CPUs of its host"
	case state == core.Running && slices.ContainsFunc(j.vm.Vectors["DISK"], func(disk core.Attrs) bool { return strings.HasPrefix(disk["TYPE"], "FILE") && disk["TYPE"] != "FILE" }):
		return "it shares a file system of its host"
	}
	return ""
}

func (j *vmJob) aimAt(host *core.Host) {
	j.migration().Sets[0] = refEdit(core.KeyHost, j.vm.Host(), j.refTo(core.KindHost, host.Named))
}
