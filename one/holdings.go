package one

import (
	"context"
	"slices"

	"oneplan/core"
)

// ownedPools are the listings of all that a user or a group can own, but VMs. Most take a filter and a range, and then more.
var ownedPools = []struct {
	kind       core.Kind
	method     string
	unfiltered bool
	more       []any
}{
	{kind: core.KindImage, method: "one.imagepool.info"},
	{kind: core.KindTemplate, method: "one.templatepool.info"},
	{kind: core.KindNetwork, method: "one.vnpool.info"},
	{kind: core.KindVMGroup, method: "one.vmgrouppool.info"},
	{kind: "security group", method: "one.secgrouppool.info"},
	{kind: "virtual router", method: "one.vrouterpool.info"},
	{kind: "network template", method: "one.vntemplatepool.info"},
	{kind: "backup job", method: "one.backupjobpool.info"},
	{kind: "marketplace app", method: "one.marketapppool.info"},
	{kind: "service", method: "one.documentpool.info", more: []any{100}},
	{kind: "service template", method: "one.documentpool.info", more: []any{101}},
	{kind: "marketplace", method: "one.marketpool.info", unfiltered: true},
	{kind: core.KindDatastore, method: "one.datastorepool.info", unfiltered: true},
}

// readHoldings gives what keeps a user, group, host or cluster from being deleted.
func (c *Client) readHoldings(ctx context.Context, site *core.Site, holder core.Ref) (*core.Holdings, error) {
	holdings, snapshot := &core.Holdings{Named: core.Named{ID: holder.ID, Name: holder.Name}}, core.NewSnapshot(*site)
	observe := func(kinds ...core.Kind) error {
		needs := core.NewNeeds()
		for _, kind := range kinds {
			needs.Reads[core.Read{Kind: kind, ID: core.NoID}] = true
		}
		return c.Observe(ctx, needs, snapshot)
	}
	var err error
	switch holder.Kind {
	case core.KindHost:
		holdings.Items, err = c.vmsOn(ctx, site, holder.ID)
		return holdings, err
	case core.KindCluster:
		err = observe(core.KindHost, core.KindCluster, core.KindDatastore, core.KindNetwork)
		holdings.Items = membersOf(holder.ID, snapshot)
		return holdings, err
	case core.KindGroup:
		err = observe(core.KindUser)
		for _, user := range snapshot.Users.All() {
			if slices.Contains(user.Groups, holder.ID) {
				holdings.Items = append(holdings.Items, snapshot.RefTo(core.KindUser, user.ID))
			}
		}
	}
	for _, zone := range site.Zones {
		var owned []core.Ref
		if err == nil {
			owned, err = c.ownedIn(ctx, site, zone, holder)
		}
		holdings.Items = append(holdings.Items, owned...)
	}
	return holdings, err
}

// vmsOn goes by the host's own list, as the server does when it is asked to delete the host.
func (c *Client) vmsOn(ctx context.Context, site *core.Site, id core.ID) (refs []core.Ref, err error) {
	host, err := hosts.read(ctx, c, site, id)
	if err != nil {
		return nil, err
	}
	vms, err := c.readVMsOf(ctx, site, host)
	for _, vm := range vms {
		refs = append(refs, core.Ref{Zone: site.Zone, Kind: core.KindVM, ID: vm.ID, Name: vm.Name})
	}
	return refs, err
}

func membersOf(id core.ID, snapshot *core.Snapshot) (refs []core.Ref) {
	for _, host := range snapshot.Hosts.All() {
		if host.Cluster.ID == id {
			refs = append(refs, core.Ref{Zone: snapshot.Site.Zone, Kind: core.KindHost, ID: host.ID, Name: host.Name})
		}
	}
	if cluster, readStatus := snapshot.Clusters.Get(id); readStatus == core.Seen {
		for _, section := range []core.Section{core.SectionDatastores, core.SectionNetworks} {
			for _, member := range cluster.Members[section] {
				refs = append(refs, snapshot.RefTo(core.MemberKinds[section], member))
			}
		}
	}
	return refs
}

// ownedIn lists what a user or group has in one zone. The server would delete either and leave all that without an owner.
func (c *Client) ownedIn(ctx context.Context, site *core.Site, zone core.Zone, owner core.Ref) (owned []core.Ref, err error) {
	there, err := c.InZone(ctx, zone.ID)
	if err != nil {
		return nil, err
	}
	filter, element := int(owner.ID), "UID"
	if owner.Kind == core.KindGroup {
		filter, element = allVisible, "GID"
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
	err = list(core.KindVM, "one.vmpool.info", filter, noBound, noBound, notDone)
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
