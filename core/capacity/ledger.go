package capacity

import (
	"cmp"
	"math"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// meterKey names a limited resource: a limit of an owner, the room on a host, or a network's addresses.
type meterKey struct {
	holder core.Read
	limit  core.Address
}

// Ledger holds the meters of one plan.
type Ledger struct {
	p      *kind.Planning
	meters map[meterKey]*Meter
}

// LedgerOf gives the ledger of a planning.
func LedgerOf(p *kind.Planning) *Ledger {
	return kind.Shared(p, func(p *kind.Planning) *Ledger { return &Ledger{p, map[meterKey]*Meter{}} })
}

func (l *Ledger) meter(holder core.Kind, id core.ID, limit core.Field, create func() *Meter) *Meter {
	key := meterKey{core.Read{Kind: holder, ID: id}, limit.Address()}
	if l.meters[key] == nil {
		l.meters[key] = create()
	}
	return l.meters[key]
}

// Quotas gives the meters of a VM's holders for one limit, those of their cluster entries too.
func (l *Ledger) Quotas(vm *model.VM, holders Holders, field core.Field) (meters []*Meter) {
	limits := LimitsOf(l.p)
	for _, owner := range limits.Binding(holders) {
		meters = append(meters, l.Quota(owner, field))
		for _, entry := range limits.ClusterEntries(owner) {
			if field.Section == model.FamilyVM && limits.Counts(entry, vm) {
				entry.Key = field.Key
				meters = append(meters, l.Quota(owner, entry))
			}
		}
	}
	return meters
}

// Quota gives the meter of one limit.
func (l *Ledger) Quota(owner Owner, field core.Field) *Meter {
	return l.meter(owner.Kind, owner.ID, field, func() *Meter {
		limits := LimitsOf(l.p)
		limit, setBy := limits.Limit(owner, field)
		m := &Meter{isQuota: true, used: limits.Used(owner, field), setBy: []core.StepID{setBy}}
		if limit == model.DefaultLimit {
			limit, setBy = limits.Limit(limits.DefaultsFor(owner), field)
			m.setBy = append(m.setBy, setBy)
		}
		m.limit = float64(limit)
		if limit < 0 {
			m.limit = math.Inf(1)
		}
		m.exceeded = func(needed float64) *core.FindingText {
			return msgQuotaExceeded.With(owner.Kind.Noun(), owner.Name, field, Amount(field.Key, m.limit),
				Amount(field.Key, needed), owner.Kind, owner.Name)
		}
		return m
	})
}

// Host gives the meter of a host's CPU or memory, or nil if the caller cannot see the host.
func (l *Ledger) Host(id core.ID, resource Resource) *Meter {
	host, status := kind.Get(l.p.Reader, model.Hosts, id)
	if status != core.Seen {
		return nil
	}
	return l.meter(model.KindHost, id, core.Field{Key: resource.Size}, func() *Meter {
		platform := PlatformOf(l.p)
		m := &Meter{limit: platform.RoomOn(host, resource), used: resource.On(host).Used}
		m.exceeded = func(needed float64) *core.FindingText {
			if platform.Status(host) == model.Offline {
				return msgHostOffline.With(host.Name)
			}
			return msgHostFull.With(host.Name, resource.Unit.ShowNumber(m.limit), resource.Unit.ShowNumber(needed))
		}
		return m
	})
}

// Disks gives the meter of a host's room in a system datastore, or nil if that is shared or has not been measured.
func (l *Ledger) Disks(host *model.Host, id core.ID) *Meter {
	datastore, status := model.Datastores.Get(l.p.Cloud, id)
	room := cmp.Or(host.LocalDisks[id], host.Disk)
	if !l.p.HasAll(model.KindDatastore) || status != core.Seen || !datastore.IsLocal() || room.Total == 0 {
		return nil
	}
	field := core.Field{Section: model.FamilyDatastore, Of: []core.Ref{{ID: id}}}
	return l.meter(model.KindHost, host.ID, field, func() *Meter {
		exceeded := func(needed float64) *core.FindingText {
			return msgDatastoreFull.With(datastore.Name, value.MB(room.Max-room.Used), value.MB(needed-room.Used))
		}
		return &Meter{limit: room.Max, used: room.Used, exceeded: exceeded}
	})
}

// Addresses gives the meter of a network's addresses.
func (l *Ledger) Addresses(network *model.Network) *Meter {
	return l.meter(model.KindNetwork, network.ID, core.Field{}, func() *Meter {
		exceeded := func(needed float64) *core.FindingText {
			return msgNetworkFull.With(network.Name, value.Number(network.Size()-network.Leased),
				value.Number(network.Size()), value.Number(needed-network.Leased))
		}
		return &Meter{limit: network.Size(), used: network.Leased, exceeded: exceeded}
	})
}

var (
	msgQuotaExceeded = core.DefineFinding(core.CodeQuotaExceeded, "capacity.quota-exceeded",
		"%s %s has a %s limit of %s, and this would need %s.",
		"Raise it in a %s %q block, or use less.")
	msgHostOffline = core.DefineFinding(core.CodeHostFull, "capacity.host-offline",
		"host %s is offline, or is set so by this plan, and then has no room for any size.",
		"Resize the VM while its host is enabled or disabled.")
	msgHostFull = core.DefineFinding(core.CodeHostFull, "capacity.host-full",
		"host %s offers %s, and this would need %s.",
		"Choose a smaller size, or migrate the VM first.")
	msgDatastoreFull = core.DefineFinding(core.CodeNoDestination, "capacity.datastore-full",
		"its local datastore %s has %s free, and the disks that move there need %s.",
		"")
	msgNetworkFull = core.DefineFinding(core.CodeNetworkFull, "capacity.network-full",
		"the network %s has %s free of its %s addresses, and the plan would need %s.",
		"Add addresses to it, or ask for fewer.")
)
