package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// addMigration adds the step, still without a destination. The VM moves while it runs, if it ever does.
func (r router) addMigration() {
	start := r.vm.State
	end := r.want.State.Or(r.vm.State)
	origin := r.want.Host.Origin
	if !start.HoldsHost() || !end.HoldsHost() {
		hostless := start
		if start.HoldsHost() {
			hostless = end
		}
		r.Block(origin, msgNoHostToLeave.With(hostless))
		return
	}
	state := start
	at := 0
	if start != core.Running && end == core.Running {
		state = end
		at = len(r.Steps)
	}
	// Its tags may be what lets it go there, and snapshots and backups come before all else.
	for at < len(r.Steps) && (r.Steps[at].Await == plan.AwaitStored || r.Steps[at].Op == model.OpTakeSnapshot ||
		r.Steps[at].Op == model.OpBackUp) {
		at++
	}
	if bound := r.boundToHost(state); !bound.IsZero() {
		r.Block(origin, msgCannotBeMoved.With(bound))
		return
	}
	if state != core.Running {
		r.Warn(origin, msgColdMoveCorruptsUsage.With())
	}
	r.moves.Leaving[r.vm.ID] = true
	r.Steps = slices.Insert(r.Steps, at, plan.Step{
		Op:      model.OpMigrate,
		Sets:    []plan.Edit{kind.WordEdit(model.KeyHost, r.vm.Host(), "")},
		When:    plan.OnSuccess,
		Await:   plan.AwaitSettled,
		Timeout: value.Duration(r.timeout()),
		Expects: []plan.Condition{{Field: core.Field{Key: core.KeyState}, Value: state.Value()}},
	})
}

func (r router) boundToHost(state core.PowerState) core.Message {
	switch {
	case len(r.vm.Vectors["PCI"]) > 0:
		return msgHasPassthrough.With()
	case r.isPinned():
		return msgPinnedToHost.With()
	case state == core.Running && r.isContainer():
		return msgContainerDoesNotMove.With()
	case state == core.Running && r.sharesFileSystem():
		return msgSharesFileSystem.With()
	}
	return core.Message{}
}

var (
	msgNoHostToLeave = core.DefineFinding(core.CodeNoRoute, "vm.no-host-to-leave",
		"only a VM that has a host, and keeps it, can be moved; where one starts from %s, the scheduler decides.",
		"Remove host, or give it once the VM runs.")
	msgCannotBeMoved = core.DefineFinding(core.CodeNoDestination, "vm.cannot-be-moved",
		"the VM cannot be moved as it is: %s.",
		`Give it desired_state = "undeployed", and start it again afterwards.`)
	msgColdMoveCorruptsUsage = core.DefineFinding(core.CodeCorruptsUsage, "vm.cold-move-corrupts-usage",
		"moving a VM that is off makes the server count too little running usage for its owner and group, "+
			"which lets them exceed their limits.",
		"Run onedb fsck afterwards, or move it while it runs.")
	msgHasPassthrough = core.DefineMessage("vm.has-passthrough",
		"it has a passthrough device of its host")
	msgPinnedToHost     = core.DefineMessage("vm.pinned-to-host", "it is pinned to CPUs of its host")
	msgSharesFileSystem = core.DefineMessage("vm.shares-file-system",
		"it shares a file system of its host")
)
