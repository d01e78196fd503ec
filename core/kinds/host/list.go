package host

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

const reservationAdvice = "A reservation is a number of CPUs, a size, a percentage, or null for none."

var nameForm = kind.EditForm{
	Name:    "name",
	Key:     "o",
	Heading: "Name",
	Stages:  "a new name",
	Rare:    true,
	Fields:  []string{kind.NewName.Name},
}

var hostList = &kind.List{
	Name:    "Hosts",
	Place:   3,
	Example: "cluster:default status:error",
	Reads:   []core.Kind{model.KindCluster},
	Facets:  []string{"cluster", "status"},
	Columns: []kind.Column{
		kind.IDColumn(3), kind.NameColumn, kind.FieldColumn("CLUSTER", model.KeyCluster, 0),
		{Heading: "STATUS", Field: status.Address(), Cell: ofHost(statusCell), Words: statusWords},
		{
			Heading:    "VMS",
			Expendable: 2,
			Cell:       ofHost(func(h *model.Host) kind.Cell { return kind.CountCell(len(h.VMs)) }),
		},
		{
			Heading:    "CPU",
			Expendable: 1,
			Cell:       ofHost(func(h *model.Host) kind.Cell { return loadCell(value.UnitHundredths, h.CPU) }),
		},
		{Heading: "MEMORY", Cell: ofHost(func(h *model.Host) kind.Cell { return loadCell(value.UnitKB, h.Memory) })},
		kind.FieldColumn("DRIVER", model.KeyVMDriver, 4),
	},
	Forms: []kind.EditForm{{
		Name:    "settings",
		Key:     "e",
		Heading: "Settings",
		Stages:  "status, cluster, a drain and reservations",
		Advice:  reservationAdvice,
		Fields: []string{
			status.Name, string(model.KeyCluster), string(keyDrain), reservedCPU.Name, reservedMemory.Name,
			string(core.KeyMaintain),
		},
	}, nameForm},
	Creation: kind.CreationForm{
		ForAdmins:  true,
		Attributes: []string{"type", "cluster"},
		Advice:     "The name is the one under which the front end reaches the host.",
	},
	Capacity: func(l kind.Listed) (cpu, memory float64) {
		host := l.Object.(*model.Host)
		return host.CPU.Total, host.Memory.Total
	},
	Details:       hostDetails,
	TagsInDetails: []core.Key{"ERROR", "IM_MAD", "VM_MAD", "RESERVED_CPU", "RESERVED_MEM"},
}

var clusterList = &kind.List{
	Name:    "Clusters",
	Place:   4,
	Example: "name:default",
	Reads:   []core.Kind{model.KindHost, model.KindDatastore, model.KindNetwork},
	Columns: []kind.Column{
		kind.IDColumn(1), kind.NameColumn,
		{Heading: "HOSTS", Cell: ofLoad(func(l load) kind.Cell { return kind.CountCell(len(l.hosts)) })},
		{Heading: "VMS", Cell: ofLoad(func(l load) kind.Cell { return kind.CountCell(l.vms) })},
		{Heading: "CPU", Cell: ofLoad(func(l load) kind.Cell { return loadCell(value.UnitHundredths, l.cpu) })},
		{Heading: "MEMORY", Cell: ofLoad(func(l load) kind.Cell { return loadCell(value.UnitKB, l.memory) })},
		kind.CountColumn("DATASTORES", model.SectionDatastores, 2),
		kind.CountColumn("NETWORKS", model.SectionNetworks, 3),
	},
	Forms: []kind.EditForm{{
		Name:    "settings",
		Key:     "e",
		Heading: "Settings",
		Stages:  "reservations, datastores and networks",
		Advice:  reservationAdvice,
		Fields: []string{
			reservedCPU.Name, reservedMemory.Name, string(model.SectionDatastores), string(model.SectionNetworks),
		},
	}, nameForm},
	Creation:      kind.CreationForm{ForAdmins: true, Attributes: []string{"datastores.add", "networks.add"}},
	Gauges:        clusterGauges,
	Details:       clusterDetails,
	TagsInDetails: []core.Key{"RESERVED_CPU", "RESERVED_MEM"},
}

func ofHost(cell func(*model.Host) kind.Cell) func(kind.Listed) kind.Cell {
	return func(l kind.Listed) kind.Cell { return cell(l.Object.(*model.Host)) }
}

func ofLoad(cell func(load) kind.Cell) func(kind.Listed) kind.Cell {
	return func(l kind.Listed) kind.Cell { return cell(loadOf(l.Cloud, l.Ref.ID)) }
}

var statusWords = regexp.MustCompile(`^(enabled|disabled|offline|init|error|monitoring_\w+)$`)

func statusCell(host *model.Host) kind.Cell {
	switch {
	case host.Monitor.Phase == core.Broken:
		return kind.Cell{Text: strings.ToLower(host.Monitor.State), Tone: core.Bad}
	case host.Monitor.Phase != core.Settled:
		return kind.Cell{Text: strings.ToLower(host.Monitor.State)}
	case host.Setting == model.Enabled:
		return kind.Cell{Text: string(host.Setting), Tone: core.Good}
	}
	return kind.Cell{Text: string(host.Setting)}
}

func loadCell(unit value.Unit, c model.Capacity) kind.Cell {
	return capacity.Share{Resource: capacity.Resource{Unit: unit}, Used: c.Used, Max: c.Max}.Cell()
}

func hostDetails(l kind.Listed) []kind.FactGroup {
	host := l.Object.(*model.Host)
	facts := []kind.Fact{
		{Label: "status", Text: strings.TrimSuffix(string(host.Setting)+", "+host.Monitor.State, ", ")},
		{Label: "last error", Text: host.Monitor.Error},
		l.Fact(l.Def.Line(string(model.KeyCluster))),
		{Label: "drivers", Text: host.IMDriver + " (monitor), " + host.VMDriver + " (VMs)"},
		{Label: "VMs", Text: strconv.Itoa(len(host.VMs))},
		allotted("cpu", value.UnitHundredths, host.CPU),
		allotted("memory", value.UnitKB, host.Memory),
		l.Fact(&reservedCPU),
		l.Fact(&reservedMemory),
	}
	return []kind.FactGroup{{Heading: "Host", Facts: facts}}
}

func allotted(label string, unit value.Unit, c model.Capacity) kind.Fact {
	text := unit.ShowNumber(c.Used) + " of " + unit.ShowNumber(c.Max) + " allotted"
	return kind.Fact{Label: label, Text: text, Usage: loadCell(unit, c)}
}

func clusterGauges(l kind.Listed) []kind.Fact {
	sum := loadOf(l.Cloud, l.Ref.ID)
	if len(sum.hosts) == 0 {
		return nil
	}
	return []kind.Fact{allotted("cpu", value.UnitHundredths, sum.cpu), allotted("memory", value.UnitKB, sum.memory)}
}

func clusterDetails(l kind.Listed) []kind.FactGroup {
	hosts := l.Names("hosts", model.KindHost, loadOf(l.Cloud, l.Ref.ID).hosts...)
	hosts.Text = cmp.Or(hosts.Text, "none")
	return []kind.FactGroup{{Heading: "Cluster", Facts: slices.Concat([]kind.Fact{hosts}, clusterGauges(l), l.Facts())}}
}
