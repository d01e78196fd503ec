package vm_test

import (
	"testing"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/vm"
	"oneplan/core/model"
)

func TestNoRecoveryIsAdvisedForWorkThatMayStillGoOn(t *testing.T) {
	for state, isRecovered := range map[string]bool{
		"BOOT": true, "SHUTDOWN_POWEROFF": true,
		"MIGRATE": false, "BACKUP": false, "BACKUP_POWEROFF": false, "PROLOG": false, "SAVE_MIGRATE": false,
	} {
		stuck := vmIn(model.Transient)
		stuck.ServerState = state
		listed := kind.Listed{Def: vm.VM, Object: stuck, Cloud: cloudWith(stuck), BusyFor: 2 * core.StuckAfter}
		found := vm.VM.Watch.Problems(listed)
		if len(found) != 1 || (len(found[0].Remedy) > 0) != isRecovered {
			t.Errorf("a VM that is stuck in %s has the problems %v", state, found)
		}
	}
}
