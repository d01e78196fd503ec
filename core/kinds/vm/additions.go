package vm

import (
	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// withNewDevices implements kind.Rules.Additions. New disks get the sizes of their images, and new NICs the security
// groups of their networks. A new VM has what its template describes.
func withNewDevices(s *kind.Subject) core.Object {
	var attaches []plan.Step
	for _, step := range s.Steps {
		if step.Op == plan.OpCreate || step.Op == model.OpAttachNIC || step.Op == model.OpAttachDisk {
			attaches = append(attaches, step)
		}
	}
	if len(attaches) == 0 || !s.HasAll(model.KindImage, model.KindNetwork, model.KindSecurityGroup) {
		return nil
	}
	now, isStored := s.Object.(*model.VM)
	if !isStored {
		now = model.BlankVM()
	}
	t := newTarget(s, now)
	if !isStored && !startFromStep(t, s.Steps[0]) {
		return nil
	}
	after := t.vm.Clone()
	for _, step := range attaches {
		addDevices(t, after, step.Sets)
	}
	if !isStored {
		after.Schedules = schedulesOfTemplate(after)
	}
	if membership := after.Vector("VMGROUP"); membership != nil && !isStored && s.HasAll(model.KindVMGroup) {
		group, isFound := referredTo(t.Planning, model.VMGroups, referenceToVMGroup(membership), "VMGROUP")
		if isFound {
			membership["VMGROUP_ID"] = group.ID.String()
		}
	}
	for _, nic := range after.Devices(model.SectionNIC) {
		if network, isFound := networkFor(t.Planning, nic.Attrs); isFound && now.Device(nic.Field()).Attrs == nil {
			_, groups := groupsOfNew(network, nic)
			nic.Attrs[model.KeySecurityGroups.ServerName()] = model.JoinIDs(groups)
		}
	}
	return after
}
