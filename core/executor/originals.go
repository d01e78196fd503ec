package executor

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// stored gives an object as it is now, or nil if it is new or cannot be read.
func (l *limits) stored(ref core.Ref) core.Object {
	if ref.CreatedBy != 0 || !l.Has(ref.Kind, ref.ID) {
		return nil
	}
	if object, status := (core.Objects[core.Object]{Kind: ref.Kind}).Get(l.Cloud, ref.ID); status == core.Seen {
		return object
	}
	return nil
}

// valuesAfter gives the values that an object has once the plan has run, with their secrets masked.
func (l *limits) valuesAfter(ref core.Ref) (all []plan.Edit) {
	edits := l.Planned(ref).Edits
	if object := l.stored(ref); object != nil {
		item := kind.Listed{Def: kinds.Of(ref.Kind), Ref: ref, Object: object, Cloud: l.Cloud}
		for _, fact := range item.Observe().All() {
			if !kind.EditedTo(edits, fact.Field).Given {
				all = append(all, plan.Edit{Field: fact.Field, After: fact.Value})
			}
		}
	}
	return append(all, edits...)
}

// checkOriginal is for an object that is made from another, with all the texts of that.
func (l *limits) checkOriginal(ref core.Ref, creation plan.Step) {
	for _, held := range l.valuesAfter(ref) {
		if kind.EditedTo(creation.Sets, held.Field).Given {
			continue
		}
		l.checkLookups(held.Field, held.After.Reveal())
		if held.After.IsSecret() || strings.Contains(held.After.Reveal(), value.Masked) {
			l.report(core.Blocker, msgOriginalHasSecret.With(ref, held.Field))
		}
	}
	// Whoever else can change a template could do so after its VM has been approved.
	if ref.Kind != model.KindTemplate {
		return
	}
	now, isStored := l.stored(ref).(*model.Template)
	after, status := kind.Foreseen(l.Planning, model.Templates, ref.StandIn().ID)
	if isStored && l.othersCanChange(now) || status == core.Seen && l.othersCanChange(after) {
		l.report(core.Blocker, msgOpenTemplate.With(ref))
	}
}

// checkTemplate is for a change of a template.
func (l *limits) checkTemplate(change plan.Change) {
	changesAccess := func(step plan.Step) bool { return step.Op == plan.OpHandOver || step.Op == plan.OpSetPermissions }
	now, isStored := l.stored(change.Object).(*model.Template)
	if isStored && slices.ContainsFunc(change.Steps, changesAccess) && l.othersCanChange(now) {
		// It would pass for one that admins have written or approved.
		after, status := kind.Foreseen(l.Planning, model.Templates, now.ID)
		if status == core.Seen && l.isAdmin(after.Owner.ID) {
			l.keepForAdmins(openTemplates)
		}
	}
	l.checkVariables(change)
}

var variable = regexp.MustCompile(`\$\{?(\w+)`)

// checkVariables finds the secret tags that the server puts into a template's scripts and SSH keys.
func (l *limits) checkVariables(change plan.Change) {
	all := l.valuesAfter(change.Object)
	edits := change.Net()
	for _, held := range all {
		if !runKey.MatchString(strings.ToUpper(string(held.Field.Key))) {
			continue
		}
		for _, match := range variable.FindAllStringSubmatch(held.After.Reveal(), -1) {
			tag := core.Field{Section: core.SectionTags, Key: core.Key(strings.ToUpper(match[1]))}
			isNew := kind.EditedTo(edits, tag).Given || kind.EditedTo(edits, held.Field).Given
			if isNew && kind.EditedTo(all, tag).Value.IsSecret() {
				l.report(core.Blocker, msgFilledWithSecret.With(tag, held.Field))
			}
		}
	}
}

func (l *limits) isAdmin(id core.ID) bool {
	user, status := model.Users.Get(l.Cloud, id)
	return status == core.Seen && slices.Contains(user.Groups, core.AdminID)
}

// othersCanChange reports whether somebody who is no admin can change a template.
func (l *limits) othersCanChange(template *model.Template) bool {
	if !l.HasAll(model.KindUser, model.KindACL) {
		return false
	}
	scopes := []model.Scope{
		model.Everything, {Sign: model.SignOne, ID: template.ID}, {Sign: model.SignGroup, ID: template.Group.ID},
	}
	isAboutOthers := func(rule *model.ACL) bool { return !slices.Contains(scopes, rule.Grant.Which) }
	rules := slices.DeleteFunc(model.ACLs.All(l.Cloud), isAboutOthers)
	return slices.ContainsFunc(model.Users.All(l.Cloud), func(user *model.User) bool {
		grants := func(rule *model.ACL) bool {
			return rule.Grant.Gives(user.ID, user.Groups, "MANAGE", model.KindTemplate)
		}
		caller := core.Caller{Named: user.Named, Groups: user.Groups}
		// An owner can give the right to themselves.
		isOwner := template.Owner.ID == user.ID
		return !l.isAdmin(user.ID) && (isOwner || template.LetsManage(caller) || slices.ContainsFunc(rules, grants))
	})
}

var (
	openTemplates = core.DefineText("executor.open-templates",
		"a template that others could edit into one of an admin's")
	msgOpenTemplate = core.DefineFinding(core.CodeAdminOnly, "executor.open-template",
		"somebody who is no admin can change %s, so a reviewer cannot know what the VM will get.",
		"Use a template that only admins can change, or ask an admin to make this change.")
	msgFilledWithSecret = core.DefineFinding(core.CodeOperatorSecret, "executor.filled-with-secret",
		"the server would put the secret %s into %s, so a reviewer cannot see what will run.",
		"Put the secret into a context variable of its own.")
)
