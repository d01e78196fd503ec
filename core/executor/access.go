package executor

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// checkAccess keeps operators from deciding who approves, and who has the executor's rights.
func (l *limits) checkAccess(change plan.Change) {
	switch of := change.Object.Kind.Main(); {
	case of == model.KindACL:
		l.keepForAdmins(aclRules)
	case of != model.KindUser && of != model.KindGroup, !l.HasAll(model.KindUser, model.KindGroup, model.KindACL):
	case of == model.KindUser:
		l.checkUser(change)
	case l.isGuardedGroup(change.Object):
		l.keepForAdmins(msgGuardedGroup.With(change.Object.Name))
	}
}

func (l *limits) checkUser(change plan.Change) {
	if l.isGuardedUser(change.Object.ID) {
		l.keepForAdmins(guardedUsers)
		return
	}
	var joins []core.Ref
	for _, step := range change.Steps {
		if step.Op == plan.OpCreate && step.Edit(model.KeyPrimaryGroup).After.IsAbsent() {
			const usersGroup = 1
			joins = append(joins, l.Cloud.RefTo(model.KindGroup, cmp.Or(l.Site.Caller.PrimaryGroup.ID, usersGroup)))
		}
		for _, edit := range step.Sets {
			joins = slices.Concat(joins, edit.Field.Of, edit.References())
			if edit.Field.Is(model.KeyAuthDriver) && actsForOthers(edit.After.Reveal()) {
				l.keepForAdmins(guardedUsers)
			}
			// The admin of a group can give its members new passwords.
			if edit.Field.Section == model.SectionAdminOf && l.hasGuardedMember(edit.Field.Of[0].ID) {
				l.keepForAdmins(msgAdminsOfGroup.With(edit.Field.Of[0].Name))
			}
		}
	}
	for _, group := range joins {
		if group.Kind == model.KindGroup && l.isGuardedGroup(group) {
			l.keepForAdmins(msgGuardedGroup.With(group.Name))
		}
	}
}

// guarded are the users and the groups that only an admin changes.
type guarded struct{ users, groups map[core.ID]bool }

// findGuarded starts from the admins, the operators and the approvers. It adds whoever an ACL rule lets manage one
// who is guarded, such as the admin of their group, because that user can give them a new password.
func (l *limits) findGuarded() guarded {
	all := guarded{map[core.ID]bool{}, map[core.ID]bool{}}
	for _, group := range model.Groups.All(l.Cloud) {
		all.groups[group.ID] = group.ID == core.AdminID || l.hasGuardedName(group.Name)
	}
	for isGrowing := true; isGrowing; {
		isGrowing = false
		withGuarded := map[core.ID]bool{}
		for _, user := range model.Users.All(l.Cloud) {
			isInGuarded := slices.ContainsFunc(user.Groups, func(id core.ID) bool { return all.groups[id] })
			all.users[user.ID] = all.users[user.ID] || isInGuarded || actsForOthers(user.AuthDriver)
			for _, group := range user.Groups {
				withGuarded[group] = withGuarded[group] || all.users[user.ID]
			}
		}
		for _, rule := range model.ACLs.All(l.Cloud) {
			holders := map[string]map[core.ID]bool{model.SignOne: all.users, model.SignGroup: all.groups}
			who := rule.Grant.Who
			if holders[who.Sign] != nil && !holders[who.Sign][who.ID] && all.isReachedBy(rule.Grant, withGuarded) {
				holders[who.Sign][who.ID] = true
				isGrowing = true
			}
		}
	}
	return all
}

// isReachedBy reports whether a rule lets somebody manage a guarded user or group. withGuarded holds the groups that
// have a guarded member.
func (g guarded) isReachedBy(rule model.Grant, withGuarded map[core.ID]bool) bool {
	manages := func(of core.Kind) bool { return rule.Allows("MANAGE", of) || rule.Allows("ADMIN", of) }
	switch id := rule.Which.ID; rule.Which.Sign {
	case model.SignOne:
		return manages(model.KindUser) && g.users[id] || manages(model.KindGroup) && g.groups[id]
	case model.SignGroup:
		return manages(model.KindUser) && withGuarded[id]
	}
	return manages(model.KindUser) || manages(model.KindGroup)
}

// hasGuardedName ignores case, as MySQL does.
func (l *limits) hasGuardedName(group string) bool {
	return slices.ContainsFunc(l.groups, func(name string) bool { return strings.EqualFold(name, group) })
}

func (l *limits) isGuardedGroup(group core.Ref) bool {
	return l.guarded().groups[group.ID] || l.hasGuardedName(group.Name)
}

func (l *limits) isGuardedUser(id core.ID) bool { return l.guarded().users[id] }

func (l *limits) hasGuardedMember(id core.ID) bool {
	group, status := model.Groups.Get(l.Cloud, id)
	return status == core.Seen && slices.ContainsFunc(group.Users, l.isGuardedUser)
}

// actsForOthers reports whether the users of an auth driver can sign in as anybody.
func actsForOthers(driver string) bool { return strings.HasPrefix(strings.ToLower(driver), "server") }
