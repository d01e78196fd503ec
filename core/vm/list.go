package vm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

var list = &kind.List{
	Name:    "VMs",
	Place:   1,
	Example: "state:poweroff owner:alice",
	Reads:   []core.Kind{model.KindHost, model.KindCluster},
	Facets:  []string{model.PropertyState, model.PropertyOwner, model.PropertyHost},
	Columns: []kind.Column{
		kind.IDColumn(1), kind.NameColumn,
		{Heading: "STATE", Field: core.StateField, Cell: stateCell},
		kind.FieldColumn("OWNER", core.KeyOwner, 2),
		kind.FieldColumn("GROUP", model.KeyGroup, 7),
		kind.FieldColumn("CPU", model.KeyCPU, 4),
		{
			Heading:    "VCPU",
			Expendable: 5,
			Field:      core.Field{Key: model.KeyVCPU},
			Cell:       func(l kind.Listed) kind.Cell { return kind.CountCell(max(vmOf(l).VCPU, 1)) },
		},
		kind.FieldColumn("MEMORY", model.KeyMemory, 0),
		kind.FieldColumn("HOST", model.KeyHost, 3),
		{
			Heading:    "IP",
			Expendable: 6,
			Cell: func(l kind.Listed) kind.Cell {
				return kind.Cell{Text: strings.Join(addressesOf(vmOf(l)), " ")}
			},
		},
	},
	Terms:      []string{model.PropertyLabel, model.PropertyCluster},
	Properties: listedProperties,
	Forms: []kind.EditForm{
		{
			Name:    "sizes",
			Key:     "e",
			Heading: "Sizes",
			Stages:  "cpu, memory and disk sizes",
			Entries: sizeEntries,
			Advice:  "A size is a number of MB, or has a unit, as in 4GB. Disks only grow.",
		},
		{
			Name:    "sets",
			Key:     "l",
			Label:   "Labels, keys",
			Heading: "Labels and SSH keys",
			Stages:  "labels and SSH keys",
			Rare:    true,
			Fields:  []string{string(model.SectionLabels), string(model.SectionSSHKeys)},
			Advice:  "Each VM keeps its other entries.",
		},
		{
			Name:    "host",
			Key:     "m",
			Heading: "Host",
			Stages:  "a migration to another host",
			Rare:    true,
			Fields:  []string{string(model.KeyHost)},
			Advice:  "A VM that runs moves live. The preview checks that the host suits it.",
		},
	},
	Details:       details,
	TagsInDetails: []core.Key{"ERROR", "SCHED_MESSAGE"},
}

func vmOf(l kind.Listed) *model.VM { return l.Object.(*model.VM) }

func stateCell(l kind.Listed) kind.Cell {
	vm := vmOf(l)
	text := string(vm.State)
	if vm.State == core.Transient {
		text = strings.ToLower(vm.ServerState)
	}
	if vm.Lock.Level != model.Unlocked {
		text += ", locked"
	}
	return kind.Cell{Text: text, Tone: vm.State.Tone()}
}

func addressesOf(vm *model.VM) (addresses []string) {
	for _, nic := range vm.Vectors["NIC"] {
		addresses = append(addresses, model.AddressesOf(nic)...)
	}
	return addresses
}

// listedProperties are those that a selector tests, and what people type for a column.
func listedProperties(l kind.Listed) core.Properties {
	vm := vmOf(l)
	selectable := vm.PropertiesIn(l.Cloud)
	return func(property core.Property) []string {
		switch property.Name {
		case "ip":
			return addressesOf(vm)
		case "memory":
			return []string{strings.ReplaceAll(vm.Memory.String(), " ", "")}
		case model.PropertyState:
			if vm.Lock.Level != model.Unlocked {
				return append(selectable(property), "locked")
			}
		}
		return selectable(property)
	}
}

// sizeEntries has the disks that all the VMs have.
func sizeEntries(vms []kind.Listed) (entries []kind.FormEntry) {
	for _, key := range []core.Key{model.KeyCPU, model.KeyVCPU, model.KeyMemory} {
		entries = append(entries, kind.FormEntry{Field: core.Field{Key: key}})
	}
	for _, disk := range vms[0].Object.FieldsIn(model.SectionDisk) {
		if !slices.ContainsFunc(vms, func(l kind.Listed) bool { return vmOf(l).Disk(disk.Of[0].ID) == nil }) {
			entries = append(entries, kind.FormEntry{Field: disk})
		}
	}
	return entries
}

func details(l kind.Listed) []kind.FactGroup {
	vm := vmOf(l)
	lock := "none"
	if vm.Lock.Level != model.Unlocked {
		lock = fmt.Sprintf("level %s, by %s", vm.Lock.Level, lockHolder(kind.NewReader(l.Cloud), vm))
	}
	state := []kind.Fact{
		{Label: "state", Text: fmt.Sprintf("%s (%s)", vm.State, vm.ServerState)},
		{Label: "owner", Text: vm.Owner.Name + ", group " + vm.Group.Name},
		{Label: "host", Text: vm.Host()},
		{Label: "lock", Text: lock},
		{Label: "last error", Text: l.Masker().Scrub(vm.Error)},
		{Label: "scheduler", Text: vm.Refusal.Reason},
	}
	var addresses []kind.Fact
	for _, nic := range slices.Concat(vm.Vectors["NIC"], vm.Vectors["NIC_ALIAS"]) {
		label := cmp.Or(nic["NETWORK"], "nic "+nic["NIC_ID"])
		addresses = append(addresses, kind.Fact{
			Label: label,
			Text:  strings.Join(append(model.AddressesOf(nic), nic["MAC"]), "  "),
		})
	}
	return []kind.FactGroup{
		{Heading: "State", Facts: state},
		{Heading: "Sizes", Facts: sizeFacts(vm)},
		{Heading: "Addresses", Facts: addresses},
	}
}

func sizeFacts(vm *model.VM) []kind.Fact {
	live := func(isDeclared bool, ceiling string, unit core.Unit) string {
		if !isDeclared || vm.Template[ceiling] == "" {
			return ""
		}
		return ", live up to " + unit.Show(vm.Template.Value(ceiling))
	}
	facts := []kind.Fact{
		{Label: "cpu", Text: vm.CPU.Value().Reveal()},
		{Label: "vcpu", Text: strconv.Itoa(max(vm.VCPU, 1)) + live(vm.HotCPU, "VCPU_MAX", core.UnitWord)},
		{Label: "memory", Text: vm.Memory.String() + live(vm.HotMemory, "MEMORY_MAX", core.UnitMB)},
	}
	for _, disk := range vm.Vectors["DISK"] {
		text := core.UnitMB.Show(disk.Value("SIZE")) + ", " + cmp.Or(disk["IMAGE"], "volatile")
		facts = append(facts, kind.Fact{Label: "disk " + disk["DISK_ID"], Text: text})
	}
	return facts
}
