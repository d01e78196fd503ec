package planner

import (
	"slices"

	"oneplan/core"
)

// belonging is a user's groups once the plan has run. New groups go by their stand-ins.
type belonging struct {
	primary core.Ref
	groups  []core.ID
}

func (p *planner) storedBelonging(user *core.User) belonging {
	primary := p.refTo(core.KindGroup, user.PrimaryGroup)
	if made, isNew := p.made[label{core.KindGroup, primary.Name}]; isNew {
		primary = made
	}
	return belonging{primary, slices.Clone(user.Groups)}
}

// belongingOf is for a user who is planned, or has been read.
func (p *planner) belongingOf(user core.Ref) belonging {
	if planned, changes := p.belongings[user.Name]; changes {
		return planned
	}
	stored, _ := p.cloud.Users.Get(user.ID)
	return p.storedBelonging(stored)
}

func (b *belonging) has(group core.Ref) bool { return slices.Contains(b.groups, standIn(group).ID) }

// planMemberships joins before it leaves. A new primary group is joined first too: the server would otherwise drop the old one.
func (j *userJob) planMemberships(sets []core.SetIntent, roles []adminWish) {
	now, before := j.storedBelonging(j.stored), len(j.steps)
	groups, primary := j.memberWishes(core.SectionGroups, sets, j.stored.Groups), now.primary
	if wish := j.want.PrimaryGroup; wish.Or(primary.Name) != primary.Name {
		if group, ok := j.mentioned(core.KindGroup, core.NameOrID{Name: wish.Value, Origin: wish.Origin}, nil); ok {
			primary, groups = group, j.mergeMembers(append(groups, wishMember(core.SectionGroups, group, true, wish.Origin)))
		}
	}
	var leaving, admin []memberWish
	for _, wish := range groups {
		switch {
		case wish.adds():
			j.changeMember(wish, now.has(wish.member()))
			now.groups = append(now.groups, standIn(wish.member()).ID)
		case wish.member().Key() == primary.Key():
			j.block(wish.Origin, problemf(core.CodeConflict, "a user cannot leave %s, her primary group.", primary.Name).fix("Give another primary_group."))
		case now.has(wish.member()):
			// The server would end her role there without a word.
			leaving, admin = append(leaving, wish), append(admin, wishMember(core.SectionAdminOf, wish.member(), false, wish.Origin))
			now.groups = slices.DeleteFunc(now.groups, func(id core.ID) bool { return id == wish.member().ID })
		}
	}
	changesGroups := len(j.steps)+len(leaving) > before
	if primary != now.primary {
		j.store(core.OpSetPrimaryGroup, refEdit(core.KeyPrimaryGroup, now.primary.Name, primary))
		j.checkPrimaryGroup(now)
	}
	driver := j.site.AuthDrivers[j.stored.AuthDriver]
	switch {
	case !driver.ManagesGroups:
	case changesGroups:
		j.block(j.origin, problemf(core.CodeServerOwned,
			"the driver %s sets this user's groups. The server refuses this change, and the next login would take it back.", j.stored.AuthDriver).
			fix("Change them in the directory."))
	case primary != now.primary, j.isNew():
		j.warnOfNextLogin("groups")
	}
	before = len(j.steps)
	for _, role := range roles {
		admin = append(admin, role.memberWish)
	}
	j.planRoles(j.mergeMembers(admin), now)
	if driver.ManagesAdmins && len(j.steps) > before {
		j.warnOfNextLogin("roles as a group admin")
	}
	for _, wish := range leaving {
		j.changeMember(wish, true)
		j.checkLeaving(wish)
	}
	now.primary = primary
	j.belongings[j.ref.Name] = now
}

func (j *userJob) warnOfNextLogin(what string) {
	j.warn(j.origin, problemf(core.CodeSideEffect, "the driver %s sets this user's %s, so the next login can take this change back.", j.stored.AuthDriver, what).
		fix("Make the same change in the directory."))
}

func (j *userJob) checkPrimaryGroup(now belonging) {
	if j.ref.ID == core.AdminID {
		j.block(j.want.PrimaryGroup.Origin, problemf(core.CodeServerOwned, "the server keeps oneadmin's primary group as it is.").fix("Remove primary_group."))
	} else if now.has(now.primary) {
		j.note(problemf(core.CodeSideEffect, "she stays a member of %s.", now.primary.Name).fix("To leave it, add groups = { remove = [%q] }.", now.primary.Name))
	}
}

func (j *userJob) planRoles(roles []memberWish, now belonging) {
	for _, role := range roles {
		group, caller := role.member(), j.site.Caller
		changes := j.changeMember(role, slices.Contains(j.stored.AdminOf, group.ID))
		switch {
		case role.adds() && !now.has(group):
			j.block(role.Origin, problemf(core.CodeInvalidValue, "only a member of %s can be its admin.", group.Name).
				fix("Add user %q { groups = { add = [%q] } }.", j.ref.Name, group.Name))
		case changes && !role.adds() && j.ref.ID == caller.ID && !caller.IsAdmin():
			j.checkStaysIn(role.Origin, "no admin of "+group.Name)
		}
	}
}

// checkLeaving guards the oneadmin group, and the one group that the caller's token may be limited to.
func (j *userJob) checkLeaving(wish memberWish) {
	group, caller := wish.member(), j.site.Caller
	if group.ID == core.AdminID || j.ref.ID == caller.ID && slices.Equal(caller.Groups, []core.ID{group.ID}) {
		j.checkStaysIn(wish.Origin, "taken out of "+group.Name)
	}
}
