package one

import (
	"context"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/model"
)

func init() {
	own := listing(decodeSecurityGroup, "one.secgrouppool.info", allVisible, noBound, noBound)
	own.name = "secgroup"
	own.read = readSecurityGroup
	own.write = writeSecurityGroup
	own.holdings = usersOfSecurityGroup
	kinds[model.KindSecurityGroup] = own
}

// readSecurityGroup looks twice at a group that is at rest. While the server turns to the next VM that is to get
// new rules, it shows that VM in none of its lists.
func readSecurityGroup(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
	const turn = 50 * time.Millisecond
	group, err := object(ctx, z.Client, decodeSecurityGroup, "one.secgroup.info", int(id))
	if err != nil || len(group.Updating) > 0 {
		return group, err
	}
	time.Sleep(turn)
	return object(ctx, z.Client, decodeSecurityGroup, "one.secgroup.info", int(id))
}

func decodeSecurityGroup(n *node) *model.SecurityGroup {
	var rules []core.Record
	for rule := range n.at("TEMPLATE").children("RULE") {
		if rule.first != nil {
			rules = append(rules, model.RuleOf(rule.attrs()))
		}
	}
	group := &model.SecurityGroup{
		Named:     n.named(),
		Ownership: n.ownership(),
		Settings:  n.at("TEMPLATE").settings(),
		Rules:     core.Records(rules),
		Updating:  append(n.ids("OUTDATED_VMS"), n.ids("UPDATING_VMS")...),
		Failed:    n.ids("ERROR_VMS"),
	}
	group.VMs = core.Distinct(slices.Concat(n.ids("UPDATED_VMS"), group.Updating, group.Failed))
	delete(group.Tags, "RULE")
	return group
}

func writeSecurityGroup(ctx context.Context, z zone, target core.Ref, step core.Step) (core.ID, error) {
	rules := step.Edit(model.KeyRule)
	tags := slices.DeleteFunc(slices.Clone(step.Sets), func(e core.Edit) bool {
		return e.Field.Section != core.SectionTags
	})
	var t template
	for _, rule := range rules.After.Records() {
		t.section("RULE", model.RuleAttrs(rule))
	}
	switch {
	case step.Op == core.OpCreate:
		t.value("NAME", target.Name)
		return z.write(ctx, "one.secgroup.allocate", t.String())
	case step.Op == core.OpResendRules:
		const onlyToUnreached = true
		return z.write(ctx, "one.secgroup.commit", int(target.ID), onlyToUnreached)
	case rules.Field.Key == "":
		return core.NoID, errUsual
	case rules.After.IsAbsent():
		return removeAllRules(ctx, z, target.ID, tags)
	}
	// The rules that are merged take the place of all others.
	t.merge(tags)
	return z.write(ctx, "one.secgroup.update", int(target.ID), t.String(), mergeTemplate)
}

// removeAllRules has to replace the template: the server would take the empty section that removes a key for a rule.
func removeAllRules(ctx context.Context, z zone, id core.ID, tags []core.Edit) (core.ID, error) {
	kept, err := object(ctx, z.Client, func(n *node) string {
		var t template
		for child := range n.at("TEMPLATE").children("") {
			name := string(child.name)
			isEdited := slices.ContainsFunc(tags, func(e core.Edit) bool { return e.Field.Key.ServerName() == name })
			switch {
			case name == "RULE" || isEdited:
			case child.first != nil:
				t.section(name, child.attrs())
			default:
				t.value(name, child.text())
			}
		}
		t.merge(tags)
		return t.String()
	}, "one.secgroup.info", int(id))
	if err != nil {
		return core.NoID, err
	}
	return z.write(ctx, "one.secgroup.update", int(id), kept, replaceTemplate)
}

// usersOfSecurityGroup also gives the networks that name it. The server would delete it from under those.
func usersOfSecurityGroup(ctx context.Context, z zone, holder core.Ref) (users []core.Ref, err error) {
	group, err := object(ctx, z.Client, decodeSecurityGroup, "one.secgroup.info", int(holder.ID))
	if err != nil {
		return nil, err
	}
	users, err = z.refsToVMs(ctx, group.VMs)
	if err != nil {
		return nil, err
	}
	err = z.each(ctx, func(n *node) {
		if slices.Contains(model.IDsIn(n.text("TEMPLATE", "SECURITY_GROUPS")), holder.ID) {
			users = append(users, z.site.RefTo(model.KindNetwork, n.named()))
		}
	}, "one.vnpool.info", allVisible, noBound, noBound)
	return users, err
}
