// Package quota holds the tables and the rules of the quotas of users and groups, and of the defaults for each.
package quota

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const sectionZones core.Section = "zones"

// The tables. Owners' limits are read through the defaults, so those are planned first.
var (
	UserDefaults  = table(model.KindDefaultUserQuotas, "The limits of every user who has none of their own.")
	GroupDefaults = table(model.KindDefaultGroupQuotas, "The limits of every group that has none of its own.")
	Users         = table(model.KindUserQuotas, "The limits of one user. The block has the user's name.")
	Groups        = table(model.KindGroupQuotas, "The limits of one group. The block has the group's name.")
)

func table(name core.Kind, doc string) *kind.Def {
	fields := []kind.Field{{
		Name:       string(sectionZones),
		Identifies: true,
		Type:       kind.References{Kind: model.KindZone, Without: "mean the zone that you are connected to"},
		Doc:        "The zones in which the block holds.",
	}}
	for _, family := range model.Families {
		fields = append(fields, familyField(family))
	}
	complete := kind.Complete
	complete.Doc = "Some of `vm`, `datastore`, `network` and `image`. " +
		"Their limits that the block does not list are unset."
	fields = append(fields, complete)
	return &kind.Def{
		Kind:      name,
		Doc:       doc,
		Fields:    fields,
		BelongsTo: model.AccountKinds[name],
		Zoned:     true,
		List:      list,
		Watch:     kind.Watch{IsImplied: isUnsaid, Problems: problems},
		Rules:     kind.Rules{Plan: planQuotas, Undo: undoQuotas, Exports: exportedLimits},
	}
}

func familyField(family model.Family) kind.Field {
	part := kind.Part{Of: model.LimitedBy[family], By: kind.ByIDOrName, MayBeComplete: true}
	doc := "The limits on one " + part.Of.Noun() + "."
	for _, key := range model.StockLimits[family] {
		part.Fields = append(part.Fields, kind.Field{Name: string(key), Type: Limit(key)})
	}
	if family == model.FamilyVM {
		// Only the server knows which further limits it has.
		part.Other = Limit
		part.By = kind.ByList
		part.List = "clusters"
		part.Without = "limit all VMs"
		doc = "The limits on all VMs or, from 7.0, on those in some clusters. It takes any further limit that the " +
			"server has."
	}
	return kind.Field{Name: string(family), Type: part, Write: kind.Ops(model.OpSetQuota), Doc: doc}
}

func undoQuotas(u *kind.Undo) []plan.Block {
	block := u.BlockFor(u.Revertible())
	if u.Ref.ZoneName != "" {
		block.Set(core.Field{Section: sectionZones, Of: []core.Ref{{Kind: model.KindZone, ID: u.Ref.Zone}}},
			value.Member)
	}
	return []plan.Block{block}
}

// exportedLimits has the stock limits on all of an owner's VMs, and the others that are set.
// Entries without any come and go with usage.
func exportedLimits(l kind.Listed) []core.Field {
	quotas := l.Object.(*model.Quotas)
	return slices.DeleteFunc(model.LimitFields(l.Cloud, quotas), func(f core.Field) bool {
		isStock := f.Section == model.FamilyVM && len(f.Of) == 0 &&
			slices.Contains(model.StockLimits[model.FamilyVM], f.Key)
		return !isStock && quotas.Limit(f) == quotas.Unset(f)
	})
}
