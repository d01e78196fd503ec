package vm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// creationKeys are what the server takes out of the attributes of a new VM, and so would not keep as a tag.
var creationKeys = strings.Fields(
	`NAME VMID TEMPLATE_ID TEMPLATE_NAME AS_UID AS_GID SUBMIT_ON_HOLD DEPLOY_ID EMULATOR VCPU_MAX MEMORY_MAX
	MEMORY_SLOTS MEMORY_RESIZE_MODE CPU_COST MEMORY_COST DISK_COST DISK NIC NIC_ALIAS NIC_DEFAULT PCI CONTEXT OS
	FEATURES CPU_MODEL GRAPHICS VIDEO INPUT RAW TOPOLOGY VMGROUP BACKUP_CONFIG`)

var ownersVariable = regexp.MustCompile(`(?i)\$(USER\[|(UNAME|UID|GNAME|GID)\b)`)

// isTagOfNewVM reports whether the server keeps a key as a tag when it is sent with a creation.
func isTagOfNewVM(key core.Key) bool {
	_, isReserved := reservedTags[key]
	return key.IsStorable() && !isReserved && !slices.Contains(creationKeys, string(key))
}

// creation plans a VM that does not exist yet.
type creation struct{ *target }

// foresee fills in a new VM from its own blocks. It gives the VM as vms blocks will find it, or nil.
func (c creation) foresee() *model.VM {
	c.want = wishesOf(&c.Want)
	if c.want.Template.Given {
		var ok bool
		c.template, ok = c.Resolve(model.KindTemplate, c.want.Template.Value)
		if !ok {
			return nil
		}
	}
	if !c.startFromTemplate(c.vm.Named) {
		return nil
	}
	c.resolveHolders(core.Want(c.Ref.Owner, c.Origin), c.want.Group)

	likeness := c.vm.Clone()
	likeness.Owner = c.holders.Owner.StandIn()
	likeness.Group = c.holders.Group.StandIn()
	likeness.State = endOfNew(c.want)
	for key, wish := range c.want.Tags {
		likeness.Tags[string(key)] = wish.Value.Reveal()
	}
	for _, wish := range c.want.Labels {
		likeness.Tags[string(model.KeyLabels)] += "," + wish.Value.Reveal()
	}
	return likeness
}

func endOfNew(want *wishes) core.PowerState {
	if want.Pending.Value {
		return want.State.Or(core.Hold)
	}
	return want.State.Or(core.Running)
}

// inherited works out the template's context values that the plan has to know: those that name the owner, for which the
// server would put in the caller, and the SSH keys that the blocks add to.
func (c creation) inherited() core.AttrWishes {
	wishes := core.AttrWishes{}
	if !c.hasTemplate() {
		// Without it, the guest would not learn its addresses.
		wishes["NETWORK"] = core.Want(value.Plain("YES"), c.Origin)
	}
	remedy := func(key string) core.Message {
		return msgOverrideOrOwnerApplies.With(key)
	}
	for name, text := range core.Sorted(c.vm.Section(core.SectionContext)) {
		field := core.Field{Section: core.SectionContext, Key: core.Key(name)}
		if c.want.Context[field.Key].Given || (!c.changesHands() || !ownersVariable.MatchString(text)) &&
			(field.Key != model.KeySSHKeys || len(c.want.SSHKeys) == 0) {
			continue
		}
		switch val, found := expander(c).expand(field, value.Plain(text), true); {
		case found != nil:
			found.Message = msgInTemplate.With(found.Message)
			c.Block(c.Origin, found.Fix(remedy(name)))
		case core.HasVariable(val.Reveal()):
			c.Block(c.Origin, msgOwnersValueHasDollar.With(field).
				Fix(remedy(name)))
		case value.AsStored(val.Reveal()) == "":
			wishes[field.Key] = core.Want(value.Value{}, c.Origin)
		case val.IsSecret():
			c.Note(msgOwnersSecret.With(field))
			fallthrough
		default:
			wishes[field.Key] = core.Want(val, c.Origin)
		}
	}
	return wishes
}

