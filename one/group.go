package one

import (
	"context"
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/model"
)

var groups = tagged[*model.Group]{model.KindGroup, decodeGroup}

func init() {
	own := groups.calls()
	own.read = readGroup
	own.write = writeGroup
	own.holdings = heldByGroup
	kinds[model.KindGroup] = own
}

func decodeGroup(n *node, settings model.Settings) *model.Group {
	return &model.Group{Named: n.named(), Settings: settings, Users: n.ids("USERS"), Admins: n.ids("ADMINS")}
}

// creationRule gives the user, resources and rights of the ACL rule that the official CLI adds for a new group.
func creationRule(group core.ID) [3]string {
	const (
		aGroup          = 0x200000000
		allOfEightKinds = "125429400000000"
		create          = "8"
	)
	return [3]string{strconv.FormatInt(aGroup+int64(group), 16), allOfEightKinds, create}
}

func readGroup(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
	group, err := groups.read(ctx, z, id)
	if err != nil || !z.site.Caller.IsAdmin() {
		return group, err
	}
	err = z.each(ctx, func(n *node) {
		group.MayCreate = group.MayCreate ||
			[3]string{n.text("USER"), n.text("RESOURCE"), n.text("RIGHTS")} == creationRule(group.ID)
	}, "one.acl.info")
	return group, err
}

func writeGroup(ctx context.Context, z zone, target core.Ref, step core.Step) (core.ID, error) {
	switch step.Op {
	case core.OpCreate:
		return z.write(ctx, "one.group.allocate", target.Name)
	case core.OpAllowCreating:
		rule := creationRule(target.ID)
		return z.write(ctx, "one.acl.addrule", rule[0], rule[1], rule[2])
	}
	return core.NoID, errUsual
}

func heldByGroup(ctx context.Context, z zone, group core.Ref) (held []core.Ref, err error) {
	all, err := users.list(ctx, z)
	if err != nil {
		return nil, err
	}
	for _, user := range all {
		if slices.Contains(user.Groups, group.ID) {
			held = append(held, z.site.RefTo(model.KindUser, user.Named))
		}
	}
	owned, err := ownedBy(ctx, z, group)
	return append(held, owned...), err
}
