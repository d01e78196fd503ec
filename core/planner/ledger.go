package planner

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

// meterKey names a limited resource: a quota limit of an owner, or the CPU or memory of a host.
type meterKey struct {
	holder core.Read
	limit  limitKey
}

// meter follows a resource through the VM changes of a plan.
type meter struct {
	limit, used float64
	// isQuota says that the server counts it in 32-bit floats.
	isQuota bool
	// setBy are the steps after which the limit is as given.
	setBy    []core.StepID
	exceeded func(needed float64) *problem

	// peaks is the most that the changes so far hold if they run side by side, net what they keep.
	peaks, net float64
	changes    []core.StepID
}

// charge is what one step does to a meter. The server tests some, even those that give back.
type charge struct {
	meter  *meter
	amount float64
	tested bool
}

// rounded drops the noise of sums: the server counts in hundredths.
func rounded(n float64) float64 { return math.Round(n*100) / 100 }

// left gives what the changes so far leave. A meter that cannot be read has nothing.
func (m *meter) left() float64 {
	if m == nil {
		return 0
	}
	return m.limit - m.used - m.net
}

// demand is what one VM's steps do to a meter: what they hold in the end and at most, and the most that the server tests.
type demand struct {
	*meter
	held, peak, needed float64
	// overByRounding says that the VM fits exactly, and the server's own sums say that it does not.
	overByRounding bool
}

// roundsOver tests a charge as the server does: it adds in 32 bits, to a usage that it keeps with two decimals.
func (m *meter) roundsOver(before, amount float64) bool {
	sent, _ := strconv.ParseFloat(strconv.FormatFloat(amount, 'g', 6, 64), 64)
	return m.isQuota && float32(rounded(before))+float32(sent) > float32(m.limit)
}

func (j *vmJob) demands() (all []demand) {
	for m, charges := range grouped(j.charges(), func(c charge) (*meter, bool) { return c.meter, true }) {
		d := demand{meter: m, needed: math.Inf(-1)}
		for _, c := range charges {
			if c.tested && m.roundsOver(m.used+m.net+d.held, c.amount) {
				d.overByRounding = true
			}
			d.held += c.amount
			if d.peak = max(d.peak, d.held); c.tested {
				d.needed = max(d.needed, d.held)
			}
		}
		all = append(all, d)
	}
	return all
}

// firstExcess gives one cause: a VM that is over one limit is often over its twins too.
func firstExcess(demands []demand) *problem {
	for _, d := range demands {
		if needed := d.used + d.net + d.needed; rounded(needed) > d.limit {
			return d.exceeded(needed)
		}
		if d.overByRounding {
			found := d.exceeded(d.limit)
			found.message += " The server's rounding makes that a little more than the limit."
			return found.fix("Raise the limit by 0.01, or use a little less.")
		}
	}
	return nil
}

// overdrawn tells, in a few words, of a limit that the VM's steps would exceed.
func (j *vmJob) overdrawn() string {
	switch excess := firstExcess(j.demands()); {
	case excess == nil:
		return ""
	case excess.code == core.CodeHostFull && !j.want.Host.Given:
		return "it has no room"
	default:
		return strings.TrimSuffix(excess.message, ".")
	}
}

// draw books the VM's steps. It gives the steps that they must follow in order to fit, and the meters that
// they touch. What cannot fit at all is a blocker; and a blocked VM takes nothing, so that it blocks no other.
func (j *vmJob) draw() (after []core.StepID, drawn []*meter) {
	demands := j.demands()
	if excess := firstExcess(demands); excess != nil {
		j.block(j.origin, excess)
	}
	for _, d := range demands {
		if j.blocked[j.ref.Key()] && d.peak > 0 {
			continue
		}
		if !math.IsInf(d.needed, -1) {
			after = append(after, d.setBy...)
		}
		// Whether fractions fit exactly depends on the order in which the server adds them.
		total, isFraction := rounded(d.used+d.peaks+d.needed), d.needed != math.Trunc(d.needed)
		if total > d.limit || total == d.limit && isFraction && d.isQuota {
			after, d.changes = append(after, d.changes...), nil
		}
		d.peaks, d.net = d.peaks+d.peak, d.net+d.held
		drawn = append(drawn, d.meter)
	}
	return after, drawn
}

// onlyGivesBack reports whether the VM ends up holding less of something and more of nothing.
func (j *vmJob) onlyGivesBack() bool {
	var totals []float64
	for _, d := range j.demands() {
		totals = append(totals, rounded(d.held))
	}
	return len(totals) > 0 && slices.Max(totals) <= 0 && slices.Min(totals) < 0
}

