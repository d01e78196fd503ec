package quota

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// job plans one owner's quotas, or one kind of defaults, in one zone.
type job struct {
	*kind.Subject
	owner capacity.Owner
}

func planQuotas(p *kind.Planning, blocks []plan.Block) {
	for who, own := range core.Grouped(byZone(p, blocks), func(b zonedBlock) (core.Named, bool) {
		return core.Named{ID: b.zone.ID, Name: b.Name}, true
	}) {
		s := p.About(own[0].Kind, core.Unresolved(who.Name), own[0].Origin)
		s.Ref.Zone = who.ID
		for _, block := range own {
			s.Ref.ZoneName = cmp.Or(s.Ref.ZoneName, block.zone.Name)
		}
		if s.IsLeftOut() {
			continue
		}
		s.Planning = s.InZone(who.ID)
		if s.Planning == nil {
			continue
		}
		if quotas := findQuotas(s, p); quotas != nil {
			job{s, capacity.Owner{Kind: s.Ref.Kind, Quotas: quotas}}.plan(own)
			p.Needs.Named[s.Ref] = ""
		}
	}
}

// findQuotas gives nil while they are unread, or once it has reported why there are none.
// home is the planning in which users and groups are created and deleted.
func findQuotas(s *kind.Subject, home *kind.Planning) *model.Quotas {
	if s.Ref.Kind.IsSingle() {
		quotas, _ := model.QuotasOf(s.Ref.Kind).Get(s.Cloud, core.NoID)
		s.HasAll(s.Ref.Kind)
		return quotas
	}
	hasDefaults := s.HasAll(model.DefaultsOf[s.Ref.Kind])
	if deleted := s.ToDelete(home.Site.RefTo(s.Def.BelongsTo, core.Unresolved(s.Ref.Name))); deleted != nil {
		deleted.ConflictWithDeletion(s.Origin)
		return nil
	}
	var quotas *model.Quotas
	if made, isNew := s.Made(s.Def.BelongsTo, s.Ref.Name); isNew {
		s.Ref.CreatedBy = made.CreatedBy
		quotas = &model.Quotas{Named: made.StandIn()}
	} else if found, ok := s.Existing(s.Ref.Kind, s.Ref.Name, s.Origin); ok {
		quotas = found.(*model.Quotas)
		s.Ref.ID = quotas.ID
	}
	if !hasDefaults {
		return nil
	}
	return quotas
}

func (j job) plan(blocks []zonedBlock) {
	origins := map[core.Address]core.Origin{}
	for entry, wishes := range core.Grouped(j.resolvedWishes(blocks), func(w kind.Wish) (core.Address, bool) {
		return entryOf(w.Field).Address(), true
	}) {
		origins[entry] = wishes[0].Origin
		j.planEntry(wishes)
	}
	if len(j.Steps) == 0 {
		return
	}
	if j.Ref.ID == core.AdminID {
		j.Block(j.Origin, msgAdminExempt.With(j.Ref.Kind.Noun()))
	}
	j.checkRights()
	j.checkOverlaps(origins)
	j.After = append(j.After, j.Ref.CreatedBy)
	j.Commit()
}

// entryOf gives the field of a limit's entry as a whole.
func entryOf(limit core.Field) core.Field { return core.Field{Section: limit.Section, Of: limit.Of} }

// resolvedWishes gives one wish for each limit, with what its entry is about looked up.
func (j job) resolvedWishes(blocks []zonedBlock) []kind.Wish {
	var wishes []kind.Wish
	// Each entry is looked up once, so that what is wrong with it is told once.
	entries := map[core.Address]*core.Field{}
	for _, block := range blocks {
		for _, setting := range block.Settings {
			if setting.Field.Section == sectionZones || setting.Field.Section == "" {
				continue
			}
			wish := kind.Wish{Setting: setting, Origin: block.OriginOf(setting)}
			address := entryOf(wish.Field).Address()
			if _, isKnown := entries[address]; !isKnown {
				entries[address] = j.resolveEntry(wish)
			}
			if entry := entries[address]; entry != nil {
				wish.Field.Of = entry.Of
				wishes = append(wishes, wish)
			}
		}
	}
	return j.MergeMembers(append(wishes, j.unlisted(blocks, wishes)...))
}

