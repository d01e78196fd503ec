package host

import (
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Drain is the table of a host at the end of its drain. That end is a change of its own, because it follows the
// changes of the VMs, and those follow the host's. No spec has a block for it.
var Drain = &kind.Def{
	Kind: model.KindDrain,
	Fields: []kind.Field{
		status,
		{Name: string(model.KeyCluster), Type: kind.NameOf(model.KindCluster), Write: kind.Ops(model.OpMove)},
		{Name: string(model.KeyVMs), Type: kind.Word, Write: kind.Ops(plan.OpCheckEmpty), Show: showCount},
		{Name: string(model.KeyRunningVMs), Type: kind.Word, Write: kind.Ops(plan.OpCheckEmpty), Show: showCount},
	},
	Done:  "drained",
	Rules: kind.Rules{Finish: finishDrains},
}

func showCount(value value.Value) string {
	if count, err := strconv.Atoi(value.Reveal()); err == nil {
		return core.Count(count, "VM")
	}
	return value.String()
}

func drainScope(s *kind.Subject) core.Wish[model.DrainScope] {
	scope := kind.AsWord[model.DrainScope](s.Want.Get(keyDrain))
	if s.Want.Get(core.KeyMaintain).Value.IsTrue() {
		scope.Value = model.DrainRunning
		return scope
	}
	scope.Value = scope.Or(model.DrainNone)
	return scope
}

// vmsOf gives the host's VMs, as far as they have been read and can be seen.
func vmsOf(s *kind.Subject, host *model.Host) (vms []*model.VM) {
	for _, id := range core.Distinct(host.VMs) {
		switch vm, status := kind.Get(s.Reader, model.VMs, id); {
		case status == core.Forbidden:
			s.Block(s.Origin, s.Hidden(model.KindVM, core.NameOrID{ID: id}))
		// A VM that is migrating is on both its hosts for a while.
		case status == core.Seen && vm.State != model.Done &&
			(vm.Placement.Host == host.ID || vm.State == model.Transient):
			vms = append(vms, vm)
		}
	}
	return vms
}

// beginDrain makes the host's wanted status the one that a drain needs. It gives nil if no drain is asked for.
func beginDrain(s *kind.Subject, host *model.Host) *capacity.Drain {
	scope := drainScope(s)
	if scope.Value == model.DrainNone {
		return nil
	}
	if host.Setting == model.Enabled || wantedStatus(s).Given {
		wishDisabled(s, scope.Origin)
	}
	if value.Composed(s.WantedName()) != value.Composed(host.Name) {
		s.Block(scope.Origin, msgDrainAndRename.With())
	}
	drain := &capacity.Drain{Host: host, Scope: scope.Value, Origin: scope.Origin, VMs: vmsOf(s, host)}
	moves := capacity.MovesOf(s.Planning)
	moves.Drains = append(moves.Drains, drain)
	return drain
}

// wishDisabled asks for the status that a drain needs, and blocks a wish for another.
func wishDisabled(s *kind.Subject, origin core.Origin) {
	if wanted := wantedStatus(s); !wanted.Given {
		s.Want.Set(model.KeyStatus, value.Plain(string(model.Disabled)), origin)
	} else if wanted.Value != model.Disabled {
		s.Block(wanted.Origin, msgDrainAndStatus.With(wanted.Value))
	}
}

// drainForGood begins the drain of a host that is to be deleted.
// The host's own change is that deletion, and comes last.
func drainForGood(s *kind.Subject) {
	host := s.Object.(*model.Host)
	// A status in a block that deletes is moot.
	s.Want.Set(model.KeyStatus, value.Plain(string(model.Disabled)), s.Origin)
	drain := beginDrain(s, host)
	if drain == nil || host.Setting != model.Enabled {
		return
	}
	edit := kind.WordEdit(model.KeyStatus, model.Enabled, model.Disabled)
	closing := s.About(model.KindDrain, host.Named, drain.Origin)
	closing.Store(plan.OpSetStatus, edit)
	closing.Commit()
	s.Assume(s.Ref, edit.Field, edit.After)
}

func finishDrains(p *kind.Planning) {
	platform := capacity.PlatformOf(p).Steps()
	for _, drain := range capacity.MovesOf(p).Drains {
		s := p.About(model.KindDrain, drain.Host.Named, drain.Origin)
		if !s.IsLeftOut() && p.ToDelete(p.Site.RefTo(model.KindHost, drain.Host.Named)) == nil {
			s.After = slices.Concat(drain.After, platform)
			endDrain(s, drain)
		}
	}
	for _, move := range *clusterMovesOf(p) {
		move.check()
	}
}

// endDrain adds the check that no VM is left. A host changes its cluster only then: a VM with VNC cannot migrate out
// of a host that has moved.
func endDrain(s *kind.Subject, drain *capacity.Drain) {
	var staying, leftOut []string
	leaving := 0
	for _, vm := range drain.VMs {
		mayStay := drain.Scope == model.DrainRunning && !vm.State.CountsAsRunning()
		if !mayStay {
			leaving++
		}
		if s.Cloud.LeftOut.Has(s.Site.RefTo(model.KindVM, vm.Named)) {
			leftOut = append(leftOut, vm.Name)
		} else if mayStay && capacity.MovesOf(s.Planning).Stays(vm.ID) {
			staying = append(staying, vm.Name)
		}
	}
	if len(leftOut) > 0 {
		s.Block(drain.Origin, msgNotEmptied.With(core.ListOf(leftOut)))
	}
	if len(staying) > 0 {
		s.Note(msgOffVMsStay.With(core.List(staying, "and")))
	}
	// VMs may still arrive on a host that is enabled.
	if drain.Host.Setting == model.Enabled || len(drain.After) > 0 && leaving > 0 {
		s.Store(plan.OpCheckEmpty, plan.Edit{Field: drain.Scope.Field(), Before: value.Plain(strconv.Itoa(leaving))})
		if len(staying) > 0 {
			s.Steps[0].Note = msgOffVMsHaveStayed.With(core.ListOf(staying))
		}
	}
	if drain.Into != nil {
		s.Store(model.OpMove, kind.RefEdit(model.KeyCluster, drain.Host.Cluster.Name, *drain.Into))
	}
	s.Commit()
}

var (
	msgDrainAndStatus = core.DefineFinding(core.CodeConflict, "host.drain-and-status",
		"drain disables the host, and status makes it %s.",
		"Drain it first, and set its status in another plan.")
	msgDrainAndRename = core.DefineFinding(core.CodeConflict, "host.drain-and-rename",
		"the host is to be drained, and to get a new name.", "Drain it first, and rename it in another plan.")
	msgNotEmptied = core.DefineFinding(core.CodeHostInUse, "host.not-emptied",
		"the host will not be empty without %s.",
		"")
	msgOffVMsStay = core.DefineFinding(core.CodeHostInUse, "host.off-vms-stay",
		"what is off stays on the host: %s.",
		`drain = "all" moves those too, which corrupts the server's count of running usage.`)
	msgOffVMsHaveStayed = core.DefineMessage("host.off-vms-have-stayed",
		"what is off stays on the host: %s")
)
