// Package vmgroup holds the table and the rules of VM groups.
package vmgroup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const sectionRole core.Section = "role"

var roleBlock = kind.Part{
	Of:            model.KindRole,
	By:            kind.ByKeys,
	HasNoID:       true,
	IsLabelled:    true,
	MayBeComplete: true,
	Keys:          []core.Key{core.KeyName},
	Fields: []kind.Field{
		{Name: string(core.KeyName), Type: kind.Word, Doc: "The block's label."},
		{
			Name: string(model.KeyPolicy),
			Type: kind.OneOf(model.Indifferent, model.Together, model.Apart),
			Doc:  "Whether its VMs belong on one host, or on different ones.",
		},
		{Name: string(model.KeyOnlyOn), Type: kind.ListOf("hosts"), Doc: "Its VMs go only to these."},
		{Name: string(model.KeyNeverOn), Type: kind.ListOf("hosts"), Doc: "Its VMs never go to these."},
		{Name: kind.Delete.Name, Type: kind.Boolean, Doc: "Removes it."},
	},
	Extra: &kind.Extra{Generated: func(key string) bool { return slices.Contains(model.RoleKeys, key) }},
}

// VMGroup is the table of VM groups.
var VMGroup = &kind.Def{
	Kind: model.KindVMGroup,
	Doc:  "Rules for placing VMs together or apart. With a role block, it is created if it is missing.",
	Fields: []kind.Field{
		kind.Renamable, kind.Delete, kind.Contents, kind.ID, kind.RenamedFrom, kind.NewName,
		{Name: string(sectionRole), Type: roleBlock, Doc: "Some of its VMs. It is added if it is missing."},
		{
			Name: string(model.SectionRoles),
			Type: kind.Keyed{
				Order:   []core.Key{core.KeyName, model.KeyPolicy},
				Refers:  map[core.Key]core.Kind{model.KeyOnlyOn: model.KindHost, model.KeyNeverOn: model.KindHost},
				Accepts: isRole,
			},
			Write:   kind.Ops(plan.OpAddMember, plan.OpRemoveMember, plan.OpUpdate),
			Label:   "role",
			Command: true,
		},
		{
			Name: string(model.KeyBetween),
			Type: kind.Records{Complete: completeRule, Spelled: []core.Key{model.KeyRoles}, Fields: []kind.Field{
				{Name: string(model.KeyRoles), Type: kind.ListOf("roles"), Doc: "Required."},
				{Name: string(model.KeyPolicy), Type: kind.OneOf(model.Together, model.Apart), Doc: "Required."},
			}},
			Write: kind.Ops(plan.OpUpdate),
			Doc:   "Rules between roles. A block that has any gives all of them, and `between {}` gives none.",
		},
		kind.Tags(map[core.Key]core.Message{"ROLE": useBlocks, "AFFINED": useBlocks, "ANTI_AFFINED": useBlocks}),
		account.Owner, account.OwningGroup, account.Permissions, account.Lock,
	},
	CarriesMark: kind.AnyCreation,
	Deletion: &kind.Deletion{
		Check: account.CheckRightToDelete,
		Loses: kind.Always("roles, rules and tags"),
		Holds: core.DefineText("vm-group.in-use",
			"Give those vm_group = null, or delete them; that can be in this plan."),
		Before: account.UnlockForDeletion,
	},
	List: &kind.List{
		Name:     "VM groups",
		Example:  "owner:alice",
		Reads:    []core.Kind{model.KindUser, model.KindGroup, model.KindHost},
		Facets:   []string{"owner"},
		Creation: kind.CreationForm{Attributes: []string{"role.name", "role.policy"}},
		Columns: account.Columns(
			kind.TextColumn("ROLES", 0, func(g *model.VMGroup) string { return strings.Join(roleNames(g), " ") }),
			kind.NumberColumn("VMS", 0, func(g *model.VMGroup) int { return len(g.VMs()) }),
		),
		Forms: []kind.EditForm{{
			Name:    "roles",
			Key:     "e",
			Heading: "Roles",
			Stages:  "a role, and the rules between roles",
			Entries: roleEntries,
			Fields:  []string{string(model.KeyBetween)},
			Advice:  "Each line of between is one rule, as in: roles=front,back policy=anti_affined.",
		}, account.AccessForm(account.Lock.Name)},
	},
	Watch: kind.Watch{AsFirstSeen: withoutExtraKeys},
	Rules: kind.Rules{
		Create:       create,
		Update:       update,
		Check:        check,
		Foresee:      foresee,
		ExportsParts: func(l kind.Listed) []plan.Setting { return l.RecordsAsParts(model.SectionRoles, sectionRole) },
	},
}

var useBlocks = core.DefineText("vm-group.use-blocks", "Use role and between blocks.")

func groupOf(object core.Object) *model.VMGroup { return object.(*model.VMGroup) }

func roleNames(group *model.VMGroup) (names []string) {
	for _, role := range group.Roles {
		names = append(names, role.Name)
	}
	return names
}

func isRole(name core.Key, record value.Record) bool {
	for key := range record {
		if _, isKnown := roleBlock.Scalar(key); !isKnown && !roleBlock.IsExtra(core.Key(key.ServerName())) ||
			key == core.KeyDelete {
			return false
		}
	}
	return record[core.KeyName] == string(name)
}

