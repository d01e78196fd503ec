package one

import (
	"context"

	"oneplan/core"
	"oneplan/core/model"
)

// ownedPools are the listings of all that a user or a group can own, but VMs.
// Most take a filter and a range, and then more.
var ownedPools = []struct {
	kind       core.Kind
	method     string
	unfiltered bool
	more       []any
}{
	{kind: model.KindImage, method: "one.imagepool.info"},
	{kind: model.KindTemplate, method: "one.templatepool.info"},
	{kind: model.KindNetwork, method: "one.vnpool.info"},
	{kind: model.KindVMGroup, method: "one.vmgrouppool.info"},
	{kind: model.KindSecurityGroup, method: "one.secgrouppool.info"},
	{kind: model.KindRouter, method: "one.vrouterpool.info"},
	{kind: model.KindNetworkTemplate, method: "one.vntemplatepool.info"},
	{kind: model.KindBackupJob, method: "one.backupjobpool.info"},
	{kind: "marketplace app", method: "one.marketapppool.info"},
	{kind: model.KindService, method: "one.documentpool.info", more: []any{serviceDocument}},
	{kind: model.KindServiceTemplate, method: "one.documentpool.info", more: []any{serviceTemplateDocument}},
	{kind: "marketplace", method: "one.marketpool.info", unfiltered: true},
	{kind: model.KindDatastore, method: "one.datastorepool.info", unfiltered: true},
}

// ownedBy lists what a user or a group owns, in every zone.
func ownedBy(ctx context.Context, z zone, owner core.Ref) (all []core.Ref, err error) {
	for _, other := range z.site.Zones {
		owned, err := z.ownedIn(ctx, z.site, other, owner)
		if err != nil {
			return nil, err
		}
		all = append(all, owned...)
	}
	return all, nil
}

// ownedIn lists what a user or group has in one zone. The server would delete either and leave all that without an
// owner.
func (c *Client) ownedIn(
	ctx context.Context, site *core.Site, zone core.Zone, owner core.Ref,
) (owned []core.Ref, err error) {
	there, err := c.InZone(ctx, zone.ID)
	if err != nil {
		return nil, err
	}
	filter := int(owner.ID)
	element := "UID"
	if owner.Kind == model.KindGroup {
		filter = allVisible
		element = "GID"
	}
	list := func(kind core.Kind, method string, args ...any) error {
		return there.each(ctx, func(n *node) {
			ref := core.Ref{Zone: zone.ID, Kind: kind, ID: n.id("ID"), Name: n.text("NAME")}
			if zone.ID != site.Zone {
				ref.ZoneName = zone.Name
			}
			if n.id(element) == owner.ID {
				owned = append(owned, ref)
			}
		}, method, args...)
	}
	err = list(model.KindVM, "one.vmpool.info", filter, noBound, noBound, notDone)
	for _, pool := range ownedPools {
		args := append([]any{filter, noBound, noBound}, pool.more...)
		if pool.unfiltered {
			args = nil
		}
		if err == nil {
			err = list(pool.kind, pool.method, args...)
		}
	}
	return owned, err
}
