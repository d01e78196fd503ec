package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// A NIC gets some keys from its network, unless it is given its own. Most stay as they were when it was attached.

const (
	keyVLAN     core.Key = "VLAN_ID"
	keyReadOnly core.Key = "READONLY"
)

// imposedKeys are those for which the server replaces a new NIC's own value, if the network has one.
var imposedKeys = []core.Key{keyVLAN, "OUTER_VLAN_ID", "PHYDEV"}

// followingKeys are those that the server changes on each NIC when they change on its network.
var followingKeys = slices.Concat(imposedKeys,
	[]core.Key{"MTU", "QINQ_TYPE", "CVLANS", "VLAN_TAGGED_ID", "SPOOFCHK", "TRUST"})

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
	case device.Section == model.SectionAlias && !slices.Contains(imposedKeys, key):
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
	return inherited(cloud, device, key) == device.Text(key) || imposes(network, device, key)
}

// imposes reports whether a network gives a NIC its own value for a key, whatever the NIC asks for.
func imposes(network *model.Network, nic model.Device, key core.Key) bool {
	hasIt := func(addresses model.AddressRange) bool { return addresses.Attrs[string(key)] != "" }
	isInRange := slices.ContainsFunc(network.Ranges, hasIt)
	if nic.Text(model.KeyIP) != "" {
		isInRange = fromRange(network, nic, key) != ""
	}
	return slices.Contains(imposedKeys, key) &&
		(network.Tags[string(key)] != "" || isInRange || key == keyVLAN && network.HasAutomaticVLAN)
}

// outdatedEdits has a detach remember where a NIC still has an older value than the one that its network imposes.
func outdatedEdits(cloud *core.Snapshot, nic model.Device) (edits []plan.Edit) {
	for _, key := range imposedKeys {
		if now := inherited(cloud, nic, key); now != "" && nic.Text(key) != "" && nic.Text(key) != now {
			edits = append(edits, plan.Edit{Field: nic.Field().With(key), Before: value.Plain(nic.Text(key))})
		}
	}
	return edits
}

// isImposedOn reports whether the NIC that a detach has taken would get its network's value for a key.
func (p *partsUndo) isImposedOn(detach plan.Step, key core.Key) bool {
	if !slices.Contains(imposedKeys, key) || !p.HasAll(model.KindNetwork) {
		return false
	}
	old := model.Device{Attrs: value.Attrs{}}
	var network *model.Network
	for _, edit := range detach.Sets {
		old.Attrs[edit.Field.Key.ServerName()] = edit.Before.Reveal()
		if edit.Field.Key == model.KeyNetwork && edit.Was != nil {
			network, _ = model.Networks.Get(p.Cloud, *edit.Was)
		}
	}
	return network != nil && imposes(network, old, key)
}

// followsNetwork reports whether an edit of a NIC's limit that was observed has come from its network.
func (p *partsUndo) followsNetwork(edit plan.Edit) bool {
	return p.IsObserved() && slices.Contains(model.BandwidthKeys, edit.Field.Key) && p.HasAll(model.KindNetwork) &&
		!edit.After.IsAbsent() &&
		edit.After.Reveal() == inherited(p.Cloud, p.vm.Device(edit.Field), core.Key(edit.Field.Key.ServerName()))
}

// isWritableByDefault is false for a disk that is read-only, and for one that is not although its image is.
func isWritableByDefault(cloud *core.Snapshot, disk model.Device) bool {
	image, status := model.Images.Get(cloud, disk.IDUnder("IMAGE_ID"))
	isImageReadOnly := status == core.Seen && strings.EqualFold(image.Tags[string(keyReadOnly)], "yes")
	return !disk.IsYes(string(keyReadOnly)) && !isImageReadOnly
}

// checkImposedKeys blocks a value for a new NIC that the server would replace with that of its network.
func (ed deviceEditor) checkImposedKeys(part kind.PartWishes, network *model.Network, nic model.Device) {
	for _, key := range imposedKeys {
		given := part.Text(key)
		if given != "" && given != cmp.Or(fromRange(network, nic, key), network.Tags[string(key)]) &&
			imposes(network, nic, key) {
			ed.Block(part.Origin, msgImposedByNetwork.With(network.Name, key))
		}
	}
}

var (
	msgImposedByNetwork = core.DefineFinding(core.CodeInvalidValue, "vm.imposed-by-network",
		"the server gives each new NIC in the network %s the %s of that network.", "Remove it from extra.")
	msgComesBackWithOther = core.DefineFinding(core.CodeIrreversible, "vm.comes-back-with-other",
		"%s was %.60q, and the NIC comes back with the value that its network has now.", "")
	msgFollowsNetwork = core.DefineFinding(core.CodeSideEffect, "vm.follows-network",
		"%s has changed with its network, and goes back only when the network does.", "")
	msgRestrictedStaysAway = core.DefineFinding(core.CodeIrreversible, "vm.restricted-stays-away",
		"%s was %.60q. It is a restricted attribute, so the device comes back with what its network or image gives.",
		"To have it back, let a member of the oneadmin group run this.")
)
