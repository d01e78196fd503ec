package model

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The sections of a VM's devices, beside SectionDisk. A NIC and an alias never have the same id.
const (
	SectionNIC   core.Section = "nic"
	SectionAlias core.Section = "nic_alias"
)

// DeviceSections lists them all.
var DeviceSections = []core.Section{SectionDisk, SectionNIC, SectionAlias}

// The values of a device, beside its KeyIP, KeySize and core.KeyName.
const (
	KeyNetwork        core.Key = "network"
	KeyMAC            core.Key = "mac"
	KeyModel          core.Key = "model"
	KeyParent         core.Key = "parent"
	KeySecurityGroups core.Key = "security_groups"
	KeyImage          core.Key = "image"
	KeyTarget         core.Key = "target"
	KeyVolatileType   core.Key = "volatile_type"
	KeyVolatileFormat core.Key = "volatile_format"
	// KeyKeepsData is true of a disk whose data outlasts its detach.
	KeyKeepsData core.Key = "keeps_data"
	// KeyMark tells a device that oneplan has attached from any other.
	KeyMark core.Key = "mark"
)

// BandwidthKeys are the only values of a NIC that can change while it is attached.
var BandwidthKeys = []core.Key{
	"inbound_avg_bw", "inbound_peak_bw", "inbound_peak_kb", "outbound_avg_bw", "outbound_peak_bw", "outbound_peak_kb",
}

// The fields of a VM that say which id the server gives next.
const (
	KeyNextNIC  core.Key = "next_nic_id"
	KeyNextDisk core.Key = "next_disk_id"
)

// KeyWithout is the field of a creation that names the template's devices which the VM goes without,
// as in "nic0,disk1".
const KeyWithout core.Key = "without"

// SectionInVMGroup holds a VM's role in its VM group.
const SectionInVMGroup core.Section = "in_vm_group"

func partRef(kind core.Kind, id core.ID) core.Ref {
	return core.Ref{Kind: kind, ID: id, Name: id.String()}
}

// DeviceField gives the field that stands for a device.
func DeviceField(section core.Section, id core.ID) core.Field {
	if section == SectionDisk {
		return core.Field{Section: section, Of: []core.Ref{partRef(KindDisk, id)}}
	}
	return core.Field{Section: section, Of: []core.Ref{partRef(KindNIC, id)}}
}

// DiskSize gives the field of a disk's size.
func DiskSize(disk core.ID) core.Field { return DeviceField(SectionDisk, disk).With(KeySize) }

func idKeyOf(section core.Section) string {
	if section == SectionDisk {
		return "DISK_ID"
	}
	return "NIC_ID"
}

// Device is a disk, a NIC or an alias, with the server's own keys.
type Device struct {
	value.Attrs
	Section core.Section
}

// Devices gives the VM's devices of those sections.
func (vm *VM) Devices(sections ...core.Section) (devices []Device) {
	for _, section := range sections {
		for _, attrs := range vm.Vectors[section.ServerName()] {
			devices = append(devices, Device{attrs, section})
		}
	}
	return devices
}

// Device gives the device that a field is about. Its Attrs are nil if the VM has none.
func (vm *VM) Device(f core.Field) Device {
	if len(f.Of) == 0 {
		return Device{Section: f.Section}
	}
	return Device{vm.VectorWith(f.Section.ServerName(), idKeyOf(f.Section), f.Of[0].ID.String()), f.Section}
}

// ID gives the device's id within its VM.
func (d Device) ID() core.ID { return d.IDUnder(idKeyOf(d.Section)) }

// IDUnder gives the id under a key such as NETWORK_ID, or core.NoID.
func (d Device) IDUnder(key string) core.ID {
	if id, err := strconv.Atoi(d.Attrs[key]); err == nil {
		return core.ID(id)
	}
	return core.NoID
}

// Field gives the field that stands for the device.
func (d Device) Field() core.Field { return DeviceField(d.Section, d.ID()) }

// BootName is how a boot order names the device.
func (d Device) BootName() string { return string(d.Field().Of[0].Kind) + d.ID().String() }

// IsVolatile reports whether a disk has no image.
func (d Device) IsVolatile() bool { return d.Attrs["IMAGE_ID"]+d.Attrs["IMAGE"] == "" }

// SecurityGroups gives those of a NIC, which include its network's.
func (d Device) SecurityGroups() []core.ID { return IDsIn(d.Attrs["SECURITY_GROUPS"]) }

// IDsIn reads a list of ids between commas.
func IDsIn(text string) (ids []core.ID) {
	for item := range strings.SplitSeq(text, ",") {
		if id, err := strconv.Atoi(strings.TrimSpace(item)); err == nil {
			ids = append(ids, core.ID(id))
		}
	}
	return ids
}

// Text gives one of the device's values, or "".
func (d Device) Text(key core.Key) string {
	switch key {
	case KeyIP:
		return cmp.Or(d.Attrs["IP"], d.Attrs["IP6"])
	case KeyKeepsData:
		return strconv.FormatBool(d.IsYes("PERSISTENT") || d.IsYes("READONLY") && !d.IsVolatile())
	case KeyVolatileType, KeyVolatileFormat:
		if !d.IsVolatile() {
			return ""
		}
		return strings.ToLower(d.Attrs[ServerKeyOf(key, "")])
	}
	return d.Attrs[ServerKeyOf(key, "")]
}

