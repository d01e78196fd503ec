package one

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// quotaCalls are the methods for one kind of quotas.
type quotaCalls struct {
	info, update string
	// Only owners have a pool. element is their name in it.
	pool, element string
}

var quotaKinds = map[core.Kind]quotaCalls{
	model.KindUserQuotas:         {"one.user.info", "one.user.quota", "one.userpool.info", "USER"},
	model.KindGroupQuotas:        {"one.group.info", "one.group.quota", "one.grouppool.info", "GROUP"},
	model.KindDefaultUserQuotas:  {info: "one.userquota.info", update: "one.userquota.update"},
	model.KindDefaultGroupQuotas: {info: "one.groupquota.info", update: "one.groupquota.update"},
}

func init() {
	for kind := range quotaKinds {
		kinds[kind] = calls{
			read: func(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
				return z.readQuotas(ctx, kind, id)
			},
			list: func(ctx context.Context, z zone) ([]core.Identified, error) {
				return identified(z.listQuotas(ctx, kind))
			},
			write: func(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
				return target.ID, z.setQuota(ctx, z.site, target, step)
			},
		}
	}
}

// ownerArgs gives the parameter that names an owner; the defaults have none.
func ownerArgs(kind core.Kind, id core.ID) []any {
	if kind.IsSingle() {
		return nil
	}
	return []any{int(id)}
}

func (c *Client) readQuotas(ctx context.Context, kind core.Kind, id core.ID) (*model.Quotas, error) {
	return object(ctx, c, func(n *node) *model.Quotas {
		return &model.Quotas{
			Named:       n.named(),
			AreDefaults: kind.IsSingle(),
			Admins:      n.ids("ADMINS"),
			Entries:     decodeEntries(n),
		}
	}, quotaKinds[kind].info, ownerArgs(kind, id)...)
}

// listQuotas joins each owner with its quotas, which stand beside it in a pool and can be missing.
func (c *Client) listQuotas(ctx context.Context, kind core.Kind) ([]*model.Quotas, error) {
	if kind.IsSingle() {
		defaults, err := c.readQuotas(ctx, kind, core.NoID)
		return []*model.Quotas{defaults}, err
	}
	var owners []*model.Quotas
	entries := map[core.ID][]model.QuotaEntry{}
	err := c.each(ctx, func(n *node) {
		if n.is(quotaKinds[kind].element) {
			owners = append(owners, &model.Quotas{Named: n.named(), Admins: n.ids("ADMINS")})
		} else if n.is("QUOTAS") {
			entries[n.id("ID")] = decodeEntries(n)
		}
	}, quotaKinds[kind].pool)
	for _, owner := range owners {
		owner.Entries = entries[owner.ID]
	}
	return owners, err
}

func decodeEntries(owner *node) []model.QuotaEntry {
	var entries []model.QuotaEntry
	for _, family := range model.Families {
		for n := range owner.at(family.ServerName() + "_QUOTA").children(family.ServerName()) {
			if entry, ok := decodeEntry(family, n); ok {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func decodeEntry(family model.Family, n *node) (model.QuotaEntry, bool) {
	entry := model.QuotaEntry{Family: family, Limits: map[core.Key]model.Limit{}, Used: map[core.Key]float64{}}
	for child := range n.children("") {
		name, isUsage := strings.CutSuffix(string(child.name), "_USED")
		key := core.Key(strings.ToLower(name))
		if name == "RVMS" {
			key = model.KeyRunningVMs
		}
		switch {
		case name == "ID" || name == "CLUSTER_IDS":
			for item := range strings.FieldsFuncSeq(child.text(), func(r rune) bool { return r == ',' }) {
				// The server matches ids as strings: an entry for "01" limits nothing.
				id, err := strconv.Atoi(item)
				if err != nil || strconv.Itoa(id) != item {
					return entry, false
				}
				entry.Of = append(entry.Of, core.ID(id))
			}
		case isUsage:
			entry.Used[key] = child.number()
		default:
			entry.Limits[key] = model.Limit(child.number())
		}
	}
	slices.Sort(entry.Of)
	return entry, true
}

// setQuota writes one entry. The server resets each limit that is left out, so it sends them all,
// those that oneplan does not know included, from a fresh read.
func (c *Client) setQuota(ctx context.Context, site *core.Site, target core.Ref, step plan.Step) error {
	field := step.Sets[0].Field
	current, err := c.readQuotas(ctx, target.Kind, target.ID)
	if err != nil {
		return err
	}
	entry, _ := current.Entry(field.Section, field.IDs())
	sent := value.Attrs{}
	for key, limit := range entry.Limits {
		sent[limitName(field.Section, key)] = value.Number(float64(limit))
	}
	for _, edit := range step.Sets {
		text := edit.After.Reveal()
		for _, word := range []model.Limit{model.DefaultLimit, model.Unlimited} {
			if text == word.String() {
				text = value.Number(float64(word))
			}
		}
		sent[limitName(field.Section, edit.Field.Key)] = text
	}
	var ids []string
	for _, id := range field.IDs() {
		ids = append(ids, id.String())
	}
	switch {
	case field.Section != model.FamilyVM:
		sent["ID"] = ids[0]
	case len(ids) > 0 && !site.Version.AtLeast(model.ClusterQuotasSince):
		return errors.New("this server would overwrite the global quota with a cluster's")
	case len(ids) > 0:
		sent["CLUSTER_IDS"] = strings.Join(ids, ",")
	}
	var t template
	t.section(field.Section.ServerName(), sent)
	_, err = c.write(ctx, quotaKinds[target.Kind].update, append(ownerArgs(target.Kind, target.ID), t.String())...)
	return err
}

func limitName(family model.Family, key core.Key) string {
	if family == model.FamilyImage && key == model.KeyRunningVMs {
		return "RVMS"
	}
	return key.ServerName()
}
