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

// foreseeNewVM fills in a new VM from its own blocks. It gives the VM as vms blocks will find it, or nil.
func foreseeNewVM(t *target) *model.VM {
	t.want = wishesOf(&t.Want)
	if t.want.Template.Given {
		var ok bool
		t.template, ok = t.Resolve(model.KindTemplate, t.want.Template.Value)
		if !ok {
			return nil
		}
	}
	if !startFromTemplate(t, t.vm.Named) {
		return nil
	}
	t.resolveHolders(core.Want(t.Ref.Owner, t.Origin), t.want.Group)

	likeness := t.vm.Clone()
	likeness.Owner = t.holders.Owner.StandIn()
	likeness.Group = t.holders.Group.StandIn()
	likeness.State = endOfNew(t.want)
	for key, wish := range t.want.Tags {
		likeness.Tags[string(key)] = wish.Value.Reveal()
	}
	for _, wish := range t.want.Labels {
		likeness.Tags[string(model.KeyLabels)] += "," + wish.Value.Reveal()
	}
	return likeness
}

func endOfNew(want *wishes) core.PowerState {
	if want.Pending.Value {
		return want.State.Or(model.Hold)
	}
	return want.State.Or(model.Running)
}

// inheritedContext works out the template's context values that the plan has to know: those that name the owner, for
// which the server would put in the caller, and the SSH keys that the blocks add to.
func inheritedContext(d draft) core.AttrWishes {
	wishes := core.AttrWishes{}
	if !d.hasTemplate() {
		// Without it, the guest would not learn its addresses.
		wishes["NETWORK"] = core.Want(value.Plain("YES"), d.Origin)
	}
	remedy := func(key string) core.Message {
		return msgOverrideOrOwnerApplies.With(key)
	}
	for name, text := range core.Sorted(d.vm.Section(core.SectionContext)) {
		field := core.Field{Section: core.SectionContext, Key: core.Key(name)}
		if d.want.Context[field.Key].Given || (!d.changesHands() || !ownersVariable.MatchString(text)) &&
			(field.Key != model.KeySSHKeys || len(d.want.SSHKeys) == 0) {
			continue
		}
		switch val, found := expandVariables(d, field, value.Plain(text), true); {
		case found != nil:
			found.Message = msgInTemplate.With(found.Message)
			d.Block(d.Origin, found.Fix(remedy(name)))
		case core.HasVariable(val.Reveal()):
			d.Block(d.Origin, msgOwnersValueHasDollar.With(field).
				Fix(remedy(name)))
		case value.AsStored(val.Reveal()) == "":
			wishes[field.Key] = core.Want(value.Value{}, d.Origin)
		case val.IsSecret():
			d.Note(msgOwnersSecret.With(field))
			fallthrough
		default:
			wishes[field.Key] = core.Want(val, d.Origin)
		}
	}
	return wishes
}

// compareNew finds what a new VM is to have beside its template's values. Each comparison leaves the target's VM as
// the next one finds it.
func compareNew(t *target) draft {
	devices := deviceEdits(t)
	t.SetObject(devices.after)
	sections := sectionEdits(t)
	devices.after = devices.after.WithSections(sections)
	t.vm = devices.after

	checkOwnersValues(t)
	inherited := inheritedContext(draft{target: t, devices: devices, after: t.vm})
	wishSets(t, func(field core.Field) value.Value {
		if wish := inherited[field.Key]; wish.Given && field.Section == core.SectionContext {
			return wish.Value
		}
		return t.vm.Value(field)
	})
	maps.Copy(inherited, t.want.Context)
	t.want.Context = inherited
	t.wishRequirements()

	d := compare(t, devices, sections)
	t.vm = d.after
	checkEdits(d)
	checkCreation(d)
	return d
}

// planCreation makes the VM on hold with all its values in one call, so that it never boots without one of them.
func planCreation(t *target) draft {
	t.CheckName(t.Ref.Name, true)
	t.takesAddresses = true
	d := compareNew(t)
	warnOfTemplatesSchedules(t)
	edits := slices.Concat(d.size, d.devices.atCreation, d.disks, d.hardware, d.context, d.tags, d.sections,
		d.membership)
	edits = slices.Concat(edits, pinnedEdits(t, edits), defaultEdits(t))
	for i, edit := range edits {
		if !edit.After.IsAbsent() {
			edits[i].Before = value.Value{}
			edits[i].KeepsSecrets = false
		} else if ownersVariable.MatchString(edit.Before.Reveal()) {
			edits[i].Remark = msgHasNone.With(t.holders.Owner.Name)
		}
	}
	slices.SortStableFunc(edits, func(a, b plan.Edit) int { return cmp.Compare(a.Field.Section, b.Field.Section) })
	first := []plan.Edit{kind.WordEdit(core.KeyState, "", model.Hold)}
	if t.hasTemplate() {
		template := kind.RefEdit(model.KeyTemplate, "", t.template)
		// A change of the template shows its devices, and relies on them, by itself.
		if !changesTemplatesDevices(t) {
			template.Remark = devicesOf(t.blank)
		}
		first = slices.Insert(first, 0, template)
	}
	t.Create(append(first, edits...)...)
	t.Steps[0].Timeout = value.Duration(t.timeout())
	t.Steps[0].Await = plan.AwaitSettled
	t.Steps[0].Conceals = filledFromSecrets(t)
	t.handOver()

	end := endOfNew(t.want)
	t.want.State = core.Want(end, t.want.State.Origin)
	if end != model.Hold && end != model.Running {
		t.Note(msgBootsOnce.With(end))
	}
	d.snapshots.takes = takeSnapshotsFirst(d)
	planRoute(d)
	if t.mustMove() {
		addMigration(t)
	}
	addLastSteps(d)
	return d
}

// pinnedEdits gives the sizes and wishes that the template has already.
// They are sent all the same, in case it changes before the run.
func pinnedEdits(t *target, made []plan.Edit) (edits []plan.Edit) {
	pin := func(field core.Field, val value.Value) {
		edit, differs := t.TextEdit(field, value.Value{}, val)
		if differs && !kind.EditedTo(made, field).Given && core.NotLiteral(field, val.Reveal()).IsZero() {
			edits = append(edits, edit)
		}
	}
	for _, key := range []core.Key{model.KeyCPU, model.KeyVCPU, model.KeyMemory} {
		pin(core.Field{Key: key}, t.vm.Value(core.Field{Key: key}))
	}
	for section, wishes := range core.Sorted(map[core.Section]core.AttrWishes{
		core.SectionContext: t.want.Context,
		core.SectionTags:    t.want.Tags,
	}) {
		for key, wish := range core.Sorted(wishes) {
			pin(core.Field{Section: section, Key: key}, wish.Value)
		}
	}
	return edits
}

// finishCreation takes a VM that an earlier run has created, and left on hold, where its creation would have.
func finishCreation(t *target) {
	if (t.want.Template.Given || t.Want.Get(keyCreate).Value.IsTrue()) && t.vm.State == model.Hold &&
		t.vm.Placement.Starts == 0 &&
		(t.Cloud.OpenCreations[t.vm.Mark()] || t.vm.IsWaitingFor(t.holders.Owner.Name)) {
		t.want.State = core.Want(endOfNew(t.want), t.want.State.Origin)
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
