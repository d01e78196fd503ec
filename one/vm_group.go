package one

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var vmGroups = tagged[*model.VMGroup]{model.KindVMGroup, "vmgroup", "VM_GROUP", decodeVMGroup}

// affinities goes by the server's words, which are also the keys of the rules between roles.
var affinities = map[string]model.Affinity{"AFFINED": model.Together, "ANTI_AFFINED": model.Apart}

func init() {
	own := vmGroups.calls()
	own.write = writeVMGroup
	own.holdings = usersOfVMGroup
	kinds[model.KindVMGroup] = own
}

func decodeVMGroup(n *node, settings model.Settings) *model.VMGroup {
	group := &model.VMGroup{Resource: n.resource(settings)}
	for role := range n.at("ROLES").children("ROLE") {
		group.Roles = append(group.Roles, model.Role{
			Named:   role.named(),
			Policy:  cmp.Or(affinities[strings.ToUpper(role.text("POLICY"))], model.Indifferent),
			OnlyOn:  model.IDsIn(role.text("HOST_AFFINED")),
			NeverOn: model.IDsIn(role.text("HOST_ANTI_AFFINED")),
			VMs:     model.IDsIn(role.text("VMS")),
			Extra:   model.ExtraOfRole(role.attrs()),
		})
	}
	var rules []value.Record
	for key, affinity := range core.Sorted(affinities) {
		group.Forget(key)
		for _, text := range n.at("TEMPLATE").texts(key) {
			rule := value.Record{model.KeyRoles: sortedRoles(text), model.KeyPolicy: string(affinity)}
			rule.Spell(model.KeyRoles, text, rule[model.KeyRoles])
			rules = append(rules, rule)
		}
	}
	group.Between = value.WrittenRecords(rules)
	return group
}

// sortedRoles gives a list of roles in the one form that all lists of the same meaning have.
func sortedRoles(text string) string {
	roles := strings.Split(text, ",")
	for i, role := range roles {
		roles[i] = strings.TrimSpace(role)
	}
	return strings.Join(core.Distinct(roles), ",")
}

func writeVMGroup(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	switch {
	case step.Op == plan.OpCreate:
		return z.write(ctx, "one.vmgroup.allocate", mergeOf(target.Kind, step.Sets))
	case step.Sets[0].Field.Section == model.SectionRoles:
		return writeRole(ctx, z, target.ID, step.Sets[0])
	case step.Edit(model.KeyBetween).Field.Key == "":
		return core.NoID, errUsual
	}
	var t template
	t.merge(target.Kind, tagsAmong(step.Sets))
	for key, affinity := range core.Sorted(affinities) {
		rules := slices.DeleteFunc(step.Edit(model.KeyBetween).After.AsWritten(), func(rule value.Record) bool {
			return rule[model.KeyPolicy] != string(affinity)
		})
		for _, rule := range rules {
			roles := rule.Spelling(model.KeyRoles)
			if strings.Contains(roles, " ") || sortedRoles(roles) != rule[model.KeyRoles] {
				roles = rule[model.KeyRoles]
			}
			t.value(key, roles)
		}
		if len(rules) == 0 {
			t.remove(key)
		}
	}
	return z.write(ctx, "one.vmgroup.update", int(target.ID), t.String(), mergeTemplate)
}

// writeRole looks the role's id up now: the server gives that of a deleted one to the next.
func writeRole(ctx context.Context, z zone, id core.ID, edit plan.Edit) (core.ID, error) {
	// An update merges, so a list of hosts that goes is sent empty.
	attrs := value.Attrs{}
	for key := range edit.Before.Record() {
		attrs[key.ServerName()] = ""
	}
	maps.Copy(attrs, model.AttrsOf(edit.After.Record()))
	attrs["POLICY"] = strings.ToUpper(attrs["POLICY"])
	var t template
	if edit.Before.IsAbsent() {
		if edit.After.Record()[model.KeyPolicy] == string(model.Indifferent) {
			delete(attrs, "POLICY")
		}
		t.section("ROLE", attrs)
		return z.write(ctx, "one.vmgroup.roleadd", int(id), t.String())
	}
	group, err := vmGroups.read(ctx, z, id)
	if err != nil {
		return core.NoID, err
	}
	role, exists := group.Role(string(edit.Field.Key))
	switch {
	case !exists:
		return core.NoID, errors.New("the role has just been deleted")
	case edit.After.IsAbsent():
		return z.write(ctx, "one.vmgroup.roledelete", int(id), int(role.ID))
	}
	delete(attrs, "NAME")
	t.section("ROLE", attrs)
	return z.write(ctx, "one.vmgroup.roleupdate", int(id), int(role.ID), t.String())
}

// usersOfVMGroup gives its members. The server would delete it from under those.
func usersOfVMGroup(ctx context.Context, z zone, holder core.Ref) ([]core.Ref, error) {
	group, err := vmGroups.read(ctx, z, holder.ID)
	if err != nil {
		return nil, err
	}
	return z.refsToVMs(ctx, group.VMs())
}