// unlisted asks that the limits be unset which the blocks do not give, in the families that they give as complete.
func (j job) unlisted(blocks []zonedBlock, given []kind.Wish) (wishes []kind.Wish) {
	for _, block := range blocks {
		complete := block.Get(core.Key(kind.Complete.Name))
		for family := range strings.FieldsSeq(strings.ReplaceAll(complete.Value.Reveal(), ",", " ")) {
			if !slices.Contains(model.Families, model.Family(family)) {
				j.Block(complete.Origin, msgNoSuchFamily.With(family))
				continue
			}
			for _, field := range model.LimitFields(j.Cloud, j.owner.Quotas) {
				isGiven := func(wish kind.Wish) bool { return wish.Field.Address() == field.Address() }
				unset := j.owner.Unset(field)
				if field.Section == core.Section(family) && j.owner.Limit(field) != unset &&
					!slices.ContainsFunc(given, isGiven) {
					j.HasAll(model.LimitedBy[field.Section])
					setting := plan.Setting{Field: field, Value: unset.Value()}
					wishes = append(wishes, kind.Wish{Setting: setting, Origin: complete.Origin})
				}
			}
		}
	}
	return wishes
}

var msgNoSuchFamily = core.DefineFinding(core.CodeInvalidValue, "quota.no-such-family",
	"complete names %q, which is no family of limits.", "It can name vm, datastore, network and image.")

func (j job) resolveEntry(wish kind.Wish) *core.Field {
	entry := &core.Field{Section: wish.Field.Section}
	if entry.Section == model.FamilyVM && len(wish.Field.Of) > 0 && !j.allowsClusterEntries(wish.Origin) {
		return nil
	}
	var leftover []core.ID
	for _, stored := range j.owner.Entries {
		if stored.Family == entry.Section {
			leftover = append(leftover, stored.Of...)
		}
	}
	isWhole := true
	for _, named := range wish.Of() {
		ref, found := j.Resolve(model.LimitedBy[entry.Section], named, leftover...)
		entry.Of = append(entry.Of, ref)
		isWhole = isWhole && found
	}
	if !isWhole {
		return nil
	}
	slices.SortFunc(entry.Of, func(a, b core.Ref) int {
		return cmp.Or(cmp.Compare(a.CreatedBy, b.CreatedBy), cmp.Compare(a.ID, b.ID))
	})
	entry.Of = slices.Compact(entry.Of)
	return entry
}

func (j job) planEntry(wishes []kind.Wish) {
	entry := wishes[0].Field
	stored, _ := j.owner.Entry(entry.Section, entry.IDs())
	known := slices.Concat(model.StockLimits[entry.Section], slices.Collect(maps.Keys(stored.Limits)))
	if entry.Section == model.FamilyVM {
		known = append(known, j.Site.ExtraLimits...)
	}
	slices.SortFunc(wishes, func(a, b kind.Wish) int { return cmp.Compare(a.Field.Key, b.Field.Key) })
	var edits []plan.Edit
	for _, wish := range wishes {
		if key := wish.Field.Key; !slices.Contains(known, key) {
			j.Block(wish.Origin, msgUnknownLimit.With(entry.Section, key).
				Fix(core.OneOfThese(key, core.Distinct(known))))
		} else if edit, differs := j.limitEdit(wish); differs {
			edits = append(edits, edit)
		}
	}
	j.Store(model.OpSetQuota, edits...)
}

func (j job) limitEdit(wish kind.Wish) (plan.Edit, bool) {
	field := wish.Field
	before := j.owner.Limit(field)
	after := model.LimitOf(wish.Value).Stored()
	if wish.Value.IsAbsent() {
		after = j.owner.Unset(field)
	}
	if after == model.DefaultLimit && j.owner.Unset(field) != model.DefaultLimit {
		j.Block(wish.Origin, msgNoDefault.With(field))
		return plan.Edit{}, false
	}
	if before == after {
		return plan.Edit{}, false
	}
	if wish.IsUnedited {
		shown := j.Def.Show(field, before.Value())
		j.Report(core.Note, wish.Origin, msgStaysAsChanged.With(field, shown, wish.Origin.Line))
		return plan.Edit{}, false
	}
	if model.LimitUnit(field.Key) == value.UnitMB {
		j.WarnIfTiny(field, float64(after), wish.Origin)
	}
	edit := plan.Edit{Field: field, Before: before.Value(), After: after.Value()}
	if j.owner.AreDefaults {
		j.warnOfOwnersAbove(field, after, wish.Origin)
		return edit, true
	}
	limits := capacity.LimitsOf(j.Planning)
	switch model.DefaultLimit {
	case before:
		edit.Default = limits.DefaultsFor(j.owner).Value(field)
	case after:
		after, _ = limits.Limit(limits.DefaultsFor(j.owner), field)
		edit.Default = after.Value()
	}
	used := limits.Used(j.owner, field)
	edit.Remark = msgInUse.With(capacity.Amount(field.Key, used))
	if after >= 0 && used > float64(after) {
		j.Warn(wish.Origin, msgExceeded.With(field, belowUsage(field)))
	}
	return edit, true
}

