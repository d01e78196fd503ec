package core

import "slices"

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

// Settings are the template of a host, cluster, user or group.
type Settings struct {
	Tags Attrs
	// Sealed lists the encrypted keys that were not decrypted. Their texts are left empty.
	Sealed []Key
}

// ReservationKeys gives the template key under which each reservation is stored.
var ReservationKeys = map[Key]string{KeyReservedCPU: "RESERVED_CPU", KeyReservedMemory: "RESERVED_MEM"}

func (s Settings) tags() Attrs { return s.Tags }

// Value gives a tag or a reservation.
func (s Settings) Value(f Field) Value {
	switch {
	case f.Section != SectionTags:
		return Optional(s.Tags[ReservationKeys[f.Key]])
	case slices.Contains(s.Sealed, f.Key):
		return Sealed()
	}
	return s.Tags.Value(string(f.Key))
}

// Host is a hypervisor.
type Host struct {
	Named
	Settings
	Cluster            Named
	Setting            HostStatus
	Monitor            Status
	IMDriver, VMDriver string
	CPU, Memory        Capacity
	VMs                []ID
	// Disk is the room for VMs' disks, in MB, and LocalDisks that in each datastore which has a file system of its own.
	Disk       Capacity
	LocalDisks map[ID]Capacity
	// Figures are what placement requirements can test beside the tags.
	Figures Attrs
}

// Value implements Object.
func (h *Host) Value(f Field) Value {
	switch {
	case f.Is(KeyName):
		return Optional(h.Name)
	case f.Is(KeyCluster):
		return Optional(h.Cluster.Name)
	case f.Is(KeyStatus):
		return Optional(string(h.Setting))
	case f.Is(KeyIMDriver):
		return Optional(h.IMDriver)
	case f.Is(KeyVMDriver):
		return Optional(h.VMDriver)
	}
	return h.Settings.Value(f)
}

// Status implements Object.
func (h *Host) Status() Status { return h.Monitor }

// Member is the value of a membership field whose object is in the set.
var Member = Plain("member")

// Cluster is a group of hosts with the datastores and networks that they reach.
type Cluster struct {
	Named
	Settings
	Members map[Section][]ID
}

// Value implements Object.
func (c *Cluster) Value(f Field) Value {
	switch {
	case f.Is(KeyName):
		return Optional(c.Name)
	case len(f.Of) == 0:
		return c.Settings.Value(f)
	}
	return membership(c.Members[f.Section], f.Of[0].ID)
}

// Status implements Object.
func (c *Cluster) Status() Status { return Status{} }
