package planner

import (
	"cmp"
	"maps"
	"slices"

	"oneplan/core"
)

// The accounts of a fresh installation, beside core.AdminID.
const (
	serverAdminID core.ID = 1
	usersGroupID  core.ID = 1
)

var reservedUserTags = map[core.Key]string{"TOKEN_PASSWORD": "Choose another key: the server signs OneGate's tokens with this one."}

// userJob plans one user.
type userJob struct {
	*subject
	stored *core.User
	want   core.UserIntent
}

func (p *planner) planUsers(intents []core.UserIntent, admins []adminWish) {
	roles := maps.Collect(grouped(admins, func(w adminWish) (string, bool) { return w.user, true }))
	for s, blocks := range subjectsOf(p, core.KindUser, intents) {
		s.planUser(blocks, roles[s.ref.Name])
		delete(roles, s.ref.Name)
	}
	for name, wishes := range sorted(roles) {
		s := p.about(core.KindUser, unresolved(name), wishes[0].Origin)
		onlyRemoved := !slices.ContainsFunc(wishes, adminWish.adds)
		if !s.isLeftOut() && (!onlyRemoved || !s.isGone(core.KindUser, core.NameOrID{Name: name})) {
			s.planUser(nil, wishes)
		}
	}
}

func (s *subject) planUser(blocks []core.UserIntent, roles []adminWish) {
	stored, readStatus := findSubject(s, &s.cloud.Users)
	if deletes(s, blocks) {
		if at := slices.IndexFunc(roles, adminWish.adds); at >= 0 {
			s.conflictWithDeletion(roles[at].Origin)
		} else if readStatus == core.Seen {
			s.markForDeletion()
		}
		return
	}
	j := &userJob{subject: s, stored: stored}
	var groups []core.SetIntent
	for _, block := range blocks {
		mergeWish(s, string(core.KeyPassword), &j.want.Password, block.Password)
		mergeWish(s, string(core.KeyAuthDriver), &j.want.AuthDriver, block.AuthDriver)
		mergeWish(s, string(core.KeyPrimaryGroup), &j.want.PrimaryGroup, block.PrimaryGroup)
		mergeWish(s, string(core.KeyEnabled), &j.want.Enabled, block.Enabled)
		mergeAttrs(s, core.SectionTags, &j.want.Tags, block.Tags)
		groups = append(groups, block.Groups)
	}
	if readStatus == core.Seen || readStatus == core.Absent && j.createUser() {
		j.plan(groups, roles)
	}
}

func (j *userJob) createUser() bool {
	want := j.want
	if !want.Password.Given && !want.AuthDriver.Given {
		j.block(j.origin, problemf(core.CodeNotFound, "there is no user %q.", j.ref.Name).
			fix("%s", core.DidYouMean(j.ref.Name, j.cloud.Users.Names(), "To create one, give a user block with password or auth_driver.")))
		return false
	}
	j.checkName()
	driver, password := want.AuthDriver.Or("core"), want.Password.Value
	rules, known := j.site.AuthDrivers[driver]
	switch cause := notLiteral(core.Field{Key: core.KeyPassword}, password.Reveal()); {
	case cause != "":
		j.block(want.Password.Origin, problemf(core.CodeInvalidValue, "the password holds %s, which the server does not allow.", cause).fix("Choose another."))
	case !want.Password.Given && (rules.NeedsPassword || !known):
		j.block(want.AuthDriver.Origin, problemf(core.CodeInvalidValue, "a new user of the driver %s needs a password.", driver).fix(`Add password = env("NAME").`))
	case !known:
		drivers := slices.Sorted(maps.Keys(j.site.AuthDrivers))
		j.warn(want.AuthDriver.Origin, problemf(core.CodeSideEffect, "the server has no settings for the driver %q, so the user may be unable to sign in.", driver).
			fix("%s", core.DidYouMean(driver, drivers, "It has "+core.List(drivers, "and")+".")))
	}
	// Without a name, the group is the one that the server would choose.
	nameOrID := core.NameOrID{Name: want.PrimaryGroup.Value, ID: cmp.Or(j.site.Caller.PrimaryGroup.ID, usersGroupID), Origin: want.PrimaryGroup.Origin}
	primary, ok := j.mentioned(core.KindGroup, nameOrID, nil)
	if !ok {
		return false
	}
	edits := []core.Edit{wordEdit(core.KeyAuthDriver, "", driver), refEdit(core.KeyPrimaryGroup, "", primary)}
	if want.Password.Given {
		edits = append(edits, core.Edit{Field: core.Field{Key: core.KeyPassword}, After: password.Concealed()})
	}
	j.create(edits...)
	j.stored = &core.User{Named: unresolved(j.ref.Name), AuthDriver: driver, Enabled: true, PrimaryGroup: standIn(primary), Groups: []core.ID{standIn(primary).ID}}
	return true
}

// plan disables a user before she is changed and enables her afterwards, so that she never signs in half done.
func (j *userJob) plan(groups []core.SetIntent, roles []adminWish) {
	if driver := j.want.AuthDriver; driver.Or(j.stored.AuthDriver) != j.stored.AuthDriver {
		j.block(driver.Origin, problemf(core.CodeNotSupported, "the user has the driver %s. Another would need another password, and an existing one stays.", j.stored.AuthDriver).
			fix("Use oneuser chauth, or remove auth_driver."))
	}
	enabled := j.want.Enabled.Or(j.stored.Enabled)
	switched := core.Edit{Field: core.Field{Key: core.KeyEnabled}, Before: core.Bool(j.stored.Enabled), After: core.Bool(enabled)}
	if j.stored.Enabled && !enabled {
		j.store(core.OpSetStatus, switched)
		j.checkStaysIn(j.want.Enabled.Origin, "disabled")
		if !j.isNew() {
			j.note(problemf(core.CodeSideEffect, "the user's login tokens are revoked, and do not come back when she is enabled."))
		}
	}
	j.planMemberships(groups, roles)
	stored := j.readsTextsOf(j.stored)
	j.masker.Learn(core.Field{Section: core.SectionTags, Key: "PASSWORD"}, j.want.Password.Value)
	j.store(core.OpUpdate, j.tagEdits(j.want.Tags, stored, reservedUserTags)...)
	if !j.stored.Enabled && enabled {
		j.store(core.OpSetStatus, switched)
	}
	j.planned().tags = j.want.Tags
	j.warnUnlessAdmin()
	j.commit("", nil)
	j.needs.Named[j.ref] = ""
}

// checkStaysIn blocks what would shut out the caller, or one of the server's own users. what completes "... would be".
func (s *subject) checkStaysIn(origin core.Origin, what string) {
	switch s.ref.ID {
	case s.site.Caller.ID:
		s.block(origin, problemf(core.CodeLocksOut, "%s, who runs this plan, would be %s.", s.ref.Name, what).fix("Have another admin do that."))
	case core.AdminID, serverAdminID:
		s.block(origin, problemf(core.CodeServerOwned, "%s is the server's own user, and cannot be %s.", s.ref.Name, what).fix("Remove that from the spec."))
	default:
	}
}
