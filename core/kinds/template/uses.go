package template

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

func finish(p *kind.Planning) {
	warnOfLostNames(p)
	checkRolesStay(p)
}

// checkRolesStay blocks the removal of a role that a template gives to its VMs.
func checkRolesStay(p *kind.Planning) {
	for _, change := range p.ChangesOf(model.KindVMGroup) {
		for _, edit := range change.Net() {
			if edit.Field.Section != model.SectionRoles || !edit.After.IsAbsent() || !p.HasAll(model.KindTemplate) {
				continue
			}
			group, _ := p.Current(model.KindVMGroup, change.Object.ID)
			var names []string
			for _, template := range kind.AllForeseen(p, model.Templates) {
				_, joins := core.StrongestTie(template.References(), model.KindVMGroup, group)
				isDeleted := p.ToDelete(p.Site.RefTo(model.KindTemplate, template.Named)) != nil
				if joins && !isDeleted && template.Vectors["VMGROUP"][0]["ROLE"] == string(edit.Field.Key) {
					names = append(names, template.Name)
				}
			}
			if names != nil {
				s := p.About(model.KindVMGroup, change.Object.StandIn(), core.Origin{})
				s.Block(core.Origin{}, msgRoleInUse.With(edit.Field.Key, core.ListOf(names)))
			}
		}
	}
}

// audience is some users who may use a template. user is core.NoID unless it is one user.
type audience struct {
	name   string
	user   core.ID
	groups []core.ID
}

// audiencesOf gives those whom a template's owner and permissions let use it, but for admins.
func audiencesOf(p *kind.Planning, owned model.Ownership) (all []audience) {
	if owner, status := kind.Get(p.Reader, model.Users, owned.Owner.ID); status == core.Seen {
		all = append(all, audience{owner.Name, owner.ID, owner.Groups})
	}
	if owned.LetsUse(core.NoID, nil) {
		all = append(all, audience{"other users", core.NoID, nil})
	} else if owned.LetsUse(core.NoID, []core.ID{owned.Group.ID}) {
		all = append(all, audience{"the group " + owned.Group.Name, core.NoID, []core.ID{owned.Group.ID}})
	}
	return slices.DeleteFunc(all, func(a audience) bool { return slices.Contains(a.groups, core.AdminID) })
}

// warnOfUnusable tells of the images and networks that a template's new users cannot use.
func warnOfUnusable(s *kind.Subject) {
	shares := func(step plan.Step) bool { return step.Op == plan.OpHandOver || step.Op == plan.OpSetPermissions }
	if !slices.ContainsFunc(s.Steps, shares) || !s.HasAll(model.KindImage, model.KindNetwork, model.KindACL) {
		return
	}
	after := templateOf(foresee(s.Planning, s.Object, plan.Change{Object: s.Ref, Steps: s.Steps}))
	for _, users := range audiencesOf(s.Planning, after.Ownership) {
		var closed []string
		for _, reference := range after.References() {
			if reference.Kind != model.KindImage && reference.Kind != model.KindNetwork {
				continue
			}
			among := core.Objects[core.Object]{Kind: reference.Kind}
			meant := kind.CalledForeseen(s.Planning, among, reference.To.Name)
			if object, status := kind.Foreseen(s.Planning, among, reference.To.ID); status == core.Seen {
				meant = []core.Object{object}
			}
			isOpen := func(object core.Object) bool { return users.mayUse(s.Planning, reference.Kind, object) }
			if len(meant) > 0 && !slices.ContainsFunc(meant, isOpen) {
				closed = append(closed, reference.Kind.Noun()+" "+meant[0].Identity().Name)
			}
		}
		if closed != nil {
			s.Warn(s.Origin, msgUsersCannotUse.With(users.name, core.ListOf(core.Distinct(closed))))
		}
	}
}

// mayUse goes by the object's permissions, and by the ACL rules that there are now.
func (a audience) mayUse(p *kind.Planning, of core.Kind, object core.Object) bool {
	owned := object.(interface{ Owned() model.Ownership }).Owned()
	scopes := []model.Scope{
		model.Everything, {Sign: model.SignOne, ID: object.Identity().ID}, {Sign: model.SignGroup, ID: owned.Group.ID},
	}
	for _, field := range object.FieldsIn(model.SectionClusters) {
		scopes = append(scopes, model.Scope{Sign: model.SignCluster, ID: field.Of[0].ID})
	}
	grants := func(rule *model.ACL) bool {
		return rule.Grant.Gives(a.user, a.groups, "USE", of) && slices.Contains(scopes, rule.Grant.Which)
	}
	return owned.LetsUse(a.user, a.groups) || slices.ContainsFunc(model.ACLs.All(p.Cloud), grants)
}

var (
	msgRoleInUse = core.DefineFinding(core.CodeInUse, "template.role-in-use",
		"the role %s is removed, and these templates give it to their VMs: %s.",
		"Give them another role in this plan, or keep this one.")
	msgUsersCannotUse = core.DefineFinding(core.CodeSideEffect, "template.users-cannot-use",
		"%s can use the template, and may be unable to make a VM from it. No permission or readable ACL rule "+
			"lets them use %s.", "Share those too.")
)
