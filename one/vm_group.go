package one

import (
	"strings"

	"oneplan/core/model"
)

var affinities = map[string]model.Affinity{"AFFINED": model.Together, "ANTI_AFFINED": model.Apart}

func commaList(text string) []string {
	items := strings.Split(text, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

func init() {
	kinds[model.KindVMGroup] = listing(decodeVMGroup, "one.vmgrouppool.info", allVisible, noBound, noBound)
}

func decodeVMGroup(n *node) *model.VMGroup {
	group := &model.VMGroup{Named: n.named(), Owner: n.owner(), Between: map[model.Affinity][][]string{}}
	for role := range n.at("ROLES").children("ROLE") {
		group.Roles = append(group.Roles, model.Role{
			Name:    role.text("NAME"),
			Policy:  affinities[strings.ToUpper(role.text("POLICY"))],
			OnlyOn:  model.IDsIn(role.text("HOST_AFFINED")),
			NeverOn: model.IDsIn(role.text("HOST_ANTI_AFFINED")),
			VMs:     model.IDsIn(role.text("VMS")),
		})
	}
	for name, affinity := range affinities {
		for _, roles := range n.at("TEMPLATE").texts(name) {
			group.Between[affinity] = append(group.Between[affinity], commaList(roles))
		}
	}
	return group
}
