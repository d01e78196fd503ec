package browse

import (
	"context"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
)

// StateTones gives the tone of each state that has one.
var StateTones = map[core.VMState]preview.Tone{
	core.Running: preview.Good, core.Pending: preview.Careful, core.Transient: preview.Careful, core.Failed: preview.Bad, core.Unknown: preview.Bad,
}

// VMs lists the VMs that the caller sees.
var VMs = &View{
	Name: "VMs", Example: "state:poweroff owner:alice", Read: readVMs, Order: Order{Column: 1},
	Facets: []string{"state", "owner", "host"}, moreTerms: []string{"tag", "label"},
	Columns: []Column{
		{Heading: "ID", Expendable: 1}, {Heading: "NAME"}, {Heading: "STATE", Field: fieldOf(core.KeyState)},
		{Heading: "OWNER", Expendable: 2}, {Heading: "GROUP", Expendable: 7},
		{Heading: "CPU", Expendable: 4, Field: fieldOf(core.KeyCPU)}, {Heading: "VCPU", Expendable: 5, Field: fieldOf(core.KeyVCPU)},
		{Heading: "MEMORY", Field: fieldOf(core.KeyMemory)}, {Heading: "HOST", Expendable: 3, Field: fieldOf(core.KeyHost)}, {Heading: "IP", Expendable: 6},
	},
}

func readVMs(ctx context.Context, e *engine.Engine, from engine.Cloud, page func([]*Row)) error {
	cloud, err := e.Browse(ctx, from, core.KindHost)
	if err != nil {
		return err
	}
	return from.ListVMs(ctx, func(vms []*core.VM) {
		rows := make([]*Row, len(vms))
		for i, vm := range vms {
			rows[i] = VMRow(cloud, vm)
		}
		page(rows)
	})
}

// VMRow gives a VM's row.
func VMRow(cloud *core.Snapshot, vm *core.VM) *Row {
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
		numberCell(vm.ID.String(), float64(vm.ID)), plainCell(vm.Name), textCell(state, StateTones[vm.State]), plainCell(vm.Owner.Name), plainCell(vm.Group.Name),
		numberCell(vm.CPU.Value().Reveal(), float64(vm.CPU)), numberCell(core.Number(vcpu), vcpu), numberCell(vm.Memory.String(), float64(vm.Memory)),
		plainCell(vm.Host()), plainCell(strings.Join(addresses, " ")),
	)
	r.more["ip"], r.more["state"] = addresses, []string{string(vm.State)}
	r.more["memory"] = []string{strings.ToLower(strings.ReplaceAll(vm.Memory.String(), " ", ""))}
	if vm.Lock.Level != core.Unlocked {
		r.more["state"] = append(r.more["state"], "locked")
	}
	r.more["label"] = strings.FieldsFunc(strings.ToLower(vm.Tags["LABELS"]), func(r rune) bool { return r == ',' })
	r.addTags(vm.Tags)
	return r
}