// planCreation makes the VM on hold with all its values in one call, so that it never boots without one of them.
func (c creation) planCreation() {
	c.CheckName(c.Ref.Name, true)
	c.takesAddresses = true
	c.editDevices()
	c.checkOwnersValues()
	inherited := c.inherited()
	setEditor(c).wishSets(func(field core.Field) value.Value {
		if wish := inherited[field.Key]; wish.Given && field.Section == core.SectionContext {
			return wish.Value
		}
		return c.vm.Value(field)
	})
	maps.Copy(inherited, c.want.Context)
	c.want.Context = inherited
	c.findEdits()
	membership := c.vmGroupEdits()
	c.vm = c.after
	c.checkCreation()

	edits := slices.Concat(c.size, c.devices.atCreation, c.disks, c.hardware, c.context, c.tags, c.sections,
		membership)
	edits = slices.Concat(edits, c.pinned(edits), inputCheck(c).defaultEdits())
	for i, edit := range edits {
		if !edit.After.IsAbsent() {
			edits[i].Before = value.Value{}
			edits[i].KeepsSecrets = false
		} else if ownersVariable.MatchString(edit.Before.Reveal()) {
			edits[i].Remark = msgHasNone.With(c.holders.Owner.Name)
		}
	}
	slices.SortStableFunc(edits, func(a, b plan.Edit) int { return cmp.Compare(a.Field.Section, b.Field.Section) })
	first := []plan.Edit{kind.WordEdit(core.KeyState, "", core.Hold)}
	if c.hasTemplate() {
		template := kind.RefEdit(model.KeyTemplate, "", c.template)
		// A change of the template shows its devices, and relies on them, by itself.
		if !c.changesTemplatesDevices() {
			template.Remark = devicesOf(c.blank)
		}
		first = slices.Insert(first, 0, template)
	}
	c.Create(append(first, edits...)...)
	c.Steps[0].Timeout = value.Duration(c.timeout())
	c.Steps[0].Await = plan.AwaitSettled
	c.Steps[0].Conceals = c.filledFromSecrets()
	c.handOver()

	end := endOfNew(c.want)
	c.want.State = core.Want(end, c.want.State.Origin)
	if end != core.Hold && end != core.Running {
		c.Note(msgBootsOnce.With(end))
	}
	snapshotEditor(c).takeFirst()
	router(c).planRoute()
	if c.mustMove() {
		router(c).addMigration()
	}
	job(c).addLastSteps()
}

// pinned gives the sizes and wishes that the template has already.
// They are sent all the same, in case it changes before the run.
func (c creation) pinned(made []plan.Edit) (edits []plan.Edit) {
	pin := func(field core.Field, val value.Value) {
		edit, differs := c.TextEdit(field, value.Value{}, val)
		if differs && !kind.EditedTo(made, field).Given && core.NotLiteral(field, val.Reveal()).IsZero() {
			edits = append(edits, edit)
		}
	}
	for _, key := range []core.Key{model.KeyCPU, model.KeyVCPU, model.KeyMemory} {
		pin(core.Field{Key: key}, c.vm.Value(core.Field{Key: key}))
	}
	for section, wishes := range core.Sorted(map[core.Section]core.AttrWishes{
		core.SectionContext: c.want.Context,
		core.SectionTags:    c.want.Tags,
	}) {
		for key, wish := range core.Sorted(wishes) {
			pin(core.Field{Section: section, Key: key}, wish.Value)
		}
	}
	return edits
}

// finishCreation takes a VM that an earlier run has created, and left on hold, where its creation would have.
func (c creation) finishCreation() {
	if (c.want.Template.Given || c.Want.Get(keyCreate).Value.IsTrue()) && c.vm.State == core.Hold &&
		c.vm.Placement.Starts == 0 &&
		(c.Cloud.OpenCreations[c.vm.Mark()] || c.vm.IsWaitingFor(c.holders.Owner.Name)) {
		c.want.State = core.Want(endOfNew(c.want), c.want.State.Origin)
	}
}

var (
	msgOverrideOrOwnerApplies = core.DefineMessage("vm.override-or-owner-applies",
		"Give %s another value in this block's context, or have its owner apply this.")
	msgInTemplate           = core.DefineMessage("vm.in-template", "in the template, %s")
	msgOwnersValueHasDollar = core.DefineFinding(core.CodeInvalidValue, "vm.owners-value-has-dollar",
		"the owner's value for %s holds a $, which the server would take for a variable.",
		"")
	msgOwnersSecret = core.DefineFinding(core.CodeSideEffect, "vm.owners-secret",
		"%s is a secret of the owner's, so a saved plan asks for it when it is applied.",
		"")
	msgHasNone   = core.DefineMessage("vm.has-none", "%s has none")
	msgBootsOnce = core.DefineFinding(core.CodeSideEffect, "vm.boots-once",
		"the server cannot create a VM that is %s, so it boots once on the way.",
		"To create it without a boot, use pending = true.")
)
