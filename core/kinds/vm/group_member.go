package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// vmGroupsSince is the first release that can change the VM group of a VM which exists.
var vmGroupsSince = core.Version{7, 4, 0}

// changeVMGroup adds the steps for a VM that exists.
func changeVMGroup(d draft) {
	for _, edit := range d.membership {
		if edit.After.IsAbsent() {
			d.Store(plan.OpRemoveMember, edit)
		} else {
			d.Store(plan.OpAddMember, edit)
		}
	}
}

// vmGroupEdits gives what takes the VM out of its VM group and into the one that is wanted.
func vmGroupEdits(t *target) (edits []plan.Edit) {
	name, hasName := t.Want.Find(core.Field{Section: sectionVMGroup, Key: core.KeyName})
	role := t.Want.Value(core.Field{Section: sectionVMGroup, Key: keyRole})
	if !hasName && !role.Given || !t.HasAll(model.KindVMGroup) {
		return nil
	}
	if !hasName || !name.Value.IsAbsent() && !role.Given {
		t.Block(cmp.Or(name.Origin, role.Origin), msgVMGroupIncomplete.With())
		return nil
	}
	now, isMember := membershipOf(t.Cloud, t.vm)
	if isMember && !t.isNew {
		edits = append(edits, plan.Edit{Field: now, Before: value.Member})
	}
	if name.Value.IsAbsent() {
		if t.isNew && t.vm.Vector("VMGROUP") != nil {
			t.Block(name.Origin, msgTemplateHasVMGroup.With())
		}
		return t.allowedByRelease(edits, name.Origin)
	}
	group, isFound := t.Resolve(model.KindVMGroup, name.Names(), now.IDs()...)
	wanted := core.Field{Section: model.SectionInVMGroup, Of: []core.Ref{group}, Key: core.Key(role.Value.Reveal())}
	if !isFound || isMember && wanted.Address() == now.Address() {
		return nil
	}
	edits = append(edits, plan.Edit{Field: wanted, After: value.Member})
	return t.allowedByRelease(edits, name.Origin)
}

// membershipOf gives the field of a VM's role in its VM group, if it has one.
func membershipOf(cloud *core.Snapshot, vm *model.VM) (core.Field, bool) {
	member := model.Device{Attrs: vm.Vector("VMGROUP")}
	id := member.IDUnder("VMGROUP_ID")
	if id == core.NoID {
		return core.Field{}, false
	}
	group := cloud.RefTo(model.KindVMGroup, id)
	return core.Field{Section: model.SectionInVMGroup, Of: []core.Ref{group}, Key: core.Key(member.Attrs["ROLE"])}, true
}

// checkJoining blocks a VM that cannot have the role which it is to get.
func checkJoining(d draft) {
	at := slices.IndexFunc(d.membership, func(edit plan.Edit) bool { return !edit.After.IsAbsent() })
	if at < 0 {
		return
	}
	wanted := d.membership[at].Field
	origin := d.Want.Value(core.Field{Section: sectionVMGroup, Key: core.KeyName}).Origin
	group, status := kind.Foreseen(d.Planning, model.VMGroups, wanted.Of[0].StandIn().ID)
	if status != core.Seen {
		return
	}

	if !d.isNew {
		account.CheckUsable(d.Subject, model.KindVMGroup, &group.Resource)
	}
	var roles []string
	for _, role := range group.Roles {
		roles = append(roles, role.Name)
	}
	if !slices.Contains(roles, string(wanted.Key)) {
		d.Block(origin, msgUnknownRole.With(group.Name, wanted.Key).Fix(core.OneOfThese(string(wanted.Key), roles)))
		return
	}
	if !d.vm.State.HoldsHost() || !d.HasAll(model.KindHost) {
		return
	}
	host := &model.Host{Named: core.Named{ID: d.vm.Placement.Host}}
	if broken := brokenGroupRule(d, host); !broken.IsZero() {
		d.Block(origin, msgBreaksGroupRule.With(d.vm.Host(), broken))
	}
}

func (t *target) allowedByRelease(edits []plan.Edit, origin core.Origin) []plan.Edit {
	if len(edits) > 0 && !t.isNew && !t.Site.Version.AtLeast(vmGroupsSince) {
		t.Block(origin, msgVMGroupsTooNew.With(vmGroupsSince, t.Site.Version))
	}
	return edits
}

var (
	msgVMGroupIncomplete = core.DefineFinding(core.CodeInvalidValue, "vm.vm-group-incomplete",
		"vm_group needs both its name and its role.", `Write vm_group = { name = "web", role = "front" }.`)
	msgTemplateHasVMGroup = core.DefineFinding(core.CodeNotSupported, "vm.template-has-vm-group",
		"a new VM cannot go without the VM group of its template.",
		"Use another template, or give vm_group = null once the VM exists.")
	msgUnknownRole = core.DefineFinding(core.CodeNotFound, "vm.unknown-role", "the VM group %s has no role %q.",
		"")
	msgBreaksGroupRule = core.DefineFinding(core.CodeNoDestination, "vm.breaks-group-rule",
		"the VM cannot join while it is on %s: %s.", "Move it first, in a plan of its own.")
	msgVMGroupsTooNew = core.DefineFinding(core.CodeServerTooOld, "vm.vm-groups-too-new",
		"the VM group of a VM that exists can be changed from OpenNebula %s on; this server runs %s.",
		"Remove vm_group, or create a new VM with it.")
)
