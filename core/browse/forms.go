package browse

import (
	"slices"
	"strconv"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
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
			{Field: fieldOf(core.KeyDrain), Now: "disables it, and moves its running VMs, or all", Choices: []string{string(core.DrainRunning), string(core.DrainAll)}},
		}
	}
	f.Entries = append(f.Entries, reservationEntries(rows)...)
	return f
}

// Sets is the form for VMs' labels and SSH keys.
func Sets(rows []*Row) *Form {
	f := &Form{Heading: "Labels and SSH keys", Rows: rows, Advice: "Each VM keeps its other entries."}
	for _, e := range []struct {
		section core.Section
		key     core.Key
		takes   string
	}{
		{core.SectionLabels, spec.KeyAdd, "between commas"}, {core.SectionLabels, spec.KeyRemove, "between commas"},
		{core.SectionSSHKeys, spec.KeyAdd, "the line of a .pub file"}, {core.SectionSSHKeys, spec.KeyRemove, "such a line, or SHA256:..."},
	} {
		f.Entries = append(f.Entries, &Entry{Field: core.Field{Section: e.section, Key: e.key}, Now: e.takes})
	}
	return f
}

// Migration is the form for VMs' host.
func Migration(rows []*Row) *Form {
	return &Form{
		Heading: "Host", Rows: rows, Advice: "A VM that runs moves live. The preview checks that the host suits it.",
		Entries: []*Entry{entryFor(rows, fieldOf(core.KeyHost), append([]string{}, slices.Sorted(slices.Values(rows[0].Cloud.Hosts.Names()))...)...)},
	}
}
