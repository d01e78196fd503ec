package account

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// Belonging is a user's groups once the plan has run. New groups go by their stand-ins.
type Belonging struct {
	Primary core.Ref
	groups  []core.ID
}

// Has reports whether the user is in the group.
func (b Belonging) Has(group core.Ref) bool { return slices.Contains(b.groups, group.StandIn().ID) }

// BelongingOf is for a user who has been looked up, or whom the plan creates.
func BelongingOf(p *kind.Planning, user core.Ref) (b Belonging) {
	if stored, status := model.Users.Get(p.Cloud, user.ID); status == core.Seen {
		b = storedBelonging(p, stored)
	}
	for _, edit := range p.Planned(user).Edits {
		b.take(edit)
	}
	return b
}

func storedBelonging(p *kind.Planning, user *model.User) Belonging {
	primary := p.Site.RefTo(model.KindGroup, user.PrimaryGroup)
	if made, isNew := p.Made(model.KindGroup, primary.Name); isNew {
		primary = made
	}
	return Belonging{primary, slices.Clone(user.Groups)}
}

func (b *Belonging) take(edit plan.Edit) {
	switch {
	case edit.Field.Is(model.KeyPrimaryGroup):
		b.Primary = *edit.Names
		b.groups = append(b.groups, edit.Names.StandIn().ID)
	case edit.Field.Section != model.SectionGroups:
	case edit.After.IsAbsent():
		b.groups = slices.DeleteFunc(b.groups, func(id core.ID) bool { return id == edit.Field.Of[0].ID })
	default:
		b.groups = append(b.groups, edit.Field.Of[0].StandIn().ID)
	}
}

// memberships plans the groups and the roles of one user.
type memberships struct {
	*kind.Subject
	user *model.User
}

// plan adds a user to groups before removing them from any. A new primary group is joined first too: the server
// would otherwise drop the old one.
func (m memberships) plan() {
	now := storedBelonging(m.Planning, m.user)
	wishes, primary := m.wishes(now.Primary)
	stepsBefore := len(m.Steps)
	var leaving []kind.Wish
	for _, wish := range wishes {
		switch {
		case wish.Adds():
			m.ChangeMember(wish, now.Has(wish.Member()))
		case wish.Member().Key() == primary.Key():
			m.Block(wish.Origin, msgLeavesPrimaryGroup.With(primary.Name))
			continue
		case now.Has(wish.Member()):
			leaving = append(leaving, wish)
		}
		now.take(plan.Edit{Field: wish.Field, After: wish.Value})
	}
	changesGroups := len(m.Steps)+len(leaving) > stepsBefore
	if primary != now.Primary {
		m.Store(model.OpSetPrimaryGroup, kind.RefEdit(model.KeyPrimaryGroup, now.Primary.Name, primary))
		m.checkPrimaryGroup(now)
	}
	m.checkDirectory(changesGroups, primary != now.Primary)
	m.planRoles(leaving, now)
	for _, wish := range leaving {
		m.ChangeMember(wish, true)
		m.checkLeaving(wish)
	}
}

// wishes gives what is wanted of the user's groups, and the primary one.
func (m memberships) wishes(primary core.Ref) ([]kind.Wish, core.Ref) {
	wish := kind.AsWord[string](m.Want.Get(model.KeyPrimaryGroup))
	if wish.Or(primary.Name) == primary.Name {
		return m.MemberWishes(model.SectionGroups), primary
	}
	group, ok := m.ResolveName(model.KindGroup, wish)
	if !ok {
		return nil, primary
	}
	// The old primary group becomes one of the others, and the new one is none of them.
	others := slices.DeleteFunc(slices.Clone(m.user.Groups), func(id core.ID) bool { return id == group.ID })
	wishes := m.MemberWishesAmong(core.Field{Section: model.SectionGroups}, m.Want.In(model.SectionGroups), others)
	return m.MergeMembers(append(wishes, kind.WishMember(model.SectionGroups, group, true, wish.Origin))), group
}

func (m memberships) checkDirectory(changesGroups, changesPrimary bool) {
	switch {
	case !m.Site.AuthDrivers[m.user.AuthDriver].ManagesGroups:
	case changesGroups:
		m.Block(m.Origin, msgDriverOwnsGroups.With(m.user.AuthDriver))
	case changesPrimary, m.IsNew():
		m.warnOfNextLogin(msgGroups.With())
	}
}

