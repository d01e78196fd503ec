package capacity

import (
	"math"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
)

// RunningPrefix starts the name of each limit that counts only the VMs which run.
const RunningPrefix = "running_"

// Size is what a VM counts for, by the names of the limits.
type Size map[core.Key]float64

// CountedSize gives what a VM counts for in each limit that has a running twin.
func CountedSize(site *core.Site, vm *model.VM) Size {
	size := Size{
		model.KeyVMs:    1,
		model.KeyCPU:    core.ParseNumber(vm.CPU.Value().Reveal()),
		model.KeyMemory: float64(vm.Memory),
	}
	for _, key := range site.ExtraLimits {
		text := vm.Template[key.ServerName()] + vm.Tags[key.ServerName()]
		if text != "" && !strings.HasPrefix(string(key), RunningPrefix) {
			size[key] = core.ParseNumber(text)
		}
	}
	return size
}

// Footprint gives all that a VM counts for in a VM quota entry.
func Footprint(site *core.Site, vm *model.VM) Size {
	footprint := Size{}
	for key, n := range CountedSize(site, vm) {
		footprint[key] = n
		if vm.State.CountsAsRunning() {
			footprint[RunningPrefix+key] = n
		}
	}
	for _, disk := range vm.Vectors["DISK"] {
		if OnSystemDatastore(disk) {
			footprint[model.KeySystemDiskSize] += DiskRoom(disk)
		}
	}
	for _, snapshot := range vm.Vectors["SNAPSHOT"] {
		footprint[model.KeySystemDiskSize] += core.ParseNumber(snapshot["SYSTEM_DISK_SIZE"])
	}
	return footprint
}

// DiskRoom gives what a disk counts for, with its snapshots.
func DiskRoom(disk value.Attrs) float64 {
	return core.ParseNumber(disk["SIZE"]) + core.ParseNumber(disk["DISK_SNAPSHOT_TOTAL_SIZE"])
}

func cloneTarget(disk value.Attrs) string {
	if disk.IsYes("CLONE") {
		return strings.ToUpper(disk["CLONE_TARGET"])
	}
	return strings.ToUpper(disk["LN_TARGET"])
}

// OnSystemDatastore reports whether a disk counts as room in the system datastore.
func OnSystemDatastore(disk value.Attrs) bool {
	return slices.Contains([]string{"FS", "SWAP"}, strings.ToUpper(disk["TYPE"])) || cloneTarget(disk) == "SYSTEM"
}

// OnImageDatastore reports whether a disk counts as room in the datastore of its image.
func OnImageDatastore(disk value.Attrs) bool { return cloneTarget(disk) == "SELF" }

// Rounded drops the noise of sums: the server counts in hundredths.
func Rounded(n float64) float64 { return math.Round(n*100) / 100 }

// Amount gives an amount of a limit for people.
func Amount(key core.Key, n float64) string { return model.LimitUnit(key).ShowNumber(Rounded(n)) }