// withoutExtraKeys implements kind.Watch.AsFirstSeen.
func withoutExtraKeys(fact history.Fact) history.Fact {
	if record := fact.Value.Record(); fact.Section == model.SectionRoles {
		maps.DeleteFunc(record, func(key core.Key, _ string) bool {
			return !slices.Contains(model.RoleKeys, key.ServerName())
		})
		fact.Value = record.Value()
	}
	return fact
}

func completeRule(rule value.Record) (value.Record, *kind.SpecError) {
	roles := core.Distinct(strings.Split(rule[model.KeyRoles], ","))
	if rule[model.KeyRoles] == "" || rule[model.KeyPolicy] == "" {
		return nil, kind.SpecErrorf("needs a policy and its roles").Fix("Give both.")
	}
	rule[model.KeyRoles] = strings.Join(roles, ",")
	return rule, nil
}

func roleEntries([]kind.Listed) []kind.FormEntry {
	return []kind.FormEntry{
		kind.PartEntry(sectionRole, core.KeyName, "it is added if it is missing"),
		kind.PartEntry(sectionRole, model.KeyPolicy, "among its own VMs"),
		kind.PartEntry(sectionRole, model.KeyOnlyOn, "hosts, between commas"),
		kind.PartEntry(sectionRole, model.KeyNeverOn, "hosts, between commas"),
		kind.Ask(core.Field{Section: sectionRole, Key: core.KeyDelete}, "removes the one of that name"),
	}
}

func foresee(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	if now == nil {
		now = &model.VMGroup{Resource: account.NewResource(p, model.KindVMGroup)}
	}
	return groupOf(now).After(change)
}

func create(s *kind.Subject) core.Object {
	if !s.Want.HasAny(sectionRole) {
		s.Block(s.Origin, s.Missing(s.Ref.Kind, s.Ref.Name, msgHowToCreate.With()))
		return nil
	}
	account.CreateOwned(s)
	return foresee(s.Planning, nil, plan.Change{Object: s.Ref})
}

// update removes roles last: a rule between roles can name only those that there are.
func update(s *kind.Subject) {
	account.UpdateOwnedBy(s, func() {
		var going []plan.Edit
		for _, wish := range s.RecordWishes(model.SectionRoles, sectionRole) {
			if wish.Record != nil {
				wish.Record[model.KeyPolicy] = cmp.Or(wish.Record[model.KeyPolicy], string(model.Indifferent))
			}
			switch edit, differs := s.RecordEdit(wish.Field, wish.Record); {
			case !differs:
			case wish.Record == nil:
				going = append(going, edit)
			case strings.Contains(string(wish.Field.Key), ",") || !core.Unstorable(string(wish.Field.Key)).IsZero():
				s.Block(wish.Origin, msgBadRoleName.With(wish.Field.Key))
			default:
				s.Store(kind.OpFor(edit), edit)
			}
		}
		account.WriteOwn(s)
		for _, edit := range going {
			s.Store(plan.OpRemoveMember, edit)
		}
	})
}

func check(s *kind.Subject) {
	now := groupOf(s.Object)
	for _, step := range s.Steps {
		field := step.Sets[0].Field
		role, _ := now.Role(string(field.Key))
		switch {
		case field.Section == model.SectionRoles && len(role.VMs) > 0:
			s.Block(s.Origin, msgHasMembers.With("the role "+role.Name, model.SomeIDs(role.VMs)))
		case field.Section != model.SectionRoles && step.Op == plan.OpUpdate && len(now.VMs()) > 0:
			s.Block(s.Origin, msgHasMembers.With("the group's rules and tags", model.SomeIDs(now.VMs())))
		}
	}
	if len(s.Steps) == 0 {
		return
	}
	after := now.After(plan.Change{Steps: s.Steps})
	for _, rule := range after.Between.Records() {
		for name := range strings.SplitSeq(rule[model.KeyRoles], ",") {
			switch role, has := after.Role(name); {
			case !has:
				s.Block(s.Origin, msgRuleLacksRole.With(name).Fix(core.OneOfThese(name, roleNames(after))))
			case role.Policy == model.Apart && rule[model.KeyPolicy] == string(model.Together):
				s.Block(s.Origin, msgTogetherAndApart.With(name))
			}
		}
	}
}

var (
	msgHowToCreate = core.DefineMessage("vm-group.how-to-create", "To create it, give it a role block.")
	msgBadRoleName = core.DefineFinding(core.CodeInvalidValue, "vm-group.bad-role-name", "a role cannot be called %q.",
		"Use no comma and no emoji.")
	msgHasMembers = core.DefineFinding(core.CodeInUse, "vm-group.has-members",
		"the server refuses to change %s while VMs are in it: id %s.",
		"Take them out first, in a plan of its own, or add a new role.")
	msgRuleLacksRole = core.DefineFinding(core.CodeNotFound, "vm-group.rule-lacks-role",
		"a between block names the role %q, which the group would not have.", "")
	msgTogetherAndApart = core.DefineFinding(core.CodeConflict, "vm-group.together-and-apart",
		"the VMs of the role %s are to be apart, and a between block puts them on one host with others.",
		"Change one of the two.")
)
