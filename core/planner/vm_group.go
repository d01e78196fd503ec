package planner

import (
	"fmt"
	"slices"

	"oneplan/core"
)

// brokenGroupRule gives the rule of the VM's group that its being on that host would break, if there is one.
func (j *vmJob) brokenGroupRule(host *core.Host) string {
	membership := j.vm.Vector("VMGROUP")
	if membership["VMGROUP_ID"] == "" {
		return ""
	}
	group, readStatus := j.cloud.VMGroups.Get(core.ID(number(membership["VMGROUP_ID"])))
	if readStatus == core.Forbidden {
		return "the rules of the VM's group cannot be read"
	}
	if readStatus != core.Seen {
		return ""
	}
	for _, role := range group.Roles {
		isOwn, affinity := role.Name == membership["ROLE"], role.Policy
		if isOwn && (slices.Contains(role.NeverOn, host.ID) || len(role.OnlyOn) > 0 && !slices.Contains(role.OnlyOn, host.ID)) {
			return fmt.Sprintf("VM group %s keeps role %s off it", group.Name, role.Name)
		}
		if !isOwn {
			affinity = affinityBetween(group, membership["ROLE"], role.Name)
		}
		for _, peer := range role.VMs {
			switch on, decided := j.hostOf(peer); {
			case peer == j.vm.ID || on == core.NoID:
			case affinity == core.Apart && on == host.ID:
				return fmt.Sprintf("VM group %s keeps the VM apart from one that is there", group.Name)
			case affinity == core.Together && on != host.ID && decided:
				return fmt.Sprintf("VM group %s keeps the VM together with VM %d, which is elsewhere", group.Name, peer)
			}
		}
	}
	return ""
}

func affinityBetween(group *core.VMGroup, one, other string) core.Affinity {
	for affinity, sets := range sorted(group.Between) {
		if slices.ContainsFunc(sets, func(roles []string) bool { return slices.Contains(roles, one) && slices.Contains(roles, other) }) {
			return affinity
		}
	}
	return core.Indifferent
}

// hostOf gives a VM's host after the changes so far. It is not decided if the VM has yet to be given its destination.
func (p *planner) hostOf(vm core.ID) (host core.ID, decided bool) {
	if host, moved := p.placed[vm]; moved {
		return host, true
	}
	if p.hostsByVM == nil {
		p.hostsByVM = map[core.ID]core.ID{}
		for _, host := range p.cloud.Hosts.All() {
			for _, id := range host.VMs {
				p.hostsByVM[id] = host.ID
			}
		}
	}
	if host, has := p.hostsByVM[vm]; has {
		return host, !p.leaving[vm]
	}
	return core.NoID, true
}
