package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// exports leaves out where the VM is, and a state that no spec can ask for.
func exports(l kind.Listed) []core.Field {
	hasDesiredState := slices.Contains(core.DesiredStates(), l.Object.Status().Power)
	return slices.DeleteFunc(l.Def.StatedFields(l), func(f core.Field) bool {
		return f.Is(model.KeyHost) || f.Is(core.KeyState) && !hasDesiredState
	})
}

// partWriter gathers the settings that ask for some parts of a VM.
type partWriter struct {
	cloud    *core.Snapshot
	settings []plan.Setting
}

func (w *partWriter) set(field core.Field, text string) {
	if text != "" {
		w.settings = append(w.settings, plan.Setting{Field: field, Value: value.Plain(text)})
	}
}

// name refers to an object by its name or, where that would not tell which it is, by its id.
func (w *partWriter) name(field core.Field, of core.Kind, id core.ID) {
	if id != core.NoID {
		w.settings = append(w.settings, kind.Listed{Cloud: w.cloud}.Naming(field, of, id))
	}
}

func exportParts(l kind.Listed) []plan.Setting {
	vm := vmOf(l)
	w := &partWriter{cloud: l.Cloud}
	for _, device := range vm.Devices(model.DeviceSections...) {
		w.device(l.Def, device)
		w.settings = append(w.settings, fixedSettings(l, device)...)
	}
	for _, snapshot := range vm.Snapshots {
		if snapshot.Name != "" {
			w.snapshot(vm, snapshot)
		}
	}
	for i, schedule := range vm.Schedules {
		if !isBeyondSpecs(schedule) && !hasKeyOf(vm.Schedules[:i], schedule) {
			w.schedule(schedule)
		}
	}
	if member, isMember := membershipOf(l.Cloud, vm); isMember {
		w.membership(member)
	}
	return w.settings
}

func partsLeftOut(l kind.Listed) []plan.Setting {
	return SchedulesLeftOut(vmOf(l).Schedules, func(s model.Schedule) bool { return !isBeyondSpecs(s) })
}

func (w *partWriter) device(def *kind.Def, device model.Device) {
	part := device.Field()
	source, of := sourceOf(device.Section)
	w.name(part.With(source), of, sourceNamed(w.cloud, device).ID)
	keys := []core.Key{model.KeyIP, model.KeyParent}
	switch device.Section {
	case model.SectionDisk:
		keys = []core.Key{model.KeyTarget, model.KeySize}
	case model.SectionNIC:
		keys = slices.Concat([]core.Key{model.KeyIP, model.KeyModel}, model.BandwidthKeys)
		// An alias names its NIC by this.
		if !serversNICName.MatchString(device.Text(core.KeyName)) {
			keys = append(keys, core.KeyName)
		}
		for _, id := range device.SecurityGroups() {
			group := w.cloud.RefTo(model.KindSecurityGroup, id)
			w.set(part.With(model.KeySecurityGroups).Member(group), value.Member.Reveal())
		}
	}
	for _, key := range keys {
		if scalar, _ := def.Scalar(part.With(key)); scalar.Keeps(device.Text(key)) {
			w.set(part.With(key), device.Text(key))
		}
	}
}

// attachAsItWas asks for a device that is gone, by the values that the edits have taken from it.
func (w *partWriter) attachAsItWas(def *kind.Def, old core.Field, edits []plan.Edit) {
	source, _ := sourceOf(old.Section)
	part := kind.Labelled(old.Section, old.Of[0].Kind, old.Of[0].Name)
	hasAddress := kind.EditedTo(edits, old.With(model.KeyIP)).Given
	hasTarget := kind.EditedTo(edits, old.With(model.KeyTarget)).Given
	var groups []core.NameOrID
	for _, edit := range edits {
		switch key := edit.Field.Key; {
		case key == model.KeySecurityGroups:
			groups = append(groups, core.NameOrID{ID: edit.Field.Of[1].ID})
		case key == source && edit.Was != nil:
			w.settings = append(w.settings, plan.Setting{
				Field: part.With(key),
				Value: value.Plain(edit.Was.String()),
				IsID:  true,
			})
		case key == model.KeyDevPrefix && hasTarget:
			// The bus follows from the target.
		case def.Inner(edit.Field).Internal, key == model.KeySize, key == model.KeyMAC && hasAddress,
			w.cloud.Site.Restricts(model.KindVM, edit.Field):
		default:
			w.set(part.With(key), edit.Before.Reveal())
		}
	}
	if old.Section == model.SectionNIC {
		w.settings = append(w.settings, plan.Setting{
			Field: part.With(model.KeySecurityGroups),
			Value: kind.OnlyMembers(groups),
		})
	}
}

// snapshot gives the field of the part that it has written. That has an id only where the name does not tell, because
// each disk counts its snapshots from 0.
func (w *partWriter) snapshot(vm *model.VM, snapshot model.VMSnapshot) core.Field {
	part := kind.Labelled(model.SectionSnapshot, model.KindSnapshot, snapshot.String())
	isTwin := func(other model.VMSnapshot) bool { return other.Name == snapshot.Name && other.ID != snapshot.ID }
	if slices.ContainsFunc(vm.SnapshotsOf(snapshot.Disk), isTwin) {
		part.Of[0].ID = snapshot.ID
	}
	w.set(part.With(core.KeyName), snapshot.Name)
	if snapshot.Disk != core.NoID {
		w.set(part.With(keyDisk), snapshot.Disk.String())
	}
	return part
}

// schedule gives the field of the part that it has written.
func (w *partWriter) schedule(schedule model.Schedule) core.Field {
	part := kind.Labelled(sectionSchedule, model.KindSchedule, string(schedule.Key()))
	w.set(part.With(keyAction), schedule.Action)
	w.set(part.With(keyArgs), schedule.Args)
	w.settings = append(w.settings, TimeSettings(part, schedule)...)
	return part
}

func (w *partWriter) membership(member core.Field) {
	w.name(core.Field{Section: sectionVMGroup, Key: core.KeyName}, model.KindVMGroup, member.Of[0].ID)
	w.set(core.Field{Section: sectionVMGroup, Key: keyRole}, string(member.Key))
}

// lackOfVMGroup has an exact export say that a VM is in no VM group.
func lackOfVMGroup(l kind.Listed) []core.Field {
	if len(l.Object.(*model.VM).Vectors["VMGROUP"]) > 0 {
		return nil
	}
	return []core.Field{{Section: sectionVMGroup, Key: core.KeyName}}
}
