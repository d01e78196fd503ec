package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// A NIC gets some keys from its network, unless it is given its own. Most stay as they were when it was attached.

const (
	keyVLAN     core.Key = "VLAN_ID"
	keyReadOnly core.Key = "READONLY"
)

// followingKeys are those that the server changes on each NIC when they change on its network.
var followingKeys = []core.Key{keyVLAN, "MTU", "QINQ_TYPE", "CVLANS", "VLAN_TAGGED_ID", "SPOOFCHK", "TRUST"}

// inherited gives the text that a NIC's range or else its network has for a key, or "".
func inherited(cloud *core.Snapshot, nic model.Device, key core.Key) string {
	network, status := model.Networks.Get(cloud, nic.IDUnder("NETWORK_ID"))
	if status != core.Seen {
		return ""
	}
	return cmp.Or(fromRange(network, nic, key), network.Tags[string(key)])
}

func fromRange(network *model.Network, nic model.Device, key core.Key) string {
	addresses, _ := network.RangeOf(cmp.Or(nic.Text(model.KeyIP), nic.Text(model.KeyMAC)))
	return addresses.Attrs[string(key)]
}

// isLeftToServer reports whether a device's key is not its own: it is the default, or follows the network.
func isLeftToServer(cloud *core.Snapshot, device model.Device, key core.Key) bool {
	switch {
	case device.Section == model.SectionDisk:
		return key == keyReadOnly && isWritableByDefault(cloud, device)
	case device.Section == model.SectionAlias && key != keyVLAN:
		// No change of a network reaches an alias.
		return false
	}
	follows := slices.Contains(followingKeys, key)
	network, status := model.Networks.Get(cloud, device.IDUnder("NETWORK_ID"))
	switch {
	case status != core.Seen:
		return follows
	case !follows:
		// Each key of a range follows that.
		return fromRange(network, device, key) == device.Text(key)
	}
	text := inherited(cloud, device, key)
	return text == device.Text(key) || key == keyVLAN && (text != "" || network.HasAutomaticVLAN)
}

// isWritableByDefault is false for a disk that is read-only, and for one that is not although its image is.
func isWritableByDefault(cloud *core.Snapshot, disk model.Device) bool {
	image, status := model.Images.Get(cloud, disk.IDUnder("IMAGE_ID"))
	isImageReadOnly := status == core.Seen && strings.EqualFold(image.Tags[string(keyReadOnly)], "yes")
	return !disk.IsYes(string(keyReadOnly)) && !isImageReadOnly
}

// checkOwnVLAN blocks a VLAN for a new NIC that the server would replace with that of its network.
func (ed deviceEditor) checkOwnVLAN(part kind.PartWishes, network *model.Network) {
	hasVLAN := func(addresses model.AddressRange) bool { return addresses.Attrs[string(keyVLAN)] != "" }
	isTheNetworks := part.Text(keyVLAN) == network.Tags[string(keyVLAN)]
	if part.Text(keyVLAN) != "" && !isTheNetworks && (network.Tags[string(keyVLAN)] != "" || network.HasAutomaticVLAN ||
		slices.ContainsFunc(network.Ranges, hasVLAN)) {
		ed.Block(part.Origin, msgVLANOfNetwork.With(network.Name))
	}
}

var (
	msgVLANOfNetwork = core.DefineFinding(core.CodeInvalidValue, "vm.vlan-of-network",
		"the server gives each NIC in the network %s the VLAN of that network.", "Remove VLAN_ID from extra.")
	msgRestrictedStaysAway = core.DefineFinding(core.CodeIrreversible, "vm.restricted-stays-away",
		"%s was %.60q. It is a restricted attribute, so the device comes back with what its network or image gives.",
		"To have it back, let a member of the oneadmin group run this.")
)
