package one

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

func (c *Client) readDrain(ctx context.Context, site *core.Site, id core.ID) (*core.Drain, error) {
	host, err := hosts.read(ctx, c, site, id)
	if err != nil {
		return nil, err
	}
	vms, err := c.readVMsOf(ctx, site, host)
	// The host lists a VM for a moment after it has left.
	return &core.Drain{Host: host, VMs: slices.DeleteFunc(vms, func(vm *core.VM) bool { return vm.Host() != host.Name })}, err
}

func (c *Client) readVMsOf(ctx context.Context, site *core.Site, host *core.Host) ([]*core.VM, error) {
	snapshot, needs := core.NewSnapshot(*site), core.NewNeeds()
	for _, vm := range host.VMs {
		needs.VMsByID[vm] = true
	}
	err := c.Observe(ctx, needs, snapshot)
	return snapshot.VMs.All(), err
}

var affinities = map[string]core.Affinity{"AFFINED": core.Together, "ANTI_AFFINED": core.Apart}

func commaList(text string) []string {
	items := strings.Split(text, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

func idList(text string) (ids []core.ID) {
	for _, item := range commaList(text) {
		if id, err := strconv.Atoi(item); err == nil {
			ids = append(ids, core.ID(id))
		}
	}
	return ids
}

func (c *Client) listVMGroups(ctx context.Context) (all []*core.VMGroup, err error) {
	err = c.each(ctx, func(n *node) {
		group := &core.VMGroup{Named: n.named(), Between: map[core.Affinity][][]string{}}
		for role := range n.at("ROLES").children("ROLE") {
			group.Roles = append(group.Roles, core.Role{
				Name: role.text("NAME"), Policy: affinities[strings.ToUpper(role.text("POLICY"))],
				OnlyOn: idList(role.text("HOST_AFFINED")), NeverOn: idList(role.text("HOST_ANTI_AFFINED")), VMs: idList(role.text("VMS")),
			})
		}
		for name, affinity := range affinities {
			for _, roles := range n.at("TEMPLATE").texts(name) {
				group.Between[affinity] = append(group.Between[affinity], commaList(roles))
			}
		}
		all = append(all, group)
	}, "one.vmgrouppool.info", allVisible, noBound, noBound)
	return all, err
}
