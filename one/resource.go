package one

import (
	"context"
	"encoding/binary"
	"math"
	"net/netip"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
)

var (
	imageTypes = []model.ImageType{
		model.ImageOS, model.ImageCDROM, model.ImageDatablock, model.ImageKernel, model.ImageRamdisk,
		model.ImageContext,
		model.ImageBackup, model.ImageFilesystem,
	}
	imageStates = []model.ImageState{
		"INIT", model.ImageReady, "USED", "DISABLED", "LOCKED", "ERROR", "CLONE", "DELETE", "USED_PERS", "LOCKED_USED",
		"LOCKED_USED_PERS",
	}
)

// wordFor gives the word at a number's place, or the number itself if a newer server has more words.
func wordFor[T ~string](words []T, number core.ID) T {
	if number < 0 || int(number) >= len(words) {
		return T(number.String())
	}
	return words[number]
}

func init() {
	kinds[model.KindImage] = listing(decodeImage, "one.imagepool.info", allVisible, noBound, noBound)
	kinds[model.KindDatastore] = listing(decodeDatastore, "one.datastorepool.info")
	networks := listing(decodeNetwork, "one.vnpool.info", allVisible, noBound, noBound)
	networks.read = func(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
		return object(ctx, z.Client, decodeNetwork, "one.vn.info", int(id))
	}
	kinds[model.KindNetwork] = networks
}

func (n *node) lockLevel() model.LockLevel { return lockLevels[n.text("LOCK", "LOCKED")] }

func decodeImage(n *node) *model.Image {
	return &model.Image{
		Named:      n.named(),
		Owner:      n.owner(),
		Group:      n.id("GID"),
		Lock:       n.lockLevel(),
		GroupUses:  n.text("PERMISSIONS", "GROUP_U") == "1",
		OthersUse:  n.text("PERMISSIONS", "OTHER_U") == "1",
		Type:       wordFor(imageTypes, n.id("TYPE")),
		State:      wordFor(imageStates, n.id("STATE")),
		Size:       core.MB(n.number("SIZE")),
		Persistent: n.text("PERSISTENT") == "1",
		Shareable:  strings.EqualFold(n.text("TEMPLATE", "PERSISTENT_TYPE"), "shareable"),
		VMs:        int(n.number("RUNNING_VMS")),
		Datastore:  n.id("DATASTORE_ID"),
		Source:     n.text("SOURCE"),
	}
}

func decodeNetwork(n *node) *model.Network {
	network := &model.Network{
		Named:          n.named(),
		Owner:          n.owner(),
		Lock:           n.lockLevel(),
		Clusters:       n.ids("CLUSTERS"),
		Leased:         n.number("USED_LEASES"),
		SecurityGroups: model.IDsIn(n.text("TEMPLATE", "SECURITY_GROUPS")),
	}
	for addresses := range n.at("AR_POOL").children("AR") {
		size := addresses.number("SIZE")
		network.Size += size
		if first, err := netip.ParseAddr(addresses.text("IP")); err == nil && first.Is4() && size >= 1 {
			end := min(float64(binary.BigEndian.Uint32(first.AsSlice()))+size-1, math.MaxUint32)
			last, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, uint32(end)))
			network.Ranges = append(network.Ranges, model.AddressRange{First: first, Last: last})
		}
		for lease := range addresses.at("LEASES").children("LEASE") {
			network.Taken = append(network.Taken, lease.text("IP"), lease.text("IP6"), lease.text("MAC"))
		}
	}
	return network
}

func decodeDatastore(n *node) *model.Datastore {
	const backupType = 3
	return &model.Datastore{
		Named:        n.named(),
		Clusters:     n.ids("CLUSTERS"),
		IsLocal:      strings.EqualFold(n.text("TEMPLATE", "SHARED"), "no"),
		HoldsBackups: n.id("TYPE") == backupType,
		CloneTarget:  n.text("TEMPLATE", "CLONE_TARGET"),
		LinkTarget:   n.text("TEMPLATE", "LN_TARGET"),
	}
}

func (c *Client) listImages(ctx context.Context) ([]*model.Image, error) {
	return listOf(ctx, c, decodeImage, "one.imagepool.info", allVisible, noBound, noBound)
}
