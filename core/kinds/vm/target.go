package vm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// target is one VM as it is, with what is wanted of it. Its findings and its steps go to the Subject.
type target struct {
	*kind.Subject
	*shared
	vm *model.VM
	// want is large, so it is nil until the VM's turn has come.
	want *wishes
	// own are the VM's own blocks. drain is that of its host, if there is one.
	own    []plan.Block
	fleets []*fleet
	drain  *capacity.Drain
	// isNew marks a VM that is to be created, perhaps from a template. blank is as that describes it.
	isNew    bool
	template core.Ref
	blank    *model.VM
	// isUnforeseen marks a new VM of which too little is known to plan it.
	isUnforeseen bool
	// isOnlyDescribed marks a VM that stands for all those of a template, and is not itself created.
	isOnlyDescribed bool
	// holders are whose it is to be.
	holders account.Holders
}

func newTarget(s *kind.Subject, vm *model.VM) *target {
	t := &target{Subject: s, shared: kind.Shared(s.Planning, newShared), isNew: s.Ref.ID == core.NoID}
	t.setVM(vm)
	return t
}

func (t *target) setVM(vm *model.VM) {
	t.vm = vm
	t.SetObject(vm)
	t.holders = account.Holders{
		Owner: t.Site.RefTo(model.KindUser, vm.Owner),
		Group: t.Site.RefTo(model.KindGroup, vm.Group),
	}
}

// merge joins what the blocks say of the VM. What a vm block says hides what vms blocks say of the same thing.
func (t *target) merge() {
	if !t.isNew {
		t.Merge(withOneState(t.own)...)
	}
	hasOwnState := t.Want.Get(core.KeyState).Given
	var blocks []plan.Block
	for _, f := range t.fleets {
		blocks = append(blocks, f.Block)
	}
	t.Merge(blocks...)
	t.RemoveUnlisted()
	t.want = wishesOf(&t.Want)
	if t.want.Delete.Value {
		if at := slices.IndexFunc(t.own, func(block plan.Block) bool { return !block.Deletes() }); at >= 0 {
			t.Block(t.own[at].Origin, kind.DeletedAndWanted(t.want.Delete.Origin, t.own[at].Origin))
		}
		t.want = t.want.forDeletion()
	} else if t.want.State.Given && !hasOwnState && !t.isNew {
		t.leaveOff()
	}
}

// leaveOff drops a fleet's wish for a state that the VM could reach only by booting on the way.
func (t *target) leaveOff() {
	end := t.want.State.Value
	direct, _ := cheapestRoute(t.vm.State, end, nil)
	if end != model.Running && !t.want.AllowStarting.Value && slices.ContainsFunc(direct, move.starts) {
		t.Note(msgLeftOff.With(t.vm.State, end))
		t.want.State = core.Wish[core.PowerState]{}
	}
}

func (t *target) timeout() time.Duration { return t.want.Timeout.Or(defaultTimeout) }

// name gives the one that the VM is to have.
func (t *target) name() string { return t.NewNameIn(t.own) }

// lostWithVM gives what a deletion shows as lost, and so relies on.
func (t *target) lostWithVM() (conditions []plan.Condition) {
	for _, key := range model.LostWithVM {
		field := core.Field{Key: key}
		conditions = append(conditions, plan.Condition{Field: field, Value: t.vm.Value(field)})
	}
	return conditions
}

// resolveHolders settles whose the VM is to be.
func (t *target) resolveHolders(owner, group core.Wish[string]) {
	isNew := t.isNew || t.vm.IsWaitingFor(owner.Value)
	t.holders = account.ResolveHolders(t.Subject, t.vm.Ownership, owner, group, isNew)
}

func (t *target) changesHands() bool { return len(t.holders.Edits(t.vm.Ownership)) > 0 }

func (t *target) handOver() {
	if t.changesHands() {
		t.Store(plan.OpHandOver, t.holders.Edits(t.vm.Ownership)...)
		t.WarnUnlessAdmin()
	}
}

// fleetNames gives those of the VM's fleets that the plan keeps.
func (t *target) fleetNames() (names []string) {
	for _, kept := range t.Plan.Fleets {
		if slices.ContainsFunc(t.fleets, func(f *fleet) bool { return f.Name == kept.Name }) {
			names = append(names, kept.Name)
		}
	}
	return names
}

// refuse blocks a creation that the server would refuse because of the template.
func (t *target) refuse(remedy, cause core.Message) {
	if t.hasTemplate() {
		t.Block(t.Origin, msgTemplateRefused.With(t.template, cause).Fix(remedy))
	} else {
		t.Block(t.Origin, msgCreationRefused.With(cause).Fix(withoutTemplate(remedy)))
	}
}

// withoutTemplate gives the remedy for a fault that lies in a block, and not in a template.
func withoutTemplate(remedy core.Message) core.Message {
	if remedy == fixTemplate {
		return msgCorrectIt.With()
	}
	return remedy
}

// mustMove reports whether the VM is to end up on another host than it has.
func (t *target) mustMove() bool {
	if t.want.Host.Given {
		return t.want.Host.Value != t.vm.Host()
	}
	end := t.want.State.Or(cmp.Or(t.vm.Resting, t.vm.State))
	return t.drain != nil && (end.CountsAsRunning() || t.drain.Scope == model.DrainAll && end.HoldsHost())
}

func (t *target) migration() *plan.Step {
	if at := slices.IndexFunc(t.Steps, func(step plan.Step) bool { return step.Op == model.OpMigrate }); at >= 0 {
		return &t.Steps[at]
	}
	return nil
}

// needsScheduler reports whether the steps start the VM from a state in which it has no host.
func (t *target) needsScheduler() bool {
	return slices.ContainsFunc(t.Steps, func(step plan.Step) bool {
		from, to, _ := step.Transition()
		return to == model.Running && !from.HoldsHost()
	})
}

// needsAdmin reports whether the server wants the ADMIN right for one of the steps.
func (t *target) needsAdmin() bool {
	return slices.ContainsFunc(t.Steps, func(step plan.Step) bool {
		return step.Op == model.OpMigrate || step.Op == model.OpBackUp || step.Op.Recovers() ||
			step.Op == plan.OpSetPermissions && account.NeedsAdmin(step)
	})
}

func (t *target) isPinned() bool {
	policy := t.vm.Vector("TOPOLOGY")["PIN_POLICY"]
	return policy != "" && !strings.EqualFold(policy, "none")
}

var (
	msgLeftOff = core.DefineFinding(core.CodeLeftOff, "vm.left-off",
		"it is left %s: the way to %s would boot it.",
		"To take that way, set allow_starting_for_update = true.")
	msgCreationRefused = core.DefineFinding(core.CodeInvalidValue, "vm.creation-refused",
		"the VM cannot be created: %s.", "")
	msgTemplateRefused = core.DefineFinding(core.CodeTemplateRefused, "vm.template-refused",
		"%s cannot be used: %s.",
		"")
)
