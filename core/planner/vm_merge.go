package planner

import (
	"fmt"
	"maps"

	"oneplan/core"
)

// merge joins what the blocks say of the VM. What a vm block says hides what vms blocks say of the same thing.
func (j *vmJob) merge(own []core.VMIntent) {
	keepsState := false
	for _, block := range own {
		j.mergeBlock(block, nil)
		keepsState = keepsState || block.KeepsState
	}
	over := j.want
	over.Context, over.Tags, over.Labels, over.SSHKeys = maps.Clone(over.Context), maps.Clone(over.Tags), maps.Clone(over.Labels), maps.Clone(over.SSHKeys)
	over.Disks, over.Hardware = maps.Clone(over.Disks), map[core.Section]core.AttrWishes{}
	for section, wishes := range j.want.Hardware {
		over.Hardware[section] = maps.Clone(wishes)
	}
	for _, f := range j.fleets {
		block := f.VMIntent
		if keepsState {
			block.State = core.Wish[core.VMState]{}
		}
		j.mergeBlock(block, &over)
	}
	if j.want.Delete.Value {
		j.keepOnlyDeletion(own)
	} else if j.want.State.Given && !over.State.Given && !j.isNew {
		j.leaveOff()
	}
}

func (j *vmJob) keepOnlyDeletion(own []core.VMIntent) {
	want := j.want
	deletes(j.subject, append([]core.VMIntent{{Existence: core.Existence{Origin: want.Delete.Origin, Delete: want.Delete}}}, own...))
	j.want = core.VMIntent{Existence: want.Existence, Shutdown: want.Shutdown, ShutdownGrace: want.ShutdownGrace, Timeout: want.Timeout}
}

func unless[T comparable](over, wish core.Wish[T]) core.Wish[T] {
	if over.Given {
		return core.Wish[T]{}
	}
	return wish
}

func (j *vmJob) mergeBlock(block core.VMIntent, over *core.VMIntent) {
	s, want := j.subject, &j.want
	if over == nil {
		over = &core.VMIntent{}
	}
	attrs := func(section core.Section, into *core.AttrWishes, from, over core.AttrWishes) {
		from = maps.Clone(from)
		maps.DeleteFunc(from, func(key core.Key, _ core.Wish[core.Value]) bool { return over[key].Given })
		mergeAttrs(s, section, into, from)
	}
	mergeWish(s, "delete", &want.Delete, unless(over.Delete, block.Delete))
	mergeWish(s, "owner", &want.Owner, block.Owner)
	mergeWish(s, "group", &want.Group, unless(over.Group, block.Group))
	mergeWish(s, "template", &want.Template, block.Template)
	mergeWish(s, "pending", &want.Pending, block.Pending)
	mergeWish(s, "desired_state", &want.State, unless(over.State, block.State))
	mergeWish(s, "allow_stopping_for_update", &want.AllowStopping, unless(over.AllowStopping, block.AllowStopping))
	mergeWish(s, "allow_starting_for_update", &want.AllowStarting, unless(over.AllowStarting, block.AllowStarting))
	mergeWish(s, "restart_on_change", &want.RestartOnChange, unless(over.RestartOnChange, block.RestartOnChange))
	mergeWish(s, "shutdown", &want.Shutdown, unless(over.Shutdown, block.Shutdown))
	mergeWish(s, "shutdown_grace", &want.ShutdownGrace, unless(over.ShutdownGrace, block.ShutdownGrace))
	mergeWish(s, "timeout", &want.Timeout, unless(over.Timeout, block.Timeout))
	mergeWish(s, "wait_for.ready", &want.WaitReady, unless(over.WaitReady, block.WaitReady))
	mergeWish(s, "wait_for.delay", &want.WaitDelay, unless(over.WaitDelay, block.WaitDelay))
	mergeWish(s, "wait_for.timeout", &want.WaitTimeout, unless(over.WaitTimeout, block.WaitTimeout))
	mergeWish(s, "cpu", &want.CPU, unless(over.CPU, block.CPU))
	mergeWish(s, "vcpu", &want.VCPU, unless(over.VCPU, block.VCPU))
	mergeWish(s, "memory", &want.Memory, unless(over.Memory, block.Memory))
	mergeWish(s, "host", &want.Host, unless(over.Host, block.Host))
	attrs(core.SectionContext, &want.Context, block.Context, over.Context)
	attrs(core.SectionTags, &want.Tags, block.Tags, over.Tags)
	attrs(core.SectionLabels, &want.Labels, block.Labels, over.Labels)
	attrs(core.SectionSSHKeys, &want.SSHKeys, block.SSHKeys, over.SSHKeys)
	if want.Disks == nil {
		want.Disks, want.Hardware = map[core.ID]core.Wish[core.MB]{}, map[core.Section]core.AttrWishes{}
	}
	for id, size := range sorted(block.Disks) {
		merged := want.Disks[id]
		mergeWish(s, fmt.Sprintf("disk[%d].size", id), &merged, unless(over.Disks[id], size))
		want.Disks[id] = merged
	}
	for section, wishes := range sorted(block.Hardware) {
		merged := want.Hardware[section]
		attrs(section, &merged, wishes, over.Hardware[section])
		want.Hardware[section] = merged
	}
}
