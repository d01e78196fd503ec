package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
)

// resourceCheck foresees the refusals that lie in the images, networks and VM group which a VM is to get.
type resourceCheck struct {
	draft
	// device is the one that is being checked, if any is.
	device model.Device
}

// newDevices gives those that the VM does not have yet.
func (d draft) newDevices(sections ...core.Section) []model.Device {
	return slices.DeleteFunc(d.after.Devices(sections...), func(device model.Device) bool {
		return !d.isNew && d.vm.Device(device.Field()).Attrs != nil || !d.isNew && device.ID() == core.NoID
	})
}

// refuse lays the fault on the block that asks for the device, or else on the template.
func (c resourceCheck) refuse(remedy, cause core.Message) {
	origin, isAskedFor := c.devices.origins[c.device.Field().Address()]
	if isAskedFor || !c.isNew {
		c.Block(origin, msgDeviceRefused.With(c.device.Field().Of[0].Kind.Noun(), cause).Fix(withoutTemplate(remedy)))
	} else {
		c.target.refuse(remedy, cause)
	}
}

// checkNewDevices is checkResources for a VM that exists.
func (c resourceCheck) checkNewDevices() {
	datastores := c.checkDisks()
	networks := c.checkNetworks()
	if !c.vm.State.HoldsHost() || c.platform.ChangesMembers() {
		return
	}
	require := func(ref core.Ref, clusters []core.ID) {
		if !slices.Contains(clusters, c.vm.Placement.Cluster) {
			c.Block(c.Origin, msgNotInHostsCluster.With(ref, c.vm.Host()))
		}
	}
	for _, id := range core.Distinct(datastores) {
		datastore, status := kind.Foreseen(c.Planning, model.Datastores, id)
		if c.HasAll(model.KindDatastore) && status == core.Seen {
			require(c.Site.RefTo(model.KindDatastore, datastore.Named), datastore.Clusters)
		}
	}
	for _, network := range networks {
		require(c.Site.RefTo(model.KindNetwork, network.Named), network.Clusters)
	}
}

// checkResources foresees the refusals of a creation that lie in the images, networks and VM group of its template.
// Those can change at any time, so it is asked again before a stored plan runs.
func (c resourceCheck) checkResources() {
	if c.blank.Lock.Level == model.LockUse {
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
		datastore, status := kind.Foreseen(c.Planning, model.Datastores, id)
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
	device := referenceToVMGroup(membership)
	group, found := referredTo(c.Planning, model.VMGroups, device, "VMGROUP")
	if found {
		c.follow(model.KindVMGroup, group.ID)
		account.CheckUsable(c.Subject, model.KindVMGroup, &group.Resource)
	}
	switch {
	case !found:
		c.refuse(fixTemplate, msgNoUsableVMGroup.With(c.Site.Caller.Name, device["VMGROUP"]+device["VMGROUP_ID"]))
	case !slices.ContainsFunc(group.Roles, func(role model.Role) bool { return role.Name == membership["ROLE"] }):
		c.refuse(fixTemplate, msgNoSuchRole.With(group.Name, membership["ROLE"]))
	}
}

var (
	msgUnlockTemplate = core.DefineMessage("vm.unlock-template",
		"Have its owner run onetui set template %d lock=null.")
	msgDeviceRefused = core.DefineFinding(core.CodeDeviceRefused, "vm.device-refused",
		"the VM cannot get this %s: %s.", "")
	msgNotInHostsCluster = core.DefineFinding(core.CodeClusterLacks, "vm.not-in-hosts-cluster",
		"%s is not in the cluster of the VM's host %s.", "Add it to that cluster, or move the VM first.")
	msgTemplateLocked  = core.DefineMessage("vm.template-locked", "it is locked")
	msgAddToACluster   = core.DefineMessage("vm.add-to-acluster", "Add what is missing to a cluster.")
	msgNoClusterHas    = core.DefineMessage("vm.no-cluster-has", "no cluster has %s")
	msgNoUsableVMGroup = core.DefineMessage("vm.no-usable-vm-group", "%s can use no VM group %s")
	msgNoSuchRole      = core.DefineMessage("vm.no-such-role", "the VM group %s has no role %q")
)
