package core

import "slices"

// DefaultsOf gives the kind of the defaults for each kind of owner.
var DefaultsOf = map[Kind]Kind{KindUserQuotas: KindDefaultUserQuotas, KindGroupQuotas: KindDefaultGroupQuotas}

// LimitedBy gives the kind of object that a family's entries are about.
var LimitedBy = map[Family]Kind{FamilyVM: KindCluster, FamilyDatastore: KindDatastore, FamilyNetwork: KindNetwork, FamilyImage: KindImage}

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

// Usage gives a field's usage, with a default resolved.
func (s *Snapshot) Usage(kind Kind, quotas *Quotas, field Field) Usage {
	usage := Usage{quotas.Used(field), quotas.Limit(field)}
	if defaults := s.Defaults[DefaultsOf[kind]]; usage.Limit == DefaultLimit && defaults != nil {
		usage.Limit = defaults.Limit(field)
	}
	return usage
}

// LimitFields lists the limits on all of an owner's VMs, and then those of each of its other entries.
func (s *Snapshot) LimitFields(quotas *Quotas) []Field {
	fields := s.EntryFields(FamilyVM, nil)
	for _, entry := range quotas.Entries {
		if len(entry.Of) > 0 {
			fields = append(fields, s.EntryFields(entry.Family, entry.Of)...)
		}
	}
	return fields
}

// EntryFields lists the limits that one entry can have on this server.
func (s *Snapshot) EntryFields(family Family, ids []ID) (fields []Field) {
	var of []Ref
	for _, id := range ids {
		of = append(of, s.RefTo(LimitedBy[family], id))
	}
	keys := StockLimits[family]
	if family == FamilyVM {
		keys = slices.Concat(keys, s.Site.ExtraLimits)
	}
	for _, key := range keys {
		fields = append(fields, Field{family, of, key})
	}
	return fields
}

// RefTo refers to any object but a VM or a host. One whose name has not been read is called by its id.
func (s *Snapshot) RefTo(kind Kind, id ID) Ref {
	var name string
	switch kind {
	case KindCluster:
		name = s.Clusters.NameOf(id)
	case KindUser:
		name = s.Users.NameOf(id)
	case KindGroup:
		name = s.Groups.NameOf(id)
	default:
		name = s.Referred[kind].NameOf(id)
	}
	return Ref{Zone: s.Site.Zone, Kind: kind, ID: id, Name: name}
}
