package vm

import (
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func sizeEdits(t *target) []plan.Edit {
	var edits []plan.Edit
	add := func(key core.Key, origin core.Origin, after value.Value) {
		field := core.Field{Key: key}
		if before := t.Stored(field); !before.Equal(after) && MayEdit(t.Subject, field, origin) {
			edits = append(edits, plan.Edit{Field: field, Before: before, After: after})
		}
	}
	want := *t.want
	hadVCPU := max(t.vm.VCPU, 1)
	vcpu := want.VCPU.Or(hadVCPU)
	if t.isPinned() && (vcpu != hadVCPU || !want.CPU.Or(t.vm.CPU).Value().Equal(t.vm.CPU.Value())) {
		if want.CPU.Or(value.CPU(vcpu)) != value.CPU(vcpu) {
			t.Block(want.CPU.Origin, msgPinnedCPU.With())
		}
		want.CPU = core.Want(value.CPU(vcpu), want.VCPU.Origin)
	}
	if want.CPU.Given {
		add(model.KeyCPU, want.CPU.Origin, want.CPU.Value.Value())
	}
	if vcpu != hadVCPU {
		checkVCPU(t, want.VCPU)
		add(model.KeyVCPU, want.VCPU.Origin, value.Plain(strconv.Itoa(vcpu)))
	}
	if want.Memory.Or(t.vm.Memory) != t.vm.Memory {
		t.WarnIfTiny(core.Field{Key: model.KeyMemory}, float64(want.Memory.Value), want.Memory.Origin)
	}
	if want.Memory.Given {
		add(model.KeyMemory, want.Memory.Origin, want.Memory.Value.Value())
	}
	return edits
}

func checkVCPU(t *target, vcpu core.Wish[int]) {
	if most := int(core.ParseNumber(t.vm.Template["VCPU_MAX"])); most > 0 && vcpu.Value > most {
		// The server would store it, and libvirt would then refuse every boot.
		severity := core.Warning
		if driver := t.vm.Placement.Driver; driver == "kvm" || driver == "qemu" {
			severity = core.Blocker
		}
		t.Report(severity, vcpu.Origin, msgBeyondVCPUMax.With(most, most))
	}
}

// whyNotLive gives what keeps the new size from being set on the running VM, if anything does.
func whyNotLive(d draft) core.Message {
	for _, edit := range d.size {
		key := edit.Field.Key
		after := core.ParseNumber(edit.After.Reveal())
		declared := d.vm.HotCPU
		ceiling := "VCPU_MAX"
		if key == model.KeyMemory {
			declared = d.vm.HotMemory
			ceiling = "MEMORY_MAX"
		}
		switch {
		case !declared:
			return msgNoHotResize.With(key)
		case after < core.ParseNumber(edit.Before.Reveal()):
			return msgShrinks.With(key)
		case key != model.KeyCPU && after > core.ParseNumber(d.vm.Template[ceiling]):
			return msgBeyondCeiling.With(key, ceiling)
		}
	}
	switch {
	case d.isPinned():
		return msgIsPinned.With()
	case !d.Site.Drivers[d.vm.Placement.Driver].LiveResize:
		return msgNoLiveResize.With()
	}
	return core.Message{}
}

func diskSizeEdits(t *target, sizes map[core.ID]core.Wish[value.MB]) []plan.Edit {
	var edits []plan.Edit
	for id, size := range core.Sorted(sizes) {
		field := model.DiskSize(id)
		disk := t.vm.Disk(id)
		switch had := value.MB(core.ParseNumber(disk["SIZE"])); {

		case size.Value == had:
		case size.Value < had:
			t.Block(size.Origin, msgDiskShrinks.With(id, had, size.Value, had))
		case strings.HasSuffix(disk["TYPE"], "CDROM") ||
			slices.Contains([]string{"FILESYSTEM", "FILE_SYSTEM"}, disk["TYPE"]):
			t.Block(size.Origin,
				msgDiskCannotGrow.With(id, disk["TYPE"], describeDevices(t.vm.Devices(model.SectionDisk))))
		default:
			edits = append(edits, plan.Edit{Field: field, Before: t.Stored(field), After: size.Value.Value()})
		}
	}
	return edits
}

var (
	msgPinnedCPU = core.DefineFinding(core.CodeInvalidValue, "vm.pinned-cpu",
		"the VM is pinned, so the server keeps cpu equal to vcpu.",
		"Set only vcpu.")
	msgBeyondVCPUMax = core.DefineFinding(core.CodeInvalidValue, "vm.beyond-vcpu-max",
		"KVM cannot boot a VM with more than its VCPU_MAX of %d, which is fixed at creation.",
		"Choose at most %d.")
	msgNoHotResize   = core.DefineMessage("vm.no-hot-resize", "the VM declares no hot resize for %s")
	msgShrinks       = core.DefineMessage("vm.shrinks", "%s shrinks")
	msgBeyondCeiling = core.DefineMessage("vm.beyond-ceiling", "%s goes beyond the VM's %s")
	msgIsPinned      = core.DefineMessage("vm.is-pinned", "the VM is pinned")
	msgNoLiveResize  = core.DefineMessage("vm.no-live-resize", "its driver cannot resize live")
	msgNoSuchDisk    = core.DefineFinding(core.CodeNotFound, "vm.no-such-disk",
		"the VM has no disk %d.",
		"Its disks: %s.")
	msgDiskShrinks = core.DefineFinding(core.CodeDiskShrink, "vm.disk-shrinks",
		"disk %d has %s, and a disk cannot shrink to %s.",
		"Give %s or more.")
	msgDiskCannotGrow = core.DefineFinding(core.CodeInvalidValue, "vm.disk-cannot-grow",
		"disk %d is a %s, which cannot grow.",
		"Its disks: %s.")
)
