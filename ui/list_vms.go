package ui

import (
	"context"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
)

var stateTones = map[core.VMState]preview.Tone{
	core.Running: preview.Good, core.Pending: preview.Careful, core.Transient: preview.Careful, core.Failed: preview.Bad, core.Unknown: preview.Bad,
}

func vmList() *list {
	return &list{
		name: "VMs", example: "state:poweroff owner:alice", read: readVMs,
		table: table{sortBy: 1, moreTerms: []string{"tag", "label"}, columns: []column{
			{heading: "ID", expendable: 1}, {heading: "NAME"}, {heading: "STATE", field: fieldOf(core.KeyState)},
			{heading: "OWNER", expendable: 2}, {heading: "GROUP", expendable: 7},
			{heading: "CPU", expendable: 4, field: fieldOf(core.KeyCPU)}, {heading: "VCPU", expendable: 5, field: fieldOf(core.KeyVCPU)},
			{heading: "MEMORY", field: fieldOf(core.KeyMemory)}, {heading: "HOST", expendable: 3}, {heading: "IP", expendable: 6},
		}},
		actions: func(m *model, l *list) []binding {
			return []binding{
				bind("s", "state", "stage a state", l.onTargets(m.openStates)),
				bind("e", "sizes", "stage cpu, memory and disk sizes", l.onTargets(m.openSizes)),
				bind("c", "context", "stage context keys", l.onTargets(m.opensKeys(core.SectionContext))),
				bind("t", "tags", "stage tags", l.onTargets(m.opensKeys(core.SectionTags))),
			}
		},
	}
}

func readVMs(ctx context.Context, o Options, page func([]*row)) error {
	cloud, err := o.Engine.Browse(ctx, o.Cloud)
	if err != nil {
		return err
	}
	return o.Cloud.ListVMs(ctx, func(vms []*core.VM) {
		rows := make([]*row, len(vms))
		for i, vm := range vms {
			rows[i] = vmRow(cloud, vm)
		}
		page(rows)
	})
}

func vmRow(cloud *core.Snapshot, vm *core.VM) *row {
	state := string(vm.State)
	if vm.State == core.Transient {
		state = strings.ToLower(vm.ServerState)
	}
	if vm.Lock.Level != core.Unlocked {
		state += ", locked"
	}
	var addresses []string
	for _, nic := range vm.Vectors["NIC"] {
		addresses = append(addresses, core.AddressesOf(nic)...)
	}
	vcpu := float64(max(vm.VCPU, 1))
	r := objectRow(cloud, core.KindVM, vm,
		numberCell(vm.ID.String(), float64(vm.ID)), plainCell(vm.Name), textCell(state, stateTones[vm.State]), plainCell(vm.Owner.Name), plainCell(vm.Group.Name),
		numberCell(vm.CPU.Value().Reveal(), float64(vm.CPU)), numberCell(core.Number(vcpu), vcpu), numberCell(vm.Memory.String(), float64(vm.Memory)),
		plainCell(vm.Host()), plainCell(strings.Join(addresses, " ")),
	)
	r.more["ip"], r.more["state"] = addresses, []string{string(vm.State)}
	if vm.Lock.Level != core.Unlocked {
		r.more["state"] = append(r.more["state"], "locked")
	}
	r.more["label"] = strings.FieldsFunc(strings.ToLower(vm.Tags["LABELS"]), func(r rune) bool { return r == ',' })
	r.addTags(vm.Tags)
	return r
}
