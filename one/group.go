package one

import (
	"context"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var groups = tagged[*model.Group]{model.KindGroup, "group", "GROUP", decodeGroup}

func init() {
	own := groups.calls()
	own.read = readGroup
	own.list = listGroups
	own.write = writeGroup
	own.holdings = heldByGroup
	kinds[model.KindGroup] = own
}

func decodeGroup(n *node, settings model.Settings) *model.Group {
	return &model.Group{
		Named:     n.named(),
		Settings:  settings,
		Users:     n.ids("USERS"),
		Admins:    n.ids("ADMINS"),
		VLANRules: decodeVLANRules(n.at("VLAN_RULES")),
	}
}

func decodeVLANRules(n *node) value.Value {
	var rules []value.Record
	for rule := range n.children("RULE") {
		rules = append(rules, model.VLANRuleOf(rule.attrs()))
	}
	return value.WrittenRecords(rules)
}

// listGroups joins each group with its VLAN rules, which the pool has beside it.
func listGroups(ctx context.Context, z zone) ([]core.Identified, error) {
	var all []*model.Group
	rules := map[core.ID]value.Value{}
	err := z.each(ctx, func(n *node) {
		if n.is(groups.element) {
			all = append(all, groups.decodeAs(z.site, n, false))
		} else if n.is("VLAN_RULES") {
			rules[n.id("ID")] = decodeVLANRules(n)
		}
	}, "one.grouppool.info")
	for _, group := range all {
		group.VLANRules = rules[group.ID]
	}
	return identified(all, err)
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
	case model.OpSetVLANRules:
		var t template
		for _, rule := range step.Sets[0].After.AsWritten() {
			attrs := value.Attrs{"VNTEMPLATE": "-1"}
			for key, text := range rule {
				attrs[key.ServerName()] = text
			}
			attrs["SCOPE"] = strings.ToUpper(attrs["SCOPE"])
			t.section("RULE", attrs)
		}
		return z.write(ctx, "one.group.vlan", int(target.ID), t.String())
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
