package account

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// firstFreeID is where the ids of groups start; lower ones are the server's own.
const firstFreeID = 100

// Group is the table of groups.
var Group = &kind.Def{
	Kind: model.KindGroup,
	Doc:  "A group of users. It is created if it is missing, and its users may then create VMs, images and the like.",
	Fields: []kind.Field{
		kind.Name, kind.Delete, kind.Contents,
		{
			Name:     string(model.KeyMayCreate),
			Type:     kind.OneOf("true"),
			Internal: true,
			Write:    kind.Ops(model.OpAllowCreating),
			Show:     func(value.Value) string { return "VMs, images, templates and the like" },
		},
		{
			Name:   string(keyGrantsCreation),
			Type:   kind.Boolean,
			Option: true,
			Doc:    "With `false`, a new group gets no ACL rule that lets its users create VMs, images and the like.",
		},
		kind.Tags(nil),
		vlanRules,
		// A plan holds this as the admin_of of each user.
		{
			Name:     string(model.SectionAdmins),
			Type:     kind.Members{Kind: model.KindUser, WrittenOnMember: model.SectionAdminOf},
			Exported: true,
			Doc:      "Its admins, who must be its members.",
		},
	},
	CreatedByName: true,
	Hints:         map[string]string{"users": usersNameGroups, "members": usersNameGroups},
	Deletion: &kind.Deletion{
		Loses: kind.Always("tags, quotas, access rules and its place in VDCs"),
		Holds: core.DefineText("account.empty-the-group",
			"Take its users out or delete them, and give the rest another group; users and VMs can be in this plan."),
		FirstFreeID: firstFreeID,
		OnlyAdmins:  true,
	},
	List: &kind.List{
		Creation: kind.CreationForm{ForAdmins: true},
		Name:     "Groups",
		Example:  "name:users",
		Reads:    []core.Kind{model.KindUser},
		Columns: []kind.Column{
			kind.IDColumn(1), kind.NameColumn,
			{
				Heading: "USERS",
				Cell:    func(l kind.Listed) kind.Cell { return kind.CountCell(len(l.Object.(*model.Group).Users)) },
			},
			kind.CountColumn("ADMINS", model.SectionAdmins, 0),
		},
		Forms: []kind.EditForm{{
			Name:    "admins",
			Key:     "e",
			Heading: "Admins",
			Stages:  "its admins",
			Fields:  []string{string(model.SectionAdmins)},
			Advice:  "An admin must be a member. Members are added in the list of users.",
		}},
	},
	Watch: kind.Watch{AsFirstSeen: withoutVLANRules},
	Rules: kind.Rules{
		Create:   createGroup,
		Update:   updateGroup,
		Check:    (*kind.Subject).WarnUnlessAdmin,
		Portable: portableGroup,
	},
}

const usersNameGroups = `Users name their groups: write groups = { add = [...] } in a user block.`

func createGroup(s *kind.Subject) core.Object {
	s.Create()
	s.CheckName(s.Ref.Name, !s.Site.Version.AtLeast(core.Version{7, 2, 0}))
	allowCreating(s)
	return &model.Group{}
}

const keyGrantsCreation core.Key = "grant_creation"

// portableGroup leaves the group's rights to the export's acl blocks.
func portableGroup(l kind.Listed, e *kind.Exported) {
	withoutRulesForTemplates(e)
	if l.Ref.ID >= firstFreeID {
		e.Block.Set(core.Field{Key: keyGrantsCreation}, value.Bool(false))
	}
}

func allowCreating(s *kind.Subject) {
	if kind.AsBool(s.Want.Get(keyGrantsCreation)).Or(true) {
		s.Store(model.OpAllowCreating, kind.WordEdit(model.KeyMayCreate, "", "true"))
	}
}

func updateGroup(s *kind.Subject) {
	// An earlier run did not get to the rule. Any other group may lack it on purpose.
	isUnfinished := !s.IsNew() && s.Cloud.OpenCreations[s.Ref.Key()]
	if isUnfinished && s.Has(model.KindGroup, s.Ref.ID) && !s.Object.(*model.Group).MayCreate {
		allowCreating(s)
	}
	checkVLANRules(s)
	s.WriteAll()
	roles := rolesOf(s.Planning)
	admins := core.Field{Section: model.SectionAdmins}
	for _, wish := range s.WithoutOnly(admins, s.Want.In(admins.Section), s.MembersIn(admins.Section)) {
		// One who is given by name may be yet to be created.
		user := wish.Of()[0]
		if user.Name == "" && wish.Adds() && slices.Contains(s.MembersIn(admins.Section), user.ID) &&
			!s.Site.Caller.IsAdmin() {
			// The caller may be unable to see one who is its admin already.
			continue
		}
		if user.Name == "" {
			found, _ := s.Resolve(model.KindUser, user)
			user.Name = found.Name
		}
		if user.Name != "" {
			roles[user.Name] = append(roles[user.Name], role{s, wish.Adds(), wish.Origin})
		}
	}
}

// role is what a group's block says of one user as its admin. It is planned with that user.
type role struct {
	group  *kind.Subject
	adds   bool
	origin core.Origin
}

// roles go by the names of the users.
type roles map[string][]role

func rolesOf(p *kind.Planning) roles {
	return kind.Shared(p, func(*kind.Planning) roles { return roles{} })
}

func isAdded(r role) bool { return r.adds }
