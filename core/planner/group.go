package planner

import "oneplan/core"

// adminWish is what a group block says of one user, in the terms of her own change.
type adminWish struct {
	user string
	memberWish
}

// planGroups gives what the blocks say of admins, which is planned with each user.
func (p *planner) planGroups(intents []core.GroupIntent) (admins []adminWish) {
	for s, blocks := range subjectsOf(p, core.KindGroup, intents) {
		stored, readStatus := findSubject(s, &p.cloud.Groups)
		switch isDeleted := deletes(s, blocks); {
		case isDeleted && readStatus == core.Seen:
			s.markForDeletion()
			continue
		case readStatus == core.Seen:
			s.finishGroup()
		case !isDeleted && readStatus == core.Absent:
			stored = &core.Group{}
			s.create()
			s.checkName()
			s.allowCreating()
		default:
			continue
		}
		var tags core.AttrWishes
		for _, block := range blocks {
			mergeAttrs(s, core.SectionTags, &tags, block.Tags)
		}
		s.store(core.OpUpdate, s.tagEdits(tags, s.readsTextsOf(stored), nil)...)
		s.warnUnlessAdmin()
		s.commit("", nil)
		p.needs.Named[s.ref] = ""
		for _, block := range blocks {
			admins = append(append(admins, s.adminWishes(block.Admins.Add, true)...), s.adminWishes(block.Admins.Remove, false)...)
		}
	}
	return admins
}

func (s *subject) allowCreating() {
	s.store(core.OpAllowCreating, core.Edit{Field: core.Field{Key: core.KeyMayCreate}, After: core.Creatable})
}

// finishGroup adds the rule that an earlier run did not get to. Any other group may lack it on purpose.
func (s *subject) finishGroup() {
	if s.cloud.OpenCreations[s.ref.Key()] && s.has(core.KindGroup, s.ref.ID) {
		if group, readStatus := s.cloud.Groups.Get(s.ref.ID); readStatus == core.Seen && !group.MayCreate {
			s.allowCreating()
		}
	}
}

func (s *subject) adminWishes(users []core.NameOrID, adds bool) (wishes []adminWish) {
	for _, user := range users {
		// One who is given by name may be yet to be created.
		if user.Name == "" {
			found, _ := s.mentioned(core.KindUser, user, nil)
			user.Name = found.Name
		}
		if user.Name != "" {
			wishes = append(wishes, adminWish{user.Name, wishMember(core.SectionAdminOf, s.ref, adds, user.Origin)})
		}
	}
	return wishes
}
