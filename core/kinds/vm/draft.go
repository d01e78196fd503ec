package vm

import (
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// draft is a VM with the edits that it needs. Each of them is found by one function, from the VM and the wishes.
// A draft is passed by value, so that the checks and the steps which go by it cannot change it.
type draft struct {
	*target
	tags, sections, size, hardware, disks, context []plan.Edit
	// membership takes the VM out of a VM group and into another.
	membership []plan.Edit
	devices    deviceChanges
	snapshots  snapshotChanges
	restart    restart
	// after is the VM with the devices and the VM group that it is to have.
	after *model.VM
}

// unchanged gives the draft of a VM that needs no edit.
func unchanged(t *target) draft { return draft{target: t, after: t.vm} }

// compare finds the edits of a VM whose devices and sections have been compared.
func compare(t *target, devices deviceChanges, sections []plan.Edit) draft {
	t.Learn(core.SectionContext, t.want.Context)
	d := draft{target: t, devices: devices, sections: sections, after: devices.after}
	d.tags = tagEdits(t)
	d.size = sizeEdits(t)
	d.disks = diskSizeEdits(t, devices.diskSizes)
	d.hardware = hardwareEdits(t, devices.bootOrder)
	// A context can name any of the values above.
	d.context = contextEdits(d)
	d.snapshots = snapshotEdits(t)
	d.restart = restartOf(t)
	d.membership = vmGroupEdits(t)
	if d.membership != nil {
		d.after = d.after.Clone()
		d.after.EditDevices(d.membership)
	}
	return d
}

// checkEdits reports what the server would refuse of the edits, whether the VM exists or not.
func checkEdits(d draft) {
	checkConfiguration(d)
	checkTopology(d)
	checkInputValues(d)
	checkJoining(d)
	checkIncrements(d)
}

// hasEdits reports whether there is anything to do on the way that depends on the VM's state, but to take a snapshot.
func (d draft) hasEdits() bool {
	values := len(d.size) + len(d.hardware) + len(d.disks) + len(d.context) + len(backupCall(d).edits)
	parts := len(d.devices.updates) + len(d.snapshots.deletes) + len(d.snapshots.reverts)
	return values+parts > 0 || d.devices.changeWhichThereAre() || d.restart.stopsGuest
}

// sectionAfter gives a section of the VM with the planned edits made.
func (d draft) sectionAfter(section core.Section) value.Attrs {
	attrs := value.Attrs{}
	maps.Copy(attrs, d.vm.Section(section))
	for _, edit := range slices.Concat(d.hardware, d.context) {
		if edit.Field.Section != section {
			continue
		}
		attrs[edit.Field.Key.ServerName()] = edit.After.Reveal()
		if edit.After.IsAbsent() {
			delete(attrs, edit.Field.Key.ServerName())
		}
	}
	return attrs
}

// keepsFiles reports whether a key is removed from a context that has files. Those are then named to the server again.
func (d draft) keepsFiles() bool {
	return !d.isNew && removes(d.context) && d.sectionAfter(core.SectionContext)[string(model.KeyFiles)] != ""
}