// quotasOf gives the quotas of a VM's holders, as far as they bind and can be seen.
func (p *planner) quotasOf(all holders) map[core.Kind]*core.Quotas {
	owners := map[core.Kind]*core.Quotas{}
	for kind, holder := range all {
		if holder.ID == core.AdminID {
			continue
		}
		owner, readStatus := &core.Quotas{Named: holder}, core.Seen
		if holder.ID >= 0 {
			owner, readStatus = byID(p, p.cloud.Owners(kind), kind, holder.ID)
		}
		if hasDefaults := p.has(core.DefaultsOf[kind], core.NoID); readStatus == core.Seen && hasDefaults {
			owners[kind] = owner
		}
	}
	return owners
}

// quotaMeters gives the meters of a VM's holders for that field.
func (p *planner) quotaMeters(vm *core.VM, all holders, field core.Field) (meters []*meter) {
	for kind, owner := range sorted(p.quotasOf(all)) {
		meters = append(meters, p.quotaMeter(kind, owner, field))
		for _, entry := range p.clusterEntries(owner, p.quotas[core.Read{Kind: kind, ID: owner.ID}]) {
			if field.Section == core.FamilyVM && slices.ContainsFunc(entry.Of, func(cluster core.Ref) bool { return p.isIn(vm, cluster) }) {
				entry.Key = field.Key
				meters = append(meters, p.quotaMeter(kind, owner, entry))
			}
		}
	}
	return meters
}

func (p *planner) quotaMeter(kind core.Kind, owner *core.Quotas, field core.Field) *meter {
	key := meterKey{core.Read{Kind: kind, ID: owner.ID}, keyOf(field)}
	if p.ledger[key] != nil {
		return p.ledger[key]
	}
	limit, setBy := p.plannedLimit(kind, owner, field)
	m := &meter{isQuota: true, used: p.usage(kind, owner, field), setBy: []core.StepID{setBy}}
	if limit == core.DefaultLimit {
		limit, setBy = p.plannedLimit(core.DefaultsOf[kind], p.cloud.Defaults[core.DefaultsOf[kind]], field)
		m.setBy = append(m.setBy, setBy)
	}
	if m.limit = float64(limit); limit < 0 {
		m.limit = math.Inf(1)
	}
	m.exceeded = func(needed float64) *problem {
		return problemf(core.CodeQuotaExceeded, "%s %s has a %s limit of %s, and this would need %s.",
			noun(kind), owner.Name, field, amount(field.Key, m.limit), amount(field.Key, needed)).
			fix("Raise it in a %s %q block, or use less.", kind, owner.Name)
	}
	p.ledger[key] = m
	return m
}

// hostMeter gives the meter of a host's CPU or memory, or nil if the caller cannot see the host.
func (p *planner) hostMeter(id core.ID, resource core.Key) *meter {
	key := meterKey{core.Read{Kind: core.KindHost, ID: id}, limitKey{key: resource}}
	host, readStatus := byID(p, &p.cloud.Hosts, core.KindHost, id)
	if readStatus != core.Seen || p.ledger[key] != nil {
		return p.ledger[key]
	}
	capacity, reservation := host.CPU, core.KeyReservedCPU
	if resource == core.KeyMemory {
		capacity, reservation = host.Memory, core.KeyReservedMemory
	}
	m := &meter{limit: p.roomOn(host, reservation, capacity), used: capacity.Used}
	show := func(n float64) string { return core.Field{Key: reservation}.Unit().Show(core.Plain(core.Number(n))) }
	m.exceeded = func(needed float64) *problem {
		if cmp.Or(p.plannedFor(host).status, host.Setting) == core.Offline {
			return problemf(core.CodeHostFull, "host %s is offline, or is set so by this plan, and then has no room for any size.", host.Name).
				fix("Resize the VM while its host is enabled or disabled.")
		}
		return problemf(core.CodeHostFull, "host %s offers %s, and this would need %s.", host.Name, show(m.limit), show(needed)).
			fix("Choose a smaller size, or migrate the VM first.")
	}
	p.ledger[key] = m
	return m
}

// diskMeter gives the meter of a host's room in a system datastore, or nil if that is shared or has not been measured.
func (p *planner) diskMeter(host *core.Host, id core.ID) *meter {
	datastore, readStatus := p.cloud.Datastores.Get(id)
	room := cmp.Or(host.LocalDisks[id], host.Disk)
	if !p.has(core.KindDatastore, core.NoID) || readStatus != core.Seen || !datastore.IsLocal || room.Total == 0 {
		return nil
	}
	key := meterKey{core.Read{Kind: core.KindHost, ID: host.ID}, limitKey{family: core.FamilyDatastore, of: id.String()}}
	if p.ledger[key] == nil {
		p.ledger[key] = &meter{limit: room.Max, used: room.Used, exceeded: func(needed float64) *problem {
			return problemf(core.CodeNoDestination, "its local datastore %s has %s free, and the disks that move there need %s.",
				datastore.Name, core.MB(room.Max-room.Used), core.MB(needed-room.Used))
		}}
	}
	return p.ledger[key]
}
