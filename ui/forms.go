package ui

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
)

const emptyKeeps = "An empty field keeps what there is. "

// entryFor tells what the objects have now, if they agree.
func entryFor(targets []*row, field core.Field, choices ...string) *entry {
	first := targets[0].object.Value(field)
	now := "now " + preview.Safe(field.Unit().Show(first))
	if slices.ContainsFunc(targets, func(r *row) bool { return r.object.Value(field) != first }) {
		now = "now differs"
	}
	return &entry{field: field, now: now, choices: choices}
}

func (m *model) openSizes(targets []*row) tea.Cmd {
	f := &form{heading: "Sizes", targets: targets, advice: emptyKeeps + "A size is a number of MB, or has a unit, as in 4GB. Disks only grow."}
	for _, key := range []core.Key{core.KeyCPU, core.KeyVCPU, core.KeyMemory} {
		f.entries = append(f.entries, entryFor(targets, fieldOf(key)))
	}
	vms := vmsOf(targets)
	for _, disk := range vms[0].Vectors["DISK"] {
		n, err := strconv.Atoi(disk["DISK_ID"])
		if id := core.ID(n); err == nil && !slices.ContainsFunc(vms, func(vm *core.VM) bool { return vm.Disk(id) == nil }) {
			of := []core.Ref{{Kind: core.KindDisk, ID: id, Name: id.String()}}
			f.entries = append(f.entries, entryFor(targets, core.Field{Section: core.SectionDisk, Of: of, Key: core.KeySize}))
		}
	}
	return m.openForm(f)
}

// openLimits offers the limits that the first owner has, and those on every datastore and network.
func (m *model) openLimits(targets []*row) tea.Cmd {
	f := &form{heading: "Limits", targets: targets, advice: emptyKeeps + "A limit is a number, a size such as 8GB, unlimited or default."}
	cloud, first := targets[0].cloud, targets[0].object.(*core.Quotas)
	fields := cloud.LimitFields(first)
	for _, family := range []core.Family{core.FamilyDatastore, core.FamilyNetwork} {
		for _, named := range cloud.Referred[core.LimitedBy[family]].All() {
			if _, listed := first.Entry(family, []core.ID{named.ID}); !listed {
				fields = append(fields, cloud.EntryFields(family, []core.ID{named.ID})...)
			}
		}
	}
	for _, field := range fields {
		e := entryFor(targets, field)
		if len(targets) == 1 {
			e.now = preview.UsageText(first, field, cloud.Usage(targets[0].ref.Kind, first, field))
		}
		f.entries = append(f.entries, e)
	}
	return m.openForm(f)
}

const reservationAdvice = emptyKeeps + "A reservation is a number of CPUs, a size, a percentage, or null for none."

func reservationEntries(targets []*row) []*entry {
	return []*entry{entryFor(targets, fieldOf(core.KeyReservedCPU)), entryFor(targets, fieldOf(core.KeyReservedMemory))}
}

func (m *model) openSettings(targets []*row) tea.Cmd {
	f := &form{heading: "Settings", targets: targets, advice: reservationAdvice}
	if targets[0].ref.Kind == core.KindHost {
		f.entries = []*entry{
			entryFor(targets, fieldOf(core.KeyStatus), string(core.Enabled), string(core.Disabled), string(core.Offline)),
			entryFor(targets, fieldOf(core.KeyCluster), slices.Sorted(slices.Values(targets[0].cloud.Clusters.Names()))...),
		}
	}
	f.entries = append(f.entries, reservationEntries(targets)...)
	return m.openForm(f)
}
