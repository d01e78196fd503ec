package model

import (
	"math"
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/value"
)

// Family is one of the four kinds of quota entry.
type Family = core.Section

// The families.
const (
	FamilyVM        Family = "vm"
	FamilyDatastore Family = "datastore"
	FamilyNetwork   Family = "network"
	FamilyImage     Family = "image"
)

// Families lists the families in the order in which they are shown.
var Families = []Family{FamilyVM, FamilyDatastore, FamilyNetwork, FamilyImage}

// The limits of VM entries that every server has, beside KeyCPU and KeyMemory.
const (
	KeyVMs            core.Key = "vms"
	KeyRunningVMs     core.Key = "running_vms"
	KeyRunningCPU     core.Key = "running_cpu"
	KeyRunningMemory  core.Key = "running_memory"
	KeySystemDiskSize core.Key = "system_disk_size"
)

// StockLimits gives the limits that each family has on every server.
var StockLimits = map[Family][]core.Key{
	FamilyVM:        {KeyVMs, KeyCPU, KeyMemory, KeyRunningVMs, KeyRunningCPU, KeyRunningMemory, KeySystemDiskSize},
	FamilyDatastore: {"images", KeySize},
	FamilyNetwork:   {"leases"},
	FamilyImage:     {KeyRunningVMs},
}

// LimitUnit gives the unit in which a limit, or a size of that name, counts.
func LimitUnit(key core.Key) value.Unit {
	if slices.Contains([]core.Key{KeyMemory, KeyRunningMemory, KeySystemDiskSize, KeySize}, key) {
		return value.UnitMB
	}
	return value.UnitWord
}

// Limit is an amount, or one of the two special values.
type Limit float64

// The special values, as the server numbers them.
const (
	DefaultLimit Limit = -1
	Unlimited    Limit = -2
)

// Stored gives the limit as the server keeps it: a 32-bit float with two decimals.
func (l Limit) Stored() Limit { return Limit(math.Round(float64(float32(l))*100) / 100) }

// LimitOf reads what Limit.Value wrote.
func LimitOf(value value.Value) Limit {
	if n, err := strconv.ParseFloat(value.Reveal(), 64); err == nil {
		return Limit(n)
	}
	if value.Equal(Unlimited.Value()) {
		return Unlimited
	}
	return DefaultLimit
}

// Value gives the limit as a field holds it.
func (l Limit) Value() value.Value { return value.Plain(l.String()) }

func (l Limit) String() string {
	switch l {
	case DefaultLimit:
		return "default"
	case Unlimited:
		return "unlimited"

	}
	return value.Number(float64(l))
}

// QuotaEntry holds the limits on one thing. Of is a datastore, network or image; for the VM family
// it is a sorted list of clusters, or empty for the entry that counts all VMs.
type QuotaEntry struct {
	Family Family
	Of     []core.ID
	Limits map[core.Key]Limit
	Used   map[core.Key]float64
}

// Quotas are the entries of a user, of a group, or of the defaults for either.
type Quotas struct {
	core.Named
	AreDefaults bool
	Entries     []QuotaEntry
	// Admins are a group's administrators.
	Admins []core.ID
}

// Entry finds an entry; the zero entry stands for one that is not there.
func (q *Quotas) Entry(family Family, of []core.ID) (QuotaEntry, bool) {
	sorted := slices.Sorted(slices.Values(of))
	for _, entry := range q.Entries {
		if entry.Family == family && slices.Equal(entry.Of, sorted) {
			return entry, true
		}
	}
	return QuotaEntry{}, false
}

// Unset gives what a limit is where nothing was said. Defaults and cluster entries have no default.
func (q *Quotas) Unset(f core.Field) Limit {
	if q.AreDefaults || f.Section == FamilyVM && len(f.Of) > 0 {
		return Unlimited
	}
	return DefaultLimit
}

// Limit gives a field's limit. Entries come and go by themselves, so an absent one counts as unset.
func (q *Quotas) Limit(f core.Field) Limit {
	entry, _ := q.Entry(f.Section, f.IDs())
	if limit, ok := entry.Limits[f.Key]; ok && limit != DefaultLimit {
		return limit
	}
	return q.Unset(f)
}

// Used gives the usage that counts against a field's limit.
func (q *Quotas) Used(f core.Field) float64 {
	entry, _ := q.Entry(f.Section, f.IDs())
	return entry.Used[f.Key]
}

// Value implements core.Object.
func (q *Quotas) Value(f core.Field) value.Value {
	if f.Section == "" {
		return value.Value{}
	}
	return q.Limit(f).Value()
}

// FieldsIn implements core.Object. Which limits there are depends on the server; see LimitFields.
func (q *Quotas) FieldsIn(core.Section) []core.Field { return nil }

// Status implements core.Object.
func (q *Quotas) Status() core.Status { return core.Status{} }

// ClusterQuotasSince is the first release with VM entries for single clusters.
var ClusterQuotasSince = core.Version{7, 0, 0}
