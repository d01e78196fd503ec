package vm

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

var list = &kind.List{
	Name:    "VMs",
	Place:   1,
	Example: "state:poweroff owner:alice",
	Reads: []core.Kind{
		model.KindHost, model.KindCluster, model.KindNetwork, model.KindImage, model.KindSecurityGroup,
		model.KindVMGroup, model.KindDatastore,
	},
	Facets: []string{model.PropertyState, model.PropertyOwner, model.PropertyHost},
	Columns: []kind.Column{
		kind.IDColumn(1), kind.NameColumn,
		{Heading: "STATE", Field: core.StateField, Cell: stateCell, Words: stateWords},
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
	Terms: []string{model.PropertyLabel, propertyAge},
	Uses: map[core.Kind]func(kind.Listed) []core.ID{
		model.KindCluster:       clusterOfVM,
		model.KindNetwork:       idsUnder("NIC", "NETWORK_ID"),
		model.KindSecurityGroup: idsUnder("NIC", "SECURITY_GROUPS"),
		model.KindImage:         idsUnder("DISK", "IMAGE_ID"),
		model.KindVMGroup:       idsUnder("VMGROUP", "VMGROUP_ID"),
		model.KindTemplate:      func(l kind.Listed) []core.ID { return model.IDsIn(vmOf(l).Template["TEMPLATE_ID"]) },
	},
	Creation: creationForm,
	Capacity: func(l kind.Listed) (cpu, memory float64) {
		return 100 * float64(max(vmOf(l).VCPU, 1)), 1024 * float64(vmOf(l).Memory)
	},
	Properties:    listedProperties,
	Forms:         forms,
	Details:       details,
	TagsInDetails: []core.Key{"ERROR", "SCHED_MESSAGE"},
}

const propertyAge = "age"

// stateWords are the states of a spec, those that can only be found, and the server's words for its work.
var stateWords = regexp.MustCompile(`^(running|poweroff|suspended|stopped|undeployed|hold|pending|failed|unknown|` +
	`transient|locked|(prolog|boot|migrate|save|epilog|shutdown|cleanup|hotplug|disk|backup|restore|cloning|init)\w*)` +
	`(, locked)?$`)

func vmOf(l kind.Listed) *model.VM { return l.Object.(*model.VM) }

// idsUnder gives the ids that the VM's sections of one name have under a key.
func idsUnder(section, key string) func(kind.Listed) []core.ID {
	return func(l kind.Listed) (ids []core.ID) {
		for _, attrs := range vmOf(l).Vectors[section] {
			ids = append(ids, model.IDsIn(attrs[key])...)
		}
		return ids
	}
}

// clusterOfVM is that of the VM's host, if it has one now.
func clusterOfVM(l kind.Listed) []core.ID {
	vm := vmOf(l)
	if vm.Host() == "" {
		return nil
	}
	if host, status := model.Hosts.Get(l.Cloud, vm.Placement.Host); status == core.Seen {
		return []core.ID{host.Cluster.ID}
	}
	return []core.ID{vm.Placement.Cluster}
}

func stateCell(l kind.Listed) kind.Cell {
	vm := vmOf(l)
	text := string(vm.State)
	if vm.State == model.Transient {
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

var outputs = map[core.Key]func(core.Object) any{
	"ips": func(vm core.Object) any { return append([]string{}, addressesOf(vm.(*model.VM))...) },
	"ip":  func(vm core.Object) any { return firstOf(addressesOf(vm.(*model.VM))) },
	"mac": func(vm core.Object) any { return firstOf(strings.Fields(vm.(*model.VM).Vector("NIC")["MAC"])) },
}

func firstOf(texts []string) any {
	if len(texts) == 0 {
		return nil
	}
	return texts[0]
}

// listedProperties are those that a selector tests, and what people type for a column.
func listedProperties(l kind.Listed) core.Properties {
	vm := vmOf(l)
	selectable := vm.Property
	return func(property core.Property) []string {
		switch property.Name {
		case "ip":
			return addressesOf(vm)
		case propertyAge:
			return []string{fmt.Sprintf("%.0fs", time.Since(vm.Created).Seconds())}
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
