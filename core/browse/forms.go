package browse

import (
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/preview"
)

const emptyKeeps = "An empty field keeps what there is. "

// entryFor tells what the objects have now, if they agree.
func entryFor(rows []*Row, field core.Field, choices ...string) *Entry {
	first := rows[0].Object.Value(field)
	now := "now " + preview.Safe(field.Unit().Show(first))
	if slices.ContainsFunc(rows, func(r *Row) bool { return r.Object.Value(field) != first }) {
		now = "now differs"
	}
	return &Entry{Field: field, Now: now, Choices: choices}
}

// Sizes is the form for VMs' CPU, memory and disks.
func Sizes(rows []*Row) *Form {
	f := &Form{Heading: "Sizes", Rows: rows, Advice: emptyKeeps + "A size is a number of MB, or has a unit, as in 4GB. Disks only grow."}
	for _, key := range []core.Key{core.KeyCPU, core.KeyVCPU, core.KeyMemory} {
		f.Entries = append(f.Entries, entryFor(rows, fieldOf(key)))
	}
	vms := vmsOf(rows)
	for _, disk := range vms[0].Vectors["DISK"] {
		n, err := strconv.Atoi(disk["DISK_ID"])
		if id := core.ID(n); err == nil && !slices.ContainsFunc(vms, func(vm *core.VM) bool { return vm.Disk(id) == nil }) {
			of := []core.Ref{{Kind: core.KindDisk, ID: id, Name: id.String()}}
			f.Entries = append(f.Entries, entryFor(rows, core.Field{Section: core.SectionDisk, Of: of, Key: core.KeySize}))
		}
	}
	return f
}

// Limits is the form for quotas. It offers the limits that the first owner has, and those on every datastore and network.
func Limits(rows []*Row) *Form {
	f := &Form{Heading: "Limits", Rows: rows, Advice: emptyKeeps + "A limit is a number, a size such as 8GB, unlimited or default."}
	cloud, first := rows[0].Cloud, rows[0].Object.(*core.Quotas)
	fields := cloud.LimitFields(first)
	for _, family := range []core.Family{core.FamilyDatastore, core.FamilyNetwork} {
		for _, named := range cloud.Referred[core.LimitedBy[family]].All() {
			if _, listed := first.Entry(family, []core.ID{named.ID}); !listed {
				fields = append(fields, cloud.EntryFields(family, []core.ID{named.ID})...)
			}
		}
	}
	for _, field := range fields {
		e := entryFor(rows, field)
		if len(rows) == 1 {
			usage := cloud.Usage(rows[0].Ref.Kind, first, field)
			e.Now, e.Usage = preview.UsageText(first, field, usage), usageCell(field, usage, first.AreDefaults)
		}
		f.Entries = append(f.Entries, e)
	}
	return f
}

const reservationAdvice = emptyKeeps + "A reservation is a number of CPUs, a size, a percentage, or null for none."

func reservationEntries(rows []*Row) []*Entry {
	return []*Entry{entryFor(rows, fieldOf(core.KeyReservedCPU)), entryFor(rows, fieldOf(core.KeyReservedMemory))}
}

// Settings is the form for hosts and clusters.
func Settings(rows []*Row) *Form {
	f := &Form{Heading: "Settings", Rows: rows, Advice: reservationAdvice}
	if rows[0].Ref.Kind == core.KindHost {
		f.Entries = []*Entry{
			entryFor(rows, fieldOf(core.KeyStatus), string(core.Enabled), string(core.Disabled), string(core.Offline)),
			entryFor(rows, fieldOf(core.KeyCluster), slices.Sorted(slices.Values(rows[0].Cloud.Clusters.Names()))...),
		}
	}
	f.Entries = append(f.Entries, reservationEntries(rows)...)
	return f
}