var targetPrefix = regexp.MustCompile(`^(vd|sd|hd|xvd)`)

// BusOf gives the DEV_PREFIX that a disk's target calls for, or "".
func BusOf(target string) string { return targetPrefix.FindString(target) }

// ServerKeyOf gives the key under which a device has the text for an attribute.
func ServerKeyOf(key core.Key, text string) string {
	switch {
	case key == KeyIP && strings.Contains(text, ":"):
		return "IP6"
	case key == KeyVolatileType:
		return "TYPE"
	case key == KeyVolatileFormat:
		return "FORMAT"
	case key == KeyMark:
		return string(core.MarkField.Key)
	}
	return key.ServerName()
}

func (vm *VM) deviceValue(f core.Field) value.Value {
	switch device := vm.Device(f); {
	case device.Attrs == nil:
		return value.Value{}
	case f.Key == "":
		return value.Member
	case f.Key == KeySecurityGroups:
		return membership(device.SecurityGroups(), f.Of[len(f.Of)-1].ID)
	case f.Key == KeyNextSnapshot:
		return value.Plain(vm.NextSnapshot(device.ID()).String())
	default:
		return value.Optional(device.Text(f.Key))
	}
}

// NextID gives the id that the next device of a section gets. The context disk has one too.
func (vm *VM) NextID(section core.Section) (next core.ID) {
	devices := vm.Devices(SectionNIC, SectionAlias)
	others := vm.Vectors["PCI"]
	if section == SectionDisk {
		devices = vm.Devices(SectionDisk)
		others = vm.Vectors["CONTEXT"]
	}
	for _, attrs := range others {
		devices = append(devices, Device{attrs, section})
	}
	for _, device := range devices {
		next = max(next, device.ID()+1)
	}
	return next
}

// NumberDevices gives the devices the ids that the server gives them at a creation.
func (vm *VM) NumberDevices() {
	for i, disk := range vm.Devices(SectionDisk) {
		disk.Attrs["DISK_ID"] = strconv.Itoa(i)
	}
	for i, nic := range vm.Devices(SectionNIC, SectionAlias) {
		nic.Attrs["NIC_ID"] = strconv.Itoa(i)
	}
}

// RemoveDevices takes out the devices that pass the test.
func (vm *VM) RemoveDevices(test func(Device) bool) {
	for _, section := range DeviceSections {
		name := section.ServerName()
		if all, has := vm.Vectors[name]; has {
			vm.Vectors[name] = slices.DeleteFunc(all, func(attrs value.Attrs) bool {
				return test(Device{attrs, section})
			})
		}
	}
}

// EditDevices makes those of the edits that are about devices or the VM group. It is for a VM that is a copy.
// A device that it adds names its network or image by id alone.
func (vm *VM) EditDevices(edits []plan.Edit) {
	for _, edit := range edits {
		field := edit.Field
		switch {
		case field.Is(KeyWithout):
			names := strings.Split(edit.After.Reveal(), ",")
			vm.RemoveDevices(func(device Device) bool { return slices.Contains(names, device.BootName()) })
			vm.NumberDevices()
		case field.Section == SectionInVMGroup && edit.After.IsAbsent():
			delete(vm.Vectors, "VMGROUP")
		case field.Section == SectionInVMGroup:
			vm.Vectors["VMGROUP"] = []value.Attrs{
				{"VMGROUP_ID": field.Of[0].StandIn().ID.String(), "ROLE": string(field.Key)},
			}
		case !slices.Contains(DeviceSections, field.Section):
		case field.IsPart() && edit.After.IsAbsent():
			vm.RemoveDevices(func(device Device) bool { return device.Field().IsIn(field) })
		case field.IsPart():
			name := field.Section.ServerName()
			vm.Vectors[name] = append(vm.Vectors[name], value.Attrs{idKeyOf(field.Section): field.Of[0].ID.String()})
		default:
			vm.Device(field).edit(edit)
		}
	}
}

// EditNewDevices is EditDevices for a VM that is yet to be created, whose devices are numbered without gaps.
func (vm *VM) EditNewDevices(edits []plan.Edit) {
	for _, edit := range edits {
		vm.EditDevices([]plan.Edit{edit})
		if edit.Field.IsPart() {
			vm.NumberDevices()
		}
	}
}

func (d Device) edit(edit plan.Edit) {
	key := ServerKeyOf(edit.Field.Key, edit.After.Reveal())
	switch {
	case d.Attrs == nil:
	case edit.Names != nil:
		d.Attrs[key+"_ID"] = edit.Names.StandIn().ID.String()
	case edit.Field.Key == KeySecurityGroups:
		group := edit.Field.Of[1].StandIn().ID
		ids := slices.DeleteFunc(d.SecurityGroups(), func(id core.ID) bool { return id == group })
		if !edit.After.IsAbsent() {
			ids = append(ids, group)
		}
		d.Attrs[key] = JoinIDs(ids)
	case edit.After.IsAbsent():
		delete(d.Attrs, key)
	default:
		d.Attrs[key] = edit.After.Reveal()
	}
}

// JoinIDs is the reverse of IDsIn.
func JoinIDs(ids []core.ID) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return strings.Join(texts, ",")
}
