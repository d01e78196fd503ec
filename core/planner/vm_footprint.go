package planner

import (
	"slices"
	"strings"

	"oneplan/core"
)

const runningPrefix = "running_"

// countedSize gives what a VM counts for in each limit that has a running twin.
func (p *planner) countedSize(vm *core.VM) map[core.Key]float64 {
	size := map[core.Key]float64{core.KeyVMs: 1, core.KeyCPU: number(vm.CPU.Value().Reveal()), core.KeyMemory: float64(vm.Memory)}
	for _, key := range p.site.ExtraLimits {
		if text := vm.Template[key.ServerName()] + vm.Tags[key.ServerName()]; text != "" && !strings.HasPrefix(string(key), runningPrefix) {
			size[key] = number(text)
		}
	}
	return size
}

// footprint gives all that a VM counts for in a VM quota entry.
func (p *planner) footprint(vm *core.VM) map[core.Key]float64 {
	footprint := map[core.Key]float64{}
	for key, n := range p.countedSize(vm) {
		if footprint[key] = n; vm.State.CountsAsRunning() {
			footprint[runningPrefix+key] = n
		}
	}
	for _, disk := range vm.Vectors["DISK"] {
		if onSystemDatastore(disk) {
			footprint[core.KeySystemDiskSize] += number(disk["SIZE"])
		}
	}
	return footprint
}

func cloneTarget(disk core.Attrs) string {
	if disk.IsYes("CLONE") {
		return strings.ToUpper(disk["CLONE_TARGET"])
	}
	return strings.ToUpper(disk["LN_TARGET"])
}

func onSystemDatastore(disk core.Attrs) bool {
	return slices.Contains([]string{"FS", "SWAP"}, strings.ToUpper(disk["TYPE"])) || cloneTarget(disk) == "SYSTEM"
}
