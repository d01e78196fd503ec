package vm

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// leasingDevices gives the VM's NICs, aliases and PCI NICs that take an address from a network which they name.
func leasingDevices(vm *model.VM) []value.Attrs {
	devices := slices.Concat(vm.Vectors["NIC"], vm.Vectors["NIC_ALIAS"], vm.Vectors["PCI"])
	return slices.DeleteFunc(devices, func(device value.Attrs) bool { return !takesLease(device) })
}

func takesLease(nic value.Attrs) bool {
	mode := strings.ToUpper(nic["NETWORK_MODE"])
	return nic["NETWORK_ID"]+nic["NETWORK"] != "" && mode != "AUTO" && mode != "DUMMY"
}

// newNICs gives the devices for which the plan takes an address.
func (d draft) newNICs() []model.Device {
	const passedThrough core.Section = "pci"
	devices := d.newDevices(model.SectionNIC, model.SectionAlias, passedThrough)
	return slices.DeleteFunc(devices, func(device model.Device) bool { return !takesLease(device.Attrs) })
}

func hasFixedAddress(nic model.Device) bool {
	return nic.Text(model.KeyIP)+nic.Text(model.KeyMAC) != ""
}

func networkFor(p *kind.Planning, nic value.Attrs) (*model.Network, bool) {
	return referredTo(p, model.Networks, nic, "NETWORK")
}

// checkNetworks foresees what the server checks of the NICs that are new, but for free addresses.
// It gives their networks.
func (c resourceCheck) checkNetworks() (networks []*model.Network) {
	for _, device := range c.newNICs() {
		c.device = device
		nic := device.Attrs
		network, found := networkFor(c.Planning, nic)
		if !found {
			c.refuseMissing(model.KindNetwork, nic)
			continue
		}
		c.follow(model.KindNetwork, network.ID)
		if network.Lock.Level == model.LockUse {
			c.refuse(msgUnlockNetwork.With(network.ID), msgNetworkLocked.With(network.Name))
		}
		c.checkFixedAddress(nic, network)
		c.checkSecurityGroups(nic)
		networks = append(networks, network)
	}
	return networks
}

// lease is one address of a network.
type lease struct {
	network core.ID
	address string
}

func (c resourceCheck) checkFixedAddress(nic value.Attrs, network *model.Network) {
	given := slices.DeleteFunc([]string{nic["IP"], nic["IP6"], nic["MAC"]}, func(text string) bool {
		return text == ""
	})
	if len(given) > 1 {
		c.refuse(fixTemplate, msgNICHasSeveralAddresses.With())
	}
	if len(given) == 0 || network.ID >= 0 && !c.Has(model.KindNetwork, network.ID) {
		return
	}
	wanted := lease{network.ID, given[0]}
	_, isInside := network.RangeOf(wanted.address)
	_, isTaken := network.LeaseOf(wanted.address)
	// Which addresses a new reservation gets is up to the server.
	_, hasUnknownRange := network.RangeFrom("")
	switch {
	case !isInside && !hasUnknownRange && (nic["IP6"] == "" || !hasDerivedIP6(network)):
		c.refuse(fixTemplate, msgAddressOutsideNetwork.With(wanted.address, network.Name))
	case (c.takenLeases[wanted] || isTaken) && !c.isOnlyDescribed:
		c.refuse(msgUseFreeAddress.With(), msgAddressTaken.With(wanted.address, network.Name))
	}
	c.takenLeases[wanted] = true
}

// hasDerivedIP6 reports whether a network makes IPv6 addresses from hardware addresses, so that no range lists them.
func hasDerivedIP6(network *model.Network) bool {
	return slices.ContainsFunc(network.Ranges, func(r model.AddressRange) bool {
		return r.Attrs["TYPE"] == "IP6" || r.Attrs["TYPE"] == "IP4_6"
	})
}

func (c resourceCheck) checkSecurityGroups(nic value.Attrs) {
	if nic["SECURITY_GROUPS"] == "" || c.Site.Caller.IsAdmin() || !c.HasAll(model.KindSecurityGroup) {
		return
	}
	for id := range strings.SplitSeq(nic["SECURITY_GROUPS"], ",") {
		isNew := core.ID(core.ParseNumber(id)) < core.NoID
		if _, status := c.Cloud.Pool(model.KindSecurityGroup).Get(core.ID(whole(id))); status != core.Seen && !isNew {
			c.refuse(msgShareIt.With(), msgNoUsableSecurityGroup.With(c.Site.Caller.Name, whole(id)))
		}
	}
}

var (
	msgUnlockNetwork = core.DefineMessage("vm.unlock-network",
		"Have its owner run onetui set network %d lock=null.")
	msgNetworkLocked          = core.DefineMessage("vm.network-locked", "the network %s is locked")
	msgNICHasSeveralAddresses = core.DefineMessage("vm.nic-has-several-addresses",
		"a NIC may give only one of IP, IP6 and MAC")
	msgAddressOutsideNetwork = core.DefineMessage("vm.address-outside-network",
		"the address %s is not in the network %s")
	msgUseFreeAddress = core.DefineMessage("vm.use-free-address",
		"Name a free address, or none. One that a plan gives back is free for the next plan.")
	msgAddressTaken = core.DefineMessage("vm.address-taken",
		"the address %s of the network %s is taken")
	msgShareIt               = core.DefineMessage("vm.share-it", "Have its owner share it.")
	msgNoUsableSecurityGroup = core.DefineMessage("vm.no-usable-security-group",
		"%s can use no security group with id %d")
)
