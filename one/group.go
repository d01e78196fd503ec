package one

import (
	"context"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

var groups = tagged[*model.Group]{model.KindGroup, "group", "GROUP", decodeGroup}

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

func readGroup(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
	group, err := groups.read(ctx, z, id)
	if err != nil || !z.site.Caller.IsAdmin() {
		return group, err
	}
	rules, err := z.readGrants(ctx)
	group.MayCreate = slices.ContainsFunc(rules, func(rule *model.ACL) bool {
		return rule.Grant == model.CreationGrant(group.ID, rule.Grant.Zone.ID)
	})
	return group, err
}

func writeGroup(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	switch step.Op {
	case plan.OpCreate:
		return z.write(ctx, "one.group.allocate", target.Name)
	case model.OpAllowCreating:
		return z.addRule(ctx, model.CreationGrant(target.ID, z.site.Zone))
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
