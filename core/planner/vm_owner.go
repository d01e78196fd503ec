package planner

import "oneplan/core"

// resolveHolders settles whose the VM is to be. It follows a new owner into her primary group,
// unless it has a group already that she is in.
func (j *vmJob) resolveHolders(owner, group core.Wish[string]) {
	vm := j.vm
	j.owner, j.group = j.refTo(core.KindUser, vm.Owner), j.refTo(core.KindGroup, vm.Group)
	if owner.Or(vm.Owner.Name) != vm.Owner.Name {
		user, ok := j.mentioned(core.KindUser, core.NameOrID{Name: owner.Value, Origin: owner.Origin}, nil)
		if !ok {
			return
		}
		j.owner = user
		if groups := j.belongingOf(user); j.isNew || vm.IsWaitingFor(user.Name) || !groups.has(j.group) {
			j.group = groups.primary
		}
	}
	if group.Or(j.group.Name) != j.group.Name {
		if found, ok := j.mentioned(core.KindGroup, core.NameOrID{Name: group.Value, Origin: group.Origin}, nil); ok {
			j.group = found
		}
	}
}

func (j *vmJob) changesHands() bool {
	return j.owner.Name != j.vm.Owner.Name || j.group.Name != j.vm.Group.Name
}

func (j *vmJob) handOver() {
	var edits []core.Edit
	if j.owner.Name != j.vm.Owner.Name {
		edits = append(edits, refEdit(core.KeyOwner, j.vm.Owner.Name, j.owner))
	}
	if j.group.Name != j.vm.Group.Name {
		edits = append(edits, refEdit(core.KeyGroup, j.vm.Group.Name, j.group))
	}
	if j.store(core.OpHandOver, edits...); len(edits) > 0 {
		j.warnUnlessAdmin()
	}
}

// holders are whose quotas a VM counts against, by the kind of those. New ones are stand-ins.
type holders map[core.Kind]core.Named

func holdersOf(vm *core.VM) holders {
	return holders{core.KindUserQuotas: vm.Owner, core.KindGroupQuotas: vm.Group}
}

// takersOf gives those to whom a step hands the VM over.
func takersOf(step core.Step) holders {
	takers := holders{}
	for kind, key := range map[core.Kind]core.Key{core.KindUserQuotas: core.KeyOwner, core.KindGroupQuotas: core.KeyGroup} {
		if ref := step.Edit(key).Names; ref != nil {
			takers[kind] = standIn(*ref)
		}
	}
	return takers
}
