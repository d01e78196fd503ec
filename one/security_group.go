package one

import (
	"context"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var securityGroups = tagged[*model.SecurityGroup]{
	model.KindSecurityGroup, "secgroup", "SECURITY_GROUP", decodeSecurityGroup,
}

func init() {
	own := securityGroups.calls()
	own.read = func(ctx context.Context, z zone, id core.ID, fields []core.Field) (core.Identified, error) {
		return readTwice(ctx, z, securityGroups, id, fields, func(*model.SecurityGroup) bool { return true })
	}
	own.write = writeSecurityGroup
	own.holdings = usersOfSecurityGroup
	kinds[model.KindSecurityGroup] = own
	kinds[model.KindNetworkRules] = own
}

func decodeSecurityGroup(n *node, settings model.Settings) *model.SecurityGroup {
	var rules []value.Record
	for rule := range n.at("TEMPLATE").children("RULE") {
		if rule.first != nil {
			rules = append(rules, model.WrittenRuleOf(rule.attrs()))
		}
	}
	settings.Forget("RULE")
	return &model.SecurityGroup{
		Named:     n.named(),
		Ownership: n.ownership(),
		Settings:  settings,
		Rules:     value.WrittenRecords(rules),
		Spread:    n.spread(),
	}
}

func writeSecurityGroup(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	rules := step.Edit(model.KeyRule)
	tags := tagsAmong(step.Sets)
	var t template
	for _, rule := range rules.After.AsWritten() {
		t.section("RULE", model.RuleAttrs(rule))
	}
	switch {
	case step.Op == plan.OpCreate:
		t.value("NAME", target.Name)
		t.merge(model.KindSecurityGroup, tags)
		return z.write(ctx, "one.secgroup.allocate", t.String())
	case step.Op == model.OpResendRules:
		onlyToUnreached := step.Sets[0].Field.Is(model.KeyUnreached)
		return z.write(ctx, "one.secgroup.commit", int(target.ID), onlyToUnreached)
	case rules.Field.Key == "":
		return core.NoID, errUsual
	case rules.After.IsAbsent():
		return removeAllRules(ctx, z, target.ID, tags)
	}
	// The rules that are merged take the place of all others.
	t.merge(model.KindSecurityGroup, tags)
	return z.write(ctx, "one.secgroup.update", int(target.ID), t.String(), mergeTemplate)
}

// removeAllRules has to replace the template: the server would take the empty section that removes a key for a rule.
func removeAllRules(ctx context.Context, z zone, id core.ID, tags []plan.Edit) (core.ID, error) {
	kept, err := object(ctx, z.Client, func(n *node) string {
		var t template
		for child := range n.at("TEMPLATE").children("") {
			name := string(child.name)
			isEdited := slices.ContainsFunc(tags, func(e plan.Edit) bool { return e.Field.Key.ServerName() == name })
			switch {
			case name == "RULE" || isEdited:
			case child.first != nil:
				t.section(name, child.attrs())
			default:
				t.value(name, child.text())
			}
		}
		t.merge(model.KindSecurityGroup, tags)
		return t.String()
	}, "one.secgroup.info", int(id))
	if err != nil {
		return core.NoID, err
	}
	return z.write(ctx, "one.secgroup.update", int(id), kept, replaceTemplate)
}

func usersOfSecurityGroup(ctx context.Context, z zone, holder core.Ref) ([]core.Ref, error) {
	group, err := securityGroups.read(ctx, z, holder.ID)
	if err != nil {
		return nil, err
	}
	return z.refsToVMs(ctx, group.VMs)
}
