package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/model"
)

// checkResources foresees the refusals of a creation that lie in the images, networks and VM group of its template.
// Those can change at any time, so it is asked again before a stored plan runs.
func (c resourceCheck) checkResources() {
	if c.vm.Lock.Level == model.LockUse {
		c.refuse(msgUnlockTemplate.With(c.template.ID), msgTemplateLocked.With())
	}
	os := c.vm.Section(core.SectionOS)
	datastores := slices.Concat(
		c.checkDisks(),
		c.checkFiles("KERNEL_DS", os["KERNEL_DS"], model.ImageKernel),
		c.checkFiles("INITRD_DS", os["INITRD_DS"], model.ImageRamdisk),
	)
	c.checkFiles(string(model.KeyFiles), c.sectionAfter(core.SectionContext)[string(model.KeyFiles)],
		model.ImageContext)
	c.checkCommonCluster(datastores, c.checkNetworks())
	c.checkVMGroup()
}

// checkCommonCluster requires a cluster that has all of the VM's datastores and networks.
func (c resourceCheck) checkCommonCluster(datastores []core.ID, networks []*model.Network) {
	var names []string
	var common []core.ID
	narrow := func(name string, clusters []core.ID) {
		if len(names) == 0 {
			common = slices.Clone(clusters)
		}
		names = append(names, name)
		common = slices.DeleteFunc(common, func(id core.ID) bool { return !slices.Contains(clusters, id) })
	}
	for _, id := range core.Distinct(datastores) {
		datastore, status := model.Datastores.Get(c.Cloud, id)
		if c.HasAll(model.KindDatastore) && status == core.Seen {
			narrow("datastore "+datastore.Name, datastore.Clusters)
		}
	}
	for _, network := range networks {
		narrow("network "+network.Name, network.Clusters)
	}
	// What this plan adds to a cluster comes before the creation, and may be just what is missing.
	if len(names) > 0 && len(common) == 0 && !c.platform.ChangesMembers() {
		c.refuse(msgAddToACluster.With(), msgNoClusterHas.With(core.List(slices.Compact(names), "and")))
	}
}

func (c resourceCheck) checkVMGroup() {
	membership := c.vm.Vector("VMGROUP")
	if membership == nil || !c.HasAll(model.KindVMGroup) {
		return
	}
	device := core.Attrs{"VMGROUP": membership["VMGROUP_NAME"], "VMGROUP_UID": membership["VMGROUP_UID"]}
	if device["VMGROUP"] == "" {
		device["VMGROUP_ID"] = membership["VMGROUP_ID"]
	}
	group, found := referredTo(c.Planning, model.VMGroups, device, "VMGROUP", func(group *model.VMGroup) core.Named {
		return group.Owner
	})
	switch {
	case !found:
		c.refuse(fixTemplate, msgNoUsableVMGroup.With(c.Site.Caller.Name, device["VMGROUP"]+device["VMGROUP_ID"]))
	case !slices.ContainsFunc(group.Roles, func(role model.Role) bool { return role.Name == membership["ROLE"] }):
		c.refuse(fixTemplate, msgNoSuchRole.With(group.Name, membership["ROLE"]))
	}
}

var (
	msgUnlockTemplate = core.DefineMessage("vm.unlock-template",
		"Have its owner run onetemplate unlock %d.")
	msgTemplateLocked  = core.DefineMessage("vm.template-locked", "it is locked")
	msgAddToACluster   = core.DefineMessage("vm.add-to-acluster", "Add what is missing to a cluster.")
	msgNoClusterHas    = core.DefineMessage("vm.no-cluster-has", "no cluster has %s")
	msgNoUsableVMGroup = core.DefineMessage("vm.no-usable-vm-group", "%s can use no VM group %s")
	msgNoSuchRole      = core.DefineMessage("vm.no-such-role", "the VM group %s has no role %q")
)
