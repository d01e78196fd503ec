package one

import (
	"context"
	"strconv"
	"strings"

	"oneplan/core"
)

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
		group := &core.VMGroup{Named: n.named(), Owner: n.owner(), Between: map[core.Affinity][][]string{}}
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
