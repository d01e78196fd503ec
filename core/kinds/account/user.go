// Package account holds the tables and the rules of users and groups, and the fields of what they own.
package account

import (
	"cmp"
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The accounts of a fresh installation, beside core.AdminID.
const (
	serverAdminID core.ID = 1
	usersGroupID  core.ID = 1
)

// usersKeys is the tag from which templates take a user's SSH keys.
var usersKeys = core.Field{Section: core.SectionTags, Key: model.KeySSHKeys}

var memberSteps = kind.Ops(plan.OpAddMember, plan.OpRemoveMember)

// User is the table of users.
var User = &kind.Def{
	Kind: model.KindUser,
	Doc:  "An account. With a password or a driver, it is created if it is missing.",
	Fields: []kind.Field{
		kind.Name, kind.Delete, kind.Contents,
		{
			Name:       string(core.KeyPassword),
			Type:       kind.Password,
			Write:      kind.Ops(plan.OpCreate, model.OpSetPassword),
			Unexported: true,
			Doc:        "A new user's. An existing one stays, unless `change_password` is set.",
		},
		{
			Name:   string(core.KeyChangePassword),
			Type:   kind.Boolean,
			Option: true,
			Doc:    "Gives an existing user the `password`, if that is another.",
		},
		{
			Name:       string(model.KeyAuthDriver),
			Type:       kind.Driver,
			Write:      kind.Ops(plan.OpCreate),
			Unexported: true,
			Doc:        "How a new user signs in. The default is `core`.",
		},
		{
			Name:     string(model.KeyPrimaryGroup),
			Type:     kind.NameOf(model.KindGroup),
			Write:    kind.Ops(plan.OpCreate, model.OpSetPrimaryGroup),
			Required: true,
			Leaves:   kind.NeverLeaves,
			Doc:      "The group of what the user creates.",
		},
		{
			Name:  string(model.SectionGroups),
			Type:  kind.Members{Kind: model.KindGroup, Except: model.KeyPrimaryGroup},
			Write: memberSteps,
			Label: "group",
			Doc:   "The user's other groups.",
		},
		{
			Name:     string(model.SectionAdminOf),
			Type:     kind.Members{Kind: model.KindGroup, Mirror: model.SectionAdmins},
			Write:    memberSteps,
			Label:    "admin of",
			Internal: true,
			Leaves:   kind.NeverLeaves,
			Show:     func(value.Value) string { return "admin" },
		},
		kind.Tags(map[core.Key]core.Message{
			"TOKEN_PASSWORD": core.DefineText("account.token-password-tag",
				"Choose another key: the server signs OneGate's tokens with this one."),
		}),
		{
			Name: string(model.SectionSSHKeys),
			Type: SSHKeysIn(usersKeys),
			Doc:  "The public keys that the user's new VMs get. The others stay.",
		},
		{
			Name:  string(model.KeyEnabled),
			Type:  kind.Boolean,
			Write: kind.Ops(plan.OpSetStatus),
			Doc:   "Whether the user can sign in.",
		},
	},
	Deletion: &kind.Deletion{
		Loses: kind.Always("password, login tokens, SSH keys, tags, quotas and access rules"),
		Holds: core.DefineText("account.empty-the-user",
			"Delete those or hand them over; VMs can be in this plan."),
		Before:     checkNoNewRole,
		Check:      checkUserDeletion,
		OnlyAdmins: true,
	},
	List: &kind.List{
		Name:    "Users",
		Example: "enabled:false",
		Reads:   []core.Kind{model.KindGroup},
		Facets:  []string{"group", "driver"},
		Uses: map[core.Kind]func(kind.Listed) []core.ID{
			model.KindGroup: func(l kind.Listed) []core.ID { return l.Object.(*model.User).Groups },
		},
		Creation: kind.CreationForm{
			ForAdmins:  true,
			Attributes: []string{"password", "primary_group", "groups.add", "ssh_keys.add"},
		},
		Columns: []kind.Column{
			kind.IDColumn(1), kind.NameColumn, kind.FieldColumn("GROUP", model.KeyPrimaryGroup, 0),
			kind.FieldColumn("ENABLED", model.KeyEnabled, 0), kind.FieldColumn("DRIVER", model.KeyAuthDriver, 2),
		},
		Forms: []kind.EditForm{{
			Name:    "settings",
			Key:     "e",
			Heading: "Settings",
			Stages:  "the groups, the password, and whether the user can sign in",
			Fields: []string{
				string(model.KeyPrimaryGroup), string(model.KeyEnabled), string(model.SectionGroups),
				string(core.KeyPassword),
			},
		}, {
			Name:    "keys",
			Key:     "l",
			Heading: "SSH keys",
			Stages:  "SSH keys",
			Fields:  []string{string(model.SectionSSHKeys)},
			Advice:  "VMs that exist keep the keys that they have.",
		}},
	},
	Watch: kind.Watch{Fields: observedOfUser, IsImplied: isOfPrimaryGroup},
	Rules: kind.Rules{
		Prepare:   withStoredUserNames,
		Plan:      planUsers,
		Finish:    checkOwnPassword,
		Create:    createUser,
		Update:    updateUser,
		Check:     (*kind.Subject).WarnUnlessAdmin,
		Undo:      undoUser,
		Additions: keepingFormerGroup,
		AlsoExact: func(kind.Listed) []core.Field { return []core.Field{{Key: model.KeyAuthDriver}} },
		Portable:  portableUser,
	},
}

// planUsers also plans those of whom only a group's block speaks.
func planUsers(p *kind.Planning, blocks []plan.Block) {
	named := map[string]bool{}
	for _, block := range blocks {
		named[block.Name] = true
	}
	def := p.Kinds.Of(model.KindUser)
	p.PlanEach(def, blocks)
	for name, own := range core.Sorted(rolesOf(p)) {
		s := p.About(model.KindUser, core.Unresolved(name), own[0].origin)
		if named[name] || s.IsLeftOut() {
			continue
		}
		if slices.ContainsFunc(own, isAdded) || !s.IsGone(model.KindUser, core.NameOrID{Name: name}) {
			s.PlanBlocks([]plan.Block{{Kind: model.KindUser, Name: name, Origin: s.Origin}})
		}
	}
}

func createUser(s *kind.Subject) core.Object {
	password := s.Want.Get(core.KeyPassword)
	wishedDriver := kind.AsWord[string](s.Want.Get(model.KeyAuthDriver))
	if !password.Given && !wishedDriver.Given {
		s.Block(s.Origin, s.Missing(model.KindUser, s.Ref.Name, msgHowToCreateUser.With()))
		return nil
	}
	s.CheckName(s.Ref.Name, false)
	driver := wishedDriver.Or("core")
	rules, known := s.Site.AuthDrivers[driver]
	switch cause := core.NotLiteral(core.Field{Key: core.KeyPassword}, password.Value.Reveal()); {
	case !cause.IsZero():
		s.Block(password.Origin, msgBadPassword.With(cause))
	case !password.Given && (rules.NeedsPassword || !known):
		s.Block(wishedDriver.Origin, msgNeedsPassword.With(driver))
	case !known:
		s.Warn(wishedDriver.Origin, msgUnknownAuthDriver.With(driver).
			Fix(core.OneOfThese(driver, slices.Sorted(maps.Keys(s.Site.AuthDrivers)))))
	}
	// Without a name, the group is the one that the server would choose.
	wishedGroup := s.Want.Get(model.KeyPrimaryGroup)
	usual := cmp.Or(s.Site.Caller.PrimaryGroup.ID, usersGroupID)
	primary, ok := s.Resolve(model.KindGroup, core.NameOrID{
		Name:   wishedGroup.Value.Reveal(),
		ID:     usual,
		Origin: wishedGroup.Origin,
	})
	if !ok {
		return nil
	}
	edits := []plan.Edit{
		kind.WordEdit(model.KeyAuthDriver, "", driver),
		kind.RefEdit(model.KeyPrimaryGroup, "", primary),
	}
	if password.Given {
		edits = append(edits, plan.Edit{Field: core.Field{Key: core.KeyPassword}, After: password.Value.Concealed()})
	}
	s.Create(edits...)
	return &model.User{
		Named:        core.Unresolved(s.Ref.Name),
		AuthDriver:   driver,
		Enabled:      true,
		PrimaryGroup: primary.StandIn(),
		Groups:       []core.ID{primary.StandIn().ID},
	}
}

// updateUser disables a user before any other change and enables them after all, so that they never sign in half done.
func updateUser(s *kind.Subject) {
	user := s.Object.(*model.User)
	if driver := kind.AsWord[string](s.Want.Get(model.KeyAuthDriver)); driver.Or(user.AuthDriver) != user.AuthDriver {
		s.Block(driver.Origin, msgOtherAuthDriver.With(user.AuthDriver))
	}
	switched := s.Diff(string(model.KeyEnabled))
	if user.Enabled && len(switched) > 0 {
		s.Store(plan.OpSetStatus, switched...)
		checkStaysIn(s, s.Want.Get(model.KeyEnabled).Origin, msgDisabled.With())
		if !s.IsNew() {
			s.Note(msgTokensRevoked.With())
		}
	}
	memberships{s, user}.plan()
	s.Masker.Learn(core.Field{Section: core.SectionTags, Key: "PASSWORD"}, s.Want.Get(core.KeyPassword).Value)
	if keys := s.WholeText(model.SectionSSHKeys, s.Stored); keys.Given {
		s.Want.Put(kind.Wish{Setting: plan.Setting{Field: usersKeys, Value: keys.Value}, Origin: keys.Origin})
	}
	s.Store(plan.OpUpdate, s.Diff(string(core.SectionTags))...)
	s.WriteSections()
	changePassword(s)
	if !user.Enabled {
		s.Store(plan.OpSetStatus, switched...)
	}
	// A VM's context may take a tag, and must be as secret as the spec has that even if it does not change.
	for _, wish := range s.Want.In(core.SectionTags) {
		s.Assume(s.Ref, wish.Field, wish.Value)
	}
}

// changePassword compares first: setting even the same password would revoke the user's login tokens.
func changePassword(s *kind.Subject) {
	consent := s.Want.Get(core.KeyChangePassword)
	password := s.Want.Get(core.KeyPassword)
	if !consent.Value.IsTrue() || s.IsNew() || !s.Has(model.KindUser, s.Ref.ID) {
		return
	}
	user := s.Object.(*model.User)
	field := core.Field{Key: core.KeyPassword}
	switch cause := core.NotLiteral(field, password.Value.Reveal()); {
	case !password.Given:
		s.Block(consent.Origin, msgNoPasswordGiven.With())
	case password.Value.Source().Generated:
		s.Block(password.Origin, msgGeneratedEachTime.With())
	case user.PasswordHash.IsAbsent():
		s.Block(password.Origin, msgPasswordElsewhere.With(user.AuthDriver))
	case !cause.IsZero():
		s.Block(password.Origin, msgBadPassword.With(cause))
	case !user.AcceptsPassword(password.Value):
		s.Store(model.OpSetPassword, plan.Edit{Field: field, Before: value.Sealed(), After: password.Value.Concealed()})
		s.Note(msgPasswordRevokesTokens.With())
		// The run reads back with the new password, which a server that only has a copy may not know yet.
		isOwn := s.Ref.ID == s.Site.Caller.ID && s.Ref.ID > serverAdminID
		if isOwn && !s.Site.IsHA && s.Site.Zone == 0 {
			s.Warn(password.Origin, msgOwnPassword.With())
		} else {
			checkStaysIn(s, password.Origin, msgGivenNewPassword.With())
		}
	}
}

// checkOwnPassword blocks the caller's new password beside other changes, whose calls would have the old one.
func checkOwnPassword(p *kind.Planning) {
	caller := p.About(model.KindUser, p.Site.Caller.Named, core.Origin{})
	if p.Planned(caller.Ref).Value(core.Field{Key: core.KeyPassword}).Given && len(p.Plan.Changes) > 1 {
		caller.Block(core.Origin{}, msgOwnPasswordAndMore.With())
	}
}

func checkNoNewRole(s *kind.Subject) {
	own := rolesOf(s.Planning)[s.Ref.Name]
	if at := slices.IndexFunc(own, isAdded); at >= 0 {
		s.ConflictWithDeletion(own[at].origin)
	}
}

func checkUserDeletion(s *kind.Subject) { checkStaysIn(s, s.Origin, msgDeleted.With()) }

// checkStaysIn blocks what would shut out the caller, or one of the server's own users. what completes "... would be".
func checkStaysIn(s *kind.Subject, origin core.Origin, what core.Message) {
	switch s.Ref.ID {
	case s.Site.Caller.ID:
		s.Block(origin, msgLocksOutCaller.With(s.Ref.Name, what))
	case core.AdminID, serverAdminID:
		s.Block(origin, msgServersOwnUser.With(s.Ref.Name, what))
	default:
	}
}

// undoUser also gives the blocks of the groups whose admin the user is to be again, or no longer.
func undoUser(u *kind.Undo) []plan.Block {
	var own []plan.Edit
	var groups []plan.Block
	for _, edit := range u.Revertible() {
		if edit.Field.Section != model.SectionAdminOf {
			own = append(own, edit)
			continue
		}
		// A block would create a group that is gone.
		if group, ok := u.Resolve(model.KindGroup, core.NameOrID{ID: edit.Field.Of[0].ID}); ok {
			block := plan.Block{Kind: model.KindGroup, Name: group.Name, Origin: u.Origin}
			block.Set(core.Field{Section: model.SectionAdmins, Of: []core.Ref{u.Ref.ByName()}}, edit.Before)
			groups = append(groups, block)
		}
	}
	return append(groups, u.BlockFor(own))
}

var (
	msgHowToCreateUser = core.DefineMessage("account.how-to-create-user",
		"To create one, give a user block with password or auth_driver.")
	msgBadPassword = core.DefineFinding(core.CodeInvalidValue, "account.bad-password",
		"the password holds %s, which the server does not allow.",
		"Choose another.")
	msgNeedsPassword = core.DefineFinding(core.CodeInvalidValue, "account.needs-password",
		"a new user of the driver %s needs a password.",
		`Add password = env("NAME").`)
	msgUnknownAuthDriver = core.DefineFinding(core.CodeSideEffect, "account.unknown-auth-driver",
		"the server has no settings for the driver %q, so the user may be unable to sign in.",
		"")
	msgOtherAuthDriver = core.DefineFinding(core.CodeNotSupported, "account.other-auth-driver",
		"the user has the driver %s. Another would need another password, and an existing one stays.",
		"Use oneuser chauth, or remove auth_driver.")
	msgNoPasswordGiven = core.DefineFinding(core.CodeInvalidValue, "account.no-password-given",
		"change_password is set, and no password is given.", `Add password = env("NAME").`)
	msgGeneratedEachTime = core.DefineFinding(core.CodeInvalidValue, "account.generated-each-time",
		"with change_password, generated() would give the user another password at each apply.",
		"Remove change_password. To reset one, use onetui set user NAME --ask password.")
	msgPasswordElsewhere = core.DefineFinding(core.CodeNotSupported, "account.password-elsewhere",
		"the user signs in with the driver %s, which does not use a password of the server's.",
		"Change it where that driver looks it up.")
	msgPasswordRevokesTokens = core.DefineFinding(core.CodeSideEffect, "account.password-revokes-tokens",
		"the user's login tokens are revoked.", "")
	msgOwnPassword = core.DefineFinding(core.CodeSideEffect, "account.own-password",
		"this is your own password, and the old one stops working at once.",
		"Afterwards, put the new one into your one_auth file, and sign in to the dashboard again.")
	msgOwnPasswordAndMore = core.DefineFinding(core.CodeConflict, "account.own-password-and-more",
		"your own password changes, and the plan's other changes would be sent with the old one.",
		"Change it in a plan of its own.")
	msgGivenNewPassword = core.DefineMessage("account.given-new-password", "signed out by a new password")
	msgDisabled         = core.DefineMessage("account.disabled", "disabled")
	msgTokensRevoked    = core.DefineFinding(core.CodeSideEffect, "account.tokens-revoked",
		"the user's login tokens are revoked, and do not come back when the user is enabled.",
		"")
	msgDeleted        = core.DefineMessage("account.deleted", "deleted")
	msgLocksOutCaller = core.DefineFinding(core.CodeLocksOut, "account.locks-out-caller",
		"%s, who runs this plan, would be %s.",
		"Have another admin do that.")
	msgServersOwnUser = core.DefineFinding(core.CodeServerOwned, "account.servers-own-user",
		"%s is the server's own user, and cannot be %s.",
		"Remove that from the spec.")
)

// portableUser adds what it takes to create a user. Every cloud has the server's own two, with secrets of its own.
func portableUser(l kind.Listed, e *kind.Exported) {
	user := l.Object.(*model.User)
	if user.ID <= serverAdminID {
		e.LeftOut = slices.DeleteFunc(e.LeftOut, func(s plan.Setting) bool {
			if s.Value.IsSecret() {
				e.Comment("%s is left out: it is a secret of a built-in user.", s.Field)
			}
			return s.Value.IsSecret()
		})
		return
	}
	if rules, isKnown := l.Cloud.Site.AuthDrivers[user.AuthDriver]; rules.NeedsPassword || !isKnown {
		e.Ask(core.Field{Key: core.KeyPassword}, true, "The password of "+l.Ref.String())
	}
}

func observedOfUser(l kind.Listed) []core.Field {
	return append(l.StatedFields(), core.Field{Key: model.KeyAuthDriver})
}

// isOfPrimaryGroup leaves out that a group is no other group any more, once it is the primary one, and that the former
// primary group is now one of the others. The user has been in those all along.
func isOfPrimaryGroup(edit plan.Edit, all []plan.Edit) bool {
	return edit.Field.Section == model.SectionGroups && slices.ContainsFunc(all, func(primary plan.Edit) bool {
		group := edit.Field.Of[0].Name
		return primary.Field.Is(model.KeyPrimaryGroup) &&
			(group == primary.After.Reveal() || group == primary.Before.Reveal())
	})
}
