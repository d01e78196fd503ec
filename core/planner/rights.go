package planner

import (
	"slices"

	"oneplan/core"
)

// warnUnlessAdmin is for rights that only an ACL rule could give, which a plain user cannot read.
func (s *subject) warnUnlessAdmin() {
	if len(s.steps) > 0 && !s.site.Caller.IsAdmin() {
		s.warn(s.origin, problemf(core.CodeUnchecked, "%s may change this only if an ACL rule says so, and only admins can read those rules.", s.site.Caller.Name).
			fix("If the server refuses, run this as a member of the oneadmin group."))
	}
}

func (s *subject) mayEdit(field core.Field, origin core.Origin) bool {
	if s.site.Restricts(field) {
		s.block(origin, problemf(core.CodeNotPermitted, "%s is a restricted attribute, which %s may not change.", field, s.site.Caller.Name).
			fix("Run this as a member of the oneadmin group."))
	}
	return !s.site.Restricts(field)
}

// administers reports whether the caller is an admin of that group.
func (p *planner) administers(group core.ID) bool {
	quotas, readStatus := byID(p, &p.cloud.GroupQuotas, core.KindGroupQuotas, group)
	return readStatus == core.Seen && slices.Contains(quotas.Admins, p.site.Caller.ID)
}

func (s *subject) checkVMRights(vm *core.VM) {
	caller := s.site.Caller
	inGroup := slices.Contains(caller.Groups, vm.Group.ID)
	if caller.IsAdmin() || vm.OthersManage || vm.OwnerManages && vm.Owner.ID == caller.ID || inGroup && (vm.GroupManages || s.administers(vm.Group.ID)) {
		return
	}
	s.warnUnlessAdmin()
}

func (s *subject) checkQuotaRights() {
	caller, kind := s.site.Caller, s.ref.Kind
	switch {
	case kind.IsDefaultQuotas() && caller.PrimaryGroup.ID != core.AdminID:
		s.block(s.origin, problemf(core.CodeNotPermitted, "%s may not change default quotas.", caller.Name).
			fix("Run this as a user whose primary group is oneadmin."))
	case caller.IsAdmin():
	case kind == core.KindUserQuotas && slices.ContainsFunc(caller.Groups, s.administers):
		// A group's admins see just the users that they may set quotas for.
	case kind == core.KindUserQuotas && s.ref.ID != caller.ID:
		s.warnUnlessAdmin()
	default:
		s.block(s.origin, problemf(core.CodeNotPermitted, "%s may not change these quotas.", caller.Name).
			fix("Run this as a member of the oneadmin group."))
	}
}
