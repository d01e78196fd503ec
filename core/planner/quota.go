package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
)

// plannedQuotas are an owner's limits, or the defaults, once a step of the plan has run.
type plannedQuotas struct {
	limits map[limitKey]core.Limit
	// clusterSets are the cluster entries that the plan writes.
	clusterSets [][]core.Ref
	last        core.StepID
}

// limitKey is a quota field in a form that can key a map.
type limitKey struct {
	family core.Family
	of     string
	key    core.Key
}

func keyOf(f core.Field) limitKey {
	var ids []string
	for _, ref := range f.Of {
		if ref.CreatedBy != 0 {
			ids = append(ids, "new "+ref.Name)
		} else {
			ids = append(ids, ref.ID.String())
		}
	}
	return limitKey{f.Section, strings.Join(ids, ","), f.Key}
}

// quotaJob plans one owner's quotas, or one kind of defaults.
type quotaJob struct {
	*subject
	stored  *core.Quotas
	outcome plannedQuotas
}

func (p *planner) planQuotas(intents []core.QuotaIntent) {
	type owner struct {
		label
		zone core.ID
	}
	zoned := p.byZone(intents)
	// The defaults go first, because owners' limits are read through them.
	for _, defaults := range []bool{true, false} {
		for who, blocks := range grouped(zoned, func(q zonedQuotas) (owner, bool) {
			return owner{label{q.Kind, q.Owner}, q.zone.ID}, q.Kind.IsDefaultQuotas() == defaults
		}) {
			s := p.about(who.kind, unresolved(who.name), blocks[0].Origin)
			for _, block := range blocks {
				s.ref.Zone, s.ref.ZoneName = who.zone, cmp.Or(s.ref.ZoneName, block.zone.Name)
			}
			if s.isLeftOut() {
				continue
			}
			j := &quotaJob{subject: s, outcome: plannedQuotas{limits: map[limitKey]core.Limit{}}}
			if s.planner = s.inZone(who.zone); s.planner != nil && j.find() {
				j.plan(blocks)
			}
		}
	}
}

func (j *quotaJob) find() (found bool) {
	kind := j.ref.Kind
	if kind.IsDefaultQuotas() {
		j.stored = j.cloud.Defaults[kind]
		return j.has(kind, core.NoID)
	}
	hasDefaults := j.has(core.DefaultsOf[kind], core.NoID)
	account := label{core.AccountKinds[kind], j.ref.Name}
	if toDelete := j.toDelete[account]; toDelete != nil {
		toDelete.conflictWithDeletion(j.origin)
		return false
	}
	if made, isNew := j.made[account]; isNew {
		j.ref.CreatedBy, j.stored = made.CreatedBy, &core.Quotas{Named: standIn(made)}
		return hasDefaults
	}
	if j.stored, found = existing(j.subject, j.cloud.Owners(kind), kind, j.ref.Name, j.origin); found {
		j.ref.ID = j.stored.ID
	}
	return found && hasDefaults
}

// entryWish is all that the blocks say of one entry.
type entryWish struct {
	field  core.Field
	origin core.Origin
	limits map[core.Key]core.Wish[core.Limit]
}

func (j *quotaJob) plan(blocks []zonedQuotas) {
	var wishes []entryWish
	for _, block := range blocks {
		for _, entry := range block.Entries {
			if field, ok := j.resolveEntry(entry); ok {
				wishes = append(wishes, entryWish{field, entry.Origin, entry.Limits})
			}
		}
	}
	origins := map[limitKey]core.Origin{}
	for entry, same := range grouped(wishes, func(w entryWish) (limitKey, bool) { return keyOf(w.field), true }) {
		origins[entry] = same[0].origin
		j.planEntry(same)
	}
	if len(j.steps) == 0 {
		return
	}
	if j.ref.ID == core.AdminID {
		j.block(j.origin, problemf(core.CodeQuotaExempt, "the server keeps no quotas for the oneadmin %s.", noun(j.ref.Kind)).fix("Remove this block."))
	}
	j.checkQuotaRights()
	j.checkOverlaps(origins)
	j.outcome.last = j.commit("", []core.StepID{j.ref.CreatedBy})
	j.quotas[core.Read{Kind: j.ref.Kind, ID: j.stored.ID}] = j.outcome
}

func (j *quotaJob) resolveEntry(entry core.QuotaEntryIntent) (field core.Field, ok bool) {
	field.Section = entry.Family
	if entry.Family == core.FamilyVM && len(entry.Of) > 0 && !j.allowsClusterEntries(entry.Origin) {
		return field, false
	}
	var leftover []core.ID
	for _, stored := range j.stored.Entries {
		if stored.Family == entry.Family {
			leftover = append(leftover, stored.Of...)
		}
	}
	ok = true
	for _, nameOrID := range entry.Of {
		ref, found := j.mentioned(core.LimitedBy[entry.Family], nameOrID, leftover)
		field.Of, ok = append(field.Of, ref), ok && found
	}
	slices.SortFunc(field.Of, func(a, b core.Ref) int { return cmp.Or(cmp.Compare(a.CreatedBy, b.CreatedBy), cmp.Compare(a.ID, b.ID)) })
	field.Of = slices.Compact(field.Of)
	return field, ok
}

