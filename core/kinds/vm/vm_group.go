package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// brokenGroupRule gives the rule of the VM's group that its being on that host would break, if there is one.
func brokenGroupRule(d draft, host *model.Host) core.Message {
	membership := d.after.Vector("VMGROUP")
	if membership["VMGROUP_ID"] == "" {
		return core.Message{}
	}
	group, status := kind.Foreseen(d.Planning, model.VMGroups, core.ID(core.ParseNumber(membership["VMGROUP_ID"])))
	if status == core.Forbidden {
		return msgGroupRulesUnreadable.With()
	}
	if status != core.Seen {
		return core.Message{}
	}
	for _, role := range group.Roles {
		isOwn := role.Name == membership["ROLE"]
		affinity := role.Policy
		if isOwn &&
			(slices.Contains(role.NeverOn, host.ID) || len(role.OnlyOn) > 0 && !slices.Contains(role.OnlyOn, host.ID)) {
			return msgGroupKeepsRoleOff.With(group.Name, role.Name)
		}
		if !isOwn {
			affinity = group.AffinityBetween(membership["ROLE"], role.Name)
		}
		for _, peer := range role.VMs {
			switch on, decided := d.moves.HostOf(peer); {
			case peer == d.vm.ID || on == core.NoID:
			case affinity == model.Apart && on == host.ID:
				return msgGroupKeepsApart.With(group.Name)
			case affinity == model.Together && on != host.ID && decided:
				return msgGroupKeepsTogether.With(group.Name, peer)
			}
		}
	}
	return core.Message{}
}

var (
	msgGroupRulesUnreadable = core.DefineMessage("vm.group-rules-unreadable",
		"the rules of the VM's group cannot be read")
	msgGroupKeepsRoleOff = core.DefineMessage("vm.group-keeps-role-off",
		"VM group %s keeps role %s off it")
	msgGroupKeepsApart = core.DefineMessage("vm.group-keeps-apart",
		"VM group %s keeps the VM apart from one that is there")
	msgGroupKeepsTogether = core.DefineMessage("vm.group-keeps-together",
		"VM group %s keeps the VM together with VM %d, which is elsewhere")
)

// referenceToVMGroup gives a template's VMGROUP in the form in which a device refers to an object.
func referenceToVMGroup(membership value.Attrs) value.Attrs {
	reference := value.Attrs{"VMGROUP": membership["VMGROUP_NAME"], "VMGROUP_UID": membership["VMGROUP_UID"]}
	if reference["VMGROUP"] == "" {
		reference["VMGROUP_ID"] = membership["VMGROUP_ID"]
	}
	return reference
}
