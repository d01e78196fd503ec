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
func addMigration(t *target) {
	start := t.vm.State
	end := t.want.State.Or(t.vm.State)
	origin := t.want.Host.Origin
	if !start.HoldsHost() || !end.HoldsHost() {
		hostless := start
		if start.HoldsHost() {
			hostless = end
		}
		t.Block(origin, msgNoHostToLeave.With(hostless))
		return
	}
	state := start
	at := 0
	if start != model.Running && end == model.Running {
		state = end
		at = len(t.Steps)
	}
	// Its tags may be what lets it go there, and snapshots and backups come before all else.
	for at < len(t.Steps) && (t.Steps[at].Await == plan.AwaitStored || t.Steps[at].Op == model.OpTakeSnapshot ||
		t.Steps[at].Op == model.OpBackUp) {
		at++
	}
	if bound := boundToHost(t, state); !bound.IsZero() {
		t.Block(origin, msgCannotBeMoved.With(bound))
		return
	}
	if state != model.Running {
		t.Warn(origin, msgColdMoveCorruptsUsage.With())
	}
	t.moves.Leaving[t.vm.ID] = true
	t.Steps = slices.Insert(t.Steps, at, plan.Step{
		Op:      model.OpMigrate,
		Sets:    []plan.Edit{kind.WordEdit(model.KeyHost, t.vm.Host(), "")},
		When:    plan.OnSuccess,
		Await:   plan.AwaitSettled,
		Timeout: value.Duration(t.timeout()),
		Expects: []plan.Condition{{Field: core.Field{Key: core.KeyState}, Value: state.Value()}},
	})
}

func boundToHost(t *target, state core.PowerState) core.Message {
	switch {
	case len(t.vm.Vectors["PCI"]) > 0:
		return msgHasPassthrough.With()
	case t.isPinned():
		return msgPinnedToHost.With()
	case state == model.Running && t.isContainer():
		return msgContainerDoesNotMove.With()
	case state == model.Running && t.sharesFileSystem():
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
