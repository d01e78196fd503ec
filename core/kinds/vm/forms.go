package vm

import (
	"cmp"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

var forms = []kind.EditForm{
	{
		Name:    "sizes",
		Key:     "e",
		Heading: "Sizes",
		Stages:  "cpu, memory and disk sizes",
		Entries: sizeEntries,
		Advice:  "A size is a number of MB, or has a unit, as in 4GB. Disks only grow.",
	},
	{
		Name:    "nics",
		Key:     "n",
		Label:   "NICs",
		Heading: "NICs",
		Stages:  "NICs, their security groups and their limits",
		Rare:    true,
		Entries: nicEntries,
		Refuses: refusesNewNIC,
		Advice:  "Choose a network to attach a NIC. Security groups are names between commas.",
	},
	{
		Name:    "disks",
		Key:     "d",
		Heading: "Disks",
		Stages:  "a disk to attach or detach",
		Rare:    true,
		Entries: diskEntries,
		Refuses: refusesNewDisk,
		Advice:  "Choose an image or, for an empty disk, give a target and a size.",
	},
	{
		Name:    "snapshots",
		Key:     "S",
		Heading: "Snapshots",
		Stages:  "a snapshot, or a revert to one",
		Rare:    true,
		Entries: snapshotEntries,
		Advice:  "A snapshot is taken before the other changes. A revert loses all that came after it.",
	},
	{
		Name:    "actions",
		Key:     "a",
		Label:   "Restart, recover",
		Heading: "Actions",
		Stages:  "a restart, a recovery or a backup",
		Rare:    true,
		Entries: actionEntries,
		Advice:  "These are done once.",
	},
	{
		Name:    "schedule",
		Key:     "T",
		Heading: "Scheduled actions",
		Stages:  "an action that the server does by itself",
		Rare:    true,
		Entries: scheduleEntries,
		Advice:  "Give days with a time such as 19:00, or no days and a date with a time.",
	},
	{
		Name:    "sets",
		Key:     "l",
		Label:   "Labels, keys",
		Heading: "Labels and SSH keys",
		Stages:  "labels and SSH keys",
		Rare:    true,
		Fields:  []string{string(model.SectionLabels), string(model.SectionSSHKeys)},
		Advice:  "Each VM keeps its other entries, unless only is given.",
	},
	{
		Name:    "host",
		Key:     "m",
		Label:   "Placement",
		Heading: "Placement",
		Stages:  "a migration, requirements or a VM group",
		Rare:    true,
		Entries: placementEntries,
		Advice:  "A VM that runs moves live. The preview checks that the host suits it.",
	},
	{
		Name:    "access",
		Key:     "o",
		Label:   "Name, access",
		Heading: "Name and access",
		Stages:  "the name, the owner, the permissions and the lock",
		Rare:    true,
		Entries: accessEntries,
		Advice:  "Permissions are three digits, as in 640. The lock null unlocks.",
	},
}

func valueEntries(keys ...core.Key) (entries []kind.FormEntry) {
	for _, key := range keys {
		entries = append(entries, kind.FormEntry{Field: core.Field{Key: key}})
	}
	return entries
}

// sizeEntries has the disks that all the VMs have.
func sizeEntries(vms []kind.Listed) []kind.FormEntry {
	entries := valueEntries(model.KeyCPU, model.KeyVCPU, model.KeyMemory)
	for _, disk := range vms[0].Object.FieldsIn(model.SectionDisk) {
		if !slices.ContainsFunc(vms, func(l kind.Listed) bool { return vmOf(l).Disk(disk.Of[0].ID) == nil }) {
			entries = append(entries, kind.FormEntry{Field: disk})
		}
	}
	return entries
}

// namedDevice is a device's field with some words about it.
type namedDevice struct {
	core.Field
	summary string
	// isInAll is false if one of the VMs lacks it, and so would get one by an edit.
	isInAll bool
}

// devicesFor gives the devices of one VM by their ids. Those of several go by their networks or images, because
// the same id can mean something else in each.
func devicesFor(vms []kind.Listed, section core.Section) (devices []namedDevice) {
	if len(vms) == 1 {
		for _, device := range vmOf(vms[0]).Devices(section) {
			devices = append(devices, namedDevice{device.Field(), deviceSummary(device), true})
		}
		return devices
	}
	_, of := sourceOf(section)
	counts := map[string]int{}
	for _, l := range vms {
		var names []string
		for _, device := range vmOf(l).Devices(section) {
			if id := sourceNamed(l.Cloud, device).ID; id != core.NoID {
				names = append(names, l.Cloud.Pool(of).NameOf(id))
			}
		}
		for _, name := range core.Distinct(names) {
			counts[name]++
		}
	}
	for name, count := range core.Sorted(counts) {
		field := kind.Labelled(section, model.DeviceField(section, 0).Of[0].Kind, name)
		devices = append(devices, namedDevice{field, fmt.Sprintf("in %d of these VMs", count), count == len(vms)})
	}
	return devices
}

func nicEntries(vms []kind.Listed) []kind.FormEntry {
	const addGroups = model.KeySecurityGroups + ".add"
	const removeGroups = model.KeySecurityGroups + ".remove"
	entries := []kind.FormEntry{
		kind.PartEntry(model.SectionNIC, model.KeyNetwork, "a new NIC"),
		kind.PartEntry(model.SectionNIC, model.KeyIP, "by default any that is free"),
		kind.PartEntry(model.SectionNIC, core.KeyName, "needed for a second on one network"),
		kind.PartEntry(model.SectionNIC, addGroups, "beside those of the network"),
	}
	for _, nic := range devicesFor(vms, model.SectionNIC) {
		entries = append(entries, kind.Ask(nic.With(core.KeyDelete), nic.summary))
		if !nic.isInAll {
			continue
		}
		entries = append(entries,
			kind.FormEntry{Field: nic.With(addGroups), Now: groupsNow(vms, nic.Field)},
			kind.FormEntry{Field: nic.With(removeGroups), Now: "between commas"})
		for _, key := range []core.Key{"inbound_avg_bw", "outbound_avg_bw"} {
			now := cmp.Or(vmOf(vms[0]).Device(nic.Field).Text(key), "a limit in")
			entries = append(entries, kind.FormEntry{Field: nic.With(key), Now: now + " KB a second"})
		}
	}
	entries = append(entries,
		kind.PartEntry(model.SectionAlias, model.KeyNetwork, "a further address on a NIC"),
		kind.PartEntry(model.SectionAlias, model.KeyIP, "by default any that is free"),
		kind.PartEntry(model.SectionAlias, model.KeyParent, "that NIC's name or network"))
	for _, alias := range devicesFor(vms, model.SectionAlias) {
		entries = append(entries, kind.Ask(alias.With(core.KeyDelete), alias.summary))
	}
	return entries
}

func groupsNow(vms []kind.Listed, nic core.Field) string {
	if len(vms) > 1 {
		return "between commas"
	}
	return "now " + cmp.Or(groupsOf(vms[0], vmOf(vms[0]).Device(nic)).Text, "none")
}

func diskEntries(vms []kind.Listed) []kind.FormEntry {
	entries := []kind.FormEntry{
		kind.PartEntry(model.SectionDisk, model.KeyImage, "a new disk"),
		kind.PartEntry(model.SectionDisk, model.KeyTarget, "such as vdb"),
		kind.PartEntry(model.SectionDisk, model.KeySize, "such as 10GB"),
	}
	for _, disk := range devicesFor(vms, model.SectionDisk) {
		entries = append(entries, kind.Ask(disk.With(core.KeyDelete), disk.summary))
	}
	return append(entries, kind.PartEntry("", model.KeySaveDisk, "a disk's id, to save it as an image"),
		kind.PartEntry("", model.KeySaveAs, "that image's name"))
}

func snapshotEntries(vms []kind.Listed) []kind.FormEntry {
	var names []string
	for _, l := range vms {
		for _, snapshot := range vmOf(l).Snapshots {
			names = append(names, snapshot.Name)
		}
	}
	entries := []kind.FormEntry{
		kind.PartEntry(model.SectionSnapshot, core.KeyName, "it is taken if it is missing"),
		kind.PartEntry(model.SectionSnapshot, keyDisk, "a disk's id; by default the whole VM"),
	}
	if len(names) == 0 {
		return entries
	}
	return append(entries,
		kind.Ask(core.Field{Section: model.SectionSnapshot, Key: core.KeyDelete}, "deletes the one of that name"),
		kind.FormEntry{
			Field:   core.Field{Key: model.KeyRevert},
			Now:     "go back to this one",
			Choices: core.Distinct(names),
		},
		kind.PartEntry("", keyRevertDisk, "a disk's id, where several have that name"))
}

func actionEntries(vms []kind.Listed) []kind.FormEntry {
	entries := []kind.FormEntry{kind.Ask(core.Field{Key: keyRestartNow}, "power off, and start")}
	recovery := kind.PartEntry("", model.KeyRecover, "the safest is first; the preview says what it loses")
	for _, l := range vms {
		for _, offered := range offersFor(vmOf(l)) {
			if needsRecovery(vmOf(l)) && !slices.Contains(recovery.Choices, string(offered.way)) {
				recovery.Choices = append(recovery.Choices, string(offered.way))
			}
		}
	}
	backup := kind.PartEntry("", model.KeyBackup, "to this datastore")
	for _, datastore := range model.Datastores.All(vms[0].Cloud) {
		if datastore.Type == model.HoldsBackups {
			backup.Choices = append(backup.Choices, datastore.Name)
		}
	}
	return slices.DeleteFunc(append(entries, recovery, backup), func(e kind.FormEntry) bool { return e.Choices == nil })
}

func scheduleEntries([]kind.Listed) []kind.FormEntry {
	return []kind.FormEntry{
		kind.PartEntry(sectionSchedule, keyAction, "it is added if it is missing"),
		kind.PartEntry(sectionSchedule, keyDays, "such as mon,fri or daily"),
		kind.PartEntry(sectionSchedule, keyAt, "such as 19:00"),
		kind.PartEntry(sectionSchedule, keyTimeZone, "by default UTC"),
		kind.PartEntry(sectionSchedule, keyArgs, "such as a snapshot's name"),
		kind.Ask(core.Field{Section: sectionSchedule, Key: core.KeyDelete}, "removes those that fit"),
	}
}

func placementEntries(vms []kind.Listed) []kind.FormEntry {
	group := "null leaves the group"
	if member, isMember := membershipOf(vms[0].Cloud, vmOf(vms[0])); isMember && len(vms) == 1 {
		group = fmt.Sprintf("now %s, as %s", member.Of[0].Name, member.Key)
	}
	return append(valueEntries(model.KeyHost, model.KeyHostRequirements),
		kind.PartEntry(sectionVMGroup, core.KeyName, group), kind.PartEntry(sectionVMGroup, keyRole, "its role there"))
}

func accessEntries(vms []kind.Listed) []kind.FormEntry {
	entries := valueEntries(core.KeyOwner, model.KeyGroup, model.KeyPermissions, core.KeyLock)
	if len(vms) > 1 {
		return entries
	}
	return append([]kind.FormEntry{{Field: kind.NewName.Address(), Now: "now " + vms[0].Ref.Name}}, entries...)
}
