package model

import (
	"slices"

	"oneplan/core"
)

// DefaultsOf gives the kind of the defaults for each kind of owner.
var DefaultsOf = map[core.Kind]core.Kind{KindUserQuotas: KindDefaultUserQuotas, KindGroupQuotas: KindDefaultGroupQuotas}

// LimitedBy gives the kind of object that a family's entries are about.
var LimitedBy = map[Family]core.Kind{
	FamilyVM:        KindCluster,
	FamilyDatastore: KindDatastore,
	FamilyNetwork:   KindNetwork,
	FamilyImage:     KindImage,
}

// Usage is what counts against a limit, and the limit that is in force: an amount, or Unlimited.
type Usage struct {
	Used  float64
	Limit Limit
}

// Share gives how much of the limit is used, 1 being all. Without a limit it is 0.
func (u Usage) Share() float64 {
	switch {
	case u.Limit < 0:
		return 0
	case u.Limit == 0:
		return min(u.Used, 1)
	}
	return u.Used / float64(u.Limit)
}

// Defaults gives the default quotas for a kind of owner, or nil if they have not been read.
func Defaults(s *core.Snapshot, kind core.Kind) *Quotas {
	defaults, _ := QuotasOf(DefaultsOf[kind]).Get(s, core.NoID)
	return defaults
}

// UsageOf gives a field's usage, with a default resolved.
func UsageOf(s *core.Snapshot, kind core.Kind, quotas *Quotas, field core.Field) Usage {
	usage := Usage{quotas.Used(field), quotas.Limit(field)}
	if defaults := Defaults(s, kind); usage.Limit == DefaultLimit && defaults != nil {
		usage.Limit = defaults.Limit(field)
	}
	return usage
}

// LimitFields lists the limits on all of an owner's VMs, and then those of each of its other entries.
func LimitFields(s *core.Snapshot, quotas *Quotas) []core.Field {
	fields := EntryFields(s, FamilyVM, nil)
	for _, entry := range quotas.Entries {
		if len(entry.Of) > 0 {
			fields = append(fields, EntryFields(s, entry.Family, entry.Of)...)
		}
	}
	return fields
}

// EntryFields lists the limits that one entry can have on this server.
func EntryFields(s *core.Snapshot, family Family, ids []core.ID) (fields []core.Field) {
	var of []core.Ref
	for _, id := range ids {
		of = append(of, s.RefTo(LimitedBy[family], id))
	}
	keys := StockLimits[family]
	if family == FamilyVM {
		keys = slices.Concat(keys, s.Site.ExtraLimits)
	}
	for _, key := range keys {
		fields = append(fields, core.Field{Section: family, Of: of, Key: key})
	}
	return fields
}
