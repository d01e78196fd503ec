package one

import (
	"fmt"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/model"
)

const stateActive = 3

var stateNames = strings.Fields(
	"INIT PENDING HOLD ACTIVE STOPPED SUSPENDED DONE FAILED POWEROFF UNDEPLOYED CLONING CLONING_FAILURE")

var lcmStateNames = strings.Fields(`LCM_INIT PROLOG BOOT RUNNING MIGRATE SAVE_STOP SAVE_SUSPEND SAVE_MIGRATE
	PROLOG_MIGRATE PROLOG_RESUME EPILOG_STOP EPILOG SHUTDOWN CANCEL FAILURE CLEANUP_RESUBMIT UNKNOWN HOTPLUG
	SHUTDOWN_POWEROFF BOOT_UNKNOWN BOOT_POWEROFF BOOT_SUSPENDED BOOT_STOPPED CLEANUP_DELETE HOTPLUG_SNAPSHOT
	HOTPLUG_NIC HOTPLUG_SAVEAS HOTPLUG_SAVEAS_POWEROFF HOTPLUG_SAVEAS_SUSPENDED SHUTDOWN_UNDEPLOY EPILOG_UNDEPLOY
	PROLOG_UNDEPLOY BOOT_UNDEPLOY HOTPLUG_PROLOG_POWEROFF HOTPLUG_EPILOG_POWEROFF BOOT_MIGRATE BOOT_FAILURE
	BOOT_MIGRATE_FAILURE PROLOG_MIGRATE_FAILURE PROLOG_FAILURE EPILOG_FAILURE EPILOG_STOP_FAILURE
	EPILOG_UNDEPLOY_FAILURE PROLOG_MIGRATE_POWEROFF PROLOG_MIGRATE_POWEROFF_FAILURE PROLOG_MIGRATE_SUSPEND
	PROLOG_MIGRATE_SUSPEND_FAILURE BOOT_UNDEPLOY_FAILURE BOOT_STOPPED_FAILURE PROLOG_RESUME_FAILURE
	PROLOG_UNDEPLOY_FAILURE DISK_SNAPSHOT_POWEROFF DISK_SNAPSHOT_REVERT_POWEROFF DISK_SNAPSHOT_DELETE_POWEROFF
	DISK_SNAPSHOT_SUSPENDED DISK_SNAPSHOT_REVERT_SUSPENDED DISK_SNAPSHOT_DELETE_SUSPENDED DISK_SNAPSHOT
	DISK_SNAPSHOT_REVERT DISK_SNAPSHOT_DELETE PROLOG_MIGRATE_UNKNOWN PROLOG_MIGRATE_UNKNOWN_FAILURE DISK_RESIZE
	DISK_RESIZE_POWEROFF DISK_RESIZE_UNDEPLOYED HOTPLUG_NIC_POWEROFF HOTPLUG_RESIZE HOTPLUG_SAVEAS_UNDEPLOYED
	HOTPLUG_SAVEAS_STOPPED BACKUP BACKUP_POWEROFF RESTORE`)

var restingStates = map[string]core.PowerState{
	"RUNNING":    model.Running,
	"POWEROFF":   model.Poweroff,
	"SUSPENDED":  model.Suspended,
	"STOPPED":    model.Stopped,
	"UNDEPLOYED": model.Undeployed,
	"HOLD":       model.Hold,
	"PENDING":    model.Pending,
	"UNKNOWN":    model.Unknown,
	"DONE":       model.Done,
	"FAILED":     model.Failed,
}

// returnsTo holds the long operations that leave a VM's state and values as they were.
var returnsTo = map[string]core.PowerState{
	"BACKUP":                  model.Running,
	"MIGRATE":                 model.Running,
	"HOTPLUG_SAVEAS":          model.Running,
	"DISK_SNAPSHOT":           model.Running,
	"BACKUP_POWEROFF":         model.Poweroff,
	"HOTPLUG_SAVEAS_POWEROFF": model.Poweroff,
	"DISK_SNAPSHOT_POWEROFF":  model.Poweroff,
}

// stateName reads STATE first: LCM_STATE can be stale unless the VM is active.
func stateName(state, lcmState int) string {
	names := stateNames
	number := state
	if state == stateActive {
		names = lcmStateNames
		number = lcmState
	}
	if number < 0 || number >= len(names) {
		return fmt.Sprintf("STATE_%d_%d", state, lcmState)
	}
	return names[number]
}

func classify(name string) core.PowerState {
	if state, ok := restingStates[name]; ok {
		return state
	}
	if strings.HasSuffix(name, "FAILURE") {
		return model.Failed
	}
	return model.Transient
}

// decodeState sets how a VM is doing, and where.
func decodeState(vm *model.VM, n *node) {
	var stay *node
	for record := range n.at("HISTORY_RECORDS").children("HISTORY") {
		if stay == nil || record.id("SEQ") > stay.id("SEQ") {
			stay = record
		}
	}
	vm.ServerState = stateName(int(n.id("STATE")), int(n.id("LCM_STATE")))
	vm.Created = time.Unix(int64(n.number("STIME")), 0)
	vm.Placement = decodePlacement(stay)
	vm.State = classify(vm.ServerState)
	vm.Resting = returnsTo[vm.ServerState]
	// The server shows a migration's host at once, and its state and start time only a moment later.
	if vm.State.HoldsHost() && vm.Placement.Starts > 1 && stay.text("STIME") == "0" {
		markBusy(vm, "MIGRATE_QUEUED")
	}
}

// markBusy is for work on a VM that its state does not show.
func markBusy(vm *model.VM, work string) {
	vm.Resting = vm.State
	vm.State = model.Transient
	vm.ServerState = work
}

// actionStop is the ACTION of a history record that a stop has closed.
const actionStop = 9

// actionEnds gives the state that a history record's ACTION leads to.
var actionEnds = map[core.ID]core.PowerState{
	5: model.Undeployed, 6: model.Undeployed, actionStop: model.Stopped, 10: model.Suspended, 19: model.Poweroff,
	20: model.Poweroff, 13: model.Done, 27: model.Done, 28: model.Done,
}

// decodePlacement reads a VM's last history record, which is nil if it has none.
func decodePlacement(stay *node) model.Placement {
	if stay == nil {
		return model.Nowhere
	}
	return model.Placement{
		Host:      stay.id("HID"),
		HostName:  stay.text("HOSTNAME"),
		Cluster:   stay.id("CID"),
		Datastore: stay.id("DS_ID"),
		Driver:    stay.text("VM_MAD"),
		Starts:    int(stay.id("SEQ")) + 1,
		Saved:     stay.id("ACTION") == actionStop,
		Began:     time.Unix(int64(stay.number("STIME")), 0),
		EndedIn:   actionEnds[stay.id("ACTION")],
		EndedBy:   stay.id("UID"),
	}
}
