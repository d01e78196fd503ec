package planner

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

// creationKeys are what the server takes out of the attributes of a new VM, and so would not keep as a tag.
var creationKeys = strings.Fields(`NAME VMID TEMPLATE_ID TEMPLATE_NAME AS_UID AS_GID SUBMIT_ON_HOLD DEPLOY_ID EMULATOR VCPU_MAX MEMORY_MAX
	MEMORY_SLOTS MEMORY_RESIZE_MODE CPU_COST MEMORY_COST DISK_COST DISK NIC NIC_ALIAS NIC_DEFAULT PCI CONTEXT OS FEATURES CPU_MODEL GRAPHICS VIDEO
	INPUT RAW TOPOLOGY VMGROUP BACKUP_CONFIG`)

var ownersVariable = regexp.MustCompile(`(?i)\$(USER\[|(UNAME|UID|GNAME|GID)\b)`)

// foresee fills in a new VM from its own blocks. It gives the VM as vms blocks will find it, or nil.
func (j *vmJob) foresee(own []core.VMIntent) *core.VM {
	var first core.VMIntent
	for _, block := range own {
		first.Template, first.Group, first.State = cmp.Or(first.Template, block.Template), cmp.Or(first.Group, block.Group), cmp.Or(first.State, block.State)
		first.Pending = cmp.Or(first.Pending, block.Pending)
	}
	var ok bool
	nameOrID := first.Template.Value
	nameOrID.Origin = first.Template.Origin
	if j.template, ok = j.mentioned(core.KindTemplate, nameOrID, nil); !ok {
		return nil
	}
	vm := j.fromTemplate(j.template, j.vm.Named)
	if vm == nil {
		return nil
	}
	j.vm, j.stored = vm, vm.Value
	j.masker = j.cloud.Masker(j.ref, vm)
	j.resolveHolders(core.Want(j.ref.Owner, j.origin), first.Group)
	likeness := copyOf(vm)
	likeness.Owner, likeness.Group, likeness.State = standIn(j.owner), standIn(j.group), endOfNew(first)
	for _, block := range own {
		for key, wish := range block.Tags {
			likeness.Tags[string(key)] = wish.Value.Reveal()
		}
		for _, wish := range block.Labels {
			likeness.Tags[string(core.KeyLabels)] += "," + wish.Value.Reveal()
		}
	}
	return likeness
}

func endOfNew(want core.VMIntent) core.VMState {
	return want.State.Or(map[bool]core.VMState{true: core.Hold, false: core.Running}[want.Pending.Value])
}

// inherited works out the template's context values that the plan has to know: those that name the owner, for which the
// server would put in the caller, and the SSH keys that the blocks add to.
func (j *vmJob) inherited() core.AttrWishes {
	wishes := core.AttrWishes{}
	for name, text := range sorted(j.vm.Section(core.SectionContext)) {
		field := core.Field{Section: core.SectionContext, Key: core.Key(name)}
		if j.want.Context[field.Key].Given || (!j.changesHands() || !ownersVariable.MatchString(text)) && (field.Key != core.KeySSHKeys || len(j.want.SSHKeys) == 0) {
			continue
		}
		switch value, found := j.expand(field, core.Plain(text), true); {
		case found != nil:
			found.message = "in the template, " + found.message
			j.block(j.origin, found.fix("Give %s another value in this block's context, or have its owner apply this.", name))
		case hasVariable(value.Reveal()):
			j.block(j.origin, problemf(core.CodeInvalidValue, "the owner's value for %s holds a $, which the server would take for a variable.", field).
				fix("Give %s another value in this block's context, or have its owner apply this.", name))
		case core.AsStored(value.Reveal()) == "":
			wishes[field.Key] = core.Want(core.Value{}, j.origin)
		case value.IsSecret():
			j.note(problemf(core.CodeSideEffect, "%s is a secret of the owner's, so a saved plan asks for it when it is applied.", field))
			fallthrough
		default:
			wishes[field.Key] = core.Want(value, j.origin)
		}
	}
	return wishes
}

// planCreation makes the VM on hold with all its values in one call, so that it never boots without one of them.
func (j *vmJob) planCreation() {
	j.checkName()
	j.checkOwnersValues()
	inherited := j.inherited()
	j.stored = func(field core.Field) core.Value {
		if wish := inherited[field.Key]; wish.Given && field.Section == core.SectionContext {
			return wish.Value
		}
		return j.vm.Value(field)
	}
	j.wishSets()
	maps.Copy(inherited, j.want.Context)
	j.stored, j.want.Context = j.vm.Value, inherited
	j.findEdits()
	j.checkCreation()

	template := refEdit(core.KeyTemplate, "", j.template)
	template.Remark = devicesOf(j.vm)
	edits := slices.Concat(j.size, j.disks, j.hardware, j.context, j.tags)
	edits = slices.Concat(edits, j.pinned(edits), j.defaultEdits())
	for i, edit := range edits {
		if !edit.After.IsAbsent() {
			edits[i].Before = core.Value{}
			edits[i].KeepsSecrets = false
		} else if ownersVariable.MatchString(edit.Before.Reveal()) {
			edits[i].Remark = j.owner.Name + " has none"
		}
	}
	slices.SortStableFunc(edits, func(a, b core.Edit) int { return cmp.Compare(a.Field.Section, b.Field.Section) })
	j.create(append([]core.Edit{template, wordEdit(core.KeyState, "", core.Hold)}, edits...)...)
	j.steps[0].Await, j.steps[0].Timeout = core.AwaitSettled, core.Duration(j.timeout())
	j.steps[0].Conceals = j.filledFromSecrets()
	j.handOver()

	end := endOfNew(j.want)
	if j.want.State = core.Want(end, j.want.State.Origin); end != core.Hold && end != core.Running {
		j.note(problemf(core.CodeSideEffect, "the server cannot create a VM that is %s, so it boots once on the way.", end).fix("To create it without a boot, use pending = true."))
	}
	if j.planRoute(); j.mustMove() {
		j.addMigration()
	}
}

// pinned gives the sizes and wishes that the template has already. They are sent all the same, in case it changes before the run.
func (j *vmJob) pinned(made []core.Edit) (edits []core.Edit) {
	pin := func(field core.Field, value core.Value) {
		if edit, differs := j.textEdit(field, core.Value{}, value); differs && !editedTo(made, field).Given && notLiteral(field, value.Reveal()) == "" {
			edits = append(edits, edit)
		}
	}
	for _, key := range []core.Key{core.KeyCPU, core.KeyVCPU, core.KeyMemory} {
		pin(core.Field{Key: key}, j.vm.Value(core.Field{Key: key}))
	}
	for section, wishes := range sorted(map[core.Section]core.AttrWishes{core.SectionContext: j.want.Context, core.SectionTags: j.want.Tags}) {
		for key, wish := range sorted(wishes) {
			pin(core.Field{Section: section, Key: key}, wish.Value)
		}
	}
	return edits
}

// finishCreation takes a VM that an earlier run has created, and left on hold, where its creation would have.
func (j *vmJob) finishCreation() {
	if j.want.Template.Given && j.vm.State == core.Hold && j.vm.Placement.Starts == 0 && (j.cloud.OpenCreations[j.vm.Mark()] || j.vm.IsWaitingFor(j.owner.Name)) {
		j.want.State = core.Want(endOfNew(j.want), j.want.State.Origin)
	}
}