func (j *quotaJob) planEntry(same []entryWish) {
	field, limits := same[0].field, map[core.Key]core.Wish[core.Limit]{}
	for _, entry := range same {
		for key, wish := range sorted(entry.limits) {
			merged := limits[key]
			field.Key = key
			mergeWish(j.subject, field.String(), &merged, wish)
			limits[key] = merged
		}
	}
	stored, _ := j.stored.Entry(field.Section, field.IDs())
	known := slices.Concat(core.StockLimits[field.Section], slices.Sorted(maps.Keys(stored.Limits)))
	if field.Section == core.FamilyVM {
		known = append(known, j.site.ExtraLimits...)
	}
	var edits []core.Edit
	for key, wish := range sorted(limits) {
		field.Key = key
		if !slices.Contains(known, key) {
			names := slices.Compact(slices.Sorted(slices.Values(known)))
			j.block(wish.Origin, problemf(core.CodeUnknownLimit, "this server has no %s limit %q.", field.Section, key).
				fix("%s", core.DidYouMean(key, names, "It has "+core.List(names, "and")+".")))
		} else if edit, differs := j.limitEdit(field, wish); differs {
			edits = append(edits, edit)
		}
	}
	j.store(core.OpSetQuota, edits...)
	if len(edits) > 0 && field.Section == core.FamilyVM && len(field.Of) > 0 {
		j.outcome.clusterSets = append(j.outcome.clusterSets, field.Of)
	}
}

func (j *quotaJob) limitEdit(field core.Field, wish core.Wish[core.Limit]) (core.Edit, bool) {
	before, after, unset := j.stored.Limit(field), wish.Value.Stored(), j.stored.Unset(field)
	if after == core.NoLimit {
		after = unset
	}
	if after == core.DefaultLimit && unset != core.DefaultLimit {
		j.block(wish.Origin, problemf(core.CodeInvalidValue, "%s has no default to fall back on.", field).fix(`Give a number or "unlimited".`))
		return core.Edit{}, false
	}
	if before == after {
		return core.Edit{}, false
	}
	if field.Unit() == core.UnitMB {
		j.warnIfTiny(field, float64(after), wish.Origin)
	}
	j.outcome.limits[keyOf(field)] = after
	edit := core.Edit{Field: field, Before: before.Value(), After: after.Value()}
	if j.stored.AreDefaults {
		j.warnOfOwnersAbove(field, after, wish.Origin)
		return edit, true
	}
	defaults := core.DefaultsOf[j.ref.Kind]
	switch core.DefaultLimit {
	case before:
		edit.Default = j.cloud.Defaults[defaults].Value(field)
	case after:
		after, _ = j.plannedLimit(defaults, j.cloud.Defaults[defaults], field)
		edit.Default = after.Value()
	}
	used := j.usage(j.ref.Kind, j.stored, field)
	edit.Remark = amount(field.Key, used) + " in use"
	if after >= 0 && used > float64(after) {
		j.warn(wish.Origin, problemf(core.CodeQuotaBelowUsage, "%s is exceeded: %s.", field, belowUsage(field)))
	}
	return edit, true
}

// plannedLimit gives a limit as the plan leaves it, and the step after which it is so.
func (p *planner) plannedLimit(kind core.Kind, stored *core.Quotas, field core.Field) (core.Limit, core.StepID) {
	planned := p.quotas[core.Read{Kind: kind, ID: stored.ID}]
	if limit, changed := planned.limits[keyOf(field)]; changed {
		return limit, planned.last
	}
	return stored.Limit(field), 0
}

func amount(key core.Key, n float64) string {
	return core.LimitUnit(key).Show(core.Plain(core.Number(rounded(n))))
}

func belowUsage(field core.Field) string {
	if strings.HasPrefix(string(field.Key), "running_") {
		return "nothing is stopped, but no more VMs can start"
	}
	return "nothing is taken away, but no more can be added"
}

func (j *quotaJob) warnOfOwnersAbove(field core.Field, limit core.Limit, origin core.Origin) {
	kind := core.KindUserQuotas
	if j.ref.Kind == core.KindDefaultGroupQuotas {
		kind = core.KindGroupQuotas
	}
	if limit < 0 || !j.has(kind, core.NoID) {
		return
	}
	var names []string
	for _, owner := range j.cloud.Owners(kind).All() {
		if used := owner.Used(field); owner.Limit(field) == core.DefaultLimit && used > float64(limit) {
			names = append(names, owner.Name+" ("+amount(field.Key, used)+")")
		}
	}
	if len(names) > 0 {
		j.warn(origin, problemf(core.CodeQuotaBelowUsage, "%s is below what is in use by %s: %s.", field, core.Some(names), belowUsage(field)))
	}
}
