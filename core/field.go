package core

import (
	"slices"
	"strings"
)

// Section is a group of fields within an object, spelled as in spec files.
type Section string

// The sections of VMs, hosts and clusters. A quota's sections are its families.
const (
	SectionContext    Section = "context"
	SectionTags       Section = "tags"
	SectionDisk       Section = "disk"
	SectionDatastores Section = "datastores"
	SectionNetworks   Section = "networks"
	// These two are only ever asked for: a plan holds the whole LabelsField or SSHKeysField.
	SectionLabels  Section = "labels"
	SectionSSHKeys Section = "ssh_keys"

	SectionOS       Section = "os"
	SectionFeatures Section = "features"
	SectionCPUModel Section = "cpu_model"
	SectionGraphics Section = "graphics"
	SectionVideo    Section = "video"
	SectionInput    Section = "input"
	SectionRaw      Section = "raw"
)

// ServerName is the section's name in a template.
func (s Section) ServerName() string { return strings.ToUpper(string(s)) }

// Key names a field within its section.
type Key string

// The keys of fields that stand in no section.
const (
	KeyState          Key = "state"
	KeyLock           Key = "lock"
	KeyCPU            Key = "cpu"
	KeyVCPU           Key = "vcpu"
	KeyMemory         Key = "memory"
	KeySize           Key = "size"
	KeyName           Key = "name"
	KeyHost           Key = "host"
	KeyDelete         Key = "delete"
	KeyDrain          Key = "drain"
	KeyCluster        Key = "cluster"
	KeyStatus         Key = "status"
	KeyIMDriver       Key = "im_driver"
	KeyVMDriver       Key = "vm_driver"
	KeyReservedCPU    Key = "reserved_cpu"
	KeyReservedMemory Key = "reserved_memory"
)

// ServerName is the key's name in a template.
func (k Key) ServerName() string { return strings.ToUpper(string(k)) }

// Field addresses one value of an object.
type Field struct {
	Section Section `json:"section,omitempty"`
	// Of picks an entry of the section: a disk, a member, or what a quota entry limits.
	Of  []Ref `json:"of,omitempty"`
	Key Key   `json:"key,omitempty"`
}

// Is reports whether f is the field of that key outside any section.
func (f Field) Is(key Key) bool { return f.Section == "" && f.Key == key }

// HoldsText reports whether the field takes any text, and so can hold a secret.
func (f Field) HoldsText() bool {
	return f.Is(KeyPassword) || f.Section == SectionContext || f.Section == SectionTags || slices.Contains(HardwareSections, f.Section)
}

// IsEncoded reports whether the field's value is a text in base64, as its key says.
func (f Field) IsEncoded() bool { return strings.HasSuffix(string(f.Key), "_BASE64") }

// Unit gives the unit of the field's values.
func (f Field) Unit() Unit {
	switch {
	case f.HoldsText():
		return UnitText
	case f.Is(KeyReservedCPU):
		return UnitHundredths
	case f.Is(KeyReservedMemory):
		return UnitKB
	}
	return LimitUnit(f.Key)
}

// IDs lists the ids in Of.
func (f Field) IDs() []ID {
	ids := make([]ID, len(f.Of))
	for i, ref := range f.Of {
		ids[i] = ref.ID
	}
	return ids
}

// String gives the field's name for people, as in "memory", "context.ROLE" or "disk[0].size".
func (f Field) String() string {
	name := string(f.Section)
	if len(f.Of) > 0 {
		names := make([]string, len(f.Of))
		for i, ref := range f.Of {
			names[i] = ref.Name
		}
		name += "[" + strings.Join(names, ",") + "]"
	}
	if name != "" && f.Key != "" {
		name += "."
	}
	return name + string(f.Key)
}
