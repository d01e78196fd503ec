package one

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

// quotaCalls are the methods for one kind of quotas.
type quotaCalls struct {
	info, update string
	// Only owners have a pool. element is their name in it.
	pool, element string
}

var quotaKinds = map[core.Kind]quotaCalls{
	core.KindUserQuotas:         {"one.user.info", "one.user.quota", "one.userpool.info", "USER"},
	core.KindGroupQuotas:        {"one.group.info", "one.group.quota", "one.grouppool.info", "GROUP"},
	core.KindDefaultUserQuotas:  {info: "one.userquota.info", update: "one.userquota.update"},
	core.KindDefaultGroupQuotas: {info: "one.groupquota.info", update: "one.groupquota.update"},
}

// ownerArgs gives the parameter that names an owner; the defaults have none.
func ownerArgs(kind core.Kind, id core.ID) []any {
	if kind.IsDefaultQuotas() {
		return nil
	}
	return []any{int(id)}
}

func (c *Client) readQuotas(ctx context.Context, kind core.Kind, id core.ID) (*core.Quotas, error) {
	return object(ctx, c, func(n *node) *core.Quotas {
		return &core.Quotas{Named: n.named(), AreDefaults: kind.IsDefaultQuotas(), Admins: n.ids("ADMINS"), Entries: decodeEntries(n)}
	}, quotaKinds[kind].info, ownerArgs(kind, id)...)
}

// listQuotas joins each owner with its quotas, which stand beside it in a pool and can be missing.
func (c *Client) listQuotas(ctx context.Context, kind core.Kind) ([]*core.Quotas, error) {
	var owners []*core.Quotas
	entries := map[core.ID][]core.QuotaEntry{}
	err := c.each(ctx, func(n *node) {
		if n.is(quotaKinds[kind].element) {
			owners = append(owners, &core.Quotas{Named: n.named(), Admins: n.ids("ADMINS")})
		} else if n.is("QUOTAS") {
			entries[n.id("ID")] = decodeEntries(n)
		}
	}, quotaKinds[kind].pool)
	for _, owner := range owners {
		owner.Entries = entries[owner.ID]
	}
	return owners, err
}

func decodeEntries(owner *node) []core.QuotaEntry {
	var entries []core.QuotaEntry
	for _, family := range core.Families {
		for n := range owner.at(family.ServerName() + "_QUOTA").children(family.ServerName()) {
			if entry, ok := decodeEntry(family, n); ok {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func decodeEntry(family core.Family, n *node) (core.QuotaEntry, bool) {
	entry := core.QuotaEntry{Family: family, Limits: map[core.Key]core.Limit{}, Used: map[core.Key]float64{}}
	for child := range n.children("") {
		name, isUsage := strings.CutSuffix(string(child.name), "_USED")
		key := core.Key(strings.ToLower(name))
		if name == "RVMS" {
			key = core.KeyRunningVMs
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
			entry.Limits[key] = core.Limit(child.number())
		}
	}
	slices.Sort(entry.Of)
	return entry, true
}

// setQuota writes one entry. The server resets each limit that is left out, so it sends them all,
// those that oneplan does not know included, from a fresh read.
func (c *Client) setQuota(ctx context.Context, site *core.Site, target core.Ref, step core.Step) error {
	field := step.Sets[0].Field
	current, err := c.readQuotas(ctx, target.Kind, target.ID)
	if err != nil {
		return err
	}
	entry, _ := current.Entry(field.Section, field.IDs())
	sent := core.Attrs{}
	for key, limit := range entry.Limits {
		sent[limitName(field.Section, key)] = core.Number(float64(limit))
	}
	for _, edit := range step.Sets {
		text := edit.After.Reveal()
		for _, word := range []core.Limit{core.DefaultLimit, core.Unlimited} {
			if text == word.String() {
				text = core.Number(float64(word))
			}
		}
		sent[limitName(field.Section, edit.Field.Key)] = text
	}
	var ids []string
	for _, id := range field.IDs() {
		ids = append(ids, id.String())
	}
	switch {
	case field.Section != core.FamilyVM:
		sent["ID"] = ids[0]
	case len(ids) > 0 && !site.Version.AtLeast(core.ClusterQuotasSince):
		return errors.New("this server would overwrite the global quota with a cluster's")
	case len(ids) > 0:
		sent["CLUSTER_IDS"] = strings.Join(ids, ",")
	}
	var t template
	t.section(field.Section.ServerName(), sent)
	_, err = c.write(ctx, quotaKinds[target.Kind].update, append(ownerArgs(target.Kind, target.ID), t.String())...)
	return err
}

func limitName(family core.Family, key core.Key) string {
	if family == core.FamilyImage && key == core.KeyRunningVMs {
		return "RVMS"
	}
	return key.ServerName()
}
