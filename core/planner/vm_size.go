package planner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

func number(text string) float64 {
	n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n
}

// smallestMemory is the least that is likely to be meant. Less is most often a number of GB without its unit.
const smallestMemory = 64

// warnIfTiny tells of a memory size that may lack its unit.
func (s *subject) warnIfTiny(field core.Field, size float64, origin core.Origin) {
	if size > 0 && size < smallestMemory {
		s.warn(origin, problemf(core.CodeSmallSize, "%s is %s: a plain number counts MB.", field, core.MB(size)).
			fix(`For gigabytes, write "%sGB".`, core.Number(size)))
	}
}

func (j *vmJob) sizeEdits() []core.Edit {
	var edits []core.Edit
	add := func(key core.Key, origin core.Origin, after core.Value) {
		field := core.Field{Key: key}
		if before := j.stored(field); !before.Equal(after) && j.mayEdit(field, origin) {
			edits = append(edits, core.Edit{Field: field, Before: before, After: after})
		}
	}
	want, hadVCPU := j.want, max(j.vm.VCPU, 1)
	vcpu := want.VCPU.Or(hadVCPU)
	if j.isPinned() && (vcpu != hadVCPU || !want.CPU.Or(j.vm.CPU).Value().Equal(j.vm.CPU.Value())) {
		if want.CPU.Or(core.CPU(vcpu)) != core.CPU(vcpu) {
			j.block(want.CPU.Origin, problemf(core.CodeInvalidValue, "the VM is pinned, so the server keeps cpu equal to vcpu.").fix("Set only vcpu."))
		}
		want.CPU = core.Want(core.CPU(vcpu), want.VCPU.Origin)
	}
	if want.CPU.Given {
		add(core.KeyCPU, want.CPU.Origin, want.CPU.Value.Value())
	}
	if vcpu != hadVCPU {
		j.checkVCPU(want.VCPU)
		add(core.KeyVCPU, want.VCPU.Origin, core.Plain(strconv.Itoa(vcpu)))
	}
	if want.Memory.Or(j.vm.Memory) != j.vm.Memory {
		j.warnIfTiny(core.Field{Key: core.KeyMemory}, float64(want.Memory.Value), want.Memory.Origin)
	}
	if want.Memory.Given {
		add(core.KeyMemory, want.Memory.Origin, want.Memory.Value.Value())
	}
	return edits
}

func (j *vmJob) checkVCPU(vcpu core.Wish[int]) {
	if most := int(number(j.vm.Template["VCPU_MAX"])); most > 0 && vcpu.Value > most {
		// The server would store it, and libvirt would then refuse every boot.
		severity := core.Warning
		if driver := j.vm.Placement.Driver; driver == "kvm" || driver == "qemu" {
			severity = core.Blocker
		}
		j.report(severity, vcpu.Origin, problemf(core.CodeInvalidValue, "KVM cannot boot a VM with more than its VCPU_MAX of %d, which is fixed at creation.", most).
			fix("Choose at most %d.", most))
	}
}

// whyNotLive gives what keeps the new size from being set on the running VM, or "" if nothing does.
func (j *vmJob) whyNotLive() string {
	for _, edit := range j.size {
		key, after := edit.Field.Key, number(edit.After.Reveal())
		declared, ceiling := j.vm.HotCPU, "VCPU_MAX"
		if key == core.KeyMemory {
			declared, ceiling = j.vm.HotMemory, "MEMORY_MAX"
		}
		switch {
		case !declared:
			return "the VM declares no hot resize for " + string(key)
		case after < number(edit.Before.Reveal()):
			return string(key) + " shrinks"
		case key != core.KeyCPU && after > number(j.vm.Template[ceiling]):
			return string(key) + " goes beyond the VM's " + ceiling
		}
	}
	switch {
	case j.isPinned():
		return "the VM is pinned"
	case !j.site.Drivers[j.vm.Placement.Driver].LiveResize:
		return "its driver cannot resize live"
	}
	return ""
}

func (j *vmJob) diskEdits() []core.Edit {
	var edits []core.Edit
	for id, size := range sorted(j.want.Disks) {
		field := core.Field{Section: core.SectionDisk, Of: []core.Ref{j.refTo(core.KindDisk, core.Named{ID: id, Name: id.String()})}, Key: core.KeySize}
		disk := j.vm.Disk(id)
		switch had := core.MB(number(disk["SIZE"])); {
		case disk == nil:
			j.block(size.Origin, problemf(core.CodeNotFound, "the VM has no disk %d.", id).fix("Its disks: %s.", j.diskIDs()))
		case size.Value == had:
		case size.Value < had:
			j.block(size.Origin, problemf(core.CodeDiskShrink, "disk %d has %s, and a disk cannot shrink to %s.", id, had, size.Value).fix("Give %s or more.", had))
		case strings.HasSuffix(disk["TYPE"], "CDROM") || slices.Contains([]string{"FILESYSTEM", "FILE_SYSTEM"}, disk["TYPE"]):
			j.block(size.Origin, problemf(core.CodeInvalidValue, "disk %d is a %s, which cannot grow.", id, disk["TYPE"]).fix("Its disks: %s.", j.diskIDs()))
		default:
			edits = append(edits, core.Edit{Field: field, Before: j.stored(field), After: size.Value.Value()})
		}
	}
	return edits
}

func (j *vmJob) diskIDs() string {
	var disks []string
	for _, disk := range j.vm.Vectors["DISK"] {
		disks = append(disks, disk["DISK_ID"]+" ("+core.MB(number(disk["SIZE"])).String()+")")
	}
	return cmp.Or(core.List(disks, "and"), "none")
}
