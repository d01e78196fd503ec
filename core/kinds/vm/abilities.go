package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// lxcLacks lists the steps for which the stock LXC driver has no code, where the container runs.
var lxcLacks = []plan.Op{
	model.OpSuspend, model.OpStop, model.OpAttachDisk, model.OpDetachDisk, model.OpDeleteDisk, model.OpGrowDisk,
}

// isContainer reports whether the VM runs under LXC, or is to.
func (t *target) isContainer() bool {
	return strings.EqualFold(cmp.Or(t.vm.Placement.Driver, t.vm.Tags["HYPERVISOR"]), "lxc")
}

func (t *target) sharesFileSystem() bool {
	return slices.ContainsFunc(t.vm.Vectors["DISK"], func(disk value.Attrs) bool {
		return disk["TYPE"] == "FILESYSTEM" || disk["TYPE"] == "FILE_SYSTEM"
	})
}

// routerLacks lists the steps that the server refuses for the VM of a virtual router.
var routerLacks = []plan.Op{
	model.OpAttachDisk, model.OpDetachDisk, model.OpDeleteDisk, model.OpAttachNIC, model.OpDetachNIC, model.OpUpdateNIC,
}

// checkAbilities blocks the first step that the VM's driver cannot do, or that is left to its virtual router.
func (t *target) checkAbilities() {
	router := t.vm.Template["VROUTER_ID"]
	for _, step := range t.Steps {
		from, _, isMove := step.Transition()
		isOnRunning := step.IsLive() || isMove && from == model.Running
		switch {
		case router != "" && slices.Contains(routerLacks, step.Op):
			t.Block(t.Origin, msgRouterHasDevices.With(router, step.Op))
			return
		case t.isContainer() && isOnRunning && slices.Contains(lxcLacks, step.Op):
			t.Block(t.Origin, msgContainerCannot.With(step.Op))
			return
		}
	}
}

// takesSnapshots reports whether the stock transfer driver of a disk can take a snapshot of it.
func takesSnapshots(disk value.Attrs) bool {
	switch disk["TM_MAD"] {
	case "dev", "iscsi_libvirt", "fs_lvm":
		return false
	case "fs_lvm_ssh":
		return disk.IsYes("LVM_THIN_ENABLE")
	}
	return true
}

var (
	msgRouterHasDevices = core.DefineFinding(core.CodeManaged, "vm.router-has-devices",
		"the VM belongs to virtual router %s, so the server refuses the step %q.",
		"Change the router itself, with onevrouter.")
	msgContainerCannot = core.DefineFinding(core.CodeNoRoute, "vm.container-cannot",
		"LXC cannot do the step %q for a container that runs.", "Power it off first, in a plan of its own.")
	msgContainerDoesNotMove = core.DefineMessage("vm.container-does-not-move",
		"LXC cannot migrate a container that runs")
	msgContainerTakesNoSnapshot = core.DefineFinding(core.CodeDeviceRefused, "vm.container-takes-no-snapshot",
		"LXC takes no snapshot of a whole container.", "Take one of a disk, as in disk = 0.")
	msgContainerRunsNoCommand = core.DefineFinding(core.CodeCannotCheck, "vm.container-runs-no-command",
		"LXC cannot run a command in a container.", "Use a tcp or http check in place of exec.")
	msgStorageTakesNoSnapshot = core.DefineFinding(core.CodeDeviceRefused, "vm.storage-takes-no-snapshot",
		"disk %s has the storage driver %s, which takes no snapshot of it.",
		"Make a backup in its place, with onetui do backup.")
)
