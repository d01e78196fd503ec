package model

import (
	"oneplan/core"
	"oneplan/core/value"
)

// The fields of hosts and clusters.
const (
	KeyCluster        core.Key = "cluster"
	KeyStatus         core.Key = "status"
	KeyIMDriver       core.Key = "im_driver"
	KeyVMDriver       core.Key = "vm_driver"
	KeyReservedCPU    core.Key = "reserved_cpu"
	KeyReservedMemory core.Key = "reserved_memory"

	SectionDatastores core.Section = "datastores"
	SectionNetworks   core.Section = "networks"
)

// HostStatus is what an operator has set a host to.
type HostStatus string

// The statuses.
const (
	Enabled  HostStatus = "enabled"
	Disabled HostStatus = "disabled"
	Offline  HostStatus = "offline"
)

// Capacity is one resource of a host, in hundredths of a CPU or in KB. Max is Total less what is reserved.
type Capacity struct {
	Total, Max, Used float64
}

// Plus gives the capacity of two hosts together.
func (c Capacity) Plus(other Capacity) Capacity {
	return Capacity{c.Total + other.Total, c.Max + other.Max, c.Used + other.Used}
}

// Host is a hypervisor.
type Host struct {
	core.Named
	Settings
	Cluster            core.Named
	Setting            HostStatus
	Monitor            core.Status
	IMDriver, VMDriver string
	CPU, Memory        Capacity
	VMs                []core.ID
	// Disk is the room for VMs' disks, in MB, and LocalDisks that in each datastore which has a file system of its own.
	Disk       Capacity
	LocalDisks map[core.ID]Capacity
	// Figures are what placement requirements can test beside the tags.
	Figures value.Attrs
}

// Value implements core.Object.
func (h *Host) Value(f core.Field) value.Value {
	switch {
	case f.Is(core.KeyName):
		return value.Optional(h.Name)
	case f.Is(KeyCluster):
		return value.Optional(h.Cluster.Name)
	case f.Is(KeyStatus):
		return value.Optional(string(h.Setting))
	case f.Is(KeyIMDriver):
		return value.Optional(h.IMDriver)
	case f.Is(KeyVMDriver):
		return value.Optional(h.VMDriver)
	}
	return h.Settings.Value(f)
}

// Status implements core.Object.
func (h *Host) Status() core.Status { return h.Monitor }

// Cluster is a group of hosts with the datastores and networks that they reach.
type Cluster struct {
	core.Named
	Settings
	Members map[core.Section][]core.ID
}

// Value implements core.Object.
func (c *Cluster) Value(f core.Field) value.Value {
	switch {
	case f.Is(core.KeyName):
		return value.Optional(c.Name)
	case len(f.Of) == 0:
		return c.Settings.Value(f)
	}
	return membership(c.Members[f.Section], f.Of[0].ID)
}

// FieldsIn implements core.Object.
func (c *Cluster) FieldsIn(section core.Section) []core.Field {
	return append(memberFields(section, c.Members[section]), c.Settings.FieldsIn(section)...)
}
