package one

import (
	"context"
	"encoding/binary"
	"math"
	"net/netip"
	"strings"

	"oneplan/core"
)

var (
	imageTypes = []core.ImageType{
		core.ImageOS, core.ImageCDROM, core.ImageDatablock, core.ImageKernel, core.ImageRamdisk, core.ImageContext,
		core.ImageBackup, core.ImageFilesystem,
	}
	imageStates = []core.ImageState{
		"INIT", core.ImageReady, "USED", "DISABLED", "LOCKED", "ERROR", "CLONE", "DELETE", "USED_PERS", "LOCKED_USED", "LOCKED_USED_PERS",
	}
)

// wordFor gives the word at a number's place, or the number itself if a newer server has more words.
func wordFor[T ~string](words []T, number core.ID) T {
	if number < 0 || int(number) >= len(words) {
		return T(number.String())
	}
	return words[number]
}

func (n *node) owner() core.Named { return core.Named{ID: n.id("UID"), Name: n.text("UNAME")} }

func (n *node) lockLevel() core.LockLevel { return lockLevels[n.text("LOCK", "LOCKED")] }

func decodeImage(n *node) *core.Image {
	return &core.Image{
		Named: n.named(), Owner: n.owner(), Group: n.id("GID"), Lock: n.lockLevel(),
		GroupUses: n.text("PERMISSIONS", "GROUP_U") == "1", OthersUse: n.text("PERMISSIONS", "OTHER_U") == "1",
		Type: wordFor(imageTypes, n.id("TYPE")), State: wordFor(imageStates, n.id("STATE")), Size: core.MB(n.number("SIZE")),
		Persistent: n.text("PERSISTENT") == "1", Shareable: strings.EqualFold(n.text("TEMPLATE", "PERSISTENT_TYPE"), "shareable"),
		VMs: int(n.number("RUNNING_VMS")), Datastore: n.id("DATASTORE_ID"), Source: n.text("SOURCE"),
	}
}

func decodeNetwork(n *node) *core.Network {
	network := &core.Network{
		Named: n.named(), Owner: n.owner(), Lock: n.lockLevel(), Clusters: n.ids("CLUSTERS"), Leased: n.number("USED_LEASES"),
	}
	for addresses := range n.at("AR_POOL").children("AR") {
		size := addresses.number("SIZE")
		network.Size += size
		if first, err := netip.ParseAddr(addresses.text("IP")); err == nil && first.Is4() && size >= 1 {
			end := min(float64(binary.BigEndian.Uint32(first.AsSlice()))+size-1, math.MaxUint32)
			last, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, uint32(end)))
			network.Ranges = append(network.Ranges, core.AddressRange{First: first, Last: last})
		}
		for lease := range addresses.at("LEASES").children("LEASE") {
			network.Taken = append(network.Taken, lease.text("IP"))
		}
	}
	return network
}

func decodeDatastore(n *node) *core.Datastore {
	return &core.Datastore{Named: n.named(), Clusters: n.ids("CLUSTERS"), IsLocal: strings.EqualFold(n.text("TEMPLATE", "SHARED"), "no")}
}

// listOf decodes every object of a pool.
func listOf[T any](ctx context.Context, c *Client, decode func(*node) T, method string, args ...any) (all []T, err error) {
	err = c.each(ctx, func(n *node) { all = append(all, decode(n)) }, method, args...)
	return all, err
}

func (c *Client) listImages(ctx context.Context) ([]*core.Image, error) {
	return listOf(ctx, c, decodeImage, "one.imagepool.info", allVisible, noBound, noBound)
}

// fillListed lists a kind into its own pool, and into that of the names by which plans refer to it.
func fillListed[T core.Identified](o *observation, kind core.Kind, pool *core.Pool[T], list func() ([]T, error)) error {
	all, err := list()
	if err != nil {
		return err
	}
	names := make([]core.Named, len(all))
	for i, item := range all {
		names[i] = item.Identity()
	}
	if err := fill(o, pool, core.NoID, func() ([]T, error) { return all, nil }, nil); err != nil {
		return err
	}
	return fill(o, o.into.Referred[kind], core.NoID, func() ([]core.Named, error) { return names, nil }, nil)
}

// fetchResource reads datastores, networks or images.
func (o *observation) fetchResource(ctx context.Context, read core.Read) error {
	switch {
	case read.Kind == core.KindDatastore:
		return fillListed(o, read.Kind, &o.into.Datastores, func() ([]*core.Datastore, error) {
			return listOf(ctx, o.Client, decodeDatastore, "one.datastorepool.info")
		})
	case read.Kind == core.KindImage:
		return fillListed(o, read.Kind, &o.into.Images, func() ([]*core.Image, error) { return o.listImages(ctx) })
	case read.ID == core.NoID:
		return fillListed(o, read.Kind, &o.into.Networks, func() ([]*core.Network, error) {
			return listOf(ctx, o.Client, decodeNetwork, "one.vnpool.info", allVisible, noBound, noBound)
		})
	}
	return fill(o, &o.into.Networks, read.ID, nil, func() (*core.Network, error) {
		return object(ctx, o.Client, decodeNetwork, "one.vn.info", int(read.ID))
	})
}
