package template

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// warnOfLostNames tells of the templates that stop working because the plan renames, or hands over, something that
// they know only by its name. Those that oneplan writes have ids.
func warnOfLostNames(p *kind.Planning) {
	for _, change := range p.ChangesOf(model.KindImage, model.KindNetwork, model.KindVMGroup) {
		if !kind.GivesUpName(change) || !p.HasAll(model.KindTemplate) || isReplaced(p, change) {
			continue
		}
		var names []string
		for _, template := range model.Templates.All(p.Cloud) {
			after, _ := template.Edited(p.Planned(p.Site.RefTo(model.KindTemplate, template.Named)).Edits)
			if knowsByName(p.Cloud, after, change.Object) {
				names = append(names, template.Name)
			}
		}
		if names != nil {
			s := p.About(change.Object.Kind, change.Object.StandIn(), core.Origin{})
			s.Warn(core.Origin{}, msgKnownByName.With(core.ListOf(names)))
		}
	}
}

// isReplaced reports whether the plan gives an object's old name to another of the same owner.
func isReplaced(p *kind.Planning, change plan.Change) bool {
	among := core.Objects[core.Object]{Kind: change.Object.Kind}
	old, status := among.Get(p.Cloud, change.Object.ID)
	return status == core.Seen && slices.ContainsFunc(kind.CalledForeseen(p, among, change.Object.Name),
		func(other core.Object) bool { return core.OwnerOf(other) == core.OwnerOf(old) })
}

func knowsByName(cloud *core.Snapshot, template *model.Template, object core.Ref) bool {
	named, status := core.Objects[core.Object]{Kind: object.Kind}.Get(cloud, object.ID)
	// The lists know whose object a name without an owner means. Other places, such as $FILE, are not among them.
	isElsewhere := func(r core.Reference) bool {
		return status == core.Seen && r.IsInText && r.To.ID == core.NoID && r.Means(object.Kind, named)
	}
	return slices.ContainsFunc(template.References(), isElsewhere) || slices.ContainsFunc(lists, func(l list) bool {
		return l.of == object.Kind && slices.ContainsFunc(template.List(l.records), func(record value.Record) bool {
			return record[l.idKey] == "" && l.sourceIn(cloud, template, record).ID == object.ID
		})
	})
}

var msgKnownByName = core.DefineFinding(core.CodeSideEffect, "template.known-by-name",
	"these templates know it by its name and its owner, and will make no VM afterwards: %s.",
	"Give them the device or the file anew, in a plan that follows this one.")