func (m memberships) warnOfNextLogin(what core.Message) {
	m.Warn(m.Origin, msgDriverMayRevert.With(m.user.AuthDriver, what))
}

func (m memberships) checkPrimaryGroup(now Belonging) {
	if m.Ref.ID == core.AdminID {
		m.Block(m.Want.Get(model.KeyPrimaryGroup).Origin, msgAdminPrimaryGroup.With())
	} else if now.Has(now.Primary) {
		m.Note(msgStaysMember.With(now.Primary.Name, now.Primary.Name))
	}
}

func (m memberships) planRoles(leaving []kind.Wish, now Belonging) {
	var wishes []kind.Wish
	// The server would end the role of a user who leaves the group, without a word.
	for _, wish := range leaving {
		wishes = append(wishes, kind.WishMember(model.SectionAdminOf, wish.Member(), false, wish.Origin))
	}
	for _, role := range rolesOf(m.Planning)[m.Ref.Name] {
		wishes = append(wishes, kind.WishMember(model.SectionAdminOf, role.group.Ref, role.adds, role.origin))
	}
	stepsBefore := len(m.Steps)
	for _, wish := range m.MergeMembers(wishes) {
		group := wish.Member()
		changes := m.ChangeMember(wish, slices.Contains(m.user.AdminOf, group.ID))
		switch {
		case wish.Adds() && !now.Has(group):
			m.Block(wish.Origin, msgAdminNotMember.With(group.Name, m.Ref.Name, group.Name))
		case changes && !wish.Adds() && m.Ref.ID == m.Site.Caller.ID && !m.Site.Caller.IsAdmin():
			checkStaysIn(m.Subject, wish.Origin, msgNoLongerAdmin.With(group.Name))
		}
	}
	if m.Site.AuthDrivers[m.user.AuthDriver].ManagesAdmins && len(m.Steps) > stepsBefore {
		m.warnOfNextLogin(msgAdminRoles.With())
	}
}

// checkLeaving guards the oneadmin group, and the one group that the caller's token may be limited to.
func (m memberships) checkLeaving(wish kind.Wish) {
	group := wish.Member()
	caller := m.Site.Caller
	if group.ID == core.AdminID || m.Ref.ID == caller.ID && slices.Equal(caller.Groups, []core.ID{group.ID}) {
		checkStaysIn(m.Subject, wish.Origin, msgTakenOut.With(group.Name))
	}
}

var (
	msgLeavesPrimaryGroup = core.DefineFinding(core.CodeConflict, "account.leaves-primary-group",
		"a user cannot leave their primary group, %s.",
		"Give another primary_group.")
	msgDriverOwnsGroups = core.DefineFinding(core.CodeServerOwned, "account.driver-owns-groups",
		"the driver %s sets this user's groups. The server refuses this change, and the next login would "+
			"take it back.",
		"Change them in the directory.")
	msgGroups          = core.DefineMessage("account.groups", "groups")
	msgDriverMayRevert = core.DefineFinding(core.CodeSideEffect, "account.driver-may-revert",
		"the driver %s sets this user's %s, so the next login can take this change back.",
		"Make the same change in the directory.")
	msgAdminPrimaryGroup = core.DefineFinding(core.CodeServerOwned, "account.admin-primary-group",
		"the server keeps oneadmin's primary group as it is.",
		"Remove primary_group.")
	msgStaysMember = core.DefineFinding(core.CodeSideEffect, "account.stays-member",
		"the user stays a member of %s.",
		"To leave it, add groups = { remove = [%q] }.")
	msgAdminNotMember = core.DefineFinding(core.CodeInvalidValue, "account.admin-not-member",
		"only a member of %s can be its admin.",
		"Add user %q { groups = { add = [%q] } }.")
	msgNoLongerAdmin = core.DefineMessage("account.no-longer-admin", "no admin of %s")
	msgAdminRoles    = core.DefineMessage("account.admin-roles", "roles as a group admin")
	msgTakenOut      = core.DefineMessage("account.taken-out", "taken out of %s")
)

// keepingFormerGroup implements kind.Rules.Additions. A user stays a member of the former primary group.
func keepingFormerGroup(s *kind.Subject) core.Object {
	user, isStored := s.Object.(*model.User)
	for _, step := range s.Steps {
		if primary := step.Edit(model.KeyPrimaryGroup).Names; isStored && primary != nil {
			after := *user
			after.PrimaryGroup = primary.StandIn()
			return &after
		}
	}
	return nil
}