func belowUsage(field core.Field) core.Message {
	if strings.HasPrefix(string(field.Key), capacity.RunningPrefix) {
		return msgNoMoreStarts.With()
	}
	return msgNoMoreAdded.With()
}

func (j job) warnOfOwnersAbove(field core.Field, limit model.Limit, origin core.Origin) {
	owners := model.KindUserQuotas
	if j.Ref.Kind == model.KindDefaultGroupQuotas {
		owners = model.KindGroupQuotas
	}
	if limit < 0 || !j.HasAll(owners) {
		return
	}
	var names []string
	for _, owner := range model.QuotasOf(owners).All(j.Cloud) {
		if used := owner.Used(field); owner.Limit(field) == model.DefaultLimit && used > float64(limit) {
			names = append(names, owner.Name+" ("+capacity.Amount(field.Key, used)+")")
		}
	}
	if len(names) > 0 {
		j.Warn(origin, msgBelowUsage.With(field, core.ListOf(names), belowUsage(field)))
	}
}

func (j job) checkRights() {
	caller := j.Site.Caller
	isUsers := j.Ref.Kind == model.KindUserQuotas
	administers := func(group core.ID) bool { return account.Administers(j.Planning, group) }
	switch {
	case j.owner.AreDefaults && caller.PrimaryGroup.ID != core.AdminID:
		j.Block(j.Origin, msgDefaultsForbidden.With(caller.Name))
	case caller.IsAdmin():
	case isUsers && slices.ContainsFunc(caller.Groups, administers):
		// A group's admins see just the users that they may set quotas for.
	case isUsers && j.Ref.ID != caller.ID:
		j.WarnUnlessAdmin()
	default:
		j.Block(j.Origin, msgForbidden.With(caller.Name))
	}
}

var (
	msgAdminExempt = core.DefineFinding(core.CodeQuotaExempt, "quota.admin-exempt",
		"the server keeps no quotas for the oneadmin %s.",
		"Remove this block.")
	msgUnknownLimit = core.DefineFinding(core.CodeUnknownLimit, "quota.unknown-limit",
		"this server has no %s limit %q.",
		"")
	msgNoDefault = core.DefineFinding(core.CodeInvalidValue, "quota.no-default",
		"%s has no default to fall back on.",
		`Give a number or "unlimited".`)
	// Plans that release 0.2 has stored hold this one.
	_ = core.DefineFinding(core.CodeSideEffect, "quota.takes-back",
		"somebody has made %s %s since the table was downloaded. "+
			"Its cell in row %s was not edited, and takes that back.",
		"To keep %s, empty that cell.")
	msgStaysAsChanged = core.DefineFinding(core.CodeChangedSince, "quota.stays-as-changed",
		"somebody has made %s %s since the table was downloaded. Its cell in row %s was not edited, so that stays.", "")
	msgInUse    = core.DefineMessage("quota.in-use", "%s in use")
	msgExceeded = core.DefineFinding(core.CodeQuotaBelowUsage, "quota.exceeded",
		"%s is exceeded: %s.",
		"")
	msgNoMoreStarts = core.DefineMessage("quota.no-more-starts",
		"nothing is stopped, but no more VMs can start")
	msgNoMoreAdded = core.DefineMessage("quota.no-more-added",
		"nothing is taken away, but no more can be added")
	msgBelowUsage = core.DefineFinding(core.CodeQuotaBelowUsage, "quota.below-usage",
		"%s is below what is in use by %s: %s.",
		"")
	msgDefaultsForbidden = core.DefineFinding(core.CodeNotPermitted, "quota.defaults-forbidden",
		"%s may not change default quotas.",
		"Run this as a user whose primary group is oneadmin.")
	msgForbidden = core.DefineFinding(core.CodeNotPermitted, "quota.forbidden",
		"%s may not change these quotas.",
		"Run this as a member of the oneadmin group.")
)
